/* Making the rotations of a change of rank 1. */
#include "kernel/native/rotations.h"

int64_t NATIVE(_rotation_bytes)(int64_t n) {
    return round_up((n + padding(n)) / LANES * (ROTATIONS + SVEC_REALS) * (int64_t)sizeof(real), CACHE_LINE);
}

INLINE real squared_size(number x) {
    const real size = x.part[RE] * x.part[RE];
    return IS_COMPLEX ? fnma(-x.part[IM], x.part[IM], size) : size;
}

/* True if |d| is so far inside the range that neither the new diagonal nor its row's rounding errors can leave it. */
INLINE bool is_moderate(real d) {
    const REAL_BITS least = bits_of(REAL_MIN / REAL_EPSILON / REAL_EPSILON);
    return (bits_of(d) << 1) - (least << 1) <= (bits_of(SOLVE_SCALE) - least) << 1;
}

/* Turns t_j-1 in KEEP, t_j in MIX, p_j in TAKE and l_jj in DIAGONAL into a strip's rotations. A column with a negative
 * diagonal entry is negated too. */
INLINE void finish_strip(bool forward, real *at) {
    const vec before = vec_load(at + KEEP), after = vec_load(at + MIX), d = vec_load(at + DIAGONAL);
    const vec is_negative = vec_max(vec_mul(d, vec_splat(-INFINITY)), vec_zero()); /* infinity has every bit of 2 */
    const vec signs = vec_sub(vec_splat(1), vec_and(vec_splat(2), is_negative));
    const vec root = vec_mul(vec_sqrt(vec_mul(before, after)), signs);
    const vec keep = vec_div(forward ? before : after, root);
    const svec p = svec_load_packed(at + TAKE), mix = svec_scale(p, vec_div(vec_splat(-1), root));
    vec_store(at + KEEP, keep);
    svec_store_packed(at + MIX, mix);
    if (IS_COMPLEX) svec_store_packed(at + TAKE, svec_signed(p, conjugation(true)));
    /* In its own row, w is p_j l_jj for an update, and 0 for a downdate. */
    vec_store(at + DIAGONAL, vec_mul(d, forward ? svec_subtract_product(svec_of_real(keep), p, mix).part[RE] : keep));
}

/* For the n columns from `first`. The other lanes of their strips must hold ones. */
INLINE bool make(bool forward, int64_t first, int64_t n, const view *l, const view *x, const scalar *p, real *memory) {
    const int64_t end = first + n, step = l->ld + 1, x_step = row_step(x);
    const real conjugate = x->conjugated ? -1 : 1;
    const scalar *diagonal = l->data, *given = x->data;
    real t = 1;
    for (int64_t j = first; j < end; j++, diagonal += step, given += x_step, p++) {
        real *at = rotation_at(memory, j);
        at[DIAGONAL] = real_part(*diagonal);
        if (UNLIKELY(!is_moderate(at[DIAGONAL]))) return false;
        const number p_j = number_scale(number_load(p), 1 / SOLVE_SCALE);
        const real size = squared_size(p_j);
        number_store_packed(at + TAKE, p_j);
        at[KEEP] = t;
        t = forward ? t + size : t - size;
        at[MIX] = t;
        if (forward)
            number_store_packed(w_at(memory, strip_end(end - 1), j), number_signed(number_load(given), conjugate));
    }
    /* The product of two t must be finite. Nearer to singular, a rounding error could decide. A NaN fails both. */
    if (!(forward ? t < SOLVE_SCALE / 2 : t >= square_root(REAL_EPSILON))) return false;
    for (int64_t j = 0; j < end; j += LANES) finish_strip(forward, rotation_at(memory, j));
    return true;
}

INLINE void fill_with_ones(real *strip) {
    UNROLLED_FOR (int v = 0; v < ROTATIONS; v += LANES) vec_store(strip + v, vec_splat(1));
}

bool NATIVE(_make_rotations)(const view *l, const view *x, const scalar *p, const rotations *out) {
    fill_with_ones(out->memory);
    if (out->sign > 0) return make(true, padding(l->rows), l->rows, l, x, p, out->memory);
    return make(false, padding(l->rows), l->rows, l, x, p, out->memory);
}

/* One triangle, with no padding. The solve works on conjugates, as a product conjugates its second factor. */
INLINE bool change_tiny(bool forward, const view *l, const view *x) {
    enum { ROOM = (TINY_RANK_ONE + LANES - 1) / LANES };
    real memory[ROOM * (ROTATIONS + SVEC_REALS)];
    scalar p[TINY_RANK_ONE];
    const int64_t n = l->rows, down = row_step(l), along = col_step(l);
    UNROLLED_FOR (int i = 0; i < TINY_RANK_ONE; i++) {
        if (i >= n) break;
        const scalar *at = opaque(l->data + i * down);
        number sum =
            number_scale(number_signed(number_load(x->data + i * row_step(x)), x->conjugated ? 1 : -1), SOLVE_SCALE);
        UNROLLED_FOR (int j = 0; j < i; j++, at = opaque(at + along))
            sum = number_subtract_product(sum, number_signed(number_load(p + j), -1), number_load(at));
        number_store(p + i, number_signed(number_scale(sum, 1 / real_part(*at)), -1));
    }
    if (n % LANES) fill_with_ones(rotation_at(memory, n & -LANES));
    if (!make(forward, 0, n, l, x, p, memory)) return false;
    rotate_triangle(forward, TINY_RANK_ONE, n, l->data, down, along, memory, w_at(memory, strip_end(n - 1), 0));
    return true;
}

bool NATIVE(_rank_one_tiny)(const view *l, const view *x, real sign) {
    return sign > 0 ? change_tiny(true, l, x) : change_tiny(false, l, x);
}
