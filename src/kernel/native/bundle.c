/* A small triangle, read where it lies, against a bundle of vectors: one to a lane, so that each entry of the triangle
 * is a broadcast. It is in cache, so the loops go along its rows whichever way its memory runs. */
#include "kernel/native/native.h"

/* Rows of the triangle that are taken at once. Two FMA units of latency 4 need 8 sums. */
enum { MOST = 8 / PARTS > COLS ? 8 / PARTS : COLS };
INLINE int rows_at_once(int m) { return m == 1 && REGISTERS >= 16 ? MOST : COLS; }

typedef struct {
    real *packed;
    int64_t stride, strips;
} bundle;

typedef svec rows[MOST][STRIPS];

INLINE real *row_at(const bundle *x, int64_t row) { return x->packed + row * SVEC_REALS; }

INLINE void load_rows(int m, int count, rows to, const real *from, int64_t stride, int64_t step) {
    UNROLLED_FOR (int q = 0; q < count; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) to[q][s] = svec_load_packed(from + s * stride + q * step * SVEC_REALS);
}

INLINE void store_rows(int m, int count, rows from, real *to, int64_t stride, int64_t step) {
    UNROLLED_FOR (int q = 0; q < count; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) svec_store_packed(to + s * stride + q * step * SVEC_REALS, from[q][s]);
}

/* y -= conj(a) x */
INLINE void subtract_multiple(int m, svec y[STRIPS], const svec x[STRIPS], const scalar *a) {
    const svec factor = svec_splat(a);
    UNROLLED_FOR (int s = 0; s < m; s++) y[s] = svec_subtract_product(y[s], x[s], factor);
}

/* Entry (i, j) of a matrix is at data + i down + j across, either of which may be negative. */
typedef struct {
    const scalar *data;
    int64_t down, across;
} operand;

/* The `count` rows y -= those of A, times `length` rows at x. */
INLINE void subtract_dots(int m, int count, rows y, operand a, int64_t length, const real *x, int64_t stride) {
    int64_t offsets[MOST];
    UNROLLED_FOR (int q = 0; q < count; q++) offsets[q] = q * a.down;
#pragma GCC unroll 2
    for (; length > 0; length--, x += SVEC_REALS, a.data = opaque(a.data + a.across)) {
        rows given;
        load_rows(m, 1, given, x, stride, 1);
        UNROLLED_FOR (int q = 0; q < count; q++) subtract_multiple(m, y[q], given[0], a.data + offsets[q]);
    }
}

INLINE void scale_rows(int m, int count, rows x, real factor) {
    UNROLLED_FOR (int q = 0; q < count; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) x[q][s] = svec_scale(x[q][s], vec_splat(factor));
}

INLINE operand operand_at(const view *a, int64_t i, int64_t j) {
    return (operand){entry(a, i, j), row_step(a), col_step(a)};
}

/* Forward substitution in a block on the diagonal. Negative steps make it backward substitution. */
INLINE void substitute(int m, int count, rows x, operand t, diagonal_kind kind) {
    UNROLLED_FOR (int j = 0; j < count; j++, t.data += t.down + t.across) {
        const scalar inverse = reciprocal(diagonal_value(kind, false, t.data));
        if (IS_COMPLEX && UNLIKELY(kind == COMPLEX_DIAGONAL)) {
            svec product[STRIPS] = {0};
            subtract_multiple(m, product, x[j], &(scalar){-inverse});
            UNROLLED_FOR (int s = 0; s < m; s++) x[j][s] = product[s];
        } else {
            scale_rows(m, 1, x + j, real_part(inverse));
        }
        const scalar *below = t.data;
        UNROLLED_FOR (int i = 0; i < count; i++)
            if (i > j) subtract_multiple(m, x[i], x[j], below = opaque(below + t.down));
    }
}

/* Solves for `count` rows from `first`. */
INLINE void solve_rows(int m, int count, const view *t, bool lower, diagonal_kind kind, int64_t first,
                       const bundle *x) {
    const int64_t step = lower ? 1 : -1, start = lower ? first : first + count - 1;
    const range solved = lower ? (range){0, first} : (range){first + count, t->rows};
    operand side = operand_at(t, start, solved.first), diagonal = operand_at(t, start, start);
    side.down = diagonal.down *= step;
    diagonal.across *= step;
    rows held;
    load_rows(m, count, held, row_at(x, start), x->stride, step);
    subtract_dots(m, count, held, side, length_of(solved), row_at(x, solved.first), x->stride);
    substitute(m, count, held, diagonal, kind);
    store_rows(m, count, held, row_at(x, start), x->stride, step);
}

