/* Every routine on teams far larger than the machine, with random delays in its tasks. The bits must be one thread's.
 */
#include "matrix.h"

typedef enum { POTRF, POTRF_FAILING, POTRF_SPARSE, POTRI, POTRS, CORRELATE, UPDATE, DOWNDATE, APPEND, PSTRF } routine;

typedef struct {
    routine routine;
    int n, k, tile;
} job;

static int run(const job *j, const matrix *a, const matrix *b) {
    static int pivots[2000];
    const int64_t n = j->n;
    switch (j->routine) {
    case POTRI: return PUBLIC(potri)(a->layout, a->uplo, n, a->data, a->ld);
    case POTRS: return PUBLIC(potrs)(a->layout, a->uplo, n, j->k, a->data, a->ld, b->data, b->ld);
    case CORRELATE: return PUBLIC(correlate)(a->layout, a->uplo, n, j->k, a->data, a->ld, b->data, b->ld);
    case UPDATE: return PUBLIC(update)(a->layout, a->uplo, n, j->k, a->data, a->ld, b->data, b->ld);
    case DOWNDATE: return PUBLIC(downdate)(a->layout, a->uplo, n, j->k, a->data, a->ld, b->data, b->ld);
    case APPEND: return PUBLIC(append)(a->layout, a->uplo, n - j->k, j->k, a->data, a->ld);
    case PSTRF: return PUBLIC(pstrf)(a->layout, a->uplo, n, a->data, a->ld, pivots, &(int){0}, -1);
    default: return potrf(a);
    }
}

/* Zeros of both signs, in rows that fill some parts of a tile and not others. */
static void thin_out(const matrix *a) {
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < i - 100 && i / 53 % 3; j++) *place(a, i, j) = i % 7 ? 0 : -(scalar)0;
}

/* A definite matrix also serves as a factor. */
static void check(const job *j, int threads) {
    const matrix a = random_definite(forms[random_int(0, FORMS - 1)], j->n, 1),
                 b = random_columns(a.layout, j->n, j->k, 0);
    if (j->routine == POTRF_FAILING) set(&a, j->n / 3, j->n / 3, -1);
    if (j->routine == POTRF_SPARSE) thin_out(&a);
    const matrix team_a = copy_of(&a), team_b = copy_of(&b);
    tchol_set_tile(j->tile);
    tchol_set_num_threads(1);
    tasks_are_delayed = false;
    ck_assert_int_eq(run(j, &a, &b), j->routine == POTRF_FAILING ? j->n / 3 + 1 : 0);
    tchol_set_num_threads(threads);
    tasks_are_delayed = true;
    largest_team = 0;
    ck_assert_int_eq(run(j, &team_a, &team_b), j->routine == POTRF_FAILING ? j->n / 3 + 1 : 0);
    ck_assert_msg(same_bits(&a, &team_a) && same_bits(&b, &team_b), "routine %d, n = %d, %d threads", j->routine, j->n,
                  threads);
    ck_assert_msg(largest_team >= min(threads, 3), "routine %d had %d threads", j->routine, largest_team);
    free(a.data), free(b.data), free(team_a.data), free(team_b.data);
}

START_TEST(bits_are_one_threads) {
    static const job jobs[] = {{POTRF, 701, 0, 0},          {POTRF, 530, 0, 101},       {POTRF, 520, 0, 10},
                               {POTRF_FAILING, 520, 0, 10}, {POTRF_FAILING, 600, 0, 0}, {POTRF_SPARSE, 640, 0, 0},
                               {POTRI, 611, 0, 0},          {POTRI, 450, 0, 53},        {POTRS, 410, 333, 0},
                               {POTRS, 90, 2500, 0},        {POTRS, 800, 17, 60},       {POTRS, 1300, 1, 260},
                               {CORRELATE, 410, 333, 0},    {CORRELATE, 1200, 1, 100},  {UPDATE, 1300, 1, 130},
                               {DOWNDATE, 700, 6, 0},       {APPEND, 700, 400, 0},      {PSTRF, 1150, 0, 0}};
    most_parts_seen = most_steps_seen = 0;
    for (int j = 0; j < COUNT(jobs); j++)
        check(&jobs[j], j == 0 ? 64 : j % 4 == 3 && j > 3 ? random_int(3, 4) : random_int(5, 64));
    ck_assert(most_steps_seen > 1 && (most_parts_seen > 1 || tchol_get_kernels() == TCHOL_KERNELS_OPENBLAS));
}
END_TEST

START_TEST(so_are_those_of_cheap_products) {
    pairs_on_any_cpu = true;
    check(&(job){POTRF, 640, 0, 96}, random_int(5, 64)); /* so shallow that only some rows are flat */
    check(&(job){POTRF_SPARSE, 640, 0, 0}, random_int(5, 64));
    check(&(job){POTRI, 500, 0, 0}, random_int(5, 64));
    check(&(job){POTRS, 460, 470, 0}, random_int(5, 64));
    tchol_set_math(TCHOL_MATH_FAST);
    check(&(job){POTRF, 701, 0, 0}, random_int(5, 64));
    check(&(job){POTRF_SPARSE, 640, 0, 0}, random_int(5, 64));
}
END_TEST

REGISTER {
    add_test(SUITE("teams"), bits_are_one_threads, IS_DOUBLE && !IS_COMPLEX ? "slow threads" : "slow large", true);
    add_test(SUITE("teams"), so_are_those_of_cheap_products, "slow large", true);
}
