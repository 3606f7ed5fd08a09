/* update, downdate, append and delete; potrf_copy and potrf_jitter. */
#include "matrix.h"

static int modify(const matrix *l, const matrix *x, int sign) {
    return (sign > 0 ? PUBLIC(update) : PUBLIC(downdate))(l->layout, l->uplo, l->rows, x->cols, l->data, l->ld, x->data,
                                                          x->ld);
}

static int append(const matrix *l, int64_t n, int64_t k) {
    return PUBLIC(append)(l->layout, l->uplo, n, k, l->data, l->ld);
}

static int delete_rows(const matrix *l, int64_t n, int64_t first, int64_t k) {
    return PUBLIC(delete)(l->layout, l->uplo, n, first, k, l->data, l->ld);
}

static matrix leading(const matrix *a, int64_t n) { return (matrix){a->layout, a->uplo, n, n, a->ld, a->data}; }

static void add_outer_product(const matrix *a, const matrix *x, int sign) {
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j <= i; j++) {
            number sum = 0;
            for (int64_t k = 0; k < x->cols; k++) sum += get(x, i, k) * conj(get(x, j, k));
            set(a, i, j, get(a, i, j) + sign * (i == j ? creal(sum) : sum));
        }
}

static matrix scaled_columns(int layout, int64_t n, int64_t k, double scale) {
    const matrix x = random_columns(layout, n, k, k % 2);
    for (int64_t cell = 0; cell < n * k; cell++) set(&x, cell % n, cell / n, scale * get(&x, cell % n, cell / n));
    return x;
}

/* The largest gap from a fresh factor of A, in units of rounding. */
static double drift(const matrix *a, const matrix *l, int64_t n) {
    const matrix part = leading(a, n), fresh = factor_of(&part);
    double worst = 0;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            const double gap = cabs(get(l, i, j) - get(&fresh, i, j)) / sqrt(creal(get(a, i, i))) / EPSILON;
            worst = gap <= worst ? worst : isnan(gap) ? INFINITY : gap;
        }
    free(fresh.data);
    return worst;
}

static void check_round_trip(form f, int n, int k) {
    const matrix a = random_definite(f, n, k % 3), l = factor_of(&a),
                 x = scaled_columns(f.layout, n, k, 1 / sqrt(k + 1.0));
    for (int sign = 1; sign >= -1; sign -= 2) {
        ck_assert_int_eq(modify(&l, &x, sign), 0);
        add_outer_product(&a, &x, sign);
        ck_assert_msg(drift(&a, &l, n) < 20 + k + n / 4.0, "n = %d, k = %d, sign %d: %g", n, k, sign, drift(&a, &l, n));
    }
    assert_rest_untouched(&l);
    free(a.data), free(l.data), free(x.data);
}

START_TEST(small_updates) {
    for (int n = 1; n <= 50; n++)
        for (int f = 0; f < 2; f++)
            check_round_trip(forms[(2 * n + f) % FORMS], n, 1), check_round_trip(forms[(2 * n + f) % FORMS], n, n % 19);
}
END_TEST

START_TEST(large_updates) {
    for (int trial = 0; trial < 8; trial++) {
        const int n = random_int(60, trial % 2 ? 300 : 620);
        shuffle_options(n);
        check_round_trip(forms[trial / 2], n, trial % 2 ? random_int(2, 35) : 1);
    }
}
END_TEST

