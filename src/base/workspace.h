/* Scratch memory: the caller's stack if that is enough, else a block kept from an earlier call. */
#pragma once

#include "base/common.h"

#include <stdalign.h>

/* Holds any job up to n = 64, and leaves room for the rest of a call on a 128 KiB stack. */
enum { STACK_WORKSPACE = 92 << 10 };

typedef struct {
    void *heap;
    alignas(CACHE_LINE) char stack[STACK_WORKSPACE];
} workspace;

void *workspace_take_block(int64_t bytes);
void workspace_return_block(void *block);
void workspace_free_kept(void);

/* Uninitialised memory on a cache line, or NULL. It lasts until workspace_close. */
INLINE void *workspace_open(workspace *w, int64_t bytes) {
    w->heap = NULL;
    return bytes <= STACK_WORKSPACE ? (void *)w->stack : (w->heap = workspace_take_block(bytes));
}

INLINE void workspace_close(workspace *w) {
    if (w->heap) workspace_return_block(w->heap);
}
