/* What a call may touch, and what it may allocate. */
#include "job.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static char *reserve(size_t bytes) {
    char *region = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(region, MAP_FAILED);
    return region;
}

static void allow(const void *from, size_t bytes, int access) {
    const size_t lead = (uintptr_t)from % getpagesize();
    ck_assert_int_eq(mprotect((char *)from - lead, lead + bytes, access), 0);
}

static void assert_all_ones(const matrix *a) {
    fill_min(a, 1);
    ck_assert_int_eq(potrf(a), 0);
    ck_assert(is_all(a, a->rows, 1));
}

/* The other routines on a matrix in the same place. */
static void assert_family_works(const matrix *a, const matrix *b) {
    const int64_t n = a->rows;
    assert_all_ones(a);
    for (int64_t cell = 0; cell < n * b->cols; cell++) set(b, cell % n, cell / n, 1);
    ck_assert_int_eq(PUBLIC(correlate)(a->layout, a->uplo, n, b->cols, a->data, a->ld, b->data, b->ld), 0);
    ck_assert_int_eq(PUBLIC(potrs)(a->layout, a->uplo, n, b->cols, a->data, a->ld, b->data, b->ld), 0);
    ck_assert(get(b, n - 1, b->cols - 1) == 1 && (n == 1 || get(b, 0, 0) == 0));
    ck_assert_int_eq(PUBLIC(update)(a->layout, a->uplo, n, b->cols, a->data, a->ld, b->data, b->ld), 0);
    ck_assert_int_eq(PUBLIC(potri)(a->layout, a->uplo, n, a->data, a->ld), 0);
    ck_assert_double_eq_tol(creal(get(a, n - 1, n - 1)), 1 / (1.0 + (double)b->cols), 99 * EPSILON);
    int pivots[80], rank;
    fill_min(a, 1);
    ck_assert(PUBLIC(pstrf)(a->layout, a->uplo, n, a->data, a->ld, pivots, &rank, -1) == 0 && pivots[0] == n);
}

START_TEST(offsets_past_32_bits) {
    const int64_t lds[] = {(INT64_C(1) << 30) + 8, (INT64_C(1) << 32) + 8};
    for (int trial = 0; trial < 4 * FORMS; trial++) {
        const int64_t n = trial & 4 ? 3 : 20, ld = lds[trial / 8];
        const size_t bytes = n * ld * sizeof(scalar);
        const matrix a = {forms[trial % FORMS].layout, forms[trial % FORMS].uplo, n, n, ld, (scalar *)reserve(bytes)};
        for (int64_t j = 0; j < n; j++) allow(a.data + j * ld, 2 * n * sizeof(scalar), PROT_READ | PROT_WRITE);
        tchol_set_tile(trial % 3 ? 0 : 2);
        assert_family_works(&a, &(matrix){a.layout, 0, n, trial % 3 ? n : 2, ld, a.data + n});
        int info[20];
        for (int64_t j = 0; j < n; j++) a.data[j * ld] = 4;
        ck_assert(PUBLIC(potrf_batch)(a.layout, a.uplo, 1, a.data, 1, ld, n, info) == 0 && a.data[(n - 1) * ld] == 2);
        munmap(a.data, bytes);
    }
}
END_TEST

START_TEST(between_guard_pages) {
    const size_t page = getpagesize(), room = 64 * page;
    char *region = reserve(room + 2 * page);
    allow(region + page, room, PROT_READ | PROT_WRITE);
    for (int n = 1; n <= 70; n += n < 41 ? 1 : 5 - n % 2 * 4)
        for (int trial = 0; trial < 2 * FORMS; trial++) {
            const form f = forms[trial % FORMS];
            const int k = 1 + n % 3 * 5;
            scalar *start = (scalar *)(region + page), *end = (scalar *)(region + page + room);
            tchol_set_tile(n % 2 ? 0 : 11);
            assert_family_works(
                &(matrix){f.layout, f.uplo, n, n, n, trial < FORMS ? start : end - n * n},
                &(matrix){f.layout, 0, n, k, f.layout == TCHOL_ROW_MAJOR ? k : n, trial < FORMS ? end - n * k : start});
        }
    munmap(region, room + 2 * page);
}
END_TEST

/* Runs a job with A and B where they are told to be, and brings back the results. */
static void check_job_at(const job *before, scalar *a, scalar *b) {
    const job after = copy_job(before);
    job moved = after;
    moved.a.data = memcpy(a, after.a.data, stored_bytes(&after.a));
    moved.b.data = memcpy(b, after.b.data, bytes_of(&after.b));
    ck_assert_int_eq(run_job(&moved), 0);
    memcpy(after.a.data, a, stored_bytes(&after.a));
    memcpy(after.b.data, b, bytes_of(&after.b));
    assert_job_done(before, &after);
    free_job(&after);
}