/* A = 3 I + V V' takes random steps, in which its rows of V come and go. */
START_TEST(random_sequences) {
    enum { ROOM = 70 };
    for (int f = 0; f < FORMS; f++) {
        const matrix a = new_matrix(forms[f], ROOM, ROOM, 1), l = copy_of(&a);
        for (int step = 0, n = 0; step < 60; step++) {
            const int k = random_int(1, 9), kind = random_int(0, 3);
            if (n < k || (kind == 0 && n + k <= ROOM)) {
                for (int i = n; i < n + k; i++)
                    for (int j = 0; j <= i; j++)
                        set(&a, i, j, i == j ? 25 : random_number()), set(&l, i, j, get(&a, i, j));
                ck_assert_int_eq(append(&l, n, k), 0);
                n += k;
            } else if (kind == 1 && step % 2) {
                const int first = random_int(0, n - k);
                ck_assert_int_eq(delete_rows(&l, n, first, k), 0);
                n -= k;
                for (int i = first; i < n; i++)
                    for (int j = 0; j <= i; j++) set(&a, i, j, get(&a, i + k, j < first ? j : j + k));
            } else {
                const matrix x = scaled_columns(a.layout, n, k, 0.2), part = leading(&a, n), factor = leading(&l, n);
                ck_assert_int_eq(modify(&factor, &x, kind == 2 ? -1 : 1), 0);
                add_outer_product(&part, &x, kind == 2 ? -1 : 1);
                free(x.data);
            }
            ck_assert_double_lt(drift(&a, &l, n), 20 + step);
        }
        assert_rest_untouched(&l);
        free(a.data), free(l.data);
    }
}
END_TEST

/* Errors add up like a random walk at worst: some hundreds of roundings, not ten thousand. */
START_TEST(sliding_window_of_samples) {
    enum { N = 12, WINDOW = 60 };
    const matrix a = min_matrix(forms[1], N, 0), samples = random_columns(a.layout, N, WINDOW, 0);
    add_outer_product(&a, &samples, 1);
    const matrix l = factor_of(&a), fresh = random_columns(a.layout, N, 1, 0);
    int failures = 0;
    for (int step = 0; step < 10000; step++) {
        const matrix oldest = {a.layout, 0, N, 1, N, place(&samples, 0, step % WINDOW)};
        for (int i = 0; i < N; i++) set(&fresh, i, 0, random_number());
        failures += modify(&l, &fresh, 1) != 0 || modify(&l, &oldest, -1) != 0;
        memcpy(oldest.data, fresh.data, sizeof(scalar) * N);
    }
    ck_assert_int_eq(failures, 0);
    fill_min(&a, 0);
    add_outer_product(&a, &samples, 1);
    ck_assert_double_lt(drift(&a, &l, N), 600);
    free(a.data), free(l.data), free(samples.data), free(fresh.data);
}
END_TEST

/* Here old errors leave with their rows. */
START_TEST(sliding_window_of_rows) {
    enum { N = 21 };
    const matrix a = random_definite(forms[2], N, 0), l = factor_of(&a);
    int failures = 0;
    for (int step = 0; step < 10000; step++) {
        failures += delete_rows(&l, N, 0, 1) != 0;
        for (int i = 0; i < N - 1; i++)
            for (int j = 0; j <= i; j++) set(&a, i, j, get(&a, i + 1, j + 1));
        for (int j = 0; j < N; j++)
            set(&a, N - 1, j, j < N - 1 ? random_number() : 12), set(&l, N - 1, j, get(&a, N - 1, j));
        failures += append(&l, N - 1, 1) != 0;
    }
    ck_assert_int_eq(failures, 0);
    ck_assert_double_lt(drift(&a, &l, N), 20);
    free(a.data), free(l.data);
}
END_TEST

/* X = L p with |p| almost 1, so the result is almost singular. Its residual must still be that of rounding. */
START_TEST(downdate_is_stable_near_singularity) {
    for (int trial = 0; trial < 16; trial++) {
        const int n = random_int(2, 40), k = 1 + trial / 8 * 2, last = random_int(0, n - 1);
        const matrix a = random_definite(forms[trial % FORMS], n, 0), l = factor_of(&a),
                     x = scaled_columns(a.layout, n, k, 0);
        for (int c = 0; c < k; c++)
            for (int i = 0; i <= last; i++) set(&x, i, c, sqrt((1 - 500 * EPSILON) / (last + 1) / k));
        ck_assert_int_eq(PUBLIC(correlate)(l.layout, l.uplo, n, k, l.data, l.ld, x.data, x.ld), 0);
        ck_assert_int_eq(modify(&l, &x, -1), 0);
        add_outer_product(&a, &x, -1);
        double worst = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= i; j++) {
                number gap = get(&a, i, j);
                for (int c = 0; c <= j; c++) gap -= get(&l, i, c) * conj(get(&l, j, c));
                worst = cabs(gap) <= worst ? worst : cabs(gap);
            }
        ck_assert_double_le(worst, 12 * EPSILON * (2 * sqrt(n) + 3));
        free(a.data), free(l.data), free(x.data);
    }
}
END_TEST

