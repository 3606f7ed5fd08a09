/* trsm on a tile, and the inverse of a triangle. Each block is updated with all the columns that are
 * solved, then solved, stored and packed, in one visit. A divisor's diagonal holds 1 / t_jj. */
#include "kernel/native/native.h"

/* c := c inv(T(j, j)'), packed as rows i.. of A. Columns before `first` do not exist. With `divides`, it looks for
 * diagonal entries that need division, and finds them again from their inverses. */
INLINE void divide_block(int m, block c, const padded *a, const padded *t, bool upper, int64_t i, int64_t j,
                         int64_t first, bool divides) {
    const real *diagonal = opaque(packed_at(t, j, j));
    real *packed[STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) packed[s] = opaque(packed_at(a, i, j) + s * a->stride);
    UNROLLED_FOR (int64_t step = 0; step < COLS; step++) {
        const int64_t q = upper ? COLS - 1 - step : step;
        if (q < first) continue;
        const real inverse = diagonal[q * SVEC_REALS + q];
        const real small = UNLIKELY(divides) ? small_number_with_inverse(inverse) : 0;
        if (IS_COMPLEX && UNLIKELY(bits_of(diagonal[q * SVEC_REALS + q + LANES]) << 1)) { /* only trtrs and trtri */
            const svec negated = svec_sub(svec_zero(), svec_splat_packed(diagonal + q * SVEC_REALS + q));
            UNROLLED_FOR (int s = 0; s < m; s++) c[s][q] = svec_subtract_product(svec_zero(), c[s][q], negated);
        } else {
            UNROLLED_FOR (int s = 0; s < m; s++)
                c[s][q] = UNLIKELY(small != 0) ? svec_divide(c[s][q], vec_splat(small))
                                               : svec_scale(c[s][q], vec_splat(inverse));
        }
        UNROLLED_FOR (int s = 0; s < m; s++) svec_store_packed(packed[s] + q * SVEC_REALS, c[s][q]);
        UNROLLED_FOR (int64_t r = 0; r < COLS; r++) {
            if (upper ? r >= q : r <= q) continue; /* clang keeps the block in registers only with constant bounds */
            const svec factor = svec_splat_packed(diagonal + q * SVEC_REALS + r);
            UNROLLED_FOR (int s = 0; s < m; s++) c[s][r] = svec_subtract_product(c[s][r], c[s][q], factor);
        }
    }
}

/* Given the sums c. */
INLINE void finish_block(int m, block c, const padded *a, const padded *t, bool transposed, bool upper, int64_t i,
                         int64_t j, const window *w, bool divides) {
    subtract_from_tile(m, c, a, transposed, i, j, w);
    divide_block(m, c, a, t, upper, i, j, w ? w->left : 0, divides);
    UNROLLED_FOR (int s = 0; s < m; s++)
        store_strip(c[s], data_at(a, transposed, i + s * LANES, j), a->ld, transposed, w);
}

INLINE void solve_block(int m, const padded *a, const padded *t, bool transposed, bool upper, int64_t i, int64_t j,
                        const window *w, bool divides) {
    block c;
    multiply(m, c, a, t, i, j,
             upper     ? j + COLS
             : divides ? first_column(a, i)
                       : a->left,
             upper ? a->cols : j, a->rows == LANES || a->packed == t->packed);
    finish_block(m, c, a, t, transposed, upper, i, j, w, divides);
}

/* Solves the next block down from row i, and returns its strips. */
INLINE int solve_next(const padded *tile, const padded *divisor, bool transposed, bool upper, int64_t i, int64_t j) {
    const padded a = *tile, t = *divisor; /* copies that the stores cannot alias */
    const int m = next_strips((a.rows - i) / LANES);
    if (m == STRIPS)
        solve_block(STRIPS, &a, &t, transposed, upper, i, j, NULL, false);
    else if (m == 2 && STRIPS > 2)
        solve_block(2, &a, &t, transposed, upper, i, j, NULL, false);
    else
        solve_block(1, &a, &t, transposed, upper, i, j, NULL, false);
    return m;
}

/* The same for a strip that lacks its first rows or columns. */
INLINE int solve_ragged(const padded *tile, const padded *divisor, bool transposed, bool upper, int64_t i, int64_t j) {
    const padded a = *tile, t = *divisor;
    solve_block(1, &a, &t, transposed, upper, i, j, &(window){a.top - i, max(a.left - j, 0), COLS, -COLS, UNBOUNDED},
                false);
    return 1;
}

/* And for one whose columns need division. Only a factorization has a verdict to keep, and its divisors are lower. */
static NOINLINE void solve_by_division(const padded *tile, const padded *divisor, bool transposed, int64_t i,
                                       int64_t j) {
    const padded a = *tile, t = *divisor;
    for (; i < a.rows; i += LANES)
        solve_block(1, &a, &t, transposed, false, i, j,
                    &(window){a.top - i, max(a.left - j, 0), COLS, -COLS, a.reach + j - i}, true);
}

/* One function for each case, since a shared one would pay for the registers of the largest. */
typedef int solver(const padded *a, const padded *t, int64_t i, int64_t j);
static int lower_direct(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_next(a, t, false, false, i, j);
}
static int lower_transposed(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_next(a, t, true, false, i, j);
}
static int upper_direct(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_next(a, t, false, true, i, j);
}
static int upper_transposed(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_next(a, t, true, true, i, j);
}
static int ragged_lower_direct(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_ragged(a, t, false, false, i, j);
}
static int ragged_lower_transposed(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_ragged(a, t, true, false, i, j);
}
static int ragged_upper_direct(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_ragged(a, t, false, true, i, j);
}
static int ragged_upper_transposed(const padded *a, const padded *t, int64_t i, int64_t j) {
    return solve_ragged(a, t, true, true, i, j);
}

