/* The shared libraries, opened at run time as an interpreter opens them: loaded LIBTCHOL DROP-IN
 * It needs nothing but the C library. Under TCHOL_VERBOSE=1, each of its large calls shows threads=2. */
#include "tchol.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(_OPENMP)
#include <omp.h>
#endif

#if defined(_WIN32)
#include <windows.h>
#define EXPORTED __declspec(dllexport)
static void *open_library(const char *file) { return LoadLibraryA(file); }
static void *find(void *library, const char *name) { return (void *)GetProcAddress(library, name); }
static void close_library(void *library) { FreeLibrary(library); }
#else
#include <dlfcn.h>
#define EXPORTED __attribute__((visibility("default")))
static void *open_library(const char *file) { return dlopen(file, RTLD_NOW); }
static void *find(void *library, const char *name) { return dlsym(library, name); }
static void close_library(void *library) { dlclose(library); }
#endif

enum { ORDER = 600 };

static void *tchol, *drop_in;
static int bad_argument;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "loaded: it is not so that %s\n", what);
    exit(1);
}

EXPORTED void xerbla_(const char *name, const int *number, size_t length) {
    if (length == 6 && name[0] == 'D') bad_argument = *number;
}

static int by_own_name(int n, double *a) {
    __typeof__(tchol_dpotrf) *potrf = find(tchol, "tchol_dpotrf");
    return potrf(TCHOL_COL_MAJOR, 'L', n, a, ORDER);
}

static int by_lapacks_name(int n, double *a) {
    void (*potrf)(const char *, const int *, double *, const int *, int *) = find(drop_in, "dpotrf_");
    _Alignas(8) int order = n, lda = ORDER, info = 1; /* so that their addresses do not give their width away */
    potrf("L", &order, a, &lda, &info);
    return info;
}

/* The factor of min(i, j) is all ones. */
static void factor(int (*potrf)(int n, double *a)) {
    static double a[ORDER][ORDER];
    for (int j = 0; j < ORDER; j++)
        for (int i = j; i < ORDER; i++) a[j][i] = j + 1;
    __typeof__(tchol_set_num_threads) *set_threads = find(tchol, "tchol_set_num_threads");
    require(set_threads(2) == 0 && potrf(ORDER, a[0]) == 0, "the call succeeds");
    for (int j = 0; j < ORDER; j++)
        for (int i = j; i < ORDER; i++) require(a[j][i] == 1, "the factor is right");
}

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

/* This thread is older than the library's thread storage. */
static void *call_once_loaded(void *unused) {
    pthread_mutex_lock(&loading);
    __typeof__(tchol_get_tile) *tile = find(tchol, "tchol_get_tile");
    require(tile() == 0, "each thread has its own options");
    factor(by_own_name);
    pthread_mutex_unlock(&loading);
    return unused;
}

static void follow_openmp(void) {
#if defined(_OPENMP)
    __typeof__(tchol_get_num_threads) *threads = find(tchol, "tchol_get_num_threads");
    omp_set_num_threads(1);
    require(threads() == 1, "the program's OpenMP is found");
    omp_set_num_threads(2);
#endif
}

int main(int argc, char **argv) {
    require(argc == 3, "it was given both libraries");
    for (int round = 0; round < 2; round++) {
        pthread_t older;
        pthread_mutex_lock(&loading);
        require(pthread_create(&older, NULL, call_once_loaded, NULL) == 0, "a thread starts");
        require((tchol = open_library(argv[1])) && (drop_in = open_library(argv[2])), "the libraries load");
        require(!find(tchol, "d_portable") && !find(drop_in, "report_failure"), "internal names are hidden");
        if (round == 0) follow_openmp();
        __typeof__(tchol_set_tile) *set_tile = find(tchol, "tchol_set_tile");
        set_tile(96);
        pthread_mutex_unlock(&loading);
        pthread_join(older, NULL);
        factor(by_lapacks_name);
        require(by_lapacks_name(-1, NULL) == -2 && bad_argument == 2, "a bad argument reaches xerbla");
        close_library(drop_in); /* with the workers still awake */
        close_library(tchol);
    }
    puts("loaded: passed");
    return 0;
}
