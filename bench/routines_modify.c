/* The routines that change a factor. The peers for update and downdate are peers/eigen.cpp and qrupdate,
 * which has only upper factors. Both take one column at a time. */
#include "routines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double update_flops(sizes s) { return 2 * s.n * s.n * s.k; }

/* `fixed` is X, then two columns of scratch. */
static bool prepare_modify(instance *t, const char *ours, const char *qrupdates) {
    instance factoring = *t; /* these peers have no potrf, so take any triangle with a good diagonal as the factor */
    potrf_routine.prepare(&factoring);
    allocate_operands(t, triangle_bytes(t));
    memcpy(t->pristine, factoring.pristine, (size_t)triangle_bytes(t));
    free(factoring.pristine);
    t->fixed = resize(NULL, columns_bytes(t) + 2 * t->p.n * scalar_bytes(t->p.precision));
    const dense x = columns_at(t, t->fixed);
    fill_columns(&x);
    for (int64_t cell = 0; cell < x.rows * x.cols; cell++) /* small enough for a downdate */
        set(&x, cell % x.rows, cell / x.rows, (double _Complex)get(&x, cell % x.rows, cell / x.rows) / sqrt(t->k));
    t->is_eigen = !t->is_tchol && (t->function = find_function(t, "rank_update"));
    if (!t->is_eigen)
        t->function = t->is_tchol ? find_function(t, ours) : t->p.uplo == 'U' ? find_function(t, qrupdates) : NULL;
    return t->function;
}

static int run_modify(const instance *t, char *l, double sign) {
    typedef int ours(int, char, int64_t, int64_t, void *, int64_t, void *, int64_t);
    typedef int eigen(const char *, const int *, void *, const int *, void *, const double *);
    typedef void qrupdate(const int *, void *, const int *, void *, void *, int *);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, t->k, l, t->ld, t->fixed, ldb(t));
    const int64_t bytes = t->p.n * scalar_bytes(t->p.precision);
    char *scratch = t->fixed + columns_bytes(t);
    int info = 0;
    for (int64_t j = 0; j < t->k && !info; j++) {
        char *x = t->fixed + j * t->ld * scalar_bytes(t->p.precision);
        if (t->is_eigen)
            info = ((eigen *)t->function)(&t->p.uplo, &t->n, l, &t->ld, x, &sign);
        else
            ((qrupdate *)t->function)(&t->n, l, &t->ld, memcpy(scratch, x, (size_t)bytes), scratch + bytes, &info);
    }
    return info;
}

static wide *square_times(const dense *l, wide *x) {
    apply(l, LOWER_ADJOINT, x);
    apply(l, LOWER, x);
    return x;
}

static double gap_of_squares(wide *x, wide *y, const dense *l) {
    const long double size = norm(l, LOWER);
    return relative_gap(x, y, l->rows, size * size / sqrtl((long double)l->rows));
}

static double modify_error(const instance *t, char *operands, double sign) {
    const dense before = triangle_at(t, t->pristine), after = triangle_at(t, operands), x = columns_at(t, t->fixed);
    wide *p = probe(t->n), *expected = square_times(&before, probe(t->n));
    add_gram(&x, sign, p, expected);
    return gap_of_squares(square_times(&after, p), expected, &after);
}

static bool prepare_update(instance *t) { return prepare_modify(t, "update", "ch1up"); }
static int run_update(const instance *t, char *l) { return run_modify(t, l, 1); }
static double update_error(const instance *t, char *l, int info) { return (void)info, modify_error(t, l, 1); }
static bool prepare_downdate(instance *t) { return prepare_modify(t, "downdate", "ch1dn"); }
static int run_downdate(const instance *t, char *l) { return run_modify(t, l, -1); }
static double downdate_error(const instance *t, char *l, int info) { return (void)info, modify_error(t, l, -1); }

const routine update_routine = {"update", update_flops, prepare_update, run_update, update_error, WHOLE};
const routine downdate_routine = {"downdate", update_flops, prepare_downdate, run_downdate, downdate_error, WHOLE};

/* n is the larger order: append adds the last k rows, and delete takes out the first k. None has a peer. */
static bool prepare_resize(instance *t, const char *name) {
    if (t->k >= t->n || !(t->function = t->is_tchol ? find_function(t, name) : NULL) || !prepare_factor(t))
        return false;
    allocate_operands(t, triangle_bytes(t));
    return memcpy(t->pristine, fixed_factor(t), (size_t)triangle_bytes(t));
}

static double append_flops(sizes s) { return s.n * s.n * s.k; }

static bool prepare_append(instance *t) {
    if (!prepare_resize(t, "append")) return false;
    const dense a = triangle_at(t, t->fixed), l = triangle_at(t, t->pristine);
    for (int64_t i = t->n - t->k; i < t->n; i++)
        for (int64_t j = 0; j <= i; j++) set(&l, i, j, (double _Complex)get(&a, i, j));
    return true;
}

static int run_append(const instance *t, char *l) {
    return ((int (*)(int, char, int64_t, int64_t, void *, int64_t))t->function)(t->layout, t->p.uplo, t->n - t->k, t->k,
                                                                                l, t->ld);
}

static double append_error(const instance *t, char *operands, int info) {
    const dense a = triangle_at(t, t->fixed), l = triangle_at(t, operands);
    return (void)info, factor_error(&a, &l);
}

static bool prepare_delete(instance *t) { return prepare_resize(t, "delete"); }

static int run_delete(const instance *t, char *l) {
    return ((int (*)(int, char, int64_t, int64_t, int64_t, void *, int64_t))t->function)(t->layout, t->p.uplo, t->n, 0,
                                                                                         t->k, l, t->ld);
}

static double delete_error(const instance *t, char *operands, int info) {
    dense a = triangle_at(t, t->fixed + t->p.k * (t->p.ld + 1) * scalar_bytes(t->p.precision)),
          l = triangle_at(t, operands);
    a.rows = a.cols = l.rows = l.cols = t->n - t->k;
    return (void)info, factor_error(&a, &l);
}

/* It puts back what delete takes out. X follows A in `fixed`. */
static bool prepare_insert(instance *t) {
    if (!prepare_resize(t, "insert")) return false;
    t->fixed = resize(t->fixed, triangle_bytes(t) + columns_bytes(t));
    const dense a = triangle_at(t, t->fixed), x = columns_at(t, t->fixed + triangle_bytes(t));
    for (int64_t j = 0; j < t->k; j++)
        for (int64_t i = 0; i < t->n; i++)
            set(&x, i, j, (double _Complex)(i < j ? conjl(get(&a, j, i)) : get(&a, i, j)));
    instance deleting = *t;
    deleting.function = find_function(t, "delete");
    return require_memory(run_delete(&deleting, t->pristine)) == 0;
}

static int run_insert(const instance *t, char *l) {
    typedef int ours(int, char, int64_t, int64_t, int64_t, void *, int64_t, void *, int64_t);
    return ((ours *)t->function)(t->layout, t->p.uplo, t->n - t->k, 0, t->k, l, t->ld, t->fixed + triangle_bytes(t),
                                 ldb(t));
}

const routine insert_routine = {"insert", update_flops, prepare_insert, run_insert, append_error, WHOLE};
const routine append_routine = {"append", append_flops, prepare_append, run_append, append_error, WHOLE};
const routine delete_routine = {"delete", update_flops, prepare_delete, run_delete, delete_error, WHOLE};
