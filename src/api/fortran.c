/* What tchol.f90 binds to: the routines of tchol.h, with their letters by address. Given a dummy argument, a substring
 * or an expression for a character that goes by value, gfortran 12 passes part of its address. */
#include "base/scalar.h"
#include "tchol.h"

#define FOR_FORTRAN(name) JOIN(JOIN(tchol_fortran_, PRECISION), name)

TCHOL_API int FOR_FORTRAN(potrf)(int layout, const char *uplo, int64_t n, scalar *a, int64_t lda) {
    return PUBLIC(potrf)(layout, *uplo, n, a, lda);
}

TCHOL_API int FOR_FORTRAN(potrf_copy)(int layout, const char *uplo, int64_t n, const scalar *a, int64_t lda, scalar *l,
                                      int64_t ldl) {
    return PUBLIC(potrf_copy)(layout, *uplo, n, a, lda, l, ldl);
}

TCHOL_API int FOR_FORTRAN(potrf_jitter)(int layout, const char *uplo, int64_t n, const scalar *a, int64_t lda,
                                        scalar *l, int64_t ldl, real limit, real *added) {
    return PUBLIC(potrf_jitter)(layout, *uplo, n, a, lda, l, ldl, limit, added);
}

TCHOL_API int FOR_FORTRAN(pstrf)(int layout, const char *uplo, int64_t n, scalar *a, int64_t lda, int *piv, int *rank,
                                 real tol) {
    return PUBLIC(pstrf)(layout, *uplo, n, a, lda, piv, rank, tol);
}

TCHOL_API int FOR_FORTRAN(potrf_partial)(int layout, const char *uplo, int64_t n, int64_t k, scalar *a, int64_t lda) {
    return PUBLIC(potrf_partial)(layout, *uplo, n, k, a, lda);
}

TCHOL_API int FOR_FORTRAN(potrf_signed)(int layout, const char *uplo, int64_t n, int64_t p, scalar *a, int64_t lda) {
    return PUBLIC(potrf_signed)(layout, *uplo, n, p, a, lda);
}

TCHOL_API int FOR_FORTRAN(potrs_signed)(int layout, const char *uplo, int64_t n, int64_t p, int64_t nrhs,
                                        const scalar *l, int64_t ldl, scalar *b, int64_t ldb) {
    return PUBLIC(potrs_signed)(layout, *uplo, n, p, nrhs, l, ldl, b, ldb);
}

TCHOL_API int FOR_FORTRAN(potrf_gram)(int layout, const char *uplo, int64_t n, int64_t k, scalar *a, int64_t lda,
                                      const scalar *x, int64_t ldx) {
    return PUBLIC(potrf_gram)(layout, *uplo, n, k, a, lda, x, ldx);
}

TCHOL_API int FOR_FORTRAN(posv)(int layout, const char *uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda,
                                scalar *b, int64_t ldb) {
    return PUBLIC(posv)(layout, *uplo, n, nrhs, a, lda, b, ldb);
}

TCHOL_API int FOR_FORTRAN(potrs)(int layout, const char *uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl,
                                 scalar *b, int64_t ldb) {
    return PUBLIC(potrs)(layout, *uplo, n, nrhs, l, ldl, b, ldb);
}

TCHOL_API int FOR_FORTRAN(whiten)(int layout, const char *uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl,
                                  scalar *b, int64_t ldb) {
    return PUBLIC(whiten)(layout, *uplo, n, nrhs, l, ldl, b, ldb);
}

TCHOL_API int FOR_FORTRAN(correlate)(int layout, const char *uplo, int64_t n, int64_t nrhs, const scalar *l,
                                     int64_t ldl, scalar *b, int64_t ldb) {
    return PUBLIC(correlate)(layout, *uplo, n, nrhs, l, ldl, b, ldb);
}

TCHOL_API int FOR_FORTRAN(potri)(int layout, const char *uplo, int64_t n, scalar *l, int64_t ldl) {
    return PUBLIC(potri)(layout, *uplo, n, l, ldl);
}

TCHOL_API int FOR_FORTRAN(pocon)(int layout, const char *uplo, int64_t n, const scalar *l, int64_t ldl, real anorm,
                                 real *rcond) {
    return PUBLIC(pocon)(layout, *uplo, n, l, ldl, anorm, rcond);
}

TCHOL_API int FOR_FORTRAN(update)(int layout, const char *uplo, int64_t n, int64_t k, scalar *l, int64_t ldl,
                                  const scalar *x, int64_t ldx) {
    return PUBLIC(update)(layout, *uplo, n, k, l, ldl, x, ldx);
}

TCHOL_API int FOR_FORTRAN(downdate)(int layout, const char *uplo, int64_t n, int64_t k, scalar *l, int64_t ldl,
                                    const scalar *x, int64_t ldx) {
    return PUBLIC(downdate)(layout, *uplo, n, k, l, ldl, x, ldx);
}

