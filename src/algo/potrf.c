/* The tiled, right-looking Cholesky factorization. In step k:
 *
 *   potrf   L_kk L_kk' = A_kk
 *   trsm    L_ik = A_ik inv(L_kk')     for i > k
 *   syrk    A_ii -= L_ik L_ik'         for i > k
 *   gemm    A_ij -= L_ik L_jk'         for i > j > k */
#include "algo/potrf.h"

#include "grid/grid.h"

#include <string.h>

static envelope *divisor_of(const potrf_plan *p, int64_t k) { return envelope_at(&p->panel, k * p->cuts.parts, k); }

static int64_t potrf(const potrf_plan *p, int64_t k) {
    const range diagonal = tile_range(&p->cuts.tiles, k);
    const view a_kk = tile_at(&p->a, diagonal, diagonal);
    if (p->cuts.parts > 1) prefetch_triangle(&a_kk); /* other cores wrote it, and all wait for this */
    const int64_t bad_pivot = p->set->potrf(&a_kk, envelope_open(divisor_of(p, k), &a_kk, LOWER));
    return bad_pivot ? diagonal.first + bad_pivot : 0;
}

static void trsm(const potrf_plan *p, int64_t i, int64_t k) {
    const range rows = part_range(&p->cuts, i);
    const view a_ik = tile_at(&p->a, rows, tile_range(&p->cuts.tiles, k));
    envelope *l_ik = envelope_at(&p->panel, i, k);
    panel_solve(&p->panel, &a_ik, divisor_of(p, k), l_ik);
    if (p->panel.paired && !l_ik->empty) p->set->pair(&l_ik->message, p->sizes + rows.first);
}

static void syrk_or_gemm(const potrf_plan *p, int64_t i, int64_t j, int64_t k) {
    panel_update(&p->panel, &p->a, &p->cuts, i, j, k, SUBTRACT);
}

INLINE bool factor_if_tiny(const kernels *set, const view *a) { return a->rows <= set->tiny && set->potrf_tiny(a); }

/* What PE (i, j) does in step k. */
static int64_t act(void *context, const pe_task *t, UNUSED int member) {
    const potrf_plan *p = context;
    if (p->cuts.tiles.count == 1 && factor_if_tiny(p->set, &p->a)) return 0;
    if (t->operation == PE_POTRF) return potrf(p, t->k);
    if (t->operation == PE_TRSM)
        trsm(p, t->i, t->k);
    else
        for (int64_t k = t->k; k < t->k + t->steps; k++) syrk_or_gemm(p, t->i, t->j, k);
    return 0;
}

static int64_t lay_out(const call *c, potrf_plan *p, arena memory) {
    panel_lay_out(&p->panel, &memory);
    p->sizes = arena_take(&memory, p->panel.paired ? p->cuts.tiles.n : 0, sizeof(real));
    p->grid_memory = arena_take(&memory, grid_bytes(c, &p->pattern.pattern, p->threads), 1);
    return memory.used;
}

static NOINLINE void plan_grid(call *c, potrf_plan *p, tiling tiles) {
    const team_shape team = plan_triangle_team(c, p->set, &tiles, cube(tiles.n) / 6);
    const int32_t count = (int32_t)tiles.count, depth = steps_a_visit(&tiles, team.threads);
    p->threads = team.threads;
    p->cuts = (split){tiles, team.parts, p->set->tile_step};
    p->pattern = (cholesky_pattern){.pattern = {.window = team.window, .parts = team.parts},
                                    .tiles = count,
                                    .factored = count,
                                    .classes = team.classes,
                                    .depth = depth,
                                    .deep_steps = (int32_t)max(count - SHALLOW_STEPS, 0)};
    cholesky_pattern_finish(&p->pattern);
    p->panel = panel_of(p->set, plan_pairs(c, p->set, &tiles), p->pattern.live_rows, min(team.window * depth, count),
                        largest_part(&p->cuts), tiles.size);
    if (team.parts == 1) panel_shorten_last(&p->panel, tile_extent(&tiles, count - 1), tiles.size);
    p->bytes = lay_out(c, p, (arena){0});
    /* A small matrix must fit the stack, even if that takes smaller tiles than were asked for. */
    if (tiles.n <= SMALL_ORDER && p->bytes > STACK_WORKSPACE && tiles.size > 16) {
        c->tile = round_up(ceil_div(tiles.size, 2), 8);
        plan_grid(c, p, tiling_of(tiles.n, c->tile, round_up(tiles.n, 8) - tiles.n));
    }
}

INLINE bool is_folded(int64_t n) { return IS_COMPLEX && IS_DOUBLE && n > STACK_ORDER && n <= SMALL_ORDER; }
INLINE int64_t bytes_off_grid(const kernels *set, int64_t n) {
    return is_folded(n) ? FOLDED_BYTES : set->packed_bytes(n, n);
}

INLINE int run_off_grid(call *c, const kernels *set, const view *a, char *memory) {
    const view stored = as_stored(a);
    const message l = message_for(a, LOWER, memory);
    return (int)(is_folded(a->rows) ? plan_native_kernels(c)->potrf_folded(&stored, l.packed)
                                    : set->potrf(&stored, &l));
}

static NOINLINE int run_grid(call *c, potrf_plan *p, const view *a, char *memory) {
    p->a = as_stored(a);
    lay_out(c, p, (arena){memory, 0});
    if (p->panel.paired) {
        for (int64_t i = 0; i < a->rows; i++) p->sizes[i] = row_size(real_part(*entry(a, i, i)));
        memcpy(c->details, " math=fast", sizeof " math=fast");
    }
    const grid_job job = {
        .pattern = &p->pattern.pattern, .threads = p->threads, .context = p, .act = act, .routine = "potrf"};
    return (int)grid_run(c, &job, p->grid_memory);
}

INLINE bool needs_grid(const call *c, const tiling *tiles) {
    return tiles->count > 1 || (c->options->trace && tiles->n > 0);
}

void TYPED(potrf_plan)(call *c, potrf_plan *p, const view *a) {
    p->set = plan_kernels(c, a->rows, a->ld);
    const tiling tiles = plan_square_tiles(c, p->set, a->rows);
    p->on_grid = needs_grid(c, &tiles);
    if (p->on_grid)
        plan_grid(c, p, tiles);
    else
        p->bytes = bytes_off_grid(p->set, a->rows);
}

int TYPED(potrf_run)(call *c, potrf_plan *p, const view *a, char *memory) {
    if (p->on_grid) return run_grid(c, p, a, memory);
    return a->rows == 0 || factor_if_tiny(p->set, a) ? 0 : run_off_grid(c, p->set, a, memory);
}

static NOINLINE int plan_and_run(call *c, const view *a) {
    potrf_plan p;
    TYPED(potrf_plan)(c, &p, a);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const int result = TYPED(potrf_run)(c, &p, a, memory);
    workspace_close(memory, p.bytes);
    return result;
}

/* A small matrix takes less time than a plan. */
int TYPED(potrf)(call *c, const view *a) {
    if (!is_plainly_small(c, a->rows)) return plan_and_run(c, a);
    const kernels *set = plan_kernels(c, a->rows, a->ld);
    c->tile = a->rows;
    if (a->rows == 0 || factor_if_tiny(set, a)) return 0;
    const int64_t bytes = bytes_off_grid(set, a->rows);
    return run_off_grid(c, set, a, workspace_on_stack(bytes));
}
