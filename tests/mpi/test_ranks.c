/* tchol_mpi on however many ranks there are. Each rank makes the whole matrix, and takes its part. */
#include "typed/matrix.h"
#include "watch.h"

#include <unistd.h>

#define tchol_mpi(name) JOIN(JOIN(tchol_mpi_, PRECISION), name)

typedef struct {
    tchol_mpi_grid grid;
    tchol_mpi_layout layout;
    int p, q;
    matrix local;
} part;

/* Its own arithmetic, so that the library's is tested too. -1 if the index is another's. */
static int64_t local_index(const tchol_mpi_axis *a, int64_t i, int place, int count) {
    const int64_t block = (a->offset + i) / a->block;
    return (a->first + block) % count == place ? block / count * a->block + (a->offset + i) % a->block : -1;
}

static scalar *local_entry(const part *s, int64_t i, int64_t j) {
    const int64_t row = local_index(&s->layout.rows, i, s->p, s->grid.rows),
                  col = local_index(&s->layout.cols, j, s->q, s->grid.cols);
    return row < 0 || col < 0 ? NULL : s->local.data + row + col * s->local.ld;
}

static bool counts(const matrix *a, int64_t i, int64_t j) { return !a->uplo || (is_upper(a) ? i <= j : i >= j); }

static part scatter(const matrix *a, tchol_mpi_grid grid, tchol_mpi_axis rows, tchol_mpi_axis cols) {
    const bool by_rows = grid.order == TCHOL_ROW_MAJOR, inside = my_rank < grid.rows * grid.cols;
    part s = {grid,
              {rows, cols, 0},
              by_rows ? my_rank / grid.cols : my_rank % grid.rows,
              by_rows ? my_rank % grid.cols : my_rank / grid.rows,
              {0}};
    if (!inside) s.p = s.q = -1;
    s.local = new_matrix((form){TCHOL_COL_MAJOR, 0}, inside ? tchol_mpi_local_size(&rows, a->rows, s.p, grid.rows) : 0,
                         inside ? tchol_mpi_local_size(&cols, a->cols, s.q, grid.cols) : 0, my_rank % 3);
    s.layout.ld = s.local.ld;
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = 0; i < a->rows; i++)
            if (counts(a, i, j) && local_entry(&s, i, j)) *local_entry(&s, i, j) = a->data[i + j * a->ld];
    return s;
}

/* Uses the part up. All else in it must still be NaN. */
static matrix gather(const part *s, const matrix *like) {
    const matrix a = copy_of(like);
    memset(a.data, 0, a.rows * a.cols * sizeof(scalar));
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = 0; i < a.rows; i++) {
            scalar *mine = counts(&a, i, j) ? local_entry(s, i, j) : NULL;
            if (mine) a.data[i + j * a.ld] = *mine, memset(mine, 0xff, sizeof *mine);
        }
    MPI_Allreduce(MPI_IN_PLACE, a.data, (int)(a.rows * a.cols * sizeof(scalar)), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    const matrix blank = new_matrix((form){TCHOL_COL_MAJOR, 0}, s->local.rows, s->local.cols, my_rank % 3);
    assert_everywhere(same_bits(&blank, &s->local));
    assert_everywhere(watched.pending == 0 && watched.wrong_thread == 0);
    free(blank.data), free(s->local.data);
    return a;
}

static int factor(const part *s, const matrix *a) {
    const int64_t before = watched.communicators;
    const int result = tchol_mpi(potrf)(MPI_COMM_WORLD, &s->grid, a->uplo, a->rows, s->local.data, &s->layout);
    return watched.communicators == before ? result : -99;
}

static tchol_mpi_grid random_grid(void) {
    const int rows = random_int(1, rank_count);
    return (tchol_mpi_grid){rows, random_int(0, 3) ? rank_count / rows : 1,
                            random_int(TCHOL_ROW_MAJOR, TCHOL_COL_MAJOR)};
}

static tchol_mpi_axis random_axis(int count, int block) {
    return (tchol_mpi_axis){block, random_int(0, count - 1), random_int(0, 1) * random_int(0, 70)};
}

static part scatter_randomly(const matrix *a, tchol_mpi_grid grid) {
    const int block = random_int(1, random_int(0, 2) ? 40 : 300);
    const tchol_mpi_axis rows = random_axis(grid.rows, block);
    return scatter(a, grid, rows, random_axis(grid.cols, random_int(0, 3) ? block : random_int(1, 50)));
}

/* Ranks that outnumber the cores take turns at every message, so they get fewer trials. */
static int trials(int wanted) { return rank_count > 2 ? (wanted + 2) / 3 : wanted; }

