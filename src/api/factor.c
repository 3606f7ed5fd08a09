/* The public routines that factor a matrix. */
#include "algo/algo.h"
#include "api/call.h"
#include "api/check.h"

int PUBLIC(potrf)(int layout, char uplo, int64_t n, scalar *a, int64_t lda) {
    call c = call_begin();
    const view matrix = triangle_view(layout, uplo, n, a, lda);
    int result = check_form(layout, uplo, n);
    if (!result) result = check_matrix(4, layout, n, n, a, lda);
    if (!result) result = TYPED(potrf)(&c, &matrix);
    return call_end(&c, ROUTINE(potrf), n, result);
}