static solver *const solvers[2][2][2] = {/* [ragged][upper][transposed] */
                                         {{lower_direct, lower_transposed}, {upper_direct, upper_transposed}},
                                         {{ragged_lower_direct, ragged_lower_transposed},
                                          {ragged_upper_direct, ragged_upper_transposed}}};

void NATIVE(_solve_below)(const padded *a, const padded *t, bool transposed, int64_t i, int64_t j) {
    if (UNLIKELY(*divides_at(t, j))) {
        solve_by_division(a, t, transposed, i, j);
        return;
    }
    solver *const solve = solvers[j < a->left][false][transposed];
    while (i < a->rows) i += LANES * solve(a, t, i, j);
}

INLINE void solve_band_block(int m, const padded *a, bool transposed, int64_t i, int64_t j, const window *w) {
    block c;
    multiply_staggered(m, c, a, a, i, j, i - a->reach, j);
    finish_block(m, c, a, a, transposed, false, i, j, w, false);
}

/* The whole strips from row i, then those that the edge crosses. */
INLINE void solve_to_edge(const padded *tile, bool transposed, int64_t i, int64_t end, int64_t j) {
    const padded a = *tile;
    const int64_t whole_end = min((j + a.reach + 1) & -LANES, end);
    for (int m; i < whole_end; i += m * LANES) {
        m = next_strips((whole_end - i) / LANES);
        if (m == STRIPS)
            solve_band_block(STRIPS, &a, transposed, i, j, NULL);
        else if (m == 2 && STRIPS > 2)
            solve_band_block(2, &a, transposed, i, j, NULL);
        else
            solve_band_block(1, &a, transposed, i, j, NULL);
    }
    for (; i < end; i += LANES)
        solve_band_block(1, &a, transposed, i, j, &(window){-LANES, 0, COLS, -2 * LANES, a.reach + j - i});
}

static NOINLINE void band_direct(const padded *a, int64_t i, int64_t end, int64_t j) {
    solve_to_edge(a, false, i, end, j);
}
static NOINLINE void band_transposed(const padded *a, int64_t i, int64_t end, int64_t j) {
    solve_to_edge(a, true, i, end, j);
}

void NATIVE(_solve_in_band)(const padded *a, bool transposed, int64_t rows, int64_t j) {
    const int64_t end = min(strip_end(j + COLS - 1 + a->reach), rows);
    if (UNLIKELY(j < a->left || *divides_at(a, j))) {
        padded within = *a;
        within.rows = end;
        solve_by_division(&within, a, transposed, strip_end(j), j);
    } else {
        (transposed ? band_transposed : band_direct)(a, strip_end(j), end, j);
    }
}

void NATIVE(_trsm)(const view *tile, const message *divisor, const message *out) {
    const padded a = pad(tile, out->packed), t = pad_message(divisor);
    const bool transposed = tile->transposed, upper = divisor->shape == UPPER;
    const bool cold = a.rows * a.cols * (int64_t)sizeof(scalar) > 48 << 10; /* too large to be in L1 already */
    const int64_t first = a.left & -COLS;
    for (int64_t step = first; step < a.cols; step += COLS) {
        const int64_t j = upper ? a.cols - COLS - (step - first) : step;
        if (!upper && UNLIKELY(*divides_at(&t, j))) {
            solve_by_division(&a, &t, transposed, 0, j);
            continue;
        }
        for (int64_t i = 0; i < a.rows;) {
            const int rows = (int)min(STRIPS * LANES, a.rows - i);
            if (cold && transposed) prefetch_runs(data_at(&a, true, i, j), a.ld, rows, COLS);
            if (cold && !transposed) prefetch_runs(data_at(&a, false, i, j), a.ld, COLS, rows);
            i += LANES * solvers[i < a.top || j < a.left][upper][transposed](&a, &t, i, j);
        }
    }
}

/* A block of I inv(L'). Its rows are zero to the left of the diagonal, so the sum starts there. */
INLINE void invert_block(int m, const padded *out, const padded *l, int64_t i, int64_t j) {
    block c;
    multiply_staggered(m, c, out, l, i, j, i, j);
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < COLS; q++) {
            const int64_t lane = j + q - i - s * LANES;
            const vec identity =
                s < m - 1 ? vec_zero() : vec_select(lanes_between(lane, lane + 1), vec_splat(1), vec_zero());
            c[s][q] = svec_sub(svec_of_real(identity), c[s][q]);
        }
    divide_block(m, c, out, l, false, i, j, l->left - j, false);
}

void NATIVE(_invert)(const message *divisor, const message *inverse) {
    const padded l = pad_message(divisor), out = pad_message(inverse);
    for (int64_t j = l.left & -COLS; j < l.cols; j += COLS) {
        const int64_t end = strip_end(j);
        for (int64_t i = 0; i < end;) {
            const int m = next_strips((end - i) / LANES);
            if (m == STRIPS)
                invert_block(STRIPS, &out, &l, i, j);
            else if (m == 2 && STRIPS > 2)
                invert_block(2, &out, &l, i, j);
            else
                invert_block(1, &out, &l, i, j);
            i += m * LANES;
        }
        clear_strips(&out, end, end + MARGIN, j);
    }
}
