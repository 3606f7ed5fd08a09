/* The tiled, right-looking Cholesky factorization. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "grid/grid.h"

#include <string.h>

typedef struct {
    view a;
    const kernels *set;
    tiling tiles;
    bool fast;   /* TCHOL_MATH=fast, where it gains */
    real *sizes; /* if so, a power of two near each sqrt(a_ii) */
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
    if (pe->operation == PE_TRSM && TYPED(is_zero)(&a_ij)) return PE_EMPTY;
    switch (pe->operation) {
    case PE_POTRF: return f->set->potrf(&a_ij, &l_ik); /* L_kk L_kk' = A_kk */
    case PE_TRSM:                                      /* L_ik = A_ik inv(L_kk') */
        f->set->trsm(&a_ij, &l_jk, &l_ik);
        if (f->fast) f->set->pair(&l_ik, f->sizes + tile_start(&f->tiles, pe->i));
        break;
    case PE_SYRK: /* A_ii -= L_ik L_ik' */
    case PE_GEMM: /* A_ij -= L_ik L_jk' */
        if (f->fast)
            f->set->gemm_paired(&a_ij, &l_ik, &l_jk);
        else if (pe->operation == PE_SYRK)
            f->set->syrk(&a_ij, &l_ik, SUBTRACT);
        else
            f->set->gemm(&a_ij, &l_ik, &l_jk, SUBTRACT);
    }
    return 0;
}

/* Pairs repay their preparation only in a grid of some size. */
static factorization plan(call *c, const kernels *set, const view *a, tiling tiles) {
    const bool fast = c->options->math == TCHOL_MATH_FAST && a->rows > (IS_COMPLEX || c->options->tile ? 64 : 400) &&
                      tiles.count > 2 && kernel_set_adds_freely(set->id);
    return (factorization){as_stored(a), set, tiles, fast, NULL};
}

static grid_job job_for(const factorization *f) {
    const tiling *t = &f->tiles;
    int64_t (*bytes)(int64_t, int64_t) = f->fast ? f->set->paired_bytes : f->set->packed_bytes;
    return (grid_job){.tiles = *t,
                      .message_bytes = bytes(t->size, t->size),
                      .last_row_message_bytes = bytes(tile_extent(t, t->count - 1), t->size),
                      .callers_bytes = f->fast ? array_bytes(t->n, sizeof(real)) : 0,
                      .act = act,
                      .context = f};
}

static int threads_for(const call *c, const tiling *t) {
    return plan_threads(c, cube(t->n) / 6, triangle(t->count - 1));
}

static NOINLINE int run_grid(call *c, const kernels *set, const view *a, const tiling *tiles) {
    factorization f = plan(c, set, a, *tiles);
    const grid_job job = job_for(&f);
    const int threads = threads_for(c, tiles);
    if (f.fast) {
        if (!(f.sizes = (real *)workspace_get(&c->workspace, grid_bytes(&job, threads)))) return TCHOL_ERR_MEMORY;
        for (int64_t i = 0; i < a->rows; i++) {
            const real diagonal = real_part(*entry(a, i, i));
            f.sizes[i] = is_good_pivot(diagonal) ? without_fraction(square_root(diagonal)) : 1;
        }
        memcpy(c->details, " math=fast", sizeof " math=fast");
    }
    return (int)grid_run(c, &job, threads);
}

bool TYPED(reserve_potrf)(call *c, const view *a) {
    const kernels *set = plan_kernels(c, a->ld);
    const factorization f = plan(c, set, a, plan_square_tiles(c, set, a->rows));
    const grid_job job = job_for(&f);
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
    return run_grid(c, set, a, &tiles);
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
