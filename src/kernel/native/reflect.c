/* The factor of L L' + s X X', for s = 1 or -1, by one reflection for each column of L. With d = l_jj, u row j of X,
 * r^2 = d^2 + s |u|^2 and v = u / (d + r), a row (l, x) becomes
 *
 *   m = (d / r) l + s (1 + d / r) x v'          y = x - (l + m) v
 *
 * For s = -1 this is the mixed form of the hyperbolic reflection, in which y is found from the
 * computed m. That makes it as stable as an orthogonal one.
 *
 * The COLS reflections of a block go together, as two products: X V', and X -= (L + M) V. Between them, each x v' is
 * corrected for the reflections before it, by way of V V'. */
#include "kernel/native/native.h"

/* The reflectors are a packed tile, with a row for each column of L: V, and then these columns, in reals. */
enum { KEEP, GAIN = SVEC_REALS, OVERLAPS = 2 * SVEC_REALS, MORE_COLUMNS = 2 + LANES };

enum { X_BYTES = 12 << 10 }; /* the rows of X that go along a tile together, and stay in L1 */

typedef struct {
    padded l, x, v;
    real sign;
    bool writes;
} sweep;

INLINE real *row_of(const padded *a, int64_t i) { return packed_at(a, i, a->left); }
INLINE real *after_v(const sweep *s, int64_t j) { return packed_at(&s->v, j, s->v.cols); }

/* l := m, given x v'. Returns l + m. */
INLINE svec reflect_column(svec *l, svec dot, vec keep, vec gain) {
    const svec was = *l;
    UNROLLED_FOR (int p = 0; p < PARTS; p++) l->part[p] = vec_fma(dot.part[p], gain, vec_mul(was.part[p], keep));
    return svec_add(was, *l);
}

/* Reflects m strips of L, and turns their X V' into L + M. They go side by side, as each column waits for the last.
 * There are no registers for L, so where it can it goes a column at a time. */
INLINE void reflect_strips(int m, const sweep *s, block sum, bool transposed, int64_t i, int64_t j, const window *w) {
    const real *more = opaque(after_v(s, j)), *overlaps = more + OVERLAPS + (j & (LANES - COLS)) * SVEC_REALS;
    const bool by_columns = !transposed && !w, writes = s->writes;
    const int64_t ld = s->l.ld, step = transposed ? LANES * ld : LANES;
    scalar *const first = data_at(&s->l, transposed, i, j);
    block l;
    UNROLLED_FOR (int r = 0; r < m; r++)
        if (!by_columns) load_strip(l[r], first + r * step, ld, transposed, w);
    UNROLLED_FOR (int q = 0; q < COLS; q++) {
        UNROLLED_FOR (int before = 0; before < q; before++) {
            const svec overlap = svec_splat_packed(overlaps + before * SVEC_REALS + q);
            UNROLLED_FOR (int r = 0; r < m; r++) sum[r][q] = svec_subtract_product(sum[r][q], sum[r][before], overlap);
        }
        const vec keep = vec_splat(more[KEEP + q]), gain = vec_splat(more[GAIN + q]);
        UNROLLED_FOR (int r = 0; r < m; r++) {
            if (by_columns) l[r][q] = svec_load(first + r * step + q * ld);
            sum[r][q] = reflect_column(&l[r][q], sum[r][q], keep, gain);
            if (by_columns && writes) svec_store(first + r * step + q * ld, l[r][q]);
        }
    }
    UNROLLED_FOR (int r = 0; r < m; r++)
        if (!by_columns && writes) store_strip(l[r], first + r * step, ld, transposed, w);
}

/* x -= both v, for one column of m strips of X, and of `count` rows of V. */
INLINE void subtract_column(int m, int count, block both, real *x, int64_t stride, const real *v) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) {
        vec y[STRIPS];
        UNROLLED_FOR (int r = 0; r < m; r++) y[r] = vec_load(x + r * stride + p * LANES);
        if (p > 0 && m > 1) v = opaque(v);
        UNROLLED_FOR (int q = 0; q < count; q++) {
            const vec re = vec_splat(v[q]);
            UNROLLED_FOR (int r = 0; r < m; r++) y[r] = vec_fnma(both[r][q].part[p], re, y[r]);
            if (!IS_COMPLEX) continue;
            const vec im = vec_splat(v[q + LANES]);
            UNROLLED_FOR (int r = 0; r < m; r++)
                y[r] = p == RE ? vec_fma(both[r][q].part[IM], im, y[r]) : vec_fnma(both[r][q].part[RE], im, y[r]);
        }
        UNROLLED_FOR (int r = 0; r < m; r++) vec_store(x + r * stride + p * LANES, y[r]);
    }
}

