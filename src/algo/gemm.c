/* C -= A B. In step k, every row i takes C_i -= A_ik B_k. */
#include "algo/sweep.h"

static int64_t act(void *context, const pe_task *task, int member) {
    const sweep_plan *p = context;
    const view a_ik = sweep_tile(p, &p->t, task);
    if (task->operation == PE_PACK_COLUMN)
        TYPED(sweep_send)(p, task);
    else if (task->operation == PE_PACK_ROW)
        TYPED(sweep_pack)(p, task, member, &a_ik, FULL);
    else
        TYPED(sweep_multiply)(p, task, member, &a_ik, FULL, SUBTRACT);
    return 0;
}

void TYPED(gemm_plan)(call *c, sweep_plan *p, const view *target, const view *a, const view *b) {
    p->bytes = 0;
    p->on_grid = a->rows > 0 && a->cols > 0 && b->cols > 0;
    p->set = plan_kernels(c, a->rows, max(target->ld, max(a->ld, b->ld)));
    p->kind = SWEEP_FULL;
    p->hermitian = false;
    p->method = IN_CHUNKS;
    const storage dense = dense_storage(a);
    if (p->on_grid) TYPED(sweep_plan_grid)(c, p, &dense, b->cols);
}

void TYPED(gemm_run)(call *c, sweep_plan *p, const view *target, const view *a, const view *b, char *memory) {
    if (p->on_grid) TYPED(sweep_run)(c, p, "gemm", act, a, b, target, memory);
}
