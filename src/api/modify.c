/* The public routines that change a factor. */
#include "algo/algo.h"
#include "api/call.h"
#include "api/check.h"

INLINE int modify(const char *name, real sign, int layout, char uplo, int64_t n, int64_t k, scalar *l, int64_t ldl,
                  const scalar *x, int64_t ldx) {
    call c;
    call_begin(&c);
    const view factor = triangle_view(layout, uplo, n, l, ldl), columns = general_view(layout, n, k, x, ldx);
    const int bad = check_system(layout, uplo, n, k, l, ldl, x, ldx);
    return call_end(&c, name, n, bad ? bad : TYPED(update)(&c, &factor, &columns, sign));
}

int PUBLIC(update)(int layout, char uplo, int64_t n, int64_t k, scalar *l, int64_t ldl, const scalar *x, int64_t ldx) {
    return modify(ROUTINE(update), 1, layout, uplo, n, k, l, ldl, x, ldx);
}

int PUBLIC(downdate)(int layout, char uplo, int64_t n, int64_t k, scalar *l, int64_t ldl, const scalar *x,
                     int64_t ldx) {
    return modify(ROUTINE(downdate), -1, layout, uplo, n, k, l, ldl, x, ldx);
}

int PUBLIC(append)(int layout, char uplo, int64_t n, int64_t k, scalar *l, int64_t ldl) {
    call c;
    call_begin(&c);
    int bad = check_form(layout, uplo, n);
    if (!bad) bad = is_order(k) && is_order(n + k) ? check_matrix(5, layout, n + k, n + k, l, ldl) : -4;
    const view factor = triangle_view(layout, uplo, bad ? 0 : n + k, l, ldl);
    return call_end(&c, ROUTINE(append), n, bad ? bad : TYPED(append)(&c, &factor, k));
}

int PUBLIC(delete)(int layout, char uplo, int64_t n, int64_t first, int64_t k, scalar *l, int64_t ldl) {
    call c;
    call_begin(&c);
    const view factor = triangle_view(layout, uplo, n, l, ldl);
    int bad = check_form(layout, uplo, n);
    if (!bad) bad = first < 0 || first > n ? -4 : k < 0 || k > n - first ? -5 : check_matrix(6, layout, n, n, l, ldl);
    return call_end(&c, ROUTINE(delete), n, bad ? bad : TYPED(delete)(&c, &factor, first, k));
}

int PUBLIC(insert)(int layout, char uplo, int64_t n, int64_t first, int64_t k, scalar *l, int64_t ldl, const scalar *x,
                   int64_t ldx) {
    call c;
    call_begin(&c);
    int bad = check_form(layout, uplo, n);
    if (!bad && (first < 0 || first > n)) bad = -4;
    if (!bad) bad = is_order(k) && is_order(n + k) ? check_matrix(6, layout, n + k, n + k, l, ldl) : -5;
    if (!bad) bad = check_matrix(8, layout, n + k, k, x, ldx);
    const int64_t order = bad ? 0 : n + k;
    const view factor = triangle_view(layout, uplo, order, l, ldl), columns = general_view(layout, order, k, x, ldx);
    return call_end(&c, ROUTINE(insert), n, bad ? bad : TYPED(insert)(&c, &factor, first, &columns, !is_lower(uplo)));
}
