/* Which entries of C a product changes: all, a triangle, or a staircase. Both kinds of product walk C by this. */
#pragma once

#include "kernel/native/block.h"

/* The rows [low, high) that change, in each column of the blocks in hand. C is column-major, as it lies in memory. */
typedef struct {
    int64_t low[GROUP], high[GROUP];
} edges;

/* Sets them for columns j .. j + count, given those of the columns before. Returns the strips that they touch. */
INLINE range find_edges(edges *e, const padded *c, bool transposed, bool triangle, const staircase *steps, int64_t j,
                        int count) {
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
