/* Factoring out of place, with or without jitter. */
#include "algo/algo.h"

#include "algo/plan.h"

#include <string.h>

enum { RUNS_A_TASK = 64, FEW_RUNS = 8 };

/* The two views have the same form, so their runs of memory match. */
static void copy_runs(void *context, int64_t task, UNUSED int member) {
    const view *a = context, *l = a + 1;
    const int64_t n = a->rows;
    for (int64_t run = task * RUNS_A_TASK; run < min(n, (task + 1) * RUNS_A_TASK); run++) {
        scalar *to = l->data + run * l->ld;
        const int64_t first = a->transposed ? 0 : run, length = a->transposed ? run + 1 : n - run;
        if (l->data != a->data) memcpy(to + first, a->data + run * a->ld + first, (size_t)length * sizeof *to);
        memset(a->transposed ? to + length : to, 0, (size_t)(n - length) * sizeof *to);
    }
}

static int factor_copy(call *c, const view *a, const view *l, real added) {
    const int64_t n = a->rows, tasks = ceil_div(n, RUNS_A_TASK);
    for (int64_t run = 0; n <= FEW_RUNS && run < n; run++) /* too short for memcpy's calls to pay */
        for (int64_t at = 0; at < n; at++)
            l->data[at + run * l->ld] = (a->transposed ? at <= run : at >= run) ? a->data[at + run * a->ld] : 0;
    if (n > FEW_RUNS) team_for(plan_threads(c, square(n) * STREAMING_COST, tasks), tasks, copy_runs, (view[]){*a, *l});
    for (int64_t j = 0; added > 0 && j < n; j++) *entry(l, j, j) += added;
    return TYPED(potrf)(c, l);
}

int TYPED(potrf_copy)(call *c, const view *a, const view *l) {
    if (a->rows == 0) return 0;
    return a->rows <= 64 || TYPED(reserve_potrf)(c, l) ? factor_copy(c, a, l, 0) : TCHOL_ERR_MEMORY;
}

static bool is_finite(const view *a) {
    for (int64_t run = 0; run < a->rows; run++) {
        const real *parts = (const real *)(a->data + run * a->ld);
        for (int64_t p = a->transposed ? 0 : PARTS * run; p < (a->transposed ? PARTS * run + 1 : PARTS * a->rows); p++)
            if (!isfinite(parts[p]) && !(IS_COMPLEX && p == PARTS * run + 1)) return false;
    }
    return true;
}

int TYPED(potrf_jitter)(call *c, const view *a, const view *l, real limit, real *added) {
    int result = TYPED(potrf_copy)(c, a, l);
    if (result >= 0) *added = 0;
    if (result <= 0 || !is_finite(a)) return result;
    double mean = 0;
    for (int64_t j = 0; j < a->rows; j++) mean += (double)real_part(*entry(a, j, j)) / (double)a->rows;
    const real most = (real)fmin(limit * mean, REAL_MAX),
               least = (real)fmax(REAL_EPSILON * mean, REAL_MIN * REAL_EPSILON);
    while (result > 0 && *added < most) {
        *added = (real)fmin(*added > 0 ? 10 * (double)*added : least, most);
        result = factor_copy(c, a, l, *added);
    }
    return result;
}
