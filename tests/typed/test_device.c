/* The hybrid, on the host's stand-in for a GPU or, under `make test-cuda`, on a real one. */
#include "host_device.h"
#include "matrix.h"

#include <dlfcn.h>

enum { SCHEDULES = TCHOL_SCHEDULE_GPU + 1 };

/* A real GPU gets sizes that fill its pieces and leaves. */
static int scaled(int size) { return is_real_gpu() ? 13 * size : size; }

static void set_pinned(const matrix *a, bool pinned) {
    host_device.all_pinned = pinned;
    if (!is_real_gpu()) return;
    void *runtime = dlopen("libtchol_cuda.so.0", RTLD_LAZY);
    int (*lock)(void *, size_t, unsigned) = dlsym(runtime, "cudaHostRegister"),
                                (*unlock)(void *) = dlsym(runtime, "cudaHostUnregister");
    ck_assert_int_eq(pinned ? lock(a->data, ((a->rows - 1) * a->ld + a->rows) * sizeof(scalar), 0) : unlock(a->data),
                     0);
}

static void check_random(form f, int n, bool pinned) {
    const matrix a = random_definite(f, n, n % 3), l = copy_of(&a);
    for (int i = 0; IS_COMPLEX && i < n; i++) ((real *)place(&l, i, i))[PARTS - 1] = NAN;
    if (pinned) set_pinned(&l, true);
    ck_assert_int_eq(potrf(&l), 0);
    if (pinned) set_pinned(&l, false);
    assert_factor(&a, &l, n);
    assert_rest_untouched(&l);
    ck_assert_int_eq(host_device.misuses, 0);
    free(a.data), free(l.data);
}

START_TEST(every_schedule) {
    use_test_device();
    for (int trial = 0; trial < SCHEDULES * TEMPERS * FORMS; trial++) {
        const int n = random_int(1, scaled(trial % 5 ? 60 : 150));
        host_device.temper = trial / FORMS % TEMPERS;
        tchol_set_schedule(trial / FORMS / TEMPERS);
        tchol_set_device_block(trial % 7 ? random_int(1 + n / 80, n / 3 + 2) : 0);
        check_random(forms[trial % FORMS], n, random_int(0, 1));
    }
    ck_assert(is_real_gpu() || (host_device.opens == 1 && host_device.direct_copies > 0));
    tchol_release();
    ck_assert(host_device.in_use == 0 && host_device.events == 0 && host_device.misuses == 0);
}
END_TEST

START_TEST(larger_than_device_memory) {
    use_test_device();
    for (int trial = 0; trial < SCHEDULES * TEMPERS * 2; trial++) {
        const int n = random_int(scaled(30), scaled(90));
        const int64_t cap = sizeof(scalar) * n * random_int(scaled(4), n * 3 / 4);
        host_device.temper = trial / 2 % TEMPERS;
        host_device.most_in_use = 0;
        tchol_set_schedule(trial / 2 / TEMPERS);
        tchol_set_device_block(trial % 3 ? random_int(2, scaled(12)) : 0);
        tchol_set_device_memory(cap);
        watch_verbose();
        check_random(forms[random_int(0, FORMS - 1)], n, trial % 2);
        ck_assert_int_ge(verbose_value("slabs="), 2);
        ck_assert_int_le(host_device.most_in_use, cap);
    }
    const matrix a = min_matrix(forms[0], 50, 1), kept = copy_of(&a);
    tchol_set_device_memory(100);
    ck_assert(potrf(&a) == TCHOL_ERR_DEVICE && same_bits(&a, &kept));
    tchol_set_device_memory(0);
    host_device.memory = 2000 * sizeof(scalar), host_device.hidden = host_device.memory / 2,
    host_device.most_in_use = 0;
    ck_assert(potrf(&a) == 0 && is_all(&a, 50, 1));
    free(a.data), free(kept.data);
}
END_TEST

START_TEST(bad_pivots_have_their_index) {
    use_test_device();
    for (int trial = 0; trial < SCHEDULES * 6; trial++) {
        const int nb = scaled(7), n = 5 * nb + 3, places[] = {1, nb, nb + 1, 3 * nb - 2, 4 * nb, n},
                  k = places[trial % 6];
        const matrix a = min_matrix(forms[trial % FORMS], n, 1);
        if (k < n) set(&a, n - 1, n - 1, -1);
        set(&a, k - 1, trial % 5 == 4 ? 0 : k - 1, (double[]){k - 1, -5, NAN, INFINITY, NAN}[trial % 5]);
        host_device.temper = trial % TEMPERS;
        tchol_set_schedule(trial / 6);
        tchol_set_device_block(nb);
        tchol_set_device_memory(trial % 7 < 2 ? sizeof(scalar) * n * nb * 9 / 2 : 0);
        ck_assert_int_eq(potrf(&a), k);
        ck_assert(is_all(&a, k - 1, 1));
        assert_rest_untouched(&a);
        fill_min(&a, ldexp(1, IS_DOUBLE ? -1060 : -140));
        ck_assert(potrf(&a) == 0 && is_all(&a, n, ldexp(1, IS_DOUBLE ? -530 : -70)));
        free(a.data);
    }
}
END_TEST

