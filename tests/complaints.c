/* The program exports these, so that the drop-in, LAPACK and LAPACKE neither print nor stop. */
#include "harness.h"

char last_complaint[48];

TCHOL_API void xerbla_(const char *name, const int *number, size_t length) {
    snprintf(last_complaint, sizeof last_complaint, "%.*s %d", (int)length, name, *number);
}

TCHOL_API void LAPACKE_xerbla(const char *name, int info) {
    snprintf(last_complaint, sizeof last_complaint, "%s %d", name, info);
}
