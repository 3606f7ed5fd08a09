/* Where the entries of a lower triangle lie, in each of LAPACK's storages. As with views, an upper triangle and a
 * row-major layout are only other ways to hold it. */
#pragma once

#include "base/view.h"

typedef enum {
    DENSE,
    BAND,      /* column-major: a dense matrix with a leading dimension of ldab - 1, of which only the band exists */
    DIAGONALS, /* a row-major band, whose runs of memory are its diagonals */
    PACKED,    /* runs with no gap between them, so each is one longer or shorter than the last */
    RFP,       /* rectangular full packed: two triangles and the block between them, each dense */
} storage_kind;

/* That of a Hermitian matrix or its factor is real. */
typedef enum { REAL_DIAGONAL, COMPLEX_DIAGONAL, UNIT_DIAGONAL } diagonal_kind;

typedef struct {
    storage_kind kind;
    diagonal_kind diagonal;
    view matrix;        /* PACKED: ld leads from the first run to the second. DIAGONALS: to the next diagonal down. */
    int64_t reach;      /* entries further below the diagonal are zero, and not stored */
    int64_t joint;      /* RFP: the order of the first triangle. `matrix` is the block below that. */
    view first, second; /* RFP's triangles. All three are addressed by the rows and columns of the whole. */
} storage;

INLINE storage storage_of(storage_kind kind, const view *a, int64_t reach) {
    storage s; /* small calls cannot afford to clear the rest */
    s.kind = kind;
    s.diagonal = REAL_DIAGONAL;
    /* By fields, since wide loads of a view that was just written would stall. */
    s.matrix = (view){a->data, a->rows, a->cols, a->ld, a->transposed, a->conjugated};
    s.reach = reach;
    s.joint = 0;
    return s;
}

INLINE storage dense_storage(const view *a) { return storage_of(DENSE, a, a->rows); }

INLINE int64_t order_of(const storage *s) { return s->matrix.rows; }
INLINE bool is_band(const storage *s) { return s->kind == BAND || s->kind == DIAGONALS; }
INLINE bool has_runs(const storage *s) { return s->kind == DENSE || s->kind == BAND || s->kind == PACKED; }

/* Where place 0 of a run would be. */
INLINE scalar *run_origin(const storage *s, int64_t run) {
    scalar *const start = run_start(&s->matrix, run);
    if (s->kind != PACKED) return start;
    const int64_t growth = (int64_t)((uint64_t)(run * (run - 1)) / 2);
    return s->matrix.transposed ? start + growth : start - growth;
}

/* The places in a run that exist. */
INLINE range run_places(const storage *s, int64_t run) {
    return s->matrix.transposed ? (range){max(run - s->reach, 0), run + 1}
                                : (range){run, min(run + s->reach + 1, order_of(s))};
}

/* In a band of either layout, the distances in memory to the next row and to the next column. */
INLINE int64_t band_row_step(const storage *s) { return s->kind == DIAGONALS ? s->matrix.ld : row_step(&s->matrix); }
INLINE int64_t band_col_step(const storage *s) {
    return s->kind == DIAGONALS ? 1 - s->matrix.ld : col_step(&s->matrix);
}

/* The view that holds entry (i, j). */
INLINE const view *piece_at(const storage *s, int64_t i, int64_t j) {
    if (s->kind != RFP) return &s->matrix;
    if (i < s->joint) return &s->first;
    return j < s->joint ? &s->matrix : &s->second;
}

/* For 0 <= i - j <= reach. Memory holds its conjugate if piece_at says so. */
INLINE scalar *stored_entry(const storage *s, int64_t i, int64_t j) {
    if (s->kind == PACKED) return s->matrix.transposed ? run_origin(s, i) + j : run_origin(s, j) + i;
    if (s->kind == DIAGONALS) return s->matrix.data + (i - j) * s->matrix.ld + j;
    return entry(piece_at(s, i, j), i, j);
}

INLINE void conjugate_storage(storage *s) {
    s->matrix.conjugated = !s->matrix.conjugated;
    if (s->kind != RFP) return;
    s->first.conjugated = !s->first.conjugated;
    s->second.conjugated = !s->second.conjugated;
}

/* A diagonal entry as it counts. */
INLINE scalar diagonal_value(diagonal_kind kind, bool conjugated, const scalar *stored) {
    if (kind == UNIT_DIAGONAL) return 1;
    return kind == COMPLEX_DIAGONAL ? conj_if(conjugated, *stored) : real_part(*stored);
}
