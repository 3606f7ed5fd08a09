/* What Linux and macOS share. */
#include "base/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* The signals that a thread causes itself cannot be put off. */
bool system_start_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t blocked, own;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &own);
    const bool started = pthread_create(thread, &attributes, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void system_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    pthread_atfork(before, in_parent, in_child);
}

/* These stay out of malloc. There a kept block would split the holes that the program's matrices reuse, freeing one
 * would move malloc's thresholds, and the advice would outlast it. */
static void *map_huge_pages(size_t bytes) {
    char *region = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED) return NULL;
    const size_t lead = -(uintptr_t)region % HUGE_PAGE;
    if (lead) munmap(region, lead);
    munmap(region + lead + bytes, HUGE_PAGE - lead);
#if defined(MADV_HUGEPAGE)
    madvise(region + lead, bytes, MADV_HUGEPAGE);
#endif
    return region + lead;
}

void *system_allocate(size_t alignment, size_t bytes) {
    return alignment == HUGE_PAGE ? map_huge_pages(bytes) : aligned_alloc(alignment, bytes);
}

void system_free(void *memory, size_t alignment, size_t bytes) {
    if (alignment == HUGE_PAGE)
        munmap(memory, bytes);
    else
        free(memory);
}

FILE *system_open_locked(const char *path, bool create) {
    const int descriptor = open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    if (descriptor < 0) return NULL;
    FILE *file = flock(descriptor, LOCK_EX) == 0 ? fdopen(descriptor, "r+") : NULL;
    if (!file) close(descriptor);
    return file;
}

bool system_close_locked(FILE *file) {
    const bool written = fflush(file) == 0;
    flock(fileno(file), LOCK_UN); /* a forked child may have the file open too */
    return fclose(file) == 0 && written;
}

char *system_full_path(const char *path) { return realpath(path, NULL); }

static void *without_trace(void *result) {
    if (!result) dlerror();
    return result;
}

void *system_load(const char *file) { return without_trace(dlopen(file, RTLD_NOW | RTLD_LOCAL)); }

void *system_hold(const char *name) {
    return without_trace(*name ? dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD) : dlopen(NULL, RTLD_LAZY));
}

void system_let_go(void *library) { dlclose(library); }

void *system_symbol(void *library, const char *name) {
    return without_trace(dlsym(library ? library : RTLD_DEFAULT, name));
}

bool system_share_a_library(const void *a, const void *b) {
    Dl_info of_a, of_b;
    return a && b && dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}
