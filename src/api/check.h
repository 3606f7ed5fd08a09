/* Argument checks. Each returns 0, or minus the number of the first bad argument. */
#pragma once

#include "base/view.h"
#include "tchol.h"

#define ROUTINE(name) QUOTE(PRECISION) #name /* potrf becomes "dpotrf" */

INLINE bool is_lower(char uplo) { return uplo == 'L' || uplo == 'l'; }

/* True if `count` runs, `stride` scalars apart, have byte offsets that fit in a ptrdiff_t. */
INLINE bool is_addressable(int64_t count, int64_t stride) {
    int64_t scalars;
    return !__builtin_mul_overflow(count, stride, &scalars) && scalars <= PTRDIFF_MAX / (int64_t)sizeof(scalar);
}

INLINE bool is_order(int64_t n) { return n >= 0 && is_addressable(n, n); }

/* The first three arguments of most routines. */
INLINE int check_form(int layout, char uplo, int64_t n) {
    if (layout != TCHOL_ROW_MAJOR && layout != TCHOL_COL_MAJOR) return -1;
    if (!is_lower(uplo) && uplo != 'U' && uplo != 'u') return -2;
    return is_order(n) ? 0 : -3;
}

/* A matrix that is argument `position`, followed by its leading dimension. As in LAPACKE, only a
 * row-major one may have a leading dimension of 0 when it is empty. */
INLINE int check_matrix(int position, int layout, int64_t rows, int64_t cols, const scalar *a, int64_t ld) {
    const bool by_rows = layout == TCHOL_ROW_MAJOR;
    if (!a && rows > 0 && cols > 0) return -position;
    return ld >= (by_rows ? cols : max(rows, 1)) && is_addressable(by_rows ? rows : cols, ld) ? 0 : -position - 1;
}

/* A number of columns, of n rows each. */
INLINE int check_count(int position, int64_t n, int64_t k) { return k >= 0 && is_addressable(n, k) ? 0 : -position; }

/* The first five arguments of a routine on one matrix. */
INLINE int check_triangle(int layout, char uplo, int64_t n, const scalar *a, int64_t lda) {
    const int result = check_form(layout, uplo, n);
    return result ? result : check_matrix(4, layout, n, n, a, lda);
}

/* The first eight arguments of a routine on a matrix and k columns. */
INLINE int check_system(int layout, char uplo, int64_t n, int64_t k, const scalar *a, int64_t lda, const scalar *b,
                        int64_t ldb) {
    int result = check_form(layout, uplo, n);
    if (!result) result = check_count(4, n, k);
    if (!result) result = check_matrix(5, layout, n, n, a, lda);
    return result ? result : check_matrix(7, layout, n, k, b, ldb);
}

/* The view whose lower triangle is the caller's: A or L for 'L', A' or U' for 'U'. */
INLINE view triangle_view(int layout, char uplo, int64_t n, const scalar *a, int64_t lda) {
    return (view){(scalar *)a, n, n, lda, (layout == TCHOL_COL_MAJOR) != is_lower(uplo), !is_lower(uplo)};
}

INLINE view general_view(int layout, int64_t rows, int64_t cols, const scalar *a, int64_t lda) {
    return (view){(scalar *)a, rows, cols, lda, layout == TCHOL_ROW_MAJOR, false};
}
