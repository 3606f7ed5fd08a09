#include "host_device.h"

#include "harness.h"

#include <dlfcn.h>

stand_in_state *card;

bool has_gpu(void) { return getenv("TCHOL_TEST_GPU"); }

bool is_real_gpu(void) {
    const char *kind = getenv("TCHOL_TEST_GPU");
    return kind && strcmp(kind, "real") == 0;
}

static void *find(const char *library, const char *name) {
    void *opened = dlopen(library, RTLD_NOW);
    ck_assert_msg(opened, "%s", dlerror());
    return dlsym(opened, name);
}

void *cuda_function(const char *name) {
    void *function = find(strncmp(name, "cuda", 4) == 0 ? "libtchol_cuda.so.0" : "libcuda.so.1", name);
    ck_assert_msg(function, "CUDA has no %s", name);
    return function;
}

void use_test_device(void) {
    static stand_in_state unused;
    if (!card) card = is_real_gpu() ? &unused : cuda_function("stand_in");
    tchol_release();
    ck_assert_int_eq(card->objects, 0);
    ck_assert_int_eq(card->refusals, 0);
    *card = (stand_in_state)STAND_IN_DEFAULTS;
    tchol_set_device(TCHOL_DEVICE_CUDA);
}

void pin(void *memory, size_t bytes) {
    static int (*lock)(void *, size_t, unsigned);
    if (!lock) lock = cuda_function("cudaHostRegister");
    ck_assert_int_eq(lock(memory, bytes, 0), 0);
}

/* After a sticky fault it reports that fault, and unpins all the same. */
void unpin(void *memory) {
    static int (*unlock)(void *);
    if (!unlock) unlock = cuda_function("cudaHostUnregister");
    ck_assert(unlock(memory) == 0 || card->broken);
}
