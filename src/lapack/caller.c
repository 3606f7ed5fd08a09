#include "lapack/caller.h"

#include <stdio.h>

/* The program's own, or its LAPACK's, if either is visible. */
extern void xerbla_(const char *name, const void *number, size_t length) __attribute__((weak, visibility("default")));
extern void xerbla_64_(const char *name, const void *number, size_t length)
    __attribute__((weak, visibility("default")));

int report_failure(const char *routine, int result, int bytes) {
    const int64_t number = -result - 1; /* LAPACK has no layout argument */
    char name[8] = "";
    size_t length = 0;
    for (; routine[length]; length++) name[length] = (char)(routine[length] - 'a' + 'A');
    const int32_t narrow = (int32_t)number;
    if (bytes == 8 && xerbla_64_)
        xerbla_64_(name, &number, length);
    else if (xerbla_)
        xerbla_(name, bytes == 8 || __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? (const void *)&number : &narrow,
                length);
    else
        fprintf(stderr, "tchol: argument %d of %s is invalid\n", narrow, name);
    return -narrow;
}

extern void LAPACKE_xerbla(const char *name, int64_t info) __attribute__((weak, visibility("default")));

int report_refusal(const char *routine, int result) {
    char name[24];
    snprintf(name, sizeof name, "LAPACKE_%s_work", routine);
    if (LAPACKE_xerbla)
        LAPACKE_xerbla(name, result);
    else
        fprintf(stderr, "tchol: argument %d of %s is invalid\n", -result, name);
    return result;
}
