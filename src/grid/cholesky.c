#include "grid/cholesky.h"

/* A row's places in a phase: these for each of its steps, then the diagonal PE, then the others from the left. */
enum { CATCH_UP, FACTOR, RECEIVE_FACTOR, SOLVE, RECEIVE_SOLVED, STAGES };

static int32_t first_row_of(const cholesky_pattern *p, int32_t tile) { return tile * p->pattern.parts / p->row_group; }
static int32_t last_row_of(const cholesky_pattern *p, int32_t tile) {
    return first_row_of(p, tile) + p->pattern.parts - 1;
}
static int32_t column_of(const cholesky_pattern *p, int32_t tile) { return tile / p->column_group; }

static int32_t last_tile_of(const cholesky_pattern *p, int32_t row) {
    return (int32_t)min((row / p->pattern.parts + 1) * p->row_group, p->tiles) - 1;
}

static int32_t diagonal_signal(const cholesky_pattern *p) { return SIGNAL_LANES + p->pattern.lanes; }
static int32_t row_signal(const cholesky_pattern *p, int32_t row) {
    return diagonal_signal(p) + 1 + row % p->live_rows;
}

static int32_t column_signal(const cholesky_pattern *p, int32_t column) {
    return diagonal_signal(p) + 1 + p->live_rows + column % p->live_columns;
}

/* Where a lane is. */
typedef struct {
    const cholesky_pattern *p;
    int32_t row, class, tile; /* the row's last */
    int32_t first, end;       /* the steps of this phase */
} position;

static bool is_ours(const position *at, int32_t column) { return column % at->p->classes == at->class; }

/* PE (row, column) takes the phase's steps up to `end`. */
static bool update(const position *at, pe_task *t, int32_t column, int32_t end) {
    const cholesky_pattern *p = at->p;
    const bool diagonal = column == column_of(p, at->tile);
    set_task(t, diagonal ? PE_SYRK : PE_GEMM, at->row, column, at->first);
    t->steps = end - at->first;
    t->value = end;
    if (!diagonal || p->on_ranks) {
        wait_for(t, FOR_ROW_MESSAGE, row_signal(p, at->row), 1, end);
        wait_for(t, FOR_COLUMN_MESSAGE, column_signal(p, column), 1, end);
        return true;
    }
    /* A part of a diagonal tile needs the parts above it. So the last has them all, and passes them on. */
    const int32_t top = first_row_of(p, at->tile);
    wait_for(t, FOR_ROW_MESSAGE, row_signal(p, top), at->row - top + 1, end);
    if (at->row == last_row_of(p, at->tile)) {
        t->forwards = column_signal(p, column);
    } else if (end == p->lead + at->tile) { /* its last update, which potrf waits for */
        t->sends = row_signal(p, at->row);
        t->value = end + 1;
    }
    return true;
}

static bool factor(const position *at, pe_task *t, int32_t k, bool receives) {
    const cholesky_pattern *p = at->p;
    const int32_t tile = k - p->lead;
    if (tile < 0 || at->row != last_row_of(p, tile)) return false;
    set_task(t, receives ? PE_RECEIVE_DIAGONAL : PE_POTRF, at->row, column_of(p, tile), k);
    t->urgency = INT32_MIN;
    t->follows = true;
    t->exchanges = p->on_ranks;
    if (!receives) wait_for_ring(t, &p->pattern);
    if (!receives && k > 0) wait_for(t, FOR_ORDER, row_signal(p, first_row_of(p, tile)), p->pattern.parts - 1, k + 1);
    if (receives == p->on_ranks) t->sends = diagonal_signal(p);
    t->value = k + 1;
    return true;
}

static bool solve(const position *at, pe_task *t, int32_t k, bool receives) {
    const cholesky_pattern *p = at->p;
    const int32_t tile = k - p->lead;
    if (tile >= at->tile) return false;
    if (tile < 0) {
        set_task(t, PE_PACK_ROW, at->row, column_of(p, at->tile), k);
        wait_for_ring(t, &p->pattern);
    } else {
        set_task(t, receives ? PE_RECEIVE_ROW : PE_TRSM, at->row, column_of(p, tile), k);
        if (!receives) wait_for(t, FOR_COLUMN_MESSAGE, diagonal_signal(p), 1, k + 1);
    }
    t->urgency -= 3; /* look-ahead: before the updates of the last phase */
    t->exchanges = p->on_ranks;
    if (receives == p->on_ranks) t->sends = row_signal(p, at->row);
    t->value = k + 1;
    return true;
}

static bool panel_task(const position *at, pe_task *t) {
    const cholesky_pattern *p = at->p;
    const int32_t k = at->first + t->place / STAGES, tile = k - p->lead;
    if (k >= at->end || tile > at->tile || !is_ours(at, column_of(p, tile < 0 ? at->tile : tile))) return false;
    switch (t->place % STAGES) {
    case CATCH_UP: return tile >= 0 && k > at->first && update(at, t, tile, k);
    case FACTOR: return factor(at, t, k, false);
    case RECEIVE_FACTOR: return p->on_ranks && factor(at, t, k, true);
    case SOLVE: return solve(at, t, k, false);
    default: return p->on_ranks && solve(at, t, k, true);
    }
}

