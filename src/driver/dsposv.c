/* Factor in single precision, then refine to double's backward error: dsposv and zcposv. */
#include "driver/driver.h"

#include "algo/sweep.h"
#include "base/exceptions.h"

#include <string.h>

#if !IS_DOUBLE

int TYPED(factor_single)(call *c, void *a, int64_t n, int64_t ld, bool transposed) {
    return TYPED(factor)(c, &(view){a, n, n, ld, transposed, false});
}

int TYPED(solve_single)(call *c, void *l, int64_t n, int64_t ld, bool transposed, void *b, int64_t k) {
    const view columns = column_major(b, n, k, n);
    return TYPED(trsm)(c, &(view){l, n, n, ld, transposed, false}, &columns, SWEEP_BOTH_WAYS);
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
        const range places = strictly_lower_part(m->a.transposed, n, j);
        double sum = 0, weighted = 0;
#pragma omp simd reduction(+ : sum, weighted)
        for (int64_t i = places.first; i < places.end; i++) {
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
        m->norm = fmax(m->norm, m->sums[j]);
        m->weighted_norm = fmax(m->weighted_norm, m->weighted_sums[j]);
    }
    return m->norm < FLT_MAX / 2 || TYPED(is_bounded)(&m->a, FLT_MAX);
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

/* The worst column's backward error, in units of rounding. It is also taken with A scaled to a unit diagonal, or rows
 * with small entries could stay at single accuracy. */
static double backward_error(const refinement *m) {
    const int64_t n = m->x.rows;
    double worst = 0;
    for (int64_t j = 0; j < m->x.cols; j++) {
        const scalar *x = entry(&m->x, 0, j), *r = entry(&m->r, 0, j);
        const double size = largest(r, n, m->ones);
        if (size == 0) continue;
        const double plain = size / largest(x, n, m->ones) / m->norm;
        const double weighted = largest(r, n, m->weights) / largest(x, n, m->roots) / m->weighted_norm;
        if (!isfinite(plain) || !isfinite(weighted)) return INFINITY;
        worst = fmax(worst, fmax(plain, weighted) / (DBL_EPSILON / 2));
    }
    return worst;
}

typedef struct {
    long double re, im;
} extended;

/* sum - a x, for the entries of a row of A that lie `step` apart, with `sign` on their imaginary parts. */
INLINE extended subtract_row(extended sum, const scalar *a, int64_t step, long double sign, const scalar *x,
                             int64_t count) {
    for (int64_t k = 0; k < count; k++) {
        const long double re = real_part(a[k * step]);
        sum.re -= re * real_part(x[k]);
        if (!IS_COMPLEX) continue;
        const long double im = sign * imaginary_part(a[k * step]);
        sum.re += im * imaginary_part(x[k]);
        sum.im -= re * imaginary_part(x[k]) + im * real_part(x[k]);
    }
    return sum;
}

/* R = B - A X, summed in extended precision, and some ten times as slowly as by hemm. */
static void find_precise_residual(const refinement *m, const view *b) {
    const view *a = &m->a;
    const double sign = a->conjugated ? -1 : 1;
    for (int64_t j = 0; j < m->x.cols; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            const scalar *x = entry(&m->x, 0, j), diagonal = real_part(*entry(a, i, i));
            extended sum = {real_part(*entry(b, i, j)), imaginary_part(*entry(b, i, j))};
            sum = subtract_row(sum, entry(a, i, 0), col_step(a), sign, x, i);
            sum = subtract_row(sum, &diagonal, 0, 1, x + i, 1);
            sum = subtract_row(sum, entry(a, i + 1, i), row_step(a), -sign, x + i + 1, a->rows - i - 1);
            double *parts = (double *)entry(&m->r, i, j);
            parts[PARTS - 1] = (double)sum.im;
            parts[0] = (double)sum.re;
        }
}

/* Returns the iterations that it took, why it gave up, or TCHOL_ERR_DEVICE. */
static int refine(call *c, refinement *m, const view *b) {
    const int64_t n = m->x.rows;
    if (!demote_matrix(c, m)) return OUT_OF_RANGE;
    const int factored = (IS_COMPLEX ? c_factor_single : s_factor_single)(c, m->single, n, m->ld, m->a.transposed);
    if (factored == TCHOL_ERR_DEVICE) return factored;
    if (factored) return factored > 0 ? SINGLE_FAILED : NO_MEMORY;
    memset(m->x.data, 0, (size_t)(n * m->x.cols) * sizeof(scalar));
    TYPED(copy)(&m->r, b, FULL);
    /* LAPACK's goal is sqrt(n) units. But a residual in double is itself off by up to NOISE, so it proves the goal only
     * from that far below. If it gets down to its noise without doing so, a precise one takes over, which brings X to
     * its last bit. */
    const double goal = sqrt((double)n), NOISE = 2;
    double best = INFINITY;
    bool precise = goal <= NOISE, polished = false;
    for (int iteration = 0, stalls = 0; iteration <= MAX_ITERATIONS && stalls < 3; iteration++) {
        const int failure = correct(c, m);
        if (failure) return failure;
        if (precise) {
            find_precise_residual(m, b);
        } else {
            TYPED(copy)(&m->r, b, FULL);
            if (TYPED(hemm)(c, &m->a, &m->x, &m->r)) return NO_MEMORY;
        }
        const double error = backward_error(m);
        if (error == 0 || error <= (polished ? goal : goal - NOISE)) return iteration;
        if (error <= 2 * NOISE && !precise) find_precise_residual(m, b);
        if (error <= 2 * NOISE) precise = polished = true;
        stalls += error >= best;
        best = fmin(best, error);
    }
    return NO_CONVERGENCE;
}

static int64_t lay_out(refinement *m, int64_t k, arena memory) {
    const int64_t n = m->a.rows;
    m->single = arena_take(&memory, n * m->ld, sizeof(scalar) / 2);
    m->x = column_major(arena_take(&memory, n * k, sizeof(scalar)), n, k, n);
    m->r = column_major(arena_take(&memory, n * k, sizeof(scalar)), n, k, n);
    m->columns = arena_take(&memory, n * k, sizeof(scalar) / 2);
    m->ones = arena_take(&memory, n, sizeof(double));
    m->roots = arena_take(&memory, n, sizeof(double));
    m->weights = arena_take(&memory, n, sizeof(double));
    m->sums = arena_take(&memory, n, sizeof(double));
    m->weighted_sums = arena_take(&memory, n, sizeof(double));
    m->scales = arena_take(&memory, k, sizeof(double));
    return memory.used;
}

/* The steps in single precision open workspaces of their own, as their failure only means a solve in double. */
int TYPED(mixed_posv)(call *c, const view *a, const view *b, const view *x, int *iterations) {
    if (a->rows == 0) return *iterations = 0;
    refinement m = {.a = *a, .ld = staggered_ld(a->rows, sizeof(scalar) / 2)};
    char *memory = workspace_take_block(lay_out(&m, b->cols, (arena){0}));
    int outcome = NO_MEMORY;
    if (memory) {
        lay_out(&m, b->cols, (arena){memory, 0});
        const exceptions held = exceptions_hold();
        outcome = refine(c, &m, b);
        exceptions_drop(&held);
        if (outcome >= 0) TYPED(copy)(x, &m.x, FULL);
        workspace_return_block(memory);
    }
    if (outcome == TCHOL_ERR_DEVICE) return outcome;
    const int result = outcome < 0 ? TYPED(posv)(c, a, b, x) : 0;
    if (result >= 0) *iterations = outcome;
    return result;
}

#endif
