/* tchol-bench: its options, its checks and its Matrix Market reader. Nothing here depends on a time. */
#include "harness.h"

#define BENCH "\"$BUILD/tchol-bench\" --rounds 1 --time 0 "
#define BANNER "%%MatrixMarket matrix "

static const command_result *bench_file(const char *contents) {
    return run_command(BENCH "--peer none --matrix %s", scratch_file("matrix.mtx", contents));
}

static const char *build_library(const char *code) {
    const char *source = scratch_file("library.c", code), *library = scratch_file("library.so", NULL);
    ck_assert_int_eq(run_command("cc -shared -fPIC %s -o %s", source, library)->status, 0);
    return library;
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
        BANNER "array unsigned-integer symmetric\n3 3\n4\n2\n0\n5\n4\n4\n",
        BANNER "coordinate complex hermitian\n3 3 5\n1 1 4 0\n2 1 0 2\n2 2 5 0\n2 3 0 4\n3 3 4 0\n"};
    for (int i = 0; i < COUNT(files); i++) {
        const command_result *r = bench_file(files[i]);
        assert_contains(r->output, "info 3   residual 0.0e+00");
        ck_assert_int_eq(r->status, 0);
    }
}
END_TEST

/* [4 2; 2 1], singular only as the mean of the two entries. The smaller comes first, and then second. */
START_TEST(rounding_is_not_asymmetry) {
    static const char *const files[] = {
        BANNER "array real general\n2 2\n4\n0x1.fffffep0\n0x1.000001p1\n1\n",
        BANNER "array real general\n2 2\n4\n0x1.000001p1\n0x1.fffffep0\n1\n",
        BANNER "array real general\n2 2\n0x4p600\n0x1.fffffep0\n0x1.000001p1\n0x1p-600\n",
        BANNER "array complex general\n2 2\n4 1e-7\n1e-8 0x1.fffffep0\n-1e-8 -0x1.000001p1\n1 -1e-17\n",
        BANNER "array complex symmetric\n2 2\n4 0\n2 1e-7\n1 0\n"};
    for (int i = 0; i < COUNT(files); i++) assert_contains(bench_file(files[i])->output, "info 2   residual 0.0e+00");

    static const char *const definite[] = {BANNER "array real general\n2 2\n1\n0.3\n0.30000000000000004\n1\n",
                                           BANNER "array real general\n2 2\n1\n1e-17\n-3e-17\n1\n",
                                           BANNER "coordinate real general\n2 2 3\n1 2 1e-17\n1 1 1\n2 2 1\n",
                                           BANNER "array real general\n2 2\n1e300\n1e290\n0\n1e300\n"};
    for (int i = 0; i < COUNT(definite); i++) assert_contains(bench_file(definite[i])->output, "info 0 ");
    assert_contains(bench_file(BANNER "array real general\n2 2\n0\n0.3\n0.30000000000000004\n0\n")->output, "info 1 ");
}
END_TEST

/* Runs the gzipped file through a filter first. */
static const command_result *bench_gzipped(const char *contents, const char *filter) {
    const char *plain = scratch_file("matrix.mtx", contents);
    return run_command("gzip <%s | %s >%s.gz && " BENCH "--peer none --matrix %s.gz", plain, filter, plain, plain);
}

START_TEST(gzipped_files_are_read) {
    const char *good = BANNER "array real symmetric\r3 3\r4\r2\r0\r5\r4\r4\r",
               *bad = BANNER "array real general\n2 3\n";
    const char *spoil_checksum = "(head -c -8; printf 12345678)";
    assert_contains(bench_gzipped(good, "cat")->output, "info 3   residual 0.0e+00");
    assert_contains(bench_gzipped(bad, "cat")->output, "line 2: the matrix is not square");
    assert_contains(bench_gzipped(good, "head -c 40")->output, "the compressed file is cut short");
    assert_contains(bench_gzipped(good, "head -c -4")->output, "the compressed file is cut short");
    assert_contains(bench_gzipped(good, spoil_checksum)->output, "the compressed file is corrupt");

    static char long_and_bad[1 << 17]; /* its bad line comes long before its checksum */
    snprintf(long_and_bad, sizeof long_and_bad, "%s%*s", bad, 100000, "");
    assert_contains(bench_gzipped(long_and_bad, spoil_checksum)->output, "the compressed file is corrupt");
}
END_TEST

