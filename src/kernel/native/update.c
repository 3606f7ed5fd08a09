/* syrk and gemm on a tile, from packed messages.
 *
 * Both operands are packed alike, so a transposed C needs no transposing: its memory takes
 * conj(B A'), with the operands exchanged. Below, C is always column-major. */
#include "kernel/native/native.h"

#include <stdalign.h>

typedef struct {
    padded c, a, b;
    int64_t depth;
    bool conjugate;
    int64_t lowest, highest; /* only entries with lowest <= i - j <= highest change */
} product;

/* The block's share of C, where that is ragged or crosses the diagonal. */
static NOINLINE void subtract_edge(const product *p, int m, const real *sums, int64_t i, int64_t j) {
    for (int64_t s = 0; s < m; s++, i += LANES)
        for (int64_t q = max(p->c.left - j, 0); q < COLS; q++) {
            scalar *to = data_at(&p->c, false, i, j + q);
            const int64_t low = max(p->c.top, j + q + p->lowest) - i, high = j + q + p->highest + 1 - i;
            const svec sum = svec_load_packed(sums + (s * COLS + q) * SVEC_REALS);
            if (low <= 0 && high >= LANES)
                svec_store(to, svec_sub(svec_load(to), sum));
            else
                svec_store_range(to, low, high, svec_sub(svec_load_range(to, low, high), sum));
        }
}

/* C(i, j) -= A(i, :) B(j, :)', for m strips. */
INLINE void update_block(int m, const product *p, int64_t i, int64_t j) {
    scalar *to = data_at(&p->c, false, i, j);
    const int64_t ld = p->c.ld;
    prefetch_runs(to, ld, COLS, m * LANES);
    block sum;
    multiply(m, sum, packed_at(&p->a, i, p->a.left), p->a.stride, packed_at(&p->b, j, p->b.left), p->depth);
    if (IS_COMPLEX && p->conjugate)
        UNROLLED_FOR (int s = 0; s < m; s++)
            UNROLLED_FOR (int q = 0; q < COLS; q++) sum[s][q] = svec_conj(sum[s][q]);

    if (i < p->c.top || j < p->c.left || i - (j + COLS - 1) < p->lowest ||
        i + (int64_t)m * LANES - 1 - j > p->highest) {
        alignas(CACHE_LINE) real sums[STRIPS * COLS * SVEC_REALS];
        UNROLLED_FOR (int64_t s = 0; s < m; s++)
            UNROLLED_FOR (int64_t q = 0; q < COLS; q++)
                svec_store_packed(opaque(sums + (s * COLS + q) * SVEC_REALS), sum[s][q]);
        subtract_edge(p, m, sums, i, j);
        return;
    }
    UNROLLED_FOR (int q = 0; q < COLS; q++, to += ld) {
        to = opaque(to);
        UNROLLED_FOR (int64_t s = 0; s < m; s++)
            svec_store(to + s * LANES, svec_sub(svec_load(to + s * LANES), sum[s][q]));
    }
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
static void update(const view *c, const message *a, const message *b, bool triangle) {
    const view memory = c->transposed ? transpose(c) : *c;
    const message *down = c->transposed ? b : a, *across = c->transposed ? a : b;
    const product p = {.c = pad(&memory, NULL),
                       .a = pad(&down->tile, down->packed),
                       .b = pad(&across->tile, across->packed),
                       .depth = a->tile.cols,
                       .conjugate = c->transposed,
                       .lowest = triangle && !c->transposed ? 0 : INT32_MIN,
                       .highest = triangle && c->transposed ? 0 : INT32_MAX};
    for (int64_t j = p.c.left & -COLS; j < p.c.cols; j += COLS) {
        const int64_t end = min(p.c.rows, ((j + p.highest) | (LANES - 1)) + 1);
        for (int64_t i = max(0, j + p.lowest) & -LANES; i < end;) {
            const int m = next_strips((end - i) / LANES);
            update_strips(m, &p, i, j);
            i += (int64_t)m * LANES;
        }
    }
}

void NATIVE(_syrk)(const view *c, const message *a) { update(c, a, a, true); }

void NATIVE(_gemm)(const view *c, const message *a, const message *b) { update(c, a, b, false); }
