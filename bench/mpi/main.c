/* tchol-bench-mpi: ScaLAPACK's pdpotrf and pdpotrs and tchol's, in turns, on every shape of grid. It checks each
 * result.
 *
 *   env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OPENBLAS_NUM_THREADS=1 mpirun -n 2 tchol-bench-mpi N NB... */
#include "../util.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void pdpotrf(const char *uplo, const int *n, double *a, const int *ia, const int *ja, const int *descriptor,
                     int *info, size_t length);
pdpotrf pdpotrf_;
typedef void pdpotrs(const char *uplo, const int *n, const int *nrhs, const double *a, const int *ia, const int *ja,
                     const int *desca, double *b, const int *ib, const int *jb, const int *descb, int *info,
                     size_t length);
pdpotrs pdpotrs_;
void Cblacs_get(int, int, int *), Cblacs_gridinit(int *, const char *, int, int), Cblacs_gridexit(int);
void Cblacs_gridinfo(int, int *, int *, int *, int *);
int numroc_(const int *n, const int *block, const int *place, const int *first, const int *count);

typedef struct {
    int n, nb, context, count[2], place[2], local[2];
    char uplo;
} problem;

static int64_t global(const problem *p, int axis, int64_t local) {
    return (local / p->nb * p->count[axis] + p->place[axis]) * p->nb + local % p->nb;
}

static void fill(const problem *p, double *a) {
    for (int64_t j = 0; j < p->local[1]; j++)
        for (int64_t i = 0; i < p->local[0]; i++) {
            const int64_t row = global(p, 0, i), col = global(p, 1, j);
            uint64_t state = (uint64_t)(max(row, col) * p->n + min(row, col)) * 0x9e3779b97f4a7c15U;
            state ^= state >> 29;
            a[i + j * p->local[0]] = uniform(&state) + (row == col ? 2 * sqrt(p->n) + 1 : 0);
        }
}

/* y = M x on every rank, where M is all of a, or the factor L in it, or L'. */
static void multiply(const problem *p, const double *a, char which, const double *x, double *y) {
    memset(y, 0, (size_t)p->n * sizeof *y);
    for (int64_t j = 0; j < p->local[1]; j++)
        for (int64_t i = 0, col = global(p, 1, j); i < p->local[0]; i++) {
            const int64_t row = global(p, 0, i);
            if (which != 'A' && (p->uplo == 'L' ? row < col : row > col)) continue;
            if (which == 'A' || (which == 'L') == (p->uplo == 'L'))
                y[row] += a[i + j * p->local[0]] * x[col];
            else
                y[col] += a[i + j * p->local[0]] * x[row];
        }
    MPI_Allreduce(MPI_IN_PLACE, y, p->n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

/* GFLOP/s. */
static double measure(const problem *p, pdpotrf *routine, double *a, double *vectors) {
    const int descriptor[] = {1, p->context, p->n, p->n, p->nb, p->nb, 0, 0, (int)max(p->local[0], 1)}, one = 1;
    double *x = vectors, *wanted = x + p->n, *half = wanted + p->n;
    uint64_t state = 1;
    for (int i = 0; i < p->n; i++) x[i] = uniform(&state);
    fill(p, a);
    multiply(p, a, 'A', x, wanted);
    int info;
    const double start = seconds();
    routine(&p->uplo, &p->n, a, &one, &one, descriptor, &info, 1);
    double time = seconds() - start;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    multiply(p, a, 'T', x, half);
    multiply(p, a, 'L', half, x);
    for (int i = 0; i < p->n; i++)
        if (info != 0 || !(fabs(x[i] - wanted[i]) < 1e-14 * (p->n + 10)))
            fail("a wrong result: info %d, row %d", info, i);
    return pow(p->n, 3) / 3e9 / time;
}

/* Seconds, with the factor in l. Column j of B is j + 1 times the first, so one product checks them all. */
static double measure_solve(const problem *p, pdpotrs *routine, const double *l, int nrhs, double *vectors) {
    const int ld = (int)max(p->local[0], 1), one = 1,
              columns = numroc_(&nrhs, &p->nb, &p->place[1], &(int){0}, &p->count[1]);
    const int desca[] = {1, p->context, p->n, p->n, p->nb, p->nb, 0, 0, ld},
              descb[] = {1, p->context, p->n, nrhs, p->nb, p->nb, 0, 0, ld};
    double *x = vectors, *first = x + p->n, *half = first + p->n,
           *b = resize(NULL, (int64_t)ld * columns * (int64_t)sizeof *b);
    uint64_t state = 2;
    for (int i = 0; i < p->n; i++) x[i] = uniform(&state);
    multiply(p, l, 'T', x, half);
    multiply(p, l, 'L', half, first);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < p->local[0]; i++)
            b[i + j * ld] = first[global(p, 0, i)] * (double)(global(p, 1, j) + 1);
    int info;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = seconds();
    routine(&p->uplo, &p->n, &nrhs, l, &one, &one, desca, b, &one, &one, descb, &info, 1);
    double time = seconds() - start;
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < p->local[0]; i++)
            if (info != 0 || !(fabs(b[i + j * ld] / (double)(global(p, 1, j) + 1) - x[global(p, 0, i)]) < 1e-12))
                fail("a wrong solution: info %d, row %lld", info, (long long)global(p, 0, i));
    free(b);
    return time;
}

