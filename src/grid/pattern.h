/* A pattern says which processing element (PE) does what in each step, and which messages it waits for. It knows
 * nothing of scalars or threads. The executor, in grid.h, runs any of them.
 *
 * A pattern deals its PEs out to lanes. A lane's tasks run in order, one at a time, so a tile takes its steps in
 * order and the bits do not depend on who runs it, or when. A message is announced by raising a signal, a number
 * that only grows. Messages lie in a ring of buffers: a phase is the steps that share one place in it. */
#pragma once

#include "base/range.h"

typedef enum {
    PE_START, /* before a lane's first task */
    PE_POTRF,
    PE_TRSM,
    PE_SYRK,
    PE_GEMM,
    PE_TRTRI,
    PE_PACK_DIVISOR,
    PE_PACK_ROW, /* makes a message from a tile that is only read */
    PE_PACK_COLUMN,
    PE_RECEIVE_DIAGONAL, /* between ranks, a message takes a task of its own to arrive */
    PE_RECEIVE_ROW,
    PE_RECEIVE_COLUMN,
    PE_OPERATIONS
} pe_operation;

/* The executor raises these: the phases that all lanes have left, then the phase that each lane is in. */
enum { NO_SIGNAL = -1, SIGNAL_RETIRED, SIGNAL_LANES };

enum { MOST_STEPS_A_VISIT = 4 };

typedef enum { FOR_ORDER, FOR_ROW_MESSAGE, FOR_COLUMN_MESSAGE } wait_reason;

/* Until `count` signals, `stride` apart, have all reached the value. */
typedef struct {
    int32_t signal, count, stride, value;
    wait_reason reason;
} pe_wait;

typedef struct {
    pe_operation operation;
    int32_t i, j;     /* the PE's row and column */
    int32_t k, steps; /* it takes steps k .. k + steps - 1 in one visit to its tile */
    int32_t phase;
    int32_t place;    /* the pattern's own note of where it is in the phase */
    int32_t urgency;  /* the least goes first, and of equals the first lane */
    bool follows;     /* it shares data with the lane's last task, so a thread goes straight on to it */
    bool exchanges;   /* it starts with messages between ranks */
    int32_t forwards; /* a signal to raise as it starts, */
    int32_t sends;    /* and one as it ends, */
    int32_t value;    /* to this value */
    int32_t wait_count;
    pe_wait waits[3];
} pe_task;

typedef struct pattern {
    int32_t lanes, signals, phases;
    int32_t window; /* phases in flight */
    int32_t parts;  /* rows of PEs for each row of tiles */
    /* Changes a lane's task into the next. False if there is none. */
    bool (*advance)(const struct pattern *p, int32_t lane, pe_task *t);
} pattern;

/* For the patterns. */

INLINE bool set_task(pe_task *t, pe_operation operation, int32_t i, int32_t j, int32_t k) {
    t->operation = operation;
    t->i = i;
    t->j = j;
    t->k = k;
    t->steps = 1;
    t->exchanges = false;
    t->forwards = t->sends = NO_SIGNAL;
    t->wait_count = 0;
    return true;
}

INLINE void wait_for(pe_task *t, wait_reason reason, int32_t signal, int32_t count, int32_t value) {
    if (count > 0 && value > 0) t->waits[t->wait_count++] = (pe_wait){signal, count, 1, value, reason};
}

/* A task that fills a place in the ring waits until its last readers are done. */
INLINE void wait_for_ring(pe_task *t, const pattern *p) {
    wait_for(t, FOR_ORDER, SIGNAL_RETIRED, 1, t->phase - p->window + 1);
}

/* The first index from `from` on that belongs to that class, of `classes` which take turns. */
INLINE int32_t first_in_class(int32_t from, int32_t class, int32_t classes) {
    return classes == 1 ? from : from + (class - from % classes + classes) % classes;
}
