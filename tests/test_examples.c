/* The programs in docs/examples print what the docs say. */
#include "harness.h"

static void assert_prints(const char *example, const char *expected) {
    const command_result *r = run_command("\"$BUILD/examples/%s\"", example);
    assert_contains(r->output, expected);
    ck_assert_int_eq(r->status, 0);
}

START_TEST(examples_run) {
    assert_prints("factor", "   2\n   6   1\n  -8   5   3\n");
    assert_prints("hermitian", "U = (2,0) (1,-1); (2,0)\nthen: the matrix is not positive definite (minor 2)\n");
    assert_prints("likelihood", "the likeliest length scale is 0.4\n");
    assert_prints("kalman", "position 105 +- 0.1, velocity 2.0\n");
    assert_prints("window", "; every forecast was within 0.001\n");
    assert_prints("spline", "100000 points: the error falls from 0.35 to 0.02\n");
    assert_prints("interior", "weights: 0.3077 0.3846 0.3077 0.0000\n"); /* 4, 5, 4 and 0 thirteenths */
    assert_prints("samples", "sample covariance:\n  4.0\n  1.2  1.0\n -0.6  0.3  2.0\n");
}
END_TEST

START_TEST(only_public_names_are_exported) {
    const char *others = "| awk 'NF == 3 && $3 !~ /^tchol_/'";
    ck_assert_str_eq(run_command("nm -D --defined-only \"$BUILD/libtchol.so\" %s", others)->output, "");
    ck_assert_str_eq(run_command("nm -g --defined-only \"$BUILD/libtchol.a\" %s", others)->output, "");
}
END_TEST

REGISTER {
    add_test("examples", examples_run, "process", false);
    add_test("examples", only_public_names_are_exported, "process", false);
}
