/* PEs are virtual: threads claim those that are ready, with no barrier between steps.
 *
 * Each row of PEs has a cursor on its next task: in step k its trsm, its syrk, then its gemms from
 * left to right, and after the last such step its potrf. A thread claims a ready task by moving
 * the cursor. A PE takes its steps in order, so the bits do not depend on who runs it, or when. */
#include "grid/grid.h"

#include "team/team.h"
#include "grid/trace.h"

#include <stdatomic.h>
#include <string.h>

/* Steps in flight. With two, the next panel runs ahead of the trailing update. */
enum { LOOKAHEAD = 2 };

typedef struct {
    alignas(CACHE_LINE) _Atomic int64_t cursor; /* step << 32 | place in the step */
    _Atomic int64_t row_sent;                   /* steps whose message has gone along row i */
    _Atomic int64_t column_sent;                /* steps whose message has gone down column i */
    _Atomic int last_member;                    /* from 1: whose cache holds its tiles */
    _Atomic int threads;                        /* working on this row */
} pe_row;

/* A message: where and when it was sent (kept only for the trace), whether it is all zeros, then a packed tile. */
typedef struct {
    trace_stamp along_row, down_column;
    bool empty;
    alignas(CACHE_LINE) char tile[];
} envelope;

typedef struct {
    const grid_job *job;
    const char *trace;
    int64_t count, lookahead;
    pe_row *rows;
    _Atomic uint8_t *steps_done; /* by each PE, modulo 256 */
    char *panels;                /* a message for each row, for each step in flight */
    int64_t envelope_bytes, panel_bytes;
    int64_t bad_pivot;
    alignas(CACHE_LINE) _Atomic int64_t retired; /* steps that are over */
    _Atomic int64_t steps;                       /* to run: all, or those before a bad pivot */
    alignas(CACHE_LINE) _Atomic int64_t tasks_left[LOOKAHEAD];
} grid;

static _Atomic uint8_t *steps_done(const grid *g, const pe_task *t) { return &g->steps_done[triangle(t->i) + t->j]; }

static int64_t slot(const grid *g, int64_t k) { return g->lookahead == 1 ? 0 : k % LOOKAHEAD; }

/* The message that holds tile (i, k). */
static envelope *message_of(const grid *g, int64_t i, int64_t k) {
    return (envelope *)(g->panels + slot(g, k) * g->panel_bytes + i * g->envelope_bytes);
}

static pe_task task_at(int64_t i, int64_t cursor) {
    const int64_t k = cursor >> 32, place = cursor & INT32_MAX;
    if (place == 0) return (pe_task){.operation = k == i ? PE_POTRF : PE_TRSM, .i = i, .j = k, .k = k};
    if (place == 1) return (pe_task){.operation = PE_SYRK, .i = i, .j = i, .k = k};
    return (pe_task){.operation = PE_GEMM, .i = i, .j = k + place - 1, .k = k};
}

static int64_t cursor_after(int64_t i, int64_t cursor) {
    const int64_t k = cursor >> 32, place = cursor & INT32_MAX;
    return place == i - k ? (k + 1) << 32 : cursor + 1;
}

static bool receives_row(const pe_task *t) { return t->operation == PE_SYRK || t->operation == PE_GEMM; }
static bool receives_column(const pe_task *t) { return t->operation == PE_TRSM || t->operation == PE_GEMM; }

static bool is_ready(const grid *g, const pe_task *t) {
    if (t->k > t->i || *steps_done(g, t) != (uint8_t)t->k) return false;
    if (t->operation == PE_POTRF) return t->k < g->retired + g->lookahead; /* its step needs a free panel */
    return (!receives_row(t) || g->rows[t->i].row_sent > t->k) &&
           (!receives_column(t) || g->rows[t->j].column_sent > t->k);
}

static bool claim(grid *g, int64_t i, int64_t cursor, pe_task *t) {
    *t = task_at(i, cursor);
    return is_ready(g, t) && atomic_compare_exchange_strong(&g->rows[i].cursor, &cursor, cursor_after(i, cursor));
}

/* The next task in the row of the last one, whose message is still in this core's cache. A
 * finished row goes straight on to its potrf, which is the look-ahead. */
static bool claim_in_same_row(grid *g, pe_task *t) {
    const int64_t cursor = g->rows[t->i].cursor, k = cursor >> 32;
    return (k == t->k || k == t->i) && claim(g, t->i, cursor, t);
}

/* A ready task: in a row that has no thread if there is one, then in one that no other member's cache holds,
 * then of the oldest step, then topmost. */
