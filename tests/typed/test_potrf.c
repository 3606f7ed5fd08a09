/* potrf on good matrices: sizes, forms and tiles. */
#include "matrix.h"

static void check_random(form f, int64_t n, int64_t pad) {
    const matrix a = random_definite(f, n, pad), l = copy_of(&a);
    ck_assert_int_eq(potrf(&l), 0);
    assert_factor(&a, &l, n);
    assert_rest_untouched(&l);
    free(a.data), free(l.data);
}

START_TEST(every_small_order) {
    for (int n = 0; n <= 70; n++)
        for (int f = 0; f < FORMS; f++) check_random(forms[f], n, (n + f) % 3);
}
END_TEST

START_TEST(around_tile_edges) {
    static const int tiles[] = {1, 2, 3, 5, 8, 16, 17, 24, 48, 50};
    for (int t = 0; t < COUNT(tiles); t++) {
        tchol_set_tile(tiles[t]);
        for (int count = 1; count <= 3; count++)
            for (int n = count * tiles[t] - 1; n <= count * tiles[t] + 1; n++)
                for (int f = 0; f < FORMS; f++) check_random(forms[f], n, f);
    }
}
END_TEST

START_TEST(around_default_tiles) {
    static const int orders[] = {127, 134, 135, 169, 192, 212, 213, 217, 256, 268, 287, 289, 385, 577, 769};
    for (int i = 0; i < COUNT(orders); i++)
        for (int f = 0; f < FORMS; f++) check_random(forms[f], orders[i], f % 2);
}
END_TEST

START_TEST(random_combinations) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(1, 360);
        shuffle_options(n);
        const form f = forms[random_int(0, FORMS - 1)];
        check_random(f, n, random_int(0, 19));
    }
}
END_TEST

/* A PE counts its steps in a byte. */
START_TEST(more_than_256_steps) {
    tchol_set_tile(1);
    const matrix l = min_matrix(forms[0], 262, 1);
    ck_assert_int_eq(potrf(&l), 0);
    ck_assert(is_all(&l, l.rows, 1));
    free(l.data);
}
END_TEST

/* Rows and columns scaled over the whole range of the type, subnormal pivots apart. */
START_TEST(graded_rows) {
    for (int trial = 0; trial < 16; trial++) {
        const matrix a = random_definite(forms[trial % FORMS], random_int(2, 80), 0);
        int exponent[80];
        for (int i = 0; i < a.rows; i++) {
            exponent[i] = (int)(uniform() * (IS_DOUBLE ? 500 : 56));
            for (int j = 0; j <= i; j++) set(&a, i, j, get(&a, i, j) * ldexp(1, exponent[i] + exponent[j]));
        }
        tchol_set_tile(trial < 8 ? 0 : 20);
        const matrix l = copy_of(&a);
        ck_assert_int_eq(potrf(&l), 0);
        assert_factor(&a, &l, a.rows);
        free(a.data), free(l.data);
    }
}
END_TEST

/* The grid's classic check: 10 x 10 PEs, Nt = 4, and L = 1, 2, 3, ... 820 by rows. */
static int classic(int i, int j) { return i * (i + 1) / 2 + j + 1; }

START_TEST(classic_grid) {
    tchol_set_tile(4);
    for (int f = 0; f < FORMS; f++) {
        const matrix l = new_matrix(forms[f], 40, 40, 0);
        for (int i = 0; i < 40; i++)
            for (int j = 0; j <= i; j++) {
                int sum = 0;
                for (int k = 0; k <= j; k++) sum += classic(i, k) * classic(j, k);
                set(&l, i, j, sum);
            }
        ck_assert_int_eq(potrf(&l), 0);
        double worst = 0;
        for (int i = 0; i < 40; i++)
            for (int j = 0; j <= i; j++) worst = fmax(worst, cabs(get(&l, i, j) - classic(i, j)));
        ck_assert_double_le(worst, IS_DOUBLE ? 1e-9 : 0.015);
        free(l.data);
    }
}
END_TEST

START_TEST(bad_arguments) {
    const matrix a = min_matrix(forms[0], 3, 1), original = copy_of(&a);
    ck_assert_int_eq(PUBLIC(potrf)(100, 'L', 3, a.data, 3), -1);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'X', 3, a.data, 3), -2);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', -1, a.data, 3), -3);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', INT64_C(1) << 32, a.data, INT64_C(1) << 32), -3);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 3, NULL, 3), -4);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_ROW_MAJOR, 'L', 3, a.data, 2), -5);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 3, a.data, INT64_MAX / 4), -5);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 0, NULL, 0), -5);
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 0, NULL, 1), 0);
    ck_assert(same_bits(&a, &original));
    free(a.data), free(original.data);
}
END_TEST

REGISTER {
    add_test(SUITE("potrf"), every_small_order, "", true);
    add_test(SUITE("potrf"), around_tile_edges, "", true);
    add_test(SUITE("potrf"), around_default_tiles, "slow", true);
    add_test(SUITE("potrf"), random_combinations, "slow threads", true);
    add_test(SUITE("potrf"), more_than_256_steps, "slow", false);
    add_test(SUITE("potrf"), graded_rows, "", true);
    add_test(SUITE("potrf"), classic_grid, "", true);
    add_test(SUITE("potrf"), bad_arguments, "", false);
}
