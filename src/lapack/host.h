/* The LAPACK and BLAS that a caller would have used without tchol. */
#pragma once

#include "base/call.h"

/* The arguments that every routine has. */
typedef struct {
    const char *uplo;
    const void *n, *lda, *info;
} common_arguments;

int find_integer_bytes(const void *address, const common_arguments *arguments);

/* The bytes in an integer, for code at that address that calls one of the plain names. Some 64-bit builds keep
 * those, and one process may hold both kinds. */
INLINE int plain_integer_bytes(const void *address, const char *uplo, const void *n, const void *lda,
                               const void *info) {
    if (((uintptr_t)n | (uintptr_t)lda | (uintptr_t)info) % sizeof(int64_t)) return 4;
    return find_integer_bytes(address, &(common_arguments){uplo, n, lda, info});
}

/* The present thread count of the caller's BLAS, or TCHOL_MAX_THREADS if it has none. */
int host_blas_threads(const lapack_caller *caller);
