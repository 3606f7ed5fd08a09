/* Register blocks and packed tiles: what the native kernels are made of.
 *
 * A packed tile is a stack of strips. A strip holds LANES rows, one svec for each column, and
 * serves as either operand of a product. A block is up to STRIPS strips by COLS columns, in registers.
 *
 * A tile whose sides are no multiple of LANES is padded at the top and left, where a factorization
 * has the least work. So only its first strip and first columns are ragged. Row and column
 * numbers in the kernels count that padding; packed memory holds no padding columns. */
#pragma once

#include "base/exact.h"
#include "kernel/kernels.h"
#include "kernel/native/svec.h"

enum {
    COLS = GROUP / PARTS,
    STRIPS = REGISTERS >= 16 ? 3 : 1, /* the sums, a vec for each strip and a broadcast fill the registers */
    /* A triangular operand holds zeros this far past its diagonal strips, for blocks that cross them. */
    MARGIN = (STRIPS - 1) * LANES,
    UNBOUNDED = 1 << 30,
};

typedef svec block[STRIPS][COLS];

/* The same pointer, of which the compiler knows nothing. Left to itself, it works out every address
 * of a block early and spills them, or holds broadcasts in registers that the sums need. */
INLINE void *opaque(const void *pointer) {
    __asm__ volatile("" : "+r"(pointer));
    return (void *)pointer;
}

INLINE int64_t padding(int64_t extent) { return -extent & (LANES - 1); }

/* One past the last row of the strip that holds row i. */
INLINE int64_t strip_end(int64_t i) { return (i | (LANES - 1)) + 1; }

/* Reals from one strip to the next. The spare column keeps strips out of each other's cache sets. */
INLINE int64_t strip_stride(int64_t cols) { return (cols | 1) * SVEC_REALS; }

/* A tile and its packed copy, addressed with the padding counted. */
typedef struct {
    scalar *data;
    real *packed;
    int64_t ld, stride;
    int64_t top, left;  /* the first row and column that exist */
    int64_t rows, cols; /* one past the last: multiples of LANES */
    int64_t reach;      /* of a band */
} padded;

INLINE padded pad_message(const message *m) {
    const int64_t top = padding(m->rows), left = padding(m->cols);
    return (padded){NULL, m->packed, 0, strip_stride(m->cols), top, left, top + m->rows, left + m->cols, UNBOUNDED};
}

INLINE padded pad(const view *a, real *packed) {
    padded p = pad_message(&(message){packed, a->rows, a->cols, FULL, 0, NULL});
    p.data = entry(a, -p.top, -p.left);
    p.ld = a->ld;
    return p;
}

INLINE scalar *data_at(const padded *a, bool transposed, int64_t i, int64_t j) {
    return a->data + (transposed ? j + i * a->ld : i + j * a->ld);
}

INLINE real *packed_at(const padded *a, int64_t i, int64_t j) {
    return a->packed + (int64_t)((uint64_t)i / LANES) * a->stride + (j - a->left) * SVEC_REALS + (i & (LANES - 1));
}

/* The first column in which the strip from row i has more than zeros. */
INLINE int64_t first_column(const padded *a, int64_t i) { return max(a->left, i - a->reach); }

/* After a divisor's strips comes a flag for each block of columns: does one of them need division? */
INLINE bool *divides_at(const padded *t, int64_t j) {
    return (bool *)packed_at(t, t->rows, t->left) + (uint64_t)j / COLS;
}

