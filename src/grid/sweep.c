#include "grid/sweep.h"

/* A lane's places in a step. The receivers follow, from the nearest, which is the next step's source. */
enum { SEND, RECEIVE, FIRST_RECEIVER };

static bool solves(const sweep_pattern *p) { return p->kind <= SWEEP_BOTH_WAYS; }
static int32_t first_row_of(const sweep_pattern *p, int32_t tile) { return tile * p->pattern.parts / p->row_group; }
static int32_t last_row_of(const sweep_pattern *p, int32_t tile) {
    return first_row_of(p, tile) + p->pattern.parts - 1;
}

static int32_t divisor_signal(const sweep_pattern *p) { return SIGNAL_LANES + p->pattern.lanes; }
static int32_t column_signal(const sweep_pattern *p, int32_t chunk) { return divisor_signal(p) + 1 + chunk % p->slab; }
static int32_t row_signal(const sweep_pattern *p, int32_t row) { return divisor_signal(p) + 1 + p->slab + row; }

/* The rows that receive in a step. */
static range receivers(const sweep_pattern *p, const sweep_step *s) {
    range tiles = {0, p->tiles};
    if (s->backward)
        tiles = overlap(tiles, (range){(int64_t)s->source - p->reach, s->source});
    else if (p->kind != SWEEP_FULL)
        tiles = overlap(tiles, (range){s->source + solves(p), (int64_t)s->source + p->reach + 1});
    if (length_of(tiles) == 0) return (range){0, 0};
    return (range){first_row_of(p, (int32_t)tiles.first), last_row_of(p, (int32_t)tiles.end - 1) + 1};
}

/* The first receiver of that class from t->place on, or -1. */
static int32_t next_receiver(const sweep_pattern *p, const sweep_step *s, int32_t class, int32_t classes, pe_task *t) {
    const range rows = receivers(p, s);
    const int32_t passed = (int32_t)max(t->place - FIRST_RECEIVER, 0);
    const int32_t first = (int32_t)rows.first, last = (int32_t)rows.end - 1;
    if (passed > last - first) return -1;
    const int32_t row = s->backward ? first_in_class(last - passed + 1, class, classes) - classes
                                    : first_in_class(first + passed, class, classes);
    t->place = FIRST_RECEIVER + (s->backward ? last - row : row - first);
    return row >= first && row <= last ? row : -1;
}

static bool send(const sweep_pattern *p, int32_t lane, int32_t row, int32_t chunk, pe_task *t) {
    const int32_t k = t->phase;
    const bool receives = t->place == RECEIVE;
    set_task(t, receives ? PE_RECEIVE_COLUMN : solves(p) ? PE_TRSM : PE_PACK_COLUMN, row, chunk, k);
    t->urgency -= 3; /* look-ahead: before the products of the last step */
    t->exchanges = p->on_ranks;
    if (receives == p->on_ranks) t->sends = column_signal(p, chunk);
    t->value = k + 1;
    if (receives) return true;
    if (solves(p) && p->packers)
        wait_for(t, FOR_ROW_MESSAGE, divisor_signal(p), 1, k + 1); /* which has waited for the ring */
    else if (p->classes > 1)
        wait_for_ring(t, &p->pattern);
    wait_for(t, FOR_ORDER, column_signal(p, chunk), 1, k);
    const int32_t others = p->pattern.parts - 1; /* of the tile, whose lanes come just before this one */
    if (solves(p)) wait_for(t, FOR_ORDER, SIGNAL_LANES + lane - others, others, k);
    return true;
}

static bool task_in_chunk(const sweep_pattern *p, int32_t lane, const sweep_step *s, pe_task *t) {
    const int32_t chunk = s->first_chunk + lane / p->classes, class = lane % p->classes;
    const int32_t source = last_row_of(p, p->kind == SWEEP_FULL ? s->source % p->tiles : s->source);
    if (chunk >= p->chunks) return false;
    if (source % p->classes == class && t->place <= (p->on_ranks ? RECEIVE : SEND))
        return send(p, lane, source, chunk, t);
    const int32_t row = next_receiver(p, s, class, p->classes, t);
    if (row < 0) return false;
    set_task(t, PE_GEMM, row, chunk, t->phase);
    if (solves(p) && t->place - FIRST_RECEIVER < p->pattern.parts) t->urgency -= 2; /* the next source */
    wait_for(t, FOR_COLUMN_MESSAGE, column_signal(p, chunk), 1, t->phase + 1);
    if (p->packers && !p->on_ranks) wait_for(t, FOR_ROW_MESSAGE, row_signal(p, row), 1, t->phase + 1);
    return true;
}

/* The first packer also makes each step's divisor. On ranks that is all that it does. */
static bool task_of_packer(const sweep_pattern *p, int32_t packer, const sweep_step *s, pe_task *t) {
    if (t->place == SEND && packer == 0 && solves(p)) {
        set_task(t, PE_PACK_DIVISOR, last_row_of(p, s->source), s->first_chunk, t->phase);
        t->sends = divisor_signal(p);
        t->exchanges = p->on_ranks;
    } else {
        const int32_t row = p->on_ranks ? -1 : next_receiver(p, s, packer, p->packers, t);
        if (row < 0) return false;
        set_task(t, PE_PACK_ROW, row, s->first_chunk, t->phase);
        t->sends = row_signal(p, row);
    }
    wait_for_ring(t, &p->pattern);
    t->urgency -= 4;
    t->value = t->phase + 1;
    return true;
}

static bool advance(const pattern *base, int32_t lane, pe_task *t) {
    const sweep_pattern *p = (const sweep_pattern *)base;
    const int32_t packer = lane - p->slab * p->classes;
    t->place = t->operation == PE_START ? 0 : t->place + 1;
    t->follows = true;
    for (; t->phase < base->phases; t->phase++) {
        const sweep_step s = sweep_step_of(p, t->phase);
        t->urgency = 2 * t->phase;
        if (packer < 0 ? task_in_chunk(p, lane, &s, t) : task_of_packer(p, packer, &s, t)) return true;
        t->place = 0;
        t->follows = base->window == base->phases; /* with no ring to share, a lane keeps its tiles in cache */
    }
    return false;
}

void sweep_pattern_finish(sweep_pattern *p) {
    int32_t *const counts[] = {&p->pattern.parts, &p->chunks, &p->slab, &p->classes, &p->row_group};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (*counts[i] == 0) *counts[i] = 1;
    if (p->reach == 0) p->reach = p->tiles;
    p->pattern.phases = (int32_t)ceil_div(p->chunks, p->slab) * p->inner * (p->kind == SWEEP_BOTH_WAYS ? 2 : 1);
    if (p->pattern.window == 0 || p->pattern.window > p->pattern.phases) p->pattern.window = p->pattern.phases;
    p->pattern.lanes = p->slab * p->classes + p->packers;
    p->pattern.signals =
        SIGNAL_LANES + p->pattern.lanes + 1 + p->slab + (p->packers ? last_row_of(p, p->tiles - 1) + 1 : 0);
    p->pattern.advance = advance;
}