static double solve_ratio(const problem *p, pdpotrs *ours, const double *l, int nrhs, double *vectors) {
    double best[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 6; turn++)
        best[turn % 2] = fmin(best[turn % 2], measure_solve(p, turn % 2 ? pdpotrs_ : ours, l, nrhs, vectors));
    return best[1] / best[0];
}

static void compare(problem p, void *library, int rank) {
    pdpotrf *ours = dlsym(library, "pdpotrf_");
    Cblacs_get(-1, 0, &p.context);
    Cblacs_gridinit(&p.context, "Row", p.count[0], p.count[1]);
    Cblacs_gridinfo(p.context, &p.count[0], &p.count[1], &p.place[0], &p.place[1]);
    for (int axis = 0; axis < 2; axis++)
        p.local[axis] = numroc_(&p.n, &p.nb, &p.place[axis], &(int){0}, &p.count[axis]);
    double *a = resize(NULL, ((int64_t)p.local[0] * p.local[1] + 3L * p.n) * (int64_t)sizeof *a), best[2] = {0, 0};
    for (int turn = 0; turn < (p.n < 1000 ? 40 : 8); turn++)
        best[turn % 2] = fmax(best[turn % 2], measure(&p, turn % 2 ? pdpotrf_ : ours, a + 3L * p.n, a));
    const double with_one = solve_ratio(&p, dlsym(library, "pdpotrs_"), a + 3L * p.n, 1, a);
    const double with_many = solve_ratio(&p, dlsym(library, "pdpotrs_"), a + 3L * p.n, 500, a);
    if (rank == 0)
        printf("%6d %5d %4c %3d x %-3d %9.2f %9.2f %6.2f %8.2f %10.2f\n", p.n, p.nb, p.uplo, p.count[0], p.count[1],
               best[0], best[1], best[0] / best[1], with_one, with_many);
    free(a);
    Cblacs_gridexit(p.context);
}

static int positive(const char *text) {
    char *end;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > 1 << 24) fail("usage: mpirun -n RANKS tchol-bench-mpi N NB...");
    return (int)value;
}

int main(int argc, char **argv) {
    int rank, size;
    const int n = positive(argc > 2 ? argv[1] : "");
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    void *library = dlopen("libtchol_scalapack.so", RTLD_NOW | RTLD_LOCAL);
    if (!library) fail("%s", dlerror());
    const char *(*core)(void) = dlsym(RTLD_DEFAULT, "openblas_get_corename");
    if (rank == 0)
        printf("GFLOP/s; ScaLAPACK's BLAS: %s\n     n    NB uplo   grid        tchol ScaLAPACK  ratio  potrs 1  potrs "
               "500\n",
               core ? core() : "not OpenBLAS");
    for (int i = 2; i < argc; i++)
        for (int form = 0; form < 2 * size; form++)
            if (size % (form / 2 + 1) == 0)
                compare((problem){.n = n,
                                  .nb = positive(argv[i]),
                                  .count = {form / 2 + 1, size / (form / 2 + 1)},
                                  .uplo = "LU"[form % 2]},
                        library, rank);
    MPI_Finalize();
    return 0;
}
