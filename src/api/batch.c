/* The public routines on many matrices. */
#include "algo/algo.h"
#include "api/call.h"
#include "api/check.h"

/* A batch that is argument `position`, followed by its leading dimension and its stride. Matrices that are
 * written must not overlap: they follow one another, or lie side by side within the leading dimension. */
static int check_batch(int position, int layout, int64_t rows, int64_t cols, const scalar *a, int64_t ld,
                       int64_t stride, int64_t count, bool written) {
    const int bad = check_matrix(position, layout, rows, cols, count > 0 ? a : &(scalar){0}, ld);
    if (bad || count <= 1 || rows == 0 || cols == 0) return bad;
    const int64_t runs = layout == TCHOL_ROW_MAJOR ? rows : cols, length = rows + cols - runs;
    if (stride < 0 || !is_addressable(count, stride)) return -position - 2;
    const bool apart = stride >= (runs - 1) * ld + length || (stride >= length && (count - 1) * stride + length <= ld);
    return apart || !written ? 0 : -position - 2;
}

int PUBLIC(potrf_batch)(int layout, char uplo, int64_t n, scalar *a, int64_t lda, int64_t stride, int64_t count,
                        int *info) {
    call c;
    call_begin(&c);
    const batch matrices = {triangle_view(layout, uplo, n, a, lda), stride};
    int bad = check_form(layout, uplo, n);
    if (!bad) bad = check_batch(4, layout, n, n, a, lda, stride, count, true);
    if (!bad) bad = count < 0 ? -7 : count > 0 && !info ? -8 : 0;
    return call_end(&c, ROUTINE(potrf_batch), n, bad ? bad : TYPED(potrf_batch)(&c, &matrices, count, info));
}

int PUBLIC(potrs_batch)(int layout, char uplo, int64_t n, int64_t nrhs, const scalar *l, int64_t ldl, int64_t stride_l,
                        scalar *b, int64_t ldb, int64_t stride_b, int64_t count) {
    call c;
    call_begin(&c);
    const batch factors = {triangle_view(layout, uplo, n, l, ldl), stride_l},
                columns = {general_view(layout, n, nrhs, b, ldb), stride_b};
    int bad = check_form(layout, uplo, n);
    if (!bad)
        bad = nrhs < 0 || !is_addressable(n, nrhs) ? -4 : check_batch(5, layout, n, n, l, ldl, stride_l, count, false);
    if (!bad) bad = check_batch(8, layout, n, nrhs, b, ldb, stride_b, count, true);
    if (!bad && count < 0) bad = -11;
    return call_end(&c, ROUTINE(potrs_batch), n, bad ? bad : TYPED(potrs_batch)(&c, &factors, &columns, count));
}
