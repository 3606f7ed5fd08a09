/* A view of a matrix in the caller's memory.
 *
 * Every algorithm is written for the lower triangle. An upper triangle is the lower one of the
 * conjugate transpose, and row-major is column-major transposed, so all four forms are views. */
#pragma once

#include "base/range.h"
#include "base/scalar.h"

typedef struct {
    scalar *data;
    int64_t rows, cols, ld;
    bool transposed; /* entry (i, j) is at data[j + i ld], not data[i + j ld] */
    bool conjugated; /* and memory holds its conjugate */
} view;

/* The part of a square matrix that counts. A diagonal that counts is real. */
typedef enum { FULL, LOWER, UPPER, STRICTLY_UPPER } shape;

INLINE view column_major(scalar *data, int64_t rows, int64_t cols, int64_t ld) {
    return (view){data, rows, cols, ld, false, false};
}

/* The distances in memory to the next row and to the next column. */
INLINE int64_t row_step(const view *a) { return a->transposed ? a->ld : 1; }
INLINE int64_t col_step(const view *a) { return a->transposed ? 1 : a->ld; }

INLINE scalar *entry(const view *a, int64_t i, int64_t j) {
    return a->data + (a->transposed ? j + i * a->ld : i + j * a->ld);
}

INLINE view subview(const view *a, int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return (view){entry(a, i, j), rows, cols, a->ld, a->transposed, a->conjugated};
}

INLINE view transpose(const view *a) { return (view){a->data, a->cols, a->rows, a->ld, !a->transposed, a->conjugated}; }
INLINE view conjugate(const view *a) { return (view){a->data, a->rows, a->cols, a->ld, a->transposed, !a->conjugated}; }
INLINE view adjoint(const view *a) { return (view){a->data, a->cols, a->rows, a->ld, !a->transposed, !a->conjugated}; }

/* The values as they lie in memory. To factor or invert conj(A) is to do so to A. */
INLINE view as_stored(const view *a) { return (view){a->data, a->rows, a->cols, a->ld, a->transposed, false}; }

/* Its runs of memory, as range.h describes them. */
INLINE int64_t run_count(const view *a) { return a->transposed ? a->rows : a->cols; }
INLINE int64_t run_length(const view *a) { return a->transposed ? a->cols : a->rows; }
INLINE scalar *run_start(const view *a, int64_t run) { return a->data + run * a->ld; }

/* The places in a run that belong to the FULL or LOWER part. */
INLINE range run_part(const view *a, shape part, int64_t run) {
    return part == LOWER ? lower_part(a->transposed, run_length(a), run) : (range){0, run_length(a)};
}

/* to := from, for all of it (FULL) or the entries with i >= j (LOWER). */
void TYPED(copy)(const view *to, const view *from, shape part) SHARED(TYPED(copy));
