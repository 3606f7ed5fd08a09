/* TCHOL_MATH=fast: syrk and gemm with fewer multiplications.
 *
 * Winograd's identity turns two products into one and two additions,
 *   a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1,
 * whose last two terms are summed once for each row of a message. Doing so for two columns in three keeps
 * the multiply and the add units equally busy. A complex product is three such real ones:
 *   re = Ar Br' + Ai Bi'        im = (Ar + Ai) (Br - Bi)' - Ar Br' + Ai Bi'
 *
 * Adding a row of A to a row of B is accurate only if they are of one size, so `pair` scales each row by a
 * power of two near 1 / sqrt(a_ii), and the product is scaled back. */
#include "kernel/native/edges.h"
#include "kernel/native/native.h"

#include <stdalign.h>

enum {
    PERIOD = 3,
    PAIRED_STRIPS = 2,              /* the sums, two columns of A and of B, and their sums fill the registers */
    PLANES = IS_COMPLEX ? 4 : 1,    /* real matrices in a message: Ar, Ai, Ar + Ai and Ar - Ai */
    TRAILER = (1 + PLANES) * LANES, /* for each strip: the scales back, and each plane's surplus */
};

typedef vec sums[PAIRED_STRIPS][GROUP];

/* A strip of a plane is contiguous. A real message is its own plane. A complex one gives its place to the
 * last two, and the first two follow it. The trailers come last. */
INLINE int64_t message_reals(const padded *a) { return a->rows / LANES * a->stride; }

INLINE real *plane_at(const padded *a, int plane, int64_t i) {
    return packed_at(a, i, a->left) + (IS_COMPLEX && plane < 2 ? message_reals(a) : 0) + plane % 2 * (a->stride / 2);
}

INLINE real *trailer_at(const padded *a, int64_t i) {
    return a->packed + PARTS * message_reals(a) + (int64_t)((uint64_t)i / LANES) * TRAILER + (i & (LANES - 1));
}

int64_t NATIVE(_paired_bytes)(int64_t rows, int64_t cols) {
    const padded a = pad_message(&(message){NULL, rows, cols, FULL, 0});
    return round_up((PARTS * message_reals(&a) + a.rows / LANES * TRAILER) * (int64_t)sizeof(real), CACHE_LINE);
}

/* Minus the sum of a0 a1 over a plane's pairs. */
INLINE vec surplus(const real *plane, int64_t depth) {
    vec sum = vec_zero();
    for (; depth >= PERIOD; depth -= PERIOD, plane += PERIOD * LANES)
        sum = vec_fnma(vec_load(plane), vec_load(plane + LANES), sum);
    return sum;
}

void NATIVE(_pair)(const message *m, const real *sizes) {
    const padded a = pad_message(m);
    for (int64_t i = 0; i < a.rows; i += LANES) {
        const lanes present = lanes_between(a.top - i, LANES);
        const vec size = vec_select(present, vec_load_masked(sizes + i - a.top, present), vec_splat(1)),
                  scale = vec_div(vec_splat(1), size);
        const real *from = packed_at(&a, i, a.left);
        real *planes[4];
        UNROLLED_FOR (int p = 0; p < 4; p++) planes[p] = plane_at(&a, p, i);
        vec largest = vec_zero(), least = vec_zero();
        for (int64_t k = 0; k < m->cols * LANES; k += LANES)
            UNROLLED_FOR (int p = 0; p < PARTS; p++) {
                const vec x = vec_mul(vec_load(from + PARTS * k + p * LANES), scale);
                vec_store(planes[p] + k, x);
                largest = vec_max(x, largest);
                least = vec_max(vec_sub(vec_zero(), x), least);
            }
        for (int64_t k = 0; IS_COMPLEX && k < m->cols * LANES; k += LANES) {
            vec_store(planes[2] + k, vec_add(vec_load(planes[0] + k), vec_load(planes[1] + k)));
            vec_store(planes[3] + k, vec_sub(vec_load(planes[0] + k), vec_load(planes[1] + k)));
        }
        /* A row of zeros is scaled back by 0. It then changes nothing, as if it had been skipped. */
        real *back = trailer_at(&a, i), reach[LANES];
        vec_store(back, size);
        vec_store(reach, vec_max(largest, least));
        for (int lane = 0; lane < LANES; lane++)
            if (reach[lane] == 0) back[lane] = 0;
        UNROLLED_FOR (int p = 0; p < PLANES; p++)
            vec_store(trailer_at(&a, i) + (1 + p) * LANES, surplus(planes[p], m->cols));
    }
}

