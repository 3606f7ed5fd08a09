/* The hybrid, on a real GPU or on the stand-in. What needs the stand-in's faults is in cuda/test_faults.c. */
#include "host_device.h"
#include "matrix.h"

#include <jansson.h>
#include <sys/mman.h>

enum { SCHEDULES = TCHOL_SCHEDULE_GPU + 1 };

/* A real GPU gets sizes that fill its pieces and leaves. */
static int scaled(int size) { return is_real_gpu() ? 13 * size : size; }

static size_t span_of(const matrix *a) { return ((a->rows - 1) * a->ld + a->rows) * sizeof(scalar); }

static const char *verbose_line;

/* A right factor alone proves nothing, since the CPU finishes what the GPU fails at. */
static int potrf_on_gpu(const matrix *a) {
    watch_verbose();
    const int result = potrf(a);
    tchol_set_verbose(0);
    verbose_line = captured_stderr();
    ck_assert_msg(strstr(verbose_line, "device=cuda") && !strstr(verbose_line, "fallback="), "%.1000s", verbose_line);
    ck_assert_int_eq(card->refusals, 0);
    return result;
}

static long field(const char *key) { return strtol(strstr(verbose_line, key) + strlen(key), NULL, 10); }

static void check_random(form f, int n, bool pinned) {
    const matrix a = random_definite(f, n, n % 3), l = copy_of(&a);
    for (int i = 0; IS_COMPLEX && i < n; i++) ((real *)place(&l, i, i))[PARTS - 1] = NAN;
    if (pinned) pin(l.data, span_of(&l));
    ck_assert_int_eq(potrf_on_gpu(&l), 0);
    ck_assert_int_eq(field("pinned="), pinned);
    if (pinned) unpin(l.data);
    assert_factor(&a, &l, n);
    assert_rest_untouched(&l);
    free(a.data), free(l.data);
}

START_TEST(every_schedule) {
    use_test_device();
    for (int trial = 0; trial < SCHEDULES * TEMPERS * FORMS; trial++) {
        const int n = random_int(1, scaled(trial % 5 ? 60 : 150));
        card->temper = trial / FORMS % TEMPERS;
        tchol_set_schedule(trial / FORMS / TEMPERS);
        tchol_set_device_block(trial % 7 ? random_int(1 + n / 80, n / 3 + 2) : 0);
        check_random(forms[trial % FORMS], n, random_int(0, 1));
    }
    ck_assert(is_real_gpu() || (card->handles == 2 && card->direct_copies > 0 && card->launches > 0));
    tchol_release();
    ck_assert(card->in_use == 0 && card->objects == 0 && card->refusals == 0);
}
END_TEST

/* Several leaves to a block, and so many blocks that the queues fill and late columns catch up. */
START_TEST(wide_and_narrow_blocks) {
    use_test_device();
    tchol_set_num_threads(1);
    for (int trial = 0; trial < 2 * TEMPERS * 2; trial++) {
        const bool wide = trial < TEMPERS * 2;
        card->temper = trial / 2 % TEMPERS;
        tchol_set_schedule(wide ? TCHOL_SCHEDULE_GPU : TCHOL_SCHEDULE_AUTO);
        tchol_set_device_block(wide ? 150 : 12);
        check_random(forms[trial % FORMS], wide ? 333 : 600, trial % 3 == 0);
    }
}
END_TEST

START_TEST(larger_than_device_memory) {
    use_test_device();
    for (int trial = 0; trial < SCHEDULES * TEMPERS * 2; trial++) {
        const int n = random_int(scaled(30), scaled(90));
        const int64_t cap = sizeof(scalar) * n * random_int(scaled(4), n * 3 / 4);
        card->temper = trial / 2 % TEMPERS;
        card->largest_matrix = 0;
        tchol_set_schedule(trial / 2 / TEMPERS);
        tchol_set_device_block(trial % 3 ? random_int(2, scaled(12)) : 0);
        tchol_set_device_memory(cap);
        check_random(forms[random_int(0, FORMS - 1)], n, trial % 2);
        ck_assert_int_ge(field("slabs="), 2);
        ck_assert_int_le(card->largest_matrix, cap);
    }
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
        card->temper = trial % TEMPERS;
        tchol_set_schedule(trial / 6);
        tchol_set_device_block(nb);
        tchol_set_device_memory(trial % 7 < 2 ? sizeof(scalar) * n * nb * 9 / 2 : 0);
        ck_assert_int_eq(potrf_on_gpu(&a), k);
        ck_assert(is_all(&a, k - 1, 1));
        assert_rest_untouched(&a);
        fill_min(&a, ldexp(1, IS_DOUBLE ? -1060 : -140));
        ck_assert(potrf_on_gpu(&a) == 0 && is_all(&a, n, ldexp(1, IS_DOUBLE ? -530 : -70)));
        free(a.data);
    }
}
END_TEST

