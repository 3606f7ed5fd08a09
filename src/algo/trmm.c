/* B := L B, in place. Going up, step k sends B_k as it came, and then
 *
 *   B_k := L_kk B_k
 *   B_i += L_ik B_k      for i > k */
#include "algo/sweep.h"

static int64_t act(void *context, const pe_task *task, int member) {
    const sweep_plan *p = context;
    const view l_ik = sweep_tile(p, &p->t, task);
    const bool diagonal = task->i == sweep_step_of(&p->pattern, task->k).source;
    if (task->operation == PE_PACK_COLUMN)
        TYPED(sweep_send)(p, task);
    else if (task->operation == PE_PACK_ROW)
        TYPED(sweep_pack)(p, task, member, &l_ik, diagonal ? LOWER : FULL);
    else
        TYPED(sweep_multiply)(p, task, member, &l_ik, diagonal ? LOWER : FULL, diagonal ? ASSIGN : ADD);
    return 0;
}

static void multiply_as_one_pe(sweep_plan *p, const view *l, const view *b, char *memory) {
    if (p->method != IN_CHUNKS) {
        open_columns(p, b, memory);
        multiply_in_place(p, l, (range){0, l->rows});
        close_columns(p, b);
        return;
    }
    const view z = transpose(b), conjugated = conjugate(l);
    const message given = message_for(&z, FULL, memory), factor = message_for(l, LOWER, memory + p->first_bytes);
    p->set->pack(&conjugated, &factor);
    p->set->pack(&z, &given);
    p->set->gemm(&z, &given, &factor, ASSIGN);
}

static NOINLINE int plan_and_run(call *c, const view *l, const view *b) {
    if (l->rows == 0 || b->cols == 0) return 0;
    sweep_plan p;
    const storage dense = dense_storage(l);
    plan_triangular(c, &p, &dense, b, SWEEP_TRIANGLE);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    if (p.on_grid)
        TYPED(sweep_run)(c, &p, "trmm", act, l, b, b, memory);
    else
        multiply_as_one_pe(&p, l, b, memory);
    workspace_close(memory, p.bytes);
    return 0;
}

int TYPED(trmm)(call *c, const view *l, const view *b) {
    if (!are_short_vectors(c, l, b, false)) return plan_and_run(c, l, b);
    c->tile = l->rows;
    plan_kernels(c, l->rows, l->ld)->trmv(l, b);
    return 0;
}
