/* syrk and gemm with fewer multiplications, from the cheap copies of two messages.
 *
 * A complex product is three real ones:
 *   re = Ar Br' + Ai Bi'        im = (Ar + Ai) (Br - Bi)' - Ar Br' + Ai Bi'
 *
 * With pairs, Winograd's identity also turns two real products into one and two additions,
 *   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1,
 * whose last two terms, the surplus, are summed once for each row of a message. Doing so for two columns in three keeps
 * the multiply and the add units equally busy. AVX2 cannot issue that much, so there it is two in four.
 *
 * Adding a row of A to a row of B is accurate only if they are of one size. So for pairs each row is scaled by a power
 * of two near its norm, and the product is scaled back. */
#pragma once

#include "kernel/native/native.h"
#include "kernel/native/product.h"

#include <stdalign.h>

enum {
    PERIOD = REGISTERS > 16 ? 3 : 4,
    PAIRED_STRIPS = 2,           /* the sums, two columns of A and of B, and their sums fill the registers */
    PLANES = IS_COMPLEX ? 4 : 1, /* real matrices in a copy: Ar, Ai, Ar + Ai and Ar - Ai */
};

/* After a verdict for each strip come the strips. Each has a vec of sizes, one of surplus for each plane, and then the
 * planes in turn. */
typedef struct {
    real *strips;
    int64_t depth, stride;
} cheap_copy;

INLINE int64_t verdict_bytes(int64_t rows) { return round_up(ceil_div(rows, LANES), CACHE_LINE); }
INLINE int64_t cheap_stride(int64_t depth) { return ((1 + PLANES + PLANES * depth) | 1) * LANES; }

INLINE cheap_copy copy_at(char *memory, int64_t rows, int64_t depth) {
    return (cheap_copy){(real *)(memory + verdict_bytes(rows)), depth, cheap_stride(depth)};
}

/* The rows from i on. */
INLINE cheap_copy copy_from(const cheap_copy *a, int64_t i) {
    return (cheap_copy){a->strips + (int64_t)((uint64_t)i / LANES) * a->stride + (i & (LANES - 1)), a->depth,
                        a->stride};
}

INLINE real *sizes_at(const cheap_copy *a, int64_t i) { return copy_from(a, i).strips; }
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
    UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_held(x[s]), y[s] = vec_held(y[s]);
    UNROLLED_FOR (int q = 0; q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++)
            sum[s][q] = vec_fma(vec_add(x[s], vec_splat(b[LANES + q])), vec_add(y[s], vec_splat(b[q])), sum[s][q]);
}

typedef struct {
    product product;
    cheap_copy a, b;
} cheap_product;

/* sum = one plane of the first rows of A times one of those of B'. */
INLINE void multiply_planes(bool pairs, int m, sums sum, const cheap_copy *down, const cheap_copy *across, int plane) {
    const int b_plane = plane + (plane == 2);
    const real *a = plane_at(down, plane, 0), *b = plane_at(across, b_plane, 0);
    const real *a_surplus = surplus_at(down, plane, 0), *b_surplus = opaque(surplus_at(across, b_plane, 0));
    const int64_t stride = down->stride;
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < GROUP; q++)
            sum[s][q] = pairs ? vec_add(vec_load(a_surplus + s * stride), vec_splat(b_surplus[q])) : vec_zero();
    int64_t depth = down->depth;
    if (!pairs) {
#pragma GCC unroll 4
        for (; depth > 0; depth--, a += LANES, b += LANES) add_column(m, sum, a, stride, b);
        return;
    }
#pragma GCC unroll 1
    for (; depth >= PERIOD; depth -= PERIOD, a += PERIOD * LANES, b += PERIOD * LANES) {
        add_two_columns(m, sum, a, stride, b);
        UNROLLED_FOR (int64_t k = 2; k < PERIOD; k++) add_column(m, sum, a + k * LANES, stride, b + k * LANES);
    }
