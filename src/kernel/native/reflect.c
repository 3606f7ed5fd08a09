/* The factor of L L' + s X X', for s = 1 or -1, by one reflection for each column of L and each group
 * of columns of X. With d = l_jj, u row j of X, and r^2 = d^2 + s |u|^2, a row (l, x) becomes
 *
 *   m = (d l + s x u') / r          y = x - (l + m) u / (d + r)
 *
 * For s = -1 this is the mixed form of the hyperbolic reflection, in which y is found from the
 * computed m. That makes it as stable as an orthogonal one. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"

#include <stdalign.h>

/* A block of COLS columns keeps these three svecs for each column of X, with the block's diagonal lanes. */
enum { KEEP, GATHER = SVEC_REALS, SCATTER = 2 * SVEC_REALS, COEFFICIENTS = 3 * SVEC_REALS };

typedef struct {
    padded l, x;
    real *reflectors;
    int64_t rank;
    real sign;
    bool writes;
} sweep;

INLINE real *coefficients(const sweep *s, int64_t j, int64_t column) {
    return s->reflectors + ((int64_t)((uint64_t)j / COLS) * s->rank + column) * COEFFICIENTS;
}

INLINE real *x_at(const sweep *s, int64_t i, int64_t column) { return packed_at(&s->x, i, s->x.left + column); }

/* The size of the next group, with that many columns of X left. */
INLINE int next_group(int64_t left) { return left >= COLS ? COLS : left >= 4 ? 4 : left >= 2 ? 2 : 1; }

/* One reflection of one strip. `at` points to its lane of the group's coefficients. */
INLINE svec reflect_strip(int group, svec l, svec x[COLS], const real *at) {
    svec sum[2] = {svec_scale(l, vec_splat(at[KEEP])), svec_zero()};
    UNROLLED_FOR (int c = 0; c < group; c++)
        sum[c % 2] = svec_subtract_product(sum[c % 2], x[c], svec_splat_packed(at + c * COEFFICIENTS + GATHER));
    const svec m = group > 1 ? svec_add(sum[0], sum[1]) : sum[0], both = svec_add(l, m);
    UNROLLED_FOR (int c = 0; c < group; c++)
        x[c] = svec_subtract_product(x[c], both, svec_splat_packed(at + c * COEFFICIENTS + SCATTER));
    return m;
}

/* Rank 1, with everything in registers. */
INLINE void reflect_one(int m, const sweep *s, bool transposed, int64_t i, int64_t j, const window *w) {
    const real *at = opaque(coefficients(s, j, 0) + (j & (LANES - COLS)));
    block l, x;
    UNROLLED_FOR (int r = 0; r < m; r++) {
        load_strip(l[r], data_at(&s->l, transposed, i + r * LANES, j), s->l.ld, transposed, w);
        x[r][0] = svec_load_packed(x_at(s, i + r * LANES, 0));
    }
    UNROLLED_FOR (int q = 0; q < COLS; q++)
        UNROLLED_FOR (int r = 0; r < m; r++)
            if (!w || q >= w->left) l[r][q] = reflect_strip(1, l[r][q], x[r], at + q);
    UNROLLED_FOR (int r = 0; r < m; r++) {
        svec_store_packed(x_at(s, i + r * LANES, 0), x[r][0]);
        if (s->writes) store_strip(l[r], data_at(&s->l, transposed, i + r * LANES, j), s->l.ld, transposed, w);
    }
}

/* Larger ranks keep a group of X in registers, and the block of L here. */
typedef struct {
    alignas(CACHE_LINE) real at[STRIPS][COLS][SVEC_REALS];
} staged;

INLINE void move_strip(const sweep *s, staged *l, int r, bool transposed, int64_t i, int64_t j, const window *w,
                       bool out) {
    svec v[COLS];
    if (!out) load_strip(v, data_at(&s->l, transposed, i, j), s->l.ld, transposed, w);
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (out)
            v[q] = svec_load_packed(l->at[r][q]);
        else
            svec_store_packed(l->at[r][q], v[q]);
    }
    if (out) store_strip(v, data_at(&s->l, transposed, i, j), s->l.ld, transposed, w);
}

