/* One call of a public routine: its options, and the choices that it made. */
#pragma once

#include "base/workspace.h"
#include "tchol.h"

#include <stdatomic.h>

/* A call under one of LAPACK's names follows the thread count of its caller's BLAS. */
typedef struct lapack_caller {
    int (*blas_threads)(const struct lapack_caller *caller);
    const void *address; /* in its code */
} lapack_caller;

typedef struct {
    tchol_kernels kernels; /* never TCHOL_KERNELS_AUTO */
    bool kernels_untried;  /* `openblas` by default, which is loaded when a call first needs it, and may be missing */
    int threads;           /* 0: the program's own limits */
    int omp_num_threads;   /* from the environment, or 0 */
    const lapack_caller *lapack_caller;
    int64_t tile; /* 0: chosen from n */
    tchol_math math;
    bool verbose;
    const char *trace;
    tchol_device device;
    tchol_schedule schedule;
    int64_t device_memory; /* 0: no cap */
    int64_t device_block;  /* 0: from the model */
} options;

typedef struct {
    const options *options;
    int limit; /* on its threads, from the first plan that asks */
    /* For the verbose line. */
    tchol_kernels kernels;
    int threads;
    int64_t tile, started;
    _Atomic int64_t products, cheap_products; /* multiply-adds, where cheap ones were looked for */
    char details[224];                        /* more fields, each after a space */
    enum { GPU_UNASKED, GPU_FOUND, GPU_LOST } gpu;
    const char *fallback; /* with GPU_LOST: why the CPU took over, and after how many columns */
    int64_t fallback_at;
} call;

INLINE void call_open(call *c, const options *o) {
    c->options = o;
    c->kernels = o->kernels;
    c->threads = 1;
    c->tile = 0;
    c->details[0] = 0;
    c->limit = 0;
    atomic_init(&c->products, 0);
    atomic_init(&c->cheap_products, 0);
    c->gpu = GPU_UNASKED;
}

INLINE void note_threads(call *c, int threads) { c->threads = (int)max(c->threads, threads); }
