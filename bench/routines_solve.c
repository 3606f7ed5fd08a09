/* The routines that solve with a matrix, or use its factor. */
#include "routines.h"

#include <math.h>
#include <stdlib.h>

typedef int our_solver(int, char, int64_t, int64_t, void *, int64_t, void *, int64_t);

static double triangle_flops(sizes s) { return s.n * s.n * s.k; }
double potrs_flops(sizes s) { return 2 * s.n * s.n * s.k; }
double posv_flops(sizes s) { return s.n * s.n * s.n / 3 + 2 * s.n * s.n * s.k; }

/* The operands are B. */
static bool prepare_with_factor(instance *t, const char *name) {
    allocate_operands(t, columns_bytes(t));
    fill_right_side(t, t->pristine);
    return (t->function = find_function(t, name)) && prepare_factor(t);
}

static int solve(const instance *t, char *a, char *b) {
    typedef void theirs(const char *, const int *, const int *, void *, const int *, void *, const int *, int *,
                        size_t);
    if (t->is_tchol) return ((our_solver *)t->function)(t->layout, t->p.uplo, t->n, t->k, a, t->ld, b, ldb(t));
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, &t->k, a, &t->ld, b, &t->ld, &info, 1);
    return info;
}

bool prepare_potrs(instance *t) { return prepare_with_factor(t, "potrs"); }
static int run_potrs(const instance *t, char *b) { return solve(t, fixed_factor(t), b); }
double potrs_error(const instance *t, char *x, int info) {
    return (void)info, solution_error(t, t->fixed, HERMITIAN, x, t->pristine);
}

const routine potrs_routine = {"potrs", potrs_flops, prepare_potrs, run_potrs, potrs_error, WHOLE};

/* A peer whitens with trsm, and correlates with trmm. */
static int run_triangular(const instance *t, char *b) {
    typedef void theirs(const char *, const char *, const char *, const char *, const int *, const int *, const void *,
                        void *, const int *, void *, const int *, size_t, size_t, size_t, size_t);
    if (t->is_tchol) return run_potrs(t, b);
    ((theirs *)t->function)("L", &t->p.uplo, t->p.uplo == 'L' ? "N" : "C", "N", &t->n, &t->k, constant(t, 1),
                            fixed_factor(t), &t->ld, b, &t->ld, 1, 1, 1, 1);
    return 0;
}

static bool prepare_whiten(instance *t) { return prepare_with_factor(t, t->is_tchol ? "whiten" : "trsm"); }
static double whiten_error(const instance *t, char *x, int info) {
    return (void)info, solution_error(t, fixed_factor(t), LOWER, x, t->pristine);
}

static bool prepare_correlate(instance *t) { return prepare_with_factor(t, t->is_tchol ? "correlate" : "trmm"); }
static double correlate_error(const instance *t, char *x, int info) {
    return (void)info, solution_error(t, fixed_factor(t), LOWER, t->pristine, x);
}

const routine whiten_routine = {"whiten", triangle_flops, prepare_whiten, run_triangular, whiten_error, WHOLE};
const routine correlate_routine = {"correlate",    triangle_flops,  prepare_correlate,
                                   run_triangular, correlate_error, WHOLE};

/* The triangle is the factor, so trans 'N' with 'U' means L'. */
static bool prepare_trtrs(instance *t) { return prepare_with_factor(t, "trtrs"); }

static int run_trtrs(const instance *t, char *b) {
    typedef int ours(int, char, char, char, int64_t, int64_t, void *, int64_t, void *, int64_t);
    typedef void theirs(const char *, const char *, const char *, const int *, const int *, void *, const int *, void *,
                        const int *, int *, size_t, size_t, size_t);
    const char trans = trans_letter(t);
    if (t->is_tchol)
        return ((ours *)t->function)(t->layout, t->p.uplo, trans, 'N', t->n, t->k, fixed_factor(t), t->ld, b, ldb(t));
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &trans, "N", &t->n, &t->k, fixed_factor(t), &t->ld, b, &t->ld, &info, 1, 1, 1);
    return info;
}

static double trtrs_error(const instance *t, char *x, UNUSED int info) {
    return solution_error(t, fixed_factor(t), t->p.transposed == (t->p.uplo == 'U') ? LOWER : LOWER_ADJOINT, x,
                          t->pristine);
}

const routine trtrs_routine = {"trtrs", triangle_flops, prepare_trtrs, run_trtrs, trtrs_error, WHOLE};

/* The operands are A, B and, for the mixed solver, X. */
static bool prepare_system(instance *t, const char *name, int sides) {
    allocate_operands(t, triangle_bytes(t) + sides * columns_bytes(t));
    const dense a = triangle_at(t, t->pristine);
    fill_matrix(t, &a, 1);
    fill_right_side(t, t->pristine + triangle_bytes(t));
    return (t->function = find_function(t, name));
}

bool prepare_posv(instance *t) { return prepare_system(t, "posv", 1); }
static int run_posv(const instance *t, char *a) { return solve(t, a, a + triangle_bytes(t)); }
double posv_error(const instance *t, char *a, int info) {
    return info ? 0 : solution_error(t, t->pristine, HERMITIAN, a + triangle_bytes(t), t->pristine + triangle_bytes(t));
}

