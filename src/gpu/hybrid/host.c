/* The CPU's share of a step. */
#include "gpu/hybrid/hybrid.h"

#include "algo/sweep.h"
#include "algo/syrk.h"

/* Plans an operation, and runs it unless `memory` is NULL. Returns its bytes. */
static int64_t perform(const hybrid *h, cpu_operation operation, int64_t k, char *memory, int *bad_pivot) {
    const int64_t count = h->blocks.count;
    const view a1 = in_buffer(h, k, k + 1, k), a2 = in_buffer(h, k + 1, count, k);
    if (operation == CPU_POTRF) {
        potrf_plan p;
        TYPED(potrf_plan)(h->call, &p, &a1);
        if (memory) *bad_pivot = TYPED(potrf_run)(h->call, &p, &a1, memory);
        return p.bytes;
    }
    if (operation == CPU_SYRK) {
        const view b1 = in_buffer(h, k, k + 1, k - 1);
        syrk_plan p;
        TYPED(syrk_plan)(h->call, &p, &a1, &b1);
        if (memory) TYPED(syrk_run)(h->call, &p, &a1, &b1, memory);
        return p.bytes;
    }
    sweep_plan p;
    if (operation == CPU_GEMM) {
        const view b1 = in_buffer(h, k, k + 1, k - 1), b2 = in_buffer(h, k + 1, count, k - 1), right = adjoint(&b1);
        TYPED(gemm_plan)(h->call, &p, &a2, &b2, &right);
        if (memory) TYPED(gemm_run)(h->call, &p, &a2, &b2, &right, memory);
    } else { /* A2 := A2 inv(A1'), which is A2^T := inv(conj(A1)) A2^T */
        const view factor = conjugate(&a1), columns = transpose(&a2);
        TYPED(trsm_plan)(h->call, &p, &factor, &columns, SWEEP_FORWARD);
        if (memory) TYPED(trsm_run)(h->call, &p, &factor, &columns, memory);
    }
    return p.bytes;
}

int64_t cpu_bytes(const hybrid *h) {
    int64_t most = 0;
    for (int64_t k = 0; k < h->blocks.count; k++)
        for (cpu_operation operation = k > 0 ? CPU_SYRK : CPU_POTRF; operation <= CPU_TRSM; operation++)
            most = max(most, perform(h, operation, k, NULL, NULL));
    return most;
}

int run_on_cpu(const hybrid *h, cpu_operation operation, int64_t k) {
    int bad_pivot = 0;
    perform(h, operation, k, h->memory, &bad_pivot);
    return bad_pivot;
}
