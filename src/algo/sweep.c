#include "algo/sweep.h"

static int64_t lay_out(const call *c, sweep_plan *p, arena memory) {
    panel_lay_out(&p->columns, &memory);
    panel_lay_out(&p->tiles, &memory);
    const int64_t copies = p->method == IN_CHUNKS ? 0 : 1 + (p->kind == SWEEP_TRIANGLE);
    p->copies = arena_take(&memory, copies * copy_bytes(p, p->rows.tiles.n, p->chunks.tiles.n), 1);
    p->spares = arena_take(&memory, p->threads * p->spare_bytes, 1);
    p->grid_memory = arena_take(&memory, grid_bytes(c, &p->pattern.pattern, p->threads), 1);
    return memory.used;
}

/* Each row of PEs is a lane. Nothing is packed, so there is no ring. */
static void plan_vectors(call *c, sweep_plan *p, tiling tiles, int64_t columns, double entries) {
    const int64_t most = p->kind <= SWEEP_BOTH_WAYS && p->set->rows_of ? max(tiles.size / VECTOR_PART, 1) : 1;
    p->threads =
        plan_threads(c, work_of_vectors(entries, columns), ceil_div(tiles.count, 2) * (tiles.count > 2 ? most : 1));
    p->rows = (split){tiles, vector_parts(p->threads, tiles.count, most), VECTOR_PART};
    p->chunks = unsplit(one_tile(columns));
    p->pattern.classes = (int32_t)part_count(&p->rows);
    p->columns = p->tiles = (panel){.set = p->set};
}

static void plan_chunks(call *c, sweep_plan *p, tiling tiles, int64_t columns, double entries) {
    const double work = entries * (double)(columns + STREAMING_COST);
    const tiling chunks = chunks_of(p->set, &tiles, columns, work, p->pattern.reach > 0);
    const sweep_shape team = p->pattern.reach ? plan_band_sweep_team(c, &chunks, work)
                                              : plan_sweep_team(c, p->set, &tiles, &chunks, work, !p->hermitian);
    /* A band's chunks each pack T for themselves. hemm makes residuals, which need every digit. */
    const bool is_plain = p->pattern.reach || p->hermitian || tiles.count == 1;
    const economy saving = is_plain ? NO_ECONOMY : plan_economy(c, p->set, min(tiles.n, columns), p->inner.size, false);
    p->threads = team.threads;
    p->rows = unsplit(tiles);
    p->chunks = (split){chunks, team.parts, p->set->tile_step};
    p->pattern.chunks = (int32_t)part_count(&p->chunks);
    p->pattern.slab = team.slab;
    p->pattern.classes = team.classes;
    p->pattern.packers = team.packers;
    p->pattern.pattern.window = team.window;
    p->columns = panel_of(p->set, saving, team.slab, team.classes > 1 ? team.window : 1, largest_part(&p->chunks),
                          p->inner.size);
    p->tiles = panel_of(p->set, saving, team.packers ? tiles.count : team.threads, team.packers ? team.window : 1,
                        tiles.size, p->inner.size);
}

void TYPED(sweep_plan_grid)(call *c, sweep_plan *p, const storage *stored, int64_t columns) {
    const view *t = &stored->matrix;
    const bool is_triangle = p->kind != SWEEP_FULL || p->hermitian;
    tiling tiles =
        p->method == IN_CHUNKS ? even_tiles(p->set, t->rows, 1) : vector_tiles(t->rows, columns, t->transposed);
    if (is_triangle)
        tiles = is_band(stored) ? plan_band_tiles(c, p->set, t->rows, stored->reach) : plan_tiles(c, tiles);
    tiles = cut_at_joint(c, p->set, &tiles, stored->joint);
    p->inner = is_triangle ? tiles : even_tiles(p->set, t->cols, 1);
    p->spare_bytes = spare_bytes(stored, tiles.size);
    p->pattern = (sweep_pattern){.kind = p->kind, .tiles = (int32_t)tiles.count, .inner = (int32_t)p->inner.count};
    double entries = (double)t->rows * (double)t->cols / (is_triangle ? 2 : 1);
    if (is_band(stored)) {
        p->pattern.reach = (int32_t)max(ceil_div(stored->reach, tiles.size), 1);
        entries = (double)t->rows * (double)(stored->reach + tiles.size);
    }
    if (p->method == IN_CHUNKS)
        plan_chunks(c, p, tiles, columns, entries);
    else
        plan_vectors(c, p, tiles, columns, entries);
    p->pattern.pattern.parts = (int32_t)p->rows.parts;
    sweep_pattern_finish(&p->pattern);
    p->bytes = lay_out(c, p, (arena){0});
}

/* The message of vectors is the vectors themselves; but a product in place overwrites them, so there it is a copy. */
static void copy_what_is_sent(sweep_plan *p) {
    const int64_t n = p->out.rows, columns = p->out.cols;
    p->in = column_major((scalar *)(p->copies + copy_bytes(p, n, columns)), n, columns, n);
    TYPED(copy)(&p->in, &p->vectors, FULL);
}

void TYPED(sweep_run)(call *c, sweep_plan *p, const char *routine, sweep_action *act, const view *t, const view *in,
                      const view *out, char *memory) {
    lay_out(c, p, (arena){memory, 0});
    p->t = *t;
    p->in = *in;
    p->out = *out;
    if (p->method != IN_CHUNKS) open_columns(p, out, p->copies);
    if (p->method == AS_VECTORS && p->kind == SWEEP_TRIANGLE) copy_what_is_sent(p);
    const grid_job job = {
        .pattern = &p->pattern.pattern, .threads = p->threads, .context = p, .act = act, .routine = routine};
    grid_run(c, &job, p->grid_memory);
    if (p->method != IN_CHUNKS) close_columns(p, out);
}

void TYPED(sweep_send)(const sweep_plan *p, const pe_task *t) {
    const view in_k = sweep_block(p, &p->in, sweep_source(p, t), t);
    if (p->method == IN_CHUNKS) panel_pack(&p->columns, envelope_at(&p->columns, t->j, t->k), &in_k, FULL);
}

void TYPED(sweep_pack)(const sweep_plan *p, const pe_task *t, int member, const view *t_ik, shape part) {
    const view conjugated = conjugate(t_ik);
    panel_pack(&p->tiles, sweep_row_message(p, t, member), &conjugated, part);
}

void TYPED(sweep_multiply)(const sweep_plan *p, const pe_task *t, int member, const view *t_ik, shape part,
                           update_mode mode) {
    const range rows = part_range(&p->rows, t->i);
    if (p->method == IN_CHUNKS) {
        const view out_i = sweep_block(p, &p->out, rows, t);
        if (out_i.rows == 0) return;
        if (!p->pattern.packers) TYPED(sweep_pack)(p, t, member, t_ik, part);
        panel_product(&p->columns, &out_i, envelope_at(&p->columns, t->j, t->k), sweep_row_message(p, t, member), mode);
    } else if (assigns(mode)) {
        multiply_in_place(p, t_ik, rows);
    } else {
        const view in_k = vectors_at(&p->in, sweep_source(p, t)), out_i = vectors_at(&p->vectors, rows);
        p->set->gemv(t_ik, part, sign_of(mode), p->kind == SWEEP_TRIANGLE, &in_k, &out_i);
    }
}
