/* The one kernel that cuBLAS lacks: potrf of a block that fits in shared memory. */
#pragma once

#include <cuda_runtime_api.h>
#include <stdint.h>

/* The largest order. A block of double complex must fit 48 KiB. */
#define LEAF_ORDER(scalar_bytes) ((scalar_bytes) > 8 ? 48 : 64)

#ifdef __cplusplus
extern "C" {
#endif

/* Entry (i, j) is at a[i down + j along]. */
typedef cudaError_t leaf_launcher(cudaStream_t stream, void *a, int n, int64_t down, int64_t along);
leaf_launcher s_leaf_potrf, d_leaf_potrf, c_leaf_potrf, z_leaf_potrf;

cudaError_t d_leaf_is_loadable(void);

#ifdef __cplusplus
}
#endif
