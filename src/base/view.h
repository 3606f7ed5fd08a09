/* A view of a matrix in the caller's memory.
 *
 * Every algorithm is written for the lower triangle. Column-major upper and row-major lower are the
 * lower triangle of a transposed view. For 'U' that view holds conj(A), whose factor conj(L) is U
 * transposed, so nothing needs to be conjugated. */
#pragma once

#include "base/scalar.h"

typedef struct {
    scalar *data;
    int64_t rows, cols, ld;
    bool transposed; /* entry (i, j) is data[j + i ld], not data[i + j ld] */
} view;

INLINE scalar *entry(const view *a, int64_t i, int64_t j) {
    return a->data + (a->transposed ? j + i * a->ld : i + j * a->ld);
}

INLINE view subview(const view *a, int64_t i, int64_t j, int64_t rows, int64_t cols) {
    return (view){entry(a, i, j), rows, cols, a->ld, a->transposed};
}

INLINE view transpose(const view *a) { return (view){a->data, a->cols, a->rows, a->ld, !a->transposed}; }
