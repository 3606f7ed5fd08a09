/* tchol-bench: its options, its checks and its Matrix Market reader. Nothing here depends on a time. */
#include "harness.h"

#define BENCH "\"$BUILD/tchol-bench\" --rounds 1 --time 0 "
#define BANNER "%%MatrixMarket matrix "

static const command_result *bench_file(const char *contents) {
    return run_command(BENCH "--peer none --matrix %s", scratch_file("matrix.mtx", contents));
}

/* Each file holds [4 2 0; 2 5 4; 0 4 4], or a complex twin: singular only if every entry is read right. */
START_TEST(spellings_of_one_matrix) {
    static const char *const files[] = {
        BANNER "coordinate real symmetric\n3 3 5\n1 1 4\n2 1 2\n2 2 5\n3 2 4\n3 3 4\n",
        BANNER "coordinate integer symmetric\r\n% note\r\n\r\n3 3 5\r\n1 1 4\r\n1 2 2\r\n2 2 5\r\n2 3 4\r\n3 3 4",
        "\xef\xbb\xbf\n%%MATRIXMARKET  Matrix\tARRAY Real General \r 3 3\r4\r2\r0\r2\r5\r4\r0\r4\r4\r\r",
        BANNER "array real symmetric\n3 3\n+4.\n0.2D1\n0\n\n% why not here\n5e0\n  4 \n.4d+01\n",
        BANNER "coordinate real general\n3 3 7\n3 3 4\n1 2 2\n2 1 2\n2 2 5\n3 2 4\n2 3 4\n1 1 4\n",
        BANNER "coordinate real symmetric\n3 3 6\n1 1 4\n2 1 2\n1 2 2\n2 2 5\n3 2 4\n3 3 4\n",
        BANNER "coordinate complex hermitian\n3 3 5\n1 1 4 0\n2 1 0 2\n2 2 5 0\n2 3 0 4\n3 3 4 0\n"};
    for (int i = 0; i < COUNT(files); i++) {
        const command_result *r = bench_file(files[i]);
        assert_contains(r->output, "info 3   residual 0.0e+00");
        ck_assert_int_eq(r->status, 0);
    }
}
END_TEST

START_TEST(bad_files_name_the_cause) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"1,2\n3,4\n", "line 1: expected the banner"},
        {BANNER "coordinate pattern symmetric\n", "line 1: a pattern matrix"},
        {BANNER "coordinate real skew-symmetric\n", "unsymmetric"},
        {BANNER "coordinate quaternion general\n", "unknown field 'quaternion'"},
        {BANNER "coordinate real general\n2 2\n", "line 2: expected the size line"},
        {BANNER "array real general\n2 3\n", "line 2: the matrix is not square"},
        {BANNER "array real general\n9000000 9000000\n", "line 2: the matrix is too large"},
        {BANNER "coordinate real general\n2 2 1\n%\n3 1 1\n", "line 4: the row 3 is outside 1 to 2"},
        {BANNER "coordinate real general\n2 2 1\n0 0 1\n", "line 3: the row 0 is outside"},
        {BANNER "coordinate real general\n2 2 1\n1 1 1,5\n", "line 3: the value '1,5'"},
        {BANNER "coordinate real general\n2 2 1\n1 1 nan\n", "not a finite number"},
        {BANNER "coordinate real general\n2 2 1\n1 1 1 1\n", "line 3: an entry of this matrix is 3 numbers"},
        {BANNER "coordinate real general\n2 2 2\n1 1 1\n", "ends after 1 of 2 entries"},
        {BANNER "coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: more entries than the 1"},
        {BANNER "coordinate real general\n2 2 2\n1 1 1\n1 1 1\n", "line 4: entry (1, 1) is listed more than once"},
        {BANNER "coordinate real general\n2 2 1\n1 2 1\n", "line 3: the matrix is unsymmetric: entry (1, 2)"},
        {BANNER "array real general\n2 2\n1\n2\n3\n4\n", "line 5: the matrix is unsymmetric"},
        {BANNER "array complex symmetric\n2 2\n1 0\n2 1\n3 0\n", "line 4: the matrix is not Hermitian"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const command_result *r = bench_file(cases[i][0]);
        assert_contains(r->output, cases[i][1]);
        ck_assert_int_eq(r->status, 1);
    }
}
END_TEST

START_TEST(bad_options_name_the_cause) {
    static const char *const cases[][2] = {{"-n 0", "--sizes: '0'"},
                                           {"-n 1000000", "too large"},
                                           {"-p q", "--precision: 'q'"},
                                           {"-r getrf", "--routine: 'getrf'"},
                                           {"--peer /no/such.so", "cannot use /no/such.so"},
                                           {"-m /no/such.mtx", "No such file"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const command_result *r = run_command(BENCH "%s", cases[i][0]);
        assert_contains(r->output, cases[i][1]);
        ck_assert_int_eq(r->status, 1);
    }
    assert_contains(run_command(BENCH "--help")->output, "--peer LIBRARY");
}
END_TEST

START_TEST(csv_keeps_text_as_text) {
    const command_result *r =
        run_command(BENCH "-p s,z -f U,rowU -n 9:33:24 -t 2 --peer '+a\"b=libopenblas.so.0' -o -");
    ck_assert_int_eq(r->status, 0);
    assert_contains(r->output, "\npotrf,s,U,9,1,9,2,warm,\"tchol\",");
    assert_contains(r->output, "\npotrf,z,rowU,33,1,33,2,warm,\"'+a\"\"b\",");
    ck_assert_ptr_null(strstr(r->output, "WRONG"));
}
END_TEST

START_TEST(a_wrong_library_is_caught) {
    const char *source = scratch_file("idle.c", "void dpotrf_(void) {}\nvoid spotrf_(void) { __builtin_trap(); }\n");
    const char *library = scratch_file("idle.so", NULL);
    ck_assert_int_eq(run_command("cc -shared -fPIC %s -o %s", source, library)->status, 0);
    const command_result *r = run_command(BENCH "-n 20 -p s,d --library %s", library);
    assert_contains(r->output, "CRASHED");
    assert_contains(r->output, "WRONG");
    ck_assert_int_eq(r->status, 1);
}
END_TEST

/* This runs every routine through the benchmark's own checks. */
START_TEST(sweep_checks_and_ranks) {
    const command_result *r = run_command(BENCH "--sweep 120 -n 40");
    assert_contains(r->output, "are below 1. The worst:");
    ck_assert_msg(r->status == 0 && !strstr(r->output, "WRONG"), "%.1500s", r->output);
}
END_TEST

START_TEST(demo_runs) {
    const command_result *r = run_command(BENCH "--demo -n 200");
    assert_contains(r->output, "Gaussian-process covariance matrix, n = 200");
    assert_contains(r->output, "times as fast");
    ck_assert_int_eq(r->status, 0);
}
END_TEST

REGISTER {
    add_test("bench", spellings_of_one_matrix, "process", false);
    add_test("bench", bad_files_name_the_cause, "process", false);
    add_test("bench", bad_options_name_the_cause, "process", false);
    add_test("bench", csv_keeps_text_as_text, "process", false);
    add_test("bench", a_wrong_library_is_caught, "process", false);
    add_test("bench", sweep_checks_and_ranks, "process", false);
    add_test("bench", demo_runs, "process", false);
}
