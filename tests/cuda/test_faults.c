/* A GPU that is missing, full or failing, for one precision. No call may lose its matrix. */
#include "host_device.h"
#include "typed/matrix.h"

void JOIN(JOIN(PRECISION, potrf), _)(const char *uplo, const int *n, scalar *a, const int *lda, int *info);

enum { N = 14, NB = 4, SCHEDULES = TCHOL_SCHEDULE_GPU + 1 };
enum { ENTERING_CALLS = 2 }; /* a GPU that dies in these is missing at the start */

/* Double meets a fault at every call, and the other precisions at some. */
static const int STRIDE = IS_DOUBLE && !IS_COMPLEX ? 1 : 13;

static bool is_close(const matrix *x, const matrix *y, int64_t rows) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < (x->uplo ? i + 1 : x->cols); j++)
            if (!(cabs(get(x, i, j) - get(y, i, j)) <= 100 * EPSILON * (1 + cabs(get(y, i, j))))) return false;
    return true;
}

/* A routine on A and B, both in place. It returns what the library did. */
typedef int routine(const matrix *a, const matrix *b);

static int by_potrf(const matrix *a, UNUSED const matrix *b) { return potrf(a); }

static int by_drop_in(const matrix *a, UNUSED const matrix *b) {
    int info = -1;
    const bool is_lower_by_columns = is_upper(a) == (a->layout == TCHOL_ROW_MAJOR);
    JOIN(JOIN(PRECISION, potrf), _)(is_lower_by_columns ? "L" : "U", &(int){a->rows}, a->data, &(int){a->ld}, &info);
    return info;
}

static int by_posv(const matrix *a, const matrix *b) {
    return PUBLIC(posv)(a->layout, a->uplo, a->rows, b->cols, a->data, a->ld, b->data, b->ld);
}

/* With a last row of zeros, it factors twice. */
static int by_jitter(const matrix *a, UNUSED const matrix *b) {
    const matrix singular = copy_of(a), l = copy_of(a);
    for (int j = 0; j < N; j++) set(&singular, N - 1, j, 0);
    real added = 0;
    const int result = PUBLIC(potrf_jitter)(a->layout, a->uplo, N, singular.data, a->ld, l.data, l.ld, 1, &added);
    for (int i = 0; i < N && result == 0; i++)
        for (int j = 0; j <= i; j++) set(a, i, j, get(&l, i, j));
    free(singular.data), free(l.data);
    ck_assert(result != 0 || added > 0);
    return result;
}

#if IS_DOUBLE
#if IS_COMPLEX
#define MIXED PUBLIC(cposv)
#else
#define MIXED PUBLIC(sposv)
#endif

static int by_mixed_posv(const matrix *a, const matrix *b) {
    const matrix given = copy_of(b);
    int iterations = 0;
    const int result =
        MIXED(a->layout, a->uplo, a->rows, b->cols, a->data, a->ld, given.data, b->ld, b->data, b->ld, &iterations);
    free(given.data);
    ck_assert_int_ge(iterations, 0);
    return result;
}
#endif

typedef struct {
    routine *run;
    form form;
    tchol_schedule schedule;
    temper temper;
    bool in_slabs, pinned, verbose;
    int bad_pivot;
} setting;

typedef struct {
    matrix a, b;
    int result;
} operands;

static operands copy_operands(const operands *o) { return (operands){copy_of(&o->a), copy_of(&o->b), 0}; }
static void free_operands(const operands *o) { free(o->a.data), free(o->b.data); }

/* Returns the verbose line, if any; or NULL if the routine ended before that call. */
static const char *run_with_fault(const setting *s, operands *o, int64_t call, bool sticky) {
    use_test_device();
    ck_assert_ptr_nonnull(tchol_gpu_name());
    tchol_set_schedule(s->schedule);
    tchol_set_device_block(NB);
    tchol_set_device_memory(s->in_slabs ? sizeof(scalar) * N * 3 * NB : 0);
    if (s->pinned) pin(o->a.data, ((N - 1) * o->a.ld + N) * sizeof(scalar));
    card->temper = s->temper;
    card->failing_call = card->calls + call;
    card->sticky = sticky;
    if (s->verbose) watch_verbose();
    o->result = s->run(&o->a, &o->b);
    tchol_set_verbose(0);
    const char *line = s->verbose ? captured_stderr() : "";
    const bool reached = card->calls >= card->failing_call;
    card->failing_call = 0;
    if (s->pinned) unpin(o->a.data);
    return reached ? line : NULL;
}

