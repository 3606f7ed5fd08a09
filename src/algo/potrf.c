/* The tiled, right-looking Cholesky factorization. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "grid/grid.h"

typedef struct {
    view a;
    const kernels *set;
    tiling tiles;
} factorization;

static bool factor_if_tiny(const kernels *set, const view *a) { return a->rows <= set->tiny && set->potrf_tiny(a); }

/* What PE (i, j) does in step k. */
static int64_t act(const void *context, const pe_task *pe) {
    const factorization *f = context;
    if (f->tiles.count == 1 && factor_if_tiny(f->set, &f->a)) return 0;
    const view a_ij = tile_of(&f->a, &f->tiles, &f->tiles, pe->i, pe->j);
    const int64_t depth = tile_extent(&f->tiles, pe->k);
    const message l_ik = {pe->row, a_ij.rows, depth, pe->i == pe->k ? LOWER : FULL};
    const message l_jk = {pe->column, a_ij.cols, depth, pe->j == pe->k ? LOWER : FULL};
    switch (pe->operation) {
    case PE_POTRF: return f->set->potrf(&a_ij, &l_ik);                /* L_kk L_kk' = A_kk */
    case PE_TRSM: f->set->trsm(&a_ij, &l_jk, &l_ik); break;           /* L_ik = A_ik inv(L_kk') */
    case PE_SYRK: f->set->syrk(&a_ij, &l_ik, SUBTRACT); break;        /* A_ii -= L_ik L_ik' */
    case PE_GEMM: f->set->gemm(&a_ij, &l_ik, &l_jk, SUBTRACT); break; /* A_ij -= L_ik L_jk' */
    }
    return 0;
}

static grid_job job_for(const factorization *f) {
    const tiling *t = &f->tiles;
    return (grid_job){.tiles = *t,
                      .message_bytes = f->set->packed_bytes(t->size, t->size),
                      .last_row_message_bytes = f->set->packed_bytes(tile_extent(t, t->count - 1), t->size),
                      .act = act,
                      .context = f};
}

static int threads_for(const call *c, const tiling *t) {
    return plan_threads(c, cube(t->n) / 6, triangle(t->count - 1));
}

static NOINLINE int run_grid(call *c, const factorization *f) {
    const grid_job job = job_for(f);
    return (int)grid_run(c, &job, threads_for(c, &f->tiles));
}

bool TYPED(reserve_potrf)(call *c, const view *a) {
    const kernels *set = plan_kernels(c, a->ld);
    const grid_job job = job_for(&(factorization){*a, set, plan_square_tiles(c, set, a->rows)});
    return workspace_get(&c->workspace, grid_bytes(&job, threads_for(c, &job.tiles)));
}

/* A grid of one PE has nothing to schedule. */
static int run_one_pe(call *c, const kernels *set, const view *a) {
    if (factor_if_tiny(set, a)) return 0;
    const view stored = as_stored(a);
    const message l = message_for(a, LOWER, workspace_get(&c->workspace, set->packed_bytes(a->rows, a->rows)));
    return l.packed ? (int)set->potrf(&stored, &l) : TCHOL_ERR_MEMORY;
}

int TYPED(cpu_potrf)(call *c, const view *a) {
    const kernels *set = plan_kernels(c, a->ld);
    const tiling tiles = plan_square_tiles(c, set, a->rows);
    if (tiles.count == 1 && !c->options->trace) return run_one_pe(c, set, a);
    return run_grid(c, &(factorization){as_stored(a), set, tiles});
}

int TYPED(potrf)(call *c, const view *a) {
    if (a->rows == 0) return 0;
    /* No GPU can win at a size that the CPU does in microseconds, so do not even ask the model. */
    if (UNLIKELY(c->options->device != TCHOL_DEVICE_CPU) &&
        (c->options->device == TCHOL_DEVICE_CUDA || a->rows > 256)) {
        bool declined;
        const int result = TYPED(hybrid_potrf)(c, a, &declined);
        if (!declined) return result;
    }
    return TYPED(cpu_potrf)(c, a);
}
