/* libtchol_cuda: the device interface on the CUDA runtime. Its operations are in operations.c. */
#include "gpu/cuda/backend.h"

#include "gpu/cuda/context.h"
#include "gpu/cuda/link.h"

#include <ctype.h>
#include <stdio.h>

enum { BLAS_WORKSPACE = 32 << 20 }; /* what cuBLAS asks for on Hopper */

cuda_state cuda;
static int device = -1;
static device_fault first_fault;
static void *workspaces[COMPUTING_STREAMS];

/* The runtime keeps its last error, which a later kernel launch would be blamed for. */
bool cuda_succeeded(cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();
    return status == cudaSuccess;
}

bool cuda_ok(cudaError_t status) {
    if (status != cudaSuccess && !first_fault.name)
        first_fault = (device_fault){cudaGetErrorName(status), status == cudaErrorMemoryAllocation};
    return cuda_succeeded(status);
}

bool blas_ok(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS && !first_fault.name)
        first_fault = (device_fault){cublasGetStatusName(status), status == CUBLAS_STATUS_ALLOC_FAILED};
    return status == CUBLAS_STATUS_SUCCESS;
}

static device_fault fault(void) { return first_fault.name ? first_fault : (device_fault){"unknown", false}; }

static double attribute(enum cudaDeviceAttr which, bool *ok) {
    int value = 0;
    *ok = *ok && cuda_ok(cudaDeviceGetAttribute(&value, which, device));
    return value;
}

static bool read_facts(device_facts *facts) {
    struct cudaDeviceProp card;
    char bus[32] = "", folder[64];
    bool ok =
        cuda_ok(cudaGetDeviceProperties(&card, device)) && cuda_ok(cudaDeviceGetPCIBusId(bus, sizeof bus, device));
    if (!ok) return false;
    snprintf(facts->name, sizeof facts->name, "%.127s", card.name);
    for (char *letter = bus; *letter; letter++) *letter = (char)tolower(*letter);

    const double lanes = card.major > 8 || (card.major == 8 && card.minor > 0) ? 128 : 64;
    const double ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, &ok);
    const double tensor_cores = ratio <= 2 && (card.major == 8 || card.major == 9) ? 2 : 1; /* they multiply doubles */
    facts->single_flops = 0.8 * 2 * lanes * card.multiProcessorCount * 1e3 * attribute(cudaDevAttrClockRate, &ok);
    facts->double_flops = facts->single_flops * tensor_cores / (ratio > 1 ? ratio : 1);
    facts->memory_rate = 0.8 * 2e3 * attribute(cudaDevAttrMemoryClockRate, &ok) * card.memoryBusWidth / 8;
    if (facts->memory_rate <= 0) facts->memory_rate = 200e9;
    snprintf(folder, sizeof folder, "/sys/bus/pci/devices/%s", bus);
    facts->link_rate = link_rate(folder, card.major >= 9 ? 32 : 16);
    facts->multiprocessors = card.multiProcessorCount;
    facts->latency = 8e-6;
    facts->piece_bytes = 4 << 20;
    return ok && facts->single_flops > 0;
}

static bool enter(void) { return context_enter(device); }

