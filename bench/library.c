#include "library.h"

#include "tchol.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static bool is_limited(unsigned resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool has_memory_limit(void) { return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA); }

static void factor_one(void *library) {
    void (*potrf)(const char *, const int *, double *, const int *, int *) = dlsym(library, "dpotrf_");
    if (potrf) potrf("L", &(int){1}, &(double){1}, &(int){1}, &(int){0});
}

/* OpenBLAS asks for each thread's buffer for ever. So see that there is room, and have it take its own now. */
static void reserve_openblas_buffers(void *library, const char *path) {
    enum { BUFFER_BYTES = 129 << 20 };
    int (*threads)(void) = dlsym(library, "openblas_get_num_threads");
    if (!threads) return;
    const size_t bytes = (size_t)threads() * BUFFER_BYTES;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) fail_for_memory("for the buffers of %s", path);
    munmap(room, bytes);
    factor_one(library);
}

void *library_open(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!library) {
        const char *cause = dlerror(); /* the loader gives no errno */
        if (strstr(cause, "memory") || (has_memory_limit() && strstr(cause, " map ")))
            fail_for_memory("loading %s", cause);
        fail("%s", cause);
    }
    if (has_memory_limit()) reserve_openblas_buffers(library, path);
    return library;
}

static int find_mkl_kernel(struct dl_phdr_info *loaded, size_t size, void *kernel) {
    (void)size;
    const char *name = strstr(loaded->dlpi_name, "libmkl_");
    const bool found =
        name && (!strncmp(name + 7, "avx", 3) || !strncmp(name + 7, "def", 3) || !strncmp(name + 7, "mc", 2));
    return found && sscanf(name, "libmkl_%15[^.]", (char *)kernel) == 1;
}

greeting library_describe(void *library, const char *path) {
    greeting g = {.is_lapacke = strstr(path, "liblapacke"), .kernel = "its only kernels"};
    tchol_kernels (*get_kernels)(void) = dlsym(library, "tchol_get_kernels");
    const char *(*kernels_name)(tchol_kernels) = dlsym(library, "tchol_kernels_name");
    const char *(*openblas_core)(void) = dlsym(library, "openblas_get_corename");
    const char *(*openblas_config)(void) = dlsym(library, "openblas_get_config");
    void (*mkl_version)(char *, int) = dlsym(library, "MKL_Get_Version_String");
    char text[200] = "", version[32] = "", kernel[16] = "";
    if (get_kernels) {
        g.is_tchol = !strstr(path, "libtchol_lapack"); /* which is called by LAPACK's names */
        tchol_device (*get_device)(void) = dlsym(library, "tchol_get_device");
        const char *(*gpu_name)(void) = dlsym(library, "tchol_gpu_name");
        const char *gpu = get_device && get_device() != TCHOL_DEVICE_CPU ? gpu_name() : NULL;
        snprintf(g.kernel, sizeof g.kernel, "%s%s%s", kernels_name(get_kernels()), gpu ? " and " : "", gpu ? gpu : "");
    } else if (openblas_core) {
        sscanf(openblas_config(), "OpenBLAS %31s", version);
        snprintf(g.kernel, sizeof g.kernel, "%s (OpenBLAS %s)", openblas_core(), version);
    } else if (mkl_version) {
        mkl_version(text, sizeof text - 1);
        sscanf(text, "%*[^0-9]%31[0-9.]", version);
        factor_one(library); /* it loads its kernels at the first call */
        dl_iterate_phdr(find_mkl_kernel, kernel);
        snprintf(g.kernel, sizeof g.kernel, "%s (MKL %s)", kernel, version);
    }
    return g;
}