START_TEST(random_layouts) {
    for (int trial = 0; trial < trials(12); trial++) {
        const int n = trial % 4 == 3 ? random_int(0, 2) : random_int(1, trial % 4 ? 90 : 520),
                  k = random_int(1, trial % 4 == 1 ? 1200 : 9);
        const matrix a = random_definite(forms[random_int(0, 1)], n, 0), b = random_columns(TCHOL_COL_MAJOR, n, k, 0);
        tchol_set_tile(n < 100 ? random_int(1 + n / 6, n + 2) : 0);
        tchol_set_num_threads(1 + (my_rank + trial) % 3);
        tchol_set_math((my_rank + trial) % 3 ? TCHOL_MATH_CLASSIC : TCHOL_MATH_FAST);
        pairs_on_any_cpu = true;
        tasks_are_delayed = trial % 8 == 0;
        const part s = scatter_randomly(&a, random_grid()), t = scatter_randomly(&b, s.grid);
        assert_everywhere(factor(&s, &a) == 0);
        assert_everywhere(tchol_mpi(potrs)(MPI_COMM_WORLD, &s.grid, a.uplo, n, k, s.local.data, &s.layout, t.local.data,
                                           &t.layout) == 0);
        const matrix l = gather(&s, &a), x = gather(&t, &b);
        assert_factor(&a, &l, n);
        assert_product(&a, true, &x, &b);
        free(a.data), free(b.data), free(l.data), free(x.data);
    }
}
END_TEST

START_TEST(hard_cases) {
    enum { NT = 16, N = 3 * NT + 5 };
    static const int places[] = {1, NT, NT + 1, 2 * NT, N, 0, 0};
    tchol_set_tile(NT);
    for (int trial = 0; trial < COUNT(places); trial++) {
        const int k = places[trial], exponent = k ? 0 : trial == 5 ? (IS_DOUBLE ? -1060 : -140) : 100;
        const matrix a = min_matrix(forms[trial % 2], N, ldexp(1, exponent));
        if (k)
            set(&a, N - 1, N - 1, -1), set(&a, k - 1, k - 1, trial % 3 == 0 ? k - 1 : trial % 3 == 1 ? NAN : INFINITY);
        for (int i = 0; IS_COMPLEX && i < N; i++) ((real *)place(&a, i, i))[PARTS - 1] = 7;
        const part s = scatter_randomly(&a, random_grid());
        assert_everywhere(factor(&s, &a) == k);
        const matrix l = gather(&s, &a);
        ck_assert(is_all(&l, k ? k - 1 : N, ldexp(1, exponent / 2)));
        free(a.data), free(l.data);
    }
}
END_TEST

START_TEST(one_ranks_trouble_is_everyones) {
    const matrix a = min_matrix(forms[0], 60, 1);
    const bool last = my_rank == rank_count - 1;
    const part s = scatter(&a, (tchol_mpi_grid){1, rank_count, TCHOL_ROW_MAJOR}, (tchol_mpi_axis){2, 0, 0},
                           (tchol_mpi_axis){2, 0, 0});
    const matrix kept = copy_of(&s.local);
    part bad[4] = {s, s, s, s};
    if (last)
        bad[0].grid.rows = 99, bad[1].local.data = NULL, bad[2].layout.ld = 59,
        bad[3].layout.rows.block = rank_count > 1 ? 3 : 0;
    assert_everywhere(factor(&bad[0], &a) == -2);
    assert_everywhere(factor(&bad[1], &a) == -5);
    assert_everywhere(factor(&bad[2], &a) == -6);
    assert_everywhere(factor(&bad[3], &a) == -6);
    assert_everywhere(tchol_mpi(potrf)(MPI_COMM_WORLD, &s.grid, last ? '?' : 'L', 60, s.local.data, &s.layout) == -3);
    assert_everywhere(tchol_mpi(potrf)(MPI_COMM_WORLD, &s.grid, 'L',
                                       !last            ? 60
                                       : rank_count > 1 ? 59
                                                        : -1,
                                       s.local.data, &s.layout) == -4);
    tchol_release();
    allocations_fail = last;
    const int factored = factor(&s, &a);
    const int solved =
        tchol_mpi(potrs)(MPI_COMM_WORLD, &s.grid, 'L', 60, 60, kept.data, &s.layout, s.local.data, &s.layout);
    allocations_fail = false;
    assert_everywhere(factored == TCHOL_ERR_MEMORY && solved == TCHOL_ERR_MEMORY && same_bits(&kept, &s.local) &&
                      watched.pending == 0);
    free(a.data), free(kept.data), free(s.local.data);
}
END_TEST

