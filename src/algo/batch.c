/* Many matrices of one size, shared out among the threads. Small ones go one to a SIMD lane. */
#include "algo/algo.h"

#include "algo/potrf.h"
#include "algo/sweep.h"
#include "base/exceptions.h"

#include <string.h>

typedef union {
    potrf_plan factor;
    sweep_plan solve;
} matrix_plan;

typedef struct {
    call *call;
    const kernels *set;
    const batch *a, *b; /* b is NULL for potrf */
    int *info;
    int64_t count, share; /* matrices in all, and in a task */
    bool by_lanes;
    int threads;
    char *memory; /* for each thread */
    int64_t member_bytes;
    matrix_plan each; /* unless by lanes */
} job;

static view member_of(const batch *b, int64_t i) {
    view one = b->first;
    one.data += i * b->stride;
    return one;
}

static void run_lanes(void *context, int64_t task, int member) {
    const job *j = context;
    const int64_t first = task * j->share, count = min(j->share, j->count - first);
    const view a = member_of(j->a, first);
    char *scratch = j->memory + member * j->member_bytes;
    if (j->b) {
        const view b = member_of(j->b, first);
        j->set->potrs_lanes(&a, j->a->stride, &b, j->b->stride, count, scratch);
    } else {
        memset(j->info + first, 0, (size_t)count * sizeof *j->info);
        const exceptions held = exceptions_hold(); /* a lane goes on past a bad pivot */
        j->set->potrf_lanes(&a, j->a->stride, count, j->info + first, scratch);
        exceptions_drop(&held);
    }
}

/* A run writes in its plan and its call, so each thread has copies. */
static void run_each(void *context, int64_t task, int member) {
    const job *j = context;
    matrix_plan each = j->each;
    call own = *j->call, *c = j->threads > 1 ? &own : j->call;
    char *memory = j->memory + member * j->member_bytes;
    for (int64_t i = task * j->share; i < min(j->count, (task + 1) * j->share); i++) {
        const view a = member_of(j->a, i), next = member_of(j->a, min(i + 1, j->count - 1));
        if (a.rows <= PREFETCHED_ORDER) prefetch_triangle(&next);
        if (j->b) {
            const view b = member_of(j->b, i);
            TYPED(trsm_run)(c, &each.solve, &a, &b, memory);
        } else {
            j->info[i] = TYPED(potrf_run)(c, &each.factor, &a, memory);
        }
    }
}

static void plan(call *c, job *j) {
    const int64_t n = j->a->first.rows, k = j->b ? j->b->first.cols : 0;
    j->set = plan_native_kernels(c);
    j->by_lanes = goes_by_lanes(j->set, n, k, j->count);
    const double arithmetic = j->b ? square(n) * (double)k : cube(n) / 6;
    const double moving = STREAMING_COST * (square(n) + (j->by_lanes ? 0 : 100));
    j->threads = plan_threads(c, (arithmetic + moving) * (double)j->count, j->count);
    /* With too few to go round, the threads work within each matrix instead. The bits are the same. */
    if (j->count < 4 * j->threads && threads_worth(cube(n) / 6) >= j->threads) j->threads = 1;
    j->share = j->count;
    if (j->threads > 1) j->share = round_up(ceil_div(j->count, 4L * j->threads), j->by_lanes ? j->set->strip : 1);
    if (j->by_lanes) {
        j->member_bytes = j->set->lanes_bytes(n, k);
        return;
    }
    if (j->threads > 1) c->limit = 1;
    if (j->b)
        TYPED(trsm_plan)(c, &j->each.solve, &j->a->first, &j->b->first, SWEEP_BOTH_WAYS);
    else
        TYPED(potrf_plan)(c, &j->each.factor, &j->a->first);
    j->member_bytes = j->b ? j->each.solve.bytes : j->each.factor.bytes;
}

/* Returns 0, or TCHOL_ERR_MEMORY. */
static NOINLINE int run(call *c, job *j, const batch *a, const batch *b, int64_t count, int *info) {
    j->call = c;
    j->a = a;
    j->b = b;
    j->count = count;
    j->info = info;
    plan(c, j);
    j->memory = workspace_open(j->threads * j->member_bytes);
    if (!j->memory) return TCHOL_ERR_MEMORY;
    team_task *const task = j->by_lanes ? run_lanes : run_each;
    if (j->threads == 1)
        task(j, 0, 0);
    else
        note_threads(c, team_for(j->threads, ceil_div(count, j->share), task, j));
    workspace_close(j->memory, j->threads * j->member_bytes);
    j->memory = NULL;
    return 0;
}

int TYPED(potrf_batch)(call *c, const batch *a, int64_t count, int *info) {
    if (a->first.rows == 0 || count == 0) {
        for (int64_t i = 0; i < count; i++) info[i] = 0;
        return 0;
    }
    job j;
    if (run(c, &j, a, NULL, count, info)) return TCHOL_ERR_MEMORY;
    int64_t failed = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!UNLIKELY(info[i])) continue;
        const view one = member_of(a, i);
        if (j.by_lanes) info[i] = TYPED(potrf)(c, &one); /* the lanes left it as it was; this needs only the stack */
        failed += info[i] != 0;
    }
    return (int)min(failed, INT32_MAX);
}

int TYPED(potrs_batch)(call *c, const batch *l, const batch *b, int64_t count) {
    if (b->first.rows == 0 || b->first.cols == 0 || count == 0) return 0;
    job j;
    return run(c, &j, l, b, count, NULL);
}
