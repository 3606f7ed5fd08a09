/* The stand-in's libcublas: handles. */
#include "blas.h"

#include <stdlib.h>

const char *cublasGetStatusName(cublasStatus_t status) {
    switch (status) {
    case CUBLAS_STATUS_ALLOC_FAILED: return "CUBLAS_STATUS_ALLOC_FAILED";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    default: return "CUBLAS_STATUS_EXECUTION_FAILED";
    }
}

cublasStatus_t cublasCreate(cublasHandle_t *created) {
    if (!begin_call()) return CUBLAS_STATUS_NOT_INITIALIZED;
    *created = malloc(sizeof **created);
    **created = (struct cublasContext){current_context(), NULL};
    stand_in.objects++;
    stand_in.handles++;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    run_everything();
    free(handle);
    stand_in.objects--;
    return begin_call() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t s) {
    if (!begin_call()) return CUBLAS_STATUS_EXECUTION_FAILED;
    handle->stream = s;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(UNUSED cublasHandle_t handle, void *memory, size_t bytes) {
    if (!begin_call()) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (breaks((uintptr_t)memory % 256 == 0 && is_on_device(memory, (int64_t)bytes),
               "a workspace must be device memory, aligned to 256 bytes"))
        return CUBLAS_STATUS_INVALID_VALUE;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t begin_operation(cublasHandle_t handle) {
    if (!begin_call()) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (breaks(handle->owner == current_context() && stream_context(handle->stream) == handle->owner,
               "a handle and its stream must be of the current context"))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    return stand_in.memory - stand_in.in_use < stand_in.blas_needs ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