/* Whichever call fails, the outcome is the CPU's. use_test_device checks that nothing leaked or was refused. */
static void fail_each_call(const setting *s) {
    const operands given = {random_definite(s->form, N, 1), random_columns(s->form.layout, N, 2, 0), 0};
    if (s->bad_pivot) set(&given.a, s->bad_pivot - 1, s->bad_pivot - 1, -1);
    for (int i = 0; IS_COMPLEX && i < N; i++) ((real *)place(&given.a, i, i))[PARTS - 1] = NAN;
    const operands wanted = copy_operands(&given);
    tchol_set_device(TCHOL_DEVICE_CPU);
    ck_assert_int_eq(s->run(&wanted.a, &wanted.b), s->bad_pivot);
    const int64_t rows = s->bad_pivot ? s->bad_pivot - 1 : N;

    int midway = 0;
    const char *line = "";
    for (int64_t trial = 0; line; trial++) {
        const int64_t call = 1 + trial / 2 * STRIDE;
        const bool sticky = trial % 2;
        operands o = copy_operands(&given);
        line = run_with_fault(s, &o, call, sticky);
        const bool is_missing = sticky && call <= ENTERING_CALLS && s->run != by_drop_in;
        const bool is_kept = same_bits(&o.a, &given.a);
        const bool is_right = is_missing
                                  ? o.result == TCHOL_ERR_DEVICE && is_kept && same_bits(&o.b, &given.b)
                                  : o.result == s->bad_pivot && is_close(&o.b, &wanted.b, N) &&
                                        (same_bits(&wanted.a, &given.a) ? is_kept : is_close(&o.a, &wanted.a, rows));
        ck_assert_msg(is_right, "%s, temper %d, %d %c, slabs %d, pinned %d: result %d after a fault in call %ld",
                      tchol_schedule_name(s->schedule), s->temper, s->form.layout, s->form.uplo, s->in_slabs, s->pinned,
                      o.result, call);
        assert_rest_untouched(&o.a);
        free_operands(&o);
        if (!line || !s->verbose) continue;
        if (sticky && !is_missing) assert_contains(line, " fallback=");
        midway += strstr(line, " at=4\n") || strstr(line, " at=8\n") || strstr(line, " at=12\n");
    }
    ck_assert(midway > 0 || !s->verbose || STRIDE > 1);
    free_operands(&given), free_operands(&wanted);
}

START_TEST(potrf_outlives_every_fault) {
    for (int schedule = 0; schedule < SCHEDULES; schedule++)
        for (temper t = 0; t < TEMPERS; t++)
            for (int shape = 0; shape < 4; shape++) { /* the second pair of forms lies in memory as the first does */
                const form f = forms[shape % 2 ? random_int(1, 2) : 3 * random_int(0, 1)];
                fail_each_call(&(setting){by_potrf, f, schedule, t, .in_slabs = shape / 2, .pinned = random_int(0, 1),
                                          .verbose = random_int(0, 7) == 0});
            }
}
END_TEST

START_TEST(bad_pivot_outlives_every_fault) {
    for (int schedule = 0; schedule < SCHEDULES; schedule++)
        fail_each_call(&(setting){by_potrf, forms[schedule % FORMS], schedule, schedule % TEMPERS, .bad_pivot = 10});
}
END_TEST

START_TEST(other_routines_outlive_every_fault) {
    static routine *const routines[] = {
        by_drop_in,
        by_posv,
        by_jitter,
#if IS_DOUBLE
        by_mixed_posv
#endif
    };
    for (int r = 0; r < COUNT(routines); r++)
        for (temper t = 0; t < TEMPERS; t++)
            fail_each_call(&(setting){routines[r], forms[(r + t) % FORMS], random_int(0, SCHEDULES - 1), t,
                                      .in_slabs = t == ADVERSE, .verbose = t == LATE});
}
END_TEST

/* Returns the verbose line. */
static const char *factor_exactly(routine *run, int n) {
    const matrix a = min_matrix(forms[n % FORMS], n, 1);
    watch_verbose();
    const int result = run(&a, NULL);
    tchol_set_verbose(0);
    const char *line = captured_stderr();
    ck_assert_msg(result == 0 && is_all(&a, n, 1), "%.1000s", line);
    free(a.data);
    return line;
}

/* Large enough for the CPU's grid, which must make do with the workspace that was taken at the start. */
START_TEST(large_matrix_resumes) {
    enum { ORDER = 700, TRIES = 4 };
    int64_t calls = 0;
    int midway = 0;
    for (int i = 0; i <= TRIES; i++) {
        use_test_device();
        tchol_gpu_name();
        tchol_set_device_block(64);
        const int64_t before = card->calls;
        card->failing_call = i ? before + calls * i / (2 * TRIES) : 0;
        const char *at = strstr(factor_exactly(by_potrf, ORDER + i), " at=");
        if (i == 0) calls = card->calls - before;
        midway += at && strtol(at + 4, NULL, 10) % ORDER > TRIES;
    }
    ck_assert_int_gt(midway, 0);
    ck_assert_ptr_null(strstr(factor_exactly(by_potrf, 100), "fallback=")); /* the next call has the GPU again */
}
END_TEST

