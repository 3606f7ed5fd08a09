/* Matrices that are exactly singular, or nearly so. */
#include "matrix.h"

/* L L' for an L of small integers, whose diagonal entry `zero` (from 1) is 0. */
static matrix integer_product(form f, int n, int zero, int largest, matrix *factor) {
    const matrix l = new_matrix(f, n, n, 0), a = new_matrix(f, n, n, 1);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            const double re = random_int(-4, 4);
            set(&l, i, j,
                i != j          ? re + I * (IS_COMPLEX * random_int(-2, 2))
                : i + 1 == zero ? 0
                                : random_int(1, largest));
        }
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            number sum = 0;
            for (int k = 0; k <= j; k++) sum += get(&l, i, k) * conj(get(&l, j, k));
            set(&a, i, j, sum);
        }
    *factor = l;
    return a;
}

static bool agree_to_order(const matrix *x, const matrix *y, int order) {
    for (int i = 0; i < order; i++)
        for (int j = 0; j <= i; j++)
            if (get(x, i, j) != get(y, i, j)) return false;
    return true;
}

START_TEST(rank_one_is_found) {
    int wrong = 0;
    for (int u = 1; u <= 60; u++)
        for (int v = 1; v <= 20; v++) {
            const matrix a = new_matrix(forms[(u + v) % FORMS], 2, 2, 0);
            set(&a, 0, 0, u * u), set(&a, 1, 0, u * v), set(&a, 1, 1, v * v);
            wrong += potrf(&a) != 2;
            const double repeated = u + v / 7.0;
            set(&a, 0, 0, repeated), set(&a, 1, 0, repeated), set(&a, 1, 1, repeated);
            wrong += tchol_get_kernels() != TCHOL_KERNELS_OPENBLAS && potrf(&a) != 2;
            free(a.data);
        }
    ck_assert_int_eq(wrong, 0);
    scalar barely[] = {1, 1, 1, 1 + REAL_EPSILON};
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 2, barely, 2), 0);
}
END_TEST

START_TEST(small_integer_factors_are_exact) {
    for (int trial = 0; trial < 120; trial++) {
        const int n = trial < 70 ? 1 + trial : random_int(2, trial % 10 ? 60 : 330);
        const int zero = trial % 3 ? random_int(1, n) : 0;
        if (trial >= 70) shuffle_options(n);
        matrix l;
        const matrix a = integer_product(forms[trial % FORMS], n, zero, trial % 2 ? 9 : 60, &l);
        ck_assert_int_eq(potrf(&a), zero);
        ck_assert_msg(agree_to_order(&a, &l, zero ? zero - 1 : n), "n = %d, tile %ld", n, tchol_get_tile());
        free(a.data), free(l.data);
    }
}
END_TEST

/* B B' for a random B with too few columns. Whether rounding leaves its last pivot positive is a toss of a coin. */
static void fill_deficient(const matrix *a) {
    const int n = (int)a->rows;
    const matrix b = random_columns(a->layout, n, n - 1, 0);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            number sum = 0;
            for (int k = 0; k < n - 1; k++) sum += get(&b, i, k) * conj(get(&b, j, k));
            set(a, i, j, sum);
        }
    free(b.data);
}

START_TEST(a_batch_gives_potrfs_verdict) {
    enum { MOST = 35 };
    int failed = 0, passed = 0;
    for (int n = 2; n <= 25; n++) {
        const int count = n < 6 ? 1 + n : MOST;
        const form f = forms[n % FORMS];
        scalar *all = malloc(sizeof *all * count * n * n);
        int alone[MOST], info[MOST];
        for (int i = 0; i < count; i++) {
            const matrix a = {f.layout, f.uplo, n, n, n, all + i * n * n};
            if (i % 3)
                fill_deficient(&a);
            else
                fill_min(&a, 2), set(&a, n - 1, n - 1, 2 * (n - 1));
            const matrix copy = copy_of(&a);
            alone[i] = potrf(&copy);
            *(alone[i] ? &failed : &passed) += 1;
            free(copy.data);
        }
        PUBLIC(potrf_batch)(f.layout, f.uplo, n, all, n, n * n, count, info);
        ck_assert_msg(memcmp(info, alone, count * sizeof *info) == 0, "n = %d", n);
        free(all);
    }
    ck_assert(failed > 100 && passed > 100);
}
END_TEST

REGISTER {
    add_test(SUITE("singular"), rank_one_is_found, "", true);
    add_test(SUITE("singular"), small_integer_factors_are_exact, "slow threads", true);
    add_test(SUITE("singular"), a_batch_gives_potrfs_verdict, "", true);
}
