#include "gpu/load.h"

#include "base/system.h"

const device_api *load_device(void) {
    void *library = NULL;
    for (const char *const *file = system_cuda_files; *file && !library; file++) library = system_load(*file);
    const device_api *api = library ? system_symbol(library, "tchol_cuda_device") : NULL;
    return api && api->abi == DEVICE_ABI ? api : NULL;
}
