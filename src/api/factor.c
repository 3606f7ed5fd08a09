/* The public routines on one matrix or factor. */
#include "algo/algo.h"
#include "api/call.h"
#include "api/check.h"
#include "driver/driver.h"

int PUBLIC(potrf)(int layout, char uplo, int64_t n, scalar *a, int64_t lda) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    const int bad = check_triangle(layout, uplo, n, a, lda);
    return call_end(&c, ROUTINE(potrf), n, bad ? bad : TYPED(factor)(&c, &matrix));
}

int PUBLIC(potrf_copy)(int layout, char uplo, int64_t n, const scalar *a, int64_t lda, scalar *l, int64_t ldl) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda), factor = triangle_view(layout, uplo, n, l, ldl);
    int bad = check_triangle(layout, uplo, n, a, lda);
    if (!bad) bad = n > 0 && l == a && ldl != lda ? -7 : check_matrix(6, layout, n, n, l, ldl);
    return call_end(&c, ROUTINE(potrf_copy), n, bad ? bad : TYPED(potrf_copy)(&c, &matrix, &factor));
}

int PUBLIC(potrf_jitter)(int layout, char uplo, int64_t n, const scalar *a, int64_t lda, scalar *l, int64_t ldl,
                         real limit, real *added) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda), factor = triangle_view(layout, uplo, n, l, ldl);
    int bad = check_triangle(layout, uplo, n, a, lda);
    if (!bad) bad = n > 0 && l == a ? -6 : check_matrix(6, layout, n, n, l, ldl); /* each try starts from A */
    if (!bad) bad = !(limit >= 0) ? -8 : !added ? -9 : 0;
    return call_end(&c, ROUTINE(potrf_jitter), n, bad ? bad : TYPED(potrf_jitter)(&c, &matrix, &factor, limit, added));
}

INLINE factorization dense_factorization(int layout, char uplo, int64_t n, scalar *a, int64_t lda) {
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    factorization f;
    set_dense_factorization(&f, &matrix);
    return f;
}

/* The arguments of a factorization that changes at column `joint`. */
INLINE int check_jointed(int layout, char uplo, int64_t n, int64_t joint, const scalar *a, int64_t lda) {
    const int bad = check_form(layout, uplo, n);
    if (bad) return bad;
    return joint < 0 || joint > n ? -4 : check_matrix(5, layout, n, n, a, lda);
}

int PUBLIC(potrf_partial)(int layout, char uplo, int64_t n, int64_t k, scalar *a, int64_t lda) {
    call c;
    call_begin(&c);
    factorization f = dense_factorization(layout, uplo, n, a, lda);
    f.stop = k;
    const int bad = check_jointed(layout, uplo, n, k, a, lda);
    return call_end(&c, ROUTINE(potrf_partial), n, bad ? bad : TYPED(factorize)(&c, &f));
}

int PUBLIC(potrf_signed)(int layout, char uplo, int64_t n, int64_t p, scalar *a, int64_t lda) {
    call c;
    call_begin(&c);
    factorization f = dense_factorization(layout, uplo, n, a, lda);
    f.positive = p;
    const int bad = check_jointed(layout, uplo, n, p, a, lda);
    return call_end(&c, ROUTINE(potrf_signed), n, bad ? bad : TYPED(factorize)(&c, &f));
}

int PUBLIC(potrf_gram)(int layout, char uplo, int64_t n, int64_t k, scalar *a, int64_t lda, const scalar *x,
                       int64_t ldx) {
    call c;
    call_begin(&c);
    factorization f = dense_factorization(layout, uplo, n, a, lda);
    f.x = general_view(layout, n, n > 0 ? k : 0, x, ldx);
    const int bad = check_system(layout, uplo, n, k, a, lda, x, ldx);
    return call_end(&c, ROUTINE(potrf_gram), n, bad ? bad : TYPED(factorize)(&c, &f));
}

int PUBLIC(pstrf)(int layout, char uplo, int64_t n, scalar *a, int64_t lda, int *piv, int *rank, real tol) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    int bad = check_triangle(layout, uplo, n, a, lda);
    if (!bad) bad = !piv && n > 0 ? -6 : !rank ? -7 : isnan(tol) ? -8 : 0;
    return call_end(&c, ROUTINE(pstrf), n, bad ? bad : TYPED(pstrf)(&c, &matrix, piv, rank, tol));
}

int PUBLIC(potri)(int layout, char uplo, int64_t n, scalar *l, int64_t ldl) {
    call c;
    call_begin(&c);
    const view factor = triangle_view(layout, uplo, n, l, ldl);
    const int bad = check_triangle(layout, uplo, n, l, ldl);
    return call_end(&c, ROUTINE(potri), n, bad ? bad : TYPED(potri)(&c, &factor));
}

int PUBLIC(pocon)(int layout, char uplo, int64_t n, const scalar *l, int64_t ldl, real anorm, real *rcond) {
    call c;
    call_begin(&c);
    const view factor = triangle_view(layout, uplo, n, l, ldl);
    int bad = check_triangle(layout, uplo, n, l, ldl);
    if (!bad) bad = !(anorm >= 0) ? -6 : !rcond ? -7 : 0;
    return call_end(&c, ROUTINE(pocon), n, bad ? bad : TYPED(pocon)(&c, &factor, anorm, rcond));
}

int PUBLIC(logdet)(int64_t n, const scalar *l, int64_t ldl, real *logdet) {
    call c;
    call_begin(&c);
    const view factor = general_view(TCHOL_COL_MAJOR, n, n, l, ldl);
    int bad = is_order(n) ? check_matrix(2, TCHOL_ROW_MAJOR, n, n, l, ldl) : -1;
    if (!bad && !logdet) bad = -4;
    return call_end(&c, ROUTINE(logdet), n, bad ? bad : TYPED(logdet)(&factor, logdet));
}
