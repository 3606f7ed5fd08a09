/* potrf and trsm on a tile. Both are left-looking: a block is updated with all the columns to its
 * left, solved, stored and packed in one visit. The packed diagonal holds 1 / l_jj. */
#include "kernel/native/native.h"

/* Lifts a subnormal pivot into the normal range when squared. A power of two, so it costs no accuracy. */
#define LIFT (1 / REAL_EPSILON)

/* c = A(i, j) - X(i, left of j) L(j, left of j)', for m strips. X is the part of A that is solved. */
INLINE void load_updated(int m, block c, const padded *a, const padded *l, bool transposed, int64_t i, int64_t j,
                         const window *w) {
    multiply(m, c, packed_at(a, i, a->left), a->stride, packed_at(l, j, l->left), j - a->left);
    UNROLLED_FOR (int s = 0; s < m; s++) {
        svec original[COLS];
        load_strip(original, data_at(a, transposed, i + (int64_t)s * LANES, j), a->ld, transposed, w);
        UNROLLED_FOR (int q = 0; q < COLS; q++) c[s][q] = svec_sub(original[q], c[s][q]);
    }
}

/* Factors columns j + first .. j + COLS of the strip that holds their diagonal. Returns how many of
 * the COLS are done, which is fewer at a bad pivot.
 *
 * Each pivot waits for the one before, so that chain holds only a division and an FMA, as in
 * L D L'. The square roots come after it, all in one vector. */
INLINE int factor_block(const padded *a, bool transposed, int64_t j, int first) {
    const int lane = (int)(j & (LANES - COLS)); /* of the first pivot */
    const int64_t i = j - lane;
    window w = {0, first, COLS, lane};
    block c;
    load_updated(1, c, a, a, transposed, i, j, &w);
    svec *x = c[0];

    vec pivots = vec_splat(1), lifts = vec_splat(1);
    bool lifted = false;
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first || q >= w.right) continue;
        const lanes here = lanes_between(lane + q, lane + q + 1);
        vec pivot = vec_lane(x[q].part[RE], lane + q);
        if (UNLIKELY(!(vec_first(pivot) >= REAL_MIN && vec_first(pivot) <= REAL_MAX))) {
            if (!is_good_pivot(vec_first(pivot))) {
                *data_at(a, transposed, j + q, j + q) = vec_first(pivot); /* as LAPACK leaves it */
                w.right = q;
                continue;
            }
            x[q] = svec_scale(x[q], vec_splat(LIFT)); /* else x / pivot could overflow */
            pivot = vec_mul(pivot, vec_splat(LIFT * LIFT));
            lifts = vec_select(here, vec_splat(LIFT), lifts);
            lifted = true;
        }
        pivots = vec_select(here, pivot, pivots);
        const svec ratio = svec_divide(x[q], pivot);
        UNROLLED_FOR (int r = q + 1; r < COLS; r++)
            x[r] = svec_subtract_product(x[r], ratio, svec_lane(x[q], lane + r));
    }

    vec roots = vec_sqrt(pivots);
    const vec scales = vec_div(vec_splat(1), roots);
    vec inverses = scales;
    if (UNLIKELY(lifted)) {
        roots = vec_div(roots, lifts);
        inverses = vec_mul(scales, lifts);
    }
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first) continue;
        const lanes below = lanes_between(lane + q + 1, LANES);
        const svec column = svec_scale(x[q], vec_lane(scales, lane + q));
        svec_store_packed(packed_at(a, i, j + q), svec_select(below, column, svec_of_real(inverses)));
        x[q] = svec_select(below, column, svec_of_real(roots));
    }
    store_strip(x, data_at(a, transposed, i, j), a->ld, transposed, &w);
    return (int)w.right;
}

/* A(i, j) := (A(i, j) - the columns to its left) inv(L(j, j)'), for m strips. */
INLINE void solve_block(int m, const padded *a, const padded *l, bool transposed, int64_t i, int64_t j,
                        const window *w) {
    block c;
    load_updated(m, c, a, l, transposed, i, j, w);
    const real *diagonal = packed_at(l, j, j);
    real *packed = packed_at(a, i, j);
    UNROLLED_FOR (int64_t q = 0; q < COLS; q++) {
        if (w && q < w->left) continue;
        const vec inverse = vec_splat(diagonal[q * SVEC_REALS + q]);
        UNROLLED_FOR (int s = 0; s < m; s++) {
            c[s][q] = svec_scale(c[s][q], inverse);
            svec_store_packed(packed + s * a->stride + q * SVEC_REALS, c[s][q]);
        }
        UNROLLED_FOR (int64_t r = q + 1; r < COLS; r++) {
            const svec factor = svec_splat_packed(diagonal + q * SVEC_REALS + r);
            UNROLLED_FOR (int s = 0; s < m; s++) c[s][r] = svec_subtract_product(c[s][r], c[s][q], factor);
        }
    }
    UNROLLED_FOR (int s = 0; s < m; s++)
        store_strip(c[s], data_at(a, transposed, i + (int64_t)s * LANES, j), a->ld, transposed, w);
}

/* Solves columns j .. j + COLS of a, from row i down. `cold` says that they are not yet in cache. */
INLINE void solve_columns(const padded *tile, const padded *factor, bool transposed, int64_t i, int64_t j, bool cold) {
    const padded a = *tile, l = *factor; /* copies that the stores cannot alias */
    for (; i < a.rows && (i < a.top || j < a.left); i += LANES)
        solve_block(1, &a, &l, transposed, i, j, &(window){a.top - i, max(a.left - j, 0), COLS, NO_DIAGONAL});
    while (i < a.rows) {
        const int m = next_strips((a.rows - i) / LANES);
        if (cold && transposed) prefetch_runs(data_at(&a, true, i, j), a.ld, m * LANES, COLS);
        if (cold && !transposed) prefetch_runs(data_at(&a, false, i, j), a.ld, COLS, STRIPS * LANES);
        UNROLLED_FOR (int strips = 1; strips <= STRIPS; strips++)
            if (m == strips) solve_block(strips, &a, &l, transposed, i, j, NULL);
        i += (int64_t)m * LANES;
    }
}

static NOINLINE void solve_direct(const padded *a, const padded *l, int64_t i, int64_t j, bool cold) {
    solve_columns(a, l, false, i, j, cold);
}

static NOINLINE void solve_transposed(const padded *a, const padded *l, int64_t i, int64_t j, bool cold) {
    solve_columns(a, l, true, i, j, cold);
}

INLINE int64_t factor_tile(const message *m, bool transposed) {
    const padded a = pad(&m->tile, m->packed);
    for (int64_t j = a.left & -COLS; j < a.cols; j += COLS) {
        const int done = j < a.left ? factor_block(&a, transposed, j, (int)(a.left - j)) //
                                    : factor_block(&a, transposed, j, 0);
        if (done < COLS) return j + done - a.left + 1;
        const int64_t below = (j | (LANES - 1)) + 1;
        if (below < a.rows) (transposed ? solve_transposed : solve_direct)(&a, &a, below, j, false);
    }
    return 0;
}

int64_t NATIVE(_potrf)(const message *a) { return a->tile.transposed ? factor_tile(a, true) : factor_tile(a, false); }

void NATIVE(_trsm)(const message *m, const message *diagonal) {
    const padded a = pad(&m->tile, m->packed), l = pad(&diagonal->tile, diagonal->packed);
    for (int64_t j = a.left & -COLS; j < a.cols; j += COLS)
        (m->tile.transposed ? solve_transposed : solve_direct)(&a, &l, 0, j, true);
}
