/* The table of one native kernel set. */
#include "kernel/native/native.h"

static int64_t packed_bytes(int64_t rows, int64_t cols) {
    const int64_t strips = (rows + padding(rows)) / LANES, flags = (cols + padding(cols)) / COLS;
    return round_up(strips * strip_stride(cols) * (int64_t)sizeof(real) + flags, CACHE_LINE);
}

static message rows_of(const message *m, range rows) {
    const padded whole = pad_message(m);
    const int64_t top = (whole.top + rows.first) & -LANES;
    return (message){packed_at(&whole, top, whole.left), length_of(rows), m->cols, m->shape, top, NULL};
}

const kernels NATIVE() = {
    .id = ISA_ID,
    .strip = LANES,
    .tile_step = STRIPS * LANES,
    .max_tile = sizeof(scalar) == 4   ? 288
                : sizeof(scalar) == 8 ? 192
                                      : 144, /* about 300 KiB, to stay in L2 */
    .packed_bytes = packed_bytes,
    .rows_of = rows_of,
    .tiny = TINY_ORDER,
    .potrf_tiny = NATIVE(_potrf_tiny),
    .potrf = NATIVE(_potrf),
#if IS_COMPLEX && IS_DOUBLE
    .potrf_folded = NATIVE(_potrf_folded),
#endif
    .trsm = NATIVE(_trsm),
    .syrk = NATIVE(_syrk),
    .gemm = NATIVE(_gemm),
    .gemm_lower = NATIVE(_gemm_lower),
    .pack = NATIVE(_pack),
    .pack_divisor = NATIVE(_pack_divisor),
    .invert = NATIVE(_invert),
    .unpack = NATIVE(_unpack),
    .trsm_bundle = NATIVE(_trsm_bundle),
    .trmm_bundle = NATIVE(_trmm_bundle),
    .pbtrf_narrow = NATIVE(_pbtrf_narrow),
    .pbtrf_columns = NATIVE(_pbtrf_columns),
    .recent_bytes = NATIVE(_recent_bytes),
    .tbsm_narrow = NATIVE(_tbsm_narrow),
    .trsv_runs = NATIVE(_trsv_runs),
    .few_vectors = STRIPS * LANES > 16 ? STRIPS *LANES : 16,
    .gemv = NATIVE(_gemv),
    .trsv = NATIVE(_trsv),
    .trmv = NATIVE(_trmv),
    .pivot_column = NATIVE(_pivot_column),
#if HAS_CHEAP_PRODUCTS
    .cheap_bytes = NATIVE(_cheap_bytes),
    .cheapen = NATIVE(_cheapen),
    .cheap_share = NATIVE(_cheap_share),
#endif
    .reflect = NATIVE(_reflect),
    .reflector_bytes = NATIVE(_reflector_bytes),
    .squares_are_finite = NATIVE(_squares_are_finite),
    .rotation_bytes = NATIVE(_rotation_bytes),
    .make_rotations = NATIVE(_make_rotations),
    .rotate = NATIVE(_rotate),
    .rank_one_tiny = NATIVE(_rank_one_tiny),
    .copy_transposing = NATIVE(_copy_transposing),
    .batch_order = LANES_ORDER,
    .lanes_bytes = NATIVE(_lanes_bytes),
    .potrf_lanes = NATIVE(_potrf_lanes),
    .potrs_lanes = NATIVE(_potrs_lanes),
};
