/* Triangular solves. With T = L going down, or L' coming back, step k is
 *
 *   trsm   B_k := inv(T_kk) B_k
 *   gemm   B_i -= T_ik B_k         for the rows i that are yet to be solved
 *
 * In chunks, a gemm is skipped if either of its tiles is all zeros. */
#include "algo/sweep.h"

INLINE view open_t(const storage *l, bool backward, range rows, range cols, char *spare) {
    if (!backward) return tile_open(l, rows, cols, spare);
    const view l_ki = tile_open(l, cols, rows, spare);
    return adjoint(&l_ki);
}

/* Where a task works. */
typedef struct {
    const sweep_plan *p;
    const pe_task *task;
    int member;
    bool backward;
    range source;
} place;

static view open_t_in(const place *at, range rows) {
    const sweep_plan *p = at->p;
    return open_t(&p->l, at->backward, rows, at->source, p->spares + at->member * p->spare_bytes);
}

static void pack_divisor(const place *at) {
    const view t_kk = open_t_in(at, at->source), conjugated = conjugate(&t_kk);
    envelope *divisor = sweep_row_message(at->p, at->task, at->member);
    at->p->set->pack_divisor(&conjugated, at->p->l.diagonal,
                             envelope_open(divisor, &t_kk, at->backward ? UPPER : LOWER));
}

static void pack_row(const place *at) {
    const view t_ik = open_t_in(at, part_range(&at->p->rows, at->task->i));
    if (TYPED(contents_of)(&t_ik) == NOT_ONLY_ZEROS)
        TYPED(sweep_pack)(at->p, at->task, at->member, &t_ik, FULL);
    else
        sweep_row_message(at->p, at->task, at->member)->empty = true;
}

/* Zeros are solved all the same, so that their signs do not depend on how a chunk is split. */
static void trsm(const place *at) {
    const sweep_plan *p = at->p;
    const view z_k = sweep_block(p, &p->out, at->source, at->task);
    envelope *solved = envelope_at(&p->columns, at->task->j, at->task->k);
    envelope_open(solved, &z_k, FULL);
    if (solved->empty) return;
    if (!p->pattern.packers) pack_divisor(at);
    p->set->trsm(&z_k, &sweep_row_message(p, at->task, at->member)->message, &solved->message);
    solved->empty = !p->reads_all && TYPED(contents_of)(&z_k) != NOT_ONLY_ZEROS;
    panel_cheapen(&p->columns, solved, NULL);
}

static void gemm(const place *at) {
    const sweep_plan *p = at->p;
    const envelope *z_k = envelope_at(&p->columns, at->task->j, at->task->k);
    if (z_k->empty) return;
    if (!p->pattern.packers) pack_row(at);
    const view z_i = sweep_block(p, &p->out, part_range(&p->rows, at->task->i), at->task);
    panel_product(&p->columns, &z_i, z_k, sweep_row_message(p, at->task, at->member), SUBTRACT);
}

/* Those rows of the vectors, or the bundle, with their tile on the diagonal. */
INLINE void solve_in_place(const sweep_plan *p, const storage *l, bool backward, range rows) {
    const view t_kk = open_t(l, backward, rows, rows, NULL);
    if (p->method == AS_A_BUNDLE) {
        p->set->trsm_bundle(&t_kk, backward ? UPPER : LOWER, l->diagonal, &p->bundle);
    } else {
        const view b_k = vectors_at(&p->vectors, rows);
        p->set->trsv(&t_kk, backward ? UPPER : LOWER, l->diagonal, &b_k);
    }
}

static void subtract_in_place(const sweep_plan *p, const storage *l, bool backward, range rows, range source) {
    const view t_ik = open_t(l, backward, rows, source, NULL);
    const view b_k = vectors_at(&p->vectors, source), b_i = vectors_at(&p->vectors, rows);
    p->set->gemv(&t_ik, FULL, -1, backward, &b_k, &b_i);
}