static NOINLINE void move_block(const sweep *s, staged *l, int m, bool transposed, int64_t i, int64_t j,
                                const window *w, bool out) {
    for (int r = 0; r < m; r++, i += LANES) {
        if (w && transposed)
            move_strip(s, l, r, true, i, j, w, out);
        else if (w)
            move_strip(s, l, r, false, i, j, w, out);
        else if (transposed)
            move_strip(s, l, r, true, i, j, NULL, out);
        else
            move_strip(s, l, r, false, i, j, NULL, out);
    }
}

INLINE void reflect_group(int m, int group, const sweep *s, staged *l, int64_t i, int64_t j, int64_t column,
                          int64_t first, int64_t end) {
    const real *at = coefficients(s, j, column) + (j & (LANES - COLS));
    block x;
    UNROLLED_FOR (int r = 0; r < m; r++)
        UNROLLED_FOR (int c = 0; c < group; c++)
            x[r][c] = svec_load_packed(x_at(s, i + r * LANES, column) + c * SVEC_REALS);
#pragma GCC unroll 1
    for (int64_t q = first; q < end; q++)
        UNROLLED_FOR (int r = 0; r < m; r++) /* each strip broadcasts anew, as there is no register to spare */
            svec_store_packed(l->at[r][q], reflect_strip(group, svec_load_packed(l->at[r][q]), x[r], opaque(at + q)));
    UNROLLED_FOR (int r = 0; r < m; r++)
        UNROLLED_FOR (int c = 0; c < group; c++)
            svec_store_packed(x_at(s, i + r * LANES, column) + c * SVEC_REALS, x[r][c]);
}

INLINE void reflect_any_group(int m, int group, const sweep *s, staged *l, int64_t i, int64_t j, int64_t column,
                              int64_t first, int64_t end) {
    if (group == COLS)
        reflect_group(m, COLS, s, l, i, j, column, first, end);
    else if (group == 4 && COLS > 4)
        reflect_group(m, 4, s, l, i, j, column, first, end);
    else if (group == 2)
        reflect_group(m, 2, s, l, i, j, column, first, end);
    else
        reflect_group(m, 1, s, l, i, j, column, first, end);
}

static NOINLINE void reflect_many(int m, const sweep *s, bool transposed, int64_t i, int64_t j, const window *w) {
    staged l;
    move_block(s, &l, m, transposed, i, j, w, false);
    for (int64_t column = 0, group; column < s->rank; column += group) {
        group = next_group(s->rank - column);
        if (m == STRIPS)
            reflect_any_group(STRIPS, (int)group, s, &l, i, j, column, w ? w->left : 0, COLS);
        else if (m == 2 && STRIPS > 2)
            reflect_any_group(2, (int)group, s, &l, i, j, column, w ? w->left : 0, COLS);
        else
            reflect_any_group(1, (int)group, s, &l, i, j, column, w ? w->left : 0, COLS);
    }
    if (s->writes) move_block(s, &l, m, transposed, i, j, w, true);
}

INLINE void reflect_rows(const sweep *shared, bool transposed, int64_t i, int64_t end, int64_t j) {
    const sweep s = *shared; /* a copy that the stores cannot alias */
    for (; i < end && (i < s.l.top || j < s.l.left); i += LANES) {
        const window w = {s.l.top - i, max(s.l.left - j, 0), COLS, -COLS, UNBOUNDED};
        if (s.rank > 1)
            reflect_many(1, shared, transposed, i, j, &(window){w.top, w.left, COLS, -COLS, UNBOUNDED});
        else
            reflect_one(1, &s, transposed, i, j, &w);
    }
    for (int m; i < end && s.rank > 1; i += m * LANES)
        reflect_many(m = next_strips((end - i) / LANES), shared, transposed, i, j, NULL);
    for (; STRIPS > 1 && i + LANES < end; i += 2 * LANES) reflect_one(1 + (STRIPS > 1), &s, transposed, i, j, NULL);
    for (; i < end; i += LANES) reflect_one(1, &s, transposed, i, j, NULL);
}

static NOINLINE void reflect_direct(const sweep *s, int64_t i, int64_t end, int64_t j) {
    reflect_rows(s, false, i, end, j);
}
static NOINLINE void reflect_transposed(const sweep *s, int64_t i, int64_t end, int64_t j) {
    reflect_rows(s, true, i, end, j);
}

