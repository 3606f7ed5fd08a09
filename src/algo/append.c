/* Giving a factor more rows: L21' = inv(L11) A21', and L22 L22' = A22 - L21 L21'. Both are worked out in a copy, so a
 * call that fails has written nothing. */
#include "algo/algo.h"

#include "algo/potrf.h"
#include "algo/sweep.h"
#include "algo/syrk.h"
#include "base/exceptions.h"

int TYPED(append)(call *c, const view *l, int64_t k) {
    const int64_t n = l->rows - k;
    if (k == 0) return 0;
    for (int64_t j = 0; j < n; j++) /* a solve would turn these into zeros, and succeed */
        if (isinf(real_part(l->data[j * (l->ld + 1)]))) return (int)j + 1;
    const view l11 = subview(l, 0, 0, n, n), a21 = subview(l, n, 0, k, n), a22 = subview(l, n, n, k, k);
    view columns = column_major(NULL, n, k, max(n, 1)), l21 = adjoint(&columns), l22 = column_major(NULL, k, k, k);
    sweep_plan solve;
    syrk_plan subtract;
    potrf_plan factor;
    TYPED(trsm_plan)(c, &solve, &l11, &columns, SWEEP_FORWARD);
    solve.reads_all = true;
    TYPED(syrk_plan)(c, &subtract, &l22, &l21);
    TYPED(potrf_plan)(c, &factor, &l22);
    const int64_t copy_bytes = array_bytes(l->rows * k, sizeof(scalar));
    const int64_t bytes = copy_bytes + max(solve.bytes, max(subtract.bytes, factor.bytes));
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    columns.data = l21.data = (scalar *)memory;
    l22.data = columns.data + n * k;

    TYPED(copy)(&l21, &a21, FULL);
    TYPED(copy)(&l22, &a22, LOWER);
    const exceptions held = exceptions_hold();
    TYPED(trsm_run)(c, &solve, &l11, &columns, memory + copy_bytes);
    TYPED(syrk_run)(c, &subtract, &l22, &l21, memory + copy_bytes);
    const int bad_pivot = TYPED(potrf_run)(c, &factor, &l22, memory + copy_bytes);
    exceptions_drop(&held);
    if (!bad_pivot) {
        TYPED(copy)(&a21, &l21, FULL);
        TYPED(copy)(&a22, &l22, LOWER);
    }
    workspace_close(memory, bytes);
    return bad_pivot ? (int)n + bad_pivot : 0;
}
