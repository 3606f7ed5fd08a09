/* A call's scratch memory: its stack if that is enough, else a block kept from an earlier call. */
#pragma once

#include "base/common.h"

#include <stdalign.h>

/* Holds a factorization up to n = 64, and leaves room for the rest of a call on a 128 KiB stack. */
enum { STACK_WORKSPACE = 88 << 10 };

typedef struct {
    char *heap;
    int64_t heap_bytes;
    alignas(CACHE_LINE) char stack[STACK_WORKSPACE];
} workspace;

/* Uninitialised memory that starts on a cache line, or NULL. */
void *workspace_take_block(int64_t bytes) SHARED(workspace_take_block);
void workspace_return_block(void *block) SHARED(workspace_return_block);
void workspace_free_kept(void);

char *workspace_grow(workspace *w, int64_t bytes) SHARED(workspace_grow);

INLINE void workspace_open(workspace *w) { w->heap = NULL, w->heap_bytes = 0; }

/* Memory as above, which replaces what the last request gave. A size that was granted once is granted
 * again, so a routine of several stages asks for the later ones' before it writes anything. */
INLINE char *workspace_get(workspace *w, int64_t bytes) {
    return bytes <= STACK_WORKSPACE ? w->stack : bytes <= w->heap_bytes ? w->heap : workspace_grow(w, bytes);
}

/* The largest that has been granted. */
INLINE char *workspace_granted(workspace *w) { return w->heap ? w->heap : w->stack; }

INLINE void workspace_close(workspace *w) {
    if (w->heap) workspace_return_block(w->heap);
}

/* The room for an array that is followed by another, on a cache line. */
INLINE int64_t array_bytes(int64_t count, size_t item) { return round_up(count * (int64_t)item, CACHE_LINE); }

/* Hands out consecutive arrays. With a NULL base it only measures, so one function both sizes and lays out. */
typedef struct {
    char *base;
    int64_t used;
} arena;

INLINE void *arena_take(arena *a, int64_t count, size_t item) {
    char *start = a->base ? a->base + a->used : NULL;
    a->used += array_bytes(count, item);
    return start;
}

/* A leading dimension of an odd number of cache lines, which keeps columns out of each other's cache sets. */
INLINE int64_t staggered_ld(int64_t rows, size_t item) {
    return (array_bytes(rows, item) | CACHE_LINE) / (int64_t)item;
}
