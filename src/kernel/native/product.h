/* What the classic and the cheap products share: which entries of C change, and which of those are whose.
 *
 * Both operands are packed alike, so a transposed C needs no transposing: its memory takes conj(B A'), with the
 * operands exchanged. Here C is always column-major. */
#pragma once

#include "kernel/native/native.h"

/* The rows [low, high) that change, in each column of the blocks in hand. */
typedef struct {
    int64_t low[GROUP], high[GROUP];
} edges;

typedef struct {
    padded c, a, b;
    const message *down, *across; /* a and b */
    bool transposed, triangle;    /* of C as it was given, whose lower triangle alone may change */
    const staircase *steps;
    edges edges;
    real sign[PARTS]; /* of each part of the product */
    bool assign;
} product;

/* Sets the edges for columns j .. j + count, given those of the columns before. Returns the strips that they touch. */
INLINE range find_edges(product *p, int64_t j, int count) {
    edges *const e = &p->edges;
    const padded *const c = &p->c;
    const bool transposed = p->transposed, triangle = p->triangle;
    const staircase *const steps = p->steps;
    for (int64_t q = 0; q < count && (triangle || steps || j <= c->left); q++) {
        const int64_t run = max(j + q - c->left, 0), rows = c->rows - c->top;
        int64_t edge = transposed ? rows : 0;
        if (triangle) edge = run + transposed;
        if (steps) edge = clamp(steps->edges[run] - steps->origin, 0, rows);
        e->low[q] = transposed ? c->top : c->top + edge;
        e->high[q] = transposed ? c->top + edge : c->rows;
    }
    if (e->high[count - 1] <= e->low[0]) return (range){0, 0};
    return (range){e->low[0] & -LANES, strip_end(e->high[count - 1] - 1)};
}

/* True if m strips from row i change in all of those columns. */
INLINE bool is_inside(const edges *e, int count, int64_t i, int m) {
    return i >= e->low[count - 1] && i + m * LANES <= e->high[0];
}

/* The first run of those strips whose products with column j are cheap, or else are not. Both messages have verdicts.
 */
INLINE range next_run(const product *p, int64_t j, range rows, bool cheap) {
    const char *verdicts = p->down->cheap, verdict = p->across->cheap[j / LANES];
    int64_t first = rows.first, end;
    while (first < rows.end && ((verdicts[first / LANES] & verdict) != 0) != cheap) first += LANES;
    for (end = first; end < rows.end && ((verdicts[end / LANES] & verdict) != 0) == cheap;) end += LANES;
    return (range){first, end};
}

/* What multiplies the sums of a strip whose rows have those sizes. It is in pairs, so that C need not be unzipped. */
INLINE svec factor_of(const product *p, vec sizes) {
    svec factor;
    UNROLLED_FOR (int part = 0; part < PARTS; part++) factor.part[part] = vec_splat(p->sign[part]);
    return as_pairs(svec_scale(factor, sizes));
}

INLINE svec add_to_pairs(svec c, svec sum, svec factor) {
    sum = as_pairs(sum);
    UNROLLED_FOR (int p = 0; p < PARTS; p++) c.part[p] = vec_fma(sum.part[p], factor.part[p], c.part[p]);
    return c;
}

INLINE void add_to_strip(scalar *to, bool assign, svec sum, svec factor) {
    svec_store_packed((real *)to, add_to_pairs(assign ? svec_zero() : svec_load_packed((real *)to), sum, factor));
}

/* Adds a strip's `count` packed sums to the entries of C that change. */
INLINE void store_strip_edge(const product *p, int count, const real *sums, svec factor, int64_t i, int64_t j) {
    const bool assign = p->assign, whole = is_inside(&p->edges, count, i, 1);
    const int64_t ld = p->c.ld, first = max(p->c.left - j, 0);
    scalar *to = data_at(&p->c, false, i, j + first);
    for (int64_t q = first; q < count; q++, to += ld) {
        const svec sum = svec_load_packed(sums + q * SVEC_REALS);
        const int64_t low = p->edges.low[q] - i, high = p->edges.high[q] - i;
        if (whole)
            add_to_strip(to, assign, sum, factor);
        else
            pairs_store_range(to, low, high,
                              add_to_pairs(assign ? svec_zero() : pairs_load_range(to, low, high), sum, factor));
    }
}

/* How many rows of A, of that many reals each, meet all of B before the next. They take up to 5/8 of L2, and the bits
 * do not depend on them. */
INLINE int64_t rows_in_cache(int64_t rows, int64_t reals) {
    const int64_t needed = rows * reals * (int64_t)sizeof(real) / 5 * 8;
    if (needed <= SMALLEST_L2) return rows;
    return round_up(ceil_div(rows, ceil_div(needed, level_2_bytes())), 2L * STRIPS * LANES);
}

/* Does the cheap share of a product. */
void NATIVE(_update_cheaply)(const product *p);
