/* A peer for the benchmarks: dpotrf_ as "cudaMemcpy, cuSOLVER's potrf, cudaMemcpy". CUSOLVER_PEER says what
 * is copied and timed: `square` (the default), `triangle`, or `device` for cuSOLVER's time alone. */
#include "base/common.h"
#include "tchol.h"

#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* If this is not 0 after a call, the benchmark takes it as that call's time. */
TCHOL_API double tchol_bench_own_seconds;

static void require(unsigned status, const char *what) {
    if (status == 0) return;
    fprintf(stderr, "cuSOLVER peer: %s failed with status %u\n", what, status);
    exit(1);
}

static void *kept(void **memory, size_t *room, size_t bytes) {
    if (bytes <= *room) return *memory;
    require(cudaFree(*memory), "cudaFree");
    require(cudaMalloc(memory, *room = bytes), "cudaMalloc");
    return *memory;
}

/* A triangle goes as strips of columns, each with all of its diagonal block. */
static void move(double *to, const double *from, int64_t n, int64_t ld, bool lower, bool triangle) {
    enum { STRIP = 512 };
    const size_t pitch = (size_t)ld * sizeof *to;
    if (!triangle) require(cudaMemcpy(to, from, (size_t)n * pitch, cudaMemcpyDefault), "cudaMemcpy");
    for (int64_t j = 0; triangle && j < n; j += STRIP) {
        const int64_t width = min(STRIP, n - j), corner = j * ld + (lower ? j : 0), height = lower ? n - j : j + width;
        require(cudaMemcpy2D(to + corner, pitch, from + corner, pitch, (size_t)height * sizeof *to, (size_t)width,
                             cudaMemcpyDefault),
                "cudaMemcpy2D");
    }
}

TCHOL_API void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info) {
    static cusolverDnHandle_t handle;
    static cusolverDnParams_t params;
    static void *memory[3], *host_work;
    static size_t room[3];
    const char *mode = getenv("CUSOLVER_PEER");
    const bool triangle = mode && strcmp(mode, "square") != 0, lower = *uplo == 'L';
    const cublasFillMode_t fill = lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    if (!handle) require(cusolverDnCreate(&handle), "cusolverDnCreate");
    if (!params) require(cusolverDnCreateParams(&params), "cusolverDnCreateParams");
    double *matrix = kept(&memory[0], &room[0], (size_t)*n * (size_t)*lda * sizeof *a);
    int *result = kept(&memory[1], &room[1], sizeof *result);
    size_t device_bytes, host_bytes;
    require(cusolverDnXpotrf_bufferSize(handle, params, fill, *n, CUDA_R_64F, matrix, *lda, CUDA_R_64F, &device_bytes,
                                        &host_bytes),
            "the size query");
    void *work = kept(&memory[2], &room[2], device_bytes + 1);
    free(host_work);
    require(!(host_work = malloc(host_bytes + 1)), "malloc");

    move(matrix, a, *n, *lda, lower, triangle);
    require(cudaDeviceSynchronize(), "the upload");
    const int64_t start = nanoseconds();
    require(cusolverDnXpotrf(handle, params, fill, *n, CUDA_R_64F, matrix, *lda, CUDA_R_64F, work, device_bytes,
                             host_work, host_bytes, result),
            "potrf");
    require(cudaMemcpy(info, result, sizeof *info, cudaMemcpyDefault), "reading info");
    tchol_bench_own_seconds = mode && strcmp(mode, "device") == 0 ? 1e-9 * (double)(nanoseconds() - start) : 0;
    move(a, matrix, *n, *lda, lower, triangle);
}
