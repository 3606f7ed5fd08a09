/* potrf on a tile, left-looking: each block is updated with all the columns to its left, solved,
 * stored and packed in one visit. */
#include "kernel/native/native.h"

/* Factors columns j + first .. j + COLS of the strip that holds their diagonal. Returns how many of
 * the COLS are done, which is fewer at a bad pivot.
 *
 * Each pivot waits for the one before, so that chain holds only a division and an FMA, as in
 * L D L'. The square roots come after it, all in one vector. */
INLINE int factor_block(const padded *tile, bool transposed, int64_t j, int first) {
    const padded a = *tile;                     /* a copy that the stores cannot alias */
    const int lane = (int)(j & (LANES - COLS)); /* of the first pivot */
    const int64_t i = j - lane;
    window w = {0, first, COLS, lane, UNBOUNDED};
    block c;
    multiply(1, c, &a, &a, i, j, a.left, j);
    subtract_from_tile(1, c, &a, transposed, i, j, &w);
    svec *x = c[0];
    real *packed = packed_at(&a, i, j);

    vec pivots = vec_splat(1), divisors = vec_splat(1);
    bool divided = false;
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first || q >= w.right) continue;
        const lanes here = lanes_between(lane + q, lane + q + 1);
        vec pivot = vec_lane(x[q].part[RE], lane + q);
        const real value = vec_first(pivot);
        if (UNLIKELY(!is_normal_pivot(value)) || UNLIKELY(is_small_square(value))) {
            if (!is_good_pivot(value)) {
                *data_at(&a, transposed, j + q, j + q) = value; /* as LAPACK leaves it */
                w.right = q;
                continue;
            }
            /* Two kinds of column are divided first, exactly: by the root of a small square, and by a power of two
             * that makes a subnormal pivot normal, since x / pivot could overflow. */
            const vec divisor = vec_splat(is_normal_pivot(value) ? square_root(value) : REAL_EPSILON);
            x[q] = svec_divide(x[q], divisor);
            pivot = vec_div(vec_div(pivot, divisor), divisor);
            divisors = vec_select(here, divisor, divisors);
            divided = true;
        }
        pivots = vec_select(here, pivot, pivots);
        if (q == COLS - 1) continue;
        const svec ratio = svec_divide(x[q], pivot);
        svec_store_packed(packed + q * SVEC_REALS, x[q]); /* loads broadcast more cheaply than shuffles */
        const real *column = opaque(packed + q * SVEC_REALS + lane);
        UNROLLED_FOR (int r = 0; r < COLS; r++)
            if (r > q) x[r] = svec_subtract_product(x[r], ratio, svec_splat_packed(column + r));
    }

    vec roots = vec_sqrt(pivots);
    const vec scales = vec_div(vec_splat(1), roots);
    vec inverses = scales;
    *divides_at(&a, j) = divided;
    if (UNLIKELY(divided)) {
        roots = vec_mul(roots, divisors);
        inverses = vec_div(scales, divisors);
    }
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first) continue;
        const lanes below = lanes_between(lane + q + 1, LANES);
        const svec column = svec_scale(x[q], vec_lane(scales, lane + q));
        svec_store_packed(packed + q * SVEC_REALS, svec_select(below, column, svec_of_real(inverses)));
        x[q] = svec_select(below, column, svec_of_real(roots));
    }
    store_strip(x, data_at(&a, transposed, i, j), a.ld, transposed, &w);
    return (int)w.right;
}

static NOINLINE int factor_direct(const padded *a, int64_t j) {
    return j < a->left ? factor_block(a, false, j, (int)(a->left - j)) : factor_block(a, false, j, 0);
}

static NOINLINE int factor_transposed(const padded *a, int64_t j) {
    return j < a->left ? factor_block(a, true, j, (int)(a->left - j)) : factor_block(a, true, j, 0);
}

int64_t NATIVE(_potrf)(const view *tile, const message *out) {
    const padded a = pad(tile, out->packed);
    const bool transposed = tile->transposed;
    for (int64_t j = a.left & -COLS; j < a.cols; j += COLS) {
        const int done = transposed ? factor_transposed(&a, j) : factor_direct(&a, j);
        if (done < COLS) return j + done - a.left + 1;
        if (strip_end(j) < a.rows) NATIVE(_solve_below)(&a, transposed, strip_end(j), j);
    }
    return 0;
}
