/* gemv, trsv and trmv. The blocks on the diagonal are done in scalars, and the rest by vector.h.
 *
 * number_subtract_product conjugates its second factor, which here is the matrix. So a view that is not conjugated
 * conjugates the vectors instead, on the way in and out. */
#include "kernel/native/number.h"
#include "kernel/native/vector.h"

/* One vector's solve is a chain of dependent steps, which is shortest within a block. */
enum { LONG_BLOCK = 2 * PANEL_RUNS };

INLINE real conjugation_for(const view *a) { return a->conjugated ? 1 : -1; }

/* A copy of that part of a block on the diagonal, with zeros for the rest, goes as a rectangle. */
static void add_corner(const view *a, shape part, real sign, range runs, const view *x, const view *y) {
    const int64_t order = length_of(runs);
    scalar entries[PANEL_RUNS * PANEL_RUNS] = {0};
    const view copy = {entries, order, order, PANEL_RUNS, a->transposed, a->conjugated};
    for (int64_t run = 0; run < order; run++) {
        const scalar *from = run_start(a, runs.first + run) + runs.first;
        const range places = strictly_lower_part(a->transposed == (part == LOWER), order, run);
        UNROLLED_FOR (int at = 0; at < PANEL_RUNS; at++)
            if (at >= places.first && at < places.end) run_start(&copy, run)[at] = from[at];
        if (part != STRICTLY_UPPER) run_start(&copy, run)[run] = real_part(from[run]);
    }
    const view x_k = subview(x, runs.first, 0, order, x->cols), y_k = subview(y, runs.first, 0, order, y->cols);
    const vector_product p = vector_product_of(&copy, sign, false, &x_k, &y_k);
    add_panel(&p, (range){0, order}, (range){0, order});
}

void NATIVE(_gemv)(const view *a, shape part, real sign, bool backward, const view *x, const view *y) {
    const vector_product p = vector_product_of(a, sign, backward, x, y);
    if (part == FULL) add_runs(&p, (range){0, run_count(a)}, (range){0, run_length(a)});
    for (range rest = {0, a->rows}; part != FULL && length_of(rest) > 0;) {
        const range runs = take_from(&rest, PANEL_RUNS, false);
        add_beside(&p, part, a->rows, runs);
        add_corner(a, part, sign, runs, x, y);
    }
}

/* A block on the diagonal, and its rows of the vectors. Negative steps make an upper one lower. */
typedef struct {
    const scalar *diagonal;
    int64_t down, along; /* to the next row, and to the next entry of the diagonal */
    diagonal_kind kind;
    real conjugate;
    scalar *x;
    int64_t step, ld, vectors;
} corner;

INLINE void substitute(int order, const corner *b) {
    const int64_t down = b->down, along = b->along, step = b->step;
    const real conjugate = b->conjugate;
    const diagonal_kind kind = b->kind;
    real inverses[PANEL_RUNS] = {0}; /* which the vectors share; a long block has only one */
    const scalar *entries = b->diagonal;
    UNROLLED_FOR (int j = 0; j < order; j++, entries = opaque(entries + along))
        if (order <= PANEL_RUNS && kind == REAL_DIAGONAL) inverses[j] = 1 / real_part(*entries);
    scalar *x = b->x;
    for (int64_t left = b->vectors; left > 0; left--, x += b->ld) {
        number y[LONG_BLOCK];
        scalar *at = x;
        UNROLLED_FOR (int i = 0; i < order; i++, at = opaque(at + step))
            y[i] = number_signed(number_load(at), conjugate);
        at = x;
        const scalar *diagonal = opaque(b->diagonal);
        UNROLLED_FOR (int j = 0; j < order; j++, diagonal += along, at = opaque(at + step)) {
            if (order > PANEL_RUNS || UNLIKELY(kind != REAL_DIAGONAL))
                y[j] = over_diagonal(y[j], kind, diagonal);
            else
                y[j] = number_scale(y[j], inverses[j]);
            number_store(at, number_signed(y[j], conjugate));
            const scalar *below = diagonal;
            UNROLLED_FOR (int i = 0; i < order; i++)
                if (i > j) y[i] = number_subtract_product(y[i], y[j], number_load(below = opaque(below + down)));
        }
    }
}

