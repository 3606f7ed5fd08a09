/* The kernel table: the four tile operations, as each set supplies them. A' is the conjugate
 * transpose. Only the lower triangle of a diagonal tile is read or written. */
#pragma once

#include "base/view.h"
#include "kernel/sets.h"

/* A finished tile of L, as other PEs receive it. A native set reads the packed copy, which its own
 * potrf or trsm wrote; OpenBLAS reads the tile where it lies. */
typedef struct {
    view tile;
    real *packed;
} message;

typedef struct {
    tchol_kernels id;

    /* How to cut a matrix when the caller names no Nt. */
    int64_t strip;     /* tiles whose sides are multiples of this need no padding */
    int64_t tile_step; /* and multiples of this fill every register block */
    int64_t max_tile;

    /* The size of a tile's packed copy: a multiple of CACHE_LINE, as its address must be. */
    int64_t (*packed_bytes)(int64_t rows, int64_t cols);

    /* A = L L', for an order up to `tiny`. At an unusual pivot it returns false, with A untouched. */
    int64_t tiny;
    bool (*potrf_tiny)(const view *a);

    /* A = L L', in place. Returns 0, or the index from 1 of the first bad pivot. */
    int64_t (*potrf)(const message *a);
    /* A := A inv(L') */
    void (*trsm)(const message *a, const message *l);
    /* C -= A A' */
    void (*syrk)(const view *c, const message *a);
    /* C -= A B' */
    void (*gemm)(const view *c, const message *a, const message *b);
} kernels;

extern const kernels TYPED(openblas), TYPED(avx512), TYPED(avx2), TYPED(neon), TYPED(portable);

/* The table of a set that kernel_set_usable accepts, for leading dimensions up to ld. */
INLINE const kernels *kernels_of(tchol_kernels set, int64_t ld) {
#if defined(__x86_64__)
    if (set == TCHOL_KERNELS_AVX512) return &TYPED(avx512);
    if (set == TCHOL_KERNELS_AVX2) return &TYPED(avx2);
#elif defined(__aarch64__)
    if (set == TCHOL_KERNELS_NEON) return &TYPED(neon);
#endif
    if (set == TCHOL_KERNELS_OPENBLAS && ld <= INT32_MAX) return &TYPED(openblas); /* its integers are 32 bits */
    return &TYPED(portable);
}
