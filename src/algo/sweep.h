/* A matrix T against columns B: what trsm, trmm, hemm and gemm share.
 *
 * A few columns go as vectors, or some more as one bundle, and T is read where it lies. Many are cut into chunks, and a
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
    sweep_method method;
    bool on_grid;        /* else it is one PE, with nothing to schedule, and the rest is not set */
    int64_t first_bytes; /* of that PE's two messages */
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
    view t, in, out; /* out takes products of `in`; a solve has the two the same */
    char *copies;    /* of B as vectors or as a bundle; and then the vectors that a product in place sends */
    view vectors;    /* B, or its copy */
    message bundle;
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

/* Plans the grid, given `set`, `kind`, `method` and `hermitian`. */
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

INLINE bool has_contiguous_columns(const view *b) { return row_step(b) == 1; }

INLINE int64_t copy_bytes(const sweep_plan *p, int64_t n, int64_t columns) {
    return p->method == AS_A_BUNDLE ? p->set->packed_bytes(columns, n) : array_bytes(n * columns, sizeof(scalar));
}

/* Sets `bundle` or `vectors`, in copy_bytes of memory unless B will do as it is. */
INLINE void open_columns(sweep_plan *p, const view *b, void *memory) {
    if (p->method == AS_A_BUNDLE) {
        const view z = transpose(b);
        p->bundle = message_for(&z, FULL, memory);
        p->set->pack(&z, &p->bundle);
    } else if (has_contiguous_columns(b)) {
        p->vectors = column_major(b->data, b->rows, b->cols, col_step(b));
    } else {
        p->vectors = column_major(memory, b->rows, b->cols, b->rows);
        TYPED(copy)(&p->vectors, b, FULL);
    }
}

INLINE void close_columns(const sweep_plan *p, const view *b) {
    const view z = transpose(b);
    if (p->method == AS_A_BUNDLE)
        p->set->unpack(&p->bundle, FULL, &z);
    else if (!has_contiguous_columns(b))
        TYPED(copy)(b, &p->vectors, FULL);
}

INLINE view vectors_at(const view *b, range rows) { return tile_at(b, rows, (range){0, b->cols}); }

/* Those rows of the vectors, or the bundle, := L times themselves. */
INLINE void multiply_in_place(const sweep_plan *p, const view *l, range rows) {
    if (p->method == AS_A_BUNDLE) {
        p->set->trmm_bundle(l, &p->bundle);
    } else {
        const view x = vectors_at(&p->vectors, rows);
        p->set->trmv(l, &x);
    }
}

/* The commonest small call, which needs no plan and no memory. */
INLINE bool are_short_vectors(call *c, const view *l, const view *b, bool solves) {
    if (!has_contiguous_columns(b) || l->rows == 0 || b->cols == 0 || !is_plainly_small(c, l->rows)) return false;
    if (b->cols <= 3) return true;
    const kernels *set = plan_kernels(c, l->rows, l->ld);
    return b->cols <= set->few_vectors && are_vectors_faster(set, l->rows, b->cols, solves, true);
}

/* A small job is one PE: planning a grid would take longer. */
INLINE void plan_triangular(call *c, sweep_plan *p, const storage *l, const view *b, sweep_kind kind) {
    const int64_t n = order_of(l), k = b->cols;
    p->set = plan_kernels(c, max(n, k), max(l->matrix.ld, b->ld));
    p->kind = kind;
    p->method = sweep_method_for(c, p->set, l, k, kind != SWEEP_TRIANGLE, has_contiguous_columns(b));
    const bool is_small =
        p->method == IN_CHUNKS ? is_one_pe_of_chunks(c, p->set, l, k) : is_one_pe_of_vectors(c, p->set, l, k);
    p->on_grid = n > 0 && k > 0 && (!is_small || c->options->tile || c->options->trace);
    p->bytes = 0;
    c->tile = n;
    if (p->on_grid) {
        p->hermitian = p->reads_all = false;
        TYPED(sweep_plan_grid)(c, p, l, k);
    } else if (p->method == IN_CHUNKS && n > 0) {
        p->first_bytes = p->set->packed_bytes(k, n);
        p->bytes = spare_bytes(l, n) + p->first_bytes + p->set->packed_bytes(n, n);
    } else if (p->method == AS_A_BUNDLE || !has_contiguous_columns(b)) {
        p->bytes = copy_bytes(p, n, k);
    }
}

/* The rows of B that a task's step sends. */
INLINE range sweep_source(const sweep_plan *p, const pe_task *task) {
    return tile_range(&p->inner, sweep_step_of(&p->pattern, task->k).source);
}

/* The tile of T that a task uses. */
INLINE view sweep_tile(const sweep_plan *p, const view *t, const pe_task *task) {
    return tile_at(t, part_range(&p->rows, task->i), sweep_source(p, task));
}

/* Those rows of the task's chunk, as the kernels want them. */
INLINE view sweep_block(const sweep_plan *p, const view *b, range rows, const pe_task *task) {
    const view block = tile_at(b, rows, part_range(&p->chunks, task->j));
    return transpose(&block);
}

/* Where a task finds the tile of T in that row, packed. */
INLINE envelope *sweep_row_message(const sweep_plan *p, const pe_task *task, int member) {
    return envelope_at(&p->tiles, p->pattern.packers ? task->i : member, task->k);
}