/* Every rank multiplies by pairs, and small integers stay exact across the ranks' pieces. */
START_TEST(fast_math_and_trace) {
    tchol_set_math(TCHOL_MATH_FAST);
    pairs_on_any_cpu = true;
    tchol_set_tile(40);
    for (int f = 0; f < 2; f++) {
        const matrix a = min_matrix(forms[f], 230, 49), b = random_columns(a.layout, 230, 30, 0);
        const part s = scatter_randomly(&a, (tchol_mpi_grid){f ? rank_count : 1, f ? 1 : rank_count, TCHOL_ROW_MAJOR});
        const part t = scatter_randomly(&b, s.grid);
        const char *path = scratch_file("ranks.json", NULL);
        tchol_set_trace(path);
        watch_verbose();
        const int result = factor(&s, &a);
        const bool paired = verbose_value("math=fast") == 0;
        assert_everywhere(result == 0 && paired == has_cheap_products());
        watched.blocking = 0;
        assert_everywhere(tchol_mpi(potrs)(MPI_COMM_WORLD, &s.grid, a.uplo, 230, 30, s.local.data, &s.layout,
                                           t.local.data, &t.layout) == 0);
        assert_everywhere(watched.blocking == 0);
        static char text[1 << 20];
        FILE *file = fopen(path, "r");
        text[fread(text, 1, sizeof text - 1, file)] = 0;
        fclose(file);
        assert_everywhere(strstr(text, "\"routine\":\"potrf\"") && strstr(text, "\"routine\":\"trsm\"") &&
                          strstr(text, "receive"));
        const matrix l = gather(&s, &a);
        ck_assert(is_all(&l, 230, 7));
        free(a.data), free(b.data), free(l.data), free(t.local.data);
    }
}
END_TEST

#ifdef PRECISION_d
static long threads_of_a_call(MPI_Comm comm, int *result) {
    const matrix a = min_matrix(forms[0], 800, 1);
    const tchol_mpi_layout layout = {{64, 0, 0}, {64, 0, 0}, 800};
    watch_verbose();
    *result = tchol_mpi_dpotrf(comm, &(tchol_mpi_grid){1, 1, TCHOL_ROW_MAJOR}, 'L', 800, a.data, &layout);
    free(a.data);
    return verbose_value("threads=");
}

/* Each rank is a subgrid of its own here, and none is bound to a core. */
START_TEST(ranks_share_the_cores) {
    int level, result;
    MPI_Query_thread(&level);
    const long share = clamp(sysconf(_SC_NPROCESSORS_ONLN) / rank_count, 1, tchol_get_num_threads());
    const long threads = threads_of_a_call(MPI_COMM_SELF, &result);
    assert_everywhere(result == 0 &&
                      (level == MPI_THREAD_SINGLE ? threads == 1 : threads <= share && threads >= min(share, 2)));
    tchol_set_num_threads(3);
    assert_everywhere(threads_of_a_call(MPI_COMM_SELF, &result) == (level == MPI_THREAD_SINGLE ? 1 : 3));
    watched.splits_fail = true;
    threads_of_a_call(MPI_COMM_WORLD, &result);
    watched.splits_fail = false;
    assert_everywhere(result == TCHOL_ERR_MPI);
}
END_TEST

/* The formulas of docs/mpi.md, on a square grid. */
START_TEST(traffic_follows_the_formula) {
    const int side = (int)sqrt(rank_count), n = 1920, nt = 192;
    const matrix a = min_matrix(forms[0], n, 1);
    const part s = scatter(&a, (tchol_mpi_grid){side, side, TCHOL_ROW_MAJOR}, (tchol_mpi_axis){16, 0, 0},
                           (tchol_mpi_axis){16, 0, 0});
    tchol_set_tile(nt);
    tchol_release();
    watched.bytes = watched.messages = 0;
    allocated_bytes = 0;
    assert_everywhere(factor(&s, &a) == 0);
    assert_everywhere(allocated_bytes < (int64_t)sizeof(double) * 7 * nt * (n / side + 3 * nt) + (4 << 20));
    double counted[2] = {(double)watched.bytes, (double)watched.messages}, most[2];
    MPI_Allreduce(counted, most, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, counted, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double p = side, ranks = p * p, steps = (double)n / nt, others = (ranks - 1) / ranks;
    const double bytes = 8 * (n * (n - nt) / 2.0 * (p - 1) * (2 + 1 / p) / ranks + n * others * (nt + 1 + nt / ranks));
    const double groups = steps * (steps - 1) / 2 / p + steps; /* rows of PEs in all the steps, at most */
    const double messages = groups * 3 * (p - 1) / p + steps * 2 * others;
    if (my_rank == 0)
        printf("%d x %d ranks: a rank got %.0f bytes (formula %.0f, most %.0f) in %.1f messages (formula %.1f, most "
               "%.0f)\n",
               side, side, counted[0] / ranks, bytes, most[0], counted[1] / ranks, messages, most[1]);
    ck_assert(fabs(counted[0] / ranks - bytes) <= 1e-3 * bytes && counted[1] / ranks <= messages &&
              counted[1] / ranks >= 0.7 * messages);
    const matrix l = gather(&s, &a);
    ck_assert(is_all(&l, n, 1));
    free(a.data), free(l.data);
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("ranks"), random_layouts, "", true);
    add_test(SUITE("ranks"), hard_cases, "", false);
    add_test(SUITE("ranks"), one_ranks_trouble_is_everyones, "", false);
    add_test(SUITE("ranks"), fast_math_and_trace, "", false);
#ifdef PRECISION_d
    add_test(SUITE("ranks"), ranks_share_the_cores, "cores", false);
    add_test(SUITE("ranks"), traffic_follows_the_formula, "traffic", false);
#endif
}
