/* The executor. PEs are virtual: threads claim the tasks whose messages have come, with no barrier between steps. */
#pragma once

#include "base/call.h"
#include "grid/pattern.h"

typedef struct {
    const pattern *pattern;
    int threads;
    void *context;
    /* Does a task. Returns 0, or a result above 0 that makes this step the last: no task of it or of a later one is
     * done, while all of the earlier ones are. So even a failure leaves the same bits each time. */
    int64_t (*act)(void *context, const pe_task *t, int member);
    /* Moves along the messages that a task exchanges with other ranks, and says whether it can act. Only the calling
     * thread calls this. `begins` is true the first time for each task. */
    bool (*exchange)(void *context, const pe_task *t, bool begins);
    /* For the trace: the routine, and names for the operations where the usual ones would mislead. */
    const char *routine, *names[PE_OPERATIONS];
} grid_job;

int64_t grid_bytes(const call *c, const pattern *p, int threads) SHARED(grid_bytes);

/* Runs a job in that much memory. Returns 0, or the result of the task that stopped it. */
int64_t grid_run(call *c, const grid_job *job, char *memory) SHARED(grid_run);
