/* The mixed-precision solvers. In a file of their own, so that no other call links a second precision. */
#include "api/call.h"
#include "api/check.h"
#include "driver/driver.h"

#if IS_DOUBLE
#if IS_COMPLEX
#define MIXED_POSV zcposv
#else
#define MIXED_POSV dsposv
#endif

int JOIN(tchol_, MIXED_POSV)(int layout, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda, const scalar *b,
                             int64_t ldb, scalar *x, int64_t ldx, int *iter) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    const view given = general_view(layout, n, nrhs, b, ldb), solution = general_view(layout, n, nrhs, x, ldx);
    int bad = check_system(layout, uplo, n, nrhs, a, lda, b, ldb);
    if (!bad) bad = check_matrix(9, layout, n, nrhs, x, ldx);
    if (!bad && !iter) bad = -11;
    return call_end(&c, QUOTE(MIXED_POSV), n, bad ? bad : TYPED(mixed_posv)(&c, &matrix, &given, &solution, iter));
}

/* As those in fortran.c. */
TCHOL_API int JOIN(tchol_fortran_, MIXED_POSV)(int layout, const char *uplo, int64_t n, int64_t nrhs, scalar *a,
                                               int64_t lda, const scalar *b, int64_t ldb, scalar *x, int64_t ldx,
                                               int *iter) {
    return JOIN(tchol_, MIXED_POSV)(layout, *uplo, n, nrhs, a, lda, b, ldb, x, ldx, iter);
}
#endif