static void act_in_place(const place *at) {
    const sweep_plan *p = at->p;
    const range rows = part_range(&p->rows, at->task->i);
    if (at->task->operation == PE_TRSM)
        solve_in_place(p, &p->l, at->backward, at->source);
    else if (length_of(rows) > 0)
        subtract_in_place(p, &p->l, at->backward, rows, at->source);
}

static int64_t act(void *context, const pe_task *task, int member) {
    const sweep_plan *p = context;
    const sweep_step step = sweep_step_of(&p->pattern, task->k);
    const place at = {p, task, member, step.backward, tile_range(&p->inner, step.source)};
    if (p->method != IN_CHUNKS)
        act_in_place(&at);
    else if (task->operation == PE_GEMM)
        gemm(&at);
    else if (task->operation == PE_PACK_ROW)
        pack_row(&at);
    else if (task->operation == PE_PACK_DIVISOR)
        pack_divisor(&at);
    else
        trsm(&at);
    return 0;
}

/* Off the grid */

INLINE void solve_in_lanes(const sweep_plan *p, const view *t, shape part, diagonal_kind diagonal, const view *b,
                           char *memory) {
    const view z = transpose(b), conjugated = conjugate(t);
    const message solved = message_for(&z, FULL, memory), divisor = message_for(t, part, memory + p->first_bytes);
    p->set->pack_divisor(&conjugated, diagonal, &divisor);
    p->set->trsm(&z, &divisor, &solved);
}

/* One tile, or RFP's three. */
static void solve_without_packing(sweep_plan *p, const storage *l, const view *b, char *memory) {
    const range halves[2] = {{0, l->joint}, {l->joint, b->rows}};
    open_columns(p, b, memory);
    for (int backward = 0; backward < 2; backward++) {
        const range first = halves[backward], second = halves[!backward];
        if (!(p->kind & (backward ? SWEEP_BACKWARD : SWEEP_FORWARD))) continue;
        if (length_of(first) > 0) solve_in_place(p, l, backward, first);
        if (l->joint) subtract_in_place(p, l, backward, second, first);
        if (length_of(second) > 0) solve_in_place(p, l, backward, second);
    }
    close_columns(p, b);
}

INLINE void solve_as_one_pe(const sweep_plan *p, const storage *l, const view *b, char *memory) {
    const range all = {0, b->rows};
    const view lower = tile_open(l, all, all, memory), upper = adjoint(&lower);
    memory += spare_bytes(l, b->rows);
    if (p->kind & SWEEP_FORWARD) solve_in_lanes(p, &lower, LOWER, l->diagonal, b, memory);
    if (p->kind & SWEEP_BACKWARD) solve_in_lanes(p, &upper, UPPER, l->diagonal, b, memory);
}

typedef struct {
    const sweep_plan *p;
    const storage *l;
    const view *b;
    char *windows; /* for each member */
} column_loop;

INLINE int64_t columns_a_task(const storage *l) { return l->reach <= 2 ? NARROW_COLUMNS : 1; }

/* Some columns of B, all the way along a band or a packed matrix. */
static void solve_columns(void *context, int64_t task, int member) {
    const column_loop *loop = context;
    const sweep_plan *p = loop->p;
    const int64_t first = task * columns_a_task(loop->l);
    const view b = subview(loop->b, 0, first, loop->b->rows, min(columns_a_task(loop->l), loop->b->cols - first));
    for (int backward = 0; backward < 2; backward++) {
        if (!(p->kind & (backward ? SWEEP_BACKWARD : SWEEP_FORWARD))) continue;
        if (is_narrow(loop->l) || !has_runs(loop->l))
            p->set->tbsm_narrow(loop->l, backward, &b, (scalar *)(loop->windows + member * p->spare_bytes));
        else
            for (int64_t j = 0; j < b.cols; j++) p->set->trsv_runs(loop->l, backward, entry(&b, 0, j));
    }
}

static void solve_whole_columns(call *c, sweep_plan *p, const storage *l, const view *b, char *memory) {
    if (!is_band(l)) open_columns(p, b, memory);
    column_loop loop = {p, l, is_band(l) ? b : &p->vectors, memory};
    note_threads(c, team_for(p->threads, ceil_div(b->cols, columns_a_task(l)), solve_columns, &loop));
    if (!is_band(l)) close_columns(p, b);
}

