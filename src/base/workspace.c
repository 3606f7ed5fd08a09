/* Heap workspace. Fresh pages cost a tenth of a factorization at n = 1000, so a few blocks are kept. */
#include "base/workspace.h"

#include "base/system.h"

#include <stdatomic.h>

enum {
    KEPT_BLOCKS = 64,         /* one for each of that many callers at once */
    KEPT_IN_ALL = 512 << 20,  /* bytes */
    KEPT_BYTES = 64 << 20,    /* a job that needs more runs too long to notice its page faults */
    HUGE_FROM = HUGE_PAGE / 4 /* L2 is indexed by physical address: on a huge page, packed tiles do not collide */
};

typedef struct {
    int64_t bytes, alignment;
    alignas(CACHE_LINE) char memory[];
} block;

static block *_Atomic kept[KEPT_BLOCKS];
static _Atomic int64_t kept_bytes;

static block *allocate(int64_t bytes) {
    const int64_t alignment = bytes >= HUGE_FROM ? HUGE_PAGE : CACHE_LINE;
    const int64_t total = round_up(bytes + (int64_t)sizeof(block), alignment);
    block *fresh = system_allocate((size_t)alignment, (size_t)total);
    if (!fresh) return NULL;
    fresh->bytes = total - (int64_t)sizeof(block);
    fresh->alignment = alignment;
    return fresh;
}

static void discard(block *b) {
    if (b) system_free(b, (size_t)b->alignment, (size_t)b->bytes + sizeof(block));
}

static block *take_kept(int slot) {
    block *found = kept[slot] ? atomic_exchange(&kept[slot], NULL) : NULL;
    if (found) kept_bytes -= found->bytes;
    return found;
}

static bool keep(block *used) {
    const int64_t bytes = used->bytes;
    if (bytes > KEPT_BYTES) return false;
    const bool fits = atomic_fetch_add(&kept_bytes, bytes) + bytes <= KEPT_IN_ALL;
    for (int i = 0; i < KEPT_BLOCKS && fits; i++) {
        block *empty = NULL;
        if (!kept[i] && atomic_compare_exchange_strong(&kept[i], &empty, used)) return true;
    }
    kept_bytes -= bytes;
    return false;
}

char *workspace_take_block(int64_t bytes) {
    block *found = NULL;
    for (int i = 0; i < KEPT_BLOCKS && !found; i++) found = take_kept(i);
    if (!found || found->bytes < bytes) {
        discard(found);
        found = allocate(bytes);
    }
    return found ? found->memory : NULL;
}

void workspace_return_block(char *memory) {
    block *used = (block *)(memory - offsetof(block, memory));
    if (!keep(used)) discard(used);
}

__attribute__((destructor)) void workspace_free_kept(void) {
    for (int i = 0; i < KEPT_BLOCKS; i++) discard(take_kept(i));
}
