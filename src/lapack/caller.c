#include "lapack/caller.h"

#include "base/system.h"

#include <stdio.h>

/* The program's own, or its LAPACK's, if either is visible. */
typedef void error_handler(const char *name, const void *number, size_t length);
WEAK error_handler xerbla_, xerbla_64_;

int report_failure(const char *routine, int result, int bytes) {
    const int64_t number = -result - 1; /* LAPACK has no layout argument */
    char name[8] = "";
    size_t length = 0;
    for (; routine[length]; length++) name[length] = (char)(routine[length] - 'a' + 'A');
    const int32_t narrow = (int32_t)number;
    error_handler *wide = bytes == 8 ? IF_LINKED(xerbla_64_) : NULL, *plain = IF_LINKED(xerbla_);
    if (wide)
        wide(name, &number, length);
    else if (plain)
        plain(name, bytes == 8 || __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? (const void *)&number : &narrow, length);
    else
        fprintf(stderr, "tchol: argument %d of %s is invalid\n", narrow, name);
    return -narrow;
}

WEAK void LAPACKE_xerbla(const char *name, int64_t info);

int report_refusal(const char *routine, int result) {
    char name[24];
    snprintf(name, sizeof name, "LAPACKE_%s_work", routine);
    __typeof__(LAPACKE_xerbla) *handler = IF_LINKED(LAPACKE_xerbla);
    if (handler)
        handler(name, result);
    else
        fprintf(stderr, "tchol: argument %d of %s is invalid\n", -result, name);
    return result;
}
