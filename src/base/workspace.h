/* Scratch memory. Each operation has a plan, which says how many bytes it needs, and a run, which is handed them.
 * A routine adds up its plans and opens one workspace before it writes anything, so that it cannot fail halfway. */
#pragma once

#include "base/common.h"

#include <stdalign.h>

/* Holds a factorization up to n = 64, and leaves 10 KiB of a call's 48 for the rest. */
enum { STACK_WORKSPACE = 38 << 10 };

/* Uninitialised memory that starts on a cache line, or NULL. A few blocks are kept between calls. */
char *workspace_take_block(int64_t bytes) SHARED(workspace_take_block);
void workspace_return_block(char *block) SHARED(workspace_return_block);
void workspace_free_kept(void);

INLINE char *on_cache_line(char *memory) { return memory + (-(uintptr_t)memory & (CACHE_LINE - 1)); }

/* The same from the stack if it is small, which is why these are macros. No run opens a second one. */
#define workspace_on_stack(bytes) on_cache_line(__builtin_alloca((size_t)(bytes) + CACHE_LINE))
#define workspace_open(bytes) ((bytes) <= STACK_WORKSPACE ? workspace_on_stack(bytes) : workspace_take_block(bytes))

INLINE void workspace_close(char *memory, int64_t bytes) {
    if (bytes > STACK_WORKSPACE) workspace_return_block(memory);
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
