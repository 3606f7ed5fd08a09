/* The same routines on input that is bad, singular or extreme, and without memory. */
#include "job.h"

static const routine factoring[] = {PBTRF, PBSV, PPTRF, PPSV, PFTRF, PARTIAL, SIGNED, GRAM};

static void assert_returns(job *j, int64_t expected) {
    const int result = run_job(j);
    ck_assert_msg(result == expected, "%s: returned %d, not %ld", job_text(j), result, expected);
}

static int sign_of_pivot(const job *j, int64_t i) { return j->routine == SIGNED && i >= j->p ? -1 : 1; }

/* The leading triangles of that order agree, to that many epsilon. */
static void assert_leading_rows(const job *j, const matrix *expected, int64_t order, double tolerance) {
    const matrix l = unstore(&j->a);
    int64_t wrong = 0;
    for (int64_t r = 0; r < order; r++)
        for (int64_t c = 0; c <= r && (j->routine != PARTIAL || c < j->p); c++)
            wrong += !(cabs(get(&l, r, c) - get(expected, r, c)) <= tolerance * EPSILON * cabs(get(expected, r, r)));
    free(l.data);
    ck_assert_msg(!wrong, "%s: %ld entries of the first %ld rows are wrong", job_text(j), wrong, order);
}

/* Returns the column. */
static int spoil_row(const job *j, int row, int how) {
    const int col = how < 3 || row == 0 || j->a.kd == 0 ? row : random_int((int)max(row - j->a.kd, 0), row - 1);
    const real values[] = {-1e6F, NAN, INFINITY, NAN, INFINITY};
    *stored_place(&j->a, row, col) = (real)sign_of_pivot(j, row) * values[how];
    return col;
}

START_TEST(the_first_bad_pivot_is_named) {
    for (int trial = 0; trial < 20 * COUNT(factoring); trial++) {
        const int n = random_int(1, trial % 19 ? 45 : 170), row = random_int(0, n - 1);
        job good = random_job(factoring[trial % COUNT(factoring)], n), bad = copy_job(&good);
        const matrix b = copy_of(&good.b);
        spoil_row(&bad, random_int(row, n - 1), 0);
        const int col = spoil_row(&bad, row, trial % 5);
        shuffle_options(n);
        assert_returns(&good, 0);
        assert_returns(&bad, bad.routine == PARTIAL && col >= bad.p ? 0 : row + 1);
        const matrix l = unstore(&good.a);
        assert_leading_rows(&bad, &l, row, 50);
        assert_outside_untouched(&bad.a);
        ck_assert_msg(same_bits(&b, &bad.b), "%s: wrote B", job_text(&bad));
        free(l.data), free(b.data), free_job(&good), free_job(&bad);
    }
}
END_TEST

/* Makes A = L S L', less X X' for gram. */
static void store_product(const job *j, const matrix *l, double root) {
    const int64_t k = j->routine == GRAM ? j->b.cols : 0;
    for (int64_t r = 0; r < l->rows; r++) {
        for (int64_t c = 0; c < k; c++) set(&j->b, r, c, root * random_int(-1, 1));
        for (int64_t c = max(r - j->a.kd, 0); c <= r; c++) {
            number sum = 0;
            for (int64_t i = 0; i <= c; i++) sum += sign_of_pivot(j, i) * get(l, r, i) * conj(get(l, c, i));
            for (int64_t i = 0; i < k; i++) sum -= get(&j->b, r, i) * conj(get(&j->b, c, i));
            set(&j->given, r, c, sum);
        }
    }
    store(&j->a, &j->given);
}

START_TEST(small_integer_factors_are_exact) {
    for (int trial = 0; trial < 15 * COUNT(factoring); trial++) {
        const int n = random_int(1, trial % 17 ? 45 : 140), zero = trial % 3 ? random_int(1, n) : 0;
        job j = random_job(factoring[trial % COUNT(factoring)], n);
        const matrix l = copy_of(&j.given);
        for (int r = 0; r < n; r++) {
            for (int c = (int)max(r - j.a.kd, 0); c < r; c++) {
                const double re = random_int(-4, 4);
                set(&l, r, c, re + I * (IS_COMPLEX * random_int(-2, 2)));
            }
            set(&l, r, r, r + 1 == zero ? 0 : random_int(1, trial % 5 ? 9 : 60));
        }
        store_product(&j, &l, 1);
        shuffle_options(n);
        assert_returns(&j, j.routine == PARTIAL && zero > j.p ? 0 : zero);
        assert_leading_rows(&j, &l, zero ? zero - 1 : n, 0);
        free(l.data), free_job(&j);
    }
}
END_TEST

/* L is one power of two throughout. With the last, A is subnormal. */
START_TEST(extreme_scales) {
    const int exponents[] = {IS_DOUBLE ? 500 : 55, IS_DOUBLE ? -500 : -55, IS_DOUBLE ? -530 : -70};
    for (int trial = 0; trial < 6 * COUNT(factoring); trial++) {
        const int n = random_int(1, trial % 5 ? 24 : 50);
        const double root = ldexp(1, exponents[trial % 3]);
        job j = random_job(factoring[trial % COUNT(factoring)], n);
        const matrix l = copy_of(&j.given);
        for (int r = 0; r < n; r++)
            for (int c = (int)max(r - j.a.kd, 0); c <= r; c++) set(&l, r, c, root);
        store_product(&j, &l, root);
        shuffle_options(n);
        assert_returns(&j, 0);
        assert_leading_rows(&j, &l, n, 0);
        free(l.data), free_job(&j);
    }
}
END_TEST