START_TEST(bits_repeat) {
    use_test_device();
    const matrix a = random_definite(forms[1], scaled(100), 0);
    tchol_set_device_block(scaled(8));
    const matrix first = factor_of(&a);
    for (int t = 0; t < TEMPERS; t++) {
        host_device.temper = t;
        const matrix again = factor_of(&a);
        ck_assert(same_bits(&first, &again));
        free(again.data);
    }
    free(a.data), free(first.data);
}
END_TEST

static void *factor_on_device(void *unused) {
    const matrix l = min_matrix(forms[0], scaled(40), 1);
    tchol_set_device(TCHOL_DEVICE_CUDA);
    tchol_set_device_block(scaled(9));
    const bool right = potrf(&l) == 0 && is_all(&l, l.rows, 1);
    free(l.data);
    return right ? unused : "wrong";
}

START_TEST(several_callers) {
    use_test_device();
    ck_assert_int_eq(failures_on_threads(5, factor_on_device, NULL), 0);
}
END_TEST

static bool behaves_without_a_gpu(void) {
    const matrix a = min_matrix(forms[0], 1500, 1), kept = copy_of(&a);
    tchol_set_device(TCHOL_DEVICE_CUDA);
    bool right = !tchol_gpu_name() && potrf(&a) == TCHOL_ERR_DEVICE && same_bits(&a, &kept);
    tchol_set_device(TCHOL_DEVICE_AUTO);
    right = right && potrf(&a) == 0 && is_all(&a, a.rows, 1);
    free(a.data), free(kept.data);
    return right;
}

START_TEST(forked_child_has_no_gpu) {
    use_test_device();
    ck_assert_ptr_null(factor_on_device(NULL));
    assert_in_child(behaves_without_a_gpu);
    ck_assert_ptr_null(factor_on_device(NULL));
}
END_TEST

#ifdef PRECISION_d
void dpotrf_(const char *, const int *, double *, const int *, int *);

START_TEST(device_that_will_not_open) {
    use_test_device();
    host_device.failing_call = 1;
    ck_assert(behaves_without_a_gpu());
    double a = 9;
    int info = 1;
    tchol_set_device(TCHOL_DEVICE_CUDA);
    dpotrf_("L", &(int){1}, &a, &(int){1}, &info); /* LAPACK's callers get the CPU */
    ck_assert(info == 0 && a == 3 && tchol_get_device() == TCHOL_DEVICE_CUDA && host_device.opens == 1);
}
END_TEST

static int factor_min_matrix(tchol_schedule schedule, bool small_memory, bool *exact) {
    const matrix a = min_matrix(forms[schedule % 2], 20, 1);
    tchol_set_schedule(schedule);
    tchol_set_device_block(4);
    tchol_set_device_memory(small_memory ? sizeof(double) * 20 * 16 : 0);
    const int result = potrf(&a);
    *exact = is_all(&a, a.rows, 1);
    assert_rest_untouched(&a);
    free(a.data);
    return result;
}

/* Whichever call fails, the result is an error, nothing leaks, and the next factorization works. */
START_TEST(every_fault_is_reported) {
    for (int64_t call = 1, reached = 1; reached; call += 1 + call / 200) {
        const tchol_schedule schedule = call % SCHEDULES;
        bool exact;
        use_test_device();
        host_device.failing_call = call, host_device.sticky = call % 3 == 0;
        if (call % 5 == 0) watch_verbose();
        const int result = factor_min_matrix(schedule, call % 7 < 3, &exact);
        if (call % 5 == 0) verbose_value("n=");
        reached = host_device.calls >= call || call < 400;
        ck_assert_int_eq(result, host_device.calls >= call ? TCHOL_ERR_DEVICE : 0);
        if (result == 0) continue;
        ck_assert(host_device.events == 0 && host_device.in_use == 0 && host_device.misuses == 0);
        tchol_release();
        ck_assert_int_eq(factor_min_matrix(schedule, false, &exact), host_device.sticky ? TCHOL_ERR_DEVICE : 0);
        ck_assert(exact || host_device.sticky);
    }
}
END_TEST

