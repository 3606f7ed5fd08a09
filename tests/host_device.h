/* A GPU made of host memory, which does all that CUDA's rules allow to expose a missing dependency. */
#pragma once

#include "gpu/device.h"

typedef enum {
    LATE,     /* work runs only when the host waits for something that needs it */
    ADVERSE,  /* then too, but all other streams first run as far as they can, the last one first */
    SHUFFLED, /* random streams run a little at every call */
    TEMPERS
} temper;

typedef struct {
    temper temper;
    bool all_pinned;      /* the caller's matrix counts as pinned */
    double double_flops;  /* the nominal rate */
    int64_t memory;       /* that it has */
    int64_t hidden;       /* of that, what it reports as free but will not give */
    int64_t failing_call; /* from 1: this call fails, as a fault that stays if `sticky` */
    bool sticky;
    int64_t dropped_wait; /* from 1: this wait has no effect */

    int64_t calls, waits, opens, in_use, most_in_use, events, misuses;
    int64_t direct_copies; /* that did not go through the ring */
} host_device_state;

extern host_device_state host_device;

/* True under `make test-cuda`, where the real GPU stays in place. */
bool is_real_gpu(void);
/* Resets the above, and makes this thread's calls use the device. */
void use_test_device(void);
