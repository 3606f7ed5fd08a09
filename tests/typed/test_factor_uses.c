/* potri, pocon, logdet and pstrf. */
#include "matrix.h"

#include <dlfcn.h>

static int potri(const matrix *l) { return PUBLIC(potri)(l->layout, l->uplo, l->rows, l->data, l->ld); }

static void check_inverse(form f, int n, int pad) {
    const matrix a = random_definite(f, n, pad), inverse = factor_of(&a);
    ck_assert_int_eq(potri(&inverse), 0);
    assert_product(&a, true, &inverse, NULL);
    assert_rest_untouched(&inverse);
    int complex_diagonal = 0;
    for (int i = 0; i < n; i++) complex_diagonal += cimag(get(&inverse, i, i)) != 0;
    ck_assert_int_eq(complex_diagonal, 0);
    free(a.data), free(inverse.data);
}

START_TEST(small_inverses) {
    for (int n = 0; n <= 70; n++)
        for (int f = 0; f < 2; f++) check_inverse(forms[(2 * n + f) % FORMS], n, n % 3);
}
END_TEST

START_TEST(random_inverses) {
    for (int trial = 0; trial < 16; trial++) {
        const int n = random_int(1, trial % 4 ? 150 : 500);
        shuffle_options(n);
        check_inverse(forms[random_int(0, FORMS - 1)], n, random_int(0, 5));
    }
}
END_TEST

START_TEST(zero_factor_has_no_inverse) {
    for (int f = 0; f < FORMS; f++) {
        const matrix l = new_matrix(forms[f], 2, 2, 0);
        set(&l, 0, 0, 2), set(&l, 1, 0, 1), set(&l, 1, 1, 0);
        const matrix kept = copy_of(&l);
        ck_assert_int_eq(potri(&l), 2);
        ck_assert(same_bits(&l, &kept));
        free(l.data), free(kept.data);
    }
}
END_TEST

/* min(i, j) has norm n (n + 1) / 2, and an inverse of norm 4. Neither scale may overflow. */
START_TEST(condition_of_min_matrix) {
    const int exponents[] = {0, IS_DOUBLE ? 1000 : 110, IS_DOUBLE ? -1022 : -126};
    for (int trial = 0; trial < 3 * FORMS; trial++) {
        const double scale = ldexp(1, exponents[trial / FORMS]), norm = 30.0 * 31 / 2;
        const matrix a = min_matrix(forms[trial % FORMS], 30, scale), l = factor_of(&a);
        real rcond = -1;
        ck_assert_int_eq(PUBLIC(pocon)(l.layout, l.uplo, 30, l.data, l.ld, (real)(norm * scale), &rcond), 0);
        ck_assert(rcond * norm * 4 > 0.999 && rcond * norm * 4 < 2.001); /* an estimate errs only upward */
        ck_assert_int_eq(PUBLIC(pocon)(l.layout, l.uplo, 30, l.data, l.ld, -1, &rcond), -6);
        set(&l, 7, 7, 0);
        ck_assert_int_eq(PUBLIC(pocon)(l.layout, l.uplo, 30, l.data, l.ld, 1, &rcond), 0);
        ck_assert(rcond == 0);
        free(a.data), free(l.data);
    }
}
END_TEST

START_TEST(logdet_does_not_overflow) {
    const matrix l = new_matrix(forms[0], 400, 400, 3);
    for (int range = -2; range <= 2; range++) {
        double expected = 0;
        for (int i = 0; i < l.rows; i++) {
            set(&l, i, i, ldexp(1.5 + uniform() / 2, range * (IS_DOUBLE ? 510 : 60) / (1 + i % 3)));
            expected += 2 * log(creal(get(&l, i, i)));
        }
        real logdet;
        ck_assert_int_eq(PUBLIC(logdet)(l.rows, l.data, l.ld, &logdet), 0);
        ck_assert_double_le(fabs(logdet - expected), 20 * EPSILON * fabs(expected));
    }
    real logdet = 1;
    ck_assert(PUBLIC(logdet)(0, NULL, 1, &logdet) == 0 && logdet == 0);
    set(&l, 4, 4, 0);
    ck_assert(PUBLIC(logdet)(l.rows, l.data, l.ld, &logdet) == 5 && logdet == -INFINITY);
    ck_assert_int_eq(PUBLIC(logdet)(l.rows, l.data, 3, &logdet), -3);
    free(l.data);
}
END_TEST

