/* The ends of the range, and programs that trap on floating-point exceptions. */
#include "matrix.h"

#include <fenv.h>

enum { SERIOUS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW, COLUMNS = TCHOL_COL_MAJOR };
static const double HUGE_ENTRY = IS_DOUBLE ? 1e160 : 1e25;

static void make_awkward_calls(void) {
    scalar l = 1;
    ck_assert_int_eq(PUBLIC(downdate)(COLUMNS, 'L', 1, 1, &l, 1, &(scalar){2}, 1), 1);
    l = (scalar)HUGE_ENTRY;
    ck_assert(PUBLIC(update)(COLUMNS, 'L', 1, 1, &l, 1, &(scalar){1}, 1) == 0 && l == (scalar)HUGE_ENTRY);
    l = 0;
    ck_assert(PUBLIC(update)(COLUMNS, 'L', 1, 1, &l, 1, &(scalar){3}, 1) == 0 && l == 3);
    scalar grown[] = {(scalar)(1 / HUGE_ENTRY), (scalar)HUGE_ENTRY, 0, 1};
    ck_assert_int_eq(PUBLIC(append)(COLUMNS, 'L', 1, 1, grown, 2), 2);

    scalar batch[] = {4, 9, -1, 0, 16, 25};
    int info[6];
    ck_assert(PUBLIC(potrf_batch)(COLUMNS, 'L', 1, batch, 1, 1, 6, info) == 2 && info[2] == 1 && batch[5] == 5);
    real result;
    ck_assert(PUBLIC(pocon)(COLUMNS, 'L', 2, (scalar[]){1, 1, 0, 0}, 2, 1, &result) == 0 && result == 0);
    ck_assert(PUBLIC(logdet)(1, &(scalar){0}, 1, &result) == 1 && result == -INFINITY);
    scalar jittered[4];
    ck_assert_int_eq(PUBLIC(potrf_jitter)(COLUMNS, 'L', 2, (scalar[]){9, 18, 0, 9}, 2, jittered, 2, REAL_MAX, &result),
                     0);
#ifdef PRECISION_d
    double x;
    ck_assert(tchol_dsposv(COLUMNS, 'L', 1, 1, &(double){1e50}, 1, &(double){1e50}, 1, &x, 1, info) == 0 &&
              fabs(x - 1) < 1e-15);
#endif
}

START_TEST(finite_answers_raise_nothing) {
    feclearexcept(FE_ALL_EXCEPT);
    make_awkward_calls();
    ck_assert_int_eq(fetestexcept(SERIOUS), 0);
    feraiseexcept(FE_OVERFLOW); /* nor is the program's own flag lost */
    make_awkward_calls();
    ck_assert_int_eq(fetestexcept(SERIOUS), FE_OVERFLOW);
    feclearexcept(FE_ALL_EXCEPT);
    if (feenableexcept(SERIOUS) < 0) return; /* many Arm cores cannot trap */
    make_awkward_calls();
    ck_assert_int_eq(fedisableexcept(SERIOUS), SERIOUS);
}
END_TEST

/* As QR gives them. The result is that of the factor with a positive diagonal, to the bit. */
START_TEST(diagonals_may_be_negative) {
    scalar one = -3;
    ck_assert(PUBLIC(update)(COLUMNS, 'L', 1, 1, &one, 1, &(scalar){4}, 1) == 0 && fabs(creal(one) - 5) < 5 * EPSILON);
    for (int trial = 0; trial < 4 * FORMS; trial++) {
        const int n = random_int(3, 60), k = 1 + trial % 3, action = trial / FORMS;
        const matrix a = random_definite(forms[trial % FORMS], n, 1), l = factor_of(&a), mixed = copy_of(&l);
        const matrix x = random_columns(a.layout, n, k, 0);
        for (int cell = 0; cell < n * k; cell++) x.data[cell] *= action == 3 ? 99.0F : 0.1F;
        for (int j = 0; j < n; j++)
            for (int i = j; i < n && j % 3 != 1; i++) *place(&mixed, i, j) *= -1.0F;
        const matrix before = copy_of(&mixed);
        int results[2];
        for (int which = 0; which < 2; which++) {
            const matrix *m = which ? &mixed : &l;
            if (action == 2)
                results[which] = PUBLIC(delete)(m->layout, m->uplo, n, n / 2, 1, m->data, m->ld);
            else
                results[which] = (action ? PUBLIC(downdate) : PUBLIC(update))(m->layout, m->uplo, n, k, m->data, m->ld,
                                                                              x.data, x.ld);
        }
        ck_assert(results[0] == results[1] && (results[0] > 0) == (action == 3));
        double gap = 0;
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j <= i; j++) gap += cabs(get(&l, i, j) - get(&mixed, i, j));
        ck_assert(action == 3 ? same_bits(&before, &mixed) : gap <= (action == 2) * n * n * EPSILON);
        free(a.data), free(l.data), free(mixed.data), free(before.data), free(x.data);
    }
}
END_TEST

