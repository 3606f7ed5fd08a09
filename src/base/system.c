#include "base/system.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void system_affinity(cpu_set_t *cores) {
    if (sched_getaffinity(0, sizeof *cores, cores) == 0) return;
    memset(cores, 0xff, sizeof *cores); /* the machine has more cores than a set can name */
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

bool system_was_forked(void) {
    enum { FIELDS_BEFORE_FLAGS = 7, PF_FORKNOEXEC = 0x40 };
    char text[256];
    const char *field = strrchr(read_text("/proc/self/stat", text, sizeof text), ')'); /* which ends the name */
    for (int i = 0; i < FIELDS_BEFORE_FLAGS && field; i++) field = strchr(field + 1, ' ');
    return !field || strtoul(field, NULL, 10) & PF_FORKNOEXEC;
}

/* The loader's lock is not released in a child, so no fork may happen while tchol holds it. */
static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;

static void begin_listing(void) { pthread_mutex_lock(&listing); }
static void end_listing(void) { pthread_mutex_unlock(&listing); }
static void watch_forks(void) { pthread_atfork(begin_listing, end_listing, end_listing); }

int system_each_library(int (*visit)(struct dl_phdr_info *library, size_t size, void *context), void *context) {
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
    system_each_library(count_changes, &changes);
    return changes;
}
