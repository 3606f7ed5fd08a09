/* syrk and gemm on a tile, from packed messages. */
#include "kernel/native/product.h"

#include <stdalign.h>

INLINE svec signs_of(const product *p) {
    svec signs = factor_of(p, vec_splat(1));
    signs.part[IM] = signs.part[RE]; /* which frees a register */
    return signs;
}

/* The block's share of C, where that is ragged or crosses the diagonal. */
static NOINLINE void store_edge(const product *p, int m, const real *sums, int64_t i, int64_t j) {
    const svec sign = signs_of(p);
    for (int64_t s = 0; s < m; s++) store_strip_edge(p, COLS, sums + s * COLS * SVEC_REALS, sign, i + s * LANES, j);
}

INLINE void store_block(int m, block sum, scalar *to, int64_t ld, svec sign, bool assign) {
    UNROLLED_FOR (int q = 0; q < COLS; q++, to += ld) {
        to = opaque(to);
        UNROLLED_FOR (int s = 0; s < m; s++) add_to_strip(to + s * LANES, assign, sum[s][q], sign);
    }
}

/* C(i, j) -= A(i, :) B(j, :)', for m strips. The sum skips the zeros of a triangular operand. */
INLINE void update_block(int m, const product *p, int64_t i, int64_t j) {
    scalar *to = data_at(&p->c, false, i, j);
    prefetch_runs(to, p->c.ld, COLS, m * LANES);
    const int64_t first = max(p->a.left, max(p->down->shape >= UPPER ? i + p->down->skew : 0,
                                             p->across->shape >= UPPER ? j + p->across->skew : 0));
    const int64_t end = p->across->shape == LOWER ? j + COLS : p->down->shape == LOWER ? i + m * LANES : p->a.cols;
    block sum;
    multiply(m, sum, &p->a, &p->b, i, j, first, end, p->a.rows == LANES);

    if (j >= p->c.left && is_inside(&p->edges, COLS, i, m)) {
        const svec sign = signs_of(p);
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

/* The commonest blocks, with nothing to ask of each: full operands, inside C. Returns the row after the last. */
static NOINLINE int64_t update_inside(const product *p, int64_t i, int64_t end, int64_t j) {
    const padded a = p->a, b = p->b; /* copies that the stores cannot alias */
    const int64_t ld = p->c.ld, last = min(end, p->edges.high[0]) - STRIPS * LANES;
    const bool is_deep = a.cols > 16;
    for (scalar *to = data_at(&p->c, false, i, j); i <= last && (STRIPS < 3 || end - i != (STRIPS + 1) * LANES);
         i += STRIPS * LANES, to += STRIPS * LANES) {
        if (is_deep) prefetch_runs(to, ld, COLS, STRIPS * LANES);
        block sum;
        multiply(STRIPS, sum, &a, &b, i, j, a.left, a.cols, false);
        store_block(STRIPS, sum, to, ld, signs_of(opaque(p)), false);
    }
    return i;
}

INLINE void update_column(const product *p, bool is_shared, range rows, int64_t j) {
    const bool is_plain = p->down->shape == FULL && p->across->shape == FULL && !p->assign && j >= p->c.left;
    while (rows.first < rows.end) {
        const range run = is_shared ? next_run(p, j, rows, false) : rows;
        for (int64_t i = run.first; i < run.end;) {
            if (is_plain && is_inside(&p->edges, COLS, i, STRIPS) && (i = update_inside(p, i, run.end, j)) == run.end)
                break;
            const int m = next_strips((run.end - i) / LANES);
            update_strips(m, p, i, j);
            i += m * LANES;
        }
        rows.first = run.end;
    }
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
    p.down = down;
    p.across = across;
    p.transposed = c->transposed;
    p.triangle = triangle;
    p.steps = steps;
    p.assign = assigns(mode);
    p.sign[IM] = c->transposed != c->conjugated ? -sign_of(mode) : sign_of(mode);
    p.sign[RE] = sign_of(mode);
    const bool is_shared = HAS_CHEAP_PRODUCTS && a->cheap && b->cheap;
#if HAS_CHEAP_PRODUCTS
    if (is_shared) NATIVE(_update_cheaply)(&p);
#endif
    const int64_t height = rows_in_cache(p.c.rows, PARTS * down->cols);
    for (int64_t top = 0; top < p.c.rows; top += height)
        for (int64_t j = p.c.left & -COLS; j < p.c.cols; j += COLS)
            update_column(&p, is_shared, overlap(find_edges(&p, j, COLS), (range){top, top + height}), j);
}

void NATIVE(_syrk)(const view *c, const message *a, update_mode mode) { update(c, a, a, mode, true, NULL); }

void NATIVE(_gemm)(const view *c, const message *a, const message *b, update_mode mode) {
    update(c, a, b, mode, false, NULL);
}

void NATIVE(_gemm_lower)(const view *c, const message *a, const message *b, const staircase *steps) {
    update(c, a, b, SUBTRACT, false, steps);
}
