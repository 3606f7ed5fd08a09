/* tchol's routines, with LAPACK's habits. Above all, LAPACK knows no out-of-memory code, so such a call is done again
 * by loops that need none. Arguments and results are as in tchol.h. */
#pragma once

#include "algo/unblocked.h"
#include "api/stored.h"
#include "lapack/naming.h"

#include <string.h>

INLINE bool lacked_memory(int result) { return UNLIKELY(result == TCHOL_ERR_MEMORY); }

INLINE storage dense(int layout, char uplo, int64_t n, const scalar *a, int64_t lda) {
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    return dense_storage(&matrix);
}

INLINE int factor_slowly(storage a) { return TYPED(unblocked_potrf)(&a); }
INLINE int invert_slowly(storage l) { return TYPED(unblocked_potri)(&l); }

INLINE int solve_slowly(storage l, sweep_kind kind, int layout, int64_t nrhs, scalar *b, int64_t ldb) {
    const view columns = general_view(layout, order_of(&l), nrhs, b, ldb);
    return TYPED(unblocked_solve)(&l, &columns, kind);
}

/* Dense */

INLINE int potrf(int layout, char uplo, int64_t n, scalar *a, int64_t lda) {
    const int result = PUBLIC(potrf)(layout, uplo, n, a, lda);
    return lacked_memory(result) ? factor_slowly(dense(layout, uplo, n, a, lda)) : result;
}

INLINE int potrs(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl, scalar *b, int64_t ldb) {
    const int result = PUBLIC(potrs)(layout, uplo, n, nrhs, l, ldl, b, ldb);
    if (!lacked_memory(result)) return result;
    return solve_slowly(dense(layout, uplo, n, l, ldl), SWEEP_BOTH_WAYS, layout, nrhs, b, ldb);
}

INLINE int posv(int layout, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    int result = PUBLIC(posv)(layout, uplo, n, nrhs, a, lda, b, ldb);
    if (!lacked_memory(result)) return result;
    result = potrf(layout, uplo, n, a, lda);
    return result ? result : potrs(layout, uplo, n, nrhs, a, lda, b, ldb);
}

INLINE int potri(int layout, char uplo, int64_t n, scalar *l, int64_t ldl) {
    const int result = PUBLIC(potri)(layout, uplo, n, l, ldl);
    return lacked_memory(result) ? invert_slowly(dense(layout, uplo, n, l, ldl)) : result;
}

/* `width` is that of the caller's integers. */
INLINE int pstrf(int layout, char uplo, int64_t n, scalar *a, int64_t lda, void *piv, void *rank, real tol, int width) {
    const real tolerance = isnan(tol) ? 0 : tol; /* LAPACK accepts NaN, and then stops at no tolerance */
    int found = 0, result = PUBLIC(pstrf)(layout, uplo, n, a, lda, piv, &found, tolerance);
    if (lacked_memory(result)) {
        const view matrix = triangle_view(layout, uplo, n, a, lda);
        found = TYPED(unblocked_pstrf)(&matrix, piv, tolerance);
        result = found < n;
    }
    if (result < 0) return result;
    for (int64_t i = n - 1; width == 8 && i >= 0; i--) { /* widen in place, from the end */
        int narrow;
        memcpy(&narrow, (int *)piv + i, sizeof narrow);
        memcpy((int64_t *)piv + i, &(int64_t){narrow}, sizeof(int64_t));
    }
    put_integer(rank, width, found);
    return result;
}

/* LAPACK's work array has 2 n scalars or more. It lets a NaN norm through to the result. */
INLINE int pocon(int layout, char uplo, int64_t n, const scalar *l, int64_t ldl, real anorm, real *rcond,
                 scalar *work) {
    int result = PUBLIC(pocon)(layout, uplo, n, l, ldl, isnan(anorm) ? 0 : anorm, rcond);
    if (lacked_memory(result)) {
        const view factor = triangle_view(layout, uplo, n, l, ldl);
        result = TYPED(unblocked_pocon)(&factor, anorm, rcond, work);
    }
    if (result == 0 && n > 0 && isnan(anorm)) *rcond = anorm;
    return result;
}

#if IS_DOUBLE
INLINE int mixed_posv(int layout, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda, const scalar *b,
                      int64_t ldb, scalar *x, int64_t ldx, void *iter, int width) {
    int steps = 0, result = PUBLIC(MIXED)(layout, uplo, n, nrhs, a, lda, b, ldb, x, ldx, &steps);
    if (lacked_memory(result)) {
        const view given = general_view(layout, n, nrhs, b, ldb), solution = general_view(layout, n, nrhs, x, ldx);
        TYPED(copy)(&solution, &given, FULL);
        result = posv(layout, uplo, n, nrhs, a, lda, x, ldx);
        steps = -1;
    }
    put_integer(iter, width, steps);
    return result;
}
#endif