static void assert_out_of_memory(const command_result *r) {
    assert_contains(r->output, "memory ran out");
    ck_assert_msg(!strstr(r->output, "CRASHED") && !strstr(r->output, "WRONG"), "%.1500s", r->output);
    ck_assert_int_eq(r->status, 1);
}

START_TEST(a_library_without_memory_says_so) {
    const char *library = build_library("int tchol_dpotrf(void) { return " QUOTE(
        TCHOL_ERR_MEMORY) "; }\n"
                          "int tchol_dpotrs(void) { return 0; }\n"
                          "int tchol_get_kernels(void) { return 0; }\n"
                          "const char *tchol_kernels_name(void) { return \"none\"; }\n");
    assert_out_of_memory(run_command(BENCH "-n 20 --peer none --library %s", library));
    assert_out_of_memory(run_command(BENCH "-n 20 -r potrs --peer none --library %s", library));
}
END_TEST

#ifndef SANITIZED /* whose shadow memory fits under no limit */
START_TEST(a_memory_limit_is_named) {
    const char *large = scratch_file("large.mtx", BANNER "coordinate real symmetric\n4000 4000 1\n1 1 1\n");
    assert_out_of_memory(run_command("ulimit -v 100000; " BENCH "--peer none -m %s", large));
    assert_out_of_memory(run_command("ulimit -v 20000; " BENCH "-n 20"));             /* OpenBLAS's code */
    assert_out_of_memory(run_command("ulimit -v 120000; timeout 20 " BENCH "-n 20")); /* its buffer */
    assert_out_of_memory(run_command("ulimit -v 20000; (echo '%s'; echo 2000 2000; yes 1) | " BENCH "-m /dev/stdin",
                                     BANNER "array real general"));
}
END_TEST
#endif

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
        {BANNER "array real general\n2 2\n1\n0.3\n0.300001\n1\n", "line 5: the matrix is unsymmetric"},
        {BANNER "array real general\n2 2\n1e-20\n1e-21\n2e-21\n1e-20\n", "line 5: the matrix is unsymmetric"},
        {BANNER "array real general\n2 2\n1\n1e308\n-1e308\n1\n", "line 5: the matrix is unsymmetric"},
        {BANNER "array complex hermitian\n1 1\n1e-20 1e-25\n", "line 3: the matrix is not Hermitian"},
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
                                           {"--demo -r pbtrf", "the band routines go with neither"},
                                           {"-p q", "--precision: 'q'"},
                                           {"-r getrf", "--routine: 'getrf'"},
                                           {"--peer /no/such.so", "cannot use /no/such.so"},
                                           {"--loop -t 2", "--loop does not go with --threads"},
                                           {"--loop --peer none", "--loop needs a peer"},
                                           {"--loop -n 1000000", "too large"},
                                           {"--programs busy", "--programs goes with --loop"},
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
    const char *library = build_library("void dpotrf_(void) {}\nvoid spotrf_(void) { __builtin_trap(); }\n");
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

#define IN_LAPACK "pbtrf,pbtrs,pbsv,pptrf,pptrs,ppsv,pptri,pftrf,pftrs,pftri,trtrs,trtri"

START_TEST(every_storage_is_checked) {
    static const char *const runs[] = {
        "-f L,rowU -p z -r " IN_LAPACK ",potrf_gram,potrf_partial,potrf_signed,potrs_signed,insert",
        "-f U,rowL -p s,c --transposed --pad 3 -r " IN_LAPACK,
        "-f L,U --library \"$BUILD/libtchol_lapack.so\" -r " IN_LAPACK, "--pattern identity -r potrs"};
    for (int i = 0; i < COUNT(runs); i++) {
        const command_result *r = run_command(BENCH "-n 20,21 -k 3 --kd 0,5,30 %s", runs[i]);
        ck_assert_msg(r->status == 0 && !strstr(r->output, "WRONG") && !strstr(r->output, "CRASHED"), "%.1500s",
                      r->output);
        ck_assert_msg(!strstr(r->output, "                          -"), "tchol lacks one: %.1500s", r->output);
    }
}
END_TEST

