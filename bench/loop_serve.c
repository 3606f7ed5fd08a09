/* A program that knows nothing of tchol. Again and again it forms a matrix on all its threads, factors it,
 * solves with it and inverts it. Its libraries are preloaded, which puts them where linked ones would be. */
#include "loop.h"

#include "worker.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 1e-8; /* for a solution of ones and minus ones */

typedef void factor_routine(const char *, const int *, double *, const int *, int *, size_t);

typedef struct {
    factor_routine *potrf, *potri;
    void (*potrs)(const char *, const int *, const int *, const double *, const int *, double *, const int *, int *,
                  size_t);
    void (*syrk)(const char *, const char *, const int *, const int *, const double *, const double *, const int *,
                 const double *, double *, const int *, size_t, size_t);
    void (*parallel)(void (*member)(void *), void *context, unsigned threads, unsigned flags);

    source source; /* COVARIANCE is formed by an OpenMP loop, and RANDOM by dsyrk */
    int n, k;
    double *data; /* n x k */
    double *a, *b, *x;
    wide *solution;
    _Atomic int next_column;
} program;

static void fill_covariance_columns(void *context) {
    enum { CHUNK = 8 };
    program *p = context;
    const int64_t n = p->n;
    for (int first; (first = (p->next_column += CHUNK) - CHUNK) < n;)
        for (int64_t j = first; j < min(first + CHUNK, n); j++)
            for (int64_t i = j; i < n; i++) p->a[i + j * n] = exp(-fabs(p->data[i] - p->data[j]));
}

static void form_matrix(program *p) {
    if (p->source == COVARIANCE) {
        p->next_column = 0;
        p->parallel(fill_covariance_columns, p, 0, 0); /* what GCC makes of `omp parallel` */
    } else {
        p->syrk("L", "N", &p->n, &p->k, &(double){1}, p->data, &p->n, &(double){0}, p->a, &p->n, 1, 1);
    }
    for (int64_t i = 0; i < p->n; i++) p->a[i + i * p->n] += 1;
}

/* y := A y, for the matrix or inverse that is now in `a`. */
static void multiply(const program *p, double *y) {
    wide *product = probe(p->n);
    for (int i = 0; i < p->n; i++) product[i] = y[i];
    apply(&(dense){(char *)p->a, 'd', p->n, p->n, .ld = p->n}, HERMITIAN, product);
    for (int i = 0; i < p->n; i++) y[i] = (double)creall(product[i]);
    free(product);
}

static void prepare(program *p, const problem *asked) {
    const int64_t n = asked->n, k = ceil_div(n, 4), column_bytes = n * (int64_t)sizeof(double);
    p->source = asked->source;
    p->n = (int)n;
    p->k = (int)k;
    p->data = resize(p->data, k * column_bytes);
    p->a = resize(p->a, n * column_bytes);
    p->b = resize(p->b, column_bytes);
    p->x = resize(p->x, column_bytes);
    uint64_t state = 1;
    for (int64_t i = 0; i < n * k; i++) p->data[i] = uniform(&state);
    free(p->solution);
    p->solution = probe(n);
    for (int64_t i = 0; i < n; i++) p->b[i] = (double)creall(p->solution[i]);
    form_matrix(p);
    multiply(p, p->b);
}

static bool is_solved(const program *p) {
    for (int i = 0; i < p->n; i++)
        if (!(fabs(p->x[i] - (double)creall(p->solution[i])) <= TOLERANCE)) return false;
    return true;
}

/* False if a call fails or the solution is wrong. */
static bool run_pass(program *p) {
    int info[3] = {0};
    form_matrix(p);
    memcpy(p->x, p->b, (size_t)p->n * sizeof *p->x);
    p->potrf("L", &p->n, p->a, &p->n, &info[0], 1);
    p->potrs("L", &p->n, &(int){1}, p->a, &p->n, p->x, &p->n, &info[1], 1);
    p->potri("L", &p->n, p->a, &p->n, &info[2], 1);
    return !info[0] && !info[1] && !info[2] && is_solved(p);
}

/* The mean time of a pass, since stalls are what this looks for. Only the last inverse is checked: a pause
 * between passes would let spinning threads fall asleep. */
static measurement run_turn(program *p, const request *r) {
    if (p->n != r->problem.n || p->source != r->problem.source) prepare(p, &r->problem);
    bool right = run_pass(p); /* wakes the threads and fills the caches */
    const double start = seconds();
    int64_t passes = 0;
    for (; passes == 0 || seconds() < start + r->budget; passes++) right &= run_pass(p);
    const double elapsed = seconds() - start;
    memcpy(p->x, p->b, (size_t)p->n * sizeof *p->x);
    multiply(p, p->x);
    if (!right || !is_solved(p)) return (measurement){.status = WRONG};
    return (measurement){.status = TIMED, .seconds = elapsed / (double)passes};
}

static void *global_function(const char *name) {
    void *function = dlsym(RTLD_DEFAULT, name);
    if (!function) fail("no library of the loop has %s", name);
    return function;
}

static void *routine_of(void *library, const char *path, const char *name) {
    void *function = global_function(name);
    if (function != dlsym(library, name)) fail("the loop's %s is not that of %s", name, path);
    return function;
}

int loop_serve(const char *path) {
    memory_exit_status = EXIT_NO_MEMORY;
    FILE *requests = open_pipe(REQUEST_FD, "r"), *replies = open_pipe(REPLY_FD, "w");
    void *library = library_open(path);
    static program p;
    p.potrf = routine_of(library, path, "dpotrf_");
    p.potrs = routine_of(library, path, "dpotrs_");
    p.potri = routine_of(library, path, "dpotri_");
    p.syrk = global_function("dsyrk_");
    const greeting g = library_describe(library, path);
    fwrite(&g, sizeof g, 1, replies);
    for (request r; fflush(replies) == 0 && fread(&r, sizeof r, 1, requests) == 1;) {
        if (r.problem.source == COVARIANCE) p.parallel = global_function("GOMP_parallel");
        const measurement m = run_turn(&p, &r);
        fwrite(&m, sizeof m, 1, replies);
    }
    return 0;
}
