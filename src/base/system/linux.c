/* Linux, with glibc or musl. */
#include "base/system.h"

#include <fcntl.h>
#include <link.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A core_set is laid out as the kernel's masks are. Thread 0 is the calling one. */
static bool affinity_of(int thread, core_set *cores) {
    return sched_getaffinity(thread, sizeof *cores, (cpu_set_t *)cores) == 0;
}

void system_affinity(core_set *cores) {
    if (!affinity_of(0, cores)) memset(cores, 0xff, sizeof *cores); /* the machine has more than a set can name */
}

void system_set_affinity(const core_set *cores) { sched_setaffinity(0, sizeof *cores, (const cpu_set_t *)cores); }

int system_core(void) { return sched_getcpu(); }

/* On one core, the two would take turns for milliseconds. */
void system_settle_beside(int thread, int core) {
    core_set theirs, own;
    if (!affinity_of(thread, &theirs)) return;
    system_affinity(&own);
    if (core >= 0 && system_core() == core && core_count(&theirs) > 1) {
        own = theirs;
        own.words[core / 64] &= ~(UINT64_C(1) << core % 64);
        system_set_affinity(&own);
    }
    if (!same_cores(&own, &theirs)) system_set_affinity(&theirs);
}

/* The start of a file as a string, which is empty if it cannot be read. */
static char *read_text(const char *path, char *text, size_t size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    if (file >= 0) close(file);
    text[max(length, 0)] = 0;
    return text;
}

/* The numbers at the start of a cgroup's file. One that is missing, or is the word "max", is 0. */
static void read_numbers(const char *mount, const char *group, const char *name, int64_t numbers[2]) {
    char path[640], text[64], *rest;
    snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    numbers[0] = strtoll(read_text(path, text, sizeof text), &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* The least limit of a cgroup and its parents. A container may see only some of their folders. */
static int64_t quota_of(char *group, bool version_1) {
    int64_t least = INT32_MAX;
    while (true) {
        int64_t quota[2], period[2];
        if (version_1) {
            read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
            read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
            quota[1] = period[0];
        } else {
            read_numbers("/sys/fs/cgroup", group, "cpu.max", quota);
        }
        if (quota[0] > 0 && quota[1] > 0) least = min(least, ceil_div(quota[0], quota[1]));
        char *slash = strrchr(group, '/');
        if (!slash) return least;
        *slash = 0;
    }
}

/* Each line is "number:controllers:group". Version 2's names no controllers. */
static NOINLINE int read_quota(void) {
    char text[3072], *lines = read_text("/proc/self/cgroup", text, sizeof text);
    int64_t least = INT32_MAX;
    for (char *line = strsep(&lines, "\n"); line; line = strsep(&lines, "\n")) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line) continue;
        if (!*controllers) least = min(least, quota_of(line, false));
        for (const char *name = strsep(&controllers, ","); name; name = strsep(&controllers, ","))
            if (strcmp(name, "cpu") == 0) least = min(least, quota_of(line, true));
    }
    return (int)least;
}

/* Reading the files takes as long as a small factorization, so an answer stands for a tenth of a second. */
int system_quota(void) {
    static _Atomic int64_t expiry;
    static _Atomic int quota;
    const int64_t now = nanoseconds();
    if (now >= expiry) {
        quota = read_quota();
        expiry = now + 100000000;
    }
    return quota;
}

int system_thread(void) { return (int)syscall(SYS_gettid); } /* glibc has no gettid before 2.30 */

/* That folder has a link for each thread, and two of its own. */
int system_thread_count(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 && folder.st_nlink > 2 ? (int)folder.st_nlink - 2 : 0;
}

void system_name_thread(const char *name) { pthread_setname_np(pthread_self(), name); }

bool system_was_forked(void) {
    enum { FIELDS_BEFORE_FLAGS = 7, PF_FORKNOEXEC = 0x40 };
    char text[256];
    const char *field = strrchr(read_text("/proc/self/stat", text, sizeof text), ')'); /* which ends the name */
    for (int i = 0; i < FIELDS_BEFORE_FLAGS && field; i++) field = strchr(field + 1, ' ');
    return !field || strtoul(field, NULL, 10) & PF_FORKNOEXEC;
}

const char *system_variable(const char *name) { return secure_getenv(name); }

/* Fedora gives its threaded builds names of their own. */
const char *const system_openblas_files[] = {"libopenblas.so.0", "libopenblasp.so.0", "libopenblaso.so.0", NULL};
/* libtchol.so looks beside itself. A program that was linked with libtchol.a has no such place. */
const char *const system_cuda_files[] = {"libtchol_cuda.so.0", INSTALLED_IN "/libtchol_cuda.so.0", NULL};

/* The loader's lock is not released in a child, so no fork may happen while tchol holds it. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;

static void begin_listing(void) { pthread_mutex_lock(&listing); }
static void end_listing(void) { pthread_mutex_unlock(&listing); }
static void watch_forks(void) { pthread_atfork(begin_listing, end_listing, end_listing); }

static int each_library(int (*visit)(struct dl_phdr_info *library, size_t size, void *context), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    begin_listing();
    const int result = dl_iterate_phdr(visit, context);
    end_listing();
    return result;
}

static int count_changes(struct dl_phdr_info *library, UNUSED size_t size, void *changes) {
    *(uint64_t *)changes += library->dlpi_adds + library->dlpi_subs;
    return 1;
}

uint64_t system_libraries(void) {
    uint64_t changes = 1;
    each_library(count_changes, &changes);
    return changes;
}

static int add_thread_storage(struct dl_phdr_info *library, UNUSED size_t size, void *bytes) {
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)bytes += library->dlpi_phdr[i].p_memsz;
    return 0;
}

size_t system_stack_overhead(void) {
    size_t bytes = 0;
    each_library(add_thread_storage, &bytes);
    return bytes;
}

typedef struct {
    library_visitor *visit;
    void *context;
} tour;

static int visit_name(struct dl_phdr_info *library, UNUSED size_t size, void *context) {
    const tour *t = context;
    return t->visit(library->dlpi_name, t->context);
}

bool system_each_library(library_visitor *visit, void *context) {
    return each_library(visit_name, &(tour){visit, context});
}

typedef struct {
    uintptr_t address;
    segment *found;
} search;

static int find_segment(struct dl_phdr_info *library, UNUSED size_t size, void *context) {
    const search *s = context;
    for (const ElfW(Phdr) *p = library->dlpi_phdr; p < library->dlpi_phdr + library->dlpi_phnum; p++) {
        const uintptr_t start = library->dlpi_addr + p->p_vaddr;
        if (p->p_type != PT_LOAD || s->address - start >= p->p_memsz) continue;
        s->found->start = start;
        s->found->end = start + p->p_memsz;
        snprintf(s->found->library, sizeof s->found->library, "%s", library->dlpi_name);
        return 1;
    }
    return 0;
}

void system_find_segment(const void *address, segment *found) {
    each_library(find_segment, &(search){(uintptr_t)address, found});
}
