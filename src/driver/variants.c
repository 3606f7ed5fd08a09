/* Two steps that share a workspace, so that a call with no memory writes nothing. */
#include "driver/driver.h"

#include "algo/sweep.h"

int TYPED(factor_and_solve)(call *c, const storage *a, const view *b) {
    factorization f;
    potrf_plan factor;
    sweep_plan solve;
    set_factorization(&f, a);
    TYPED(factorization_plan)(c, &factor, &f);
    TYPED(solve_plan)(c, &solve, a, b, SWEEP_BOTH_WAYS);
    const int64_t bytes = max(factor.bytes, solve.bytes);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const int result = TYPED(factorization_run)(c, &factor, &f, memory);
    if (result == 0) TYPED(solve_run)(c, &solve, a, b, memory);
    workspace_close(memory, bytes);
    return result;
}

/* inv(L S L') = inv(L') S inv(L) */
int TYPED(potrs_signed)(call *c, const view *l, int64_t positive, const view *b) {
    if (b->rows == 0 || b->cols == 0) return 0;
    sweep_plan forward, backward;
    TYPED(trsm_plan)(c, &forward, l, b, SWEEP_FORWARD);
    TYPED(trsm_plan)(c, &backward, l, b, SWEEP_BACKWARD);
    const int64_t bytes = max(forward.bytes, backward.bytes);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const view negative = subview(b, positive, 0, b->rows - positive, b->cols);
    TYPED(trsm_run)(c, &forward, l, b, memory);
    TYPED(negate)(&negative, -b->cols, false);
    TYPED(trsm_run)(c, &backward, l, b, memory);
    workspace_close(memory, bytes);
    return 0;
}