static bool claim_anywhere(grid *g, int member, pe_task *t) {
    int64_t best_row = -1, best_cursor = 0, best_rank = INT64_MAX;
    const int64_t oldest = g->retired;
    for (int64_t i = oldest; i < g->count && best_rank > oldest; i++) {
        const pe_row *row = &g->rows[i];
        const int64_t cursor = row->cursor, last = row->last_member;
        const pe_task candidate = task_at(i, cursor);
        const int64_t others = 2L * row->threads + (last != 0 && last != member);
        const int64_t rank = candidate.operation == PE_POTRF ? 0 : candidate.k + others * LOOKAHEAD;
        if (rank < best_rank && is_ready(g, &candidate)) best_row = i, best_cursor = cursor, best_rank = rank;
    }
    return best_row >= 0 && claim(g, best_row, best_cursor, t);
}

static void send_along_row(grid *g, const pe_task *t, const trace_log *log) {
    trace_sent(log, t, &message_of(g, t->i, t->k)->along_row);
    atomic_store_explicit(&g->rows[t->i].row_sent, t->k + 1, memory_order_release);
}

static void send_down_column(grid *g, const pe_task *t, const trace_log *log) {
    trace_sent(log, t, &message_of(g, t->i, t->k)->down_column);
    atomic_store_explicit(&g->rows[t->j].column_sent, t->k + 1, memory_order_release);
}

static void run_task(grid *g, pe_task *t, trace_log *log) {
    envelope *row = message_of(g, t->i, t->k), *column = message_of(g, t->j, t->k);
    t->row = row->tile;
    t->column = column->tile;
    trace_begin(log, t, receives_row(t) ? &row->along_row : NULL, receives_column(t) ? &column->down_column : NULL);
    if (t->operation == PE_POTRF) g->tasks_left[slot(g, t->k)] = triangle(g->count - t->k);
    if (t->operation == PE_SYRK) send_down_column(g, t, log); /* first, so that the column need not wait */

    const bool idle = receives_row(t) && (row->empty || column->empty);
    const int64_t outcome = idle ? 0 : g->job->act(g->job->context, t);
    if (t->operation == PE_TRSM) row->empty = outcome == PE_EMPTY;

    if (outcome > 0) { /* earlier steps still finish, so even a failure leaves the same bits each time */
        g->bad_pivot = tile_start(&g->job->tiles, t->k) + outcome;
        g->steps = t->k;
    } else {
        if (--g->tasks_left[slot(g, t->k)] == 0) g->retired++;
        if (t->operation == PE_POTRF) send_down_column(g, t, log);
        if (t->operation == PE_TRSM) send_along_row(g, t, log);
        atomic_store_explicit(steps_done(g, t), (uint8_t)(t->k + 1), memory_order_release);
    }
    trace_end(log);
}

static turn serve(void *context, int id) {
    grid *g = context;
    pe_task t;
    if (g->retired >= g->steps) return TURN_FINISHED;
    if (!claim_anywhere(g, id + 1, &t)) return TURN_IDLE;
    trace_log *log = trace_open(g->trace, id);
    pe_row *row = &g->rows[t.i];
    if (row->threads++ == 0) atomic_store_explicit(&row->last_member, id + 1, memory_order_relaxed);
    do run_task(g, &t, log);
    while (claim_in_same_row(g, &t));
    row->threads--;
    trace_close(log);
    return TURN_WORKED;
}

static grid grid_for(const grid_job *job, int threads) {
    const int64_t count = job->tiles.count, envelope_bytes = (int64_t)sizeof(envelope) + job->message_bytes;
    return (grid){.job = job,
                  .count = count,
                  .steps = count,
                  .lookahead = threads > 1 ? LOOKAHEAD : 1,
                  .envelope_bytes = envelope_bytes,
                  .panel_bytes = count * envelope_bytes - job->message_bytes + job->last_row_message_bytes};
}

static int64_t state_bytes(int64_t count) {
    return array_bytes(count, sizeof(pe_row)) + array_bytes(triangle(count), 1);
}

int64_t grid_bytes(const grid_job *job, int threads) {
    const grid g = grid_for(job, threads);
    return job->callers_bytes + state_bytes(g.count) + g.lookahead * g.panel_bytes;
}

int64_t grid_run(call *c, const grid_job *job, int threads) {
    char *memory = workspace_get(&c->workspace, grid_bytes(job, threads));
    if (!memory) return TCHOL_ERR_MEMORY;
    memory += job->callers_bytes;
    grid g = grid_for(job, threads);
    g.trace = c->options->trace;
    g.rows = memset(memory, 0, (size_t)state_bytes(g.count));
    g.steps_done = (_Atomic uint8_t *)(g.rows + g.count);
    g.panels = memory + state_bytes(g.count);
    note_threads(c, team_run(threads, serve, &g));
    return g.bad_pivot;
}
