/* Applying the rotations of a change of rank 1 to some rows of L. */
#include "kernel/native/rotations.h"

typedef struct {
    padded l;
    real *memory;
} sweep;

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

/* What lies below the triangles on the diagonal, down the columns. The first few fill no block. */
INLINE void rotate_direct(bool forward, const sweep *s, range rows) {
    const int64_t left = s->l.left, whole = (left + COLS - 1) & -COLS, end = rows.end - LANES;
    const range below_first = {max(rows.first, LANES), rows.end};
    for (int64_t j = left; forward && j < whole; j++) rotate_columns(forward, 1, s, below_first, j);
    for (int64_t done = 0; done < end - whole; done += COLS) {
        const int64_t j = forward ? whole + done : end - COLS - done;
        rotate_columns(forward, COLS, s, (range){max(rows.first, strip_end(j)), rows.end}, j);
    }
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

/* What lies left of the triangles, along the rows: from the last, which the solve left in cache. */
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
