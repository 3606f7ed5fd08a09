/* libtchol_lapack: LAPACK's Fortran names, on top of libtchol. This file is compiled for each precision
 * and each way of naming:
 *   plain     dpotrf_            wide        dpotrf_64_          with 64-bit integers
 *   scipy     scipy_dpotrf_      scipywide   scipy_dpotrf_64_    in the wheels of SciPy and NumPy */
#include "algo/unblocked.h"
#include "api/check.h"
#include "lapack/caller.h"

#include <string.h>

#if defined(NAMING_plain)
#define FORTRAN(name) JOIN(JOIN(PRECISION, name), _)
#define WIDTH plain_integer_bytes
#elif defined(NAMING_wide)
#define FORTRAN(name) JOIN(JOIN(PRECISION, name), _64_)
#define WIDTH(...) 8
#elif defined(NAMING_scipy)
#define FORTRAN(name) JOIN(JOIN(JOIN(scipy_, PRECISION), name), _)
#define WIDTH(...) 4
#else
#define FORTRAN(name) JOIN(JOIN(JOIN(scipy_, PRECISION), name), _64_)
#define WIDTH(...) 8
#endif

enum { COLUMNS = TCHOL_COL_MAJOR };

/* A macro, so that the return address is the Fortran name's. */
#define BEGIN_VISIT(v, uplo, n, lda, info)                                                                             \
    begin_visit(v, __builtin_return_address(0), WIDTH(__builtin_return_address(0), uplo, n, lda, info))

/* LAPACK knows no out-of-memory code, so those calls are done again without workspace. */
static NOINLINE int without_workspace(int (*routine)(const view *), char uplo, int64_t n, scalar *a, int64_t lda) {
    const view matrix = triangle_view(COLUMNS, uplo, n, a, lda);
    return routine(&matrix);
}

static int potrf(char uplo, int64_t n, scalar *a, int64_t lda) {
    const int result = PUBLIC(potrf)(COLUMNS, uplo, n, a, lda);
    return result == TCHOL_ERR_MEMORY ? without_workspace(TYPED(unblocked_potrf), uplo, n, a, lda) : result;
}

static int potrs(char uplo, int64_t n, int64_t k, const scalar *l, int64_t ldl, scalar *b, int64_t ldb) {
    const int result = PUBLIC(potrs)(COLUMNS, uplo, n, k, l, ldl, b, ldb);
    if (result != TCHOL_ERR_MEMORY) return result;
    const view factor = triangle_view(COLUMNS, uplo, n, l, ldl);
    for (int64_t j = 0; j < k; j++) TYPED(unblocked_potrs)(&factor, b + j * ldb);
    return 0;
}

static int posv(char uplo, int64_t n, int64_t k, scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    int result = PUBLIC(posv)(COLUMNS, uplo, n, k, a, lda, b, ldb);
    if (result == TCHOL_ERR_MEMORY && !(result = potrf(uplo, n, a, lda))) result = potrs(uplo, n, k, a, lda, b, ldb);
    return result;
}

TCHOL_API void FORTRAN(potrf)(const char *uplo, const void *n, scalar *a, const void *lda, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    const int w = v.width;
    end_visit(&v, ROUTINE(potrf), potrf(*uplo, get_integer(n, w), a, get_integer(lda, w)), info);
}

TCHOL_API void FORTRAN(potrs)(const char *uplo, const void *n, const void *nrhs, const scalar *l, const void *ldl,
                              scalar *b, const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, ldl, info);
    const int w = v.width;
    end_visit(&v, ROUTINE(potrs),
              potrs(*uplo, get_integer(n, w), get_integer(nrhs, w), l, get_integer(ldl, w), b, get_integer(ldb, w)),
              info);
}

TCHOL_API void FORTRAN(posv)(const char *uplo, const void *n, const void *nrhs, scalar *a, const void *lda, scalar *b,
                             const void *ldb, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, n, lda, info);
    const int w = v.width;
    end_visit(&v, ROUTINE(posv),
              posv(*uplo, get_integer(n, w), get_integer(nrhs, w), a, get_integer(lda, w), b, get_integer(ldb, w)),
              info);
}

TCHOL_API void FORTRAN(potri)(const char *uplo, const void *order, scalar *l, const void *leading, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, order, leading, info);
    const int w = v.width;
    const int64_t n = get_integer(order, w), ldl = get_integer(leading, w);
    int result = PUBLIC(potri)(COLUMNS, *uplo, n, l, ldl);
    if (result == TCHOL_ERR_MEMORY) result = without_workspace(TYPED(unblocked_potri), *uplo, n, l, ldl);
    end_visit(&v, ROUTINE(potri), result, info);
}

TCHOL_API void FORTRAN(pstrf)(const char *uplo, const void *order, scalar *a, const void *leading, void *piv,
                              void *rank, const real *tol, UNUSED real *work, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, order, leading, info);
    const int w = v.width;
    const int64_t n = get_integer(order, w), lda = get_integer(leading, w);
    const real tolerance = isnan(*tol) ? 0 : *tol; /* LAPACK accepts NaN, and then stops at no tolerance */
    int found = 0, result = PUBLIC(pstrf)(COLUMNS, *uplo, n, a, lda, piv, &found, tolerance);
    if (result == TCHOL_ERR_MEMORY) {
        const view matrix = triangle_view(COLUMNS, *uplo, n, a, lda);
        found = TYPED(unblocked_pstrf)(&matrix, piv, tolerance);
        result = found < n;
    }
    for (int64_t i = result >= 0 && w == 8 ? n - 1 : -1; i >= 0; i--) { /* widen in place, from the end */
        int narrow;
        memcpy(&narrow, (int *)piv + i, sizeof narrow);
        memcpy((int64_t *)piv + i, &(int64_t){narrow}, sizeof(int64_t));
    }
    if (result >= 0) put_integer(rank, w, found);
    end_visit(&v, ROUTINE(pstrf), result, info);
}

#if IS_DOUBLE
#if IS_COMPLEX
#define MIXED cposv
#define WORK_ARRAYS UNUSED void *work, UNUSED void *swork, UNUSED void *rwork
#else
#define MIXED sposv
#define WORK_ARRAYS UNUSED void *work, UNUSED void *swork
#endif

TCHOL_API void FORTRAN(MIXED)(const char *uplo, const void *order, const void *nrhs, scalar *a, const void *leading_a,
                              const scalar *b, const void *leading_b, scalar *x, const void *leading_x, WORK_ARRAYS,
                              void *iter, void *info) {
    visit v;
    BEGIN_VISIT(&v, uplo, order, leading_a, info);
    const int w = v.width;
    const int64_t n = get_integer(order, w), k = get_integer(nrhs, w), lda = get_integer(leading_a, w);
    const int64_t ldb = get_integer(leading_b, w), ldx = get_integer(leading_x, w);
    int steps = 0, result = PUBLIC(MIXED)(COLUMNS, *uplo, n, k, a, lda, b, ldb, x, ldx, &steps);
    if (result == TCHOL_ERR_MEMORY) {
        for (int64_t j = 0; j < k; j++) memcpy(x + j * ldx, b + j * ldb, (size_t)n * sizeof *x);
        result = posv(*uplo, n, k, a, lda, x, ldx);
        steps = -1;
    }
    put_integer(iter, w, steps);
    end_visit(&v, QUOTE(JOIN(PRECISION, MIXED)), result, info);
}
#endif