/* This tests the stand-in: without a wait that matters, some order of its streams must go wrong. */
START_TEST(missing_waits_are_noticed) {
    for (tchol_schedule schedule = TCHOL_SCHEDULE_STRATEGY2; schedule <= TCHOL_SCHEDULE_GPU; schedule++) {
        int noticed = 0;
        for (int64_t wait = 1; wait == 1 || wait <= host_device.waits; wait++) {
            bool exact = true;
            for (int t = 0; t < TEMPERS && exact; t++) {
                use_test_device();
                host_device.dropped_wait = wait, host_device.temper = t;
                factor_min_matrix(schedule, false, &exact);
            }
            noticed += !exact;
            if (!exact) host_device.waits = INT32_MAX; /* the failed run stopped early */
        }
        ck_assert_int_ge(noticed, 8);
    }
}
END_TEST

/* A slow GPU hides the CPU's work early on, and each phase gives way to the next. */
START_TEST(phases_follow_the_rates) {
    const matrix a = min_matrix(forms[0], 400, 1);
    use_test_device();
    host_device.double_flops = 1.2e11;
    tchol_set_kernels(TCHOL_KERNELS_PORTABLE), tchol_set_num_threads(1), tchol_set_device_block(8),
        tchol_set_verbose(1);
    const char *trace = scratch_file("hybrid.json", NULL);
    tchol_set_trace(trace);
    capture_stderr();
    ck_assert_int_eq(potrf(&a), 0);
    const char *line = captured_stderr();
    ck_assert(is_all(&a, a.rows, 1));
    static const char *const fields[] = {
        "device=cuda nb=8 slabs=1", "idle=", "strategy2:", "strategy1:", "phase3:", "gpu:"};
    for (int i = 0; i < COUNT(fields); i++) assert_contains(line, fields[i]);
    const double triangle_kb = 400.0 * 408 / 2 * sizeof(double) / 1000, down = strtod(strstr(line, "down=") + 5, NULL);
    ck_assert(down > 0.9 * triangle_kb && down < 1.9 * triangle_kb);
    const char *names =
        run_command(
            "python3 -c 'import json, sys; print({e[\"name\"] for e in json.load(sys.stdin)[\"traceEvents\"]})' <%s",
            trace)
            ->output;
    static const char *const spans[] = {"'upload'", "'download'",  "'update'", "'catch up'",
                                        "'idle'",   "'strategy2'", "'potrf'"};
    for (int i = 0; i < COUNT(spans); i++) assert_contains(names, spans[i]);
    free(a.data);
}
END_TEST

START_TEST(auto_takes_the_gpu_only_where_it_wins) {
    static const struct {
        int n;
        double flops;
        bool wins;
    } cases[] = {{100, 1e13, false}, {420, 1e9, false}, {420, 1e13, true}};
    for (int c = 0; c < COUNT(cases); c++) {
        const matrix a = min_matrix(forms[0], cases[c].n, 1);
        use_test_device();
        host_device.double_flops = cases[c].flops;
        tchol_set_device(TCHOL_DEVICE_AUTO), tchol_set_kernels(TCHOL_KERNELS_PORTABLE), tchol_set_num_threads(1);
        ck_assert(potrf(&a) == 0 && is_all(&a, a.rows, 1));
        ck_assert_int_eq(host_device.most_in_use > 0, cases[c].wins);
        ck_assert_int_eq(host_device.opens, c > 0);
        free(a.data);
    }
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("device"), every_schedule, "slow gpu", false);
    add_test(SUITE("device"), larger_than_device_memory, "slow gpu", false);
    add_test(SUITE("device"), bad_pivots_have_their_index, "slow gpu", false);
    add_test(SUITE("device"), bits_repeat, "slow gpu", false);
    add_test(SUITE("device"), several_callers, "threads gpu", false);
    add_test(SUITE("device"), forked_child_has_no_gpu, "slow process gpu", false);
#ifdef PRECISION_d
    add_test(SUITE("device"), device_that_will_not_open, "slow", false);
    add_test(SUITE("device"), every_fault_is_reported, "slow", false);
    add_test(SUITE("device"), missing_waits_are_noticed, "slow", false);
    add_test(SUITE("device"), phases_follow_the_rates, "slow process", false);
    add_test(SUITE("device"), auto_takes_the_gpu_only_where_it_wins, "slow", false);
#endif
}
