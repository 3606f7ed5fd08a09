/* The routines that factor or invert a matrix. */
#include "routines.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double third_of_cube(sizes s) { return s.n * s.n * s.n / 3; }

bool prepare_potrf(instance *t) {
    allocate_operands(t, triangle_bytes(t));
    const dense a = triangle_at(t, t->pristine);
    fill_matrix(t, &a, 1);
    return (t->function = find_function(t, "potrf"));
}

static int run_potrf(const instance *t, char *a) {
    typedef int ours(int, char, int64_t, void *, int64_t);
    typedef int lapacke(int, char, int, void *, int);
    typedef void theirs(const char *, const int *, void *, const int *, int *, size_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld);
    if (t->is_lapacke) return ((lapacke *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld);
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, a, &t->ld, &info, 1);
    return info;
}

/* After a bad pivot, what comes before it must still be right. */
double potrf_error(const instance *t, char *operands, int info) {
    dense a = triangle_at(t, t->pristine), l = triangle_at(t, operands);
    if (info > 0) a.rows = a.cols = l.rows = l.cols = info - 1;
    return factor_error(&a, &l);
}

const routine potrf_routine = {"potrf", third_of_cube, prepare_potrf, run_potrf, potrf_error, WHOLE};

/* The operands are A, the pivots, the rank and LAPACK's work array. */
static int *pivots_in(const instance *t, char *operands) { return (int *)(operands + triangle_bytes(t)); }

static bool prepare_pstrf(instance *t) {
    allocate_operands(t, triangle_bytes(t) + (t->p.n + 1) * (int64_t)sizeof(int));
    const dense a = triangle_at(t, t->pristine);
    fill_matrix(t, &a, 1);
    t->fixed = resize(NULL, 2 * t->p.n * (int64_t)sizeof(double));
    return (t->function = find_function(t, "pstrf"));
}

