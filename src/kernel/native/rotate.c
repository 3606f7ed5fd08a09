/* The factor of L L' + s x x', for s = 1 or -1, from p = inv(L) x. With t_j = 1 + s (|p_0|^2 + ... + |p_j|^2) and
 * root_j = sqrt(t_j-1 t_j), column j of L and a vector w become
 *
 *   m = (min(t_j-1, t_j) l + conj(p_j) w) / root_j          w := w - p_j l
 *
 * An update starts from w = x at the first column, and a downdate from w = 0 at the last. Both are then orthogonal
 * rotations of (l, w / sqrt(t)), the second in LINPACK's order.
 *
 * No m can overflow. The factor of l is at most 1, and w is a sum of terms that were finite at SOLVE_SCALE. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"

/* For each strip of columns, in reals: m = KEEP l - conj(MIX) w, and w -= conj(TAKE) l. After all of those comes w. */
enum { KEEP, DIAGONAL = LANES, MIX = 2 * LANES, TAKE = MIX + SVEC_REALS, ROTATIONS = TAKE + SVEC_REALS };

INLINE real *rotation_at(real *memory, int64_t j) {
    return memory + (uint64_t)j / LANES * ROTATIONS + (j & (LANES - 1));
}

INLINE real *w_at(real *memory, int64_t padded_order, int64_t i) {
    return rotation_at(memory, padded_order) + (uint64_t)i / LANES * SVEC_REALS + (i & (LANES - 1));
}

int64_t NATIVE(_rotation_bytes)(int64_t n) {
    return round_up((n + padding(n)) / LANES * (ROTATIONS + SVEC_REALS) * (int64_t)sizeof(real), CACHE_LINE);
}

INLINE number number_load_packed(const real *from) {
    number x;
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) x.part[p] = from[p * LANES];
    return x;
}

INLINE void number_store_packed(real *to, number x) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) to[p * LANES] = x.part[p];
}

INLINE real squared_size(number x) {
    const real size = x.part[RE] * x.part[RE];
    return IS_COMPLEX ? fnma(-x.part[IM], x.part[IM], size) : size;
}

/* Neither the new diagonal nor its row's rounding errors can leave the range. */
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
        if (UNLIKELY(!is_moderate(at[DIAGONAL] = real_part(*diagonal)))) return false;
        const number p_j = number_scale(number_load(p), 1 / SOLVE_SCALE);
        const real size = squared_size(p_j);
        number_store_packed(at + TAKE, p_j);
        at[KEEP] = t;
        at[MIX] = t = forward ? t + size : t - size;
        if (forward)
            number_store_packed(w_at(memory, strip_end(end - 1), j), number_signed(number_load(given), conjugate));
    }
    /* Nearer to singular, a rounding error could decide. */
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

typedef struct {
    padded l;
    real *memory;
} sweep;

INLINE number rotate_number(scalar *entry, number w, const real *at) {
    const number l = number_load(entry);
    number_store(entry, number_subtract_product(number_scale(l, at[KEEP]), w, number_load_packed(at + MIX)));
    return number_subtract_product(w, l, number_load_packed(at + TAKE));
}

typedef struct {
    vec keep;
    svec mix, take;
} rotation;

INLINE rotation splat_rotation(const real *at) {
    return (rotation){vec_splat(at[KEEP]), svec_splat_packed(at + MIX), svec_splat_packed(at + TAKE)};
}

INLINE svec rotate_svec(svec *l, svec w, rotation by) {
    const svec was = *l;
    *l = svec_subtract_product(svec_scale(was, by.keep), w, by.mix);
    return svec_subtract_product(w, was, by.take);
}

INLINE int in_turn(bool forward, int q, int count) { return forward ? q : count - 1 - q; }

/* `count` columns from j, in those rows. */
INLINE void rotate_columns(bool forward, int count, const sweep *s, range rows, int64_t j) {
    rotation by[COLS];
    UNROLLED_FOR (int q = 0; q < count; q++) by[q] = splat_rotation(rotation_at(s->memory, j) + q);
    real *w_i = w_at(s->memory, s->l.rows, rows.first);
    const int64_t ld = s->l.ld;
    scalar *const columns = data_at(&s->l, false, 0, j);
    for (scalar *at = columns + rows.first; at < columns + rows.end; at += LANES, w_i += SVEC_REALS) {
        svec w = svec_load_packed(w_i), l[COLS];
        UNROLLED_FOR (int q = 0; q < count; q++) l[q] = svec_load(at + q * ld);
        UNROLLED_FOR (int turn = 0; turn < count; turn++) {
            const int q = in_turn(forward, turn, count);
            w = rotate_svec(&l[q], w, by[q]);
            svec_store(at + q * ld, l[q]);
        }
        svec_store_packed(w_i, w);
    }
}

/* What lies below the strips on the diagonal, down the columns. */
INLINE void rotate_direct(bool forward, const sweep *s, range rows) {
    const int64_t left = s->l.left, whole = (left + COLS - 1) & -COLS, end = rows.end - LANES;
    const range below_first = {max(rows.first, LANES), rows.end};
    for (int64_t j = left; forward && j < whole; j++) rotate_columns(forward, 1, s, below_first, j);
    for (int64_t j = forward ? whole : end - COLS; forward ? j < end : j >= whole; j += forward ? COLS : -COLS)
        rotate_columns(forward, COLS, s, (range){max(rows.first, strip_end(j)), rows.end}, j);
    for (int64_t j = whole - 1; !forward && j >= left; j--) rotate_columns(forward, 1, s, below_first, j);
}