static int pstrf(const matrix *a, int *pivots, int *rank, double tolerance) {
    return PUBLIC(pstrf)(a->layout, a->uplo, a->rows, a->data, a->ld, pivots, rank, (real)tolerance);
}

static number hermitian_entry(const matrix *a, int i, int j) { return i >= j ? get(a, i, j) : conj(get(a, j, i)); }

/* A = B B', for a B with `rank` columns. */
static void check_pivoted(form f, int n, int rank) {
    const matrix a = rank == n ? random_definite(f, n, 1) : new_matrix(f, n, n, 1),
                 b = random_columns(f.layout, n, rank, 0);
    for (int i = 0; i < n && rank < n; i++)
        for (int j = 0; j <= i; j++) {
            number sum = 0;
            for (int k = 0; k < rank; k++) sum += get(&b, i, k) * conj(get(&b, j, k));
            set(&a, i, j, sum);
        }
    const matrix l = copy_of(&a);
    int pivots[512], found = -1;
    ck_assert_int_eq(pstrf(&l, pivots, &found, rank == n ? -1 : 200 * (rank + 1) * EPSILON), rank < n);
    ck_assert_int_eq(found, rank);
    assert_rest_untouched(&l);
    double worst = 0;
    bool descends = true;
    for (int i = 0; i < n; i++) {
        descends &= i == 0 || i >= rank || creal(get(&l, i, i)) <= creal(get(&l, i - 1, i - 1)) * (1 + 99 * EPSILON);
        for (int sample = 0; sample < 6; sample++) {
            const int j = random_int(0, i);
            number gap = hermitian_entry(&a, pivots[i] - 1, pivots[j] - 1);
            for (int k = 0; k <= j && k < rank; k++) gap -= get(&l, i, k) * conj(get(&l, j, k));
            worst = cabs(gap) <= worst ? worst : cabs(gap);
        }
    }
    ck_assert(descends);
    ck_assert_double_le(worst, 200 * (rank + 1) * EPSILON);
    free(a.data), free(b.data), free(l.data);
}

START_TEST(small_pivoted) {
    for (int n = 1; n <= 40; n++)
        check_pivoted(forms[n % FORMS], n, n), check_pivoted(forms[(n + 1) % FORMS], n, n / 2);
}
END_TEST

START_TEST(random_pivoted) {
    for (int trial = 0; trial < 16; trial++) {
        const int n = random_int(2, trial % 2 ? 500 : 160);
        shuffle_options(n);
        check_pivoted(forms[trial / 2 % FORMS], n, trial % 2 ? n : random_int(1, n / 2));
    }
}
END_TEST