START_TEST(full_card_leaves_it_to_the_cpu) {
    enum { MiB = 1 << 20 };
    static const struct {
        stand_in_state card;
        int64_t cap;
        const char *said;
    } cases[] = {
        {{.memory = 40 * MiB}, 0, "fallback=no_room at=0"},  /* too little to start */
        {{.memory = 100 * MiB}, 0, "fallback=no_room at=0"}, /* too little to leave cuBLAS any */
        {{.memory = 1000 * MiB}, 100, "fallback=no_room at=0"},
        {{.memory = 1000 * MiB, .cannot_pin = true}, 0, "fallback=no_room at=0"},
        {{.memory = 1000 * MiB, .blas_needs = 1000 * MiB}, 0, "fallback=CUBLAS_STATUS_ALLOC_FAILED"},
        /* These do have room, in slabs. */
        {{.memory = 320 * MiB + 8000 * sizeof(scalar), .blas_needs = 256 * MiB}, 0, NULL},
        {{.memory = 1000 * MiB, .hidden = 936 * MiB - 8000 * sizeof(scalar)}, 0, NULL},
    };
    for (int trial = 0; trial < 2 * COUNT(cases); trial++) {
        use_test_device();
        *card = cases[trial / 2].card;
        card->kilohertz = 1000000;
        tchol_set_device_block(16);
        tchol_set_device_memory(cases[trial / 2].cap);
        const char *line = factor_exactly(trial % 2 ? by_drop_in : by_potrf, 100), *said = cases[trial / 2].said;
        assert_contains(line, said ? said : "device=cuda");
        ck_assert(said || (!strstr(line, "fallback=") && !strstr(line, "slabs=1 ")));
    }
}
END_TEST

/* Only a demand for the GPU through tchol's own names is an error. */
static bool behaves_without_a_gpu(void) {
    const operands given = {min_matrix(forms[0], 300, 1), random_columns(TCHOL_COL_MAJOR, 300, 1, 0), 0};
    const operands o = copy_operands(&given);
    tchol_set_device(TCHOL_DEVICE_CUDA);
    bool right = !tchol_gpu_name() && potrf(&o.a) == TCHOL_ERR_DEVICE && by_posv(&o.a, &o.b) == TCHOL_ERR_DEVICE;
#if IS_DOUBLE
    right = right && by_mixed_posv(&o.a, &o.b) == TCHOL_ERR_DEVICE;
#endif
    right = right && same_bits(&o.a, &given.a) && same_bits(&o.b, &given.b);
    right = right && by_drop_in(&o.a, NULL) == 0 && is_all(&o.a, 300, 1) && tchol_get_device() == TCHOL_DEVICE_CUDA;
    const matrix large = min_matrix(forms[1], 1000, 1);
    tchol_set_device(TCHOL_DEVICE_AUTO);
    tchol_set_num_threads(1); /* so that it is worth looking for a GPU */
    right = right && potrf(&large) == 0 && is_all(&large, large.rows, 1);
    free_operands(&given), free_operands(&o), free(large.data);
    return right;
}

/* A child has none, whatever this machine has. */
START_TEST(missing_gpu) {
    tchol_gpu_name();
    assert_in_child(behaves_without_a_gpu);
}
END_TEST

START_TEST(gpu_that_will_not_open) {
    use_test_device();
    ck_assert_ptr_nonnull(tchol_gpu_name());
    const matrix a = min_matrix(forms[0], N, 1), kept = copy_of(&a);
    for (int64_t call = 1, calls = card->calls - 6; call <= calls; call += STRIDE) { /* less a wait for each stream */
        use_test_device();
        card->failing_call = call;
        card->sticky = call % 2;
        ck_assert(potrf(&a) == TCHOL_ERR_DEVICE && same_bits(&a, &kept) && card->objects == 0);
        assert_contains(factor_exactly(by_drop_in, N), "fallback=missing");
    }
    free(a.data), free(kept.data);
}
END_TEST

REGISTER {
    add_test(SUITE("faults"), missing_gpu, "slow process", false);
    if (!has_gpu()) return;
    add_test(SUITE("faults"), gpu_that_will_not_open, "stand-in", false);
    add_test(SUITE("faults"), full_card_leaves_it_to_the_cpu, "stand-in", false);
    add_test(SUITE("faults"), large_matrix_resumes, "stand-in threads", true);
    add_test(SUITE("faults"), bad_pivot_outlives_every_fault, "stand-in", false);
    add_test(SUITE("faults"), other_routines_outlive_every_fault, "stand-in slow", false);
    add_test(SUITE("faults"), potrf_outlives_every_fault, "stand-in slow", false);
}
