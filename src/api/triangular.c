/* The public routines on any triangular matrix. */
#include "algo/algo.h"
#include "api/call.h"
#include "api/stored.h"

INLINE bool is_diag(char diag) { return is_letter(diag, 'N') || is_letter(diag, 'U'); }

int PUBLIC(trtrs)(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const scalar *a, int64_t lda,
                  scalar *b, int64_t ldb) {
    call c;
    call_begin(&c);
    int bad = check_form(layout, uplo, 0);
    if (!bad && !is_letter(trans, 'N') && !is_letter(trans, 'T') && !is_letter(trans, 'C')) bad = -3;
    if (!bad && !is_diag(diag)) bad = -4;
    if (!bad && (bad = check_system(layout, uplo, n, nrhs, a, lda, b, ldb))) bad -= 2;
    storage matrix = triangular_storage(layout, uplo, diag, n, a, lda);
    const bool backward = apply_trans(&matrix, uplo, trans);
    const view columns = general_view(layout, n, nrhs, b, ldb);
    return call_end(&c, ROUTINE(trtrs), n, bad ? bad : TYPED(trtrs)(&c, &matrix, backward, &columns));
}

int PUBLIC(trtri)(int layout, char uplo, char diag, int64_t n, scalar *a, int64_t lda) {
    call c;
    call_begin(&c);
    int bad = check_form(layout, uplo, 0);
    if (!bad && !is_diag(diag)) bad = -3;
    if (!bad && (bad = check_triangle(layout, uplo, n, a, lda))) bad -= 1;
    storage matrix = triangular_storage(layout, uplo, diag, n, a, lda);
    return call_end(&c, ROUTINE(trtri), n, bad ? bad : TYPED(trtri)(&c, &matrix));
}
