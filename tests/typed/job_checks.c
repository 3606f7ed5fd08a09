/* Whether a job's result is right. */
#include "job.h"

#include <ctype.h>

/* A matrix, by its entries. */
typedef struct {
    number (*entry)(const job *j, const matrix *m, int64_t r, int64_t c);
    const matrix *of;
} operand;

static number general(UNUSED const job *j, const matrix *m, int64_t r, int64_t c) { return get(m, r, c); }
static number identity(UNUSED const job *j, UNUSED const matrix *m, int64_t r, int64_t c) { return r == c; }
static number hermitian(UNUSED const job *j, const matrix *m, int64_t r, int64_t c) { return hermitian_entry(m, r, c); }

static number lower(const job *j, const matrix *m, int64_t r, int64_t c) {
    if (r == c && has_unit_diagonal(j)) return 1;
    return r < c ? 0 : get(m, r, c);
}

static number adjoint(const job *j, const matrix *m, int64_t r, int64_t c) { return conj(lower(j, m, c, r)); }

/* What trtrs solves with. */
static number with_trans(const job *j, const matrix *m, int64_t r, int64_t c) {
    const int trans = toupper(j->trans);
    const number x = is_upper(m) == (trans == 'N') ? adjoint(j, m, r, c) : lower(j, m, r, c);
    return trans == 'T' ? conj(x) : x;
}

static number with_signs(const job *j, const matrix *m, int64_t r, int64_t c) {
    return (c < j->p ? 1 : -1) * lower(j, m, r, c);
}

/* A = [L11 0; L21 I] [L11' L21'; 0 S] */
static number with_identity(const job *j, const matrix *m, int64_t r, int64_t c) {
    return c < j->p ? lower(j, m, r, c) : r == c;
}

static number with_schur(const job *j, const matrix *m, int64_t r, int64_t c) {
    return r < j->p || c < j->p ? adjoint(j, m, r, c) : hermitian_entry(m, r, c);
}

/* [L X] [L'; -X'] = A, for gram. */
static number beside_x(const job *j, const matrix *m, int64_t r, int64_t c) {
    return c < m->rows ? lower(j, m, r, c) : get(&j->b, r, c - m->rows);
}

static number over_x(const job *j, const matrix *m, int64_t r, int64_t c) {
    return (r < m->rows ? 1 : -1) * conj(beside_x(j, m, c, r));
}

