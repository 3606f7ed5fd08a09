/* What a Fortran caller expects: integers of its own width, and a call to xerbla for a bad argument. */
#pragma once

#include "base/common.h"

/* The bytes in an integer of the program's own LAPACK, if that has LAPACK's plain names; else 4. */
int plain_integer_bytes(void);

INLINE int64_t get_integer(const void *from, int bytes) {
    return bytes == 8 ? *(const int64_t *)from : *(const int32_t *)from;
}

INLINE void put_integer(void *to, int bytes, int64_t value) {
    if (bytes == 8)
        *(int64_t *)to = value;
    else
        *(int32_t *)to = (int32_t)value;
}

/* `routine` is in lower case. */
void report_bad_argument(const char *routine, int64_t number, int bytes);
