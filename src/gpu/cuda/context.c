#include "gpu/cuda/context.h"

#include "gpu/cuda/backend.h"

#include <cuda.h>
#include <dlfcn.h>

static struct {
    __typeof__(cuCtxGetCurrent) *get_context;
    __typeof__(cuCtxSetCurrent) *set_context;
    __typeof__(cuPointerGetAttribute) *pointer_attribute;
} driver;

static struct {
    bool is_saved, has_other_device;
    int device;
    CUcontext context;
} caller;

/* It is not linked, since a machine that only builds has none. */
bool driver_load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) return false;
    driver.get_context = (__typeof__(driver.get_context))dlsym(library, "cuCtxGetCurrent");
    driver.set_context = (__typeof__(driver.set_context))dlsym(library, "cuCtxSetCurrent");
    driver.pointer_attribute = (__typeof__(driver.pointer_attribute))dlsym(library, "cuPointerGetAttribute");
    return driver.get_context && driver.set_context && driver.pointer_attribute;
}

bool context_enter(int device) {
    caller.is_saved = cuda_ok(cudaGetDevice(&caller.device)) && driver.get_context(&caller.context) == CUDA_SUCCESS;
    caller.has_other_device = caller.device != device;
    return caller.is_saved && cuda_ok(cudaSetDevice(device));
}

/* A thread's device is that of its context. Only one without a context needs the runtime told. */
void context_leave(void) {
    if (!caller.is_saved) return;
    if (!caller.context && caller.has_other_device) cuda_ok(cudaSetDevice(caller.device));
    driver.set_context(caller.context);
    caller.is_saved = false;
}

static bool find_pinned_buffer(const char *host, unsigned long long *id) {
    struct cudaPointerAttributes found;
    return cuda_succeeded(cudaPointerGetAttributes(&found, host)) && found.type == cudaMemoryTypeHost &&
           driver.pointer_attribute(id, CU_POINTER_ATTRIBUTE_BUFFER_ID, (CUdeviceptr)host) == CUDA_SUCCESS;
}

bool is_pinned(const void *host, int64_t bytes) {
    unsigned long long first = 0, last = 0;
    return find_pinned_buffer(host, &first) && find_pinned_buffer((const char *)host + bytes - 1, &last) &&
           first == last;
}
