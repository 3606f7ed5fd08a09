/* syrk and gemm on a tile, from packed messages.
 *
 * Both operands are packed alike, so a transposed C needs no transposing: its memory takes
 * conj(B A'), with the operands exchanged. Below, C is always column-major. */
#include "kernel/native/edges.h"
#include "kernel/native/native.h"

#include <stdalign.h>

typedef struct {
    padded c, a, b;
    shape a_shape, b_shape;
    int64_t a_skew, b_skew;
    edges edges;
    real sign[PARTS]; /* of each part of the product */
    bool assign;
} product;

INLINE svec add_signed(svec c, svec sum, const vec sign[PARTS]) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) c.part[p] = vec_fma(sum.part[p], sign[p], c.part[p]);
    return c;
}

/* The block's share of C, where that is ragged or crosses the diagonal. */
static NOINLINE void store_edge(const product *p, int m, const real *sums, int64_t i, int64_t j) {
    const vec sign[2] = {vec_splat(p->sign[RE]), vec_splat(p->sign[IM])};
    const bool assign = p->assign;
    const int64_t ld = p->c.ld, first = max(p->c.left - j, 0);
    for (int64_t s = 0; s < m; s++, i += LANES) {
        const bool whole = is_inside(&p->edges, COLS, i, 1);
        scalar *to = data_at(&p->c, false, i, j + first);
        for (int64_t q = first; q < COLS; q++, to += ld) {
            const svec sum = svec_load_packed(sums + (s * COLS + q) * SVEC_REALS);
            const int64_t low = p->edges.low[q] - i, high = p->edges.high[q] - i;
            if (whole)
                svec_store(to, add_signed(assign ? svec_zero() : svec_load(to), sum, sign));
            else
                svec_store_range(to, low, high,
                                 add_signed(assign ? svec_zero() : svec_load_range(to, low, high), sum, sign));
        }
    }
}

INLINE void store_block(int m, block sum, scalar *to, int64_t ld, const vec sign[PARTS], bool assign) {
    UNROLLED_FOR (int q = 0; q < COLS; q++, to += ld) {
        to = opaque(to);
        UNROLLED_FOR (int s = 0; s < m; s++)
            svec_store(to + s * LANES, add_signed(assign ? svec_zero() : svec_load(to + s * LANES), sum[s][q], sign));
    }
}

/* C(i, j) -= A(i, :) B(j, :)', for m strips. The sum skips the zeros of a triangular operand. */
INLINE void update_block(int m, const product *p, int64_t i, int64_t j) {
    scalar *to = data_at(&p->c, false, i, j);
    prefetch_runs(to, p->c.ld, COLS, m * LANES);
    const int64_t first =
        max(p->a.left, max(p->a_shape >= UPPER ? i + p->a_skew : 0, p->b_shape >= UPPER ? j + p->b_skew : 0));
    const int64_t end = p->b_shape == LOWER ? j + COLS : p->a_shape == LOWER ? i + m * LANES : p->a.cols;
    block sum;
    multiply(m, sum, &p->a, &p->b, i, j, first, end, p->a.rows == LANES);

    if (j >= p->c.left && is_inside(&p->edges, COLS, i, m)) {
        const vec sign[2] = {vec_splat(p->sign[RE]), vec_splat(p->sign[IM])};
        if (p->assign)
            store_block(m, sum, to, p->c.ld, sign, true);
        else
            store_block(m, sum, to, p->c.ld, sign, false);
        return;
    }
    alignas(CACHE_LINE) real sums[STRIPS * COLS * SVEC_REALS];
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < COLS; q++)
            svec_store_packed(opaque(sums + (s * COLS + q) * SVEC_REALS), sum[s][q]);
    store_edge(p, m, sums, i, j);
}

static NOINLINE void update_strips(int m, const product *p, int64_t i, int64_t j) {
    if (m == STRIPS)
        update_block(STRIPS, p, i, j);
    else if (m == 2 && STRIPS > 2)
        update_block(2, p, i, j);
    else
        update_block(1, p, i, j);
}

/* COLS rows of B stay in L1 while the strips of A stream past them from L2. */
static void update(const view *c, const message *a, const message *b, update_mode mode, bool triangle,
                   const staircase *steps) {
    const view memory = c->transposed ? transpose(c) : *c;
    const message *down = c->transposed ? b : a, *across = c->transposed ? a : b;
    product p;
    p.c = pad(&memory, NULL);
    p.a = pad_message(down);
    p.b = pad_message(across);
    p.a_shape = down->shape;
    p.b_shape = across->shape;
    p.a_skew = down->skew;
    p.b_skew = across->skew;
    p.assign = assigns(mode);
    p.sign[IM] = c->transposed != c->conjugated ? -sign_of(mode) : sign_of(mode);
    p.sign[RE] = sign_of(mode);
    for (int64_t j = p.c.left & -COLS; j < p.c.cols; j += COLS) {
        const range rows = find_edges(&p.edges, &p.c, c->transposed, triangle, steps, j, COLS);
        for (int64_t i = rows.first; i < rows.end;) {
            const int m = next_strips((rows.end - i) / LANES);
            update_strips(m, &p, i, j);
            i += m * LANES;
        }
    }
}

void NATIVE(_syrk)(const view *c, const message *a, update_mode mode) { update(c, a, a, mode, true, NULL); }

void NATIVE(_gemm)(const view *c, const message *a, const message *b, update_mode mode) {
    update(c, a, b, mode, false, NULL);
}

void NATIVE(_gemm_lower)(const view *c, const message *a, const message *b, const staircase *steps) {
    update(c, a, b, SUBTRACT, false, steps);
}
