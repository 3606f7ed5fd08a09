/* What the parts of libtchol_cuda share. libtchol lets one caller in at a time. */
#pragma once

#include "gpu/cuda/leaf.h"
#include "gpu/device.h"

#include <cublas_v2.h>

enum { COMPUTING_STREAMS = STREAM_TRAILING + 1 };

typedef struct {
    cudaStream_t streams[STREAMS];
    cublasHandle_t handles[COMPUTING_STREAMS]; /* one for each stream */
} cuda_state;

extern cuda_state cuda;

/* True for success. The last two also keep the first fault, for the verbose line. */
bool cuda_succeeded(cudaError_t status);
bool cuda_ok(cudaError_t status);
bool blas_ok(cublasStatus_t status);

typedef struct {
    __typeof__(tchol_cuda_device.potrf) potrf;
    __typeof__(tchol_cuda_device.trsm) trsm;
    __typeof__(tchol_cuda_device.syrk) syrk;
    __typeof__(tchol_cuda_device.gemm) gemm;
} cuda_operations;

extern const cuda_operations s_operations, d_operations, c_operations, z_operations;