START_TEST(failures_leave_the_factor) {
    for (int trial = 0; trial < 40; trial++) {
        const int n = random_int(2, trial < 32 ? 40 : 300), k = trial / 4 % 2 ? 11 : 1, row = random_int(1, n - 1);
        shuffle_options(n);
        const matrix a = random_definite(forms[trial % FORMS], n, 1), l = factor_of(&a), kept = copy_of(&l);
        const matrix x = scaled_columns(a.layout, n, k, 0.01);
        set(&x, row, k - 1, 50);
        ck_assert_int_eq(modify(&l, &x, -1), row + 1);
        set(&x, row, 0, trial % 3 ? NAN : INFINITY);
        ck_assert(modify(&l, &x, -1) == row + 1 && modify(&l, &x, 1) == row + 1 && same_bits(&l, &kept));
        set(&x, row, 0, 0), set(&x, row, k - 1, 0), set(&l, row, 0, NAN), set(&kept, row, 0, NAN);
        ck_assert(modify(&l, &x, -1) == row + 1 && modify(&l, &x, 1) == row + 1 && same_bits(&l, &kept));
        ck_assert(append(&l, row, n - row) == row + 1 && same_bits(&l, &kept));
        free(a.data), free(l.data), free(kept.data), free(x.data);
    }
    scalar one = 1;
    ck_assert_int_eq(PUBLIC(append)(TCHOL_COL_MAJOR, 'L', 1, 1, &one, 1), -6);
    ck_assert_int_eq(PUBLIC(delete)(TCHOL_COL_MAJOR, 'L', 1, 1, 1, &one, 1), -5);
    ck_assert_int_eq(PUBLIC(downdate)(TCHOL_COL_MAJOR, 'L', 1, 1, &one, 1, &(scalar){1}, 1), 1);
}
END_TEST

/* Recursive least squares starts from a factor of zero; and squares of these entries leave the range. */
START_TEST(updates_at_the_extremes) {
    const double scales[] = {1, IS_DOUBLE ? 0x1p-600 : 0x1p-80, IS_DOUBLE ? 0x1p600 : 0x1p80};
    for (int trial = 0; trial < 3 * FORMS; trial++) {
        const double scale = scales[trial / FORMS];
        const matrix l = min_matrix(forms[trial % FORMS], 19, 0), a = copy_of(&l),
                     x = random_columns(l.layout, 19, 90, 0);
        add_outer_product(&a, &x, 1);
        for (int cell = 0; cell < 19 * 90; cell++) x.data[cell] *= (real)scale;
        ck_assert_int_eq(modify(&l, &x, 1), 0);
        const matrix column = {x.layout, 0, 19, 1, x.ld, x.data};
        ck_assert(modify(&l, &column, 1) == 0 && modify(&l, &column, -1) == 0);
        for (int i = 0; i < 19; i++)
            for (int j = 0; j <= i; j++) set(&l, i, j, get(&l, i, j) / scale);
        ck_assert_double_lt(drift(&a, &l, 19), 30);
        free(a.data), free(l.data), free(x.data);
    }
}
END_TEST