/* Column j of a transposed strip. */
INLINE void rotate_across(const sweep *s, int64_t i, int64_t j) {
    real *w = w_at(s->memory, s->l.rows, i);
    scalar *entry = data_at(&s->l, true, i, j);
    UNROLLED_FOR (int r = 0; r < LANES; r++, entry += s->l.ld)
        number_store_packed(w + r, rotate_number(entry, number_load_packed(w + r), rotation_at(s->memory, j)));
}

/* Two transposed strips share their broadcasts. But more than eight rows may not fit one set of the cache. */
enum { PAIRS = LANES <= 4 && REGISTERS >= 16 };

/* Whole blocks of those columns, in m transposed strips from row i. */
INLINE void rotate_strips(bool forward, int m, const sweep *s, int64_t i, range columns) {
    real *w_i = w_at(s->memory, s->l.rows, i);
    svec w[2], l[2][COLS];
    UNROLLED_FOR (int r = 0; r < m; r++) w[r] = svec_load_packed(w_i + r * SVEC_REALS);
    for (int64_t done = 0; done < length_of(columns); done += COLS) {
        const int64_t j = forward ? columns.first + done : columns.end - COLS - done;
        const real *at = rotation_at(s->memory, j);
        UNROLLED_FOR (int r = 0; r < m; r++)
            load_strip(l[r], data_at(&s->l, true, i + r * LANES, j), s->l.ld, true, NULL);
        UNROLLED_FOR (int turn = 0; turn < COLS; turn++) {
            const int q = in_turn(forward, turn, COLS);
            const rotation by = splat_rotation(at + q);
            UNROLLED_FOR (int r = 0; r < m; r++) w[r] = rotate_svec(&l[r][q], w[r], by);
        }
        UNROLLED_FOR (int r = 0; r < m; r++)
            store_strip(l[r], data_at(&s->l, true, i + r * LANES, j), s->l.ld, true, NULL);
    }
    UNROLLED_FOR (int r = 0; r < m; r++) svec_store_packed(w_i + r * SVEC_REALS, w[r]);
}

/* The same along the rows. */
INLINE void rotate_transposed(bool forward, const sweep *s, range rows) {
    const int64_t left = s->l.left, whole = (left + COLS - 1) & -COLS, first = max(rows.first, LANES);
    for (int64_t i = first; forward && left < whole && i < rows.end; i += LANES)
        for (int64_t j = left; j < whole; j++) rotate_across(s, i, j);
    int64_t i = rows.end - LANES;
    for (; PAIRS && i - LANES >= first; i -= 2 * LANES) {
        if (!forward) rotate_strips(forward, 1, s, i, (range){i - LANES, i});
        rotate_strips(forward, 2, s, i - LANES, (range){whole, i - LANES});
        if (forward) rotate_strips(forward, 1, s, i, (range){i - LANES, i});
    }
    for (; i >= first; i -= LANES) rotate_strips(forward, 1, s, i, (range){whole, i});
    for (i = first; !forward && left < whole && i < rows.end; i += LANES)
        for (int64_t j = whole - 1; j >= left; j--) rotate_across(s, i, j);
}

/* The triangle on the diagonal from row `first` of a strip, in scalars, since masked stores are slow on many CPUs. */
INLINE void rotate_triangle(bool forward, int most, int64_t order, scalar *corner, int64_t down, int64_t along,
                            real *strip, real *w) {
    UNROLLED_FOR (int i = 0; i < most; i++, corner += down) {
        if (i >= order) break;
        const real *own = rotation_at(strip, i);
        real *w_i = w_at(w, 0, i);
        scalar *entry = opaque(corner + (forward ? 0 : i * along));
        number sum = number_load_packed(forward ? w_i : own + TAKE);
        if (!forward) {
            sum = number_scale(number_signed(sum, -1), -real_part(*entry));
            *entry = own[DIAGONAL];
        }
        UNROLLED_FOR (int turn = 0; turn < i; turn++) {
            if (!forward) entry = opaque(entry - along);
            sum = rotate_number(entry, sum, rotation_at(strip, in_turn(forward, turn, i)));
            if (forward) entry = opaque(entry + along);
        }
        if (forward)
            *entry = own[DIAGONAL];
        else
            number_store_packed(w_i, sum);
    }
}

INLINE void rotate_triangles(bool forward, const sweep *s, bool transposed, range rows) {
    const int64_t down = transposed ? s->l.ld : 1, along = transposed ? 1 : s->l.ld, top = s->l.top;
    for (int64_t i = rows.first; i < rows.end; i += LANES) {
        const int64_t first = max(i, top);
        rotate_triangle(forward, LANES, i + LANES - first, s->l.data + first * (down + along), down, along,
                        rotation_at(s->memory, first), w_at(s->memory, s->l.rows, first));
    }
}

INLINE void rotate_rows(bool forward, const sweep *s, bool transposed, range rows) {
    if (!forward) rotate_triangles(forward, s, transposed, rows);
    if (transposed)
        rotate_transposed(forward, s, rows);
    else
        rotate_direct(forward, s, rows);
    if (forward) rotate_triangles(forward, s, transposed, rows);
}

void NATIVE(_rotate)(const view *l, range rows, const rotations *by) {
    const sweep s = {pad(l, NULL), by->memory};
    const range strips = {(s.l.top + rows.first) & -LANES, s.l.top + rows.end};
    if (by->sign > 0)
        rotate_rows(true, &s, l->transposed, strips);
    else
        rotate_rows(false, &s, l->transposed, strips);
}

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
