/* Steps that check the state of the process. */
#include "guest.h"

#include <glob.h>
#include <link.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static glob_t thread_files(void) {
    glob_t files;
    require(glob("/proc/self/task/*/status", 0, NULL, &files) == 0, "cannot list the threads");
    return files;
}

static int thread_count(void) {
    glob_t files = thread_files();
    const int count = (int)files.gl_pathc;
    globfree(&files);
    return count;
}

/* A thread that has been joined may stay listed for a moment. */
void step_threads(const char *expected) {
    const long count = strtol(expected, NULL, 10);
    for (int tries = 0; tries < 200 && thread_count() > count; tries++) usleep(10000);
    require(thread_count() == count, "there are %d threads, not %ld", thread_count(), count);
}

static bool is_named_tchol(const char *status_file) {
    char line[64] = "";
    FILE *file = fopen(status_file, "r");
    const bool named = file && fgets(line, sizeof line, file) && strcmp(line, "Name:\ttchol\n") == 0;
    if (file) fclose(file);
    return named;
}

/* How many threads tchol's pool has. A new one needs a moment to take its name. */
void step_pool(const char *expected) {
    int count = 0;
    for (int tries = 0; tries < 200 && (tries == 0 || count < strtol(expected, NULL, 10)); tries++) {
        usleep(10000);
        glob_t files = thread_files();
        count = 0;
        for (size_t i = 0; i < files.gl_pathc; i++) count += is_named_tchol(files.gl_pathv[i]);
        globfree(&files);
    }
    require(count == strtol(expected, NULL, 10), "the pool has %d threads, not %s", count, expected);
}

void step_cores(const char *expected) {
    cpu_set_t cores;
    require(sched_getaffinity(0, sizeof cores, &cores) == 0, "cannot read the affinity");
    require(CPU_COUNT(&cores) == strtol(expected, NULL, 10), "it may use %d cores, not %s", CPU_COUNT(&cores),
            expected);
}

static int count_library(struct dl_phdr_info *loaded, size_t size, void *count) {
    (void)size;
    *(int *)count += !strstr(loaded->dlpi_name, "/libtchol");
    return 0;
}

/* The first time, this counts the libraries that are not tchol's. Later it requires as many. */
void step_same_libraries(const char *unused) {
    (void)unused;
    static int first;
    int count = 0;
    dl_iterate_phdr(count_library, &count);
    if (!first) first = count;
    require(count == first, "%d more libraries are loaded", count - first);
}

static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The first time, this notes what malloc has handed out. Later it allows only the loader's small records on top. */
void step_same_heap(const char *unused) {
    (void)unused;
    static size_t limit;
    if (!limit) limit = heap_in_use() + (64 << 10);
    require(heap_in_use() <= limit, "%zu bytes too many remain in the heap", heap_in_use() - limit);
}

static bool blocks_signals(const char *status_file) {
    const unsigned long long wanted = 1ULL << (SIGINT - 1) | 1ULL << (SIGUSR1 - 1);
    unsigned long long blocked = 0;
    FILE *file = fopen(status_file, "r");
    for (char line[256]; file && fgets(line, sizeof line, file);)
        if (strncmp(line, "SigBlk:", 7) == 0) blocked = strtoull(line + 7, NULL, 16);
    if (file) fclose(file);
    return (blocked & wanted) == wanted;
}

/* A new thread starts with every signal blocked, so this gives it time to set its own mask. */
void step_only_main_takes_signals(const char *unused) {
    (void)unused;
    usleep(100000);
    char main_file[64];
    snprintf(main_file, sizeof main_file, "/proc/self/task/%d/status", getpid());
    glob_t files = thread_files();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *file = files.gl_pathv[i];
        require(blocks_signals(file) == (strcmp(file, main_file) != 0), "%s has the wrong signal mask", file);
    }
    globfree(&files);
}

/* This counts CPU time, which a busy machine does not lengthen. */
void step_idle(const char *unused) {
    (void)unused;
    usleep(50000);
    const clock_t start = clock();
    usleep(500000);
    const double used = (double)(clock() - start) / CLOCKS_PER_SEC;
    require(used < 0.025, "%.3f s of CPU went by in half a second's sleep", used);
}