#pragma GCC unroll 1
    for (; depth > 0; depth--, a += LANES, b += LANES) add_column(m, sum, a, stride, b);
}

/* An svec for each sum of a block. Until they are combined, it holds the first two of a complex one's real products. */
typedef real block_memory[STRIPS][GROUP][SVEC_REALS];

INLINE svec combine(block_memory early, sums last, int s, int q, real size) {
    svec x = svec_of_real(last[s][q]);
#if IS_COMPLEX
    const vec first = vec_load(early[s][q]), second = vec_load(early[s][q] + LANES);
    x.part[IM] = vec_add(x.part[RE], vec_sub(second, first));
    x.part[RE] = vec_add(first, second);
#endif
    return (void)early, svec_scale(x, vec_splat(size));
}

/* The block's share of C, where that is ragged, crosses the diagonal, or is assigned. `products` lack A's sizes. */
void NATIVE(_store_cheap_edge)(const cheap_product *p, int m, const real *products, int64_t i, int64_t j);

/* C(i, j) -= A(i, :) B(j, :)', for m strips and GROUP columns. `a` and `b` start at those rows. */
INLINE void update_cheaply(bool pairs, int m, const cheap_product *cheap, const cheap_copy *a, const cheap_copy *b,
                           int64_t i, int64_t j) {
    const product *p = &cheap->product;
    const int64_t ld = p->c.ld;
    scalar *to = data_at(&p->c, false, i, j);
    prefetch_runs(to, ld, GROUP, m * LANES);
    alignas(CACHE_LINE) block_memory memory;
    sums sum;
#pragma GCC unroll 1
    for (int plane = 0; plane <= 2 * IS_COMPLEX; plane++) {
        multiply_planes(pairs, m, sum, a, b, plane);
        if (plane == 2 * IS_COMPLEX) break;
        UNROLLED_FOR (int s = 0; s < m; s++)
            UNROLLED_FOR (int q = 0; q < GROUP; q++) vec_store(memory[s][q] + plane * LANES, sum[s][q]);
    }

    const real *b_sizes = opaque(b->strips);
    if (UNLIKELY(j < p->c.left || !is_inside(&p->edges, GROUP, i, m) || p->assign)) {
        UNROLLED_FOR (int s = 0; s < m; s++)
            UNROLLED_FOR (int q = 0; q < GROUP; q++)
                svec_store_packed(memory[s][q], combine(memory, sum, s, q, b_sizes[q]));
        NATIVE(_store_cheap_edge)(cheap, m, memory[0][0], i, j);
        return;
    }
    UNROLLED_FOR (int s = 0; s < m; s++, to += LANES) {
        const svec factor = factor_of(p, vec_load(a->strips + s * a->stride));
        scalar *at = to;
        UNROLLED_FOR (int q = 0; q < GROUP; q++, at = opaque(at + ld))
            add_to_strip(at, false, combine(memory, sum, s, q, b_sizes[q]), factor);
    }
}

/* A run of strips of those columns. */
INLINE void update_run(bool pairs, const cheap_product *p, range run, int64_t j) {
    const int most = pairs && HAS_PAIRS ? PAIRED_STRIPS : STRIPS;
    const cheap_copy b = copy_from(&p->b, j);
    cheap_copy a = copy_from(&p->a, run.first);
    for (int64_t i = run.first, m; i < run.end; i += m * LANES, a.strips += m * a.stride) {
        const int64_t left = (int64_t)((uint64_t)(run.end - i) / LANES);
        m = pairs ? min(left, most) : next_strips(left);
        if (m == most)
            update_cheaply(pairs, most, p, &a, &b, i, j);
        else if (m == 2 && !pairs && STRIPS > 2)
            update_cheaply(pairs, 2, p, &a, &b, i, j);
        else
            update_cheaply(pairs, 1, p, &a, &b, i, j);
    }
}

void NATIVE(_paired_run)(const cheap_product *p, range run, int64_t j);
