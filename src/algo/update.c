/* L := the factor of L L' + sign X X', in O(k n^2). It is a forward sweep: the tile on the diagonal makes reflections,
 * and the tiles below it apply them to themselves and to their rows of X. A call that fails leaves L as it was.
 * Rank 1 comes here only if rank_one.c declines. */
#include "algo/algo.h"

#include "algo/rank_one.h"
#include "base/exceptions.h"
#include "grid/grid.h"
#include "grid/sweep.h"
#include "tile/panel.h"
#include "tile/tuning.h"

#include <stdatomic.h>

typedef struct {
    const kernels *set;
    view l, x;
    tiling tiles;
    real sign;
    bool writes, on_grid;
    int threads;
    int64_t reflector_bytes, x_bytes;
    char *reflectors, *rows_of_x; /* for each column of tiles; for each row */
    char *grid_memory;
    _Atomic bool is_extreme;
    sweep_pattern pattern;
} modification;

INLINE int64_t reflect(const modification *m, int64_t i, int64_t k) {
    const range rows = tile_range(&m->tiles, i);
    const view l_ik = tile_at(&m->l, rows, tile_range(&m->tiles, k)), x_i = tile_at(&m->x, rows, (range){0, m->x.cols});
    const message x = message_for(&x_i, FULL, m->rows_of_x + i * m->x_bytes);
    if (k == 0) m->set->pack(&x_i, &x);
    const reflection how = {(real *)(m->reflectors + k * m->reflector_bytes), m->sign, m->writes};
    const int64_t bad_pivot = m->set->reflect(&l_ik, i == k, &x, &how);
    return bad_pivot ? rows.first + bad_pivot : 0;
}

static int64_t act(void *context, const pe_task *t, UNUSED int member) { return reflect(context, t->i, t->k); }

static int64_t sweep(call *c, modification *m, bool writes) {
    m->writes = writes;
    if (!m->on_grid) return reflect(m, 0, 0);
    const grid_job job = {.pattern = &m->pattern.pattern,
                          .threads = m->threads,
                          .context = m,
                          .act = act,
                          .routine = writes ? "update" : "rehearsal",
                          .names = {[PE_TRSM] = "larfg", [PE_GEMM] = "larf"}};
    return grid_run(c, &job, m->grid_memory);
}

/* From the last runs to the first, which leaves in cache what the sweep reads first. */
static void scan_runs(void *context, int64_t task, UNUSED int member) {
    modification *m = context;
    const int64_t end = m->l.rows - task * RUNS_A_TASK;
    if (!m->set->squares_are_finite(&m->l, LOWER, (range){max(end - RUNS_A_TASK, 0), end})) m->is_extreme = true;
}

static bool are_squares_finite(modification *m) {
    if (!m->set->squares_are_finite(&m->x, FULL, (range){0, run_count(&m->x)})) return false;
    if (m->threads == 1) return m->set->squares_are_finite(&m->l, LOWER, (range){0, m->l.rows});
    atomic_init(&m->is_extreme, false);
    team_for(m->threads, ceil_div(m->l.rows, RUNS_A_TASK), scan_runs, m);
    return !m->is_extreme;
}

/* An update of a sound factor cannot fail. Anything else is rehearsed, with the same arithmetic. */
static int64_t modify(call *c, modification *m, bool has_sound_diagonal) {
    const bool is_sure = m->sign > 0 && has_sound_diagonal && are_squares_finite(m);
    const int64_t bad_pivot = is_sure ? 0 : sweep(c, m, false);
    return bad_pivot ? bad_pivot : sweep(c, m, true);
}

static void negate_marked_columns(const view *l, const bool *marked) {
    for (int64_t run = 0; run < l->rows; run++) {
        const range places = run_part(l, LOWER, run);
        scalar *entries = run_start(l, run);
        for (int64_t at = places.first; at < places.end; at++)
            if (marked[l->transposed ? at : run]) entries[at] = -entries[at];
    }
}

/* A factor from QR has columns of either sign. Negating one changes neither L L' nor, done twice, any bit. */
static NOINLINE int64_t modify_unusual(call *c, modification *m, bool *negative) {
    bool any = false;
    for (int64_t j = 0; j < m->l.rows; j++) {
        negative[j] = real_part(*entry(&m->l, j, j)) < 0;
        any |= negative[j];
    }
    if (any) negate_marked_columns(&m->l, negative);
    const int64_t bad_pivot = modify(c, m, false);
    if (any && bad_pivot) negate_marked_columns(&m->l, negative);
    return bad_pivot;
}

static void plan(call *c, modification *m) {
    const int64_t n = m->l.rows, k = m->x.cols;
    m->threads = plan_threads(c, square(n) * (double)(k + STREAMING_COST), n);
    m->tiles = plan_tiles(c, update_tiles(m->set, n, k, m->threads));
    m->threads = (int)min(m->threads, ceil_div(m->tiles.count, 2));
    m->on_grid = m->tiles.count > 1 || c->options->trace;
    m->reflector_bytes = m->set->reflector_bytes(m->tiles.size, k);
    m->x_bytes = m->set->packed_bytes(m->tiles.size, k);
    if (!m->on_grid) return;
    const int32_t count = (int32_t)m->tiles.count;
    m->pattern = (sweep_pattern){.kind = SWEEP_FORWARD, .tiles = count, .inner = count, .classes = count};
    sweep_pattern_finish(&m->pattern);
}

static NOINLINE int modify_by_reflections(call *c, const view *l, const view *x, real sign) {
    const int64_t n = l->rows;
    modification m;
    m.set = plan_native_kernels(c);
    m.l = as_stored(l);
    m.x = l->conjugated ? conjugate(x) : subview(x, 0, 0, n, x->cols);
    m.sign = sign;
    plan(c, &m);
    const int64_t reflectors = m.tiles.count * m.reflector_bytes, rows_of_x = m.tiles.count * m.x_bytes;
    const int64_t grid = m.on_grid ? grid_bytes(c, &m.pattern.pattern, m.threads) : 0;
    const int64_t bytes = reflectors + rows_of_x + grid + n * (int64_t)sizeof(bool);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    m.reflectors = memory;
    m.rows_of_x = m.reflectors + reflectors;
    m.grid_memory = m.rows_of_x + rows_of_x;

    bool is_sound = true;
    for (int64_t j = 0; j < n && is_sound; j++) is_sound = is_normal_pivot(real_part(l->data[j * (l->ld + 1)]));
    const exceptions held = exceptions_hold();
    const int64_t bad_pivot = is_sound ? modify(c, &m, true) : modify_unusual(c, &m, (bool *)(m.grid_memory + grid));
    exceptions_drop(&held);
    workspace_close(memory, bytes);
    return (int)bad_pivot;
}

int TYPED(update)(call *c, const view *l, const view *x, real sign) {
    if (l->rows == 0 || x->cols == 0) return 0;
    if (x->cols == 1 && TYPED(try_rank_one)(c, l, x, sign)) return 0;
    return modify_by_reflections(c, l, x, sign);
}
