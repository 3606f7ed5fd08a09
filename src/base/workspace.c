/* Heap workspace. Fresh pages cost a tenth of a factorization at n = 1000, so a few blocks are kept. */
#include "base/workspace.h"

#include "base/system.h"

#include <stdatomic.h>

enum {
    KEPT_BLOCKS = 8,          /* one for each of that many callers at once */
    KEPT_BYTES = 64 << 20,    /* a job that needs more runs too long to notice its page faults */
    HUGE_FROM = HUGE_PAGE / 4 /* L2 is indexed by physical address: on a huge page, packed tiles do not collide */
};

typedef struct {
    int64_t bytes, alignment;
    alignas(CACHE_LINE) char memory[];
} block;

static block *_Atomic kept[KEPT_BLOCKS];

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

char *workspace_take_block(int64_t bytes) {
    block *found = NULL;
    for (int i = 0; i < KEPT_BLOCKS && !found; i++)
        if (kept[i]) found = atomic_exchange(&kept[i], NULL);
    if (!found || found->bytes < bytes) {
        discard(found);
        found = allocate(bytes);
    }
    return found ? found->memory : NULL;
}

void workspace_return_block(char *memory) {
    block *used = (block *)(memory - offsetof(block, memory));
    for (int i = 0; i < KEPT_BLOCKS && used && used->bytes <= KEPT_BYTES; i++) {
        block *empty = NULL;
        if (atomic_compare_exchange_strong(&kept[i], &empty, used)) used = NULL;
    }
    discard(used);
}

__attribute__((destructor)) void workspace_free_kept(void) {
    for (int i = 0; i < KEPT_BLOCKS; i++) discard(atomic_exchange(&kept[i], NULL));
}