INLINE void reflect_block(int m, const sweep *s, bool transposed, int64_t i, int64_t j, const window *w) {
    block sum;
    multiply(m, sum, &s->x, &s->v, i, j, s->x.left, s->x.cols, false);
    reflect_strips(m, s, sum, transposed, i, j, w);
    real *x = row_of(&s->x, i);
    const int64_t stride = s->x.stride;
#pragma GCC unroll 2
    for (const real *v = row_of(&s->v, j), *end = after_v(s, j); v < end; v += SVEC_REALS, x += SVEC_REALS)
        subtract_column(m, COLS, sum, x, stride, v);
}

INLINE void reflect_rows(const sweep *s, bool transposed, int64_t i, int64_t end, int64_t j) {
    for (; i < end && (i < s->l.top || j < s->l.left); i += LANES)
        reflect_block(1, s, transposed, i, j, &(window){s->l.top - i, max(s->l.left - j, 0), COLS, -COLS, UNBOUNDED});
    for (int m; i < end; i += m * LANES) {
        m = next_strips((end - i) / LANES);
        prefetch_runs(data_at(&s->l, transposed, i, j + COLS), s->l.ld, transposed ? m * LANES : COLS,
                      transposed ? 1 : STRIPS * LANES);
        if (m == STRIPS)
            reflect_block(STRIPS, s, transposed, i, j, NULL);
        else if (m == 2 && STRIPS > 2)
            reflect_block(2, s, transposed, i, j, NULL);
        else
            reflect_block(1, s, transposed, i, j, NULL);
    }
}

static NOINLINE void reflect_direct(const sweep *s, int64_t i, int64_t end, int64_t j) {
    reflect_rows(s, false, i, end, j);
}
static NOINLINE void reflect_transposed(const sweep *s, int64_t i, int64_t end, int64_t j) {
    reflect_rows(s, true, i, end, j);
}

/* sqrt(d^2 + sign |u|^2) for a packed row u of `count` reals, where their squares would leave the range. */
static NOINLINE real scaled_diagonal(real d, const real *u, int64_t count, real sign) {
    real squares = 0, largest = d;
    for (int64_t p = 0; p < count; p++) largest = (real)fmax(largest, fabs(u[p * LANES]));
    for (int64_t p = 0; p < count; p++) squares += (u[p * LANES] / largest) * (u[p * LANES] / largest);
    return largest * square_root((d / largest) * (d / largest) + sign * squares);
}

/* A sum in two halves that take turns, so that it does not wait for its last term. */
typedef struct {
    svec older, newer;
} halves;

INLINE halves subtract_term(halves h, svec a, svec b) {
    return (halves){h.newer, svec_subtract_product(h.older, a, b)};
}

INLINE halves subtract_square(halves h, svec a) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) h.older.part[p] = vec_fnma(a.part[p], a.part[p], h.older.part[p]);
    return (halves){h.newer, h.older};
}

INLINE svec negated_total(halves h) { return svec_sub(svec_sub(svec_zero(), h.older), h.newer); }

/* Makes the reflection of column j, from its strip l and the squares of the rows of X, and applies it to all three.
 * Returns false at a bad pivot. The lanes from j up are left with no meaning, but for the diagonal. */
