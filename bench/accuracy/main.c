/* tchol-accuracy [FILE.mtx]...: the largest error in A - L L', in double and in units of rounding, for OpenBLAS and
 * each setting of TCHOL_MATH. Without files it uses kernel matrices and graded ones. It fails if `auto` is more than
 * four times worse than OpenBLAS entry by entry, or `fast` beside sqrt(a_ii a_jj). */
#include "../market.h"
#include "tchol.h"

#include <complex.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Row-major, lower, with `parts` reals in an entry. */
typedef struct {
    int64_t n, parts;
    double *entries;
} matrix;

static matrix zeros(int64_t n, int64_t parts) {
    const int64_t bytes = n * n * parts * (int64_t)sizeof(double);
    return (matrix){n, parts, memset(resize(NULL, bytes), 0, (size_t)bytes)};
}

static double *at(const matrix *a, int64_t i, int64_t j) { return a->entries + (i * a->n + j) * a->parts; }

/* Beside (|L| |L'|)ij, and beside sqrt(a_ii a_jj). Negative if A is not positive definite. */
typedef struct {
    double entrywise, normwise;
} errors;

static double worse(double worst, long double error) {
    return isnan(error) ? INFINITY : fmax(worst, (double)error / 0x1p-53);
}

static errors errors_of(const matrix *a, const matrix *l) {
    const int64_t n = a->n;
    const matrix sizes = zeros(n, 1);
    errors worst = {0, 0};
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            const double *x = at(l, i, 0), *y = at(l, j, 0);
            long double re = *at(a, i, j), im = a->parts == 2 ? at(a, i, j)[1] : 0;
            for (int64_t k = 0; k < (j + 1) * a->parts; k++) re -= (long double)x[k] * y[k];
            for (int64_t k = 0; a->parts == 2 && k <= 2 * j; k += 2)
                im -= (long double)x[k + 1] * y[k] - (long double)x[k] * y[k + 1];
            *at(&sizes, i, j) = hypot(*at(l, i, j), a->parts == 2 ? at(l, i, j)[1] : 0);
            double bound = 0x1p-960; /* what underflow may take */
            for (int64_t k = 0; k <= j; k++) bound += *at(&sizes, i, k) * *at(&sizes, j, k);
            worst.entrywise = worse(worst.entrywise, hypotl(re, im) / bound);
            worst.normwise = worse(worst.normwise, hypotl(re, im) / sqrtl((long double)*at(a, i, i) * *at(a, j, j)));
        }
    free(sizes.entries);
    return worst;
}

/* The `openblas` kernels with one tile are one call of OpenBLAS's potrf. */
static errors measure(const matrix *a, bool by_openblas, tchol_math math) {
    const int64_t n = a->n;
    const matrix l = zeros(n, a->parts);
    tchol_reset_options();
    tchol_set_math(math);
    if (by_openblas && (tchol_set_kernels(TCHOL_KERNELS_OPENBLAS) || tchol_set_tile(n)))
        fail("OpenBLAS cannot be loaded");
    const int info = a->parts == 1
                         ? tchol_dpotrf_copy(TCHOL_ROW_MAJOR, 'L', n, a->entries, n, l.entries, n)
                         : tchol_zpotrf_copy(TCHOL_ROW_MAJOR, 'L', n, (void *)a->entries, n, (void *)l.entries, n);
    if (info == TCHOL_ERR_MEMORY) fail_for_memory("for tchol's workspace");
    const errors found = info ? (errors){-1, -1} : errors_of(a, &l);
    free(l.entries);
    return found;
}

static bool compare(const char *name, matrix a) {
    const errors theirs = measure(&a, true, TCHOL_MATH_CLASSIC), usual = measure(&a, false, TCHOL_MATH_AUTO);
    const errors fast = measure(&a, false, TCHOL_MATH_FAST);
    const int failures = (theirs.normwise < 0) + (usual.normwise < 0) + (fast.normwise < 0);
    if (failures)
        printf("%-44s %6lld   not positive definite\n", name, (long long)a.n);
    else
        printf("%-44s %6lld %9.1f %8.1f %8.2g %9.1f %8.1f\n", name, (long long)a.n, theirs.entrywise, usual.entrywise,
               fast.entrywise, theirs.normwise, fast.normwise);
    free(a.entries);
    if (failures) return failures == 3;
    return usual.entrywise <= 4 * fmax(theirs.entrywise, 1) && fast.normwise <= 4 * fmax(theirs.normwise, 1);
}

/* A Gaussian kernel at random points, plus noise that gives about that condition number. Row i is then scaled by
 * up to that many decades either way. A complex one also has a phase. */
static matrix kernel_matrix(int64_t n, int64_t parts, double condition, double decades) {
    const matrix a = zeros(n, parts);
    double(*row)[2] = resize(NULL, n * (int64_t)sizeof *row);
    uint64_t state = 1;
    for (int64_t i = 0; i < n; i++) {
        row[i][0] = 10 * uniform(&state);
        row[i][1] = pow(10, decades * uniform(&state));
        for (int64_t j = 0; j <= i; j++) {
            const double gap = row[i][0] - row[j][0], size = row[i][1] * row[j][1];
            const double _Complex value = size * (exp(-0.5 * gap * gap) + (i == j ? (double)n / 8 / condition : 0)) *
                                          cexp(I * gap * (double)(parts - 1));
            memcpy(at(&a, i, j), &value, (size_t)parts * sizeof(double));
        }
    }
    free(row);
    return a;
}

static matrix file_matrix(const char *path) {
    const market_matrix file = market_read(path, INT64_C(1) << 27);
    const matrix a = zeros(file.n, 1 + file.is_complex);
    for (const market_entry *e = file.entries; e < file.entries + file.count; e++)
        memcpy(at(&a, e->row, e->col), (double[]){e->re, e->im}, (size_t)a.parts * sizeof(double));
    free(file.entries);
    return a;
}

int main(int argc, char **argv) {
    static const double cases[][3] = {{1, 1e2, 0}, {1, 1e8, 0},  {1, 1e14, 0}, {1, 1e8, 75},
                                      {2, 1e2, 0}, {2, 1e14, 0}, {2, 1e8, 75}};
    bool good = true;
    printf("%52s%27s %18s\n", "", "beside |L| |L'|", "beside the diagonal");
    printf("%-44s %6s %9s %8s %8s %9s %8s\n", "matrix", "n", "OpenBLAS", "auto", "fast", "OpenBLAS", "fast");
    for (int i = 1; i < argc; i++) good &= compare(basename(argv[i]), file_matrix(argv[i]));
    for (int c = 0; argc == 1 && c < COUNT(cases); c++) {
        char name[64];
        snprintf(name, sizeof name, "%s kernel, condition %.0e%s", cases[c][0] == 1 ? "real" : "complex", cases[c][1],
                 cases[c][2] > 0 ? ", graded" : "");
        good &= compare(name, kernel_matrix(1000, (int64_t)cases[c][0], cases[c][1], cases[c][2]));
    }
    return !good;
}
