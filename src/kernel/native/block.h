/* Register blocks and packed tiles: what the native kernels are made of.
 *
 * A packed tile is a stack of strips. A strip holds LANES rows, one svec for each column, and
 * serves as either operand of a product. A block is up to STRIPS strips by COLS columns, in registers.
 *
 * A tile whose sides are no multiple of LANES is padded at the top and left, where a factorization
 * has the least work. So only its first strip and first columns are ragged. Row and column
 * numbers in the kernels count that padding; packed memory holds no padding columns. */
#pragma once

#include "kernel/kernels.h"
#include "kernel/native/svec.h"

enum {
    COLS = GROUP / PARTS,
    STRIPS = REGISTERS >= 16 ? 3 : 1, /* the sums, a vec for each strip and a broadcast fill the registers */
};

typedef svec block[STRIPS][COLS];

/* The same pointer, of which the compiler knows nothing. Left to itself, it works out every address
 * of a block early and spills them, or holds broadcasts in registers that the sums need. */
INLINE void *opaque(const void *pointer) {
    __asm__ volatile("" : "+r"(pointer));
    return (void *)pointer;
}

INLINE int64_t padding(int64_t extent) { return -extent & (LANES - 1); }

/* Reals from one strip to the next. The spare column keeps strips out of each other's cache sets. */
INLINE int64_t strip_stride(int64_t cols) { return (cols | 1) * SVEC_REALS; }

/* A tile and its packed copy, addressed with the padding counted. */
typedef struct {
    scalar *data;
    real *packed;
    int64_t ld, stride;
    int64_t top, left;  /* the first row and column that exist */
    int64_t rows, cols; /* one past the last: multiples of LANES */
} padded;

INLINE padded pad(const view *a, real *packed) {
    const int64_t top = padding(a->rows), left = padding(a->cols);
    return (padded){entry(a, -top, -left), packed,        a->ld, strip_stride(a->cols), top, left,
                    top + a->rows,         left + a->cols};
}

INLINE scalar *data_at(const padded *a, bool transposed, int64_t i, int64_t j) {
    return a->data + (transposed ? j + i * a->ld : i + j * a->ld);
}

INLINE real *packed_at(const padded *a, int64_t i, int64_t j) {
    return a->packed + (int64_t)((uint64_t)i / LANES) * a->stride + (j - a->left) * SVEC_REALS + (i & (LANES - 1));
}

/* How many of the strips that are left go into the next block. Four split evenly, as a lone strip is slow. */
INLINE int next_strips(int64_t left) { return STRIPS > 2 && left == STRIPS + 1 ? 2 : (int)min(left, STRIPS); }

/* sum += a b', for one column of m strips of a and of COLS rows of b. */
INLINE void multiply_column(int m, block sum, const real *a, int64_t stride, const real *b) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) {
        vec x[STRIPS];
        UNROLLED_FOR (int s = 0; s < m; s++) x[s] = vec_load(a + s * stride + p * LANES);
        if (p > 0 && m > 1) b = opaque(b);
        UNROLLED_FOR (int q = 0; q < COLS; q++) {
            const vec re = vec_splat(b[q]);
            UNROLLED_FOR (int s = 0; s < m; s++) sum[s][q].part[p] = vec_fma(x[s], re, sum[s][q].part[p]);
            if (!IS_COMPLEX) continue;
            const vec im = vec_splat(b[q + LANES]);
            UNROLLED_FOR (int s = 0; s < m; s++) {
                if (p == RE) sum[s][q].part[IM] = vec_fnma(x[s], im, sum[s][q].part[IM]);
                if (p == IM) sum[s][q].part[RE] = vec_fma(x[s], im, sum[s][q].part[RE]);
            }
        }
    }
}

INLINE void clear_block(int m, block sum) {
    UNROLLED_FOR (int s = 0; s < m; s++)
        UNROLLED_FOR (int q = 0; q < COLS; q++) sum[s][q] = svec_zero();
}