INLINE bool generate_column(const sweep *s, int64_t j, svec *l, halves *squares) {
    const int lane = (int)(j & (LANES - 1));
    const int64_t reals = (s->x.cols - s->x.left) * SVEC_REALS;
    real *x = row_of(&s->x, j - lane), *v = row_of(&s->v, j), *more = after_v(s, j);
    const svec parts = negated_total(*squares);
    const real size = vec_first(vec_lane(IS_COMPLEX ? vec_add(parts.part[RE], parts.part[IM]) : parts.part[RE], lane));
    const real d = vec_first(vec_lane(l->part[RE], lane)), total = d * d + size;
    const bool is_moderate = total > REAL_MIN / REAL_EPSILON / REAL_EPSILON && total <= REAL_MAX;
    const real r =
        is_moderate ? square_root(d * d + s->sign * size) : scaled_diagonal(d, x + lane, reals / LANES, s->sign);
    if (!is_normal_pivot(r)) return false;

    const real shrink = d + r < 1 / REAL_MIN ? 1 : (real)0.0625; /* keeps the sum finite, and its inverse normal */
    const vec inverse = vec_splat(1 / (shrink * d + shrink * r));
    for (int64_t at = 0; UNLIKELY(shrink < 1) && at < reals; at += LANES) x[at + lane] *= shrink;
    more[KEEP] = d / r;
    more[GAIN] = s->sign * (1 + d / r);
    halves dot = {svec_zero(), svec_zero()};
    for (int64_t at = 0; at < reals; at += SVEC_REALS) {
        const svec v_c = svec_scale(svec_splat_packed(x + at + lane), inverse);
        UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) v[at + p * LANES] = vec_first(v_c.part[p]);
        dot = subtract_term(dot, svec_load_packed(x + at), v_c);
    }
    block both;
    both[0][0] = reflect_column(l, negated_total(dot), vec_splat(more[KEEP]), vec_splat(more[GAIN]));
    *l = svec_select(lanes_between(lane + 1, LANES), *l, svec_of_real(vec_splat(r)));
    *squares = (halves){svec_zero(), svec_zero()};
    for (int64_t at = 0; at < reals; at += SVEC_REALS) {
        subtract_column(1, 1, both, x + at, 0, v + at);
        *squares = subtract_square(*squares, svec_load_packed(x + at));
    }
    return true;
}

/* Makes the reflections of the diagonal block at j, and applies them to its strip. Returns how many
 * of its columns are done, which is fewer than COLS at a bad pivot. */
static NOINLINE int generate(const sweep *shared, bool transposed, int64_t j) {
    const sweep s = *shared; /* a copy that the stores cannot alias */
    const int64_t lane = j & (LANES - COLS), i = j - lane;
    const window w = {0, max(s.l.left - j, 0), COLS, lane, UNBOUNDED};
    real *const v = row_of(&s.v, i);
    if (lane == 0 || j <= s.l.left) /* the padding reflects nothing */
        for (real *at = v; at < after_v(&s, i) + OVERLAPS; at += SVEC_REALS) svec_store_packed(opaque(at), svec_zero());
    svec l[COLS];
    load_strip(l, data_at(&s.l, transposed, i, j), s.l.ld, transposed, &w);
    halves squares = {svec_zero(), svec_zero()};
    for (int64_t c = s.x.left; c < s.x.cols; c++)
        squares = subtract_square(squares, svec_load_packed(packed_at(&s.x, i, c)));
#pragma GCC unroll 1
    for (int64_t q = w.left; q < COLS; q++)
        if (!generate_column(&s, j + q, &l[q], &squares)) return (int)q;
    if (s.writes) store_strip(l, data_at(&s.l, transposed, i, j), s.l.ld, transposed, &w);

    block overlaps;
    multiply(1, overlaps, &s.v, &s.v, i, j, s.v.left, s.v.cols, true);
    UNROLLED_FOR (int q = 0; q < COLS; q++)
        svec_store_packed(after_v(&s, i) + OVERLAPS + (lane + q) * SVEC_REALS, overlaps[0][q]);
    return COLS;
}

int64_t NATIVE(_reflect)(const view *l, bool diagonal, const message *x, const reflection *how) {
    sweep s = {pad(l, NULL), pad_message(x), pad_message(x), how->sign, how->writes};
    s.v.packed = how->reflectors;
    s.v.stride = strip_stride(x->cols + MORE_COLUMNS);
    /* A transposed tile goes one block high, along its runs of memory. */
    const int64_t blocks = l->transposed ? 1 : max(X_BYTES / (STRIPS * s.x.stride * (int64_t)sizeof(real)), 1);
    const int64_t height = blocks * STRIPS * LANES;
    for (int64_t top = 0; top < s.l.rows; top += height) {
        const int64_t end = min(top + height, s.l.rows);
        for (int64_t j = s.l.left & -COLS; j < (diagonal ? end : s.l.cols); j += COLS) {
            const bool here = diagonal && j >= top;
            const int done = here ? generate(&s, l->transposed, j) : COLS;
            if (done < COLS) return j + done - s.l.left + 1;
            const int64_t i = here ? strip_end(j) : top;
            if (i < end) (l->transposed ? reflect_transposed : reflect_direct)(&s, i, end, j);
        }
    }
    return 0;
}

int64_t NATIVE(_reflector_bytes)(int64_t cols, int64_t rank) {
    const int64_t strips = (cols + padding(cols)) / LANES;
    return round_up(strips * strip_stride(rank + MORE_COLUMNS) * (int64_t)sizeof(real), CACHE_LINE);
}
