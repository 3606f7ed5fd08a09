/* R -= A X, where A is given by its lower triangle. In step k, every row i takes R_i -= A_ik X_k. */
#include "algo/sweep.h"

static int64_t act(void *context, const pe_task *task, int member) {
    const sweep_plan *p = context;
    if (task->operation == PE_PACK_COLUMN) {
        TYPED(sweep_send)(p, task);
        return 0;
    }
    const int64_t i = task->i, k = sweep_step_of(&p->pattern, task->k).source;
    const view mirror = adjoint(&p->t), lower = sweep_tile(p, &p->t, task), upper = sweep_tile(p, &mirror, task);
    if (i >= k) TYPED(sweep_multiply)(p, task, member, &lower, i == k ? LOWER : FULL, SUBTRACT);
    if (i <= k) TYPED(sweep_multiply)(p, task, member, &upper, i == k ? STRICTLY_UPPER : FULL, SUBTRACT);
    return 0;
}

static void subtract_as_one_pe(const kernels *set, const view *a, const view *x, const view *r) {
    const view mirror = adjoint(a);
    set->gemv(a, LOWER, -1, false, x, r);
    set->gemv(&mirror, STRICTLY_UPPER, -1, false, x, r);
}

int TYPED(hemm)(call *c, const view *a, const view *x, const view *r) {
    sweep_plan p;
    p.set = plan_kernels(c, max(a->rows, x->cols), max(a->ld, x->ld));
    p.kind = SWEEP_FULL;
    p.hermitian = true;
    p.method = x->cols <= p.set->few_vectors ? AS_VECTORS : IN_CHUNKS;
    if (x->cols == 0 || (p.method == AS_VECTORS && a->rows <= ONE_RUN)) {
        subtract_as_one_pe(p.set, a, x, r);
        return 0;
    }
    const storage dense = dense_storage(a);
    TYPED(sweep_plan_grid)(c, &p, &dense, x->cols);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    TYPED(sweep_run)(c, &p, "hemm", act, a, x, r, memory);
    workspace_close(memory, p.bytes);
    return 0;
}