static double size_of(number x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* M X = B, on a random sum of the columns. M has `inner` columns, and X has `cols`. */
static void assert_equation(const job *j, operand m, operand x, operand b, int64_t inner, int64_t cols) {
    const int64_t n = j->a.n;
    struct {
        number x, gap;
        double x_size;
    } *v = calloc(inner + 1, sizeof *v);
    for (int64_t c = 0; c < cols; c++) {
        const double weight = 1 + uniform() / 2;
        for (int64_t r = 0; r < inner; r++) {
            const number entry = weight * x.entry(j, x.of, r, c);
            v[r].x += entry;
            v[r].x_size += size_of(entry);
            if (r < n) v[r].gap += weight * b.entry(j, b.of, r, c);
        }
    }
    double worst = 0, size = 0;
    for (int64_t r = 0; r < n; r++) {
        double row_size = 0;
        for (int64_t c = 0; c < inner; c++) {
            const number entry = m.entry(j, m.of, r, c);
            v[r].gap -= entry * v[c].x;
            row_size += size_of(entry) * v[c].x_size;
        }
        worst = isnan(size_of(v[r].gap)) ? INFINITY : fmax(worst, size_of(v[r].gap));
        size = fmax(size, row_size);
    }
    free(v);
    ck_assert_msg(worst <= 8 * EPSILON * size && isfinite(size), "%s: off by %g of %g", job_text(j), worst, size);
}

static void assert_diagonal(const job *j, const matrix *out) {
    int64_t wrong = 0;
    for (int64_t i = 0; i < out->rows; i++) {
        const number x = get(out, i, i);
        if (has_unit_diagonal(j))
            wrong += !isnan(creal(x));
        else if (!is_triangular(j->routine))
            wrong += cimag(x) != 0 || !(creal(x) > 0);
    }
    ck_assert_msg(!wrong, "%s: %ld wrong on the diagonal", job_text(j), wrong);
}

static void assert_triangle(const job *j, const matrix *out) {
    const int64_t n = out->rows;
    const operand a = {hermitian, &j->given}, one = {identity, NULL}, l_adjoint = {adjoint, out};
    switch (j->routine) {
    case PPTRI:
    case PFTRI: assert_equation(j, a, (operand){hermitian, out}, one, n, n); break;
    case TRTRI: assert_equation(j, (operand){lower, &j->given}, (operand){lower, out}, one, n, n); break;
    case PARTIAL: assert_equation(j, (operand){with_identity, out}, (operand){with_schur, out}, a, n, n); break;
    case SIGNED: assert_equation(j, (operand){with_signs, out}, l_adjoint, a, n, n); break;
    case GRAM: assert_equation(j, (operand){beside_x, out}, (operand){over_x, out}, a, n + j->b.cols, n); break;
    default: assert_equation(j, (operand){lower, out}, l_adjoint, a, n, n);
    }
}

void assert_job_done(const job *before, const job *after) {
    const description *d = &descriptions[before->routine];
    if (d->writes_a) {
        const matrix out = unstore(&after->a);
        assert_triangle(before, &out);
        assert_diagonal(before, &out);
        assert_outside_untouched(&after->a);
        free(out.data);
    } else {
        ck_assert_msg(!memcmp(before->a.data, after->a.data, stored_bytes(&before->a)), "%s: wrote A",
                      job_text(before));
    }
    if (d->writes_b) {
        const operand m = {before->routine == TRTRS ? with_trans : hermitian, &before->given};
        assert_equation(before, m, (operand){general, &after->b}, (operand){general, &before->b}, before->a.n,
                        before->b.cols);
        assert_rest_untouched(&after->b);
    } else {
        ck_assert_msg(same_bits(&before->b, &after->b), "%s: wrote X", job_text(before));
    }
}

/* A NaN must be in both. */
static bool are_close(const matrix *x, const matrix *y) {
    double gap = 0, size = 0;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t c = 0; c < (x->uplo ? r + 1 : x->cols); c++) {
            const number u = get(x, r, c), v = get(y, r, c);
            if (isnan(size_of(u)) != isnan(size_of(v))) return false;
            gap = fmax(gap, size_of(u - v));
            size = fmax(size, fmin(size_of(u), size_of(v)));
        }
    return gap <= 200 * EPSILON * size;
}

void assert_jobs_agree(const job *x, const job *y) {
    const matrix u = unstore(&x->a), v = unstore(&y->a);
    const bool one_gave_up = x->routine == MIXED && (x->rank < 0) != (y->rank < 0); /* and so factored A in place */
    const bool triangles_agree = one_gave_up || are_close(&u, &v);
    free(u.data), free(v.data);
    ck_assert_msg(triangles_agree, "%s: the triangles differ", job_text(x));
    ck_assert_msg(are_close(&x->b, &y->b) && are_close(&x->x, &y->x), "%s: the solutions differ", job_text(x));
    ck_assert_msg(fabs((double)x->rcond - y->rcond) <= 1e-3 * x->rcond, "%s: rcond is %g and %g", job_text(x), x->rcond,
                  y->rcond);
    ck_assert_msg(x->routine != PSTRF || (x->rank == y->rank && !memcmp(x->pivots, y->pivots, sizeof x->pivots)),
                  "%s: the pivots differ", job_text(x));
    assert_outside_untouched(&x->a);
    assert_outside_untouched(&y->a);
}
