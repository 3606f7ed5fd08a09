/* Putting rows and columns into a factor. With L = [L11; L31 M], and the new columns of A as [X1; X2; X3]:
 *
 *   L21' = inv(L11) X1                  L22 L22' = X2 - L21 L21'
 *   L32 L22' = X3 - L31 L21'            L33 L33' = M M' - L32 L32'
 *
 * The first three are worked out in a copy of X, and a downdate that fails changes nothing. So neither does a call. */
#include "algo/algo.h"

#include "algo/potrf.h"
#include "algo/sweep.h"
#include "algo/syrk.h"
#include "base/exceptions.h"

#include <string.h>

typedef struct {
    view l11, l31, m;
    view x1, x2, x3; /* which become L21', L22 and L32 */
    view l21, conjugate_l22, transposed_x3;
} blocks;

static blocks blocks_of(const view *l, const view *copy, int64_t first) {
    const int64_t k = copy->cols, after = l->rows - first - k;
    blocks b = {.l11 = subview(l, 0, 0, first, first),
                .l31 = subview(l, first, 0, after, first),
                .m = subview(l, first, first, after, after),
                .x1 = subview(copy, 0, 0, first, k),
                .x2 = subview(copy, first, 0, k, k),
                .x3 = subview(copy, first + k, 0, after, k)};
    b.l21 = adjoint(&b.x1);
    b.conjugate_l22 = conjugate(&b.x2);
    b.transposed_x3 = transpose(&b.x3);
    return b;
}

typedef struct {
    sweep_plan above, product, below;
    syrk_plan subtract;
    potrf_plan factor;
} plans;

static int64_t plan(call *c, plans *p, const blocks *b) {
    TYPED(trsm_plan)(c, &p->above, &b->l11, &b->x1, SWEEP_FORWARD);
    p->above.reads_all = true;
    TYPED(syrk_plan)(c, &p->subtract, &b->x2, &b->l21);
    TYPED(potrf_plan)(c, &p->factor, &b->x2);
    TYPED(gemm_plan)(c, &p->product, &b->x3, &b->l31, &b->x1);
    TYPED(trsm_plan)(c, &p->below, &b->conjugate_l22, &b->transposed_x3, SWEEP_FORWARD);
    return max(max(p->above.bytes, p->subtract.bytes), max(p->factor.bytes, max(p->product.bytes, p->below.bytes)));
}

static int find_new_columns(call *c, plans *p, const blocks *b, char *memory) {
    TYPED(trsm_run)(c, &p->above, &b->l11, &b->x1, memory);
    TYPED(syrk_run)(c, &p->subtract, &b->x2, &b->l21, memory);
    const int bad_pivot = TYPED(potrf_run)(c, &p->factor, &b->x2, memory);
    if (bad_pivot) return bad_pivot;
    TYPED(gemm_run)(c, &p->product, &b->x3, &b->l31, &b->x1, memory);
    TYPED(trsm_run)(c, &p->below, &b->conjugate_l22, &b->transposed_x3, memory);
    return 0;
}

/* Its plans and its workspace are gone before the downdate, which may want all the stack. */
static NOINLINE int plan_and_find(call *c, const blocks *b) {
    plans p;
    char *memory = workspace_take_block(plan(c, &p, b));
    if (!memory) return TCHOL_ERR_MEMORY;
    const exceptions held = exceptions_hold();
    const int bad_pivot = find_new_columns(c, &p, b, memory);
    exceptions_drop(&held);
    workspace_return_block(memory);
    return bad_pivot;
}

static void open_gap(const view *l, int64_t first, int64_t k) {
    const int64_t n = l->rows - k;
    for (int64_t run = n - 1; run >= (l->transposed ? first : 0) && first < n; run--) {
        const range places = lower_part(l->transposed, n, run);
        const range early = overlap(places, (range){0, first}), late = overlap(places, (range){first, n});
        scalar *const from = run_start(l, run), *const to = run_start(l, run < first ? run : run + k);
        if (to != from) memcpy(to + early.first, from + early.first, (size_t)length_of(early) * sizeof *to);
        memmove(to + late.first + k, from + late.first, (size_t)length_of(late) * sizeof *to);
    }
}

int TYPED(insert)(call *c, const view *l, int64_t first, const view *x, bool reads_upper) {
    const int64_t k = x->cols;
    if (k == 0) return 0;
    for (int64_t j = 0; j < first; j++) /* a solve would turn these into zeros, and succeed */
        if (isinf(real_part(*entry(l, j, j)))) return (int)j + 1;
    char *memory = workspace_take_block(array_bytes(l->rows * k, sizeof(scalar)));
    if (!memory) return TCHOL_ERR_MEMORY;
    const view copy = column_major((scalar *)memory, l->rows, k, l->rows);
    const blocks b = blocks_of(l, &copy, first);

    TYPED(copy)(&copy, x, FULL);
    const view given = subview(x, first, 0, k, k), mirrored = adjoint(&given);
    if (reads_upper) TYPED(copy)(&b.x2, &mirrored, LOWER);
    int result = plan_and_find(c, &b);
    if (result == 0) {
        result = TYPED(update)(c, &b.m, &b.x3, -1);
        if (result > 0) result += (int)k;
    }
    if (result == 0) {
        const view l21 = subview(l, first, 0, k, first), l22_and_l32 = subview(l, first, first, l->rows - first, k);
        const view found = subview(&copy, first, 0, l->rows - first, k);
        open_gap(l, first, k);
        TYPED(copy)(&l21, &b.l21, FULL);
        TYPED(copy)(&l22_and_l32, &found, LOWER);
    }
    workspace_return_block(memory);
    return result > 0 ? (int)first + result : result;
}
