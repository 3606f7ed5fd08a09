#include "gpu/load.h"

#include <dlfcn.h>

#define LIBRARY "libtchol_cuda.so.0"

/* libtchol.so looks beside itself. A program that was linked with libtchol.a has no such place. */
const device_api *load_device(void) {
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) library = dlopen(INSTALLED_IN "/" LIBRARY, RTLD_NOW | RTLD_LOCAL);
    const device_api *api = library ? dlsym(library, "tchol_cuda_device") : NULL;
    return api && api->abi == DEVICE_ABI ? api : NULL;
}