START_TEST(idle_routines_are_caught) {
    const char *source = scratch_file("idle.c", "int tchol_get_kernels(void) { return 0; }\n"
                                                "const char *tchol_kernels_name(void) { return \"none\"; }\n"
                                                "int idle(void) { return 0; }\n");
    const char *library = scratch_file("idle.so", NULL);
    const char *names = IN_LAPACK ",potrf_gram,potrf_partial,potrf_signed,potrs_signed,insert";
    const command_result *r = run_command("cc -shared -fPIC %s -o %s $(echo %s,potrf,delete | tr , '\\n' | sed "
                                          "'s/.*/-Wl,--defsym=tchol_d&=idle/') && " BENCH
                                          "-n 20 --peer none --library %s -r %s | grep -c WRONG",
                                          source, library, names, library, names);
    ck_assert_str_eq(r->output, "17\n");
}
END_TEST

START_TEST(loop_runs_each_program) {
    const command_result *r =
        run_command("TCHOL_VERBOSE=1 " BENCH "--loop -n 33 --peer one=libopenblas.so.0 --peer two=libopenblas.so.0");
    static const char *const parts[] = {"\nblas       one ",  "\nblas       two ",  "\nopenmp     one ",
                                        "\nbound      one ",  "\neach-core  one ",  "\nbusy       one ",
                                        "tchol: dpotrf n=33", "tchol: dpotrs n=33", "tchol: dpotri n=33"};
    for (int i = 0; i < COUNT(parts); i++) assert_contains(r->output, parts[i]);
    ck_assert_msg(r->status == 0, "%.1500s", r->output);
}
END_TEST

/* Each routine in turn does nothing, and the other two are OpenBLAS's. */
START_TEST(loop_checks_its_preload) {
    static const char *const idle[] = {"dpotrf_", "dpotrs_", "dpotri_"};
    for (int i = 0; i < COUNT(idle); i++) {
        const char *source = scratch_file("idle.c", "void IDLE(void) {}\n"), *library = scratch_file("idle.so", NULL);
        const command_result *r =
            run_command("cc -shared -fPIC -DIDLE=%s %s -Wl,--no-as-needed -lopenblas -o %s && " BENCH
                        "--loop -n 20 --programs blas --library %s",
                        idle[i], source, library, library);
        assert_contains(r->output, "WRONG");
        ck_assert_int_eq(r->status, 1);
    }
    const command_result *r = run_command(BENCH "--loop -n 20 --library \"$BUILD/libtchol.so\"");
    assert_contains(r->output, "the loop's dpotrf_ is not that of");
    ck_assert_int_eq(r->status, 1);
}
END_TEST

START_TEST(demo_runs) {
    const command_result *r = run_command(BENCH "--demo -n 200");
    assert_contains(r->output, "Gaussian-process covariance matrix, n = 200");
    assert_contains(r->output, "times as fast");
    ck_assert_int_eq(r->status, 0);
}
END_TEST

START_TEST(model_runs_and_checks) {
    const command_result *r =
        run_command("\"$BUILD/tchol-bench\" --model -r potrf,potri,potrs,update,pstrf -n 260 -t 8");
    ck_assert_msg(r->status == 0, "%.1500s", r->output);
    assert_contains(r->output, "dpotrf n=260 k=1 cores=8: speed-up ");
    assert_contains(r->output, "dpstrf n=260 k=1 cores=8: speed-up ");
    assert_contains(r->output, "matrix moved 1");
    assert_contains(run_command("\"$BUILD/tchol-bench\" --model -p z")->output, "does not go with --precision");
}
END_TEST

REGISTER {
    add_test("bench", model_runs_and_checks, "process", false);
    add_test("bench", spellings_of_one_matrix, "process", false);
    add_test("bench", rounding_is_not_asymmetry, "process", false);
    add_test("bench", gzipped_files_are_read, "process", false);
    add_test("bench", a_library_without_memory_says_so, "process", false);
#ifndef SANITIZED
    add_test("bench", a_memory_limit_is_named, "process", false);
#endif
    add_test("bench", bad_files_name_the_cause, "process", false);
    add_test("bench", bad_options_name_the_cause, "process", false);
    add_test("bench", csv_keeps_text_as_text, "process", false);
    add_test("bench", a_wrong_library_is_caught, "process", false);
    add_test("bench", sweep_checks_and_ranks, "process", false);
    add_test("bench", every_storage_is_checked, "process", false);
    add_test("bench", idle_routines_are_caught, "process", false);
    add_test("bench", loop_runs_each_program, "process", false);
    add_test("bench", loop_checks_its_preload, "process", false);
    add_test("bench", demo_runs, "process", false);
}
