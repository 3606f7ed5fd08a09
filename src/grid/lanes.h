/* The executor's state, and how a member of the team claims a task and finishes it. grid.c drives this with threads,
 * and the benchmark's model with a virtual clock. */
#pragma once

#include "base/workspace.h"
#include "grid/pattern.h"

#include <stdatomic.h>

typedef struct {
    /* A signal and a value that its task still waits for, or TAKEN. One look at that shows if it is worth a claim. */
    alignas(CACHE_LINE) _Atomic uint64_t blocker;
    _Atomic int32_t urgency;
    _Atomic int32_t owner; /* the member that ran it last, whose cache and NUMA node hold its tiles */
    _Atomic bool exchanges;
    /* The rest belongs to whoever has taken it. */
    bool exchange_begun;
    int32_t waits_over, signals_over; /* of the task's waits, and within the next */
    pe_task task;
} lane;

typedef enum { MEMBER_AWAY, MEMBER_LOOKING, MEMBER_BUSY } member_state;

typedef struct {
    alignas(CACHE_LINE) _Atomic member_state state;
    alignas(CACHE_LINE) int32_t next_probe, misses;
    int64_t looks;          /* at lanes and signals so far, which is what claiming costs */
    uint64_t *owned, *live; /* a bit for each lane, as far as it knows */
} grid_member;

typedef struct {
    const pattern *pattern;
    int32_t member_count, words;
    lane *lanes;
    _Atomic int32_t *signals;
    int64_t signal_spacing; /* in a team, each has a cache line */
    grid_member *members;
    uint64_t *bits;
    /* The oldest phase, and below it the lanes that are yet to be seen to have left it. */
    alignas(CACHE_LINE) _Atomic uint64_t frontier;
    alignas(CACHE_LINE) _Atomic int32_t last_phase, failed_step;
} grid;

void lanes_lay_out(grid *g, const pattern *p, int members, arena *memory);
void lanes_start(grid *g);
bool lanes_are_over(const grid *g);

/* Takes a lane whose task is ready: the member's own most urgent, or else another's. NULL if it found none. */
lane *lanes_claim(grid *g, int member);
/* Tells the waiting tasks that this one has begun. */
void lanes_begin_task(grid *g, const lane *l);
/* Tells them that it has ended. Returns true if the lane is still taken, with a ready task that follows this one. */
bool lanes_end_task(grid *g, int member, lane *l);
/* Makes the taken lane's step the last. */
void lanes_fail(grid *g, const lane *l);

/* Calls `exchange` for each task that waits only for other ranks. Returns true if one was freed. */
bool lanes_exchange(grid *g, bool (*exchange)(void *context, const pe_task *t, bool begins), void *context);
