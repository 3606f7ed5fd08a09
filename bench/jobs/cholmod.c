/* CHOLMOD's supernodal factorization and a solve, for Poisson's equation on a grid of n by n by n. The pattern is
 * analysed once, as in a program that steps through time. */
#include <cholmod.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void add_entry(cholmod_triplet *t, int row, int column, double value) {
    ((int *)t->i)[t->nnz] = row;
    ((int *)t->j)[t->nnz] = column;
    ((double *)t->x)[t->nnz++] = value;
}

static cholmod_sparse *laplacian(int n, cholmod_common *common) {
    enum { LOWER = -1 };
    const int points = n * n * n, steps[] = {1, n, n * n};
    const size_t order = (size_t)points;
    cholmod_triplet *t = cholmod_allocate_triplet(order, order, 4 * order, LOWER, CHOLMOD_REAL, common);
    if (!t) return NULL;
    for (int point = 0; point < points; point++) {
        add_entry(t, point, point, 6);
        for (int axis = 0; axis < 3; axis++)
            if (point / steps[axis] % n < n - 1) add_entry(t, point + steps[axis], point, -1);
    }
    cholmod_sparse *a = cholmod_triplet_to_sparse(t, 0, common);
    cholmod_free_triplet(&t, common);
    return a;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    const long n = strtol(arguments[1], NULL, 10), passes = strtol(arguments[2], NULL, 10);
    if (n < 1 || n > 500 || passes < 1) return 2;
    cholmod_common common;
    cholmod_start(&common);
    common.supernodal = CHOLMOD_SUPERNODAL;
    cholmod_sparse *a = laplacian((int)n, &common);
    cholmod_factor *l = cholmod_analyze(a, &common);
    if (!l) return 1;
    cholmod_dense *b = cholmod_ones(a->nrow, 1, CHOLMOD_REAL, &common), *x = NULL;

    double start = 0;
    for (long pass = 0; pass <= passes; pass++) {
        if (pass == 1) start = seconds();
        cholmod_free_dense(&x, &common);
        if (!cholmod_factorize(a, l, &common) || common.status != CHOLMOD_OK) return 1;
        x = cholmod_solve(CHOLMOD_A, l, b, &common);
        if (!x) return 1;
    }
    printf("%.17g\n", (seconds() - start) / (double)passes);
    for (size_t i = 0; i < x->nrow; i++) printf("%.17g\n", ((double *)x->x)[i]);
    return 0;
}
