/* The factorization with another start, stop or sign. A peer makes the first two from several calls. */
#include "routines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef int our_variant(int, char, int64_t, int64_t, void *, int64_t);
typedef int our_variant_with_columns(int, char, int64_t, int64_t, void *, int64_t, void *, int64_t);

/* A peer's `function` stays potrf. */
static bool prepare_variant(instance *t, const char *name) {
    const bool has_potrf = prepare_potrf(t);
    if (t->is_tchol) return (t->function = find_function(t, name));
    t->syrk = find_function(t, is_complex(t->p.precision) ? "herk" : "syrk");
    t->trsm = find_function(t, "trsm");
    return has_potrf && t->syrk && t->trsm;
}

/* C := C + sign op(X) op(X)' */
static void peer_syrk(const instance *t, char trans, int n, int k, int sign, char *x, char *c) {
    typedef void theirs(const char *, const char *, const int *, const int *, const void *, void *, const int *,
                        const void *, void *, const int *, size_t, size_t);
    ((theirs *)t->syrk)(&t->p.uplo, &trans, &n, &k, constant(t, sign), x, &t->ld, constant(t, 1), c, &t->ld, 1, 1);
}

/* L S L' times the probe, where S starts with that many +1. */
static wide *signed_square(const dense *l, int64_t positive) {
    wide *y = probe(l->rows);
    apply(l, LOWER_ADJOINT, y);
    for (int64_t i = positive; i < l->rows; i++) y[i] = -y[i];
    apply(l, LOWER, y);
    return y;
}

static wide *times_probe(const dense *a) {
    wide *x = probe(a->rows);
    apply(a, HERMITIAN, x);
    return x;
}

static double gram_flops(sizes s) { return third_of_cube(s) + s.n * s.n * s.k; }

/* `fixed` is X. */
static bool prepare_gram(instance *t) {
    t->fixed = resize(NULL, columns_bytes(t));
    const dense x = columns_at(t, t->fixed);
    fill_columns(&x);
    return prepare_variant(t, "potrf_gram");
}

static int run_gram(const instance *t, char *a) {
    if (t->is_tchol)
        return ((our_variant_with_columns *)t->function)(t->layout, t->p.uplo, t->n, t->k, a, t->ld, t->fixed, ldb(t));
    peer_syrk(t, 'N', t->n, t->k, 1, t->fixed, a);
    return potrf_routine.run(t, a);
}

static double gram_error(const instance *t, char *operands, int info) {
    if (info) return 0;
    const dense a = triangle_at(t, t->pristine), l = triangle_at(t, operands), x = columns_at(t, t->fixed);
    wide *p = probe(t->n), *expected = times_probe(&a);
    add_gram(&x, 1, p, expected);
    free(p);
    const long double size = norm(&l, LOWER);
    return relative_gap(expected, signed_square(&l, t->n), t->n, size * size / sqrtl(t->n));
}

const routine gram_routine = {"potrf_gram", gram_flops, prepare_gram, run_gram, gram_error, WHOLE};

static double partial_flops(sizes s) { return (pow(s.n, 3) - pow(fmax(s.n - s.k, 0), 3)) / 3; }
static bool prepare_partial(instance *t) { return t->k <= t->n && prepare_variant(t, "potrf_partial"); }
static char *trailing_block(const instance *t, char *a) {
    return a + t->p.k * (t->p.ld + 1) * scalar_bytes(t->p.precision);
}

static int run_partial(const instance *t, char *a) {
    typedef void trsm(const char *, const char *, const char *, const char *, const int *, const int *, const void *,
                      void *, const int *, void *, const int *, size_t, size_t, size_t, size_t);
    if (t->is_tchol) return ((our_variant *)t->function)(t->layout, t->p.uplo, t->n, t->k, a, t->ld);
    instance leading = *t;
    leading.n = t->k;
    const int rest = t->n - t->k, info = potrf_routine.run(&leading, a);
    if (info || !rest) return info;
    const bool lower = t->p.uplo == 'L';
    const char adjoint = adjoint_letter(t);
    char *panel = a + t->p.k * (lower ? 1 : t->p.ld) * scalar_bytes(t->p.precision);
    ((trsm *)t->trsm)(lower ? "R" : "L", &t->p.uplo, &adjoint, "N", lower ? &rest : &t->k, lower ? &t->k : &rest,
                      constant(t, 1), a, &t->ld, panel, &t->ld, 1, 1, 1, 1);
    peer_syrk(t, lower ? 'N' : adjoint, rest, t->k, -1, panel, trailing_block(t, a));
    return 0;
}

/* A is the product of the k columns, plus the Schur complement. */
static double partial_error(const instance *t, char *operands, int info) {
    if (info) return potrf_error(t, operands, info);
    const dense a = triangle_at(t, t->pristine);
    dense l = triangle_at(t, operands), schur = triangle_at(t, trailing_block(t, operands));
    l.cols = t->k;
    schur.rows = schur.cols = t->n - t->k;
    wide *y = signed_square(&l, t->n), *tail = probe(t->n);
    if (schur.rows > 0) apply(&schur, HERMITIAN, tail + t->k);
    for (int64_t i = t->k; i < t->n; i++) y[i] += tail[i];
    free(tail);
    return relative_gap(times_probe(&a), y, t->n, norm(&a, HERMITIAN));
}

const routine partial_routine = {"potrf_partial", partial_flops, prepare_partial, run_partial, partial_error, WHOLE};

/* A definite matrix becomes quasi-definite when its trailing block changes sign. There is no peer. */
static bool prepare_signed(instance *t) {
    if (!t->is_tchol || !prepare_variant(t, "potrf_signed")) return false;
    const dense a = triangle_at(t, t->pristine);
    for (int64_t j = t->n / 2; j < t->n; j++)
        for (int64_t i = j; i < t->n; i++) set(&a, i, j, (double _Complex)(-get(&a, i, j)));
    return true;
}

static int run_signed(const instance *t, char *a) {
    return ((our_variant *)t->function)(t->layout, t->p.uplo, t->n, t->n / 2, a, t->ld);
}

static double signed_error(const instance *t, char *operands, int info) {
    dense a = triangle_at(t, t->pristine), l = triangle_at(t, operands);
    if (info > 0) a.rows = a.cols = l.rows = l.cols = info - 1;
    return relative_gap(times_probe(&a), signed_square(&l, t->n / 2), a.rows, norm(&a, HERMITIAN));
}

const routine signed_routine = {"potrf_signed", third_of_cube, prepare_signed, run_signed, signed_error, WHOLE};

/* `fixed` is A, then its factor. */
static bool prepare_signed_solve(instance *t) {
    if (!prepare_signed(t)) return false;
    t->fixed = resize(t->pristine, 2 * triangle_bytes(t));
    allocate_operands(t, columns_bytes(t));
    fill_right_side(t, t->pristine);
    const int info = require_memory(run_signed(t, memcpy(fixed_factor(t), t->fixed, (size_t)triangle_bytes(t))));
    return info == 0 && (t->function = find_function(t, "potrs_signed"));
}

static int run_signed_solve(const instance *t, char *b) {
    typedef int ours(int, char, int64_t, int64_t, int64_t, void *, int64_t, void *, int64_t);
    return ((ours *)t->function)(t->layout, t->p.uplo, t->n, t->n / 2, t->k, fixed_factor(t), t->ld, b, ldb(t));
}

const routine signed_solve_routine = {"potrs_signed",   potrs_flops, prepare_signed_solve,
                                      run_signed_solve, potrs_error, WHOLE};