START_TEST(all_storage_between_guard_pages) {
    const size_t page = getpagesize(), room = 64 * page;
    char *region = reserve(room + 2 * page), *start = region + page, *end = start + room;
    allow(start, room, PROT_READ | PROT_WRITE);
    for (routine r = PBTRF; r < ROUTINES; r++)
        for (int trial = 0; trial < 10; trial++) {
            const job j = random_job(r, random_int(1, trial ? 36 : 90));
            tchol_set_tile(trial % 3 ? 0 : 11);
            check_job_at(&j, (scalar *)start, (scalar *)(end - bytes_of(&j.b)));
            check_job_at(&j, (scalar *)(end - stored_bytes(&j.a)), (scalar *)start);
            free_job(&j);
        }
    munmap(region, room + 2 * page);
}
END_TEST

/* Entry by entry, since the gaps between runs are not mapped. */
static void copy_runs(const job *near, const job *far, bool outward) {
    for (int64_t i = 0; i < near->a.n; i++) {
        for (int64_t j = max(i - near->a.kd, 0); j <= i; j++)
            *stored_place(outward ? &far->a : &near->a, i, j) = *stored_place(outward ? &near->a : &far->a, i, j);
        for (int64_t j = 0; j < near->b.cols; j++)
            *place(outward ? &far->b : &near->b, i, j) = *place(outward ? &near->b : &far->b, i, j);
    }
}

START_TEST(all_offsets_past_32_bits) {
    const int64_t n = 20, ld = (INT64_C(1) << 32) + 8;
    scalar *region = (scalar *)reserve(n * ld * sizeof(scalar));
    for (int64_t j = 0; j < n; j++) allow(region + j * ld, 2 * n * sizeof(scalar), PROT_READ | PROT_WRITE);
    for (routine r = PBTRF; r < ROUTINES; r++)
        for (int f = 0; f < FORMS; f++) {
            const job before = new_job(r, forms[f], n, random_int(1, n - 1), random_int(1, n)),
                      after = copy_job(&before);
            job far = after;
            far.a.data = region;
            far.b.data = region + n;
            far.a.ld = far.b.ld = ld;
            if (far.a.storage == PACKED || far.a.storage == RFP) far.a = after.a;
            copy_runs(&after, &far, true);
            ck_assert_int_eq(run_job(&far), 0);
            copy_runs(&after, &far, false);
            assert_job_done(&before, &after);
            free_job(&before), free_job(&after);
        }
    munmap(region, n * ld * sizeof(scalar));
}
END_TEST

/* For a matrix with a constant diagonal, and one more entry in each column, at the edge of its band. */
static int64_t workspace_of(routine r, form f, int n, int kd) {
    job j = {.routine = r, .a = new_stored(descriptions[r].storage, f, n, kd), .b = random_columns(f.layout, n, 5, 0)};
    memset(j.a.data, 0, stored_bytes(&j.a));
    for (int i = 0; i < n; i++) {
        *stored_place(&j.a, i, max(i - kd, 0)) = 1;
        *stored_place(&j.a, i, i) = (real)(4 * kd);
    }
    tchol_release();
    allocated_bytes = 0;
    ck_assert_int_eq(run_job(&j), 0);
    free_job(&j);
    return allocated_bytes;
}

START_TEST(band_workspace_does_not_grow) {
    static const int widths[] = {2, 20, 150};
    tchol_set_num_threads(1);
    for (int trial = 0; trial < COUNT(widths) * FORMS; trial++) {
        const int kd = widths[trial / FORMS];
        ck_assert_int_le(workspace_of(PBSV, forms[trial % FORMS], 8000, kd),
                         workspace_of(PBSV, forms[trial % FORMS], 4000, kd));
    }
}
END_TEST

/* A copy of the triangle alone would be twice the bound. */
START_TEST(packed_and_rfp_are_not_copied) {
    const int n = 2400;
    pairs_on_any_cpu = true;
    tchol_set_num_threads(1);
    for (routine r = PPTRF; r <= PFTRI; r++) {
        const int64_t bytes = workspace_of(r, forms[r % FORMS], n, 1);
        ck_assert_msg(bytes < n * n / 4 * (int64_t)sizeof(scalar), "%s took %ld bytes", descriptions[r].name, bytes);
    }
}
END_TEST

/* The other triangle is not even rewritten. Each column's diagonal entry starts a page, or for an
 * upper triangle ends one, and the page on its other side is read-only. */
