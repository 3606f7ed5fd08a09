/* A stand-in for CUDA's libraries, with their names, on which the real libtchol_cuda runs without a GPU. It refuses
 * what CUDA's documentation forbids, and does all that it allows to expose a missing dependency. One thread may be in
 * it at a time. These are its controls, which its libcuda.so.1 exports as `stand_in`. */
#pragma once

#include "base/common.h"

typedef enum {
    LATE,     /* work runs only when the host waits for something that needs it */
    ADVERSE,  /* then too, but all other streams first run as far as they can, the last one first */
    SHUFFLED, /* random streams run a little at every call */
    TEMPERS
} temper;

typedef struct {
    temper temper;
    int kilohertz;        /* the nominal clock; the rest is as an H100 has it */
    int64_t memory;       /* that it has */
    int64_t hidden;       /* of that, what it reports as free but will not give */
    int64_t blas_needs;   /* the free memory without which cuBLAS's operations fail */
    bool cannot_pin;      /* cudaMallocHost fails */
    int64_t failing_call; /* from 1: this call fails */
    bool sticky;          /* and so do all after it; queued work never runs, and queued downloads leave rubbish */
    int64_t dropped_wait; /* from 1: this wait has no effect */
    bool quiet;           /* refusals are not printed */

    bool broken; /* by a sticky fault */
    int64_t calls, waits, refusals;
    int64_t objects;                /* allocations, streams, events and handles that are alive */
    int64_t in_use, largest_matrix; /* device memory; the largest allocation that an operand lay in */
    int64_t direct_copies;          /* with memory that the program registered */
    int64_t launches, handles;      /* so far */
} stand_in_state;

#define STAND_IN_DEFAULTS                                                                                              \
    { .kilohertz = 1980000, .memory = 1 << 30 }
