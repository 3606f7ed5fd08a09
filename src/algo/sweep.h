/* A matrix T against columns B: what trsm, trmm, hemm and gemm share.
 *
 * A few columns go one by one, or some more as one bundle, and T is read where it lies. Many are cut into chunks, and a
 * chunk is seen transposed, as Z = B^T, so that it fills the lanes of the kernels that factor:
 *
 *   B_i -= T_ik B_k   is   Z_i -= Z_k conj(T_ik)'. */
#pragma once

#include "grid/grid.h"
#include "grid/sweep.h"
#include "tile/panel.h"
#include "tile/tuning.h"

typedef struct {
    int64_t bytes;
    const kernels *set;
    sweep_kind kind;
    bool by_vectors, bundled; /* a bundle is scheduled as vectors are */
    bool on_grid;             /* else it is one PE, with nothing to schedule, and the rest is not set */
    int64_t first_bytes;      /* of that PE's two messages */
    bool hermitian;
    bool reads_all; /* a solve then skips no zeros of B, so a NaN anywhere in T shows */
    int threads;
    split rows, chunks;
    tiling inner; /* T's columns */
    sweep_pattern pattern;
    panel columns;       /* the messages Z_k */
    panel tiles;         /* conj(T_ik): for each row if the chunks share them, else for each member */
    int64_t spare_bytes; /* for each member */
    /* Set by the run. */
    storage l; /* of a solve */
    char *spares;
    view t, in, out;      /* out takes products of `in`; a solve has the two the same */
    scalar *copies;       /* of vectors */
    message packed, sent; /* the bundle, and a product's copy of it */
    char *grid_memory;
} sweep_plan;

/* B := inv(L) B, inv(L') B, or the one and then the other. */
void TYPED(trsm_plan)(call *c, sweep_plan *p, const view *l, const view *b, sweep_kind kind) SHARED(TYPED(trsm_plan));
void TYPED(trsm_run)(call *c, sweep_plan *p, const view *l, const view *b, char *memory) SHARED(TYPED(trsm_run));
int TYPED(trsm)(call *c, const view *l, const view *b, sweep_kind kind);

/* The same in any storage, and with any diagonal. */
void TYPED(solve_plan)(call *c, sweep_plan *p, const storage *l, const view *b, sweep_kind kind);
void TYPED(solve_run)(call *c, sweep_plan *p, const storage *l, const view *b, char *memory);
int TYPED(solve)(call *c, const storage *l, const view *b, sweep_kind kind);

/* B := L B */
int TYPED(trmm)(call *c, const view *l, const view *b);

/* R -= A X, for a Hermitian A. X and R are column-major. */
int TYPED(hemm)(call *c, const view *a, const view *x, const view *r);

/* C -= A B */
void TYPED(gemm_plan)(call *c, sweep_plan *p, const view *target, const view *a, const view *b);
void TYPED(gemm_run)(call *c, sweep_plan *p, const view *target, const view *a, const view *b, char *memory);

/* For those. */

typedef int64_t sweep_action(void *plan, const pe_task *t, int member);

/* Plans the grid, given `set`, `kind`, `by_vectors` and `hermitian`. */
void TYPED(sweep_plan_grid)(call *c, sweep_plan *p, const storage *t, int64_t columns);
void TYPED(sweep_run)(call *c, sweep_plan *p, const char *routine, sweep_action *act, const view *t, const view *in,
                      const view *out, char *memory);

/* The PE that sends makes its message from `in`. */
void TYPED(sweep_send)(const sweep_plan *p, const pe_task *t);
/* Makes a row message from that part of T_ik. */
void TYPED(sweep_pack)(const sweep_plan *p, const pe_task *t, int member, const view *t_ik, shape part);
/* out_i -= T_ik in_k, or as `mode` says. */
void TYPED(sweep_multiply)(const sweep_plan *p, const pe_task *t, int member, const view *t_ik, shape part,
                           update_mode mode);

