/* One call of a public routine: its options, its scratch memory, and the choices that it made. */
#pragma once

#include "base/workspace.h"
#include "tchol.h"

typedef struct {
    tchol_kernels kernels; /* usable here, and never TCHOL_KERNELS_AUTO */
    int threads;           /* 0: OpenMP's count */
    int64_t tile;          /* 0: chosen from n */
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
    /* For the verbose line. */
    tchol_kernels kernels;
    int threads;
    int64_t tile, started;
    char details[224]; /* more fields, each after a space */
    workspace workspace;
} call;

INLINE void call_open(call *c, const options *o) {
    c->options = o;
    c->kernels = o->kernels;
    c->threads = 1;
    c->tile = 0;
    c->details[0] = 0;
    workspace_open(&c->workspace);
}

INLINE void note_threads(call *c, int threads) { c->threads = (int)max(c->threads, threads); }
