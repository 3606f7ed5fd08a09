/* potrf and trsm on a tile. Both are left-looking: a block is updated with all the columns to its
 * left, solved, stored and packed in one visit.
 *
 * Within a block, columns are eliminated as in L D L', with the ratios l_rq / l_qq, and scaled by
 * 1 / l_qq afterwards. So the chain from one pivot to the next holds no square root, and the rows
 * below can be solved while it runs. */
#include "kernel/native/native.h"

/* Lifts a subnormal pivot into the normal range when squared. A power of two, so it costs no accuracy. */
#define LIFT (1 / REAL_EPSILON)

/* A diagonal tile keeps one more strip. For each block it holds the ratios of all columns but the
 * last, which has none, and then the inverses. A header says if any pivot has been lifted. */
INLINE real *lifted_flag(const padded *l) { return packed_at(l, l->rows, l->left); }
INLINE real *ratios_at(const padded *l, int64_t j) { return packed_at(l, l->rows, j) + SVEC_REALS; }
enum { INVERSES = (COLS - 1) * SVEC_REALS };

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
 * the COLS are done, which is fewer at a bad pivot. */
INLINE int factor_block(const padded *tile, bool transposed, int64_t j, int first) {
    const padded copy = *tile, *a = &copy;
    const int lane = (int)(j & (LANES - COLS)); /* of the first pivot */
    const int64_t i = j - lane;
    window w = {0, first, COLS, lane};
    block c;
    load_updated(1, c, a, a, transposed, i, j, &w);
    svec *x = c[0];
    real *packed = packed_at(a, i, j), *ratios = ratios_at(a, j);

    vec pivots = vec_splat(1), lifts = vec_splat(1);
    bool lifted = false;
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first || q >= w.right) continue;
        const lanes here = lanes_between(lane + q, lane + q + 1);
        vec pivot = vec_lane(x[q].part[RE], lane + q);
        if (UNLIKELY(!is_normal_pivot(vec_first(pivot)))) {
            if (!is_good_pivot(vec_first(pivot))) {
                *data_at(a, transposed, j + q, j + q) = vec_first(pivot); /* as LAPACK leaves it */
                w.right = q;
                continue;
            }
            x[q] = svec_scale(x[q], vec_splat(LIFT)); /* else x / pivot could overflow */
            pivot = vec_mul(pivot, vec_splat(LIFT * LIFT));
            lifts = vec_select(here, vec_splat(LIFT), lifts);
            *lifted_flag(a) = lifted = true;
        }
        pivots = vec_select(here, pivot, pivots);
        if (q == COLS - 1) continue;
        const svec ratio = svec_divide(x[q], pivot);
        svec_store_packed(ratios + q * SVEC_REALS, ratio);
        svec_store_packed(packed + q * SVEC_REALS, x[q]); /* loads broadcast more cheaply than shuffles */
        const real *column = opaque(packed + q * SVEC_REALS + lane);
        UNROLLED_FOR (int r = 0; r < COLS; r++)
            if (r > q) x[r] = svec_subtract_product(x[r], ratio, svec_splat_packed(column + r));
    }

    vec roots = vec_sqrt(pivots);
    const vec scales = vec_div(vec_splat(1), roots);
    vec_store(ratios + INVERSES, UNLIKELY(lifted) ? vec_mul(scales, lifts) : scales);
    if (UNLIKELY(lifted)) roots = vec_div(roots, lifts);
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first) continue;
        const svec column = svec_scale(x[q], vec_lane(scales, lane + q));
        x[q] = svec_select(lanes_between(lane + q + 1, LANES), column, svec_of_real(roots));
        if (LANES / COLS > 1) svec_store_packed(packed + q * SVEC_REALS, x[q]); /* for the strip's later blocks */
    }
    store_strip(x, data_at(a, transposed, i, j), a->ld, transposed, &w);
    return (int)w.right;
}

/* A(i, j) := (A(i, j) - the columns to its left) inv(L(j, j)'), for m strips.
 * With a window, m is 1. */
