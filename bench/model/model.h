/* A machine of many cores, on a virtual clock. The library's own plans, patterns and executor run on it. Every task is
 * really done, on this one thread, and takes its virtual core as long as it took here.
 *
 * It leaves out the limit of the memory's bandwidth, which is why it counts bytes; and the first touch of the
 * workspace's pages. */
#pragma once

#include "../util.h"

/* What the model charges besides the tasks, in nanoseconds. */
enum {
    CLAIM_COST = 100,    /* to try for a task */
    LOOK_COST = 10,      /* for each lane or signal that the try looks at */
    MESSAGE_COST = 1000, /* for each message that a task receives from another core */
    WAKE_COST = 2000,    /* for each doubling of a team as it starts */
};

/* Forgets the tasks' times. In the calls that follow, which must be alike, each task's best time so far counts. */
void model_reset(void);
/* Between these, the library runs on the model. Returns the virtual seconds. */
void model_begin(void);
double model_end(void);

/* Counts the bytes of the caller's matrices that the kernels read and write. A task moves each tile once. */
void traffic_watch(void);
void traffic_begin_task(void);
extern int64_t traffic_bytes;