INLINE void run(call *c, sweep_plan *p, const storage *l, const view *b, char *memory) {
    if (b->rows == 0 || b->cols == 0) return;
    if (p->on_grid) {
        p->l = *l;
        TYPED(sweep_run)(c, p, "trsm", act, &l->matrix, b, b, memory);
    } else if (p->method == WHOLE_COLUMNS) {
        solve_whole_columns(c, p, l, b, memory);
    } else if (p->method != IN_CHUNKS) {
        solve_without_packing(p, l, b, memory);
    } else {
        solve_as_one_pe(p, l, b, memory);
    }
}

/* Plans */

/* A band or a packed matrix has no tiles that a vector could read where they lie, so its few columns go whole. */
static bool plan_whole_columns(call *c, sweep_plan *p, const storage *l, const view *b) {
    const bool contiguous = has_contiguous_columns(b), is_shared = contiguous || !is_band(l);
    if (c->options->tile || c->options->trace || l->kind == DENSE || l->kind == RFP) return false;
    if (b->cols > few_whole_columns(plan_native_kernels(c), l, contiguous)) return false;
    const double entries = (double)b->rows * (double)(l->reach + 1) / (is_band(l) ? 1 : 2);
    p->set = plan_native_kernels(c);
    p->method = WHOLE_COLUMNS;
    p->on_grid = false;
    p->threads = is_shared || l->reach > SHARED_BAND
                     ? plan_threads(c, entries * (double)b->cols * STREAMING_COST, ceil_div(b->cols, columns_a_task(l)))
                     : 1;
    p->spare_bytes = is_shared || is_narrow(l) ? 0 : array_bytes(band_window(l->reach), sizeof(scalar));
    p->bytes = contiguous || is_band(l) ? p->threads * p->spare_bytes : copy_bytes(p, b->rows, b->cols);
    return true;
}

void TYPED(solve_plan)(call *c, sweep_plan *p, const storage *l, const view *b, sweep_kind kind) {
    p->kind = kind;
    if (!plan_whole_columns(c, p, l, b)) plan_triangular(c, p, l, b, kind);
}

void TYPED(solve_run)(call *c, sweep_plan *p, const storage *l, const view *b, char *memory) {
    run(c, p, l, b, memory);
}

int TYPED(solve)(call *c, const storage *l, const view *b, sweep_kind kind) {
    sweep_plan p;
    TYPED(solve_plan)(c, &p, l, b, kind);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    TYPED(solve_run)(c, &p, l, b, memory);
    workspace_close(memory, p.bytes);
    return 0;
}

/* The same for a dense factor, where small calls are common. */

void TYPED(trsm_plan)(call *c, sweep_plan *p, const view *l, const view *b, sweep_kind kind) {
    const storage dense = dense_storage(l);
    plan_triangular(c, p, &dense, b, kind);
}

void TYPED(trsm_run)(call *c, sweep_plan *p, const view *l, const view *b, char *memory) {
    const storage dense = dense_storage(l);
    run(c, p, &dense, b, memory);
}

static NOINLINE int solve_dense(call *c, const view *l, const view *b, sweep_kind kind) {
    const storage dense = dense_storage(l);
    return TYPED(solve)(c, &dense, b, kind);
}

int TYPED(trsm)(call *c, const view *l, const view *b, sweep_kind kind) {
    if (!are_short_vectors(c, l, b, true)) return solve_dense(c, l, b, kind);
    const kernels *set = plan_kernels(c, l->rows, l->ld);
    const view upper = adjoint(l);
    c->tile = l->rows;
    if (kind & SWEEP_FORWARD) set->trsv(l, LOWER, REAL_DIAGONAL, b);
    if (kind & SWEEP_BACKWARD) set->trsv(&upper, UPPER, REAL_DIAGONAL, b);
    return 0;
}