TCHOL_API int FOR_FORTRAN(append)(int layout, const char *uplo, int64_t n, int64_t k, scalar *l, int64_t ldl) {
    return PUBLIC(append)(layout, *uplo, n, k, l, ldl);
}

TCHOL_API int FOR_FORTRAN(delete)(int layout, const char *uplo, int64_t n, int64_t first, int64_t k, scalar *l,
                                  int64_t ldl) {
    return PUBLIC(delete)(layout, *uplo, n, first, k, l, ldl);
}

TCHOL_API int FOR_FORTRAN(insert)(int layout, const char *uplo, int64_t n, int64_t first, int64_t k, scalar *l,
                                  int64_t ldl, const scalar *x, int64_t ldx) {
    return PUBLIC(insert)(layout, *uplo, n, first, k, l, ldl, x, ldx);
}

TCHOL_API int FOR_FORTRAN(trtrs)(int layout, const char *uplo, const char *trans, const char *diag, int64_t n,
                                 int64_t nrhs, const scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    return PUBLIC(trtrs)(layout, *uplo, *trans, *diag, n, nrhs, a, lda, b, ldb);
}

TCHOL_API int FOR_FORTRAN(trtri)(int layout, const char *uplo, const char *diag, int64_t n, scalar *a, int64_t lda) {
    return PUBLIC(trtri)(layout, *uplo, *diag, n, a, lda);
}

TCHOL_API int FOR_FORTRAN(pbtrf)(int layout, const char *uplo, int64_t n, int64_t kd, scalar *ab, int64_t ldab) {
    return PUBLIC(pbtrf)(layout, *uplo, n, kd, ab, ldab);
}

TCHOL_API int FOR_FORTRAN(pbtrs)(int layout, const char *uplo, int64_t n, int64_t kd, int64_t nrhs, const scalar *ab,
                                 int64_t ldab, scalar *b, int64_t ldb) {
    return PUBLIC(pbtrs)(layout, *uplo, n, kd, nrhs, ab, ldab, b, ldb);
}

TCHOL_API int FOR_FORTRAN(pbsv)(int layout, const char *uplo, int64_t n, int64_t kd, int64_t nrhs, scalar *ab,
                                int64_t ldab, scalar *b, int64_t ldb) {
    return PUBLIC(pbsv)(layout, *uplo, n, kd, nrhs, ab, ldab, b, ldb);
}

TCHOL_API int FOR_FORTRAN(pptrf)(int layout, const char *uplo, int64_t n, scalar *ap) {
    return PUBLIC(pptrf)(layout, *uplo, n, ap);
}

TCHOL_API int FOR_FORTRAN(pptrs)(int layout, const char *uplo, int64_t n, int64_t nrhs, const scalar *ap, scalar *b,
                                 int64_t ldb) {
    return PUBLIC(pptrs)(layout, *uplo, n, nrhs, ap, b, ldb);
}

TCHOL_API int FOR_FORTRAN(ppsv)(int layout, const char *uplo, int64_t n, int64_t nrhs, scalar *ap, scalar *b,
                                int64_t ldb) {
    return PUBLIC(ppsv)(layout, *uplo, n, nrhs, ap, b, ldb);
}

TCHOL_API int FOR_FORTRAN(pptri)(int layout, const char *uplo, int64_t n, scalar *ap) {
    return PUBLIC(pptri)(layout, *uplo, n, ap);
}

TCHOL_API int FOR_FORTRAN(pftrf)(int layout, const char *transr, const char *uplo, int64_t n, scalar *a) {
    return PUBLIC(pftrf)(layout, *transr, *uplo, n, a);
}

TCHOL_API int FOR_FORTRAN(pftrs)(int layout, const char *transr, const char *uplo, int64_t n, int64_t nrhs,
                                 const scalar *a, scalar *b, int64_t ldb) {
    return PUBLIC(pftrs)(layout, *transr, *uplo, n, nrhs, a, b, ldb);
}

TCHOL_API int FOR_FORTRAN(pftri)(int layout, const char *transr, const char *uplo, int64_t n, scalar *a) {
    return PUBLIC(pftri)(layout, *transr, *uplo, n, a);
}

TCHOL_API int FOR_FORTRAN(potrf_batch)(int layout, const char *uplo, int64_t n, scalar *a, int64_t lda, int64_t stride,
                                       int64_t count, int *info) {
    return PUBLIC(potrf_batch)(layout, *uplo, n, a, lda, stride, count, info);
}

TCHOL_API int FOR_FORTRAN(potrs_batch)(int layout, const char *uplo, int64_t n, int64_t nrhs, const scalar *l,
                                       int64_t ldl, int64_t stride_l, scalar *b, int64_t ldb, int64_t stride_b,
                                       int64_t count) {
    return PUBLIC(potrs_batch)(layout, *uplo, n, nrhs, l, ldl, stride_l, b, ldb, stride_b, count);
}
