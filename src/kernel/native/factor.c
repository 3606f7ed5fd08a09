/* potrf on a tile, left-looking: each block is updated with all the columns to its left, solved,
 * stored and packed in one visit. */
#include "kernel/native/native.h"

enum { UNUSUAL = -1 };

INLINE bool any_needs_division(vec roots) {
    const vec small = vec_and(roots, vec_splat(real_of_bits(~digits_past(SMALL_BITS))));
    if (!UNLIKELY(vec_find(vec_sub(roots, small), 0) < LANES)) return false;
    real each[LANES];
    vec_store(each, roots);
    bool any = false;
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) any |= needs_division(each[lane]);
    return any;
}

/* Factors columns j + first .. j + COLS of the strip that holds their diagonal. Returns how many of
 * the COLS are done, which is fewer at a bad pivot.
 *
 * Each pivot waits for the one before, so that chain holds only a division and an FMA, as in
 * L D L'. The square roots come after it, all in one vector.
 *
 * Unless it is `careful`, it returns UNUSUAL at a pivot that is bad, subnormal or a small square, with A untouched.
 * Only a careful one knows the edge of a band. */
INLINE int factor_block(const padded *tile, bool transposed, int64_t j, int first, bool careful) {
    const padded a = *tile;                     /* a copy that the stores cannot alias */
    const int lane = (int)(j & (LANES - COLS)); /* of the first pivot */
    const int64_t i = j - lane;
    window w = {0, first, COLS, lane, careful ? lane + a.reach : UNBOUNDED};
    block c;
    multiply(1, c, &a, &a, i, j, first_column(&a, i), j, true);
    subtract_from_tile(1, c, &a, transposed, i, j, &w);
    svec *x = c[0];
    real *packed = packed_at(&a, i, j);

    vec pivots = vec_splat(2); /* lanes without one hold no square */
    vec divisors = vec_splat(1);
    bool divided = false;
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first || q >= w.right) continue;
        const lanes here = lanes_between(lane + q, lane + q + 1);
        vec pivot = vec_lane(x[q].part[RE], lane + q);
        const real value = vec_first(pivot);
        if (UNLIKELY(!is_normal_pivot(value)) || (careful && is_small_square(value))) {
            if (!careful) return UNUSUAL;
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
    if (!careful && any_needs_division(roots)) return UNUSUAL;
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
    return j < a->left ? factor_block(a, false, j, (int)(a->left - j), false) : factor_block(a, false, j, 0, false);
}

static NOINLINE int factor_transposed(const padded *a, int64_t j) {
    return j < a->left ? factor_block(a, true, j, (int)(a->left - j), false) : factor_block(a, true, j, 0, false);
}

static NOINLINE int factor_carefully(const padded *a, bool transposed, int64_t j) {
    return factor_block(a, transposed, j, (int)max(a->left - j, 0), true);
}

/* Factors the block on the diagonal at j. Returns 0, or the index from 1 of a bad pivot. */
INLINE int64_t factor_diagonal(const padded *a, bool transposed, int64_t j, bool meets_edge) {
    int done = meets_edge ? UNUSUAL : transposed ? factor_transposed(a, j) : factor_direct(a, j);
    if (UNLIKELY(done == UNUSUAL)) done = factor_carefully(a, transposed, j);
    return done < COLS ? j + done - a->left + 1 : 0;
}

int64_t NATIVE(_factor_in_band)(const padded *a, bool transposed, int64_t j) {
    return factor_diagonal(a, transposed, j, a->reach < LANES - 1);
}

INLINE int64_t factor_from(const padded *a, bool transposed, int64_t first) {
    for (int64_t j = first; j < a->cols; j += COLS) {
        const int64_t bad_pivot = factor_diagonal(a, transposed, j, false);
        if (bad_pivot) return bad_pivot;
        if (strip_end(j) < a->rows) NATIVE(_solve_below)(a, a, transposed, strip_end(j), j);
    }
    return 0;
}

int64_t NATIVE(_potrf)(const view *tile, const message *out) {
    const padded a = pad(tile, out->packed);
    return factor_from(&a, tile->transposed, a.left & -COLS);
}

#if IS_COMPLEX && IS_DOUBLE
/* The upper half's packed rows are done with before the lower half's reach the middle column, so they lie there. */
int64_t NATIVE(_potrf_folded)(const view *tile, real *scratch) {
    padded upper = pad(tile, scratch), lower = upper;
    const int64_t middle = round_up(upper.rows / 2, LANES);
    upper.stride = lower.stride = strip_stride(2 * middle);
    upper.rows = upper.cols = middle;
    upper.packed += middle * SVEC_REALS;
    lower.packed -= middle / LANES * lower.stride;
    for (int64_t j = upper.left & -COLS; j < middle; j += COLS) {
        const int64_t bad_pivot = factor_diagonal(&upper, tile->transposed, j, false);
        if (bad_pivot) return bad_pivot;
        if (strip_end(j) < middle) NATIVE(_solve_below)(&upper, &upper, tile->transposed, strip_end(j), j);
        NATIVE(_solve_below)(&lower, &upper, tile->transposed, middle, j);
    }
    return factor_from(&lower, tile->transposed, middle);
}
#endif