INLINE void add_column(int m, sums sum, const real *a, int64_t stride, const real *b) {
    vec x[PAIRED_STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_load(a + s * stride);
    UNROLLED_FOR (int q = 0; q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) sum[s][q] = vec_fma(x[s], vec_splat(b[q]), sum[s][q]);
}

INLINE void add_two_columns(int m, sums sum, const real *a, int64_t stride, const real *b) {
    vec x[PAIRED_STRIPS], y[PAIRED_STRIPS];
    UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_load(a + s * stride), y[s] = vec_load(a + s * stride + LANES);
    UNROLLED_FOR (int q = 0; q < GROUP; q++)
        UNROLLED_FOR (int s = 0; s < m; s++)
            sum[s][q] = vec_fma(vec_add(x[s], vec_splat(b[LANES + q])), vec_add(y[s], vec_splat(b[q])), sum[s][q]);
}

/* sum = one plane of A(i, :) times one of B(j, :)'. */
INLINE void multiply_planes(int m, sums sum, const padded *down, int a_plane, const padded *across, int b_plane,
                            int64_t i, int64_t j) {
    const real *a = plane_at(down, a_plane, i), *b = plane_at(across, b_plane, j);
    const real *a_surplus = trailer_at(down, i) + (1 + a_plane) * LANES,
               *b_surplus = trailer_at(across, j) + (1 + b_plane) * LANES;
    const int64_t stride = down->stride;
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < GROUP; q++)
            sum[s][q] = vec_add(vec_load(a_surplus + s * TRAILER), vec_splat(b_surplus[q]));
    int64_t depth = down->cols - down->left;
#pragma GCC unroll 1
    for (; depth >= PERIOD; depth -= PERIOD, a += PERIOD * LANES, b += PERIOD * LANES) {
        add_two_columns(m, sum, a, stride, b);
        add_column(m, sum, a + 2 * LANES, stride, b + 2 * LANES);
    }
#pragma GCC unroll 1
    for (; depth > 0; depth--, a += LANES, b += LANES) add_column(m, sum, a, stride, b);
}

typedef struct {
    padded c, a, b;
    edges edges;
    bool conjugate;
} product;

/* C(i, j) -= A(i, :) B(j, :)', for m strips and GROUP columns. */
INLINE void update_block(int m, bool whole, const product *p, int64_t i, int64_t j) {
    scalar *to = data_at(&p->c, false, i, j);
    const int64_t ld = p->c.ld;
    prefetch_runs(to, ld, GROUP, m * LANES);
    alignas(CACHE_LINE) real earlier[2][PAIRED_STRIPS][GROUP][LANES];
    sums sum;
#pragma GCC unroll 1
    for (int plane = 0; IS_COMPLEX && plane < 2; plane++) {
        multiply_planes(m, sum, &p->a, plane, &p->b, plane, i, j);
        UNROLLED_FOR (int s = 0; s < m; s++)
            UNROLLED_FOR (int q = 0; q < GROUP; q++) vec_store(earlier[plane][s][q], sum[s][q]);
    }
    multiply_planes(m, sum, &p->a, 2 * IS_COMPLEX, &p->b, 3 * IS_COMPLEX, i, j);

    const real *a_sizes = trailer_at(&p->a, i), *b_sizes = trailer_at(&p->b, j);
    UNROLLED_FOR (int q = 0; q < GROUP; q++, to += ld) {
        to = opaque(to);
        UNROLLED_FOR (int s = 0; s < m; s++) {
            svec x = svec_of_real(sum[s][q]);
            if (IS_COMPLEX) {
                x.part[RE] = vec_add(vec_load(earlier[0][s][q]), vec_load(earlier[1][s][q]));
                x.part[IM] = vec_add(sum[s][q], vec_sub(vec_load(earlier[1][s][q]), vec_load(earlier[0][s][q])));
            }
            x = svec_scale(svec_signed(x, conjugation(p->conjugate)), vec_splat(b_sizes[q]));
            UNROLLED_FOR (int part = 0; part < PARTS; part++) /* adding 0 keeps a row of zeros from changing a sign */
                x.part[part] = vec_fma(x.part[part], vec_load(a_sizes + s * TRAILER), vec_zero());
            const int64_t low = p->edges.low[q] - i - s * LANES, high = p->edges.high[q] - i - s * LANES;
            if (whole)
                svec_store(to + s * LANES, svec_sub(svec_load(to + s * LANES), x));
            else if (j + q >= p->c.left)
                svec_store_range(to + s * LANES, low, high, svec_sub(svec_load_range(to + s * LANES, low, high), x));
        }
    }
}

static NOINLINE void update_strips(int m, const product *p, int64_t i, int64_t j) {
    const bool whole = j >= p->c.left && is_inside(&p->edges, GROUP, i, m);
    if (m == PAIRED_STRIPS && whole)
        update_block(PAIRED_STRIPS, true, p, i, j);
    else if (m == PAIRED_STRIPS)
        update_block(PAIRED_STRIPS, false, p, i, j);
    else
        update_block(1, false, p, i, j);
}

/* As in update.c, a transposed C exchanges the operands. */
void NATIVE(_gemm_paired)(const view *c, const message *a, const message *b, const staircase *steps) {
    const view memory = c->transposed ? transpose(c) : *c;
    product p = {.c = pad(&memory, NULL),
                 .a = pad_message(c->transposed ? b : a),
                 .b = pad_message(c->transposed ? a : b),
                 .conjugate = c->transposed};
    for (int64_t j = p.c.left & -GROUP; j < p.c.cols; j += GROUP) {
        const range rows = find_edges(&p.edges, &p.c, c->transposed, a == b, steps, j, GROUP);
        for (int64_t i = rows.first; i < rows.end; i += PAIRED_STRIPS * LANES)
            update_strips((int)min((rows.end - i) / LANES, PAIRED_STRIPS), &p, i, j);
    }
}
