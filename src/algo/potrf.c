/* The tiled, right-looking Cholesky factorization. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "base/workspace.h"
#include "grid/grid.h"

typedef struct {
    const view *a;
    const kernels *kernels;
    tiling tiles;
} factorization;

static view tile(const factorization *f, int64_t i, int64_t j) {
    const tiling *t = &f->tiles;
    return subview(f->a, tile_start(t, i), tile_start(t, j), tile_extent(t, i), tile_extent(t, j));
}

static bool factor_if_tiny(const kernels *set, const view *a) { return a->rows <= set->tiny && set->potrf_tiny(a); }

/* What PE (i, j) does in step k. */
static int64_t act(const void *context, const pe_task *pe) {
    const factorization *f = context;
    if (f->tiles.count == 1 && factor_if_tiny(f->kernels, f->a)) return 0;
    const view a_ij = tile(f, pe->i, pe->j);
    const message l_ik = {tile(f, pe->i, pe->k), pe->row}, l_jk = {tile(f, pe->j, pe->k), pe->column};
    switch (pe->operation) {
    case PE_POTRF: return f->kernels->potrf(&l_ik);             /* L_kk L_kk' = A_kk */
    case PE_TRSM: f->kernels->trsm(&l_ik, &l_jk); break;        /* L_ik = A_ik inv(L_kk') */
    case PE_SYRK: f->kernels->syrk(&a_ij, &l_ik); break;        /* A_ii -= L_ik L_ik' */
    case PE_GEMM: f->kernels->gemm(&a_ij, &l_ik, &l_jk); break; /* A_ij -= L_ik L_jk' */
    }
    return 0;
}

static NOINLINE int run_grid(call *c, const factorization *f) {
    const tiling *t = &f->tiles;
    const grid_job job = {.tiles = *t,
                          .message_bytes = f->kernels->packed_bytes(t->size, t->size),
                          .last_row_message_bytes = f->kernels->packed_bytes(tile_extent(t, t->count - 1), t->size),
                          .act = act,
                          .context = f,
                          .trace = c->options->trace};
    c->threads = plan_threads(c, cube(t->n) / 6, t->count * (t->count - 1) / 2);
    return (int)grid_run(&job, &c->threads);
}

/* A grid of one PE has nothing to schedule. */
static NOINLINE int run_one_pe(const kernels *set, const view *a) {
    workspace w;
    const message whole = {subview(a, 0, 0, a->rows, a->rows), workspace_open(&w, set->packed_bytes(a->rows, a->rows))};
    const int result = whole.packed ? (int)set->potrf(&whole) : TCHOL_ERR_MEMORY;
    workspace_close(&w);
    return result;
}

int TYPED(potrf)(call *c, const view *a) {
    const kernels *set = plan_kernels(c, a->ld);
    const tiling tiles = plan_tiles(c, set, a->rows);
    if (a->rows == 0) return 0;
    if (tiles.count > 1 || c->options->trace) return run_grid(c, &(factorization){a, set, tiles});
    return factor_if_tiny(set, a) ? 0 : run_one_pe(set, a);
}