static int run_pstrf(const instance *t, char *a) {
    typedef int ours(int, char, int64_t, void *, int64_t, int *, int *, double);
    typedef int ours_single(int, char, int64_t, void *, int64_t, int *, int *, float);
    typedef void theirs(const char *, const int *, void *, const int *, int *, int *, const void *, void *, int *,
                        size_t);
    int *pivots = pivots_in(t, a), *rank = pivots + t->n, info = 0;
    if (!t->is_tchol)
        ((theirs *)t->function)(&t->p.uplo, &t->n, a, &t->ld, pivots, rank, constant(t, -1), t->fixed, &info, 1);
    else if (is_single(t->p.precision))
        info = ((ours_single *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld, pivots, rank, -1);
    else
        info = ((ours *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld, pivots, rank, -1);
    return info;
}

/* P' A P = L L', in the leading rows that have a pivot. */
static double pstrf_error(const instance *t, char *operands, int info) {
    (void)info;
    const int *pivots = pivots_in(t, operands), rank = pivots[t->n];
    if (rank < 0 || rank > t->n) return 1;
    for (int i = 0; i < t->n; i++)
        if (pivots[i] < 1 || pivots[i] > t->n) return 1;
    const dense a = triangle_at(t, t->pristine);
    dense l = triangle_at(t, operands);
    l.rows = l.cols = rank;
    wide *x = probe(t->n), *y = probe(t->n), *spread = probe(t->n);
    for (int i = 0; i < t->n; i++) spread[pivots[i] - 1] = i < rank ? x[i] : 0;
    apply(&a, HERMITIAN, spread);
    for (int i = 0; i < rank; i++) x[i] = spread[pivots[i] - 1];
    free(spread);
    apply(&l, LOWER_ADJOINT, y);
    apply(&l, LOWER, y);
    return relative_gap(x, y, rank, norm(&a, HERMITIAN));
}

const routine pstrf_routine = {"pstrf", third_of_cube, prepare_pstrf, run_pstrf, pstrf_error, WHOLE};

double potri_flops(sizes s) { return 2 * third_of_cube(s); }

static bool prepare_inverse(instance *t, const char *name) {
    if (!prepare_factor(t)) return false;
    allocate_operands(t, triangle_bytes(t));
    memcpy(t->pristine, fixed_factor(t), (size_t)triangle_bytes(t));
    return (t->function = find_function(t, name));
}

bool prepare_potri(instance *t) { return prepare_inverse(t, "potri"); }

/* |A X - I| / (|A| |X|) */
static double inverse_error(const instance *t, char *matrix, shape as, char *operands) {
    const dense a = triangle_at(t, matrix), inverse = triangle_at(t, operands);
    wide *x = probe(t->n);
    apply(&inverse, as, x);
    apply(&a, as, x);
    return relative_gap(x, probe(t->n), t->n, norm(&a, as) * norm(&inverse, as) / sqrtl(t->n));
}

double potri_error(const instance *t, char *x, UNUSED int info) { return inverse_error(t, t->fixed, HERMITIAN, x); }

const routine potri_routine = {"potri", potri_flops, prepare_potri, run_potrf, potri_error, WHOLE};

static bool prepare_trtri(instance *t) { return prepare_inverse(t, "trtri"); }

static int run_trtri(const instance *t, char *a) {
    typedef int ours(int, char, char, int64_t, void *, int64_t);
    typedef void theirs(const char *, const char *, const int *, void *, const int *, int *, size_t, size_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, 'N', t->n, a, t->ld);
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, "N", &t->n, a, &t->ld, &info, 1, 1);
    return info;
}

static double trtri_error(const instance *t, char *x, UNUSED int info) {
    return inverse_error(t, t->pristine, LOWER, x);
}

const routine trtri_routine = {"trtri", third_of_cube, prepare_trtri, run_trtri, trtri_error, WHOLE};

/* Out of place. `fixed` is A. A peer copies it first, as its callers would. */
static bool prepare_out_of_place(instance *t, const char *name) {
    prepare_potrf(t);
    t->fixed = t->pristine;
    allocate_operands(t, triangle_bytes(t));
    return (t->function = find_function(t, t->is_tchol ? name : "potrf"));
}

static bool prepare_copy(instance *t) { return prepare_out_of_place(t, "potrf_copy"); }
static bool prepare_jitter(instance *t) { return prepare_out_of_place(t, "potrf_jitter"); }

static int run_copy(const instance *t, char *l) {
    typedef int ours(int, char, int64_t, void *, int64_t, void *, int64_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, t->fixed, t->ld, l, t->ld);
    return run_potrf(t, memcpy(l, t->fixed, (size_t)triangle_bytes(t)));
}

/* With a limit of 0, which is the same in either precision: this times the matrix that needs nothing. */
static int run_jitter(const instance *t, char *l) {
    typedef int ours(int, char, int64_t, void *, int64_t, void *, int64_t, double, void *);
    if (!t->is_tchol) return run_copy(t, l);
    return ((ours *)t->function)(t->layout, t->p.uplo, t->n, t->fixed, t->ld, l, t->ld, 0, &(double){0});
}

static double copy_error(const instance *t, char *operands, int info) {
    instance in_place = *t;
    in_place.pristine = t->fixed;
    return potrf_error(&in_place, operands, info);
}

const routine copy_routine = {"potrf_copy", third_of_cube, prepare_copy, run_copy, copy_error, WHOLE};
const routine jitter_routine = {"potrf_jitter", third_of_cube, prepare_jitter, run_jitter, copy_error, WHOLE};

/* Fixed point, of the random matrix; the precision and form do not matter. */
enum { FRACTION_BITS = 20 };

static bool prepare_ipotrf(instance *t) {
    const int64_t n = t->n;
    allocate_operands(t, n * n * (int64_t)sizeof(int32_t));
    uint64_t state = 1;
    for (int64_t cell = 0; cell < n * n; cell++)
        ((int32_t *)t->pristine)[cell] =
            (int32_t)ldexp(uniform(&state) + (cell % (n + 1) ? 0 : 2 * sqrt((double)n) + 1), FRACTION_BITS);
    return (t->function = dlsym(t->library, "tchol_ipotrf"));
}

static int run_ipotrf(const instance *t, char *a) {
    return ((int (*)(int64_t, int, void *, void *))t->function)(t->n, FRACTION_BITS, a, a);
}

/* The last row is within the documented bound, or the error is 1. */
static double ipotrf_error(const instance *t, char *operands, int info) {
    const int64_t n = t->n;
    const int32_t *a = (const int32_t *)t->pristine + (n - 1) * n, *l = (const int32_t *)operands,
                  *last = l + (n - 1) * n;
    for (int64_t j = 0; j < n && !info; j++) {
        int64_t gap = a[j] * (INT64_C(1) << FRACTION_BITS);
        for (int64_t k = 0; k <= j; k++) gap -= (int64_t)last[k] * l[j * n + k];
        if (llabs(gap) > 2 * (int64_t)l[j * n + j]) return 1;
    }
    return 0;
}

const routine ipotrf_routine = {"ipotrf", third_of_cube, prepare_ipotrf, run_ipotrf, ipotrf_error, WHOLE};
