/* The trace, and through it the grid's messages. */
#include "harness.h"

#include <jansson.h>

enum { PES = 10 };

typedef struct {
    char operation[8];
    int operations, rows, columns;
    double begin;
} step_of_pe;

static step_of_pe seen[PES][PES][PES]; /* [i][j][k] */

static void note_message(json_t *event, const char *name, double time) {
    int k, i, j, from_i, from_j;
    ck_assert(
        !json_unpack(event, "{s:{s:i, s:[ii], s:[ii]}}", "args", "step", &k, "from", &from_i, &from_j, "to", &i, &j));
    const bool is_row = strcmp(name, "row") == 0;
    ck_assert(is_row || strcmp(name, "column") == 0);
    ck_assert_int_eq(from_i, is_row ? i : j); /* a row's sender is (i, k), a column's is (j, j) */
    ck_assert_int_eq(from_j, is_row ? k : j);
    ck_assert_double_eq(time, seen[i][j][k].begin);
    seen[i][j][k].rows += is_row;
    seen[i][j][k].columns += !is_row;
}

static void note_operation(json_t *event, const char *name, double time) {
    int k, i, j;
    double duration;
    ck_assert(!json_unpack(event, "{s:F, s:{s:i, s:[ii]}}", "dur", &duration, "args", "step", &k, "pe", &i, &j));
    step_of_pe *s = &seen[i][j][k];
    snprintf(s->operation, sizeof s->operation, "%s", name);
    s->operations++, s->begin = time;
    ck_assert_double_ge(duration, 0);
}

/* Fills `seen`, and returns how many threads are named. */
static int read_trace(const char *path) {
    json_t *trace = json_load_file(path, 0, NULL), *events = json_object_get(trace, "traceEvents");
    ck_assert_ptr_nonnull(events);
    memset(seen, 0, sizeof seen);
    int threads = 0, arrows = 0;
    for (size_t e = 0; e < json_array_size(events); e++) {
        json_t *event = json_array_get(events, e);
        const char *phase, *name;
        double time = 0;
        ck_assert(!json_unpack(event, "{s:s, s:s, s?F}", "ph", &phase, "name", &name, "ts", &time));
        if (*phase == 'X') note_operation(event, name, time);
        if (*phase == 'i') note_message(event, name, time);
        arrows += 2 * (*phase == 'i') - (*phase == 's') - (*phase == 'f');
        threads += strcmp(name, "thread_name") == 0;
    }
    ck_assert_int_eq(arrows, 0);
    json_decref(trace);
    return threads;
}

static void assert_step(int i, int j, int k) {
    const step_of_pe *s = &seen[i][j][k];
    const bool acts = i >= j && j >= k;
    ck_assert_int_eq(s->operations, acts);
    ck_assert_int_eq(s->rows, acts && j > k);
    ck_assert_int_eq(s->columns, acts && i > j);
    if (!acts) return;
    ck_assert_str_eq(s->operation, j == k ? (i == k ? "potrf" : "trsm") : i == j ? "syrk" : "gemm");
    /* An operation's end is noted just after it sends, so compare with the senders' beginnings. */
    if (k > 0) ck_assert_double_ge(s->begin, seen[i][j][k - 1].begin);
    if (s->rows) ck_assert_double_ge(s->begin, seen[i][k][k].begin);
    if (s->columns) ck_assert_double_ge(s->begin, seen[j][j][k].begin);
}

static void check_grid(int nt, int threads) {
    const int n = PES * nt;
    double *a = calloc((size_t)n * n, sizeof *a);
    for (int i = 0; i < n; i++) /* L is 1, 2, 3, ... by rows */
        for (int j = 0; j <= i; j++)
            for (int k = 0; k <= j; k++) a[i * n + j] += (0.5 * i * (i + 1) + k + 1) * (0.5 * j * (j + 1) + k + 1);
    const char *path = scratch_file("trace.json", NULL);
    ck_assert_int_eq(tchol_set_trace(path), 0);
    tchol_set_tile(nt);
    tchol_set_num_threads(threads);
    ck_assert_int_eq(tchol_dpotrf(TCHOL_ROW_MAJOR, 'L', n, a, n), 0);
    free(a);
    ck_assert_int_eq(read_trace(path), threads);
    for (int cell = 0; cell < PES * PES * PES; cell++) assert_step(cell / PES / PES, cell / PES % PES, cell % PES);
}

START_TEST(classic_grid_gets_its_messages) { check_grid(4, 1); }
END_TEST

START_TEST(so_does_a_grid_on_threads) { check_grid(30, 3); }
END_TEST

START_TEST(calls_add_to_one_trace) {
    const char *path = scratch_file("a 'quoted' name.json", NULL);
    ck_assert_int_eq(tchol_set_trace(path), 0);
    ck_assert_int_eq(read_trace(path), 0);
    for (int call = 0; call < 3; call++) ck_assert_int_eq(tchol_dpotrf(TCHOL_COL_MAJOR, 'L', 1, &(double){4}, 1), 0);
    tchol_set_trace(NULL);
    tchol_dpotrf(TCHOL_COL_MAJOR, 'L', 1, &(double){4}, 1);
    read_trace(path);
    ck_assert_int_eq(seen[0][0][0].operations, 3);
}
END_TEST

static int count_in_trace(const char *path, const char *routine, const char *name) {
    json_t *trace = json_load_file(path, 0, NULL), *events = json_object_get(trace, "traceEvents");
    int count = 0;
    for (size_t e = 0; e < json_array_size(events); e++) {
        const char *its_name, *its_routine;
        if (json_unpack(json_array_get(events, e), "{s:s, s:{s:s}}", "name", &its_name, "args", "routine",
                        &its_routine))
            continue;
        count += strcmp(its_name, name) == 0 && strcmp(its_routine, routine) == 0;
    }
    json_decref(trace);
    return count;
}

START_TEST(every_pattern_is_traced) {
    enum { N = 12 };
    double l[N * N] = {0}, b[2 * N] = {1};
    for (int i = 0; i < N; i++) l[i * (N + 1)] = 2;
    const char *path = scratch_file("all.json", NULL);
    tchol_set_trace(path);
    tchol_set_tile(N / 3);
    ck_assert(!tchol_dpotrs(TCHOL_COL_MAJOR, 'L', N, 1, l, N, b, N) &&
              !tchol_dcorrelate(TCHOL_COL_MAJOR, 'L', N, 1, l, N, b, N));
    ck_assert(!tchol_dupdate(TCHOL_COL_MAJOR, 'L', N, 2, l, N, b, N) && !tchol_dpotri(TCHOL_COL_MAJOR, 'L', N, l, N));
    ck_assert(count_in_trace(path, "trsm", "trsm") == 6 && count_in_trace(path, "trsm", "gemm") == 6);
    ck_assert(count_in_trace(path, "trmm", "pack") == 3 && count_in_trace(path, "trmm", "gemm") == 6);
    ck_assert(count_in_trace(path, "update", "larfg") == 3 && count_in_trace(path, "update", "larf") == 3);
    ck_assert(count_in_trace(path, "potri", "trtri") == 3 && count_in_trace(path, "potri", "syrk") == 6);
}
END_TEST

REGISTER {
    add_test("trace", every_pattern_is_traced, "", false);
    add_test("trace", classic_grid_gets_its_messages, "", true);
    add_test("trace", so_does_a_grid_on_threads, "threads", false);
    add_test("trace", calls_add_to_one_trace, "", false);
}
