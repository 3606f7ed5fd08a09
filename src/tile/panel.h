/* The packed panel: the messages of the steps in flight, one for each row of PEs. A tile is packed once, and that copy
 * is either operand of every product that needs it. */
#pragma once

#include "base/call.h"
#include "kernel/kernels.h"
#include "tile/storage.h"
#include "tile/tiling.h"

typedef struct {
    message message;
    bool empty; /* all zeros, and not packed: its receivers have nothing to do */
    alignas(CACHE_LINE) real packed[];
} envelope;

/* Whether a panel's messages get cheap copies, and by what rule. */
typedef struct {
    call *call; /* NULL if they do not */
    cheap_rule rule;
} economy;

static const economy NO_ECONOMY = {0};

typedef struct {
    const kernels *set;
    economy economy;
    int64_t rows, steps; /* that it holds at once; later ones take the same places */
    int64_t row_bytes, step_bytes;
    const int64_t *offsets; /* of the rows within a step, if they are not row_bytes apart */
    char *memory;
} panel;

INLINE int64_t envelope_bytes(const panel *p, int64_t height, int64_t depth) {
    const int64_t cheap_bytes = p->economy.call ? p->set->cheap_bytes(height, depth) : 0;
    return (int64_t)sizeof(envelope) + p->set->packed_bytes(height, depth) + cheap_bytes;
}

/* For messages of up to height x depth. */
INLINE panel panel_of(const kernels *set, economy saving, int64_t rows, int64_t steps, int64_t height, int64_t depth) {
    panel p = {set, saving, rows, steps, 0, 0, NULL, NULL};
    p.row_bytes = envelope_bytes(&p, height, depth);
    p.step_bytes = rows * p.row_bytes;
    return p;
}

/* Gives back what the last row does not need, if it is shorter. */
INLINE void panel_shorten_last(panel *p, int64_t height, int64_t depth) {
    p->step_bytes += envelope_bytes(p, height, depth) - p->row_bytes;
}

INLINE void panel_lay_out(panel *p, arena *memory) { p->memory = arena_take(memory, p->steps * p->step_bytes, 1); }

/* A small job never goes round, and would feel the division. */
INLINE int64_t place_in_ring(int64_t index, int64_t places) { return index < places ? index : index % places; }

INLINE envelope *envelope_at(const panel *p, int64_t row, int64_t k) {
    const int64_t offset = p->offsets ? p->offsets[row] : place_in_ring(row, p->rows) * p->row_bytes;
    return (envelope *)(p->memory + place_in_ring(k, p->steps) * p->step_bytes + offset);
}

/* Addresses the envelope for that part of a tile, and returns the message for a kernel to fill. */
INLINE const message *envelope_open(envelope *e, const view *tile, shape part) {
    e->message = message_for(tile, part, e->packed);
    e->empty = tile->rows == 0 || tile->cols == 0;
    return &e->message;
}

/* For a message that is filled. `allowances` may be NULL. */
INLINE void panel_cheapen(const panel *p, envelope *e, real *allowances) {
    message *m = &e->message;
    if (!p->economy.call || e->empty || m->shape != FULL) return;
    cheap_rule rule = p->economy.rule;
    rule.allowances = allowances;
    p->set->cheapen(m, &rule, (char *)e->packed + p->set->packed_bytes(m->rows, m->cols));
}

INLINE void panel_pack(const panel *p, envelope *e, const view *tile, shape part) {
    envelope_open(e, tile, part);
    if (!e->empty) p->set->pack(tile, &e->message);
    panel_cheapen(p, e, NULL);
}

/* A := A inv(T'), and its message. Negative zeros are solved all the same, so that their signs do not depend on
 * how a tile is split. */
INLINE void panel_solve(const panel *p, const view *a, const envelope *t, envelope *solved) {
    const contents held = TYPED(contents_of)(a);
    envelope_open(solved, a, FULL);
    solved->empty = held != NOT_ONLY_ZEROS;
    if (held != ONLY_ZEROS) p->set->trsm(a, &t->message, &solved->message);
}

/* Lets products skip the zeros outside a band: those left of column r + offset, in each row r. */
INLINE void panel_mark_edge(const panel *p, envelope *e, int64_t offset) {
    message *m = &e->message;
    m->shape = UPPER;
    m->skew = offset + (round_up(m->cols, p->set->strip) - m->cols) - (round_up(m->rows, p->set->strip) - m->rows);
}

/* For the verbose line. */
INLINE void count_product(const panel *p, const message *a, const message *b) {
    call *c = p->economy.call;
    if (!c || !UNLIKELY(c->options->verbose)) return;
    const int64_t size = a->rows * b->rows * a->cols / (a == b ? 2 : 1);
    c->products += size;
    if (a->cheap && b->cheap) c->cheap_products += (int64_t)(p->set->cheap_share(a, b) * (double)size);
}

/* C -= A B', or as `mode` says. If A is B, that is the lower triangle of C alone. */
INLINE void panel_product(const panel *p, const view *c, const envelope *a, const envelope *b, update_mode mode) {
    if (a->empty || b->empty) {
        if (assigns(mode)) TYPED(clear)(c);
        return;
    }
    count_product(p, &a->message, &b->message);
    if (a == b)
        p->set->syrk(c, &a->message, mode);
    else
        p->set->gemm(c, &a->message, &b->message, mode);
}

/* C -= A B', on and below a staircase unless that is NULL. */
INLINE void panel_product_below(const panel *p, const view *c, const envelope *a, const envelope *b,
                                const staircase *steps) {
    if (!steps || a->empty || b->empty) {
        panel_product(p, c, a, b, SUBTRACT);
        return;
    }
    count_product(p, &a->message, &b->message);
    p->set->gemm_lower(c, &a->message, &b->message, steps);
}

/* panel_product for PE (row, column) of a triangle, with the messages of step k. In a band those may lack their last
 * rows, which are zero. */
INLINE void panel_update(const panel *p, const storage *a, const split *cuts, int64_t row, int64_t column, int64_t k,
                         update_mode mode, char *spare) {
    const envelope *down = envelope_at(p, row, k);
    const int64_t top = part_range(cuts, row).first;
    const range rows = {top, top + down->message.rows};
    for (int64_t part = column * cuts->parts; part < min((column + 1) * cuts->parts, row + 1); part++) {
        const envelope *across = envelope_at(p, part, k);
        if ((down->empty || across->empty) && !assigns(mode)) continue;
        const int64_t left = part_range(cuts, part).first;
        const range cols = {left, left + across->message.rows};
        const view c = tile_open(a, rows, cols, spare);
        panel_product(p, &c, down, across, mode);
        tile_close(a, rows, cols, &c);
    }
}

/* C -= A A', or as `mode` says, for a C that is one tile. `memory` holds a message of A's widest tile. */
INLINE void syrk_as_one_pe(const kernels *set, const view *c, const view *a, const tiling *depths, update_mode mode,
                           char *memory) {
    for (int64_t k = 0; k < depths->count; k++) {
        const view a_k = tile_at(a, (range){0, a->rows}, tile_range(depths, k));
        const message packed = message_for(&a_k, FULL, memory);
        set->pack(&a_k, &packed);
        set->syrk(c, &packed, mode);
    }
}