START_TEST(bits_repeat) {
    use_test_device();
    const matrix a = random_definite(forms[1], scaled(100), 0);
    tchol_set_device_block(scaled(8));
    const matrix first = copy_of(&a);
    ck_assert_int_eq(potrf_on_gpu(&first), 0);
    for (int t = 0; t < TEMPERS; t++) {
        card->temper = t;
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

static bool has_no_gpu(void) {
    const matrix a = min_matrix(forms[0], 300, 1), kept = copy_of(&a);
    const bool right = !tchol_gpu_name() && potrf(&a) == TCHOL_ERR_DEVICE && same_bits(&a, &kept);
    free(a.data), free(kept.data);
    return right;
}

START_TEST(forked_child_has_no_gpu) {
    use_test_device();
    check_random(forms[0], 40, false);
    assert_in_child(has_no_gpu);
    check_random(forms[0], 40, false);
}
END_TEST

/* In two registrations; at its two ends only; and in its first or its last part. Each is a pair of ranges of pages. */
START_TEST(partly_pinned_matrix_is_staged) {
    enum { N = 256, PAGE = 1 << 16, PAGES = sizeof(scalar) * N * N / PAGE };
    static const int parts[][2][2] = {
        {{0, 2}, {2, PAGES}}, {{0, 1}, {PAGES - 1, PAGES}}, {{0, 2}, {0, 0}}, {{2, PAGES}, {0, 0}}};
    use_test_device();
    tchol_set_device_block(48);
    for (int trial = 0; trial < 2 * COUNT(parts); trial++) {
        const int(*pages)[2] = parts[trial / 2];
        char *memory = aligned_alloc(PAGE, PAGES * PAGE);
        const matrix a = {forms[trial % 2].layout, forms[trial % 2].uplo, N, N, N, (scalar *)memory};
        fill_min(&a, 1);
        for (int i = 0; i < 2 && pages[i][1]; i++) pin(memory + pages[i][0] * PAGE, (pages[i][1] - pages[i][0]) * PAGE);
        ck_assert(potrf_on_gpu(&a) == 0 && is_all(&a, N, 1) && field("pinned=") == 0);
        for (int i = 0; i < 2 && pages[i][1]; i++) unpin(memory + pages[i][0] * PAGE);
        free(memory);
    }
}
END_TEST

#ifdef PRECISION_d
static void *current_context(void) {
    int (*get_current)(void **) = cuda_function("cuCtxGetCurrent");
    void *context = NULL;
    ck_assert_int_eq(get_current(&context), 0);
    return context;
}

/* As under PyCUDA. The GPU is opened in the first round, and is already open in the second. */
START_TEST(caller_keeps_its_own_context) {
    use_test_device();
    ck_assert_ptr_nonnull(tchol_gpu_name()); /* which starts the driver */
    tchol_release();
    int (*create)(void **, unsigned, int) = cuda_function("cuCtxCreate_v2");
    int (*destroy)(void *) = cuda_function("cuCtxDestroy_v2");
    tchol_set_device_block(16);
    for (int round = 0; round < 2; round++) {
        void *own = NULL;
        ck_assert_int_eq(create(&own, 0, 0), 0);
        check_random(forms[round], 100, false);
        ck_assert_ptr_eq(current_context(), own);
        if (round == 1) tchol_release();
        ck_assert_ptr_eq(current_context(), own);
        ck_assert_int_eq(destroy(own), 0);
    }
}
END_TEST

START_TEST(first_callers_device_is_taken) {
    use_test_device();
    int (*set_device)(int) = cuda_function("cudaSetDevice"), (*get_device)(int *) = cuda_function("cudaGetDevice");
    int device = -1;
    ck_assert_int_eq(set_device(1), 0);
    ck_assert_str_eq(tchol_gpu_name(), "stand-in 1");
    ck_assert_int_eq(set_device(0), 0);
    check_random(forms[0], 50, false);
    ck_assert(get_device(&device) == 0 && device == 0);
}
END_TEST

/* The pitch is past what a 2D copy takes. Only the stand-in can pin that much without touching it. */
START_TEST(huge_leading_dimension) {
    use_test_device();
    tchol_set_device_block(2);
    for (int trial = 0; trial < 4; trial++) {
        matrix a = {forms[trial % 2].layout, forms[trial % 2].uplo, 5, 5, (1 << 30) + 8, NULL};
        a.data = mmap(NULL, span_of(&a), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        ck_assert(a.data != MAP_FAILED);
        fill_min(&a, 1);
        if (trial >= 2) pin(a.data, span_of(&a));
        ck_assert(potrf_on_gpu(&a) == 0 && is_all(&a, a.rows, 1));
        if (trial >= 2) unpin(a.data);
        munmap(a.data, span_of(&a));
    }
    ck_assert_int_gt(card->direct_copies, 0);
}
END_TEST

/* This tests the stand-in: without a wait that matters, some order of its streams must go wrong. */
START_TEST(missing_waits_are_noticed) {
    const matrix a = min_matrix(forms[0], 20, 1);
    for (tchol_schedule schedule = TCHOL_SCHEDULE_STRATEGY2; schedule <= TCHOL_SCHEDULE_GPU; schedule++) {
        int noticed = 0;
        for (int64_t wait = 1, waits = 1; wait <= waits; wait++) {
            bool exact = true;
            for (int t = 0; t < TEMPERS && exact; t++) {
                use_test_device();
                card->dropped_wait = wait, card->temper = t;
                tchol_set_schedule(schedule), tchol_set_device_block(4);
                fill_min(&a, 1);
                exact = potrf(&a) == 0 && is_all(&a, a.rows, 1);
                waits = max(waits, card->waits);
            }
            noticed += !exact;
        }
        ck_assert_int_ge(noticed, 8);
    }
    free(a.data);
}
END_TEST

/* A slow GPU hides the CPU's work early on, and each phase gives way to the next. */
START_TEST(phases_follow_the_rates) {
    const matrix a = min_matrix(forms[0], 800, 1);
    use_test_device();
    card->kilohertz = 2000;
    tchol_set_kernels(TCHOL_KERNELS_PORTABLE), tchol_set_num_threads(1), tchol_set_device_block(24);
    const char *trace = scratch_file("hybrid.json", NULL);
    tchol_set_trace(trace);
    ck_assert(potrf_on_gpu(&a) == 0 && is_all(&a, a.rows, 1));
    static const char *const fields[] = {"nb=24 slabs=1", "idle=", " model=", "strategy2:", "strategy1:", "phase3:"};
    for (int i = 0; i < COUNT(fields); i++) assert_contains(verbose_line, fields[i]);
    const double triangle_kb = 800.0 * 824 / 2 * sizeof(double) / 1000, down = (double)field("down=");
    ck_assert(down > 0.9 * triangle_kb && down < 1.9 * triangle_kb);
    json_t *events = json_load_file(trace, 0, NULL);
    ck_assert_ptr_nonnull(events);
    char *text = json_dumps(events, JSON_COMPACT);
    static const char *const spans[] = {"upload", "download", "update", "catch up", "idle", "strategy2", "trsm"};
    for (int i = 0; i < COUNT(spans); i++) {
        char field[32];
        snprintf(field, sizeof field, "\"name\":\"%s\"", spans[i]);
        ck_assert_msg(strstr(text, field), "the trace has no %s", spans[i]);
    }
    json_decref(events);
    free(text);
    free(a.data);
}
END_TEST

START_TEST(auto_takes_the_gpu_only_where_it_wins) {
    static const struct {
        int n, kilohertz;
        bool wins;
    } cases[] = {{100, 1980000, false}, {600, 20, false}, {600, 1980000, true}};
    for (int c = 0; c < COUNT(cases); c++) {
        const matrix a = min_matrix(forms[0], cases[c].n, 1);
        use_test_device();
        card->kilohertz = cases[c].kilohertz;
        tchol_set_device(TCHOL_DEVICE_AUTO), tchol_set_kernels(TCHOL_KERNELS_PORTABLE), tchol_set_num_threads(1);
        ck_assert(potrf(&a) == 0 && is_all(&a, a.rows, 1));
        ck_assert_int_eq(card->largest_matrix > 0, cases[c].wins);
        ck_assert_int_eq(card->calls > 0, c > 0);
        free(a.data);
    }
}
END_TEST
#endif

REGISTER {
    if (!has_gpu()) return;
    add_test(SUITE("device"), every_schedule, "gpu", false);
    add_test(SUITE("device"), larger_than_device_memory, "gpu", false);
    add_test(SUITE("device"), bad_pivots_have_their_index, "gpu", false);
    add_test(SUITE("device"), bits_repeat, "gpu", false);
    add_test(SUITE("device"), several_callers, "threads gpu", false);
    add_test(SUITE("device"), forked_child_has_no_gpu, "process gpu", false);
    add_test(SUITE("device"), wide_and_narrow_blocks, "gpu", false);
    add_test(SUITE("device"), partly_pinned_matrix_is_staged, "gpu", false);
#ifdef PRECISION_d
    add_test(SUITE("device"), caller_keeps_its_own_context, "gpu", false);
    add_test(SUITE("device"), first_callers_device_is_taken, "stand-in", false);
    add_test(SUITE("device"), huge_leading_dimension, "stand-in", false);
    add_test(SUITE("device"), missing_waits_are_noticed, "stand-in", false);
    add_test(SUITE("device"), phases_follow_the_rates, "stand-in process", false);
    add_test(SUITE("device"), auto_takes_the_gpu_only_where_it_wins, "stand-in", false);
#endif
}
