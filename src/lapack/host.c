/* A caller is known by its return address, and its LAPACK by the libraries that its module links. A tail call, or
 * one through a foreign-function interface, comes from a module that links none: then all that are loaded count. */
#include "lapack/host.h"

#include "base/system.h"

#include <stdio.h>
#include <string.h>

enum { NARROW = 4, WIDE = 8, MOST_COUNTERS = 4, REMEMBERED = 4 };

typedef int thread_counter(void);

typedef struct {
    int widths; /* NARROW, WIDE, both or neither */
    int counter_count;
    thread_counter *counters[MOST_COUNTERS];
} host;

typedef struct {
    uintptr_t start, end;
    uint64_t libraries; /* system_libraries() when it was examined */
    bool lasting;       /* the program links a LAPACK, which every module binds to, so the width cannot change */
    host host;
} module;

/* A 64-bit LAPACK gives itself away by filling all eight bytes of a result. */
static int width_in(void *scope) {
    void (*version)(int64_t *, int64_t *, int64_t *) = system_symbol(scope, "ilaver_");
    void (*potrf)(const char *, const int64_t *, double *, const int64_t *, int64_t *, size_t) =
        system_symbol(scope, "dpotrf_");
    const int64_t order = 0, ones = INT64_C(0x100000001); /* a good leading dimension at either width */
    int64_t result = -1, unused[2];
    if (version)
        version(&result, &unused[0], &unused[1]);
    else if (potrf &&
             !system_share_a_library(potrf, find_integer_bytes)) /* a module with its own copy of a few routines */
        potrf("L", &order, &(double){0}, &ones, &result, 1);
    else
        return 0;
    return result >= 0 && result <= INT32_MAX ? WIDE : NARROW;
}

static thread_counter *counter_in(void *scope) {
    static const char *const names[] = {"flexiblas_get_num_threads",      "MKL_Get_Max_Threads",
                                        "openblas_get_num_threads",       "openblas_get_num_threads64_",
                                        "scipy_openblas_get_num_threads", "scipy_openblas_get_num_threads64_",
                                        "bli_thread_get_num_threads"};
    thread_counter *counter = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !counter; i++) counter = system_symbol(scope, names[i]);
    return counter;
}

/* Adds what a loaded library has, with those that it links. An empty path stands for the global scope. */
static void examine(const char *path, host *h) {
    void *scope = system_hold(path);
    if (!scope) return;
    h->widths |= width_in(scope);
    thread_counter *counter = counter_in(scope);
    for (int i = 0; i < h->counter_count; i++)
        if (h->counters[i] == counter) counter = NULL;
    if (counter && h->counter_count < MOST_COUNTERS) h->counters[h->counter_count++] = counter;
    system_let_go(scope);
}

typedef struct {
    int skip;
    char path[LIBRARY_NAME_BYTES];
} candidate;

/* The loader cannot be called while it lists its libraries, so this takes them one at a time. */
static bool find_candidate(const char *path, void *context) {
    static const char *const words[] = {"lapack", "blas", "blis", "flame", "mkl_rt", "lp64", "atlas"};
    candidate *c = context;
    const char *slash = strrchr(path, '/'), *name = slash ? slash : path;
    bool likely = false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) likely |= strstr(name, words[i]) != NULL;
    if (!likely || c->skip-- > 0) return false;
    snprintf(c->path, sizeof c->path, "%s", path);
    return true;
}

static void examine_all(host *h) {
    for (int index = 0;; index++) {
        candidate c = {.skip = index};
        if (!system_each_library(find_candidate, &c)) return;
        examine(c.path, h);
    }
}

static bool is_empty(const host *h) { return !h->widths && !h->counter_count; }

static NOINLINE module examine_module(const void *address, uint64_t libraries) {
    segment s = {.start = (uintptr_t)address, .end = (uintptr_t)address + 1};
    system_find_segment(address, &s);
    module m = {.start = s.start, .end = s.end, .libraries = libraries};
    host global = {0};
    examine("", &global);
    m.lasting = global.widths != 0;
    if (*s.library) examine(s.library, &m.host);
    if (is_empty(&m.host)) m.host = global;
    if (is_empty(&m.host)) examine_all(&m.host);
    if (!m.host.widths) m.host.widths = global.widths;
    return m;
}

static const host *host_at(const void *address, bool only_for_width) {
    static THREAD_LOCAL module known[REMEMBERED];
    static THREAD_LOCAL unsigned replaced;
    module *m = known;
    while (m < known + REMEMBERED && (uintptr_t)address - m->start >= m->end - m->start) m++;
    const bool is_known = m < known + REMEMBERED;
    if (is_known && only_for_width && m->lasting) return &m->host;
    const uint64_t libraries = system_libraries();
    if (is_known && m->libraries == libraries) return &m->host;
    if (!is_known) m = &known[replaced++ % REMEMBERED];
    *m = examine_module(address, libraries);
    return &m->host;
}

static bool fits_32_bits(const void *integer) {
    int64_t wide;
    memcpy(&wide, integer, sizeof wide);
    return wide == (int32_t)wide;
}

int find_integer_bytes(const void *address, const common_arguments *arguments) {
    int widths = host_at(address, true)->widths;
    /* With both kinds loaded, the module that holds the letter, which is mostly a constant, is the next clue. */
    if (widths == (NARROW | WIDE)) widths = host_at(arguments->uplo, true)->widths;
    if (widths == (NARROW | WIDE)) return fits_32_bits(arguments->n) && fits_32_bits(arguments->lda) ? WIDE : NARROW;
    return widths == WIDE ? WIDE : NARROW;
}

int host_blas_threads(const lapack_caller *caller) {
    const host *h = host_at(caller->address, false);
    int least = TCHOL_MAX_THREADS;
    for (int i = 0; i < h->counter_count; i++) {
        const int count = h->counters[i]();
        if (count > 0 && count < least) least = count;
    }
    return least;
}
