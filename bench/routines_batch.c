/* Batches of k matrices. A peer loops over its potrf or potrs; or with MKL_COMPACT=1 in its environment,
 * MKL factors with its compact routines, packing and unpacking included. */
#include "routines.h"

#include "tchol.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double potrf_batch_flops(sizes s) { return s.n * s.n * s.n / 3 * s.k; }
static double potrs_batch_flops(sizes s) { return 2 * s.n * s.n * s.k; }

static struct {
    int format; /* 0 if it is not in use */
    void (*pack)(int, int, int, void *const *, int, void *, int, int, int);
    void (*unpack)(int, int, int, void *const *, int, void *, int, int, int);
} compact;

static void *find_compact(const instance *t, const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "mkl_%c%s_compact", t->p.precision, name);
    return dlsym(t->library, symbol);
}

/* `fixed` holds the results or MKL's pointers, and then its packed copy. */
static bool prepare_potrf_batch(instance *t) {
    allocate_operands(t, t->k * triangle_bytes(t));
    for (int64_t i = 0; i < t->k; i++) {
        const dense a = triangle_at(t, t->pristine + i * triangle_bytes(t));
        fill_matrix(t, &a, (uint64_t)i);
    }
    t->fixed = resize(NULL, t->k * (int64_t)sizeof(void *) + CACHE_LINE + (t->k + 16) * triangle_bytes(t));
    int (*format)(void) = getenv("MKL_COMPACT") ? dlsym(t->library, "mkl_get_format_compact") : NULL;
    compact = (__typeof__(compact)){format ? format() : 0, find_compact(t, "gepack"), find_compact(t, "geunpack")};
    return (t->function =
                compact.format ? find_compact(t, "potrf") : find_function(t, t->is_tchol ? "potrf_batch" : "potrf"));
}

static int run_compact(const instance *t, char *a) {
    enum { MKL_UPPER = 121, MKL_LOWER = 122 };
    void **each = (void **)t->fixed;
    char *packed = (char *)(each + t->k);
    packed += -(uintptr_t)packed % CACHE_LINE;
    int info = 0;
    for (int64_t i = 0; i < t->k; i++) each[i] = a + i * triangle_bytes(t);
    compact.pack(TCHOL_COL_MAJOR, t->n, t->n, each, t->ld, packed, t->n, compact.format, t->k);
    ((void (*)(int, int, int, void *, int, int *, int, int))t->function)(
        TCHOL_COL_MAJOR, t->p.uplo == 'L' ? MKL_LOWER : MKL_UPPER, t->n, packed, t->n, &info, compact.format, t->k);
    compact.unpack(TCHOL_COL_MAJOR, t->n, t->n, each, t->ld, packed, t->n, compact.format, t->k);
    return info;
}

static int run_potrf_batch(const instance *t, char *a) {
    typedef int ours(int, char, int64_t, void *, int64_t, int64_t, int64_t, void *);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld, t->p.n * t->ld, t->k, t->fixed);
    if (compact.format) return run_compact(t, a);
    int failed = 0;
    for (int64_t i = 0, bytes = triangle_bytes(t); i < t->k; i++) failed += potrf_routine.run(t, a + i * bytes) != 0;
    return failed;
}

static double worse(double a, double b) { return a > b || isnan(a) ? a : b; }

static double potrf_batch_error(const instance *t, char *operands, int info) {
    double worst = 0;
    for (int64_t i = 0; i < t->k && !info; i++) {
        const dense a = triangle_at(t, t->pristine + i * triangle_bytes(t)),
                    l = triangle_at(t, operands + i * triangle_bytes(t));
        worst = worse(worst, factor_error(&a, &l));
    }
    return worst;
}

const routine potrf_batch_routine = {"potrf_batch",   potrf_batch_flops, prepare_potrf_batch,
                                     run_potrf_batch, potrf_batch_error, BATCH};

/* One right-hand side for each matrix. `fixed` holds the matrices, then their factors. */
static instance single(const instance *t) {
    instance one = *t;
    one.p.k = one.k = 1;
    return one;
}

static bool prepare_potrs_batch(instance *t) {
    const instance one = single(t);
    instance factoring = *t;
    const int64_t bytes = t->k * triangle_bytes(t);
    const bool found = prepare_potrf_batch(&factoring);
    t->fixed = resize(factoring.pristine, 2 * bytes);
    const bool factored =
        found && require_memory(run_potrf_batch(&factoring, memcpy(t->fixed + bytes, t->fixed, (size_t)bytes))) == 0;
    free(factoring.fixed);
    allocate_operands(t, t->k * columns_bytes(&one));
    for (int64_t i = 0; i < t->k; i++) {
        const dense b = columns_at(&one, t->pristine + i * columns_bytes(&one));
        fill_columns(&b);
    }
    return factored && (t->function = find_function(t, t->is_tchol ? "potrs_batch" : "potrs"));
}

static int run_potrs_batch(const instance *t, char *b) {
    typedef int ours(int, char, int64_t, int64_t, void *, int64_t, int64_t, void *, int64_t, int64_t, int64_t);
    instance one = single(t);
    const int64_t bytes = triangle_bytes(t), column = columns_bytes(&one);
    char *l = t->fixed + t->k * bytes;
    if (t->is_tchol)
        return ((ours *)t->function)(t->layout, t->p.uplo, t->n, 1, l, t->ld, t->p.n * t->ld, b,
                                     t->p.row_major ? 1 : t->ld, t->ld, t->k);
    int info = 0;
    for (int64_t i = 0; i < t->k && !info; i++) {
        one.fixed = l + (i - 1) * bytes; /* so that fixed_factor finds this one */
        info = potrs_routine.run(&one, b + i * column);
    }
    return info;
}

static double potrs_batch_error(const instance *t, char *operands, int info) {
    const instance one = single(t);
    double worst = 0;
    for (int64_t i = 0, column = columns_bytes(&one); i < t->k && !info; i++)
        worst = worse(worst, solution_error(&one, t->fixed + i * triangle_bytes(t), HERMITIAN, operands + i * column,
                                            t->pristine + i * column));
    return worst;
}

const routine potrs_batch_routine = {"potrs_batch",   potrs_batch_flops, prepare_potrs_batch,
                                     run_potrs_batch, potrs_batch_error, BATCH};
