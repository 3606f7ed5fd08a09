/* Compiled for each precision, with REAL, PARTS, KERNEL and LAUNCHER defined. */
#include "gpu/cuda/leaf_kernel.h"

cudaError_t LAUNCHER(cudaStream_t stream, void *a, int n, int64_t down, int64_t along) {
    void *arguments[] = {&a, &n, &down, &along};
    return cudaLaunchKernel((const void *)KERNEL, dim3(1), dim3(SIDE, SIDE), arguments, 0, stream);
}

#ifdef PRECISION_d
cudaError_t d_leaf_is_loadable(void) {
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, (const void *)KERNEL);
}
#endif