/* The bundle from that row on. */
INLINE bundle bundle_at(const sweep_plan *p, range rows) { return p->set->bundle_of(&p->packed, rows.first); }

INLINE void bundle_up(sweep_plan *p, const view *b, void *memory) {
    const view z = transpose(b);
    p->packed = message_for(&z, FULL, memory);
    p->set->pack(&z, &p->packed);
}

INLINE void unbundle(const sweep_plan *p, const view *b) {
    const view z = transpose(b);
    p->set->unpack(&p->packed, FULL, &z);
}

INLINE bool has_contiguous_columns(const view *b) { return row_step(b) == 1; }

/* The commonest small call, which needs no plan and no memory. */
INLINE bool is_one_short_vector(const call *c, const view *l, const view *b) {
    return b->cols == 1 && has_contiguous_columns(b) && l->rows > 0 && is_plainly_small(c, l->rows);
}

/* A small job is one call of a kernel for each vector, or one for all: planning a grid would take longer. */
INLINE void plan_triangular(call *c, sweep_plan *p, const storage *l, const view *b, sweep_kind kind) {
    const int64_t n = order_of(l), k = b->cols;
    const bool has_views = l->kind == DENSE || l->kind == RFP;
    p->set = plan_kernels(c, max(n, k), max(l->matrix.ld, b->ld));
    p->kind = kind;
    p->by_vectors = has_views && k <= few_vectors(p->set, n, kind != SWEEP_TRIANGLE) && has_contiguous_columns(b);
    const bool may_bundle = has_views && !p->by_vectors && k > 1 && k <= p->set->most_bundled;
    bool is_small = p->by_vectors ? n <= ONE_RUN : is_one_pe_of_lanes(p->set, n, k);
    if (may_bundle) is_small = n <= SHORTEST_RUN + SHORTEST_RUN / 2;
    /* The grid makes contiguous copies of vectors that would leave most lanes empty. */
    if (has_views && !p->by_vectors && 2 * k <= p->set->few_vectors && n > SMALL_ORDER) is_small = false;
    const bool is_one_tile =
        is_small && (p->by_vectors || may_bundle || joint_of(c, l) == 0) && !(is_band(l) && n > 4 * l->reach);
    p->on_grid = n > 0 && k > 0 && (!is_one_tile || c->options->tile || c->options->trace);
    p->bytes = 0;
    c->tile = n;
    if (p->on_grid && !is_small) p->by_vectors = has_views && k <= p->set->few_vectors;
    p->bundled = may_bundle && !p->by_vectors;
    if (p->by_vectors && l->diagonal != REAL_DIAGONAL) p->set = plan_native_kernels(c);
    if (p->on_grid) {
        p->hermitian = p->reads_all = false;
        p->by_vectors |= p->bundled;
        TYPED(sweep_plan_grid)(c, p, l, k);
    } else if (p->bundled) {
        p->bytes = p->set->packed_bytes(k, n);
    } else if (!p->by_vectors && n > 0) {
        p->first_bytes = p->set->packed_bytes(k, n);
        p->bytes = spare_bytes(l, n) + p->first_bytes + p->set->packed_bytes(n, n);
    }
}

/* The tile of T that a task uses. */
INLINE view sweep_tile(const sweep_plan *p, const view *t, const pe_task *task) {
    return tile_at(t, part_range(&p->rows, task->i), tile_range(&p->inner, sweep_step_of(&p->pattern, task->k).source));
}

/* Those rows of the task's chunk, as the kernels want them. */
INLINE view sweep_block(const sweep_plan *p, const view *b, range rows, const pe_task *task) {
    const view block = tile_at(b, rows, part_range(&p->chunks, task->j));
    return p->by_vectors ? block : transpose(&block);
}

/* Where a task finds the tile of T in that row, packed. */
INLINE envelope *sweep_row_message(const sweep_plan *p, const pe_task *task, int member) {
    return envelope_at(&p->tiles, p->pattern.packers ? task->i : member, task->k);
}
