/* Options, from calls and from the environment. */
#include "harness.h"

#include <pthread.h>

START_TEST(bad_values_are_refused) {
    tchol_set_num_threads(3), tchol_set_tile(7);
    const tchol_kernels kernels = tchol_get_kernels();
    ck_assert_int_eq(tchol_set_num_threads(-1), -1);
    ck_assert_int_eq(tchol_set_num_threads(TCHOL_MAX_THREADS + 1), -1);
    ck_assert_int_eq(tchol_set_tile(-1), -1);
    ck_assert_int_eq(tchol_set_kernels((tchol_kernels)99), -1);
    ck_assert_int_eq(tchol_set_verbose(2), -1);
    ck_assert_int_eq(tchol_set_trace(scratch_file("no/such/folder", NULL)), -1);
    ck_assert(tchol_get_num_threads() == 3 && tchol_get_tile() == 7 && tchol_get_kernels() == kernels);
    ck_assert(tchol_set_kernels(TCHOL_KERNELS_NEON) != 0 || tchol_set_kernels(TCHOL_KERNELS_AVX2) != 0);
}
END_TEST

static void *swap_tile(void *tile) {
    *(int64_t *)tile = tchol_get_tile();
    tchol_set_tile(99);
    return NULL;
}

START_TEST(setters_affect_one_thread) {
    const int64_t initial = tchol_get_tile();
    tchol_set_tile(initial + 7);
    pthread_t other;
    int64_t theirs = -1;
    pthread_create(&other, NULL, swap_tile, &theirs);
    pthread_join(other, NULL);
    ck_assert_int_eq(theirs, initial);
    ck_assert_int_eq(tchol_get_tile(), initial + 7);
    tchol_reset_options();
    ck_assert_int_eq(tchol_get_tile(), initial);
}
END_TEST

START_TEST(only_verbose_prints) {
    double a[] = {4, 2, 2, -5};
    capture_stderr();
    tchol_dpotrf(TCHOL_COL_MAJOR, 'L', 2, a, 2);
    tchol_dpotrf(TCHOL_COL_MAJOR, '?', 2, a, 2);
    ck_assert_str_eq(captured_stderr(), "");

    char expected[100];
    snprintf(expected, sizeof expected, "tchol: dpotrf n=2 kernels=%s tile=1 threads=1 time=0.",
             tchol_kernels_name(tchol_get_kernels()));
    tchol_set_verbose(1), tchol_set_tile(1);
    capture_stderr();
    tchol_dpotrf(TCHOL_COL_MAJOR, 'L', 2, a, 2);
    assert_contains(captured_stderr(), expected);
}
END_TEST

START_TEST(results_have_words) {
    assert_contains(tchol_strerror(0), "success");
    assert_contains(tchol_strerror(3), "not positive definite");
    assert_contains(tchol_strerror(-5), "argument 5");
    assert_contains(tchol_strerror(TCHOL_ERR_MEMORY), "memory");
    assert_contains(tchol_strerror(TCHOL_ERR_DEVICE), "GPU");
    assert_contains(tchol_strerror(INT32_MIN), "unknown");
    ck_assert_str_eq(tchol_version(), TCHOL_VERSION);
}
END_TEST

static const char *example_with(const char *variables) {
    const command_result *r = run_command("%s \"$BUILD/examples/factor\"", variables);
    ck_assert_int_eq(r->status, 0);
    return r->output;
}

START_TEST(environment_is_read) {
    assert_contains(example_with("TCHOL_VERBOSE=1 TCHOL_TILE=' 2\r' TCHOL_KERNELS=' OpenBLAS '"),
                    "kernels=openblas tile=2");
    ck_assert_ptr_null(
        strstr(example_with("TCHOL_VERBOSE=0 TCHOL_TILE= TCHOL_KERNELS=auto TCHOL_DEVICE=Auto TCHOL_DEVICE_MEMORY=2gb"),
               "tchol:"));
    char variable[300];
    snprintf(variable, sizeof variable, "TCHOL_TRACE=%s", scratch_file("environment.json", NULL));
    example_with(variable);
    assert_contains(run_command("cat %s", strchr(variable, '=') + 1)->output, "\"name\":\"potrf\"");
}
END_TEST

START_TEST(bad_environment_gets_one_line) {
    static const char *const cases[][2] = {{"TCHOL_NUM_THREADS=0", "1 to 4096"},
                                           {"TCHOL_NUM_THREADS=two", "1 to 4096"},
                                           {"TCHOL_TILE=-3", "from 1 up"},
                                           {"TCHOL_TILE=99999999999999999999", "from 1 up"},
                                           {"TCHOL_TILE=8x", "from 1 up"},
                                           {"TCHOL_VERBOSE=yes", "0 or 1"},
                                           {"TCHOL_KERNELS=sse", "auto, openblas"},
                                           {"TCHOL_TRACE=/no/such/folder/t", "can be written"},
                                           {"TCHOL_DEVICE=opencl", "cpu, auto, cuda"},
                                           {"TCHOL_MATH=quick", "classic, fast"},
                                           {"TCHOL_SCHEDULE=1", "paper, plain"},
                                           {"TCHOL_DEVICE_MEMORY=1.5G", "K, M, G"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const char *output = example_with(cases[i][0]);
        assert_contains(output, cases[i][0]);
        assert_contains(output, cases[i][1]);
        ck_assert_ptr_null(strstr(strstr(output, "tchol:") + 1, "tchol:"));
    }
}
END_TEST

/* With libtchol_cuda as it was built, if it was, and no GPU in sight. */
START_TEST(cuda_without_a_gpu_is_an_error) {
    const command_result *r = run_command("CUDA_VISIBLE_DEVICES=-1 TCHOL_DEVICE=cuda \"$BUILD/examples/factor\"");
    ck_assert_str_eq(r->output, "the GPU is missing or failed (-1020)\n");
}
END_TEST

REGISTER {
    add_test("options", cuda_without_a_gpu_is_an_error, "process", false);
    add_test("options", bad_values_are_refused, "", false);
    add_test("options", setters_affect_one_thread, "threads", false);
    add_test("options", only_verbose_prints, "", true);
    add_test("options", results_have_words, "", false);
    add_test("options", environment_is_read, "process", false);
    add_test("options", bad_environment_gets_one_line, "process", false);
}
