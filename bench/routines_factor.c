/* The routines that factor a matrix. */
#include "problem.h"

static double third_of_cube(double n, double k) { return (void)k, n * n * n / 3; }

static bool prepare_potrf(instance *t) {
    allocate_operands(t, triangle_bytes(t));
    const dense a = triangle_at(t, t->pristine);
    fill_matrix(t, &a, 1);
    return (t->function = find_function(t, "potrf"));
}

static int run_potrf(const instance *t, char *a) {
    typedef int ours(int, char, int64_t, void *, int64_t);
    typedef void theirs(const char *, const int *, void *, const int *, int *, size_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, a, t->ld);
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, a, &t->ld, &info, 1);
    return info;
}

/* After a bad pivot, what comes before it must still be right. */
static double potrf_error(const instance *t, char *operands, int info) {
    dense a = triangle_at(t, t->pristine), l = triangle_at(t, operands);
    if (info > 0) a.rows = a.cols = l.rows = l.cols = info - 1;
    return factor_error(&a, &l);
}

const routine potrf_routine = {"potrf", third_of_cube, prepare_potrf, run_potrf, potrf_error};
