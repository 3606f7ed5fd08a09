/* The public routines on a matrix and some columns. */
#include "algo/sweep.h"
#include "api/call.h"
#include "api/check.h"
#include "driver/driver.h"

typedef int algorithm(call *c, const view *a, const view *b);

INLINE int run(algorithm *work, const char *name, int layout, char uplo, int64_t n, int64_t k, const scalar *a,
               int64_t lda, const scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    const view matrix = triangle_view(layout, uplo, n, a, lda), columns = general_view(layout, n, k, b, ldb);
    const int bad = check_system(layout, uplo, n, k, a, lda, b, ldb);
    return call_end(&c, name, n, bad ? bad : work(&c, &matrix, &columns));
}

static int solve_both(call *c, const view *l, const view *b) { return TYPED(trsm)(c, l, b, SWEEP_BOTH_WAYS); }
static int solve_lower(call *c, const view *l, const view *b) { return TYPED(trsm)(c, l, b, SWEEP_FORWARD); }
static int factor_and_solve(call *c, const view *a, const view *b) { return TYPED(posv)(c, a, b, b); }

int PUBLIC(potrs)(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl, scalar *b,
                  int64_t ldb) {
    return run(solve_both, ROUTINE(potrs), layout, uplo, n, nrhs, l, ldl, b, ldb);
}

int PUBLIC(posv)(int layout, char uplo, int64_t n, int64_t nrhs, scalar *a, int64_t lda, scalar *b, int64_t ldb) {
    return run(factor_and_solve, ROUTINE(posv), layout, uplo, n, nrhs, a, lda, b, ldb);
}

int PUBLIC(potrs_signed)(int layout, char uplo, int64_t n, int64_t p, int64_t nrhs, const scalar *l, int64_t ldl,
                         scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    const view factor = triangle_view(layout, uplo, n, l, ldl), columns = general_view(layout, n, nrhs, b, ldb);
    int bad = check_form(layout, uplo, n);
    if (!bad && (p < 0 || p > n)) bad = -4;
    if (!bad && (bad = check_system(layout, uplo, n, nrhs, l, ldl, b, ldb))) bad -= 1;
    return call_end(&c, ROUTINE(potrs_signed), n, bad ? bad : TYPED(potrs_signed)(&c, &factor, p, &columns));
}

int PUBLIC(whiten)(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl, scalar *b,
                   int64_t ldb) {
    return run(solve_lower, ROUTINE(whiten), layout, uplo, n, nrhs, l, ldl, b, ldb);
}

int PUBLIC(correlate)(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl, scalar *b,
                      int64_t ldb) {
    return run(TYPED(trmm), ROUTINE(correlate), layout, uplo, n, nrhs, l, ldl, b, ldb);
}
