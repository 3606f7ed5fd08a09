/* The public routines on band, packed and RFP storage. */
#include "api/stored.h"

#include "algo/algo.h"
#include "algo/sweep.h"
#include "algo/unblocked.h"
#include "api/call.h"
#include "driver/driver.h"

typedef int algorithm(call *c, const storage *a, const view *b);

static int factor(call *c, const storage *a, UNUSED const view *b) {
    if (is_tiny_factor(c, order_of(a))) return TYPED(unblocked_potrf)(a);
    if (a->kind == PACKED && TYPED(try_tiny_pptrf)(c, a)) return 0;
    factorization f;
    set_factorization(&f, a);
    return TYPED(factorize)(c, &f);
}

static int solve(call *c, const storage *l, const view *b) {
    if (is_tiny_solve(c, b->rows, b->cols)) return TYPED(unblocked_solve)(l, b, SWEEP_BOTH_WAYS);
    return TYPED(solve)(c, l, b, SWEEP_BOTH_WAYS);
}

static int factor_and_solve(call *c, const storage *a, const view *b) {
    if (!is_tiny_factor(c, b->rows) || !is_tiny_solve(c, b->rows, b->cols)) return TYPED(factor_and_solve)(c, a, b);
    const int bad_pivot = factor(c, a, b);
    return bad_pivot ? bad_pivot : solve(c, a, b);
}

static int invert(call *c, const storage *l, UNUSED const view *b) { return TYPED(potri_stored)(c, l); }

static int on_band(algorithm *work, const char *name, int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs,
                   const scalar *ab, int64_t ldab, scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    int bad = check_band_form(layout, uplo, n, kd);
    if (!bad) bad = check_count(5, n, nrhs);
    if (!bad) bad = check_band(work == factor ? 5 : 6, layout, n, kd, ab, ldab);
    if (!bad && work != factor) bad = check_matrix(8, layout, n, nrhs, b, ldb);
    if (bad) return call_end(&c, name, n, bad);
    const storage matrix = band_storage(layout, uplo, n, kd, ab, ldab);
    const view columns = general_view(layout, n, nrhs, b, ldb);
    return call_end(&c, name, n, work(&c, &matrix, &columns));
}

int PUBLIC(pbtrf)(int layout, char uplo, int64_t n, int64_t kd, scalar *ab, int64_t ldab) {
    return on_band(factor, ROUTINE(pbtrf), layout, uplo, n, kd, 0, ab, ldab, NULL, 0);
}

int PUBLIC(pbtrs)(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const scalar *ab, int64_t ldab, scalar *b,
                  int64_t ldb) {
    return on_band(solve, ROUTINE(pbtrs), layout, uplo, n, kd, nrhs, ab, ldab, b, ldb);
}

int PUBLIC(pbsv)(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, scalar *ab, int64_t ldab, scalar *b,
                 int64_t ldb) {
    return on_band(factor_and_solve, ROUTINE(pbsv), layout, uplo, n, kd, nrhs, ab, ldab, b, ldb);
}

/* The arguments after n, from `position`: the triangle alone, or nrhs, the triangle, B and ldb. */
INLINE int check_rest(int position, bool has_columns, int layout, int64_t n, int64_t nrhs, const scalar *a,
                      const scalar *b, int64_t ldb) {
    if (!has_columns) return !a && n > 0 ? -position : 0;
    if (check_count(position, n, nrhs)) return -position;
    return !a && n > 0 ? -position - 1 : check_matrix(position + 2, layout, n, nrhs, b, ldb);
}

static int on_packed(algorithm *work, const char *name, int layout, char uplo, int64_t n, int64_t nrhs,
                     const scalar *ap, scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    int bad = check_form(layout, uplo, n);
    if (!bad) bad = check_rest(4, work != factor && work != invert, layout, n, nrhs, ap, b, ldb);
    if (bad) return call_end(&c, name, n, bad);
    const storage matrix = packed_storage(layout, uplo, n, ap);
    const view columns = general_view(layout, n, nrhs, b, ldb);
    return call_end(&c, name, n, work(&c, &matrix, &columns));
}

int PUBLIC(pptrf)(int layout, char uplo, int64_t n, scalar *ap) {
    return on_packed(factor, ROUTINE(pptrf), layout, uplo, n, 0, ap, NULL, 0);
}

int PUBLIC(pptrs)(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *ap, scalar *b, int64_t ldb) {
    return on_packed(solve, ROUTINE(pptrs), layout, uplo, n, nrhs, ap, b, ldb);
}

int PUBLIC(ppsv)(int layout, char uplo, int64_t n, int64_t nrhs, scalar *ap, scalar *b, int64_t ldb) {
    return on_packed(factor_and_solve, ROUTINE(ppsv), layout, uplo, n, nrhs, ap, b, ldb);
}

int PUBLIC(pptri)(int layout, char uplo, int64_t n, scalar *ap) {
    return on_packed(invert, ROUTINE(pptri), layout, uplo, n, 0, ap, NULL, 0);
}

static int on_rfp(algorithm *work, const char *name, int layout, char transr, char uplo, int64_t n, int64_t nrhs,
                  const scalar *a, scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    int bad = check_rfp_form(layout, transr, uplo, n);
    if (!bad) bad = check_rest(5, work == solve, layout, n, nrhs, a, b, ldb);
    if (bad) return call_end(&c, name, n, bad);
    const storage matrix = rfp_storage(layout, transr, uplo, n, a);
    const view columns = general_view(layout, n, nrhs, b, ldb);
    return call_end(&c, name, n, work(&c, &matrix, &columns));
}

int PUBLIC(pftrf)(int layout, char transr, char uplo, int64_t n, scalar *a) {
    return on_rfp(factor, ROUTINE(pftrf), layout, transr, uplo, n, 0, a, NULL, 0);
}

int PUBLIC(pftrs)(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const scalar *a, scalar *b,
                  int64_t ldb) {
    return on_rfp(solve, ROUTINE(pftrs), layout, transr, uplo, n, nrhs, a, b, ldb);
}

int PUBLIC(pftri)(int layout, char transr, char uplo, int64_t n, scalar *a) {
    return on_rfp(invert, ROUTINE(pftri), layout, transr, uplo, n, 0, a, NULL, 0);
}