/* Two of the largest number in a row can overflow when rotated. Neither the diagonal nor x gives warning. */
START_TEST(huge_entries_give_a_finite_factor_or_none) {
    for (int trial = 0; trial < 64; trial++) {
        const int n = random_int(3, trial < 56 ? 40 : 150), k = trial % 5 ? 1 : 2, sign = trial & 4 ? 1 : -1;
        const int row = random_int(2, n - 1), column = random_int(0, row - 2);
        const matrix a = random_definite(forms[trial % FORMS], n, 1), l = factor_of(&a),
                     x = scaled_columns(a.layout, n, k, trial & 8 ? 0.3 : 1e-30);
        for (int i = row; i < n; i++)
            set(&l, i, column, REAL_MAX), set(&l, i, column + 1, trial & 16 ? REAL_MAX : -REAL_MAX);
        const matrix kept = copy_of(&l);
        bool is_right = true;
        if (modify(&l, &x, sign))
            is_right = same_bits(&l, &kept);
        else
            for (int i = 0; i < n; i++)
                for (int j = 0; j <= i; j++)
                    is_right &= isfinite(creal(get(&l, i, j))) && isfinite(cimag(get(&l, i, j)));
        ck_assert_msg(is_right, "trial %d", trial);
        free(a.data), free(l.data), free(kept.data), free(x.data);
    }
}
END_TEST

/* A zero in x must neither move a bit, nor hide a NaN in its column. */
START_TEST(leading_zeros_change_nothing) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(3, trial < 16 ? 40 : 150), zeros = random_int(1, n - 1), sign = trial & 4 ? 1 : -1;
        shuffle_options(n);
        const matrix a = random_definite(forms[trial % FORMS], n, 1), l = factor_of(&a), before = copy_of(&l),
                     x = scaled_columns(a.layout, n, 1, 0.3);
        for (int i = 0; i < zeros; i++) set(&x, i, 0, 0);
        ck_assert_int_eq(modify(&l, &x, sign), 0);
        int moved = 0;
        for (int j = 0; j < zeros; j++)
            for (int i = j; i < n; i++) moved += get(&l, i, j) != get(&before, i, j);
        ck_assert_int_eq(moved, 0);
        set(&l, n - 1, random_int(0, zeros - 1), NAN);
        const matrix kept = copy_of(&l);
        ck_assert(modify(&l, &x, sign) == n && same_bits(&l, &kept));
        free(a.data), free(l.data), free(before.data), free(kept.data), free(x.data);
    }
}
END_TEST

/* A rounded inverse must not leave a speck where the pivot is exactly zero. */
START_TEST(singular_downdates_fail) {
    for (int d = 1; d <= 100; d++) {
        scalar l[] = {(scalar)d, 1, 0, 1}, x[] = {(scalar)d, 1};
        ck_assert_int_eq(PUBLIC(downdate)(TCHOL_COL_MAJOR, 'L', 2, 1, l, 2, x, 2), 1);
    }
}
END_TEST

/* However small the diagonal is beside x, the residual of each entry is that of rounding its row and column. */
START_TEST(update_is_stable_near_singularity) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(2, 45), k = trial % 3 ? 1 : 5;
        const matrix a = random_definite(forms[trial % FORMS], n, 0), l = factor_of(&a),
                     x = scaled_columns(a.layout, n, k, 1);
        for (int times = 0; times < 3; times++) {
            const int j = random_int(0, n - 1);
            set(&l, j, j, ldexp(1, -random_int(1, IS_DOUBLE ? 70 : 9)));
        }
        const matrix before = copy_of(&l);
        ck_assert_int_eq(modify(&l, &x, 1), 0);
        double worst = 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; j <= i; j++) {
                number gap = 0;
                for (int c = 0; c < k; c++) gap += get(&x, i, c) * conj(get(&x, j, c));
                for (int c = 0; c <= j; c++)
                    gap += get(&before, i, c) * conj(get(&before, j, c)) - get(&l, i, c) * conj(get(&l, j, c));
                worst = cabs(gap) <= worst ? worst : cabs(gap);
            }
        ck_assert_double_le(worst, 12 * EPSILON * (2 * sqrt(n) + 3 + k));
        free(a.data), free(l.data), free(before.data), free(x.data);
    }
}
END_TEST

