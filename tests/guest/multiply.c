/* The step of a program, or a module, that is linked to a BLAS. */
#include "guest.h"

#include <stdlib.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *, size_t, size_t);

void step_multiply(const char *unused) {
    (void)unused;
    const int n = ORDER;
    double *ones = new_matrix(), *product = new_matrix();
    for (int i = 0; i < n * n; i++) ones[i] = 1, product[i] = -1;
    dgemm_("N", "N", &n, &n, &n, &(double){1}, ones, &n, ones, &n, &(double){0}, product, &n, 1, 1);
    for (int i = 0; i < n * n; i++) require(product[i] == n, "dgemm gave %g, not %d", product[i], n);
    free(ones);
    free(product);
}
