/* One block of a kernel on the CPU. Each thread has a stack of its own, and runs from one barrier to the next. */
#pragma once

#include "card.h"

extern uint3 thread_index;

/* False if some threads ended while others were at a barrier. */
bool block_run(dim3 shape, action *kernel, const void *arguments);
void block_barrier(void);

typedef struct {
    void *a;
    int n;
    int64_t down, along;
} leaf_arguments;

typedef struct {
    const char *name;
    action *run;
    int scalar_bytes, order, side;
} leaf_kernel;

extern const leaf_kernel s_leaf, d_leaf, c_leaf, z_leaf;
