/* Triangular solves. With T = L going down, or L' coming back, step k is
 *
 *   trsm   B_k := inv(T_kk) B_k
 *   gemm   B_i -= T_ik B_k         for the rows i that are yet to be solved */
#include "algo/sweep.h"

static void pack_divisor(const sweep_plan *p, envelope *divisor, const view *t_kk, shape part) {
    const view conjugated = conjugate(t_kk);
    p->set->pack_divisor(&conjugated, envelope_open(divisor, t_kk, part));
}

static int64_t act(void *context, const pe_task *task, int member) {
    const sweep_plan *p = context;
    const sweep_step step = sweep_step_of(&p->pattern, task->k);
    const view t = step.backward ? adjoint(&p->t) : p->t, t_ik = sweep_tile(p, &t, task);
    const range source = tile_range(&p->inner, step.source);
    const view t_kk = tile_at(&t, source, source);
    const shape part = step.backward ? UPPER : LOWER;
    if (task->operation == PE_GEMM) {
        TYPED(sweep_multiply)(p, task, member, &t_ik, FULL, SUBTRACT);
    } else if (task->operation == PE_PACK_ROW) {
        TYPED(sweep_pack)(p, task, member, &t_ik, FULL);
    } else if (task->operation == PE_PACK_DIVISOR) {
        pack_divisor(p, sweep_row_message(p, task, member), &t_kk, part);
    } else if (p->by_vectors) {
        for (int64_t j = 0; j < p->out.cols; j++) p->set->trsv(&t_kk, part, entry(&p->out, source.first, j));
    } else {
        const view z_k = sweep_block(p, &p->out, source, task);
        envelope *divisor = sweep_row_message(p, task, member), *solved = envelope_at(&p->columns, task->j, task->k);
        envelope_open(solved, &z_k, FULL);
        if (solved->empty) return 0;
        if (!p->pattern.packers) pack_divisor(p, divisor, &t_kk, part);
        p->set->trsm(&z_k, &divisor->message, &solved->message);
    }
    return 0;
}

INLINE void solve_as_one_pe(const sweep_plan *p, const view *t, shape part, const view *b, char *memory) {
    if (p->by_vectors) {
        for (int64_t j = 0; j < b->cols; j++) p->set->trsv(t, part, entry(b, 0, j));
        return;
    }
    const view z = transpose(b), conjugated = conjugate(t);
    const message solved = message_for(&z, FULL, memory), divisor = message_for(t, part, memory + p->first_bytes);
    p->set->pack_divisor(&conjugated, &divisor);
    p->set->trsm(&z, &divisor, &solved);
}

INLINE void run(call *c, sweep_plan *p, const view *l, const view *b, char *memory) {
    if (p->on_grid) {
        TYPED(sweep_run)(c, p, "trsm", act, l, b, b, memory);
    } else if (l->rows > 0 && b->cols > 0) {
        const view upper = adjoint(l);
        if (p->kind & SWEEP_FORWARD) solve_as_one_pe(p, l, LOWER, b, memory);
        if (p->kind & SWEEP_BACKWARD) solve_as_one_pe(p, &upper, UPPER, b, memory);
    }
}

void TYPED(trsm_plan)(call *c, sweep_plan *p, const view *l, const view *b, sweep_kind kind) {
    plan_triangular(c, p, l, b, kind);
}
void TYPED(trsm_run)(call *c, sweep_plan *p, const view *l, const view *b, char *memory) { run(c, p, l, b, memory); }

static NOINLINE int plan_and_run(call *c, const view *l, const view *b, sweep_kind kind) {
    sweep_plan p;
    plan_triangular(c, &p, l, b, kind);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    run(c, &p, l, b, memory);
    workspace_close(memory, p.bytes);
    return 0;
}

int TYPED(trsm)(call *c, const view *l, const view *b, sweep_kind kind) {
    if (!is_one_short_vector(c, l, b)) return plan_and_run(c, l, b, kind);
    const kernels *set = plan_kernels(c, l->rows, l->ld);
    const view upper = adjoint(l);
    c->tile = l->rows;
    if (kind & SWEEP_FORWARD) set->trsv(l, LOWER, b->data);
    if (kind & SWEEP_BACKWARD) set->trsv(&upper, UPPER, b->data);
    return 0;
}
