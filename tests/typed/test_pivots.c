/* potrf on matrices that are not positive definite, not finite, or at the ends of the range. */
#include "matrix.h"

/* The lower triangle by rows, alone and then in the corner of larger identity matrices. */
static void assert_info(int n, const double *entries, int expected) {
    static const int offsets[] = {0, 14, 31};
    for (int o = 0; o < COUNT(offsets); o++)
        for (int f = 0; f < FORMS; f++) {
            const int first = offsets[o];
            const matrix a = new_matrix(forms[f], first + n, first + n, 0);
            const double *next = entries;
            for (int i = 0; i < a.rows; i++)
                for (int j = 0; j <= i; j++) set(&a, i, j, j >= first ? *next++ : i == j);
            ck_assert_int_eq(potrf(&a), first + expected);
            free(a.data);
        }
}

START_TEST(not_finite) {
    const double tiny = IS_DOUBLE ? 1e-300 : 1e-30, huge = IS_DOUBLE ? 1e200 : 1e30;
    assert_info(2, (double[]){4, 2, NAN}, 2);
    assert_info(2, (double[]){4, NAN, 5}, 2);
    assert_info(2, (double[]){4, INFINITY, 5}, 2);
    assert_info(2, (double[]){INFINITY, 0, 1}, 1);
    assert_info(2, (double[]){1, 1, 1}, 2);
    assert_info(1, (double[]){-0.0}, 1);
    assert_info(3, (double[]){tiny, 0, 1, huge, 0, 1}, 3);
}
END_TEST

/* Wherever a NaN is, its row is the first bad minor; and the next call is not harmed. */
START_TEST(nan_anywhere) {
    for (int trial = 0; trial < 12; trial++) {
        tchol_set_tile(trial % 3 ? 0 : 40);
        const matrix a = min_matrix(forms[trial % FORMS], 200, 1);
        const int i = trial < FORMS ? 149 : random_int(0, 199);
        set(&a, i, trial < FORMS ? i : random_int(0, i), NAN);
        ck_assert_int_eq(potrf(&a), i + 1);
        ck_assert(is_all(&a, i, 1));
        fill_min(&a, 1);
        ck_assert_int_eq(potrf(&a), 0);
        ck_assert(is_all(&a, a.rows, 1));
        free(a.data);
    }
}
END_TEST

static void assert_index(form f, int n, int k) {
    const matrix a = min_matrix(f, n, 1);
    set(&a, k - 1, k - 1, k - 1);
    if (k < n) set(&a, n - 1, n - 1, -1); /* a second bad pivot */
    ck_assert_int_eq(potrf(&a), k);
    ck_assert(is_all(&a, k - 1, 1));
    assert_rest_untouched(&a);
    free(a.data);
}

START_TEST(index_of_bad_pivot) {
    static const int tiles[] = {1, 7, 32, 96};
    tchol_set_num_threads(3);
    for (int f = 0; f < FORMS; f++) {
        tchol_set_tile(0);
        for (int k = 1; k <= 37; k++) assert_index(forms[f], 37, k);
        for (int t = 0; t < COUNT(tiles); t++) {
            const int nt = tiles[t], n = 3 * nt + 5, bad[] = {1, nt, nt + 1, 2 * nt, n};
            tchol_set_tile(nt);
            for (int b = 0; b < COUNT(bad); b++) assert_index(forms[f], n, bad[b]);
        }
    }
}
END_TEST

START_TEST(extreme_scales) {
    const int exponents[] = {IS_DOUBLE ? 1000 : 120, IS_DOUBLE ? -1000 : -120, IS_DOUBLE ? -1060 : -140};
    for (int e = 0; e < COUNT(exponents); e++)
        for (int trial = 0; trial < 3 * FORMS; trial++) {
            tchol_set_tile(trial / FORMS == 1 ? 12 : 0);
            const matrix l = min_matrix(forms[trial % FORMS], trial / FORMS == 2 ? 5 : 50, ldexp(1, exponents[e]));
            ck_assert_int_eq(potrf(&l), 0);
            ck_assert(is_all(&l, l.rows, ldexp(1, exponents[e] / 2)));
            free(l.data);
        }
}
END_TEST

/* Here a_ik / a_kk overflows, though l_ik does not. */
START_TEST(subnormal_pivot_above_huge_row) {
    const double small = IS_DOUBLE ? 0x1p-530 : 0x1p-72, large = IS_DOUBLE ? 0x1p500 : 0x1p60;
    for (int k = 0; k < 19; k++) {
        tchol_set_tile(k % 2 ? 0 : 16);
        const matrix l = new_matrix(forms[k % FORMS], 40, 40, 0);
        double scale[40];
        for (int i = 0; i < 40; i++) {
            scale[i] = i < k ? 1 : i == k ? small : large;
            for (int j = 0; j <= i; j++) set(&l, i, j, scale[i] * scale[j] * (j + 1));
        }
        ck_assert_int_eq(potrf(&l), 0);
        int wrong = 0;
        for (int i = 0; i < 40; i++)
            for (int j = 0; j <= i; j++) wrong += get(&l, i, j) != scale[i];
        ck_assert_int_eq(wrong, 0);
        free(l.data);
    }
}
END_TEST

#if IS_COMPLEX
START_TEST(imaginary_diagonal_is_ignored) {
    for (int f = 0; f < FORMS; f++) {
        const matrix l = new_matrix(forms[f], 2, 2, 0);
        set(&l, 0, 0, 4 + 7 * I), set(&l, 1, 0, 2 + 2 * I), set(&l, 1, 1, 6 - 3 * I);
        ck_assert_int_eq(potrf(&l), 0);
        ck_assert(get(&l, 0, 0) == 2 && get(&l, 1, 0) == 1 + I && get(&l, 1, 1) == 2);

        tchol_set_tile(f < 2 ? 0 : 70);
        const matrix m = min_matrix(forms[f], 150, 1);
        for (int i = 0; i < m.rows; i++) ((real *)place(&m, i, i))[1] = i % 2 ? NAN : 5;
        ck_assert_int_eq(potrf(&m), 0);
        ck_assert(is_all(&m, m.rows, 1));
        free(l.data), free(m.data);
    }
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("pivots"), not_finite, "", true);
    add_test(SUITE("pivots"), nan_anywhere, "slow", true);
    add_test(SUITE("pivots"), index_of_bad_pivot, "threads", true);
    add_test(SUITE("pivots"), extreme_scales, "", true);
    add_test(SUITE("pivots"), subnormal_pivot_above_huge_row, "", true);
#if IS_COMPLEX
    add_test(SUITE("pivots"), imaginary_diagonal_is_ignored, "", true);
#endif
}
