/* potrs, posv, whiten, correlate and the mixed solver. */
#include "matrix.h"

#include <fenv.h>

typedef int routine(int, char, int64_t, int64_t, const scalar *, int64_t, scalar *, int64_t);

static matrix apply(routine *r, const matrix *l, const matrix *b) {
    const matrix x = copy_of(b);
    ck_assert_int_eq(r(l->layout, l->uplo, l->rows, b->cols, l->data, l->ld, x.data, x.ld), 0);
    assert_rest_untouched(&x);
    return x;
}

static int posv(const matrix *a, const matrix *b) {
    return PUBLIC(posv)(a->layout, a->uplo, a->rows, b->cols, a->data, a->ld, b->data, b->ld);
}

static void check_all(form f, int n, int k, int pad) {
    const matrix a = random_definite(f, n, pad), l = factor_of(&a), b = random_columns(f.layout, n, k, pad);
    const matrix x = apply(PUBLIC(potrs), &l, &b), white = apply(PUBLIC(whiten), &l, &b);
    const matrix correlated = apply(PUBLIC(correlate), &l, &b), again = copy_of(&a);
    assert_product(&a, true, &x, &b);
    assert_product(&l, false, &white, &b);
    assert_product(&l, false, &b, &correlated);
    ck_assert_int_eq(posv(&again, &b), 0);
    ck_assert(same_bits(&again, &l) && same_bits(&b, &x));
    free(a.data), free(l.data), free(b.data), free(x.data), free(white.data), free(correlated.data), free(again.data);
}

START_TEST(small_systems) {
    static const int columns[] = {0, 2, 3, 4, 5, 6, 8, 9, 12, 17, 33, 50};
    for (int n = 0; n <= 50; n++)
        for (int f = 0; f < FORMS; f++) {
            check_all(forms[f], n, 1, n % 2);
            check_all(forms[f], n, columns[(n + f) % COUNT(columns)], n % 3);
        }
    /* Tiny orders have their own limit between vectors and lanes. */
    for (int n = 1; n <= 6; n++)
        for (int k = 1; k <= 17; k++)
            for (int f = 0; f < FORMS; f++) check_all(forms[f], n, k, (k + f) % 2);
}
END_TEST

START_TEST(no_columns_need_no_arithmetic) {
    const matrix l = min_matrix(forms[0], 12, 0);
    feclearexcept(FE_ALL_EXCEPT);
    ck_assert_int_eq(PUBLIC(potrs)(l.layout, l.uplo, 12, 0, l.data, l.ld, NULL, 12), 0);
    ck_assert_int_eq(PUBLIC(correlate)(l.layout, l.uplo, 12, 0, l.data, l.ld, NULL, 12), 0);
    ck_assert_int_eq(fetestexcept(FE_DIVBYZERO | FE_INVALID), 0);
    free(l.data);
}
END_TEST

START_TEST(random_systems) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(1, trial % 3 ? 200 : 620), k = random_int(1, trial % 2 ? 4 : 260);
        shuffle_options(n);
        check_all(forms[trial / 2 % FORMS], n, k, random_int(0, 5));
    }
}
END_TEST

/* One thread streams the triangle whole, and more take it by tiles. */
START_TEST(long_vectors_have_one_threads_bits) {
    for (int trial = 0; trial < 2 * FORMS; trial++) {
        const int n = (int)(6000 / sizeof(scalar)) + random_int(0, 300), k = trial < FORMS ? 1 : random_int(2, 7);
        const matrix l = random_definite(forms[trial % FORMS], n, 1), b = random_columns(l.layout, n, k, trial % 3);
        for (int i = 0; trial % 3 == 0 && i < n / 2 * k; i++) *place(&b, i / k, i % k) = -(scalar)0;
        routine *const routines[] = {PUBLIC(correlate), PUBLIC(whiten), PUBLIC(potrs)};
        for (int r = 0; r < COUNT(routines); r++) {
            tchol_set_num_threads(1);
            const matrix alone = apply(routines[r], &l, &b);
            tchol_set_num_threads(random_int(2, 6));
            watch_verbose();
            const matrix together = apply(routines[r], &l, &b);
            ck_assert(verbose_value("threads=") > 1 || (k > 4 && tchol_get_kernels() == TCHOL_KERNELS_OPENBLAS));
            ck_assert_msg(same_bits(&alone, &together), "routine %d, trial %d, n = %d, k = %d", r, trial, n, k);
            if (r < 2) assert_product(&l, false, r ? &alone : &b, r ? &b : &alone);
            free(alone.data), free(together.data);
        }
        free(l.data), free(b.data);
    }
}
END_TEST

