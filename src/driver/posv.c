/* Choosing the device for a factorization, and following it with a solve. */
#include "driver/driver.h"

#include "algo/sweep.h"
#include "gpu/potrf.h"

int TYPED(factor_run)(call *c, potrf_plan *p, const view *a, char *memory) {
    bool declined = true;
    const int result = may_use_gpu(c, a->rows) ? TYPED(hybrid_potrf)(c, a, &declined) : 0;
    return declined ? TYPED(potrf_run)(c, p, a, memory) : result;
}

int TYPED(factor_on_any_device)(call *c, const view *a) {
    bool declined;
    const int result = TYPED(hybrid_potrf)(c, a, &declined);
    return declined ? TYPED(potrf)(c, a) : result;
}

static NOINLINE int plan_and_run(call *c, const view *a, const view *b, const view *x) {
    potrf_plan factor;
    sweep_plan solve;
    TYPED(potrf_plan)(c, &factor, a);
    TYPED(trsm_plan)(c, &solve, a, x, SWEEP_BOTH_WAYS);
    const int64_t bytes = max(factor.bytes, solve.bytes);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const int result = TYPED(factor_run)(c, &factor, a, memory);
    if (result == 0 && x != b) TYPED(copy)(x, b, FULL);
    if (result == 0) TYPED(trsm_run)(c, &solve, a, x, memory);
    workspace_close(memory, bytes);
    return result;
}

int TYPED(posv)(call *c, const view *a, const view *b, const view *x) {
    if (!are_short_vectors(c, a, b, true) || x != b) return plan_and_run(c, a, b, x);
    const int result = TYPED(factor)(c, a);
    return result ? result : TYPED(trsm)(c, a, b, SWEEP_BOTH_WAYS);
}
