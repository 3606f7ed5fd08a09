/* libtchol_lapack: LAPACKE's middle level, which its usual names call after their check for NaN. For a row-major
 * call it would make transposed copies. */
#include "lapack/routines.h"

/* An integer that is passed by value has a register or a stack slot of 64 bits at either width. */
typedef int64_t integer;

INLINE int64_t in(const visit *v, integer passed) { return v->width == 8 ? passed : (int32_t)passed; }

/* There are no addresses to judge the width by, so where two LAPACKs leave a doubt, this one means 32 bits. */
UNUSED static const int64_t no_clue = INT64_MAX;
#define BEGIN(v) BEGIN_VISIT(v, __builtin_return_address(0), &no_clue, &no_clue, &no_clue)

/* LAPACKE refuses a row-major call's leading dimensions itself, before LAPACK sees any other argument. */
INLINE void check_ld(visit *v, int layout, int position, integer ld, integer cols) {
    if (!v->refused && layout == TCHOL_ROW_MAJOR && in(v, ld) < in(v, cols)) v->refused = -position;
}

TCHOL_API integer LAPACKE(potrf)(int layout, char uplo, integer n, scalar *a, integer lda) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 5, lda, n);
    return end_c_visit(&v, ROUTINE(potrf), v.refused ? 0 : potrf(layout, uplo, in(&v, n), a, in(&v, lda)));
}

TCHOL_API integer LAPACKE(potrs)(int layout, char uplo, integer n, integer nrhs, const scalar *a, integer lda,
                                 scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 6, lda, n);
    check_ld(&v, layout, 8, ldb, nrhs);
    return end_c_visit(&v, ROUTINE(potrs),
                       v.refused ? 0 : potrs(layout, uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(posv)(int layout, char uplo, integer n, integer nrhs, scalar *a, integer lda, scalar *b,
                                integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 6, lda, n);
    check_ld(&v, layout, 8, ldb, nrhs);
    return end_c_visit(&v, ROUTINE(posv),
                       v.refused ? 0 : posv(layout, uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(potri)(int layout, char uplo, integer n, scalar *a, integer lda) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 5, lda, n);
    return end_c_visit(&v, ROUTINE(potri), v.refused ? 0 : potri(layout, uplo, in(&v, n), a, in(&v, lda)));
}

TCHOL_API integer LAPACKE(pstrf)(int layout, char uplo, integer n, scalar *a, integer lda, void *piv, void *rank,
                                 real tol, UNUSED real *work) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 5, lda, n);
    return end_c_visit(&v, ROUTINE(pstrf),
                       v.refused ? 0 : pstrf(layout, uplo, in(&v, n), a, in(&v, lda), piv, rank, tol, v.width));
}

TCHOL_API integer LAPACKE(pocon)(int layout, char uplo, integer n, const scalar *a, integer lda, real anorm,
                                 real *rcond, scalar *work, UNUSED void *more_work) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 5, lda, n);
    return end_c_visit(&v, ROUTINE(pocon),
                       v.refused ? 0 : pocon(layout, uplo, in(&v, n), a, in(&v, lda), anorm, rcond, work));
}

#if IS_DOUBLE
TCHOL_API integer LAPACKE(MIXED)(int layout, char uplo, integer n, integer nrhs, scalar *a, integer lda,
                                 const scalar *b, integer ldb, scalar *x, integer ldx, MIXED_WORK_ARRAYS, void *iter) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 6, lda, n);
    check_ld(&v, layout, 8, ldb, nrhs);
    check_ld(&v, layout, 10, ldx, nrhs);
    const int result = v.refused ? 0
                                 : mixed_posv(layout, uplo, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb), x,
                                              in(&v, ldx), iter, v.width);
    return end_c_visit(&v, QUOTE(JOIN(PRECISION, MIXED)), result);
}
#endif

TCHOL_API integer LAPACKE(pbtrf)(int layout, char uplo, integer n, integer kd, scalar *ab, integer ldab) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 6, ldab, n);
    return end_c_visit(&v, ROUTINE(pbtrf),
                       v.refused ? 0 : pbtrf(layout, uplo, in(&v, n), in(&v, kd), ab, in(&v, ldab)));
}

