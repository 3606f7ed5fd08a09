/* Tests the stand-in itself: of each pair of calls, it must take the first and refuse the second. */
#include "card.h"

#include <cublas_v2.h>
#include <cuda.h>
#include <stdio.h>

CUresult cuCtxCreate_v2(CUcontext *created, unsigned flags, CUdevice device);

static int failures;

static void expect(int right, int wrong, const char *misuse) {
    if (right == 0 && wrong != 0) return;
    printf("%s: the right call gave %d, and the wrong one %d\n", misuse, right, wrong);
    failures++;
}

static cudaStream_t queue;
static cublasHandle_t handle;

static int upload(void *to, size_t to_pitch, const void *from, size_t width, size_t height) {
    return cudaMemcpy2DAsync(to, to_pitch, from, 64, width, height, cudaMemcpyHostToDevice, queue);
}

static int syrk(const double *a, int64_t lda, double *c, int64_t ldc) {
    return cublasDsyrk_64(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, 4, 4, &(double){1}, a, lda, &(double){1}, c,
                          ldc);
}

int main(void) {
    static double host[4][32]; /* the first two are registered, apart */
    double *device;
    cudaEvent_t ours, theirs;
    stand_in.quiet = true;
    cudaMalloc((void **)&device, sizeof host[0]);
    cudaHostRegister(host[0], sizeof host[0], 0);
    cudaHostRegister(host[1], sizeof host[1], 0);
    cudaStreamCreateWithPriority(&queue, cudaStreamNonBlocking, 0);
    cudaEventCreateWithFlags(&ours, cudaEventDisableTiming);
    cublasCreate(&handle);
    cublasSetStream(handle, queue);

    const int copied = upload(device, 64, host[0], 64, 4), multiplied = syrk(device, 4, device + 16, 4);
    expect(copied, upload(device + 1, 64, host[0], 64, 4), "a copy past the end");
    expect(copied, upload(device, 56, host[0], 64, 4), "a pitch below the width");
    expect(copied, upload(device, 1UL << 31, host[0], 64, 1), "a pitch of 2^31");
    expect(copied, upload(host[1], 64, host[0], 64, 4), "host memory as the device's");
    expect(copied, upload(device, 64, device, 64, 4), "device memory as the host's");
    expect(copied, upload(device, 64, host[0] + 8, 64, 4), "two registrations");
    expect(copied, upload(device, 64, host[1] + 8, 64, 4), "memory that is pinned in part");
    expect(copied, upload(device, 64, host[2], 64, 4), "pageable memory");
    expect(multiplied, syrk(device, 3, device + 16, 4), "a short leading dimension");
    expect(multiplied, syrk(device, 4, device + 16, 5), "an operand past the end");
    expect(multiplied, syrk(host[0], 4, device + 16, 4), "an operand on the host");

    const int recorded = cudaEventRecord(ours, queue);
    expect(cudaStreamSynchronize(queue), cudaEventElapsedTime(&(float){0}, ours, ours), "an event without timing");
    cuCtxCreate_v2(&(CUcontext){NULL}, 0, 0);
    cudaEventCreateWithFlags(&theirs, cudaEventDisableTiming);
    expect(recorded, cudaEventRecord(theirs, queue), "an event of another context");
    expect(multiplied, syrk(device, 4, device + 16, 4), "a handle of another context");
    return failures != 0;
}