/* Takes the calling thread's current device. Streams belong to the context that is current, so it enters first. */
static bool open_device(device_facts *facts) {
    int lowest = 0, highest = 0;
    first_fault = (device_fault){0};
    bool ok = driver_load() && cuda_ok(cudaGetDevice(&device)) && enter() && read_facts(facts) &&
              cuda_ok(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    for (device_stream s = 0; s < STREAMS && ok; s++)
        ok = cuda_ok(cudaStreamCreateWithPriority(&cuda.streams[s], cudaStreamNonBlocking,
                                                  s == STREAM_PANEL ? highest : lowest));
    for (int s = 0; s < COMPUTING_STREAMS && ok; s++) /* setting the stream resets the workspace, so that comes last */
        ok = blas_ok(cublasCreate(&cuda.handles[s])) && blas_ok(cublasSetStream(cuda.handles[s], cuda.streams[s])) &&
             cuda_ok(cudaMalloc(&workspaces[s], BLAS_WORKSPACE)) &&
             blas_ok(cublasSetWorkspace(cuda.handles[s], workspaces[s], BLAS_WORKSPACE));
    return ok && cuda_ok(d_leaf_is_loadable()); /* a card that our kernels were not built for is no usable GPU */
}

/* Nothing can be done about a failure here, or in the other functions that give things back. */
static void close_device(void) {
    for (int s = 0; s < COMPUTING_STREAMS; s++) {
        if (cuda.handles[s]) cublasDestroy(cuda.handles[s]);
        if (workspaces[s]) cuda_ok(cudaFree(workspaces[s]));
        workspaces[s] = NULL;
    }
    for (int s = 0; s < STREAMS; s++)
        if (cuda.streams[s]) cuda_ok(cudaStreamDestroy(cuda.streams[s]));
    cuda = (cuda_state){0};
}

static bool available(int64_t *bytes) {
    size_t unused = 0, total = 0;
    const bool ok = cuda_ok(cudaMemGetInfo(&unused, &total));
    *bytes = (int64_t)unused;
    return ok;
}

static void *allocate(int64_t bytes, bool pinned) {
    void *memory = NULL;
    const cudaError_t status = pinned ? cudaMallocHost(&memory, (size_t)bytes) : cudaMalloc(&memory, (size_t)bytes);
    return cuda_succeeded(status) ? memory : NULL;
}

static void release(void *memory, bool pinned) { cuda_ok(pinned ? cudaFreeHost(memory) : cudaFree(memory)); }

static bool create_event(device_event *event, bool timed) {
    cudaEvent_t created = NULL;
    const bool ok = cuda_ok(cudaEventCreateWithFlags(&created, timed ? cudaEventDefault : cudaEventDisableTiming));
    *event = ok ? created : NULL;
    return ok;
}

static void destroy_event(device_event event) { cuda_ok(cudaEventDestroy(event)); }
static bool record(device_event event, device_stream s) { return cuda_ok(cudaEventRecord(event, cuda.streams[s])); }
static bool wait_for(device_stream s, device_event event) {
    return cuda_ok(cudaStreamWaitEvent(cuda.streams[s], event, 0));
}
static bool synchronize(device_stream s) { return cuda_ok(cudaStreamSynchronize(cuda.streams[s])); }

static bool query(device_event event, bool *done) {
    const cudaError_t status = cudaEventQuery(event);
    *done = cuda_succeeded(status);
    return status == cudaErrorNotReady || cuda_ok(status);
}

static bool elapsed(device_event from, device_event to, double *seconds) {
    float milliseconds = 0;
    const bool ok = cuda_ok(cudaEventElapsedTime(&milliseconds, from, to));
    *seconds = milliseconds * 1e-3;
    return ok;
}

static bool copy(device_stream s, char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t bytes,
                 int64_t runs) {
    const enum cudaMemcpyKind kind = goes_up(s) ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    if (max(to_pitch, from_pitch) <= INT32_MAX) /* the limit of a 2D copy */
        return cuda_ok(cudaMemcpy2DAsync(to, (size_t)to_pitch, from, (size_t)from_pitch, (size_t)bytes, (size_t)runs,
                                         kind, cuda.streams[s]));
    bool ok = true;
    for (int64_t r = 0; r < runs && ok; r++)
        ok = cuda_ok(cudaMemcpyAsync(to + r * to_pitch, from + r * from_pitch, (size_t)bytes, kind, cuda.streams[s]));
    return ok;
}

static const cuda_operations *operations(const device_matrix *a) {
    return a->precision == 's'   ? &s_operations
           : a->precision == 'd' ? &d_operations
           : a->precision == 'c' ? &c_operations
                                 : &z_operations;
}

static bool potrf(device_stream s, const device_matrix *a) { return operations(a)->potrf(s, a); }
static bool trsm(device_stream s, const device_matrix *a, const device_matrix *l) {
    return operations(a)->trsm(s, a, l);
}
static bool syrk(device_stream s, const device_matrix *c, const device_matrix *a) {
    return operations(a)->syrk(s, c, a);
}
static bool gemm(device_stream s, const device_matrix *c, const device_matrix *a, const device_matrix *b) {
    return operations(a)->gemm(s, c, a, b);
}

const device_api tchol_cuda_device = {
    .abi = DEVICE_ABI,
    .open = open_device,
    .close = close_device,
    .enter = enter,
    .leave = context_leave,
    .fault = fault,
    .available = available,
    .allocate = allocate,
    .release = release,
    .is_pinned = is_pinned,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record = record,
    .wait = wait_for,
    .query = query,
    .elapsed = elapsed,
    .synchronize = synchronize,
    .copy = copy,
    .potrf = potrf,
    .trsm = trsm,
    .syrk = syrk,
    .gemm = gemm,
};
