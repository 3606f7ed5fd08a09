/* The table of one native kernel set. */
#include "kernel/native/native.h"

static int64_t packed_bytes(int64_t rows, int64_t cols) {
    const int64_t pivots = (cols + 1) * SVEC_REALS; /* what potrf leaves for trsm */
    return round_up(((rows + padding(rows)) / LANES * strip_stride(cols) + pivots) * (int64_t)sizeof(real), CACHE_LINE);
}

const kernels NATIVE() = {
    .id = ISA_ID,
    .strip = LANES,
    .tile_step = STRIPS * LANES,
    .max_tile = sizeof(scalar) == 4   ? 288
                : sizeof(scalar) == 8 ? 192
                                      : 144, /* about 300 KiB, to stay in L2 */
    .packed_bytes = packed_bytes,
    .tiny = TINY,
    .potrf_tiny = NATIVE(_potrf_tiny),
    .potrf = NATIVE(_potrf),
    .trsm = NATIVE(_trsm),
    .syrk = NATIVE(_syrk),
    .gemm = NATIVE(_gemm),
};