static int jitter(const matrix *a, const matrix *l, double limit, real *added) {
    return PUBLIC(potrf_jitter)(a->layout, a->uplo, a->rows, a->data, a->ld, l->data, l->ld, (real)limit, added);
}

START_TEST(copy_keeps_a_and_zeroes_the_rest) {
    for (int trial = 0; trial < 12; trial++) {
        const int n = trial < 8 ? 1 + 9 * trial : 430;
        const matrix a = random_definite(forms[trial % FORMS], n, 1), kept = copy_of(&a), in_place = factor_of(&a);
        matrix l = new_matrix(forms[trial % FORMS], n, n, 3);
        real added = trial % 3 ? 0 : -1;
        if (trial % 3)
            ck_assert_int_eq(PUBLIC(potrf_copy)(a.layout, a.uplo, n, a.data, a.ld, l.data, l.ld), 0);
        else
            ck_assert_int_eq(jitter(&a, &l, 1, &added), 0);
        int wrong = 0;
        for (int cell = 0; cell < n * n; cell++)
            wrong += get(&l, cell / n, cell % n) != (cell / n < cell % n ? 0 : get(&in_place, cell / n, cell % n));
        ck_assert(wrong == 0 && added == 0 && same_bits(&a, &kept));
        l.uplo = 0;
        assert_rest_untouched(&l);
        free(a.data), free(l.data), free(kept.data), free(in_place.data);
    }
}
END_TEST

/* All ones less 1e-3 I needs more than 1e-3, at any scale. */
START_TEST(jitter_scales_with_the_matrix) {
    for (int trial = 0; trial < 3 * FORMS; trial++) {
        const double scale = ldexp(1, 60 * (trial / FORMS) - 60); // NOLINT(bugprone-integer-division)
        const matrix a = min_matrix(forms[trial % FORMS], 20, 0), l = copy_of(&a);
        for (int i = 0; i < 20; i++)
            for (int j = 0; j <= i; j++) set(&a, i, j, scale * (i == j ? 0.999 : 1));
        real added;
        ck_assert(jitter(&a, &l, 0, &added) == 2 && added == 0);
        ck_assert(jitter(&a, &l, 5e-4, &added) == 2 && fabs(added / scale / 0.999 - 5e-4) < 1e-9);
        ck_assert(jitter(&a, &l, 1, &added) == 0 && added > 1e-3 * scale && added < 1e-2 * scale);
        for (int i = 0; i < 20; i++) set(&a, i, i, get(&a, i, i) + added);
        assert_factor(&a, &l, 20);
        set(&a, 1, 1, 0), set(&a, 19, 3, NAN);
        ck_assert(jitter(&a, &l, 1e9, &added) == 2 && added == 0);
        ck_assert(jitter(&a, &a, 1, &added) == -6 && jitter(&a, &l, NAN, &added) == -8);
        free(a.data), free(l.data);
    }
}
END_TEST

REGISTER {
    add_test(SUITE("modify"), small_updates, "", true);
    add_test(SUITE("modify"), large_updates, "slow threads", true);
    add_test(SUITE("modify"), random_sequences, "", true);
    add_test(SUITE("modify"), sliding_window_of_samples, "slow", true);
    add_test(SUITE("modify"), sliding_window_of_rows, "slow", false);
    add_test(SUITE("modify"), downdate_is_stable_near_singularity, "", true);
    add_test(SUITE("modify"), failures_leave_the_factor, "slow threads", true);
    add_test(SUITE("modify"), updates_at_the_extremes, "", true);
    add_test(SUITE("modify"), huge_entries_give_a_finite_factor_or_none, "", true);
    add_test(SUITE("modify"), leading_zeros_change_nothing, "threads", true);
    add_test(SUITE("modify"), singular_downdates_fail, "", true);
    add_test(SUITE("modify"), update_is_stable_near_singularity, "", true);
    add_test(SUITE("modify"), copy_keeps_a_and_zeroes_the_rest, "slow", false);
    add_test(SUITE("modify"), jitter_scales_with_the_matrix, "", true);
}
