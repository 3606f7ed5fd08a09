/* Factor in single precision, then refine to double's backward error: dsposv and zcposv. */
#include "algo/algo.h"

#include "algo/plan.h"

#include <string.h>

#if !IS_DOUBLE

int TYPED(factor_single)(call *c, void *a, int64_t n, int64_t ld, bool transposed) {
    return TYPED(potrf)(c, &(view){a, n, n, ld, transposed, false});
}

int TYPED(solve_single)(call *c, void *l, int64_t n, int64_t ld, bool transposed, void *b, int64_t k) {
    const view columns = column_major(b, n, k, n);
    return TYPED(solve)(c, &(view){l, n, n, ld, transposed, false}, &columns, BOTH_WAYS);
}

#else

/* What `iterations` says when the solve was done in double, as in LAPACK. */
enum {
    NO_MEMORY = -1,
    OUT_OF_RANGE = -2,
    SINGLE_FAILED = -3,
    MAX_ITERATIONS = 30,
    NO_CONVERGENCE = -MAX_ITERATIONS - 1
};
enum { RUNS_A_TASK = 32 };

typedef struct {
    view a, x, r;
    int64_t ld;                     /* of the copy */
    float *single, *columns;        /* A's triangle as it lies in memory; the residuals */
    double *ones, *roots, *weights; /* 1, sqrt(a_ii) and its inverse */
    double *sums, *weighted_sums;   /* of each run of A's memory */
    double *scales;                 /* of each residual */
    double norm, weighted_norm;
} refinement;

/* Runs of A to single precision. A transposed triangle stays so: its copy is upper. */
static void demote_runs(void *context, int64_t task, UNUSED int member) {
    const refinement *m = context;
    const int64_t n = m->a.rows;
    for (int64_t j = task * RUNS_A_TASK; j < min(n, (task + 1) * RUNS_A_TASK); j++) {
        const double *from = (const double *)(m->a.data + j * m->a.ld), *weights = m->weights;
        float *to = m->single + PARTS * j * m->ld;
        const int64_t first = m->a.transposed ? 0 : j + 1, end = m->a.transposed ? j : n;
        double sum = 0, weighted = 0;
#pragma omp simd reduction(+ : sum, weighted)
        for (int64_t i = first; i < end; i++) {
            const double re = from[PARTS * i], im = from[PARTS * i + PARTS - 1];
            to[PARTS * i] = (float)re;
            to[PARTS * i + PARTS - 1] = (float)im;
            const double size = IS_COMPLEX ? (fabs(re) + fabs(im)) * M_SQRT1_2 : fabs(re); /* at most |a_ij| */
            sum += size;
            weighted += size * weights[i];
        }
        to[PARTS * j + PARTS - 1] = 0;
        to[PARTS * j] = (float)from[PARTS * j];
        m->sums[j] = sum + fabs(from[PARTS * j]);
        m->weighted_sums[j] = 1 + weighted * weights[j];
    }
}

static bool overflows_single(const view *a, int64_t run) {
    const double *parts = (const double *)(a->data + run * a->ld);
    for (int64_t p = a->transposed ? 0 : PARTS * run; p < PARTS * (a->transposed ? run + 1 : a->rows); p++)
        if (fabs(parts[p]) > FLT_MAX && (p != PARTS * run + 1 || !IS_COMPLEX)) return true;
    return false;
}

/* Copies A, and finds lower bounds of its norm as it is and with a unit diagonal. False if it is out of range. */
static bool demote_matrix(call *c, refinement *m) {
    const int64_t n = m->a.rows, tasks = ceil_div(n, RUNS_A_TASK);
    for (int64_t i = 0; i < n; i++) {
        const double diagonal = real_part(*entry(&m->a, i, i));
        m->ones[i] = 1;
        m->roots[i] = diagonal > 0 ? sqrt(diagonal) : 1;
        m->weights[i] = 1 / m->roots[i];
    }
    team_for(plan_threads(c, square(n) / 2 * STREAMING_COST, tasks), tasks, demote_runs, m);
    for (int64_t j = 0; j < n; j++) {
        if (!(m->sums[j] < FLT_MAX / 2) && overflows_single(&m->a, j)) return false;
        m->norm = fmax(m->norm, m->sums[j]);
        m->weighted_norm = fmax(m->weighted_norm, m->weighted_sums[j]);
    }
    return true;
}

/* The largest |x_i| weights_i; NaN if any is not finite. */
static double largest(const scalar *x, int64_t n, const double *weights) {
    const double *parts = (const double *)x;
    double size = 0, poison = 0;
#pragma omp simd reduction(max : size) reduction(+ : poison)
    for (int64_t i = 0; i < n; i++) {
        const double part =
            (fabs(parts[PARTS * i]) + (IS_COMPLEX ? fabs(parts[PARTS * i + PARTS - 1]) : 0)) * weights[i];
        size = part > size ? part : size;
        poison += 0 * part;
    }
    return size + poison;
}

