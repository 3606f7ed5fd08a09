/* The stand-in's libcudart: kernels. The code that nvcc adds registers each by name as its library is loaded. */
#include "block.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { KERNELS = 4 };
static const leaf_kernel *const kernels[KERNELS] = {&s_leaf, &d_leaf, &c_leaf, &z_leaf};
static const void *addresses[KERNELS];

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void **__cudaRegisterFatBinary(UNUSED void *code) {
    static void *module;
    return &module;
}

void __cudaRegisterFatBinaryEnd(UNUSED void **module) {}
void __cudaUnregisterFatBinary(UNUSED void **module) {}
char __cudaInitModule(UNUSED void **module) { return 1; }

void __cudaRegisterFunction(UNUSED void **module, const char *address, UNUSED char *symbol, const char *name, ...) {
    for (int i = 0; i < KERNELS; i++)
        if (strstr(name, kernels[i]->name)) addresses[i] = address;
}

/* nvcc's code for <<< >>> must link, though tchol never launches that way. */
void __cudaPopCallConfiguration(void) { abort(); }
void __cudaGetKernel(void) { abort(); }
void __cudaLaunchKernel(void) { abort(); }
/* NOLINTEND(bugprone-reserved-identifier) */

static const leaf_kernel *kernel_at(const void *address) {
    for (int i = 0; i < KERNELS; i++)
        if (addresses[i] == address) return kernels[i];
    refuse("no such kernel was registered");
    return NULL;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *found, const void *address) {
    if (!begin_call()) return faulted();
    *found = (struct cudaFuncAttributes){0};
    return kernel_at(address) ? cudaSuccess : with_status(cudaErrorInvalidDeviceFunction);
}

typedef struct {
    const leaf_kernel *kernel;
    dim3 shape;
    leaf_arguments arguments;
} launch;

static void run(const void *arguments) {
    const launch *l = arguments;
    breaks(block_run(l->shape, l->kernel->run, &l->arguments), "every thread of a block must reach each barrier");
}

cudaError_t cudaLaunchKernel(const void *address, dim3 grid, dim3 shape, void **arguments, size_t shared,
                             cudaStream_t s) {
    if (!begin_call()) return faulted();
    const leaf_kernel *k = kernel_at(address);
    if (!k) return with_status(cudaErrorInvalidDeviceFunction);
    const leaf_arguments given = {*(void **)arguments[0], *(int *)arguments[1], *(int64_t *)arguments[2],
                                  *(int64_t *)arguments[3]};
    if (breaks(stream_context(s) == current_context(), "a kernel's stream must be of the current context"))
        return bad_handle();
    if (breaks(grid.x * grid.y * grid.z == 1 && shared == 0, "the stand-in has one block, and no dynamic memory") ||
        breaks((int)(shape.x * shape.y * shape.z) <= k->side * k->side,
               "the block is past the kernel's launch bounds") ||
        breaks(given.n <= k->order, "the leaf must fit its shared memory") ||
        breaks(min(given.down, given.along) == 1 &&
                   is_device_matrix(given.a, given.n, given.n, max(given.down, given.along), k->scalar_bytes),
               "a leaf must lie in device memory"))
        return invalid();
    stand_in.launches++;
    stream_add(s, run, NULL, &(launch){k, shape, given}, sizeof(launch));
    return cudaSuccess;
}
