/* A matrix, read once where it lies, against a few contiguous vectors. These kernels are bound by memory, so they
 * follow it: a column-major matrix adds multiples of its columns, and a transposed one takes dot products. */
#pragma once

#include "kernel/native/native.h"

enum { PANEL_RUNS = 8 / PARTS }; /* runs of memory that meet all the vectors before the next are read */

/* y += sign A x */
typedef struct {
    const scalar *a, *x;
    scalar *y;
    int64_t ld, x_ld, y_ld, vectors;
    bool transposed, conjugated;
    bool backward; /* each sum then starts from its last term */
    bool is_cold;  /* the triangle that it belongs to is too large for L2 */
    real sign;
    int64_t origin; /* a place at which dot products are cut */
} vector_product;

INLINE vector_product vector_product_of(const view *a, real sign, bool backward, const view *x, const view *y) {
    return (vector_product){.a = a->data,
                            .x = x->data,
                            .y = y->data,
                            .ld = a->ld,
                            .x_ld = col_step(x),
                            .y_ld = col_step(y),
                            .vectors = x->cols,
                            .transposed = a->transposed,
                            .conjugated = a->conjugated,
                            .backward = backward,
                            .is_cold = run_length(a) >= VECTOR_CUT && a->ld > 2 * VECTOR_CUT,
                            .sign = sign,
                            .origin = backward ? run_length(a) : 0};
}

/* The share of those places of PANEL_RUNS runs from `first`, for the next vectors: [transposed][their count - 1]. */
typedef void panel_adder(const vector_product *p, int64_t first, range places, int64_t vector);
extern panel_adder *const NATIVE(_panel_adders)[2][3];
/* And of fewer runs, for all the vectors. */
void NATIVE(_add_short_panel)(const vector_product *p, range runs, range places);

INLINE void add_panel(const vector_product *p, range runs, range places) {
    if (length_of(runs) < PANEL_RUNS) {
        NATIVE(_add_short_panel)(p, runs, places);
        return;
    }
    for (int64_t vector = 0, m; vector < p->vectors; vector += m) {
        m = next_strips(p->vectors - vector);
        NATIVE(_panel_adders)[p->transposed][m - 1](p, runs.first, places, vector);
    }
}

/* Takes the next `count` off one end of a range, or as many as there are. */
INLINE range take_from(range *rest, int64_t count, bool backward) {
    count = min(count, length_of(*rest));
    const range taken = backward ? (range){rest->end - count, rest->end} : (range){rest->first, rest->first + count};
    *rest = backward ? (range){rest->first, taken.first} : (range){taken.end, rest->end};
    return taken;
}

INLINE void add_runs(const vector_product *p, range runs, range places) {
    while (length_of(runs) > 0 && length_of(places) > 0) {
        const range panel = take_from(&runs, PANEL_RUNS, p->backward && !p->transposed);
        for (range rest = places; length_of(rest) > 0;) {
            const int64_t ahead = p->backward ? rest.end - p->origin : p->origin - rest.first;
            const int64_t to_cut = p->transposed ? ((ahead - 1) & (VECTOR_CUT - 1)) + 1 : INT64_MAX;
            add_panel(p, panel, take_from(&rest, to_cut, p->backward));
        }
    }
}

/* Of the entries of a triangle of order n that share those runs with their block on the diagonal. */
INLINE void add_beside(const vector_product *p, shape part, int64_t n, range runs) {
    add_runs(p, runs, (part == LOWER) != p->transposed ? (range){runs.end, n} : (range){0, runs.first});
}
