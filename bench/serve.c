/* Inside a worker: load one library, then time and check what is asked. */
#include "worker.h"

#include "tchol.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SAMPLES = 1 << 14,
    BATCH_BYTES = 128 << 10, /* small calls are timed in a run over this much input, which stays in L2 */
    FLUSH_BYTES = 128 << 20,
};

typedef struct {
    instance t;
    problem asked;
    bool usable, has_lapacke;
    char *work;
    int64_t copies;
    uint64_t checked; /* the hash of the last result that was checked in full */
    double error;
    bool pinned;
    const double *own_seconds; /* a peer's own timing, if it has one */
} bench;

static void pin(bench *b, bool pinned) {
    if (b->pinned == pinned) return;
    void *runtime = dlopen("libcudart.so", RTLD_LAZY);
    if (!runtime) fail("--pinned: %s", dlerror());
    int (*lock)(void *, size_t, unsigned) = dlsym(runtime, "cudaHostRegister"),
                                (*unlock)(void *) = dlsym(runtime, "cudaHostUnregister");
    const int status = pinned ? lock(b->work, (size_t)(b->copies * b->t.bytes), 0) : unlock(b->work);
    if (status) fail("--pinned: CUDA returned status %d", status);
    b->pinned = pinned;
}

static void prepare(bench *b, const problem *p) {
    pin(b, false);
    instance *t = &b->t;
    free(t->pristine);
    free(t->fixed);
    t->pristine = t->fixed = NULL;
    t->p = b->asked = *p;
    t->is_lapacke = b->has_lapacke && routines[p->routine] == &potrf_routine;
    if (!t->is_tchol && !t->is_lapacke && p->row_major) { /* the same memory, without LAPACKE's transposed copy */
        t->p.row_major = false;
        if (storage_of(p) == RFP)
            t->p.transposed = !p->transposed;
        else if (storage_of(p) != BANDED) /* which has no such twin */
            t->p.uplo = p->uplo == 'L' ? 'U' : 'L';
    }
    t->layout = t->p.row_major ? TCHOL_ROW_MAJOR : TCHOL_COL_MAJOR;
    t->n = (int)p->n, t->ld = (int)p->ld, t->k = (int)p->k;
    b->usable = routines[p->routine]->prepare(t);
    if (!b->usable) return;
    b->copies = clamp(BATCH_BYTES / t->bytes, 1, 256);
    free(b->work);
    b->work = resize(NULL, b->copies * t->bytes);
    b->checked = 0;
}

static uint64_t hash(const char *memory, int64_t bytes) {
    uint64_t h[2] = {1, 2}, words[2];
    for (int64_t at = 0; at < bytes; at += 16) {
        memcpy(words, memory + at, sizeof words);
        for (int i = 0; i < 2; i++) h[i] = ((h[i] << 29 | h[i] >> 35) ^ words[i]) * 0x9e3779b97f4a7c15U;
    }
    return h[0] + 3 * h[1];
}

/* A result is right if its residual is small, or if its bits are those of one that was. */
static bool is_right(bench *b, char *result, int info) {
    const problem *p = &b->t.p;
    const uint64_t bits = hash(result, b->t.bytes);
    if (bits != b->checked) b->error = routines[p->routine]->error(&b->t, result, info);
    b->checked = bits;
    const bool expected = info == 0 || (info > 0 && p->source == FROM_FILE);
    return expected && b->error <= 16 * (1 + sqrt((double)p->n)) * unit_roundoff(p->precision);
}

static void flush_caches(void) {
    static volatile char *other;
    if (!other) other = resize(NULL, FLUSH_BYTES);
    for (int64_t at = 0; at < FLUSH_BYTES; at += CACHE_LINE) other[at] = 1;
}

static bool is_same_problem(const problem *a, const problem *b) {
    return a->routine == b->routine && a->source == b->source && a->precision == b->precision && a->uplo == b->uplo &&
           a->row_major == b->row_major && a->n == b->n && a->ld == b->ld && a->k == b->k && a->kd == b->kd &&
           a->transposed == b->transposed;
}

static measurement measure(bench *b, const request *r) {
    static double samples[MAX_SAMPLES];
    if (!is_same_problem(&b->asked, &r->problem)) prepare(b, &r->problem);
    if (!b->usable) return (measurement){.status = MISSING};
    pin(b, r->pinned);
    const instance *t = &b->t;
    int (*run)(const instance *, char *) = routines[t->p.routine]->run;
    const int64_t copies = r->cold || r->single ? 1 : b->copies;
    measurement m = {.status = TIMED};
    int count = 0;
    for (double spent = 0; count == 0 || (spent < r->budget && count < MAX_SAMPLES); count++) {
        const double begin = seconds();
        for (int64_t c = 0; c < copies; c++) memcpy(b->work + c * t->bytes, t->pristine, (size_t)t->bytes);
        if (r->cold) flush_caches();
        const int64_t start = nanoseconds();
        for (int64_t c = 0; c < copies; c++) m.info = run(t, b->work + c * t->bytes);
        samples[count] = 1e-9 * (double)(nanoseconds() - start) / (double)copies;
        require_memory(m.info);
        if (b->own_seconds && *b->own_seconds > 0) samples[count] = *b->own_seconds;
        spent += seconds() - begin;
        for (int64_t c = 0; c < copies; c++)
            if (!is_right(b, b->work + c * t->bytes, m.info)) return (measurement){WRONG, m.info, 0, b->error};
    }
    m.seconds = median(samples, count);
    m.error = b->error;
    return m;
}

int worker_serve(const char *path) {
    memory_exit_status = EXIT_NO_MEMORY;
    FILE *requests = open_pipe(REQUEST_FD, "r"), *replies = open_pipe(REPLY_FD, "w");
    static market_matrix file;
    if (fread(&file, sizeof file, 1, requests) != 1) return 1;
    file.entries = resize(NULL, file.count * (int64_t)sizeof *file.entries);
    if (fread(file.entries, sizeof *file.entries, (size_t)file.count, requests) != (size_t)file.count) return 1;

    static bench b = {.t.file = &file};
    b.t.library = library_open(path);
    const greeting g = library_describe(b.t.library, path);
    b.t.is_tchol = g.is_tchol;
    b.has_lapacke = g.is_lapacke;
    b.own_seconds = dlsym(b.t.library, "tchol_bench_own_seconds");
    fwrite(&g, sizeof g, 1, replies);
    for (request r; fflush(replies) == 0 && fread(&r, sizeof r, 1, requests) == 1;) {
        const measurement m = measure(&b, &r);
        fwrite(&m, sizeof m, 1, replies);
    }
    return 0;
}