/* Zeroes the packed rows [first, end) of columns j .. j + COLS, as far as they exist. */
INLINE void clear_strips(const padded *a, int64_t first, int64_t end, int64_t j) {
    for (int64_t i = max(first, 0); i < min(end, a->rows); i += LANES)
        UNROLLED_FOR (int q = 0; q < COLS; q++)
            if (j + q >= a->left) svec_store_packed(packed_at(a, i, j + q), svec_zero());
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

/* sum = A(i, k) B(j, k)', for first <= k < end. Summing from zero keeps small terms that a large entry
 * would absorb. `alone` says that this strip is never part of a taller block, however its tile is split, so the order
 * of its sum is free. */
INLINE void multiply(int m, block sum, const padded *down, const padded *across, int64_t i, int64_t j, int64_t first,
                     int64_t end, bool alone) {
    const real *a = packed_at(down, i, first), *b = packed_at(across, j, first);
    const int64_t stride = down->stride;
    int64_t depth = end - first;
    clear_block(m, sum);
    if (REGISTERS >= 16 && m * GROUP < 8 && alone) { /* two FMA units of latency 4 need 8 sums: split odd from even */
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

/* The same for strips that hold only zeros before column `start`, `start` + LANES, and so on. Those are not read. */
INLINE void multiply_staggered(int m, block sum, const padded *down, const padded *across, int64_t i, int64_t j,
                               int64_t start, int64_t end) {
    int64_t k = max(start, down->left);
    if (m == 1) {
        multiply(1, sum, down, across, i, j, k, end, true);
        return;
    }
    const real *a = packed_at(down, i, k), *b = packed_at(across, j, k);
    clear_block(m, sum);
    UNROLLED_FOR (int s = 1; s <= m; s++) {
        const int64_t stop = s == m ? end : min(start + s * LANES, end);
#pragma GCC unroll 2
        for (; k < stop; k++, a += SVEC_REALS, b += SVEC_REALS) multiply_column(s, sum, a, down->stride, b);
    }
}

/* The entries (i, q) of one strip of a block that exist. */
typedef struct {
    int64_t top, left, right; /* i >= top, left <= q < right */
    int64_t lowest, highest;  /* lowest <= i - q <= highest */
} window;

/* The lanes of group g that hold the window's part of row i, in a strip that is yet to be transposed. */
INLINE lanes row_lanes(window w, int64_t i, int64_t g) {
    const lanes columns = lanes_between(g * GROUP + PARTS * w.left, g * GROUP + PARTS * w.right);
    const int64_t end = i < w.top ? 0 : g * GROUP + PARTS * (i - w.lowest + 1);
    return lanes_and(columns, lanes_between(g * GROUP + PARTS * (i - w.highest), end));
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
                x[q] = svec_load_range(from, max(w->top, q + w->lowest), q + w->highest + 1);
        }
        return;
    }
    vec v[GROUP];
    if (w) {
        UNROLLED_FOR (int i = 0; i < GROUP; i++, from += ld) {
            from = opaque(from);
            const real *row = (const real *)from;
            v[i] = vec_load_masked(row, row_lanes(*w, i, 0));
            if (LANES > GROUP)
                v[i] = vec_select(lanes_between(0, GROUP), v[i],
                                  vec_load_masked(row + GROUP * (PARTS * ld - 1), row_lanes(*w, i + GROUP, 1)));
        }
        vec_transpose(v);
    } else {
        vec_load_transposed(v, opaque(from), PARTS * ld);
    }
    UNROLLED_FOR (int i = 0; i < GROUP; i++) x[i / PARTS].part[i % PARTS] = v[i];
}

INLINE void store_strip(const svec x[COLS], scalar *to, int64_t ld, bool transposed, const window *w) {
    if (!transposed) {
        UNROLLED_FOR (int q = 0; q < COLS; q++, to += ld) {
            to = opaque(to);
            if (!w)
                svec_store(to, x[q]);
            else if (q >= w->left && q < w->right)
                svec_store_range(to, max(w->top, q + w->lowest), q + w->highest + 1, x[q]);
        }
        return;
    }
    vec v[GROUP];
    UNROLLED_FOR (int i = 0; i < GROUP; i++) v[i] = x[i / PARTS].part[i % PARTS];
    if (!w) {
        vec_store_transposed(opaque(to), PARTS * ld, v);
        return;
    }
    vec_transpose(v);
    UNROLLED_FOR (int i = 0; i < GROUP; i++, to += ld) {
        to = opaque(to);
        real *row = (real *)to;
        vec_store_masked(row, row_lanes(*w, i, 0), v[i]);
        if (LANES > GROUP) vec_store_masked(row + GROUP * (PARTS * ld - 1), row_lanes(*w, i + GROUP, 1), v[i]);
    }
}

/* c := A(i, j) - c, for m strips. A conjugated product of zeros turns an imaginary -0 into 0, and one that is
 * skipped does not. So here all become 0. */
INLINE void subtract_from_tile(int m, block c, const padded *a, bool transposed, int64_t i, int64_t j,
                               const window *w) {
    UNROLLED_FOR (int s = 0; s < m; s++) {
        svec original[COLS];
        load_strip(original, data_at(a, transposed, i + s * LANES, j), a->ld, transposed, w);
        UNROLLED_FOR (int q = 0; q < COLS; q++)
            c[s][q] = svec_sub(IS_COMPLEX ? svec_add(original[q], svec_zero()) : original[q], c[s][q]);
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