TCHOL_API integer LAPACKE(pbtrs)(int layout, char uplo, integer n, integer kd, integer nrhs, const scalar *ab,
                                 integer ldab, scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 7, ldab, n);
    check_ld(&v, layout, 9, ldb, nrhs);
    return end_c_visit(
        &v, ROUTINE(pbtrs),
        v.refused ? 0 : pbtrs(layout, uplo, in(&v, n), in(&v, kd), in(&v, nrhs), ab, in(&v, ldab), b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(pbsv)(int layout, char uplo, integer n, integer kd, integer nrhs, scalar *ab, integer ldab,
                                scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 7, ldab, n);
    check_ld(&v, layout, 9, ldb, nrhs);
    return end_c_visit(
        &v, ROUTINE(pbsv),
        v.refused ? 0 : pbsv(layout, uplo, in(&v, n), in(&v, kd), in(&v, nrhs), ab, in(&v, ldab), b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(pptrf)(int layout, char uplo, integer n, scalar *ap) {
    visit v;
    BEGIN(&v);
    return end_c_visit(&v, ROUTINE(pptrf), pptrf(layout, uplo, in(&v, n), ap));
}

TCHOL_API integer LAPACKE(pptrs)(int layout, char uplo, integer n, integer nrhs, const scalar *ap, scalar *b,
                                 integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 7, ldb, nrhs);
    return end_c_visit(&v, ROUTINE(pptrs),
                       v.refused ? 0 : pptrs(layout, uplo, in(&v, n), in(&v, nrhs), ap, b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(ppsv)(int layout, char uplo, integer n, integer nrhs, scalar *ap, scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 7, ldb, nrhs);
    return end_c_visit(&v, ROUTINE(ppsv),
                       v.refused ? 0 : ppsv(layout, uplo, in(&v, n), in(&v, nrhs), ap, b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(pptri)(int layout, char uplo, integer n, scalar *ap) {
    visit v;
    BEGIN(&v);
    return end_c_visit(&v, ROUTINE(pptri), pptri(layout, uplo, in(&v, n), ap));
}

TCHOL_API integer LAPACKE(pftrf)(int layout, char transr, char uplo, integer n, scalar *a) {
    visit v;
    BEGIN(&v);
    return end_c_visit(&v, ROUTINE(pftrf), pftrf(layout, transr, uplo, in(&v, n), a));
}

TCHOL_API integer LAPACKE(pftrs)(int layout, char transr, char uplo, integer n, integer nrhs, const scalar *a,
                                 scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 8, ldb, nrhs);
    return end_c_visit(&v, ROUTINE(pftrs),
                       v.refused ? 0 : pftrs(layout, transr, uplo, in(&v, n), in(&v, nrhs), a, b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(pftri)(int layout, char transr, char uplo, integer n, scalar *a) {
    visit v;
    BEGIN(&v);
    return end_c_visit(&v, ROUTINE(pftri), pftri(layout, transr, uplo, in(&v, n), a));
}

TCHOL_API integer LAPACKE(trtrs)(int layout, char uplo, char trans, char diag, integer n, integer nrhs, const scalar *a,
                                 integer lda, scalar *b, integer ldb) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 8, lda, n);
    check_ld(&v, layout, 10, ldb, nrhs);
    return end_c_visit(
        &v, ROUTINE(trtrs),
        v.refused ? 0 : trtrs(layout, uplo, trans, diag, in(&v, n), in(&v, nrhs), a, in(&v, lda), b, in(&v, ldb)));
}

TCHOL_API integer LAPACKE(trtri)(int layout, char uplo, char diag, integer n, scalar *a, integer lda) {
    visit v;
    BEGIN(&v);
    check_ld(&v, layout, 6, lda, n);
    return end_c_visit(&v, ROUTINE(trtri), v.refused ? 0 : trtri(layout, uplo, diag, in(&v, n), a, in(&v, lda)));
}
