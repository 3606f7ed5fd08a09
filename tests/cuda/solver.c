/* The stand-in's libcusolver: dpotrf on the default stream, for a rehearsal of the benchmark. */
#include "card.h"

#include <cusolverDn.h>

enum { WORKSPACE = 1000 };

/* Not dpotrf_, which is the name that the benchmark's peer itself has. */
void dpotf2_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t uplo_length);

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *created) {
    *created = (cusolverDnHandle_t)current_context();
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t *created) {
    *created = (cusolverDnParams_t)current_context();
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t params,
                                             UNUSED cublasFillMode_t fill, int64_t n, cudaDataType type, const void *a,
                                             int64_t lda, cudaDataType compute_type, size_t *device_bytes,
                                             size_t *host_bytes) {
    *device_bytes = *host_bytes = WORKSPACE;
    if (breaks((context *)handle == current_context() && params, "cuSOLVER needs a handle of the current context") ||
        breaks(type == CUDA_R_64F && compute_type == type, "the stand-in's cuSOLVER has only double") ||
        breaks(is_device_matrix(a, n, n, lda, sizeof(double)), "the matrix must lie in device memory"))
        return CUSOLVER_STATUS_INVALID_VALUE;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t params, cublasFillMode_t fill,
                                  int64_t n, cudaDataType type, void *a, int64_t lda, cudaDataType compute_type,
                                  void *device_work, size_t device_bytes, void *host_work, size_t host_bytes,
                                  int *info) {
    size_t on_device, on_host;
    if (cusolverDnXpotrf_bufferSize(handle, params, fill, n, type, a, lda, compute_type, &on_device, &on_host) ||
        breaks(device_bytes >= on_device && is_on_device(device_work, WORKSPACE) && host_bytes >= on_host && host_work,
               "cuSOLVER needs the workspaces that it asked for") ||
        breaks(is_on_device(info, sizeof *info), "info must lie in device memory"))
        return CUSOLVER_STATUS_INVALID_VALUE;
    dpotf2_(fill == CUBLAS_FILL_MODE_LOWER ? "L" : "U", &(int){(int)n}, a, &(int){(int)lda}, info, 1);
    return CUSOLVER_STATUS_SUCCESS;
}
