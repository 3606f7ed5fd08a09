/* The threads of a call: the program's OpenMP team if it has chosen OpenMP, else tchol's own pool. */
#pragma once

#include "base/call.h"
#include "base/system.h"

/* The ceiling on a team that starts here and now, from the options or else from the program's own limits. */
int team_limit(const options *o) SHARED(team_limit);
/* The cores that such a team could run on. */
void team_cores(core_set *cores) SHARED(team_cores);

/* A member works in turns, and between two it holds nothing. So a call need not wait for one that is idle. */
typedef enum {
    TURN_WORKED,
    TURN_IDLE,    /* there is nothing to do yet */
    TURN_FINISHED /* there never will be, for this member */
} turn;
typedef turn team_work(void *context, int member);

/* Gives turns to up to `size` members, and returns how many there were. The caller is member 0, and the call ends
 * when it has finished and no other is in a turn. Another may get no turn at all, so none may rely on another.
 * All compute in the caller's floating-point mode. */
int team_run(int size, team_work *work, void *context) SHARED(team_run);

/* A loop with no dependencies: task(context, index, member) for each index below count. Returns as team_run does. */
typedef void team_task(void *context, int64_t index, int member);
int team_for(int size, int64_t count, team_task *task, void *context) SHARED(team_for);

/* One pause in a wait for another thread: a spin at first, then a yield, then a sleep. Start *pauses at 0. */
void team_wait(int *pauses);

/* Ends the pool's idle threads. */
void team_release(void);
