/* The Cholesky pattern with nothing to factor: each step's messages are packed from some columns of A. */
#include "algo/syrk.h"

#include "grid/grid.h"

static int64_t act(void *context, const pe_task *t, UNUSED int member) {
    const syrk_plan *p = context;
    if (t->operation == PE_PACK_ROW) {
        const view a_ik = tile_at(&p->a, part_range(&p->cuts, t->i), tile_range(&p->depths, t->k));
        panel_pack(&p->panel, envelope_at(&p->panel, t->i, t->k), &a_ik, FULL);
    } else {
        panel_update(&p->panel, &p->c, &p->cuts, t->i, t->j, t->k, SUBTRACT, NULL);
    }
    return 0;
}

static int64_t lay_out(const call *c, syrk_plan *p, arena memory) {
    panel_lay_out(&p->panel, &memory);
    p->grid_memory = arena_take(&memory, grid_bytes(c, &p->pattern.pattern, p->threads), 1);
    return memory.used;
}

void TYPED(syrk_plan)(call *c, syrk_plan *p, const view *target, const view *a) {
    p->bytes = 0;
    if (a->rows == 0 || a->cols == 0) return;
    const kernels *set = plan_kernels(c, max(a->rows, a->cols), max(target->ld, a->ld));
    const tiling tiles = even_tiles(set, a->rows, 1);
    p->depths = even_tiles(set, a->cols, 1);
    p->panel.set = set;
    p->on_grid =
        tiles.count > 1 || c->options->trace || threads_worth(square(a->rows) / 2 * (double)a->cols) >= LARGE_TEAM;
    if (!p->on_grid) {
        p->bytes = set->packed_bytes(a->rows, p->depths.size);
        return;
    }
    const team_shape team = plan_triangle_team(c, set, &tiles, square(a->rows) / 2 * (double)a->cols);
    p->threads = team.threads;
    p->cuts = (split){tiles, team.parts, set->tile_step};
    p->pattern = (cholesky_pattern){.pattern = {.window = team.window, .parts = team.parts},
                                    .tiles = (int32_t)tiles.count,
                                    .lead = (int32_t)p->depths.count,
                                    .classes = team.classes};
    cholesky_pattern_finish(&p->pattern);
    p->panel = panel_of(set, plan_economy(c, set, tiles.n, p->depths.size, false), p->pattern.live_rows,
                        min(team.window, p->depths.count), largest_part(&p->cuts), p->depths.size);
    p->bytes = lay_out(c, p, (arena){0});
}

void TYPED(syrk_run)(call *c, syrk_plan *p, const view *target, const view *a, char *memory) {
    if (p->bytes == 0) return;
    if (!p->on_grid) {
        syrk_as_one_pe(p->panel.set, target, a, &p->depths, SUBTRACT, memory);
        return;
    }
    p->c = dense_storage(target);
    p->a = *a;
    lay_out(c, p, (arena){memory, 0});
    const grid_job job = {
        .pattern = &p->pattern.pattern, .threads = p->threads, .context = p, .act = act, .routine = "syrk"};
    grid_run(c, &job, p->grid_memory);
}
