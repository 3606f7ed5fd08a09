/* The options of tchol.h, and what a call made of them. */
#pragma once

#include "base/common.h"
#include "tchol.h"

typedef struct {
    tchol_kernels kernels; /* usable here, and never TCHOL_KERNELS_AUTO */
    int threads;           /* 0: OpenMP's count */
    int64_t tile;          /* 0: chosen from n */
    bool verbose;
    const char *trace;
} options;

/* One call of a public routine. The algorithms note their choices here, for the verbose line. */
typedef struct {
    const options *options;
    tchol_kernels kernels;
    int threads;
    int64_t tile;
    int64_t started;
} call;