START_TEST(an_infinite_factor_is_refused) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(3, 40), row = random_int(0, n - 3), k = 1 + trial % 2;
        const matrix a = random_definite(forms[trial % FORMS], n, 0), l = factor_of(&a),
                     x = random_columns(a.layout, n, k, 0);
        for (int cell = 0; cell < n * k; cell++) x.data[cell] *= trial % 3 ? 0.01F : 0;
        set(&l, row, trial < 12 ? row : 0, INFINITY);
        const matrix kept = copy_of(&l);
        ck_assert_int_eq(PUBLIC(downdate)(l.layout, l.uplo, n, k, l.data, l.ld, x.data, x.ld), row + 1);
        ck_assert_int_eq(PUBLIC(update)(l.layout, l.uplo, n, k, l.data, l.ld, x.data, x.ld), row + 1);
        ck_assert_int_gt(PUBLIC(append)(l.layout, l.uplo, n - 1, 1, l.data, l.ld), 0);
        if (trial < 12) ck_assert_int_eq(PUBLIC(delete)(l.layout, l.uplo, n, n - 1, 1, l.data, l.ld), row + 1);
        ck_assert(same_bits(&l, &kept));
        free(a.data), free(l.data), free(kept.data), free(x.data);
    }
}
END_TEST

/* Scaling the rows of L and X by powers of two must only scale the result. */
START_TEST(updates_of_graded_factors) {
    const double large = IS_DOUBLE ? 1e150 : 1e18, small = IS_DOUBLE ? 1e-200 : 1e-28, top = REAL_MAX / 1.2;
    for (int k = 1; k <= 2; k++) {
        scalar l[] = {(scalar)large, (scalar)small, 0, (scalar)small}, x[] = {(scalar)large, 0, 0, 0};
        ck_assert_int_eq(PUBLIC(update)(COLUMNS, 'L', 2, k, l, 2, x, 2), 0);
        ck_assert_double_eq_tol(creal(l[3]) / small, sqrt(1.5), 9 * EPSILON);
        scalar m[] = {(scalar)top, 1, 0, 1}, y[] = {(scalar)(0.6 * top), 0, 0, 0};
        ck_assert_int_eq(PUBLIC(downdate)(COLUMNS, 'L', 2, k, m, 2, y, 2), 0);
        ck_assert_double_eq_tol(creal(m[3]), sqrt(0.4375), 9 * EPSILON);
    }
    for (int trial = 0; trial < 32; trial++) {
        const int n = random_int(2, 30), k = trial % 4 ? 1 : 3;
        const matrix a = random_definite(forms[trial % FORMS], n, 0), l = factor_of(&a), graded = copy_of(&l);
        const matrix x = random_columns(a.layout, n, k, 0), y = copy_of(&x);
        double scale[30], worst = 0;
        for (int i = 0; i < n; i++) {
            scale[i] = ldexp(1, (int)(uniform() * (IS_DOUBLE ? 900 : 90) / (1 + trial % 3)));
            for (int j = 0; j <= i; j++) set(&graded, i, j, get(&l, i, j) * scale[i]);
            for (int j = 0; j < k; j++) set(&x, i, j, get(&x, i, j) / 8), set(&y, i, j, get(&x, i, j) * scale[i]);
        }
        __typeof__(PUBLIC(update)) *const change = trial & 8 ? PUBLIC(update) : PUBLIC(downdate);
        ck_assert_int_eq(change(l.layout, l.uplo, n, k, l.data, l.ld, x.data, x.ld), 0);
        ck_assert_int_eq(change(l.layout, l.uplo, n, k, graded.data, l.ld, y.data, y.ld), 0);
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= i; j++) worst += cabs(get(&graded, i, j) / scale[i] - get(&l, i, j));
        ck_assert_double_le(worst, 9 * n * n * EPSILON);
        free(a.data), free(l.data), free(graded.data), free(x.data), free(y.data);
    }
}
END_TEST

#if defined(__x86_64__)
START_TEST(jitter_ends_when_underflow_is_flushed) {
    enum { FLUSH_TO_ZERO = 0x8040 };
    const scalar tiny = (scalar)(IS_DOUBLE ? 0x1p-1000 : 0x1p-110), a[] = {tiny, tiny, tiny, tiny};
    scalar l[4];
    real added;
    const unsigned mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode | FLUSH_TO_ZERO);
    const int result = PUBLIC(potrf_jitter)(COLUMNS, 'L', 2, a, 2, l, 2, 1, &added);
    __builtin_ia32_ldmxcsr(mode);
    ck_assert(result == 0 && added > 0 && added <= creal(tiny));
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("extremes"), finite_answers_raise_nothing, "", true);
    add_test(SUITE("extremes"), diagonals_may_be_negative, "", true);
    add_test(SUITE("extremes"), an_infinite_factor_is_refused, "", true);
    add_test(SUITE("extremes"), updates_of_graded_factors, "", true);
#if defined(__x86_64__)
    add_test(SUITE("extremes"), jitter_ends_when_underflow_is_flushed, "", true);
#endif
}
