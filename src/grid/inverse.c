#include "grid/inverse.h"

/* Lane 0 is the diagonal's. */
static int32_t lane_of(const inverse_pattern *p, int32_t row, int32_t column) {
    return 1 + row * p->classes + column % p->classes;
}

static int32_t diagonal_signal(const inverse_pattern *p) { return SIGNAL_LANES + p->pattern.lanes; }

/* A row's messages come from its lanes in turn, and may overtake each other. So each lane has a signal. */
static int32_t row_signal(const inverse_pattern *p, int32_t row, int32_t k) {
    return diagonal_signal(p) + lane_of(p, row, k);
}

static void wait_for_rows(const inverse_pattern *p, pe_task *t, wait_reason reason, int32_t first, int32_t count) {
    if (first / p->pattern.parts == t->k) {
        wait_for(t, reason, diagonal_signal(p), 1, t->k + 1);
        return;
    }
    wait_for(t, reason, row_signal(p, first, t->k), count, t->k + 1);
    t->waits[t->wait_count - 1].stride = p->classes;
}

static bool make_message(const inverse_pattern *p, int32_t row, pe_task *t) {
    const int32_t k = t->phase, parts = p->pattern.parts, tile = row / parts;
    if (tile > k) {
        set_task(t, PE_PACK_ROW, row, k, k);
        wait_for_ring(t, &p->pattern);
    } else {
        set_task(t, PE_TRSM, row, tile, k);
        wait_for(t, FOR_COLUMN_MESSAGE, diagonal_signal(p), 1, k + 1);
        wait_for(t, FOR_ORDER, SIGNAL_LANES + lane_of(p, k * parts, tile), parts, k); /* which wrote tile (k, i) */
        t->waits[t->wait_count - 1].stride = p->classes;
    }
    t->urgency = 2 * k - 3;
    t->sends = row_signal(p, row, k);
    t->value = k + 1;
    return true;
}

static bool task_in_step(const inverse_pattern *p, int32_t row, int32_t class, pe_task *t) {
    const int32_t k = t->phase, parts = p->pattern.parts, tile = row / parts;
    if (t->place == 0 && tile != k && k % p->classes == class) return make_message(p, row, t);
    const int32_t column = first_in_class((int32_t)max(t->place - 1, 0), class, p->classes);
    if (column > min(tile, k) || (p->only_below && tile <= k)) return false;
    t->place = 1 + column;
    set_task(t, column == tile ? PE_SYRK : PE_GEMM, row, column, k);
    t->urgency = tile == k + 1 ? 2 * k - 2 : 2 * k; /* the next step's messages come from that row */
    if (column == tile) {
        wait_for_rows(p, t, FOR_ROW_MESSAGE, tile * parts, row - tile * parts + 1);
    } else {
        wait_for_rows(p, t, FOR_ROW_MESSAGE, row, 1);
        wait_for_rows(p, t, FOR_COLUMN_MESSAGE, column * parts, parts);
    }
    return true;
}

static bool advance_diagonal(const inverse_pattern *p, pe_task *t) {
    if (t->operation != PE_START) t->phase++;
    const int32_t k = t->phase;
    set_task(t, PE_TRTRI, k * p->pattern.parts, k, k);
    wait_for_ring(t, &p->pattern);
    t->urgency = 2 * k - 5;
    t->follows = false;
    t->sends = diagonal_signal(p);
    t->value = k + 1;
    return k < p->tiles;
}

static bool advance(const pattern *base, int32_t lane, pe_task *t) {
    const inverse_pattern *p = (const inverse_pattern *)base;
    if (lane == 0) return advance_diagonal(p, t);
    t->follows = t->operation != PE_START;
    t->place = t->operation == PE_START ? 0 : t->place + 1;
    for (; t->phase < p->tiles; t->phase++) {
        if (task_in_step(p, (lane - 1) / p->classes, (lane - 1) % p->classes, t)) return true;
        t->place = 0;
        t->follows = false;
    }
    return false;
}

void inverse_pattern_finish(inverse_pattern *p) {
    p->pattern.lanes = 1 + p->tiles * p->pattern.parts * p->classes;
    p->pattern.signals = SIGNAL_LANES + 2 * p->pattern.lanes;
    p->pattern.phases = p->tiles;
    p->pattern.advance = advance;
}