START_TEST(other_triangle_is_read_only) {
    const int64_t page = getpagesize(), n = 45, ld = 2 * page / (int64_t)sizeof(scalar) - 1;
    for (int trial = 0; trial < 4; trial++) {
        const bool upper = trial % 2;
        char *region = reserve(2 * page * (n + 1));
        allow(region, 2 * page * (n + 1), PROT_READ);
        for (int64_t j = 0; j < n; j++) allow(region + page + 2 * page * j, page, PROT_READ | PROT_WRITE);
        scalar *first = upper ? (scalar *)(region + 2 * page) - 1 : (scalar *)(region + page);
        tchol_set_tile(trial < 2 ? 0 : 19);
        assert_all_ones(&(matrix){TCHOL_COL_MAJOR, upper ? 'U' : 'L', n, n, ld, first});
        munmap(region, 2 * page * (n + 1));
    }
}
END_TEST

/* Only the first tile is mapped, so any work past a bad first pivot would fault. */
START_TEST(bad_first_pivot_returns_at_once) {
    const int64_t n = 8000;
    const size_t bytes = n * n * sizeof(scalar);
    scalar *a = (scalar *)reserve(bytes);
    for (int64_t j = 0; j < 400; j++) allow(a + j * n, 400 * sizeof(scalar), PROT_READ | PROT_WRITE);
    tchol_set_num_threads(4);
    tchol_release();
    allocated_bytes = 0;
    ck_assert_int_eq(PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', n, a, n), 1);
    ck_assert_int_lt(allocated_bytes, bytes / 6);
    munmap(a, bytes);
}
END_TEST

START_TEST(failed_allocation_leaves_the_matrix) {
    for (int tile = 0; tile <= 400; tile += 200) {
        const matrix a = min_matrix(forms[tile / 200], 300, 1), l = copy_of(&a);
        tchol_set_tile(tile);
        tchol_release();
        allocations_fail = true;
        const int result = potrf(&l);
        allocations_fail = false;
        ck_assert_int_eq(result, TCHOL_ERR_MEMORY);
        ck_assert(same_bits(&a, &l));
        free(a.data), free(l.data);
    }
}
END_TEST

/* Returns NULL if all went well. */
static void *factor_small_ones(void *kernels) {
    static scalar data[64 * 64];
    tchol_set_kernels(*(tchol_kernels *)kernels);
    tchol_set_num_threads(8);
    const int threads = thread_count(), allocated = allocations;
    for (int trial = 0; trial < 128; trial++) {
        const int n = trial < 64 ? trial + 1 : 64;
        tchol_set_tile(trial < 64 ? 0 : trial - 63);
        const matrix a = {TCHOL_COL_MAJOR, trial % 2 ? 'L' : 'U', n, n, n, data};
        fill_min(&a, 1);
        if (potrf(&a) != 0 || !is_all(&a, n, 1)) return "a wrong result";
    }
    return allocations != allocated ? "it allocated" : thread_count() > threads ? "it started a thread" : NULL;
}

enum { STACK_ROOM = 1 << 20, PAINT = 0xa5 };

typedef struct {
    void *(*body)(void *);
    tchol_kernels kernels;
    const char *top;
} stack_trial;

static void *start_trial(void *argument) {
    stack_trial *t = argument;
    t->top = __builtin_frame_address(0);
    return t->body(&t->kernels);
}

/* Runs it on a painted stack, and returns the bytes of that which it changed. */
static int64_t stack_used_by(void *(*body)(void *)) {
    char *stack = reserve(STACK_ROOM);
    allow(stack, STACK_ROOM, PROT_READ | PROT_WRITE);
    memset(stack, PAINT, STACK_ROOM);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK_ROOM);
    pthread_t thread;
    stack_trial t = {body, tchol_get_kernels(), NULL};
    void *problem = "no thread";
    if (pthread_create(&thread, &attributes, start_trial, &t) == 0) pthread_join(thread, &problem);
    ck_assert_pstr_eq(problem, NULL);
    const char *lowest = stack;
    while (*lowest == (char)PAINT) lowest++;
    munmap(stack, STACK_ROOM);
    return t.top - lowest;
}

static void *factor_a_tiny_one(UNUSED void *kernels) {
    return PUBLIC(potrf)(TCHOL_COL_MAJOR, 'L', 3, (scalar[]){2, 1, 1, 0, 2, 1, 0, 0, 2}, 3) ? "it failed" : NULL;
}