/* The squares of these diagonals are out of range, so a complex division must not form them. */
START_TEST(triangles_of_extreme_scale) {
    for (int trial = 0; trial < 16; trial++) {
        const int n = random_int(1, 70);
        const double scale = ldexp(1, (IS_DOUBLE ? 700 : 80) * (trial & 2 ? 1 : -1));
        job before = random_job(TRTRS + trial % 2, n);
        before.diag = 'N';
        for (int r = 0; r < n; r++)
            for (int c = 0; c <= r; c++) set(&before.given, r, c, scale * get(&before.given, r, c));
        store(&before.a, &before.given);
        job after = copy_job(&before);
        assert_returns(&after, 0);
        assert_job_done(&before, &after);
        free_job(&before), free_job(&after);
    }
}
END_TEST

START_TEST(a_zero_on_the_diagonal_changes_nothing) {
    static const routine dividing[] = {PPTRI, PFTRI, TRTRS, TRTRI};
    for (int trial = 0; trial < 10 * COUNT(dividing); trial++) {
        const int n = random_int(1, 70), row = random_int(0, n - 1), later = random_int(row, n - 1);
        const job before = random_job(dividing[trial % COUNT(dividing)], n);
        *stored_place(&before.a, row, row) = *stored_place(&before.a, later, later) = 0;
        job after = copy_job(&before);
        assert_returns(&after, has_unit_diagonal(&before) ? 0 : row + 1);
        ck_assert_msg(has_unit_diagonal(&before) || same_operands(&before, &after), "%s: wrote", job_text(&before));
        free_job(&before), free_job(&after);
    }
}
END_TEST

/* The failure is in the new rows, or else in the old ones after them. */
START_TEST(a_failed_insert_leaves_the_factor) {
    for (int trial = 0; trial < 24; trial++) {
        const int n = random_int(2, trial ? 60 : 200), k = random_int(1, (int)min(n - 1, 12));
        const job before = new_job(INSERT, forms[trial % FORMS], n, 0, k);
        const int row = random_int((int)before.p, n - 1), col = (int)min(row - before.p, k - 1);
        const double values[] = {-1e6, NAN, INFINITY};
        set(&before.b, row, col, values[trial % 3]);
        job after = copy_job(&before);
        shuffle_options(n);
        assert_returns(&after, row + 1);
        int changed = 0;
        for (int r = 0; r < n - k; r++)
            for (int c = 0; c <= r; c++) changed += *stored_place(&before.a, r, c) != *stored_place(&after.a, r, c);
        ck_assert_msg(!changed, "%s: changed the factor", job_text(&before));
        assert_outside_untouched(&after.a);
        free_job(&before), free_job(&after);
    }
}
END_TEST

/* A routine that needs no workspace just finishes. */
START_TEST(failed_allocation_writes_nothing) {
    int refused = 0;
    for (routine r = PBTRF; r < ROUTINES; r++) {
        const job before = new_job(r, forms[(r + _i) % FORMS], 150, 100, 30);
        job after = copy_job(&before);
        tchol_release();
        allocations_fail = true;
        const int result = run_job(&after);
        allocations_fail = false;
        refused += result != 0;
        if (result == 0)
            assert_job_done(&before, &after);
        else
            ck_assert_msg(result == TCHOL_ERR_MEMORY && same_operands(&before, &after), "%s: returned %d, or wrote",
                          job_text(&before), result);
        free_job(&before), free_job(&after);
    }
    ck_assert_int_gt(refused, 0);
}
END_TEST

/* False if that argument has no such bad value. `huge` sizes have offsets that overflow. */
static bool spoil_size_or_pointer(job *j, char argument, bool huge) {
    const int64_t bad = huge ? INT64_MAX / 2 : -1;
    switch (argument) {
    case 'n': j->a.n = j->routine == INSERT ? bad + j->b.cols : bad; return true;
    case 'P': j->p = huge ? j->a.n + 1 - (j->routine == INSERT ? j->b.cols : 0) : -1; return true;
    case 'k': j->a.n += j->routine == INSERT ? bad - j->b.cols : 0, j->b.cols = bad; return true;
    case 'A': j->a.ld = huge ? bad : 2; return true;
    case 'B': j->b.ld = huge ? bad : 2; return true;
    case 'a': j->a.data = NULL; return true;
    case 'b': j->b.data = NULL; return true;
    default: return false;
    }
}

START_TEST(bad_sizes_and_null_pointers_are_refused) {
    for (routine r = PBTRF; r < ROUTINES; r++)
        for (int trial = 0; trial < 2 * FORMS; trial++) {
            const job before = new_job(r, forms[trial % FORMS], 7, 3, 3), after = copy_job(&before);
            for (int i = 0; descriptions[r].arguments[i]; i++) {
                job bad = after;
                const char argument = descriptions[r].arguments[i];
                const bool fits_a_band =
                    descriptions[r].storage == BAND && argument == 'n'; /* so either may be blamed */
                if (spoil_size_or_pointer(&bad, argument, trial >= FORMS && !fits_a_band)) assert_returns(&bad, -i - 2);
            }
            ck_assert(same_operands(&before, &after));
            free_job(&before), free_job(&after);
        }
}
END_TEST

REGISTER {
    add_test(SUITE("faults"), the_first_bad_pivot_is_named, "", true);
    add_test(SUITE("faults"), small_integer_factors_are_exact, "", true);
    add_test(SUITE("faults"), extreme_scales, "", true);
    add_test(SUITE("faults"), triangles_of_extreme_scale, "", true);
    add_test(SUITE("faults"), a_zero_on_the_diagonal_changes_nothing, "", true);
    add_test(SUITE("faults"), a_failed_insert_leaves_the_factor, "", true);
    add_test(SUITE("faults"), failed_allocation_writes_nothing, "", true);
    add_test(SUITE("faults"), bad_sizes_and_null_pointers_are_refused, "", false);
}
