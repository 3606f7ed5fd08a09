/* syrk and gemm with fewer multiplications, from the cheap copies of two messages.
 *
 * A complex product is three real ones:
 *   re = Ar Br' + Ai Bi'        im = (Ar + Ai) (Br - Bi)' - Ar Br' + Ai Bi'
 *
 * With pairs, Winograd's identity also turns two real products into one and two additions,
 *   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1,
 * whose last two terms, the surplus, are summed once for each row of a message. Doing so for two columns in three keeps
 * the multiply and the add units equally busy.
 *
 * Adding a row of A to a row of B is accurate only if they are of one size. So in a copy each row is scaled by a power
 * of two near its norm, and the product is scaled back. */
#pragma once

#include "kernel/native/native.h"
#include "kernel/native/product.h"

#include <stdalign.h>

enum {
    PERIOD = 3,
    PAIRED_STRIPS = 2,           /* the sums, two columns of A and of B, and their sums fill the registers */
    PLANES = IS_COMPLEX ? 4 : 1, /* real matrices in a copy: Ar, Ai, Ar + Ai and Ar - Ai */
};

/* After a verdict for each strip come the strips. Each has a vec of sizes, one of surplus for each plane, and then the
 * planes in turn. */
typedef struct {
    real *strips;
    int64_t depth, stride;
} cheap_copy;

INLINE cheap_copy copy_at(char *memory, int64_t rows, int64_t depth) {
    const int64_t stride = ((1 + PLANES + PLANES * depth) | 1) * LANES;
    return (cheap_copy){(real *)(memory + round_up(ceil_div(rows, LANES), CACHE_LINE)), depth, stride};
}

INLINE real *sizes_at(const cheap_copy *a, int64_t i) {
    return a->strips + (int64_t)((uint64_t)i / LANES) * a->stride + (i & (LANES - 1));
}
INLINE real *surplus_at(const cheap_copy *a, int64_t plane, int64_t i) { return sizes_at(a, i) + (1 + plane) * LANES; }
INLINE real *plane_at(const cheap_copy *a, int64_t plane, int64_t i) {
    return sizes_at(a, i) + (1 + PLANES + plane * a->depth) * LANES;
}

typedef vec sums[STRIPS][GROUP];

INLINE void add_column(int m, sums sum, const real *a, int64_t stride, const real *b) {
    vec x[STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_load(a + s * stride);
    UNROLLED_FOR (int q = 0; q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) sum[s][q] = vec_fma(x[s], vec_splat(b[q]), sum[s][q]);
}

INLINE void add_two_columns(int m, sums sum, const real *a, int64_t stride, const real *b) {
    vec x[STRIPS], y[STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_load(a + s * stride), y[s] = vec_load(a + s * stride + LANES);
    UNROLLED_FOR (int q = 0; q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++)
            sum[s][q] = vec_fma(vec_add(x[s], vec_splat(b[LANES + q])), vec_add(y[s], vec_splat(b[q])), sum[s][q]);
}

typedef struct {
    product product;
    cheap_copy a, b;
} cheap_product;

/* sum = one plane of A(i, :) times one of B(j, :)'. */
INLINE void multiply_planes(bool pairs, int m, sums sum, const cheap_product *p, int a_plane, int b_plane, int64_t i,
                            int64_t j) {
    const real *a = plane_at(&p->a, a_plane, i), *b = plane_at(&p->b, b_plane, j);
    const real *a_surplus = surplus_at(&p->a, a_plane, i), *b_surplus = surplus_at(&p->b, b_plane, j);
    const int64_t stride = p->a.stride;
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < GROUP; q++)
            sum[s][q] = pairs ? vec_add(vec_load(a_surplus + s * stride), vec_splat(b_surplus[q])) : vec_zero();
    int64_t depth = p->a.depth;
    if (!pairs) {
#pragma GCC unroll 4
        for (; depth > 0; depth--, a += LANES, b += LANES) add_column(m, sum, a, stride, b);
        return;
    }
#pragma GCC unroll 1
    for (; depth >= PERIOD; depth -= PERIOD, a += PERIOD * LANES, b += PERIOD * LANES) {
        add_two_columns(m, sum, a, stride, b);
        add_column(m, sum, a + 2 * LANES, stride, b + 2 * LANES);
    }
#pragma GCC unroll 1
    for (; depth > 0; depth--, a += LANES, b += LANES) add_column(m, sum, a, stride, b);
}

/* The real products of a block: one, or the three that make a complex one. */
typedef real block_planes[1 + 2 * IS_COMPLEX][GROUP][STRIPS][LANES];

INLINE svec combine(block_planes planes, int64_t q, int s, real size) {
    svec x = svec_of_real(vec_load(planes[0][q][s]));
#if IS_COMPLEX
    const vec first = x.part[RE], second = vec_load(planes[1][q][s]);
    x.part[RE] = vec_add(first, second);
    x.part[IM] = vec_add(vec_load(planes[2][q][s]), vec_sub(second, first));
#endif
    return svec_scale(x, vec_splat(size));
}

/* C(i, j) -= A(i, :) B(j, :)', for m strips and GROUP columns. */
INLINE void update_cheaply(bool pairs, int m, const cheap_product *cheap, int64_t i, int64_t j) {
    const product *p = &cheap->product;
    scalar *to = data_at(&p->c, false, i, j);
    const int64_t ld = p->c.ld;
    prefetch_runs(to, ld, GROUP, m * LANES);
    alignas(CACHE_LINE) block_planes planes;
#pragma GCC unroll 1
    for (int plane = 0; plane < 1 + 2 * IS_COMPLEX; plane++) {
        sums sum;
        multiply_planes(pairs, m, sum, cheap, plane, plane + (plane == 2), i, j);
        UNROLLED_FOR (int q = 0; q < GROUP; q++)
            UNROLLED_FOR (int s = 0; s < m; s++) vec_store(planes[plane][q][s], sum[s][q]);
    }

    const real *b_sizes = sizes_at(&cheap->b, j);
    vec a_sizes[STRIPS][PARTS]; /* with the product's signs */
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int part = 0; part < PARTS; part++)
            a_sizes[s][part] = vec_mul(vec_load(sizes_at(&cheap->a, i + s * LANES)), vec_splat(p->sign[part]));
    if (j >= p->c.left && is_inside(&p->edges, GROUP, i, m) && !p->assign) {
        UNROLLED_FOR (int q = 0; q < GROUP; q++, to = opaque(to + ld))
            UNROLLED_FOR (int s = 0; s < m; s++)
                svec_store(to + s * LANES,
                           add_signed(svec_load(to + s * LANES), combine(planes, q, s, b_sizes[q]), a_sizes[s]));
        return;
    }
#pragma GCC unroll 1
    for (int64_t q = max(p->c.left - j, 0); q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++)
            add_in_range(to + q * ld + s * LANES, p->edges.low[q] - i - s * LANES, p->edges.high[q] - i - s * LANES,
                         p->assign, combine(planes, q, s, b_sizes[q]), a_sizes[s]);
}

typedef void cheap_block(int m, const cheap_product *p, int64_t i, int64_t j);
cheap_block NATIVE(_paired_block), NATIVE(_threefold_block);
