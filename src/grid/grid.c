/* The executor on a team of threads. */
#include "grid/grid.h"

#include "grid/lanes.h"
#include "grid/trace.h"
#include "team/team.h"

#include <string.h>

typedef struct {
    grid grid;
    const grid_job *job;
    int64_t result;
    const char *trace;
    trace_log **logs;    /* for each member, from its first task on */
    trace_stamp *stamps; /* for each signal, of each of its last `stamps_kept` values */
    int64_t stamps_kept;
} execution;

static void lay_out(execution *e, const call *c, const pattern *p, int threads, arena *memory) {
    lanes_lay_out(&e->grid, p, threads, memory);
    e->trace = c->options->trace;
    if (!e->trace) return;
    e->stamps_kept = MOST_STEPS_A_VISIT * min(p->window, p->phases) + 1;
    e->logs = arena_take(memory, threads, sizeof(trace_log *));
    e->stamps = arena_take(memory, (p->signals - p->lanes) * e->stamps_kept, sizeof *e->stamps);
}

int64_t grid_bytes(const call *c, const pattern *p, int threads) {
    execution e;
    arena measure = {0};
    lay_out(&e, c, p, threads, &measure);
    return measure.used;
}

/* Only messages have stamps, and their signals come after the lanes'. */
static trace_stamp *stamp_of(const execution *e, int32_t signal, int32_t value) {
    return &e->stamps[(signal - e->grid.pattern->lanes) * e->stamps_kept + value % e->stamps_kept];
}

static void trace_receipt(const execution *e, trace_log *log, const pe_task *t) {
    static const char *const usual[PE_OPERATIONS] = {[PE_POTRF] = "potrf",
                                                     [PE_TRSM] = "trsm",
                                                     [PE_SYRK] = "syrk",
                                                     [PE_GEMM] = "gemm",
                                                     [PE_TRTRI] = "trtri",
                                                     [PE_PACK_DIVISOR] = "pack",
                                                     [PE_PACK_ROW] = "pack",
                                                     [PE_PACK_COLUMN] = "pack",
                                                     [PE_RECEIVE_DIAGONAL] = "receive",
                                                     [PE_RECEIVE_ROW] = "receive",
                                                     [PE_RECEIVE_COLUMN] = "receive"};
    const char *name = e->job->names[t->operation] ? e->job->names[t->operation] : usual[t->operation];
    const int32_t parts = e->grid.pattern->parts;
    trace_begin(log, e->job->routine, name, (trace_pe){t->i / parts, t->j, t->i % parts, t->k, t->steps});
    for (const pe_wait *w = t->waits; w < t->waits + t->wait_count; w++)
        if (w->reason != FOR_ORDER)
            trace_received(log, w->reason == FOR_ROW_MESSAGE,
                           stamp_of(e, w->signal + (w->count - 1) * w->stride, w->value));
}

static void run_task(execution *e, lane *l, int member) {
    pe_task *t = &l->task;
    const int32_t failed_step = e->grid.failed_step;
    if (t->k >= failed_step) { /* it only passes its signals on, so that the phase can end */
        lanes_begin_task(&e->grid, l);
        return;
    }
    t->steps = (int32_t)min(t->steps, (int64_t)failed_step - t->k);
    if (e->trace && !e->logs[member]) e->logs[member] = trace_open(e->trace, member);
    trace_log *log = e->trace ? e->logs[member] : NULL;
    if (log) trace_receipt(e, log, t);
    if (log && t->forwards != NO_SIGNAL) trace_sent(log, stamp_of(e, t->forwards, t->value));
    lanes_begin_task(&e->grid, l);
    const int64_t result = e->job->act(e->job->context, t, member);
    if (result > 0) {
        e->result = result;
        lanes_fail(&e->grid, l);
    }
    if (log && t->sends != NO_SIGNAL) trace_sent(log, stamp_of(e, t->sends, t->value));
    trace_end(log);
}

static turn take_turn(void *context, int member) {
    execution *e = context;
    const grid_job *job = e->job;
    const bool is_courier = member == 0 && job->exchange;
    const bool delivered = is_courier && lanes_exchange(&e->grid, job->exchange, job->context);
    lane *l = lanes_claim(&e->grid, member);
    if (!l && lanes_are_over(&e->grid)) return TURN_FINISHED;
    if (!l) return delivered ? TURN_WORKED : TURN_IDLE;
    run_task(e, l, member);
    while (lanes_end_task(&e->grid, member, l)) {
        if (is_courier) lanes_exchange(&e->grid, job->exchange, job->context);
        run_task(e, l, member);
    }
    return lanes_are_over(&e->grid) ? TURN_FINISHED : TURN_WORKED;
}

int64_t grid_run(call *c, const grid_job *job, char *memory) {
    execution e = {.job = job};
    lay_out(&e, c, job->pattern, job->threads, &(arena){memory, 0});
    if (e.trace) {
        memset(e.logs, 0, (size_t)job->threads * sizeof(trace_log *));
        memset(e.stamps, 0, (size_t)((job->pattern->signals - job->pattern->lanes) * e.stamps_kept) * sizeof *e.stamps);
    }
    lanes_start(&e.grid);
    const int members = team_run(job->threads, take_turn, &e);
    note_threads(c, members);
    for (int member = 0; e.trace && member < members; member++)
        trace_close(e.logs[member] ? e.logs[member] : trace_open_idle(e.trace, member));
    return e.result;
}
