/* A module with libtchol.a inside it. */
#include "tchol.h"

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info) {
    *info = tchol_dpotrf(TCHOL_COL_MAJOR, *uplo, *n, a, *lda);
}