INLINE void solve_block(int m, const padded *a, const padded *l, bool transposed, int64_t i, int64_t j,
                        const window *w) {
    block c;
    load_updated(m, c, a, l, transposed, i, j, w);
    const real *ratios = opaque(ratios_at(l, j) + (j & (LANES - COLS)));
    real *packed[STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) packed[s] = opaque(packed_at(a, i, j) + s * a->stride);
    UNROLLED_FOR (int64_t q = 0; q < COLS; q++) {
        if (w && q < w->left) continue;
        svec pivot_column[STRIPS];
        UNROLLED_FOR (int s = 0; s < m; s++) pivot_column[s] = c[s][q];
        if (w && q < COLS - 1 && UNLIKELY(*lifted_flag(l) != 0)) /* a lifted pivot's own ratio is 1 / LIFT */
            pivot_column[0] = svec_divide(c[0][q], vec_splat(ratios[q * SVEC_REALS + q]));
        UNROLLED_FOR (int64_t r = 0; r < COLS; r++) {
            if (r <= q) continue; /* clang keeps the block in registers only if the bounds are constant */
            const svec ratio = svec_splat_packed(ratios + q * SVEC_REALS + r);
            UNROLLED_FOR (int s = 0; s < m; s++) c[s][r] = svec_subtract_product(c[s][r], pivot_column[s], ratio);
        }
        const vec inverse = vec_splat(ratios[INVERSES + q]);
        UNROLLED_FOR (int s = 0; s < m; s++) {
            c[s][q] = svec_scale(c[s][q], inverse);
            svec_store_packed(packed[s] + q * SVEC_REALS, c[s][q]);
        }
    }
    UNROLLED_FOR (int s = 0; s < m; s++)
        store_strip(c[s], data_at(a, transposed, i + (int64_t)s * LANES, j), a->ld, transposed, w);
}

/* The next block down from row i. Returns its strips. `cold` says that it is not yet in cache. */
INLINE int solve_next(const padded *tile, const padded *factor, bool transposed, int64_t i, int64_t j, bool cold) {
    const padded a = *tile, l = *factor; /* copies that the stores cannot alias */
    const int m = next_strips((a.rows - i) / LANES);
    if (cold && transposed) prefetch_runs(data_at(&a, true, i, j), a.ld, m * LANES, COLS);
    if (cold && !transposed) prefetch_runs(data_at(&a, false, i, j), a.ld, COLS, STRIPS * LANES);
    if (m == STRIPS)
        solve_block(STRIPS, &a, &l, transposed, i, j, NULL);
    else if (m == 2 && STRIPS > 2)
        solve_block(2, &a, &l, transposed, i, j, NULL);
    else
        solve_block(1, &a, &l, transposed, i, j, NULL);
    return m;
}

static NOINLINE int solve_direct(const padded *a, const padded *l, int64_t i, int64_t j, bool cold) {
    return solve_next(a, l, false, i, j, cold);
}

static NOINLINE int solve_transposed(const padded *a, const padded *l, int64_t i, int64_t j, bool cold) {
    return solve_next(a, l, true, i, j, cold);
}

static NOINLINE void solve_ragged(const padded *tile, const padded *factor, bool transposed, int64_t i, int64_t j) {
    const padded a = *tile, l = *factor;
    const window w = {a.top - i, max(a.left - j, 0), COLS, NO_DIAGONAL};
    if (transposed)
        solve_block(1, &a, &l, true, i, j, &w);
    else
        solve_block(1, &a, &l, false, i, j, &w);
}

/* Solves columns j .. j + COLS of a, from row i down. */
INLINE void solve_columns(const padded *a, const padded *l, bool transposed, int64_t i, int64_t j, bool cold) {
    for (; i < a->rows && (i < a->top || j < a->left || UNLIKELY(*lifted_flag(l) != 0)); i += LANES)
        solve_ragged(a, l, transposed, i, j);
    while (i < a->rows) i += (int64_t)LANES * (transposed ? solve_transposed : solve_direct)(a, l, i, j, cold);
}

static NOINLINE int factor_direct(const padded *a, int64_t j) {
    return j < a->left ? factor_block(a, false, j, (int)(a->left - j)) : factor_block(a, false, j, 0);
}

static NOINLINE int factor_transposed(const padded *a, int64_t j) {
    return j < a->left ? factor_block(a, true, j, (int)(a->left - j)) : factor_block(a, true, j, 0);
}

int64_t NATIVE(_potrf)(const message *m) {
    const padded a = pad(&m->tile, m->packed);
    const bool transposed = m->tile.transposed;
    *lifted_flag(&a) = false;
    for (int64_t j = a.left & -COLS; j < a.cols; j += COLS) {
        const int done = transposed ? factor_transposed(&a, j) : factor_direct(&a, j);
        if (done < COLS) return j + done - a.left + 1;
        solve_columns(&a, &a, transposed, (j | (LANES - 1)) + 1, j, false);
    }
    return 0;
}

void NATIVE(_trsm)(const message *m, const message *diagonal) {
    const padded a = pad(&m->tile, m->packed), l = pad(&diagonal->tile, diagonal->packed);
    for (int64_t j = a.left & -COLS; j < a.cols; j += COLS) solve_columns(&a, &l, m->tile.transposed, 0, j, true);
}
