/* What a Fortran caller expects: integers of its own width, and a call to xerbla for a bad argument. */
#pragma once

#include "base/common.h"
#include "tchol.h"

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

/* Reports one of tchol's negative results, and returns `info` for it. `routine` is in lower case. */
int report_failure(const char *routine, int result, int bytes);

/* LAPACK has no code for a missing GPU either, so there `cuda` means the CPU for the length of a call. */
INLINE bool avoid_missing_gpu(void) {
    return UNLIKELY(tchol_get_device() == TCHOL_DEVICE_CUDA) && !tchol_gpu_name() &&
           tchol_set_device(TCHOL_DEVICE_CPU) == 0;
}

INLINE void restore_device(bool avoided) {
    if (avoided) tchol_set_device(TCHOL_DEVICE_CUDA);
}
