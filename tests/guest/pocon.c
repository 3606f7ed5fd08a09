/* A whole program, to be linked statically or beside a 64-bit BLAS. */
#include "tchol.h"

#include <math.h>
#include <stdio.h>

enum { N = 300 };

/* For diag(1, ..., N) the estimate is exact. */
int main(void) {
    static double a[N * N];
    double rcond = -1;
    for (int i = 0; i < N; i++) a[i + i * N] = i + 1;
    int info = tchol_dpotrf(TCHOL_COL_MAJOR, 'L', N, a, N);
    if (info == 0) info = tchol_dpocon(TCHOL_COL_MAJOR, 'L', N, a, N, N, &rcond);
    printf("info %d, rcond %g\n", info, rcond);
    return !(info == 0 && fabs(rcond * N - 1) < 1e-12);
}