/* sum = a b', over `depth` columns. Summing from zero keeps small terms that a large entry would absorb. */
INLINE void multiply(int m, block sum, const real *a, int64_t stride, const real *b, int64_t depth) {
    clear_block(m, sum);
    if (REGISTERS >= 16 && m * GROUP < 8) { /* two FMA units of latency 4 need 8 sums: split odd from even */
        block odd;
        clear_block(1, odd);
        for (; depth >= 2; depth -= 2, a += 2L * SVEC_REALS, b += 2L * SVEC_REALS) {
            multiply_column(1, sum, a, stride, b);
            multiply_column(1, odd, a + SVEC_REALS, stride, b + SVEC_REALS);
        }
        UNROLLED_FOR (int q = 0; q < COLS; q++) sum[0][q] = svec_add(sum[0][q], odd[0][q]);
    }
#if IS_COMPLEX
#pragma GCC unroll 1
#else
#pragma GCC unroll 4
#endif
    for (; depth > 0; depth--, a += SVEC_REALS, b += SVEC_REALS) multiply_column(m, sum, a, stride, b);
}

/* The entries (i, q) of one strip of a block that exist: i >= top, left <= q < right, i - q >= diagonal. */
typedef struct {
    int64_t top, left, right, diagonal;
} window;

enum { NO_DIAGONAL = -COLS };

/* The lanes of group g that hold the window's part of row i, in a strip that is yet to be transposed. */
INLINE lanes row_lanes(window w, int64_t i, int64_t g) {
    const lanes columns = lanes_between(g * GROUP + PARTS * w.left, g * GROUP + PARTS * w.right);
    return lanes_and(columns, lanes_between(0, i < w.top ? 0 : g * GROUP + PARTS * (i - w.diagonal + 1)));
}

/* One strip of a block from the caller's matrix: all of it if w is NULL, else zero outside w. */
INLINE void load_strip(svec x[COLS], const scalar *from, int64_t ld, bool transposed, const window *w) {
    if (!transposed) {
        UNROLLED_FOR (int q = 0; q < COLS; q++, from += ld) {
            from = opaque(from);
            if (!w)
                x[q] = svec_load(from);
            else if (q < w->left || q >= w->right)
                x[q] = svec_zero();
            else
                x[q] = svec_load_range(from, max(w->top, q + w->diagonal), LANES);
        }
        return;
    }
    vec v[GROUP];
    UNROLLED_FOR (int i = 0; i < GROUP; i++, from += ld) {
        from = opaque(from);
        const real *row = (const real *)from;
        v[i] = w ? vec_load_masked(row, row_lanes(*w, i, 0)) : vec_load_groups(row, GROUP * PARTS * ld);
        if (w && LANES > GROUP)
            v[i] = vec_select(lanes_between(0, GROUP), v[i],
                              vec_load_masked(row + GROUP * (PARTS * ld - 1), row_lanes(*w, i + GROUP, 1)));
    }
    vec_transpose(v);
    UNROLLED_FOR (int i = 0; i < GROUP; i++) x[i / PARTS].part[i % PARTS] = v[i];
}

INLINE void store_strip(const svec x[COLS], scalar *to, int64_t ld, bool transposed, const window *w) {
    if (!transposed) {
        UNROLLED_FOR (int q = 0; q < COLS; q++, to += ld) {
            to = opaque(to);
            if (!w)
                svec_store(to, x[q]);
            else if (q >= w->left && q < w->right)
                svec_store_range(to, max(w->top, q + w->diagonal), LANES, x[q]);
        }
        return;
    }
    vec v[GROUP];
    UNROLLED_FOR (int i = 0; i < GROUP; i++) v[i] = x[i / PARTS].part[i % PARTS];
    vec_transpose(v);
    UNROLLED_FOR (int i = 0; i < GROUP; i++, to += ld) {
        to = opaque(to);
        real *row = (real *)to;
        if (!w) vec_store_groups(row, GROUP * PARTS * ld, v[i]);
        if (w) vec_store_masked(row, row_lanes(*w, i, 0), v[i]);
        if (w && LANES > GROUP) vec_store_masked(row + GROUP * (PARTS * ld - 1), row_lanes(*w, i + GROUP, 1), v[i]);
    }
}

/* Asks for `count` runs of `length` scalars, ld apart, which a product is about to hide the wait for. */
INLINE void prefetch_runs(const scalar *from, int64_t ld, int count, int length) {
    for (int run = 0; run < count; run++, from += ld) {
        UNROLLED_FOR (size_t at = 0; at < (size_t)length * sizeof(scalar); at += CACHE_LINE)
            __builtin_prefetch((const char *)from + at, 1, 2);
        __builtin_prefetch(from + length - 1, 1, 2);
    }
}