/* Finds the row's first task in this phase from t->place on. */
static bool task_in_phase(const position *at, pe_task *t) {
    const cholesky_pattern *p = at->p;
    const int32_t diagonal_place = STAGES * p->depth, next_tile = (int32_t)max(at->end - p->lead, 0);
    t->urgency = 2 * t->phase;
    for (; t->place < diagonal_place; t->place++)
        if (panel_task(at, t)) return true;
    if (next_tile > at->tile) return false;
    const int32_t diagonal = column_of(p, at->tile), leftmost = column_of(p, next_tile);
    /* Threads start at the diagonal, which forwards the message. On ranks it has a lane of its own. */
    if (t->place == diagonal_place && !p->on_ranks && is_ours(at, diagonal)) return update(at, t, diagonal, at->end);
    const int32_t column = first_in_class((int32_t)max(leftmost, t->place - diagonal_place - 1), at->class, p->classes);
    t->place = diagonal_place + 1 + column;
    return column < diagonal + p->on_ranks && update(at, t, column, at->end);
}

static int32_t phase_of(const cholesky_pattern *p, int32_t k) {
    return k < p->deep_steps ? k / p->depth : p->deep_steps / p->depth + k - p->deep_steps;
}

static int32_t start_of(const cholesky_pattern *p, int32_t phase) {
    const int32_t deep_phases = p->deep_steps / p->depth;
    return phase < deep_phases ? phase * p->depth : p->deep_steps + phase - deep_phases;
}

static int32_t first_step_of(const cholesky_pattern *p, int32_t row) {
    const int32_t tile = last_tile_of(p, row);
    return tile <= p->reach ? 0 : p->lead + tile - p->reach;
}

static bool advance_row(const cholesky_pattern *p, int32_t lane, pe_task *t) {
    const bool starts = t->operation == PE_START;
    const int32_t rows = last_row_of(p, p->tiles - 1) + 1, steps = p->lead + p->factored;
    position at = {.p = p, .row = starts ? lane / p->classes : t->i, .class = lane % p->classes};
    t->place = starts ? 0 : t->place + 1;
    t->follows = !starts && !p->on_ranks; /* where other ranks may be waiting for a more urgent lane */
    for (; at.row < rows; at.row += p->live_rows) {
        at.tile = last_tile_of(p, at.row);
        const int32_t first_step = first_step_of(p, at.row), end_step = (int32_t)min(p->lead + at.tile + 1, steps);
        t->phase = (int32_t)max(t->phase, phase_of(p, first_step));
        for (; start_of(p, t->phase) < end_step; t->phase++) {
            at.first = (int32_t)max(start_of(p, t->phase), first_step);
            at.end = start_of(p, t->phase + 1);
            if (task_in_phase(&at, t)) return true;
            t->place = 0;
            t->follows = false;
        }
        t->phase = 0;
    }
    return false;
}

/* On ranks, one lane brings all the column messages, so that every rank broadcasts them in the same order. */
static bool advance_columns(const cholesky_pattern *p, pe_task *t) {
    int32_t column = t->operation == PE_START ? column_of(p, 1) : t->j + 1;
    t->follows = false;
    if (t->operation != PE_START && column > column_of(p, p->tiles - 1)) column = column_of(p, ++t->phase + 1);
    const int32_t k = t->phase;
    if (k + 1 >= p->tiles) return false;
    const int32_t top = first_row_of(p, (int32_t)max(column * p->column_group, k + 1));
    const int32_t bottom = last_row_of(p, (int32_t)min((column + 1) * p->column_group, p->tiles) - 1);
    set_task(t, PE_RECEIVE_COLUMN, top, column, k);
    wait_for(t, FOR_ROW_MESSAGE, row_signal(p, top), bottom - top + 1, k + 1);
    t->urgency = 2 * k - 3;
    t->exchanges = true;
    t->sends = column_signal(p, column);
    t->value = k + 1;
    return true;
}

static bool advance(const pattern *base, int32_t lane, pe_task *t) {
    const cholesky_pattern *p = (const cholesky_pattern *)base;
    return lane < p->live_rows * p->classes ? advance_row(p, lane, t) : advance_columns(p, t);
}

void cholesky_pattern_finish(cholesky_pattern *p) {
    int32_t *const counts[] = {&p->pattern.window, &p->pattern.parts, &p->classes,
                               &p->depth,          &p->row_group,     &p->column_group};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (*counts[i] == 0) *counts[i] = 1;
    if (p->reach == 0 || p->reach > p->tiles - 1) p->reach = p->tiles - 1;
    p->deep_steps -= p->deep_steps % p->depth;
    p->live_rows = last_row_of(p, p->reach) + 1;
    p->live_columns = column_of(p, p->reach) + 1;
    p->pattern.lanes = p->live_rows * p->classes + p->on_ranks;
    p->pattern.signals = SIGNAL_LANES + p->pattern.lanes + 1 + p->live_rows + p->live_columns;
    p->pattern.phases = phase_of(p, p->lead + p->factored);
    p->pattern.advance = advance;
}