/* sqrt(d^2 + sign |u|^2), where u is `group` entries of a packed row. */
INLINE real new_diagonal(real d, const real *u, int group, real sign) {
    real squares = 0, largest = d;
    for (int p = 0; p < group * PARTS; p++) squares += u[p * LANES] * u[p * LANES];
    const real size = d * d + squares;
    if (size > REAL_MIN / REAL_EPSILON / REAL_EPSILON && size <= REAL_MAX) return square_root(d * d + sign * squares);
    for (int p = 0; p < group * PARTS; p++) largest = (real)fmax(largest, fabs(u[p * LANES]));
    if (largest == 0 || !isfinite(largest)) return largest + squares;
    squares = 0;
    for (int p = 0; p < group * PARTS; p++) squares += (u[p * LANES] / largest) * (u[p * LANES] / largest);
    return largest * square_root((d / largest) * (d / largest) + sign * squares);
}

/* Makes the reflections of the diagonal block at j, and applies them to its strip. Returns how many
 * of its columns are done, which is fewer than COLS at a bad pivot. */
static NOINLINE int generate(const sweep *s, bool transposed, int64_t j) {
    const int64_t lane = j & (LANES - COLS), i = j - lane;
    const window w = {0, max(s->l.left - j, 0), COLS, lane, UNBOUNDED};
    staged l;
    real diagonals[COLS];
    move_block(s, &l, 1, transposed, i, j, &w, false);
    for (int64_t q = w.left; q < COLS; q++) {
        real d = l.at[0][q][lane + q];
        for (int64_t column = 0, group; column < s->rank && d >= 0; column += group) {
            group = next_group(s->rank - column);
            const real *u = x_at(s, j + q, column), r = new_diagonal(d, u, (int)group, s->sign);
            const real shrink = d + r < 1 / REAL_MIN ? 1 : (real)0.0625; /* keeps the sum finite, and inverses normal */
            const real gather = r >= REAL_MIN ? -s->sign / (shrink * r) : 0;
            const real scatter = r >= REAL_MIN ? 1 / (shrink * d + shrink * r) : 0;
            real *at = coefficients(s, j, column) + lane + q;
            at[KEEP] = r >= REAL_MIN ? d / r : 1;
            for (int64_t c = 0; c < group; c++, at += COEFFICIENTS, u += SVEC_REALS)
                UNROLLED_FOR (int p = 0; p < PARTS; p++) {
                    at[GATHER + p * LANES] = gather * (shrink * u[p * LANES]);
                    at[SCATTER + p * LANES] = (p == RE ? scatter : -scatter) * (shrink * u[p * LANES]);
                }
            reflect_any_group(1, (int)group, s, &l, i, j, column, q, q + 1);
            d = r;
        }
        if (!is_normal_pivot(diagonals[q] = d)) return (int)q;
    }
    for (int64_t q = w.left; q < COLS; q++)
        svec_store_packed(l.at[0][q], svec_select(lanes_between(lane + q + 1, LANES), svec_load_packed(l.at[0][q]),
                                                  svec_of_real(vec_splat(diagonals[q]))));
    if (s->writes) move_block(s, &l, 1, transposed, i, j, &w, true);
    return COLS;
}

/* The same for rank 1, without a square root and a division between each column and the next. With
 * p = inv(L) x on this block, and t_q = 1 + s (|p_0|^2 + ... + |p_q|^2), r_q / d_q is sqrt(t_q / t_q-1).
 * It declines, by returning false, where t is extreme or has lost digits to cancellation, and where the diagonal is so
 * graded that an underflow in l_iq / d_q could matter to row i. */