const routine posv_routine = {"posv", posv_flops, prepare_posv, run_posv, posv_error, WHOLE};

/* dsposv and zcposv. `fixed` holds LAPACK's three work arrays. */
static bool prepare_mixed(instance *t) {
    t->fixed = resize(NULL, 2 * columns_bytes(t) + triangle_bytes(t) + t->n * (int64_t)sizeof(double));
    return !is_single(t->p.precision) && prepare_system(t, t->p.precision == 'd' ? "sposv" : "cposv", 2);
}

static int run_mixed(const instance *t, char *a) {
    typedef int ours(int, char, int64_t, int64_t, void *, int64_t, void *, int64_t, void *, int64_t, int *);
    typedef void dsposv(const char *, const int *, const int *, void *, const int *, void *, const int *, void *,
                        const int *, void *, void *, int *, int *, size_t);
    typedef void zcposv(const char *, const int *, const int *, void *, const int *, void *, const int *, void *,
                        const int *, void *, void *, void *, int *, int *, size_t);
    char *b = a + triangle_bytes(t), *x = b + columns_bytes(t);
    char *work = t->fixed, *single = work + columns_bytes(t), *reals = single + columns_bytes(t) + triangle_bytes(t);
    const char *uplo = &t->p.uplo;
    int iter = 0, info = 0;
    if (t->is_tchol)
        info = ((ours *)t->function)(t->layout, *uplo, t->n, t->k, a, t->ld, b, ldb(t), x, ldb(t), &iter);
    else if (t->p.precision == 'd')
        ((dsposv *)t->function)(uplo, &t->n, &t->k, a, &t->ld, b, &t->ld, x, &t->ld, work, single, &iter, &info, 1);
    else
        ((zcposv *)t->function)(uplo, &t->n, &t->k, a, &t->ld, b, &t->ld, x, &t->ld, work, single, reals, &iter, &info,
                                1);
    return info;
}

static double mixed_error(const instance *t, char *a, int info) { return posv_error(t, a + columns_bytes(t), info); }

const routine mixed_routine = {"mixed", posv_flops, prepare_mixed, run_mixed, mixed_error, WHOLE};

/* The operand is the one number that comes back. */
static double result_in(const instance *t, const char *operands) {
    return is_single(t->p.precision) ? *(const float *)operands : *(const double *)operands;
}

static double pocon_flops(sizes s) { return 10 * s.n * s.n; } /* it takes about five solves */

static bool prepare_pocon(instance *t) {
    allocate_operands(t, 1);
    if (!prepare_factor(t)) return false;
    t->fixed = resize(t->fixed, 2 * triangle_bytes(t) + 8 * t->p.n * (int64_t)sizeof(double)); /* LAPACK's work */
    return (t->function = find_function(t, "pocon"));
}

/* With a norm of 1, rcond is 1 / |inv(A)|. */
static int run_pocon(const instance *t, char *rcond) {
    typedef int ours(int, char, int64_t, void *, int64_t, double, void *);
    typedef int ours_single(int, char, int64_t, void *, int64_t, float, void *);
    typedef void theirs(const char *, const int *, void *, const int *, const void *, void *, void *, void *, int *,
                        size_t);
    char *l = fixed_factor(t), *work = l + triangle_bytes(t), *more_work = work + 4 * t->p.n * (int64_t)sizeof(double);
    int info = 0;
    if (!t->is_tchol)
        ((theirs *)t->function)(&t->p.uplo, &t->n, l, &t->ld, constant(t, 1), rcond, work, more_work, &info, 1);
    else if (is_single(t->p.precision))
        info = ((ours_single *)t->function)(t->layout, t->p.uplo, t->n, l, t->ld, 1, rcond);
    else
        info = ((ours *)t->function)(t->layout, t->p.uplo, t->n, l, t->ld, 1, rcond);
    return info;
}

/* An estimate has no residual. But |inv(A)| >= 1 / l_nn^2, and the estimator comes within a small factor. */
static double pocon_error(const instance *t, char *operands, int info) {
    const dense l = triangle_at(t, fixed_factor(t));
    const double rcond = result_in(t, operands), last = (double)creall(get(&l, t->n - 1, t->n - 1));
    return info == 0 && rcond > 0 && rcond <= 10 * last * last ? 0 : 1;
}

const routine pocon_routine = {"pocon", pocon_flops, prepare_pocon, run_pocon, pocon_error, WHOLE};

static double logdet_flops(sizes s) { return s.n; }

static bool prepare_logdet(instance *t) {
    allocate_operands(t, 1);
    return (t->function = find_function(t, "logdet")) && prepare_factor(t);
}

static int run_logdet(const instance *t, char *result) {
    return ((int (*)(int64_t, void *, int64_t, void *))t->function)(t->n, fixed_factor(t), t->ld, result);
}

static double logdet_error(const instance *t, char *operands, int info) {
    (void)info;
    const dense l = triangle_at(t, fixed_factor(t));
    long double sum = 0;
    for (int64_t i = 0; i < t->n; i++) sum += 2 * logl(creall(get(&l, i, i)));
    return (double)(fabsl(sum - result_in(t, operands)) / (fabsl(sum) + t->n));
}

const routine logdet_routine = {"logdet", logdet_flops, prepare_logdet, run_logdet, logdet_error, WHOLE};
