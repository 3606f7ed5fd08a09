/* The two ways of multiplying less: TCHOL_MATH=fast, and empty tiles. */
#include "matrix.h"

/* The promises of the other suites, on grids large enough for pairs. */
START_TEST(fast_math_keeps_the_promises) {
    tchol_set_math(TCHOL_MATH_FAST);
    pairs_on_any_cpu = true;
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(65, 170) + (trial < 20 ? 0 : 390), bad = random_int(1, n - 1);
        tchol_set_tile(n > 400 ? 0 : random_int(1 + n / 24, (n - 1) / 3));
        const matrix a = random_definite(forms[trial % FORMS], n, trial % 3);
        int exponent[560];
        for (int i = 0; i < n; i++) {
            exponent[i] = (int)(uniform() * (trial % 2) * (IS_DOUBLE ? 480 : 50));
            for (int j = 0; j <= i; j++) set(&a, i, j, get(&a, i, j) * ldexp(1, exponent[i] + exponent[j]));
        }
        tchol_set_num_threads(1);
        watch_verbose();
        const matrix l = factor_of(&a);
        const bool used = verbose_value("math=fast") == 0;
        ck_assert_int_eq(used, has_cheap_products());
        tchol_set_num_threads(3);
        const matrix again = factor_of(&a);
        assert_factor(&a, &l, n);
        assert_rest_untouched(&l);
        ck_assert(same_bits(&l, &again));

        memcpy(l.data, a.data, ((n - 1) * a.ld + n) * sizeof(scalar));
        set(&l, bad, trial % 4 ? random_int(0, bad - 1) : bad, (double[]){0, NAN, INFINITY, REAL_MAX / 4}[trial % 4]);
        ck_assert_int_eq(potrf(&l), bad + 1);
        assert_factor(&a, &l, bad);
        const int scale = trial % 2 ? (IS_DOUBLE ? -1060 : -140) : (IS_DOUBLE ? 1000 : 110);
        fill_min(&l, ldexp(1, scale));
        ck_assert(potrf(&l) == 0 && is_all(&l, n, ldexp(1, scale / 2)));
        free(a.data), free(l.data), free(again.data);
    }
}
END_TEST

/* It says when it has been used, and only then do the bits change. */
START_TEST(fast_math_is_never_the_default) {
    const matrix a = random_definite(forms[0], 150, 0);
    tchol_set_tile(32);
    ck_assert_int_eq(tchol_get_math(), TCHOL_MATH_AUTO);
    ck_assert_int_eq(tchol_set_math(TCHOL_MATH_CLASSIC), 0);
    const matrix classic = factor_of(&a);
    ck_assert(tchol_set_math(3) == -1 && tchol_set_math(TCHOL_MATH_FAST) == 0);
    watch_verbose();
    const matrix fast = factor_of(&a);
    const bool used = verbose_value("math=fast") == 0;
    ck_assert_int_eq(same_bits(&classic, &fast), !used);
    free(a.data), free(classic.data), free(fast.data);
}
END_TEST

static bool is_in_pattern(int pattern, int n, int i, int j) {
    return pattern == 0   ? i - j <= 11
           : pattern == 1 ? i / 37 == j / 37
                          : i / 20 == j / 20 || i >= n - 9; /* band, blocks, arrow */
}

/* With entries too small to matter in place of the zeros, no tile is skipped, and the factor is the same. */
START_TEST(empty_tiles_change_nothing) {
    for (int trial = 0; trial < 3 * FORMS; trial++) {
        const int n = random_int(100, 260), pattern = trial / FORMS;
        const double speck = IS_DOUBLE ? 1e-150 : 1e-18;
        tchol_set_tile(random_int(8, 40));
        tchol_set_num_threads(1 + trial % 3);
        const matrix a = random_definite(forms[trial % FORMS], n, 1), full = copy_of(&a);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < i; j++)
                if (!is_in_pattern(pattern, n, i, j)) set(&a, i, j, j % 2 ? 0.0 : -0.0), set(&full, i, j, speck);
        const matrix l = factor_of(&a);
        ck_assert_int_eq(potrf(&full), 0);
        assert_factor(&a, &l, n);
        int different = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= i; j++)
                different +=
                    !(cabs(get(&l, i, j) - get(&full, i, j)) <= (is_in_pattern(pattern, n, i, j) ? 1e-15 : 99 * speck));
        ck_assert_int_eq(different, 0);

        const int row = random_int(60, n - 10);
        const matrix hidden = copy_of(&a);
        set(&hidden, row, random_int(0, 9), trial % 2 ? NAN : 1e9);
        ck_assert_int_eq(potrf(&hidden), row + 1);
        free(a.data), free(full.data), free(l.data), free(hidden.data);
    }
}
END_TEST

REGISTER {
    add_test(SUITE("shortcuts"), fast_math_keeps_the_promises, "slow threads", true);
    add_test(SUITE("shortcuts"), fast_math_is_never_the_default, "", true);
    add_test(SUITE("shortcuts"), empty_tiles_change_nothing, "slow threads", true);
}
