#include "kernel/openblas/library.h"

#include "base/system.h"

#include <pthread.h>
#include <string.h>

/* What openblas_get_parallel returns. Each build needs its own way to keep a call on one thread. */
enum { BUILD_SERIAL, BUILD_PTHREAD, BUILD_OPENMP };

static void *library;
static int build;
static int (*get_threads)(void);
static void (*set_threads)(int);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int inside, saved_threads; /* the pthread build has one thread count for the whole process */

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

/* The threads that were inside do not exist in a child. It keeps the count of 1 that they set,
 * since raising it here would start a pool in the middle of fork. */
static void drop_lock_in_child(void) {
    inside = 0;
    drop_lock();
}

static bool is_suitable(void *candidate) {
    static const char *const needed[] = {"openblas_get_parallel",
                                         "openblas_get_num_threads",
                                         "openblas_set_num_threads",
                                         "cblas_zgemm",
                                         "cblas_zomatcopy",
                                         "spotrf_",
                                         "dpotrf_",
                                         "cpotrf_",
                                         "zpotrf_"};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!system_symbol(candidate, needed[i])) return false;
    const char *(*configuration)(void) = system_symbol(candidate, "openblas_get_config");
    return configuration && !strstr(configuration(), "USE64BITINT");
}

/* OpenBLAS binds to the program's runtime if there is one, and else to its own. */
static void *openmp_symbol(const char *name) {
    void *global = system_symbol(NULL, name);
    return global ? global : openblas_symbol(name);
}

/* With OMP_PROC_BIND, the runtime of the OpenMP build pins the thread that loads it. */
static void *load_unpinned(const char *file) {
    core_set before, after;
    system_affinity(&before);
    void *loaded = system_load(file);
    system_affinity(&after);
    if (!same_cores(&before, &after)) system_set_affinity(&before);
    return loaded;
}

static void open_library(void) {
    void *candidate = NULL;
    for (const char *const *file = system_openblas_files; *file && !candidate; file++) candidate = load_unpinned(*file);
    if (!candidate || !is_suitable(candidate)) return;
    library = candidate;
    build = ((int (*)(void))openblas_symbol("openblas_get_parallel"))();
    get_threads =
        build == BUILD_OPENMP ? openmp_symbol("omp_get_max_threads") : openblas_symbol("openblas_get_num_threads");
    set_threads =
        build == BUILD_OPENMP ? openmp_symbol("omp_set_num_threads") : openblas_symbol("openblas_set_num_threads");
    system_at_fork(take_lock, drop_lock, drop_lock_in_child);
}

bool openblas_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return library != NULL;
}

void *openblas_symbol(const char *name) { return system_symbol(library, name); }

int openblas_enter(void) {
    if (build == BUILD_OPENMP) { /* it follows this thread's OpenMP count */
        const int threads = get_threads();
        set_threads(1);
        return threads;
    }
    take_lock(); /* the serial build is not thread-safe, and keeps the lock */
    if (build == BUILD_PTHREAD) {
        if (inside++ == 0 && (saved_threads = get_threads()) > 1) set_threads(1);
        drop_lock();
    }
    return 0;
}

void openblas_leave(int entered) {
    if (build == BUILD_OPENMP) {
        set_threads(entered);
        return;
    }
    if (build == BUILD_PTHREAD) {
        take_lock();
        if (--inside == 0 && saved_threads > 1) set_threads(saved_threads);
    }
    drop_lock();
}