/* x := L x. Columns are taken from the last, so each meets an entry of x that is still as it came. */
INLINE void multiply_corner(int order, const corner *b) {
    const int64_t down = b->down, along = b->along;
    const real conjugate = b->conjugate;
    scalar *x = b->x;
    for (int64_t left = b->vectors; left > 0; left--, x += b->ld) {
        number y[PANEL_RUNS];
        const scalar *diagonal = opaque(b->diagonal + (order - 1) * along);
        UNROLLED_FOR (int j = order - 1; j >= 0; j--, diagonal = opaque(diagonal - along)) {
            const number given = number_signed(number_load(x + j), conjugate), negated = number_scale(given, -1);
            y[j] = number_scale(given, real_part(*diagonal));
            const scalar *below = diagonal;
            UNROLLED_FOR (int i = 0; i < order; i++)
                if (i > j) y[i] = number_subtract_product(y[i], negated, number_load(below = opaque(below + down)));
        }
        UNROLLED_FOR (int i = 0; i < order; i++) number_store(x + i, number_signed(y[i], conjugate));
    }
}

INLINE void take_corner_of(bool solves, int order, const corner *b) {
    if (solves) substitute(order, b);
    if (!solves) multiply_corner(order, b);
}

/* Unrolled for each order. */
INLINE void take_corner(bool solves, int64_t order, const corner *b) {
    switch (order) {
    case 1: take_corner_of(solves, 1, b); break;
    case 2: take_corner_of(solves, 2, b); break;
    case 3: take_corner_of(solves, 3, b); break;
#if !IS_COMPLEX
    case 4: take_corner_of(solves, 4, b); break;
    case 5: take_corner_of(solves, 5, b); break;
    case 6: take_corner_of(solves, 6, b); break;
    case 7: take_corner_of(solves, 7, b); break;
#endif
    case PANEL_RUNS: take_corner_of(solves, PANEL_RUNS, b); break;
    default:
        if (solves) substitute(LONG_BLOCK, b);
    }
}

INLINE corner corner_at(const view *t, diagonal_kind kind, const view *x, int64_t start, int64_t step) {
    return (corner){t->data + start * (t->ld + 1),
                    step * row_step(t),
                    step * (t->ld + 1),
                    kind,
                    conjugation_for(t),
                    x->data + start,
                    step,
                    col_step(x),
                    x->cols};
}

/* Of the next block, with that many rows left. The short blocks lie where the runs are longest, so that every run is
 * whole vectors. */
INLINE int64_t next_order(int64_t left, bool short_first, bool may_be_long) {
    const int64_t ragged = left & (PANEL_RUNS - 1);
    if (left < PANEL_RUNS || (short_first && ragged)) return ragged;
    return may_be_long && (short_first ? !(left & PANEL_RUNS) : left >= LONG_BLOCK) ? LONG_BLOCK : PANEL_RUNS;
}

void NATIVE(_trsv)(const view *t, shape part, diagonal_kind kind, const view *x) {
    const vector_product p = vector_product_of(t, -1, part == UPPER, x, x);
    const int64_t n = t->rows;
    for (int64_t left = n, order; left > 0; left -= order) {
        order = next_order(left, !p.transposed, p.vectors == 1);
        const int64_t first = part == LOWER ? n - left : left - order;
        const corner b = part == LOWER ? corner_at(t, kind, x, first, 1) : corner_at(t, kind, x, left - 1, -1);
        if (p.transposed) add_beside(&p, part, n, (range){first, first + order});
        take_corner(true, order, &b);
        if (!p.transposed) add_beside(&p, part, n, (range){first, first + order});
    }
}

void NATIVE(_trmv)(const view *l, const view *x) {
    vector_product p = vector_product_of(l, 1, true, x, x);
    p.origin = 0;
    for (int64_t left = l->rows, order; left > 0; left -= order) {
        order = next_order(left, p.transposed, false);
        const corner b = corner_at(l, REAL_DIAGONAL, x, left - order, 1);
        if (!p.transposed) add_beside(&p, LOWER, l->rows, (range){left - order, left});
        take_corner(false, order, &b);
        if (p.transposed) add_beside(&p, LOWER, l->rows, (range){left - order, left});
    }
}