/* Band */

INLINE int pbtrf(int layout, char uplo, int64_t n, int64_t kd, scalar *ab, int64_t ldab) {
    const int result = PUBLIC(pbtrf)(layout, uplo, n, kd, ab, ldab);
    return lacked_memory(result) ? factor_slowly(band_storage(layout, uplo, n, kd, ab, ldab)) : result;
}

INLINE int pbtrs(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const scalar *ab, int64_t ldab, scalar *b,
                 int64_t ldb) {
    const int result = PUBLIC(pbtrs)(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb);
    if (!lacked_memory(result)) return result;
    return solve_slowly(band_storage(layout, uplo, n, kd, ab, ldab), SWEEP_BOTH_WAYS, layout, nrhs, b, ldb);
}

INLINE int pbsv(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, scalar *ab, int64_t ldab, scalar *b,
                int64_t ldb) {
    int result = PUBLIC(pbsv)(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb);
    if (!lacked_memory(result)) return result;
    result = pbtrf(layout, uplo, n, kd, ab, ldab);
    return result ? result : pbtrs(layout, uplo, n, kd, nrhs, ab, ldab, b, ldb);
}

/* Packed */

INLINE int pptrf(int layout, char uplo, int64_t n, scalar *ap) {
    const int result = PUBLIC(pptrf)(layout, uplo, n, ap);
    return lacked_memory(result) ? factor_slowly(packed_storage(layout, uplo, n, ap)) : result;
}

INLINE int pptrs(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *ap, scalar *b, int64_t ldb) {
    const int result = PUBLIC(pptrs)(layout, uplo, n, nrhs, ap, b, ldb);
    if (!lacked_memory(result)) return result;
    return solve_slowly(packed_storage(layout, uplo, n, ap), SWEEP_BOTH_WAYS, layout, nrhs, b, ldb);
}

INLINE int ppsv(int layout, char uplo, int64_t n, int64_t nrhs, scalar *ap, scalar *b, int64_t ldb) {
    int result = PUBLIC(ppsv)(layout, uplo, n, nrhs, ap, b, ldb);
    if (!lacked_memory(result)) return result;
    result = pptrf(layout, uplo, n, ap);
    return result ? result : pptrs(layout, uplo, n, nrhs, ap, b, ldb);
}

INLINE int pptri(int layout, char uplo, int64_t n, scalar *ap) {
    const int result = PUBLIC(pptri)(layout, uplo, n, ap);
    return lacked_memory(result) ? invert_slowly(packed_storage(layout, uplo, n, ap)) : result;
}

/* RFP */

INLINE int pftrf(int layout, char transr, char uplo, int64_t n, scalar *a) {
    const int result = PUBLIC(pftrf)(layout, transr, uplo, n, a);
    return lacked_memory(result) ? factor_slowly(rfp_storage(layout, transr, uplo, n, a)) : result;
}

INLINE int pftrs(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const scalar *a, scalar *b, int64_t ldb) {
    const int result = PUBLIC(pftrs)(layout, transr, uplo, n, nrhs, a, b, ldb);
    if (!lacked_memory(result)) return result;
    return solve_slowly(rfp_storage(layout, transr, uplo, n, a), SWEEP_BOTH_WAYS, layout, nrhs, b, ldb);
}

INLINE int pftri(int layout, char transr, char uplo, int64_t n, scalar *a) {
    const int result = PUBLIC(pftri)(layout, transr, uplo, n, a);
    return lacked_memory(result) ? invert_slowly(rfp_storage(layout, transr, uplo, n, a)) : result;
}

/* Triangular */

INLINE int trtrs(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const scalar *a, int64_t lda,
                 scalar *b, int64_t ldb) {
    const int result = PUBLIC(trtrs)(layout, uplo, trans, diag, n, nrhs, a, lda, b, ldb);
    if (!lacked_memory(result)) return result;
    storage t = triangular_storage(layout, uplo, diag, n, a, lda);
    const bool backward = apply_trans(&t, uplo, trans);
    return solve_slowly(t, backward ? SWEEP_BACKWARD : SWEEP_FORWARD, layout, nrhs, b, ldb);
}

INLINE int trtri(int layout, char uplo, char diag, int64_t n, scalar *a, int64_t lda) {
    const int result = PUBLIC(trtri)(layout, uplo, diag, n, a, lda);
    if (!lacked_memory(result)) return result;
    const storage t = triangular_storage(layout, uplo, diag, n, a, lda);
    return TYPED(unblocked_trtri)(&t);
}
