/* Many matrices of one size, shared out among the threads. Small ones go one to a SIMD lane. */
#include "algo/algo.h"

#include "algo/plan.h"

#include <string.h>

typedef struct {
    const kernels *set;
    const batch *a, *b; /* b is NULL for potrf */
    int *info;
    int64_t count, share; /* matrices in all, and in a task */
    char *scratch;        /* for each thread, if by lanes; else */
    call *calls;          /* a serial call for each thread */
} job;

static view member_of(const batch *b, int64_t i) {
    view one = b->first;
    one.data += i * b->stride;
    return one;
}

static void run_lanes(void *context, int64_t task, int member) {
    const job *j = context;
    const int64_t first = task * j->share, count = min(j->share, j->count - first);
    const view a = member_of(j->a, first), b = j->b ? member_of(j->b, first) : a;
    char *scratch = j->scratch + (int64_t)member * j->set->lanes_bytes(a.rows, j->b ? b.cols : 0);
    if (j->b)
        j->set->potrs_lanes(&a, j->a->stride, &b, j->b->stride, count, scratch);
    else
        j->set->potrf_lanes(&a, j->a->stride, count, memset(j->info + first, 0, (size_t)count * sizeof *j->info),
                            scratch);
}

/* A factorization first reads each column only when it needs it, too late to hide the wait. */
static void prefetch_triangle(const view *a) {
    for (int64_t run = 0; run < a->rows; run++) {
        const scalar *first = a->data + run * a->ld + (a->transposed ? 0 : run),
                     *last = first + (a->transposed ? run : a->rows - 1 - run);
        for (const scalar *at = first; at < last; at += CACHE_LINE / sizeof *at) __builtin_prefetch(at, 1);
        __builtin_prefetch(last, 1);
    }
}

static void run_each(void *context, int64_t task, int member) {
    const job *j = context;
    for (int64_t i = task * j->share; i < min(j->count, (task + 1) * j->share); i++) {
        const view a = member_of(j->a, i), b = j->b ? member_of(j->b, i) : a;
        const view next = member_of(j->a, min(i + 1, j->count - 1));
        if (a.rows <= 48) prefetch_triangle(&next);
        if (j->b)
            TYPED(solve)(&j->calls[member], &a, &b, BOTH_WAYS);
        else
            j->info[i] = TYPED(cpu_potrf)(&j->calls[member], &a);
    }
}

static bool reserve(call *c, const job *j) {
    return j->b ? TYPED(reserve_sweep)(c, &j->a->first, &j->b->first) : TYPED(reserve_potrf)(c, &j->a->first);
}

/* With too few to go round, the threads work within each matrix instead. The bits are the same. */
static int run_one_by_one(call *c, job *j, int threads) {
    if (threads == 1 || (j->count < 4 * threads && threads_worth(cube(j->a->first.rows) / 6) >= threads)) {
        j->calls = c;
        return reserve(c, j) ? (team_for(1, ceil_div(j->count, j->share), run_each, j), 0) : TCHOL_ERR_MEMORY;
    }
    if (!(j->calls = (call *)workspace_get(&c->workspace, threads * (int64_t)sizeof *c))) return TCHOL_ERR_MEMORY;
    options serial = *c->options;
    serial.threads = 1;
    bool ready = true;
    for (call *own = j->calls; own < j->calls + threads; own++) {
        call_open(own, &serial);
        ready = ready && reserve(own, j);
    }
    if (ready) note_threads(c, team_for(threads, ceil_div(j->count, j->share), run_each, j));
    for (call *own = j->calls; own < j->calls + threads; own++) workspace_close(&own->workspace);
    return ready ? 0 : TCHOL_ERR_MEMORY;
}

static int run(call *c, job *j) {
    const int64_t n = j->a->first.rows, k = j->b ? j->b->first.cols : 0;
    j->set = plan_native_kernels(c);
    /* A group costs as much as a few single matrices, however many lanes are filled. */
    const bool by_lanes =
        n <= j->set->batch_order && n * k <= triangle(BATCH_ORDER) / 2 && k <= j->set->strip && j->count >= 4;
    const double each =
        (j->b ? square(n) * (double)k : cube(n) / 6) + STREAMING_COST * (square(n) + (by_lanes ? 0 : 100));
    const int threads = plan_threads(c, each * (double)j->count, j->count);
    j->share = threads == 1 ? j->count : round_up(ceil_div(j->count, 4L * threads), by_lanes ? j->set->strip : 1);
    if (!by_lanes) return run_one_by_one(c, j, threads);

    if (!(j->scratch = workspace_get(&c->workspace, (int64_t)threads * j->set->lanes_bytes(n, k)))) return TCHOL_ERR_MEMORY;
    note_threads(c, team_for(threads, ceil_div(j->count, j->share), run_lanes, j));
    return 1;
}

int TYPED(potrf_batch)(call *c, const batch *a, int64_t count, int *info) {
    const bool empty = a->first.rows == 0 || count == 0;
    const int by_lanes = empty ? 0 : run(c, &(job){.a = a, .info = info, .count = count});
    if (by_lanes < 0) return by_lanes;
    int64_t failed = 0;
    for (int64_t i = 0; i < count; i++) {
        if (empty) info[i] = 0;
        if (!UNLIKELY(info[i])) continue;
        const view one = member_of(a, i);
        if (by_lanes) info[i] = TYPED(cpu_potrf)(c, &one); /* the lanes left it as it was; this needs only the stack */
        failed += info[i] != 0;
    }
    return (int)min(failed, INT32_MAX);
}

int TYPED(potrs_batch)(call *c, const batch *l, const batch *b, int64_t count) {
    if (b->first.rows == 0 || b->first.cols == 0 || count == 0) return 0;
    return (int)min(run(c, &(job){.a = l, .b = b, .count = count}), 0);
}
