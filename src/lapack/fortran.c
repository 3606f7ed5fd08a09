/* libtchol_lapack: LAPACK's Fortran names. */
#include "lapack/routines.h"

enum { COLUMNS = TCHOL_COL_MAJOR };

/* One of the caller's integers. */
INLINE int64_t in(const visit *v, const void *integer) { return get_integer(integer, v->width); }

TCHOL_API void FORTRAN(potrf)(const char *uplo, const void *n, scalar *a, const void *lda, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(potrf), potrf(COLUMNS, *uplo, in(&v, n), a, in(&v, lda)), info);
}

TCHOL_API void FORTRAN(potrs)(const char *uplo, const void *n, const void *nrhs, const scalar *a, const void *lda,
                              scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(potrs), potrs(COLUMNS, *uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(posv)(const char *uplo, const void *n, const void *nrhs, scalar *a, const void *lda, scalar *b,
                             const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(posv), posv(COLUMNS, *uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(potri)(const char *uplo, const void *n, scalar *a, const void *lda, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(potri), potri(COLUMNS, *uplo, in(&v, n), a, in(&v, lda)), info);
}

TCHOL_API void FORTRAN(pstrf)(const char *uplo, const void *n, scalar *a, const void *lda, void *piv, void *rank,
                              const real *tol, UNUSED real *work, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(pstrf), pstrf(COLUMNS, *uplo, in(&v, n), a, in(&v, lda), piv, rank, *tol, v.width), info);
}

TCHOL_API void FORTRAN(pocon)(const char *uplo, const void *n, const scalar *a, const void *lda, const real *anorm,
                              real *rcond, scalar *work, UNUSED void *more_work, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(pocon), pocon(COLUMNS, *uplo, in(&v, n), a, in(&v, lda), *anorm, rcond, work), info);
}

#if IS_DOUBLE
TCHOL_API void FORTRAN(MIXED)(const char *uplo, const void *n, const void *nrhs, scalar *a, const void *lda,
                              const scalar *b, const void *ldb, scalar *x, const void *ldx, MIXED_WORK_ARRAYS,
                              void *iter, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    const int result = mixed_posv(COLUMNS, *uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb), x,
                                  in(&v, ldx), iter, v.width);
    end_visit(&v, QUOTE(JOIN(PRECISION, MIXED)), result, info);
}
#endif

TCHOL_API void FORTRAN(pbtrf)(const char *uplo, const void *n, const void *kd, scalar *ab, const void *ldab,
                              void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, ldab, info);
    end_visit(&v, ROUTINE(pbtrf), pbtrf(COLUMNS, *uplo, in(&v, n), in(&v, kd), ab, in(&v, ldab)), info);
}

TCHOL_API void FORTRAN(pbtrs)(const char *uplo, const void *n, const void *kd, const void *nrhs, const scalar *ab,
                              const void *ldab, scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, ldab, info);
    end_visit(&v, ROUTINE(pbtrs),
              pbtrs(COLUMNS, *uplo, in(&v, n), in(&v, kd), in(&v, nrhs), ab, in(&v, ldab), b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(pbsv)(const char *uplo, const void *n, const void *kd, const void *nrhs, scalar *ab,
                             const void *ldab, scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, ldab, info);
    end_visit(&v, ROUTINE(pbsv),
              pbsv(COLUMNS, *uplo, in(&v, n), in(&v, kd), in(&v, nrhs), ab, in(&v, ldab), b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(pptrf)(const char *uplo, const void *n, scalar *ap, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pptrf), pptrf(COLUMNS, *uplo, in(&v, n), ap), info);
}

TCHOL_API void FORTRAN(pptrs)(const char *uplo, const void *n, const void *nrhs, const scalar *ap, scalar *b,
                              const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pptrs), pptrs(COLUMNS, *uplo, in(&v, n), in(&v, nrhs), ap, b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(ppsv)(const char *uplo, const void *n, const void *nrhs, scalar *ap, scalar *b, const void *ldb,
                             void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(ppsv), ppsv(COLUMNS, *uplo, in(&v, n), in(&v, nrhs), ap, b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(pptri)(const char *uplo, const void *n, scalar *ap, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pptri), pptri(COLUMNS, *uplo, in(&v, n), ap), info);
}

TCHOL_API void FORTRAN(pftrf)(const char *transr, const char *uplo, const void *n, scalar *a, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pftrf), pftrf(COLUMNS, *transr, *uplo, in(&v, n), a), info);
}

TCHOL_API void FORTRAN(pftrs)(const char *transr, const char *uplo, const void *n, const void *nrhs, const scalar *a,
                              scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pftrs), pftrs(COLUMNS, *transr, *uplo, in(&v, n), in(&v, nrhs), a, b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(pftri)(const char *transr, const char *uplo, const void *n, scalar *a, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, n, info);
    end_visit(&v, ROUTINE(pftri), pftri(COLUMNS, *transr, *uplo, in(&v, n), a), info);
}

TCHOL_API void FORTRAN(trtrs)(const char *uplo, const char *trans, const char *diag, const void *n, const void *nrhs,
                              const scalar *a, const void *lda, scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(trtrs),
              trtrs(COLUMNS, *uplo, *trans, *diag, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)), info);
}

TCHOL_API void FORTRAN(trtri)(const char *uplo, const char *diag, const void *n, scalar *a, const void *lda,
                              void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    end_visit(&v, ROUTINE(trtri), trtri(COLUMNS, *uplo, *diag, in(&v, n), a, in(&v, lda)), info);
}
