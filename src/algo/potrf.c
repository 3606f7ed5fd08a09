/* The tiled, right-looking Cholesky factorization. In step k:
 *
 *   potrf   L_kk L_kk' = A_kk
 *   trsm    L_ik = A_ik inv(L_kk')     for i > k
 *   syrk    A_ii -= L_ik L_ik'         for i > k
 *   gemm    A_ij -= L_ik L_jk'         for i > j > k
 *
 * For A + X X', steps that add the products of X's tiles come first. For L S L', what is left at the joint is
 * negated, and the steps go on. */
#include "algo/potrf.h"

#include "grid/grid.h"

/* The tile of L's columns that a step makes. It is negative in X's steps. */
static int64_t column_in(const potrf_plan *p, int64_t k) { return k - p->x_tiles.count; }

static envelope *divisor_of(const potrf_plan *p, int64_t k) {
    return envelope_at(&p->panel, column_in(p, k) * p->cuts.parts, k);
}

static int64_t potrf(const potrf_plan *p, int64_t k, char *spare) {
    const range diagonal = tile_range(&p->cuts.tiles, column_in(p, k));
    const view a_kk = tile_open_as_stored(&p->job->a, diagonal, diagonal, spare);
    if (p->cuts.parts > 1) prefetch_triangle(&a_kk); /* other cores wrote it, and all wait for this */
    const int64_t bad_pivot = p->set->potrf(&a_kk, envelope_open(divisor_of(p, k), &a_kk, LOWER));
    tile_close_as_stored(&p->job->a, diagonal, diagonal, &a_kk);
    return bad_pivot ? diagonal.first + bad_pivot : 0;
}

/* (|L| |L'|)ij is at least |l_i1| |l_j1|, which covers the errors of cheap products up to that size. */
static void grant_allowances(real *allowances, const view *l_i1) {
    const real most = square_root(REAL_MAX) / COVERAGE;
    for (int64_t i = 0; i < l_i1->rows; i++) {
        const scalar first = *entry(l_i1, i, 0);
        const bool in_range = isless(fabs(real_part(first)), most) && isless(fabs(imaginary_part(first)), most);
        allowances[i] = COVERAGE * squared_magnitude(in_range ? first : 0);
    }
}

static void trsm(const potrf_plan *p, int64_t i, int64_t k, char *spare) {
    const storage *a = &p->job->a;
    const range cols = tile_range(&p->cuts.tiles, column_in(p, k));
    const range rows = overlap(part_range(&p->cuts, i), (range){0, cols.end + a->reach});
    const view a_ik = tile_open_as_stored(a, rows, cols, spare);
    envelope *l_ik = envelope_at(&p->panel, i, k);
    panel_solve(&p->panel, &a_ik, divisor_of(p, k), l_ik);
    real *allowances = p->has_allowances ? p->allowances + rows.first : NULL;
    if (allowances && cols.first == 0) grant_allowances(allowances, &a_ik);
    tile_close_as_stored(a, rows, cols, &a_ik);
    if (rows.end - 1 - cols.first > a->reach) panel_mark_edge(&p->panel, l_ik, rows.first - a->reach - cols.first);
    panel_cheapen(&p->panel, l_ik, allowances);
}

static void syrk_or_gemm(const potrf_plan *p, int64_t i, int64_t j, int64_t k, char *spare) {
    panel_update(&p->panel, &p->job->a, &p->cuts, i, j, k, column_in(p, k) < 0 ? ADD : SUBTRACT, spare);
}

static void pack_x(const potrf_plan *p, int64_t i, int64_t k) {
    const view x_ik = tile_at(&p->job->x, part_range(&p->cuts, i), tile_range(&p->x_tiles, k));
    panel_pack(&p->panel, envelope_at(&p->panel, i, k), &x_ik, FULL);
}

static void change_sign(const potrf_plan *p, const pe_task *t) {
    const range cols = tile_range(&p->cuts.tiles, t->j);
    const range rows = t->operation == PE_POTRF ? cols : part_range(&p->cuts, t->i);
    const view a_ij = tile_at(&p->job->a.matrix, rows, cols);
    TYPED(negate)(&a_ij, cols.first - rows.first, false);
}

/* What PE (i, j) does in step k, or in several from there. */
static int64_t act(void *context, const pe_task *t, int member) {
    const potrf_plan *p = context;
    char *spare = p->spares + member * p->spare_bytes;
    for (int64_t k = t->k; k < t->k + t->steps; k++) {
        if (p->job->positive < p->job->stop && k == p->cuts.tiles.early_count) change_sign(p, t);
        switch (t->operation) {
        case PE_POTRF: return potrf(p, k, spare);
        case PE_TRSM: trsm(p, t->i, k, spare); break;
        case PE_PACK_ROW: pack_x(p, t->i, k); break;
        default: syrk_or_gemm(p, t->i, t->j, k, spare);
        }
    }
    return 0;
}

INLINE int64_t act_at_once(potrf_plan *p, pe_operation operation, int32_t i, int32_t j, int32_t k) {
    pe_task t;
    set_task(&t, operation, i, j, k);
    return act(p, &t, 0);
}

/* So few tasks are done before the executor would have started. */
static int64_t act_row_by_row(potrf_plan *p) {
    int64_t bad_pivot = act_at_once(p, PE_POTRF, 0, 0, 0);
    if (bad_pivot) return bad_pivot;
    act_at_once(p, PE_TRSM, 1, 0, 0);
    act_at_once(p, PE_SYRK, 1, 1, 0);
    return p->job->stop == p->cuts.tiles.n ? act_at_once(p, PE_POTRF, 1, 1, 1) : 0;
}

int64_t TYPED(potrf_lay_out)(const call *c, potrf_plan *p, arena memory) {
    panel_lay_out(&p->panel, &memory);
    p->allowances = arena_take(&memory, p->has_allowances ? p->cuts.tiles.n : 0, sizeof(real));
    p->spares = arena_take(&memory, p->threads * p->spare_bytes, 1);
    if (p->schedule == ON_THE_GRID)
        p->grid_memory = arena_take(&memory, grid_bytes(c, &p->pattern.pattern, p->threads), 1);
    return memory.used;
}

int64_t TYPED(potrf_on_tiles)(call *c, potrf_plan *p, char *memory) {
    TYPED(potrf_lay_out)(c, p, (arena){memory, 0});
    if (p->schedule == ROW_BY_ROW) return act_row_by_row(p);
    const grid_job job = {
        .pattern = &p->pattern.pattern, .threads = p->threads, .context = p, .act = act, .routine = "potrf"};
    return grid_run(c, &job, p->grid_memory);
}
