/* A module that only hands its arguments on to its LAPACK. Optimized, these are tail calls, which leave
 * no trace of the module on the stack. */
#include "forward.h"

forwarded_potrf dpotrf_;
forwarded_pstrf dpstrf_;

void module_potrf(const char *uplo, void *n, double *a, void *lda, void *info) { dpotrf_(uplo, n, a, lda, info); }

void module_pstrf(const char *uplo, void *n, double *a, void *lda, void *pivots, void *rank, double *tolerance,
                  double *work, void *info) {
    dpstrf_(uplo, n, a, lda, pivots, rank, tolerance, work, info);
}