INLINE bool generate_quickly(const sweep *shared, bool transposed, int64_t j, int first) {
    const sweep s = *shared;
    const int lane = (int)(j & (LANES - COLS));
    const int64_t i = j - lane;
    const window w = {0, first, COLS, lane, UNBOUNDED};
    const lanes ours = lanes_between(lane + first, lane + COLS);
    svec l[COLS], x[COLS];
    load_strip(l, data_at(&s.l, transposed, i, j), s.l.ld, transposed, &w);
    vec d = vec_splat(1);
    UNROLLED_FOR (int q = 0; q < COLS; q++)
        if (q >= first) d = vec_select(lanes_between(lane + q, lane + q + 1), l[q].part[RE], d);
    const real least = (real)(IS_DOUBLE ? 0x1p-480 : 0x1p-48);
    const vec inverses = vec_div(vec_splat(1), d);
    if (vec_find(vec_max(d, vec_splat(least)), least) < LANES) return false;
    if (vec_find(vec_max(inverses, vec_splat(least)), least) < LANES) return false;

    svec p = x[0] = svec_load_packed(x_at(&s, i, 0));
    UNROLLED_FOR (int q = 0; q < COLS - 1; q++) {
        if (q < first) continue;
        const svec ratios = svec_select(lanes_between(lane + q + 1, lane + COLS),
                                        svec_scale(l[q], vec_lane(inverses, lane + q)), svec_zero());
        p = svec_subtract_product(p, ratios, svec_signed(svec_lane(p, lane + q), conjugation(true)));
    }
    p = svec_select(ours, svec_scale(p, inverses), svec_zero());
    vec squares = vec_zero(), before[2] = {vec_splat(1), vec_zero()};
    UNROLLED_FOR (int part = 0; part < PARTS; part++) squares = vec_fma(p.part[part], p.part[part], squares);
    squares = vec_mul(squares, vec_splat(s.sign));
    UNROLLED_FOR (int q = 0; q < COLS - 1; q++)
        before[q % 2] = vec_add(
            before[q % 2], vec_select(lanes_between(lane + q + 1, LANES), vec_lane(squares, lane + q), vec_zero()));
    const vec t_before = vec_add(before[0], before[1]), t = vec_add(t_before, squares);
    const real last = vec_first(vec_lane(t, lane + COLS - 1));
    if (!(last >= 0.25 && last <= 1 / REAL_EPSILON)) return false;

    const vec root = vec_sqrt(t), root_before = vec_sqrt(t_before), inverse = vec_div(vec_splat(1), root);
    real *at = coefficients(&s, j, 0);
    vec_store(at + KEEP, vec_mul(root_before, inverse));
    svec_store_packed(at + GATHER, svec_scale(svec_scale(p, vec_splat(-s.sign)), inverse));
    svec_store_packed(at + SCATTER, svec_divide(svec_signed(p, conjugation(true)), vec_add(root, root_before)));
    const svec diagonal = svec_of_real(vec_mul(d, vec_div(root, root_before)));
    at = opaque(at + lane);
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        if (q < first) continue;
        const lanes below = lanes_between(lane + q + 1, LANES);
        l[q] = svec_select(below, reflect_strip(1, svec_select(below, l[q], svec_zero()), x, at + q), diagonal);
    }
    svec_store_packed(x_at(&s, i, 0), svec_select(lanes_between(lane + COLS, LANES), x[0], svec_zero()));
    if (s.writes) store_strip(l, data_at(&s.l, transposed, i, j), s.l.ld, transposed, &w);
    return true;
}

static NOINLINE bool generate_direct(const sweep *s, int64_t j) {
    return j < s->l.left ? generate_quickly(s, false, j, (int)(s->l.left - j)) : generate_quickly(s, false, j, 0);
}

static NOINLINE bool generate_transposed(const sweep *s, int64_t j) {
    return j < s->l.left ? generate_quickly(s, true, j, (int)(s->l.left - j)) : generate_quickly(s, true, j, 0);
}

int64_t NATIVE(_reflect)(const view *l, bool diagonal, const message *x, const reflection *how) {
    const sweep s = {pad(l, NULL), pad_message(x), how->reflectors, x->cols, how->sign, how->writes};
    /* A transposed tile goes a few strips at a time, along its runs of memory. */
    const int64_t height = !l->transposed ? s.l.rows : s.rank > 1 ? STRIPS * LANES : 2 * LANES;
    for (int64_t top = 0; top < s.l.rows; top += height) {
        const int64_t end = min(top + height, s.l.rows);
        for (int64_t j = s.l.left & -COLS; j < (diagonal ? end : s.l.cols); j += COLS) {
            const bool here = diagonal && j >= top;
            if (here && !(s.rank == 1 && (l->transposed ? generate_transposed(&s, j) : generate_direct(&s, j)))) {
                const int done = generate(&s, l->transposed, j);
                if (done < COLS) return j + done - s.l.left + 1;
            }
            const int64_t i = here ? strip_end(j) : top;
            if (i < end) (l->transposed ? reflect_transposed : reflect_direct)(&s, i, end, j);
        }
    }
    return 0;
}

int64_t NATIVE(_reflector_bytes)(int64_t cols, int64_t rank) {
    return round_up((cols + padding(cols)) / COLS * rank * COEFFICIENTS * (int64_t)sizeof(real), CACHE_LINE);
}