/* X += inv(A) R, in single. Each residual is scaled to the matrix first, so none leaves the range. */
static int correct(call *c, const refinement *m) {
    const int64_t n = m->x.rows, k = m->x.cols;
    const double flip = m->a.conjugated ? -1 : 1; /* the copy holds conj(A) */
    for (int64_t j = 0; j < k; j++) {
        const double size = largest(entry(&m->r, 0, j), n, m->weights);
        if (!isfinite(size)) return OUT_OF_RANGE;
        m->scales[j] = size >= DBL_MIN ? without_fraction(size) : 1;
        const double *from = (const double *)entry(&m->r, 0, j), inverse = 1 / m->scales[j];
#pragma omp simd
        for (int64_t p = 0; p < PARTS * n; p += PARTS) {
            m->columns[PARTS * n * j + p + PARTS - 1] = (float)(from[p + PARTS - 1] * inverse * flip);
            m->columns[PARTS * n * j + p] = (float)(from[p] * inverse);
        }
    }
    if ((IS_COMPLEX ? c_solve_single : s_solve_single)(c, m->single, n, m->ld, m->a.transposed, m->columns, k))
        return NO_MEMORY;
    for (int64_t j = 0; j < k; j++) {
        double *to = (double *)entry(&m->x, 0, j);
        const float *from = m->columns + PARTS * n * j;
        const double scale = m->scales[j];
#pragma omp simd
        for (int64_t p = 0; p < PARTS * n; p += PARTS) {
            to[p] += from[p] * scale;
            if (IS_COMPLEX) to[p + 1] += from[p + 1] * scale * flip;
        }
    }
    return 0;
}

/* How far the worst column's backward error is above the goal, which is LAPACK's. It must also hold
 * with A scaled to a unit diagonal, or rows with small entries could stay at single accuracy. */
static double excess(const refinement *m) {
    const int64_t n = m->x.rows;
    const double goal = sqrt((double)n) * DBL_EPSILON / 2;
    double worst = 0;
    for (int64_t j = 0; j < m->x.cols; j++) {
        const scalar *x = entry(&m->x, 0, j), *r = entry(&m->r, 0, j);
        const double size = largest(r, n, m->ones);
        if (size == 0) continue;
        const double plain = size / largest(x, n, m->ones) / m->norm;
        const double weighted = largest(r, n, m->weights) / largest(x, n, m->roots) / m->weighted_norm;
        if (!isfinite(plain) || !isfinite(weighted)) return INFINITY;
        worst = fmax(worst, fmax(plain, weighted) / goal);
    }
    return worst;
}

/* R = B - A X. For the smallest real systems the goal is as small as the rounding of the residual itself,
 * so there it is summed in the order of an optimised BLAS, with which callers check it. */
static int find_residual(call *c, const refinement *m, const view *b) {
    const int64_t n = m->x.rows;
    TYPED(copy)(&m->r, b, FULL);
    if (IS_COMPLEX || n > 8) return TYPED(subtract_product)(c, &m->a, &m->x, &m->r);
    for (int64_t j = 0; j < m->x.cols; j++)
        for (int64_t i = 0; i < n; i++) {
            double sum = 0;
            for (int64_t k = 0; k < n; k++)
                sum = fma(real_part(*entry(&m->a, max(i, k), min(i, k))), real_part(*entry(&m->x, k, j)), sum);
            *entry(&m->r, i, j) -= sum;
        }
    return 0;
}

/* Returns the iterations that it took, or why it gave up. */
static int refine(call *c, refinement *m, const view *b) {
    const int64_t n = m->x.rows;
    if (!demote_matrix(c, m)) return OUT_OF_RANGE;
    const int factored = (IS_COMPLEX ? c_factor_single : s_factor_single)(c, m->single, n, m->ld, m->a.transposed);
    if (factored) return factored > 0 ? SINGLE_FAILED : NO_MEMORY;
    memset(m->x.data, 0, (size_t)(n * m->x.cols) * sizeof(scalar));
    TYPED(copy)(&m->r, b, FULL);
    double best = INFINITY;
    for (int iteration = 0, stalls = 0; iteration <= MAX_ITERATIONS && stalls < 3; iteration++) {
        const int failure = correct(c, m);
        if (failure) return failure;
        if (find_residual(c, m, b)) return NO_MEMORY;
        const double now = excess(m);
        if (now <= 1) return iteration;
        stalls += now >= best;
        best = fmin(best, now);
    }
    return NO_CONVERGENCE;
}

int TYPED(mixed_posv)(call *c, const view *a, const view *b, const view *x, int *iterations) {
    const int64_t n = a->rows, k = b->cols;
    if (n == 0) return *iterations = 0;
    refinement m = {.a = *a, .ld = staggered_ld(n, sizeof(scalar) / 2)};
    const int64_t matrix_bytes = array_bytes(n * m.ld, sizeof(scalar) / 2),
                  column_bytes = array_bytes(n * k, sizeof(scalar));
    char *memory = workspace_take_block(matrix_bytes + 3 * column_bytes + array_bytes(5 * n + k, sizeof(double)));
    int outcome = NO_MEMORY;
    if (memory) {
        m.single = (float *)memory;
        m.x = column_major((scalar *)(memory + matrix_bytes), n, k, n);
        m.r = column_major((scalar *)(memory + matrix_bytes + column_bytes), n, k, n);
        m.columns = (float *)(memory + matrix_bytes + 2 * column_bytes);
        m.weights = (double *)(memory + matrix_bytes + 3 * column_bytes);
        m.ones = m.weights + n, m.roots = m.ones + n, m.sums = m.roots + n, m.weighted_sums = m.sums + n,
        m.scales = m.weighted_sums + n;
        outcome = refine(c, &m, b);
        if (outcome >= 0) TYPED(copy)(x, &m.x, FULL);
        workspace_return_block(memory);
    }
    int result = 0;
    if (outcome < 0) {
        result = TYPED(reserve_sweep)(c, a, x) ? TYPED(potrf)(c, a) : TCHOL_ERR_MEMORY;
        if (!result) TYPED(copy)(x, b, FULL);
        if (!result) result = TYPED(solve)(c, a, x, BOTH_WAYS);
    }
    if (result >= 0) *iterations = outcome;
    return result;
}

#endif
