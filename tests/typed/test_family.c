/* The results of the band, packed, RFP, triangular, partial, signed, Gram and insert routines. */
#include "job.h"

/* Only a triangular matrix has a use for them. Insert's are in X. */
static void spoil_imaginary_diagonal(const job *j) {
    if (!IS_COMPLEX || is_triangular(j->routine)) return;
    const bool in_x = j->routine == INSERT;
    for (int64_t i = 0; i < (in_x ? j->b.cols : j->a.n); i++)
        ((real *)(in_x ? place(&j->b, j->p + i, i) : stored_place(&j->a, i, i)))[PARTS - 1] = i % 2 ? NAN : 7;
}

static void check(job before) {
    if (random_int(0, 1)) spoil_imaginary_diagonal(&before);
    job after = copy_job(&before);
    shuffle_options((int)before.a.n);
    const int result = run_job(&after);
    ck_assert_msg(result == 0, "%s: returned %d", job_text(&before), result);
    assert_job_done(&before, &after);
    free_job(&before), free_job(&after);
}

START_TEST(small_orders) {
    for (routine r = PBTRF; r < ROUTINES; r++)
        for (int trial = 0; trial < 40; trial++)
            check(random_job(r, trial < 12 ? trial / 2 : random_int(6, trial < 36 ? 34 : 90)));
}
END_TEST

START_TEST(larger_orders) {
    for (int i = 0; i < _i; i++) uniform(); /* so that each kernel set meets other shapes */
    for (routine r = PPTRF; r < ROUTINES; r++) {
        const int n = random_int(91, 280);
        check(new_job(r, forms[(r + _i + PARTS) % FORMS], n, 0, random_int(1, random_int(0, 1) ? 4 : n)));
    }
}
END_TEST

START_TEST(bands_of_each_width) {
    static const int widths[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16, 17, 24, 33, 63, 64, 65, 199};
    for (int w = 0; w < COUNT(widths); w++)
        for (int f = 0; f < FORMS; f++) {
            const int kd = widths[w], n = kd + random_int(1, 70);
            if (kd > 60 && f != (w + _i) % FORMS) continue;
            check(new_job(PBSV, forms[f], n + kd, kd, random_int(0, 1) ? 1 : random_int(2, 40)));
            check(new_job(PBTRF + f % 2, forms[(f + w) % FORMS], n, kd, 1));
        }
}
END_TEST

/* The columns of a row-major B go through a ring as long as the band is wide, or for packed storage through a copy. */
START_TEST(a_few_strided_columns) {
    for (int trial = 0; trial < 24; trial++) {
        const int kd = trial < 10 ? 7 + trial : random_int(17, 50), n = kd + random_int(1, 4 * kd);
        const job before = new_job(trial % 6 ? PBTRS : PPTRS, forms[2 + trial % 2], n, kd, random_int(2, 4));
        job after = copy_job(&before);
        ck_assert_int_eq(run_job(&after), 0);
        assert_job_done(&before, &after);
        free_job(&before), free_job(&after);
    }
}
END_TEST

START_TEST(insert_then_delete_round_trips) {
    for (int trial = 0; trial < 12; trial++) {
        const int n = random_int(1, trial ? 60 : 200);
        const job before = random_job(INSERT, n);
        job after = copy_job(&before);
        const stored *l = &after.a;
        ck_assert_int_eq(run_job(&after), 0);
        ck_assert_int_eq(PUBLIC(delete)(l->layout, l->uplo, n, after.p, after.b.cols, l->data, l->ld), 0);
        for (int64_t i = n - after.b.cols; i < n; i++)
            for (int64_t j = 0; j <= i; j++) memset(stored_place(l, i, j), 0xff, sizeof(scalar));
        assert_jobs_agree(&before, &after);
        free_job(&before), free_job(&after);
    }
}
END_TEST

/* Solves skip what is empty, in L or in B. */
START_TEST(solves_with_empty_tiles) {
    for (int trial = 0; trial < 6; trial++) {
        const int n = random_int(100, 230), block = trial % 3 ? random_int(20, 70) : n;
        const matrix a = random_definite(forms[(trial + _i) % FORMS], n, 1), b = random_columns(a.layout, n, n, 0);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                if (j < i / block * block) set(&a, i, j, 0);
                if (trial % 3 < 2) set(&b, i, j, trial < 3 ? i == j : i + j == n - 1);
            }
        tchol_set_tile(trial % 2 ? 0 : random_int(8, 50));
        tchol_set_num_threads(random_int(1, 4));
        const matrix l = factor_of(&a), x = copy_of(&b);
        ck_assert_int_eq(PUBLIC(potrs)(a.layout, a.uplo, n, n, l.data, l.ld, x.data, x.ld), 0);
        assert_product(&a, true, &x, &b);
        free(a.data), free(b.data), free(l.data), free(x.data);
    }
}
END_TEST

static void assert_team_changes_no_bit(routine r, int n, int kd, int k, int tile) {
    job alone = new_job(r, forms[random_int(0, FORMS - 1)], n, kd, k), team = copy_job(&alone);
    if (r == PARTIAL) alone.p = team.p = n / 2 + 7;
    tchol_set_tile(tile);
    tchol_set_num_threads(1);
    ck_assert_int_eq(run_job(&alone), 0);
    tchol_set_num_threads(random_int(3, 16));
    tasks_are_delayed = true;
    largest_team = 0;
    ck_assert_int_eq(run_job(&team), 0);
    tasks_are_delayed = false;
    ck_assert_msg(same_operands(&alone, &team), "%s: the bits differ", job_text(&team));
    const bool may_stay_alone = descriptions[r].storage == BAND || r == INSERT;
    ck_assert_msg(largest_team > 1 || may_stay_alone, "%s: had no team", job_text(&team));
    free_job(&alone), free_job(&team);
}

START_TEST(bits_are_one_threads) {
    for (routine r = PBTRF; r < ROUTINES; r++) {
        const int n = descriptions[r].storage == BAND ? 800 : random_int(520, 540);
        assert_team_changes_no_bit(r, n, 400, 150, (r + _i) % 2 ? 0 : random_int(50, 110));
    }
}
END_TEST

REGISTER {
    const bool is_d = IS_DOUBLE && !IS_COMPLEX;
    add_test(SUITE("family"), small_orders, "", true);
    add_test(SUITE("family"), larger_orders, "slow", true);
    add_test(SUITE("family"), bands_of_each_width, "", true);
    add_test(SUITE("family"), a_few_strided_columns, "", true);
    add_test(SUITE("family"), insert_then_delete_round_trips, "", true);
    add_test(SUITE("family"), solves_with_empty_tiles, "slow", true);
    add_test(SUITE("family"), bits_are_one_threads, is_d ? "slow threads" : "slow large", is_d);
}