static void *call_everything(void *kernels) {
    enum { MOST = 330 };
    static scalar a[MOST * MOST], b[MOST * MOST], c[MOST * MOST];
    static int integers[MOST];
    const int layout = TCHOL_COL_MAJOR;
    tchol_set_kernels(*(tchol_kernels *)kernels);
    int failures = 0;
    for (int n = 4; n <= MOST; n += n < 100 ? 2 : MOST - 100) {
        const int k = n % 4 ? 1 : n;
        const matrix whole = {layout, 'L', n, n, n, c};
        real result;
        fill_min(&whole, 1);
        failures += PUBLIC(potrf_jitter)(layout, 'L', n, c, n, a, n, 1, &result) != 0;
        failures += PUBLIC(potrs)(layout, 'L', n, k, a, n, b, n) || PUBLIC(correlate)(layout, 'L', n, k, a, n, b, n);
        failures += PUBLIC(update)(layout, 'L', n, k, a, n, b, n) || PUBLIC(pocon)(layout, 'L', n, a, n, 1, &result);
        failures += PUBLIC(potri)(layout, 'L', n, a, n) || PUBLIC(pstrf)(layout, 'L', n, a, n, integers, &(int){0}, -1);
#ifdef PRECISION_d
        failures += tchol_dsposv(layout, 'L', n, k, c, n, b, n, a, n, integers) != 0;
        fill_min(&whole, 1);
#endif
        failures += PUBLIC(append)(layout, 'L', 0, n, c, n) != 0;
        fill_min(&whole, 1);
        failures += PUBLIC(posv)(layout, 'L', n, k, c, n, b, n) != 0;
        for (int i = 0; i < 5 && n < 100; i++) fill_min(&(matrix){layout, 'L', n, n, n, c + i * n * n}, i != 2);
        failures += n < 100 && PUBLIC(potrf_batch)(layout, 'L', n, c, n, n * n, 5, integers) != 1;
    }
    static const int orders[] = {8, 16, 32, 48, 64, 150};
    for (routine r = PBTRF; r < ROUTINES; r++)
        for (int i = 0; i < COUNT(orders); i++) {
            job j = new_job(r, forms[(r + i) % FORMS], orders[i], orders[i] / 2, i % 2 ? 1 : orders[i] / 2);
            failures += run_job(&j) != 0;
            free_job(&j);
        }
    return failures ? "a call failed" : NULL;
}

START_TEST(calls_need_only_a_small_stack) {
    tchol_release();
    const bool has_openblas = tchol_get_kernels() == TCHOL_KERNELS_OPENBLAS; /* whose own frames come on top */
    ck_assert_int_le(stack_used_by(factor_small_ones), has_openblas ? 128 << 10 : 48 << 10);
    if (has_openblas) return;
    ck_assert_int_le(stack_used_by(call_everything), 48 << 10);
    ck_assert_int_le(stack_used_by(factor_a_tiny_one), 4 << 10);
}
END_TEST

/* The factor's leading dimension is too large for OpenBLAS, while that of append's copy is not. */
START_TEST(append_mixes_kernel_sets) {
    const int64_t n = 384, k = IS_COMPLEX ? 400 : 1536, ld = (INT64_C(1) << 31) + 8;
    const size_t bytes = (n + k) * ld * sizeof(scalar);
    const matrix a = {TCHOL_COL_MAJOR, 'L', n + k, n + k, ld, (scalar *)reserve(bytes)};
    for (int64_t j = 0; j < n + k; j++) allow(a.data + j * ld, (n + k) * sizeof(scalar), PROT_READ | PROT_WRITE);
    ck_assert_int_eq(tchol_set_kernels(TCHOL_KERNELS_OPENBLAS), 0);
    fill_min(&a, 1);
    ck_assert_int_eq(PUBLIC(potrf)(a.layout, a.uplo, n, a.data, ld), 0);
    ck_assert(PUBLIC(append)(a.layout, a.uplo, n, k, a.data, ld) == 0 && is_all(&a, n + k, 1));
    munmap(a.data, bytes);
}
END_TEST

REGISTER {
    add_test(SUITE("memory"), offsets_past_32_bits, "mappings", true);
    add_test(SUITE("memory"), between_guard_pages, "mappings", true);
    add_test(SUITE("memory"), all_storage_between_guard_pages, "mappings", true);
    add_test(SUITE("memory"), all_offsets_past_32_bits, "mappings", true);
    add_test(SUITE("memory"), band_workspace_does_not_grow, "slow", false);
    if (!IS_DOUBLE && !IS_COMPLEX) add_test(SUITE("memory"), packed_and_rfp_are_not_copied, "slow large", false);
    add_test(SUITE("memory"), other_triangle_is_read_only, "", true);
    add_test(SUITE("memory"), bad_first_pivot_returns_at_once, "slow", true);
    add_test(SUITE("memory"), failed_allocation_leaves_the_matrix, "", true);
    add_test(SUITE("memory"), calls_need_only_a_small_stack, "stack", true);
    add_test(SUITE("memory"), append_mixes_kernel_sets, "mappings openblas large", false);
}
