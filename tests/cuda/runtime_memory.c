/* The stand-in's libcudart: allocations and copies. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Fresh memory is all NaN. But cuBLAS's workspaces are made thousands of times, and never touched. */
enum { UNFILLED_FROM = 32 << 20 };

static cudaError_t allocate(void **memory, size_t bytes, memory_kind kind, bool has_room) {
    if (!begin_call()) return faulted();
    if (!has_room) return with_status(cudaErrorMemoryAllocation);
    if (bytes >= UNFILLED_FROM)
        *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    else if (posix_memalign(memory, 256, bytes) == 0)
        memset(*memory, 0xff, bytes);
    else
        *memory = MAP_FAILED;
    if (*memory == MAP_FAILED) return with_status(cudaErrorMemoryAllocation);
    region_add(*memory, (int64_t)bytes, kind);
    return cudaSuccess;
}

/* As in CUDA, it waits for the device. */
static cudaError_t release(void *memory, memory_kind kind) {
    if (!memory) return cudaSuccess;
    run_everything();
    const int64_t bytes = region_remove(memory, kind);
    if (breaks(bytes > 0, "no memory of that kind starts there")) return invalid();
    if (kind != REGISTERED && bytes >= UNFILLED_FROM) munmap(memory, bytes);
    if (kind != REGISTERED && bytes < UNFILLED_FROM) free(memory);
    return end_call();
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return allocate(memory, bytes, ON_DEVICE, (int64_t)bytes <= stand_in.memory - stand_in.hidden - stand_in.in_use);
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    return allocate(memory, bytes, PINNED, !stand_in.cannot_pin);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, UNUSED unsigned flags) {
    if (!begin_call()) return faulted();
    if (breaks(!region_touching(memory, (int64_t)bytes), "registrations may not overlap"))
        return with_status(cudaErrorHostMemoryAlreadyRegistered);
    region_add(memory, (int64_t)bytes, REGISTERED);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) { return release(memory, ON_DEVICE); }
cudaError_t cudaFreeHost(void *memory) { return release(memory, PINNED); }
cudaError_t cudaHostUnregister(void *memory) { return release(memory, REGISTERED); }

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total) {
    *unused = stand_in.memory - stand_in.in_use;
    *total = stand_in.memory;
    return end_call();
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *found, const void *pointer) {
    if (!begin_call()) return faulted();
    const region *r = region_holding(pointer, 1);
    *found = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
    if (r) found->type = r->kind == ON_DEVICE ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
    return cudaSuccess;
}

typedef struct {
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, width, height;
} rectangle;

static void move(const void *arguments) {
    const rectangle *r = arguments;
    for (size_t i = 0; i < r->height; i++) memcpy(r->to + i * r->to_pitch, r->from + i * r->from_pitch, r->width);
}

static void tear(const void *arguments) {
    const rectangle *r = arguments;
    for (size_t i = 0; i < r->height; i++) memset(r->to + i * r->to_pitch, 0x3f, r->width / 2);
}

/* Without a stream it is synchronous. With one, pageable memory would block the host, which is refused as well. */
static cudaError_t copy(rectangle r, enum cudaMemcpyKind kind, cudaStream_t s) {
    if (!begin_call()) return faulted();
    if (r.width == 0 || r.height == 0) return cudaSuccess;
    const bool up = kind == cudaMemcpyDefault ? is_on_device(r.to, 1) : kind == cudaMemcpyHostToDevice;
    const int64_t to_bytes = (int64_t)((r.height - 1) * r.to_pitch + r.width);
    const int64_t from_bytes = (int64_t)((r.height - 1) * r.from_pitch + r.width);
    const char *host = up ? r.from : r.to;
    const int64_t host_bytes = up ? from_bytes : to_bytes;
    const region *pinned = region_holding(host, host_bytes);
    if (breaks(up ? is_on_device(r.to, to_bytes) : is_on_device(r.from, from_bytes),
               "a copy leaves its device memory") ||
        breaks(!pinned || pinned->kind != ON_DEVICE, "the host's side of a copy is on the device") ||
        breaks(pinned || !region_touching(host, host_bytes), "a copy spans memory that is pinned in part or apart") ||
        breaks(pinned || !s, "an asynchronous copy needs pinned memory"))
        return invalid();
    if (s && breaks(stream_context(s), "the stream is not alive")) return bad_handle();
    stand_in.direct_copies += pinned && pinned->kind == REGISTERED;
    if (s)
        stream_add(s, move, tear, &r, sizeof r);
    else
        move(&r);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t s) {
    return copy((rectangle){to, from, bytes, bytes, bytes, 1}, kind, s);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t s) {
    if (breaks(width <= to_pitch && width <= from_pitch && to_pitch <= INT32_MAX && from_pitch <= INT32_MAX,
               "a pitch must be from the width to 2^31 - 1"))
        return with_status(cudaErrorInvalidPitchValue);
    return copy((rectangle){to, from, to_pitch, from_pitch, width, height}, kind, s);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return cudaMemcpyAsync(to, from, bytes, kind, NULL);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, NULL);
}
