/* LAPACK's band, packed and RFP arguments: their checks, and the storage that they describe. */
#pragma once

#include "api/check.h"
#include "base/storage.h"

#include <limits.h>

INLINE bool is_letter(char given, char capital) { return given == capital || given == capital - 'A' + 'a'; }

/* The first four arguments of a routine on a band. Its order is limited only by the type of a result. */
INLINE int check_band_form(int layout, char uplo, int64_t n, int64_t kd) {
    const int result = check_form(layout, uplo, 0);
    if (result) return result;
    if (n < 0 || n > INT_MAX) return -3;
    return kd >= 0 && is_addressable(kd, max(n, 1)) ? 0 : -4;
}

INLINE int check_band(int position, int layout, int64_t n, int64_t kd, const scalar *ab, int64_t ldab) {
    return check_matrix(position, layout, kd + 1, n, ab, ldab);
}

/* The first four arguments of a routine on an RFP matrix. */
INLINE int check_rfp_form(int layout, char transr, char uplo, int64_t n) {
    const int result = check_form(layout, uplo, n);
    if (result == -1) return result;
    if (!is_letter(transr, 'N') && !is_letter(transr, IS_COMPLEX ? 'C' : 'T')) return -2;
    return result ? result - 1 : 0;
}

INLINE storage band_storage(int layout, char uplo, int64_t n, int64_t kd, const scalar *ab, int64_t ldab) {
    const bool by_rows = layout == TCHOL_ROW_MAJOR, lower = is_lower(uplo);
    const scalar *diagonal = lower || n == 0 ? ab : ab + kd * (by_rows ? ldab : 1);
    const int64_t reach = clamp(n - 1, 0, kd);
    if (by_rows)
        return storage_of(DIAGONALS, &(view){(scalar *)diagonal, n, n, lower ? ldab : 1 - ldab, false, !lower}, reach);
    const view band = triangle_view(layout, uplo, n, diagonal, ldab - 1);
    return kd >= n ? dense_storage(&band) : storage_of(BAND, &band, reach);
}

INLINE storage packed_storage(int layout, char uplo, int64_t n, const scalar *ap) {
    view first = triangle_view(layout, uplo, n, ap, 1);
    if (!first.transposed) first.ld = n - 1;
    return storage_of(PACKED, &first, n);
}

/* The block of a rectangle from (i, j), or its adjoint, as the part of L that starts at (row, col). */
INLINE view rfp_piece(const view *rectangle, int64_t i, int64_t j, bool is_adjoint, int64_t row, int64_t col,
                      int64_t n) {
    view block = subview(rectangle, i, j, n, n);
    if (is_adjoint) block = adjoint(&block);
    return subview(&block, -row, -col, n, n);
}

/* With transr 'N', the rectangle has (n + 1) / 2 columns, and n rows, or n + 1 if n is even. In it the first triangle
 * is lower, the second is upper, and the block between them is as `uplo` says. */
INLINE storage rfp_storage(int layout, char transr, char uplo, int64_t n, const scalar *a) {
    const bool lower = is_lower(uplo), normal = is_letter(transr, 'N');
    const int64_t even = n % 2 == 0, cols = (n + 1) / 2, joint = lower ? cols : n / 2;
    const bool transposed = normal == (layout == TCHOL_ROW_MAJOR);
    view rectangle = {(scalar *)a, n, n, transposed ? cols : n + even, transposed, !normal};
    if (n <= 1) {
        rectangle.ld = 1;
        return dense_storage(&rectangle);
    }
    const view below = rfp_piece(&rectangle, lower ? joint + even : 0, 0, !lower, joint, 0, n);
    storage s = storage_of(RFP, &below, n);
    s.joint = joint;
    s.first = rfp_piece(&rectangle, lower ? even : cols + even, 0, false, 0, 0, n);
    s.second = rfp_piece(&rectangle, lower ? 0 : joint, lower ? !even : 0, true, joint, joint, n);
    return s;
}

INLINE storage triangular_storage(int layout, char uplo, char diag, int64_t n, const scalar *a, int64_t lda) {
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    storage t = dense_storage(&matrix);
    t.diagonal = is_letter(diag, 'U') ? UNIT_DIAGONAL : COMPLEX_DIAGONAL;
    return t;
}

/* Makes op(A) either t's L, and returns false; or L', which is solved backward, and returns true. */
INLINE bool apply_trans(storage *t, char uplo, char trans) {
    if (is_letter(trans, 'T')) conjugate_storage(t);
    return is_lower(uplo) != is_letter(trans, 'N');
}