/* The odd rows are the shortest. */
INLINE void solve_all(int m, const view *given, bool lower, diagonal_kind kind, const bundle *vectors) {
    const view t = *given; /* copies that the stores cannot alias */
    const bundle x = *vectors;
    const int count = rows_at_once(m);
    const int64_t n = t.rows, odd = n % count;
    for (int64_t done = 0; done < odd; done++) solve_rows(m, 1, &t, lower, kind, lower ? done : n - done - 1, &x);
    for (int64_t done = odd; done < n; done += count)
        solve_rows(m, count, &t, lower, kind, lower ? done : n - done - count, &x);
}

static void solve_strips(int m, const view *t, bool lower, diagonal_kind kind, const bundle *x) {
    if (m == STRIPS)
        solve_all(STRIPS, t, lower, kind, x);
    else if (m == 2 && STRIPS > 2)
        solve_all(2, t, lower, kind, x);
    else
        solve_all(1, t, lower, kind, x);
}

/* x := L x for `count` rows from `first`. Those before are still as they came. The sums are kept negated. */
INLINE void multiply_rows(int m, int count, const view *l, int64_t first, const bundle *x) {
    const operand diagonal = operand_at(l, first, first);
    rows held;
    load_rows(m, count, held, row_at(x, first), x->stride, 1);
    UNROLLED_FOR (int i = count - 1; i >= 0; i--) {
        const scalar *row = opaque(diagonal.data + i * diagonal.down);
        scale_rows(m, 1, held + i, -real_part(row[i * diagonal.across]));
        UNROLLED_FOR (int j = 0; j < count; j++)
            if (j < i) subtract_multiple(m, held[i], held[j], row + j * diagonal.across);
    }
    subtract_dots(m, count, held, operand_at(l, first, 0), first, x->packed, x->stride);
    UNROLLED_FOR (int q = 0; q < count; q++)
        UNROLLED_FOR (int s = 0; s < m; s++) held[q][s] = svec_sub(svec_zero(), held[q][s]);
    store_rows(m, count, held, row_at(x, first), x->stride, 1);
}

INLINE void multiply_triangle(int m, const view *given, const bundle *vectors) {
    const view l = *given;
    const bundle x = *vectors;
    const int count = rows_at_once(m);
    int64_t end = l.rows;
    for (; end >= count; end -= count) multiply_rows(m, count, &l, end - count, &x);
    for (; end > 0; end--) multiply_rows(m, 1, &l, end - 1, &x);
}

static void multiply_triangle_strips(int m, const view *l, const bundle *x) {
    if (m == STRIPS)
        multiply_triangle(STRIPS, l, x);
    else if (m == 2 && STRIPS > 2)
        multiply_triangle(2, l, x);
    else
        multiply_triangle(1, l, x);
}

/* Takes the next block's strips off a bundle. */
INLINE int take_strips(bundle *rest, bundle *taken) {
    const int m = next_strips(rest->strips);
    *taken = *rest;
    rest->packed += m * rest->stride;
    rest->strips -= m;
    return m;
}

/* The products conjugate the triangle. Unless its view does too, the vectors are conjugated before and after. */
INLINE void conjugate_for(const view *t, const message *z) {
    const padded a = pad_message(z);
    for (int64_t i = 0; IS_COMPLEX && !t->conjugated && i < a.rows; i += LANES)
        for (real *at = packed_at(&a, i, a.left) + IM * LANES; at < packed_at(&a, i, a.cols); at += SVEC_REALS)
            vec_store(at, vec_sub(vec_zero(), vec_load(at)));
}

INLINE bundle bundle_of(const message *z) {
    const padded a = pad_message(z);
    return (bundle){a.packed, a.stride, a.rows / LANES};
}

void NATIVE(_trsm_bundle)(const view *t, shape part, diagonal_kind diagonal, const message *z) {
    conjugate_for(t, z);
    for (bundle x = bundle_of(z), taken; x.strips > 0;) {
        const int m = take_strips(&x, &taken);
        solve_strips(m, t, part == LOWER, diagonal, &taken);
    }
    conjugate_for(t, z);
}

void NATIVE(_trmm_bundle)(const view *l, const message *z) {
    conjugate_for(l, z);
    for (bundle x = bundle_of(z), taken; x.strips > 0;) {
        const int m = take_strips(&x, &taken);
        multiply_triangle_strips(m, l, &taken);
    }
    conjugate_for(l, z);
}
