/* potrf on threads, and called from threads. */
#include "matrix.h"

#include <fenv.h>

static void assert_same_on_any_team(const matrix *a, int info) {
    static const int teams[] = {1, 2, 3, 8};
    matrix first = {0};
    for (int t = 0; t < COUNT(teams); t++) {
        const matrix l = copy_of(a);
        tchol_set_num_threads(teams[t]);
        watch_verbose();
        const int result = potrf(&l);
        const long team = verbose_value("threads="); /* few large tiles have no work for eight */
        ck_assert(team == teams[t] || (team > 3 && team < teams[t] && tchol_get_tile() == 0));
        ck_assert_int_eq(result, info);
        if (t == 0) first = l;
        ck_assert(same_bits(&first, &l));
        if (t > 0) free(l.data);
    }
    free(first.data);
}

START_TEST(bits_do_not_depend_on_threads) {
    for (int f = 0; f < 2; f++) {
        const matrix a = random_definite(forms[f], f ? 500 : 1000, 0);
        tchol_set_tile(f ? 37 : 0);
        assert_same_on_any_team(&a, 0);
        set(&a, 400, 400, -1);
        if (f) assert_same_on_any_team(&a, 401);
        free(a.data);
    }
}
END_TEST

START_TEST(workers_round_as_the_caller_does) {
    const matrix a = random_definite(forms[0], 480, 0), nearest = copy_of(&a), upward = copy_of(&a);
    tchol_set_tile(48);
    tchol_set_num_threads(8);
    ck_assert_int_eq(potrf(&nearest), 0);
    fesetround(FE_UPWARD);
    assert_same_on_any_team(&a, 0);
    ck_assert_int_eq(potrf(&upward), 0);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    ck_assert(!same_bits(&nearest, &upward));
    ck_assert_int_eq(potrf(&a), 0); /* the workers have their own mode back */
    ck_assert(same_bits(&nearest, &a));
    free(a.data), free(nearest.data), free(upward.data);
}
END_TEST

/* Programs that trap on these flags must be able to call us, even with an indefinite matrix. */
START_TEST(no_spurious_exceptions) {
    tchol_set_num_threads(1);
    for (int n = 1; n <= 40; n++) {
        const matrix a = random_definite(forms[n % FORMS], n, 1);
        if (n % 3 == 0) set(&a, n / 2, n / 2, n % 2 ? 0 : -1);
        feclearexcept(FE_ALL_EXCEPT);
        ck_assert_int_eq(potrf(&a), n % 3 ? 0 : n / 2 + 1);
        ck_assert_int_eq(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
        free(a.data);
    }
}
END_TEST

static bool factors_exactly(int64_t n) {
    const matrix l = min_matrix(forms[n % FORMS], n, 1);
    const bool exact = potrf(&l) == 0 && is_all(&l, n, 1);
    free(l.data);
    return exact;
}

static void *caller(void *kernels) {
    static _Atomic int started;
    tchol_set_kernels(*(tchol_kernels *)kernels);
    tchol_set_num_threads(2);
    return factors_exactly(300 + started++ % 8) ? NULL : "wrong";
}

START_TEST(many_callers) {
    tchol_kernels kernels = tchol_get_kernels();
    ck_assert_int_eq(failures_on_threads(8, caller, &kernels), 0);
}
END_TEST

static bool factors_on_three_threads(void) {
    watch_verbose();
    const bool exact = factors_exactly(1000);
    return verbose_value("threads=") == 3 && exact;
}

START_TEST(forked_child_has_threads_too) {
    tchol_set_num_threads(3);
    ck_assert(factors_on_three_threads());
    assert_in_child(factors_on_three_threads);
    ck_assert(factors_on_three_threads());
}
END_TEST

REGISTER {
    add_test(SUITE("threads"), bits_do_not_depend_on_threads, "slow", true);
    add_test(SUITE("threads"), workers_round_as_the_caller_does, "slow threads", true);
    add_test(SUITE("threads"), no_spurious_exceptions, "", true);
    add_test(SUITE("threads"), many_callers, "slow threads", true);
    add_test(SUITE("threads"), forked_child_has_threads_too, "slow process", true);
}
