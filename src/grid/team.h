/* The thread team. Its members compute in the caller's floating-point mode. */
#pragma once

#include "base/common.h"

/* OpenMP's count for a team that starts here. */
int team_default_size(void) SHARED(team_default_size);

/* Runs member(context, id) on up to `size` threads, the caller's among them, and returns how many
 * there were. That can be as few as one, so no member may rely on another existing. */
int team_run(int size, void (*member)(void *context, int id), void *context) SHARED(team_run);

/* Runs task(context, index, member) for each index below count, started in order. Returns as team_run does. */
int team_for(int size, int64_t count, void (*task)(void *context, int64_t index, int member), void *context)
    SHARED(team_for);

/* One turn of a wait for another member: a spin at first, then a yield, then a sleep. Start *turns at 0. */
void team_wait(int *turns);
