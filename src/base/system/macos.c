/* macOS, which has no affinity masks and no quotas. */
#include "base/system.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/getsect.h>
#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

void system_affinity(core_set *cores) {
    *cores = (core_set){0};
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    for (int core = 0; core < count; core++) add_core(cores, core);
}

void system_set_affinity(UNUSED const core_set *cores) {}
int system_quota(void) { return INT32_MAX; }
int system_core(void) { return -1; }
void system_settle_beside(UNUSED int thread, UNUSED int core) {}

int system_thread(void) {
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return (int)(id % (1 << 28)) + 1;
}

int system_thread_count(void) { return 0; }
void system_name_thread(const char *name) { pthread_setname_np(name); }
size_t system_stack_overhead(void) { return 0; }

bool system_was_forked(void) {
    int question[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
    struct kinfo_proc process = {0};
    size_t size = sizeof process;
    return sysctl(question, 4, &process, &size, NULL, 0) != 0 || !(process.kp_proc.p_flag & P_EXEC);
}

const char *system_variable(const char *name) { return issetugid() ? NULL : getenv(name); }

/* Homebrew keeps it off the loader's path, under one prefix for Arm and another for x86. MacPorts has the last. */
const char *const system_openblas_files[] = {
    "libopenblas.0.dylib", "/opt/homebrew/opt/openblas/lib/libopenblas.0.dylib",
    "/usr/local/opt/openblas/lib/libopenblas.0.dylib", "/opt/local/lib/libopenblas.dylib", NULL};
const char *const system_cuda_files[] = {NULL};

static _Atomic uint64_t changes = 1;

static void count_change(UNUSED const struct mach_header *header, UNUSED intptr_t slide) { changes++; }

static void watch_libraries(void) {
    _dyld_register_func_for_add_image(count_change);
    _dyld_register_func_for_remove_image(count_change);
}

uint64_t system_libraries(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_libraries);
    return changes;
}

bool system_each_library(library_visitor *visit, void *context) {
    for (uint32_t i = 0; i < _dyld_image_count(); i++) {
        const char *name = _dyld_get_image_name(i);
        if (name && visit(name, context)) return true;
    }
    return false;
}

/* Code and constants lie in the one segment. */
void system_find_segment(const void *address, segment *found) {
    Dl_info library;
    if (!dladdr(address, &library)) return;
    unsigned long size = 0;
    const uintptr_t start = (uintptr_t)getsegmentdata(library.dli_fbase, SEG_TEXT, &size);
    if ((uintptr_t)address - start >= size) return;
    found->start = start;
    found->end = start + size;
    snprintf(found->library, sizeof found->library, "%s", library.dli_fname);
}
