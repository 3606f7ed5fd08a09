/* A program that reaches dpotrf only through another of LAPACK's routines. */
#include <stddef.h>

void dsygv_(const int *kind, const char *job, const char *uplo, const int *n, double *a, const int *lda, double *b,
            const int *ldb, double *values, double *work, const int *room, int *info, size_t, size_t);

int main(void) {
    double a = 8, b = 4, value, work[8];
    int one = 1, room = 8, info;
    dsygv_(&one, "N", "L", &one, &a, &one, &b, &one, &value, work, &room, &info, 1, 1);
    return !(info == 0 && value == 2);
}