START_TEST(failed_solves_write_nothing) {
    const matrix a = min_matrix(forms[0], 40, 1), b = random_columns(a.layout, 40, 9000, 0);
    const matrix kept_a = copy_of(&a), kept_b = copy_of(&b);
    ck_assert_int_eq(PUBLIC(potrs)(TCHOL_COL_MAJOR, 'L', 40, -1, a.data, 40, b.data, 40), -4);
    ck_assert_int_eq(PUBLIC(whiten)(TCHOL_COL_MAJOR, 'L', 40, 1, NULL, 40, b.data, 40), -5);
    ck_assert_int_eq(PUBLIC(correlate)(TCHOL_COL_MAJOR, 'L', 40, 1, a.data, 39, b.data, 40), -6);
    ck_assert_int_eq(PUBLIC(posv)(TCHOL_COL_MAJOR, 'L', 40, 1, a.data, 40, NULL, 40), -7);
    ck_assert_int_eq(PUBLIC(posv)(TCHOL_ROW_MAJOR, 'L', 40, 50, a.data, 40, b.data, 49), -8);
    tchol_set_num_threads(8);
    tchol_release();
    allocations_fail = true; /* the factorization would need no memory, but the solve does */
    const int result = posv(&a, &b);
    allocations_fail = false;
    ck_assert_int_eq(result, TCHOL_ERR_MEMORY);
    ck_assert(same_bits(&a, &kept_a));
    set(&a, 20, 20, 0);
    ck_assert_int_eq(posv(&a, &b), 21);
    ck_assert(same_bits(&b, &kept_b));
    free(a.data), free(b.data), free(kept_a.data), free(kept_b.data);
}
END_TEST

#if IS_DOUBLE
#if IS_COMPLEX
#define tchol_mixed tchol_zcposv
#else
#define tchol_mixed tchol_dsposv
#endif

static int mixed(const matrix *a, const matrix *b, const matrix *x, int *iter) {
    return tchol_mixed(a->layout, a->uplo, a->rows, b->cols, a->data, a->ld, b->data, b->ld, x->data, x->ld, iter);
}

START_TEST(mixed_reaches_double_accuracy) {
    for (int trial = 0; trial < 32; trial++) {
        const int n = trial < 16 ? 1 + 3 * trial : random_int(1, 420), k = random_int(1, trial % 3 ? 3 : 30);
        shuffle_options(n);
        const matrix a = random_definite(forms[trial % FORMS], n, trial % 3), b = random_columns(a.layout, n, k, 1);
        for (int i = 0; IS_COMPLEX && i < n; i++) ((real *)place(&a, i, i))[PARTS - 1] = 1e300; /* to be ignored */
        const matrix kept = copy_of(&a), x = new_matrix((form){a.layout, 0}, n, k, 2);
        int iter = -99;
        ck_assert_int_eq(mixed(&a, &b, &x, &iter), 0);
        ck_assert(n < 8 || (iter >= 1 && iter <= 4 && same_bits(&a, &kept)));
        assert_product(&kept, true, &x, &b);
        assert_rest_untouched(&x);
        free(a.data), free(b.data), free(kept.data), free(x.data);
    }
}
END_TEST

/* The triangle by rows, b, the solution, and the range of `iter`. */
START_TEST(mixed_never_converges_falsely) {
    static const struct {
        double a[3], b[2], x[2];
        int lowest, highest;
    } cases[] = {{{1e-30, 0, 1e-30}, {1e20, 1e20}, {1e50, 1e50}, -31, 5},
                 {{1e40, 0, 1}, {1e40, 2}, {1, 2}, -2, -2},
                 {{1, 1, 1 + 0x1p-33}, {2, 2 + 0x1p-33}, {1, 1}, -3, -3},
                 {{1e20, 0, 3}, {1, 1}, {1e-20, 1.0 / 3}, -31, 5},
                 {{3, 0, 7}, {3e-200, 7e-200}, {1e-200, 1e-200}, -31, 5},
                 {{3e-60, 0, 7e-43}, {3, 7}, {1e60, 1e43}, -31, 30},
                 {{2, 1, 2}, {0, 0}, {0, 0}, 0, 0}};
    for (int trial = 0; trial < FORMS * COUNT(cases); trial++) {
        const __typeof__(*cases) c = cases[trial / FORMS];
        const matrix a = new_matrix(forms[trial % FORMS], 2, 2, 0), b = random_columns(a.layout, 2, 1, 0),
                     x = copy_of(&b);
        set(&a, 0, 0, c.a[0]), set(&a, 1, 0, c.a[1]), set(&a, 1, 1, c.a[2]), set(&b, 0, 0, c.b[0]),
            set(&b, 1, 0, c.b[1]);
        int iter;
        ck_assert_int_eq(mixed(&a, &b, &x, &iter), 0);
        ck_assert(iter >= c.lowest && iter <= c.highest);
        for (int i = 0; i < 2; i++) ck_assert_double_le(cabs(get(&x, i, 0) - c.x[i]), 8 * EPSILON * c.x[i]);
        set(&a, 0, 0, 1), set(&a, 1, 0, 0), set(&a, 1, 1, trial % 2 ? NAN : -1);
        ck_assert_int_eq(mixed(&a, &b, &x, &iter), 2);
        free(a.data), free(b.data), free(x.data);
    }
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("solve"), small_systems, "", true);
    add_test(SUITE("solve"), no_columns_need_no_arithmetic, "", true);
    add_test(SUITE("solve"), random_systems, "slow threads", true);
    add_test(SUITE("solve"), long_vectors_have_one_threads_bits, "slow large", true);
    add_test(SUITE("solve"), failed_solves_write_nothing, "slow", false);
#if IS_DOUBLE
    add_test(SUITE("solve"), mixed_reaches_double_accuracy, "slow threads", true);
    add_test(SUITE("solve"), mixed_never_converges_falsely, "", true);
#endif
}
