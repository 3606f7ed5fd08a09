#include "trial.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void load_peer(contender *c, const char *path) {
    static const char *const names[] = {"dpotrf_", "scipy_dpotrf_", "scipy_dpotrf_64_", "dpotrf_64_"};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) fail("%s", dlerror());
    for (int i = 0; i < COUNT(names) && !c->peer; i++) c->peer = (lapack_potrf *)dlsym(library, names[i]);
    if (!c->peer) fail("%s has no dpotrf", path);
    c->own_seconds = dlsym(library, "tchol_bench_own_seconds");
}

contender contender_named(const char *name) {
    contender c = {.name = name};
    for (c.device = 0; tchol_device_name(c.device); c.device++)
        if (strcmp(name, tchol_device_name(c.device)) == 0) return c;
    c.device = TCHOL_DEVICE_CUDA;
    for (c.schedule = 0; tchol_schedule_name(c.schedule); c.schedule++)
        if (strcmp(name, tchol_schedule_name(c.schedule)) == 0) return c;
    c = (contender){.name = name};
    if (strncmp(name, "cusolver", 8) == 0) c.cusolver_mode = name[8] ? name + 9 : "square";
    load_peer(&c, c.cusolver_mode ? "peer-cusolver.so" : name);
    if (!c.cusolver_mode) c.name = "LAPACK";
    return c;
}

static int call_peer(const contender *c, const matrix *a) {
    int64_t info = 0;
    if (c->cusolver_mode) setenv("CUSOLVER_PEER", c->cusolver_mode, 1);
    c->peer(&a->uplo, &a->n, a->data, &a->ld, &info, 1);
    return (int)info;
}

static int call_verbosely(const precision *p, const matrix *a, trial *t) {
    const int kept = dup(STDERR_FILENO), capture = memfd_create("verbose", 0);
    if (kept < 0 || capture < 0 || dup2(capture, STDERR_FILENO) < 0) fail("cannot capture the verbose line: %m");
    tchol_set_verbose(1);
    const int info = p->potrf(a);
    tchol_set_verbose(0);
    dup2(kept, STDERR_FILENO);
    if (pread(capture, t->line, sizeof t->line - 1, 0) <= 0) fail("there was no verbose line");
    close(kept);
    close(capture);
    return info;
}

trial try_once(const contender *c, const precision *p, const matrix *a, bool verbose) {
    trial t = {0};
    if (c->peer && p->letter != 'd') fail("%s has only double", c->name);
    tchol_reset_options();
    tchol_set_device(c->device);
    tchol_set_schedule(c->schedule);
    if (c->block) tchol_set_device_block(c->block);
    if (c->memory) tchol_set_device_memory(c->memory);
    p->fill(a);
    const double start = seconds();
    const int info = c->peer ? call_peer(c, a) : verbose ? call_verbosely(p, a, &t) : p->potrf(a);
    t.seconds = seconds() - start;
    if (c->own_seconds && *c->own_seconds > 0) t.seconds = *c->own_seconds;

    if (info != 0)
        t.fault = tchol_strerror(info);
    else if (!(p->error(a) <= 1))
        t.fault = "the factor is wrong";
    else if (!c->peer && !p->has_its_marks(a))
        t.fault = "it wrote outside its triangle";
    else if (strstr(t.line, "fallback="))
        t.fault = "the CPU had to take over";
    return t;
}

void *allocate(int64_t bytes, bool pinned) {
    void *memory = NULL;
    if (!pinned) return resize(NULL, bytes);
    const cudaError_t status = cudaMallocHost(&memory, (size_t)bytes);
    if (status != cudaSuccess) fail("cannot pin %lld bytes: %s", (long long)bytes, cudaGetErrorName(status));
    return memory;
}

void release(void *memory, bool pinned) {
    if (pinned)
        cudaFreeHost(memory);
    else
        free(memory);
}