/* A given Nt takes even these to the blocked code, in one panel or several. */
START_TEST(pivots_and_stops_as_lapack_does) {
    for (int trial = 0; trial < 4 * FORMS; trial++) {
        tchol_set_tile(trial / FORMS);
        const matrix a = new_matrix(forms[trial % FORMS], 3, 3, 0);
        int pivots[3], rank;
        for (int cell = 0; cell < 9; cell++)
            if (cell / 3 >= cell % 3) set(&a, cell / 3, cell % 3, (cell / 3 + 1) * (cell % 3 + 1)); // NOLINT(*division)
        ck_assert(pstrf(&a, pivots, &rank, -1) == 1 && rank == 1 && pivots[0] == 3);
        ck_assert(get(&a, 0, 0) == 3 && get(&a, 1, 0) == 2 && get(&a, 2, 0) == 1);

        static const struct {
            double diagonal[3], tolerance;
            int rank, second_pivot;
        } cases[] = {{{1, 1, 1}, -1, 3, 2}, {{1, 4, 4}, -1, 3, 3},   {{1, 4, 2}, 1, 2, 3},        {{1, 4, 2}, 9, 1, 1},
                     {{0, 0, 0}, -1, 0, 2}, {{2, NAN, 1}, -1, 2, 3}, {{1, INFINITY, 1}, -1, 0, 2}};
        for (int c = 0; c < COUNT(cases); c++) {
            fill_min(&a, 0);
            for (int i = 0; i < 3; i++) set(&a, i, i, cases[c].diagonal[i]);
            ck_assert_int_eq(pstrf(&a, pivots, &rank, cases[c].tolerance), cases[c].rank < 3);
            ck_assert(rank == cases[c].rank && pivots[1] == cases[c].second_pivot);
        }
        ck_assert_int_eq(pstrf(&a, NULL, &rank, -1), -6);
        free(a.data);
    }
}
END_TEST

/* Among many rows, of which the first wins each tie; and the NaN's turn comes last. */
START_TEST(ties_and_nans_in_a_large_matrix) {
    static int pivots[1100];
    for (int trial = 0; trial < 6; trial++) {
        const int n = trial < 4 ? 75 : 1100, nan = trial % 2 ? random_int(1, n - 1) : -1;
        tchol_set_num_threads(1 + trial);
        const matrix a = min_matrix(forms[trial % FORMS], n, 0);
        for (int i = 0; i < n; i++) set(&a, i, i, i == nan ? NAN : 4);
        int rank, wrong = 0;
        ck_assert(pstrf(&a, pivots, &rank, -1) == (nan > 0) && rank == n - (nan > 0));
        for (int i = 0; i < rank; i++) wrong += pivots[i] != i + 1 + (nan > 0 && i >= nan) || get(&a, i, i) != 2;
        ck_assert_int_eq(wrong, 0);
        free(a.data);
    }
}
END_TEST

START_TEST(condition_is_lapacks) {
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    ck_assert_ptr_nonnull(library);
    void (*theirs)(const char *, const int *, scalar *, const int *, const real *, real *, scalar *, void *, int *,
                   size_t) = dlsym(library, QUOTE(PRECISION) "pocon_");
    for (int trial = 0; trial < 60; trial++) {
        const int n = 1 + trial;
        const matrix a = random_definite(forms[trial % 2], n, 0), l = factor_of(&a);
        scalar work[200], more[200];
        real ours, expected;
        int info;
        theirs(&l.uplo, &n, l.data, &n, &(real){7}, &expected, work, more, &info, 1);
        ck_assert(info == 0 && PUBLIC(pocon)(l.layout, l.uplo, n, l.data, n, 7, &ours) == 0);
        ck_assert_double_eq_tol(ours / expected, 1, 500 * EPSILON);
        free(a.data), free(l.data);
    }
}
END_TEST

REGISTER {
    add_test(SUITE("uses"), ties_and_nans_in_a_large_matrix, "slow", true);
    add_test(SUITE("uses"), condition_is_lapacks, "openblas", false);
    add_test(SUITE("uses"), small_inverses, "", true);
    add_test(SUITE("uses"), random_inverses, "slow threads", true);
    add_test(SUITE("uses"), zero_factor_has_no_inverse, "", false);
    add_test(SUITE("uses"), condition_of_min_matrix, "", true);
    add_test(SUITE("uses"), logdet_does_not_overflow, "", false);
    add_test(SUITE("uses"), small_pivoted, "", true);
    add_test(SUITE("uses"), random_pivoted, "slow threads", true);
    add_test(SUITE("uses"), pivots_and_stops_as_lapack_does, "", true);
}
