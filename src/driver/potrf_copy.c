/* Factoring out of place, with or without jitter. */
#include "driver/driver.h"

#include "base/exceptions.h"

#include <string.h>

/* The two views have the same form, so their runs of memory match. */
static void copy_runs(void *context, int64_t task, UNUSED int member) {
    const view *a = context, *l = a + 1;
    const int64_t n = a->rows;
    for (int64_t run = task * RUNS_A_TASK; run < min(n, (task + 1) * RUNS_A_TASK); run++) {
        const range kept = run_part(a, LOWER, run);
        scalar *to = run_start(l, run);
        if (l->data != a->data)
            memcpy(to + kept.first, run_start(a, run) + kept.first, (size_t)length_of(kept) * sizeof *to);
        memset(a->transposed ? to + kept.end : to, 0, (size_t)(n - length_of(kept)) * sizeof *to);
    }
}

INLINE void copy_triangle(call *c, const view *a, const view *l) {
    const int64_t n = a->rows, tasks = ceil_div(n, RUNS_A_TASK);
    if (n > FEW_RUNS) {
        team_for(plan_threads(c, square(n) * STREAMING_COST, tasks), tasks, copy_runs, (view[]){*a, *l});
        return;
    }
    const view from = *a, to = *l; /* copies that the stores cannot alias */
    for (int64_t run = 0; run < n; run++) {
        const range kept = run_part(&from, LOWER, run);
        for (int64_t at = 0; at < n; at++)
            run_start(&to, run)[at] =
                (uint64_t)(at - kept.first) < (uint64_t)length_of(kept) ? run_start(&from, run)[at] : 0;
    }
}

/* Goes on from a factorization that failed with that result. */
static NOINLINE int add_jitter(call *c, potrf_plan *p, const view *a, const view *l, char *memory, int result,
                               real limit, real *added) {
    if (!TYPED(is_bounded)(a, REAL_MAX)) return result;
    double mean = 0;
    for (int64_t j = 0; j < a->rows; j++) mean += (double)real_part(*entry(a, j, j)) / (double)a->rows;
    const real most = mean > 0 ? (real)fmin(limit * mean, REAL_MAX) : 0;
    /* The units grow, not the amount, which could underflow to 0 and stay there. */
    double units = REAL_EPSILON;
    while (result > 0 && *added < most) {
        const real amount = (real)fmin(units * mean, most);
        units *= 10;
        if (amount == *added) continue;
        *added = amount;
        copy_triangle(c, a, l);
        for (int64_t j = 0; j < a->rows; j++) *entry(l, j, j) += amount;
        result = TYPED(factor_run)(c, p, l, memory);
    }
    return result;
}

static NOINLINE int plan_and_run(call *c, const view *a, const view *l, real limit, real *added) {
    potrf_plan p;
    TYPED(potrf_plan)(c, &p, l);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    copy_triangle(c, a, l);
    int result = TYPED(factor_run)(c, &p, l, memory);
    if (result >= 0) *added = 0;
    if (result > 0 && limit > 0) {
        const exceptions held = exceptions_hold();
        result = add_jitter(c, &p, a, l, memory, result, limit, added);
        exceptions_drop(&held);
    }
    workspace_close(memory, p.bytes);
    return result;
}

int TYPED(potrf_copy)(call *c, const view *a, const view *l) {
    if (!is_plainly_small(c, a->rows)) return plan_and_run(c, a, l, 0, &(real){0});
    copy_triangle(c, a, l);
    return TYPED(factor)(c, l);
}

int TYPED(potrf_jitter)(call *c, const view *a, const view *l, real limit, real *added) {
    if (!is_plainly_small(c, a->rows) || TYPED(potrf_copy)(c, a, l) != 0) return plan_and_run(c, a, l, limit, added);
    *added = 0;
    return 0;
}
