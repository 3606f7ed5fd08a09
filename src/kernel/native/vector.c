/* A matrix, read once where it lies, against one vector. These are bound by memory, so they follow it:
 * a column-major matrix adds multiples of its columns, and a transposed one takes dot products.
 *
 * svec_subtract_product conjugates its second factor, which here is the matrix. So a view that is not
 * conjugated conjugates the vectors instead, on the way in and out. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"
#include "kernel/native/stream.h"

enum {
    STREAMS = GROUP,       /* runs of memory read side by side; as many sums fit one transpose */
    DIAGONAL = 16 / PARTS, /* the order of the blocks on the diagonal, which are done in scalars */
};

/* y -= the `count` columns at a, times x. */
INLINE void subtract_columns(int count, const scalar *a, int64_t ld, int64_t length, const scalar *x, real factor,
                             real conjugate, scalar *y) {
    const vec sign = vec_splat(conjugate);
    svec weight[STREAMS];
    UNROLLED_FOR (int q = 0; q < count; q++)
        weight[q] = svec_signed(svec_scale(svec_splat(x + q), vec_splat(factor)), sign);
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES) {
        svec sum = svec_signed(stream_load(y + i), sign);
        UNROLLED_FOR (int q = 0; q < count; q++)
            sum = svec_subtract_product(sum, weight[q], stream_load(a + q * ld + i));
        stream_store(y + i, svec_signed(sum, sign));
    }
    if (i == length) return;
    svec sum = svec_signed(stream_load_range(y + i, 0, length - i), sign);
    UNROLLED_FOR (int q = 0; q < count; q++)
        sum = svec_subtract_product(sum, weight[q], stream_load_range(a + q * ld + i, 0, length - i));
    stream_store_range(y + i, 0, length - i, svec_signed(sum, sign));
}

/* y -= the dot products of x with the `count` rows at a. */
INLINE void subtract_dots(int count, const scalar *a, int64_t ld, int64_t length, const scalar *x, real factor,
                          real conjugate, scalar *y) {
    const vec sign = vec_splat(conjugate);
    svec sum[STREAMS];
    UNROLLED_FOR (int q = 0; q < STREAMS; q++) sum[q] = svec_zero();
    int64_t i = 0;
    for (; i + LANES <= length; i += LANES) {
        const svec weight = svec_signed(stream_load(x + i), sign);
        UNROLLED_FOR (int q = 0; q < count; q++)
            sum[q] = svec_subtract_product(sum[q], weight, stream_load(a + q * ld + i));
    }
    if (i < length) {
        const svec weight = svec_signed(stream_load_range(x + i, 0, length - i), sign);
        UNROLLED_FOR (int q = 0; q < count; q++)
            sum[q] = svec_subtract_product(sum[q], weight, stream_load_range(a + q * ld + i, 0, length - i));
    }
    real totals[PARTS][LANES];
    UNROLLED_FOR (int p = 0; p < PARTS; p++) {
        vec parts[GROUP];
        UNROLLED_FOR (int q = 0; q < STREAMS; q++) parts[q] = sum[q].part[p];
        vec_store(totals[p], vec_mul(sum_each(parts), vec_splat(p == RE ? factor : factor * conjugate)));
    }
    const real(*stored)[LANES] = opaque(totals);
    UNROLLED_FOR (int q = 0; q < count; q++)
        UNROLLED_FOR (int p = 0; p < PARTS; p++) ((real *)(y + q))[p] += stored[p][q];
}

INLINE void subtract_runs(bool dots, int count, const view *a, int64_t first, real factor, const scalar *x, scalar *y) {
    const real conjugate = a->conjugated ? 1 : -1;
    const scalar *runs = a->data + first * a->ld;
    if (dots)
        subtract_dots(count, runs, a->ld, a->cols, x, factor, conjugate, y + first);
    else
        subtract_columns(count, runs, a->ld, a->rows, x + first, factor, conjugate, y);
}

INLINE void subtract_all(bool dots, const view *a, real factor, const scalar *x, scalar *y) {
    const int64_t runs = dots ? a->rows : a->cols;
    int64_t first = 0;
    for (; first + STREAMS <= runs; first += STREAMS) subtract_runs(dots, STREAMS, a, first, factor, x, y);
    if (STREAMS > 4 && runs & 4) subtract_runs(dots, 4, a, first, factor, x, y), first += 4;
    if (runs & 2) subtract_runs(dots, 2, a, first, factor, x, y), first += 2;
    if (runs & 1) subtract_runs(dots, 1, a, first, factor, x, y);
}

/* y -= factor A x */
static NOINLINE void subtract_rectangle(const view *a, real factor, const scalar *x, scalar *y) {
    if (a->transposed)
        subtract_all(true, a, factor, x, y);
    else
        subtract_all(false, a, factor, x, y);
}

/* The entries of a triangle that share runs of memory with the diagonal block at `first`. */
INLINE void subtract_beside(const view *t, shape part, int64_t first, int64_t order, real factor, const scalar *x,
                            scalar *y) {
    const bool after = (part == LOWER) != t->transposed;
    const int64_t start = after ? first + order : 0, length = after ? t->rows - start : first;
    if (length == 0) return;
    const view beside =
        t->transposed ? subview(t, first, start, order, length) : subview(t, start, first, length, order);
    subtract_rectangle(&beside, factor, x + (t->transposed ? start : first), y + (t->transposed ? first : start));
}

void NATIVE(_gemv)(const view *a, shape part, real sign, const scalar *x, scalar *y) {
    if (part == FULL) {
        subtract_rectangle(a, -sign, x, y);
        return;
    }
    const real conjugate = a->conjugated ? 1 : -1;
    const int64_t step = col_step(a);
    for (int64_t first = 0; first < a->rows; first += STREAMS) {
        const int64_t end = min(first + STREAMS, a->rows);
        subtract_beside(a, part, first, end - first, -sign, x, y);
        for (int64_t i = first; i < end; i++) {
            const scalar *row = entry(a, i, 0);
            number sum = number_scale(number_load(x + i), part == STRICTLY_UPPER ? 0 : -real_part(row[i * step]));
            for (int64_t j = part == LOWER ? first : i + 1; j < (part == LOWER ? i : end); j++)
                sum = number_subtract_product(sum, number_load(x + j),
                                              number_signed(number_load(row + j * step), conjugate));
            UNROLLED_FOR (int p = 0; p < PARTS; p++) ((real *)(y + i))[p] -= sign * sum.part[p];
        }
    }
}

/* Forward substitution, in registers. Negative steps make it backward substitution. */
INLINE void substitute(int order, const scalar *diagonal, int64_t down, int64_t along, real conjugate, scalar *x,
                       int64_t step) {
    number y[DIAGONAL];
    UNROLLED_FOR (int i = 0; i < order; i++) y[i] = number_signed(number_load(x + i * step), conjugate);
    UNROLLED_FOR (int j = 0; j < order; j++, diagonal += along) {
        const scalar *below = diagonal;
        y[j] = number_scale(y[j], 1 / real_part(*diagonal));
        number_store(x + j * step, number_signed(y[j], conjugate));
        UNROLLED_FOR (int i = 0; i < order; i++)
            if (i > j) y[i] = number_subtract_product(y[i], y[j], number_load(below = opaque(below + down)));
    }
}

static NOINLINE void solve_diagonal(const view *t, shape part, int64_t first, int64_t order, scalar *x) {
    const int64_t step = part == LOWER ? 1 : -1, start = part == LOWER ? first : first + order - 1;
    const int64_t down = step * row_step(t), along = step * (t->ld + 1);
    const real conjugate = t->conjugated ? 1 : -1;
    const scalar *diagonal = entry(t, start, start);
    x += start;
    if (order == DIAGONAL)
        substitute(DIAGONAL, diagonal, down, along, conjugate, x, step);
    else if (order == DIAGONAL / 2)
        substitute(DIAGONAL / 2, diagonal, down, along, conjugate, x, step);
    else
        for (int64_t i = 0; i < order; i++) {
            number sum = number_signed(number_load(x + i * step), conjugate);
            const scalar *left = diagonal + i * down;
            for (int64_t j = 0; j < i; j++, left += along - down)
                sum = number_subtract_product(sum, number_signed(number_load(x + j * step), conjugate),
                                              number_load(left));
            number_store(x + i * step, number_signed(number_scale(sum, 1 / real_part(*left)), conjugate));
        }
}

void NATIVE(_trsv)(const view *t, shape part, scalar *x) {
    /* The short blocks lie where the runs are longest, so that every run is whole vectors. */
    const int64_t n = t->rows;
    const bool short_first = !t->transposed;
    for (int64_t done = 0, order; done < n; done += order) {
        const int64_t left = n - done, ragged = left % (DIAGONAL / 2);
        if (short_first)
            order = ragged ? ragged : left % DIAGONAL ? DIAGONAL / 2 : DIAGONAL;
        else
            order = left >= DIAGONAL ? DIAGONAL : left >= DIAGONAL / 2 ? DIAGONAL / 2 : left;
        const int64_t first = part == LOWER ? done : left - order;
        if (t->transposed) subtract_beside(t, part, first, order, 1, x, x);
        solve_diagonal(t, part, first, order, x);
        if (!t->transposed) subtract_beside(t, part, first, order, 1, x, x);
    }
}

/* x := L x on a diagonal block. */
INLINE void multiply_diagonal(int order, const view *l, int64_t first, scalar *x) {
    const real conjugate = l->conjugated ? 1 : -1;
    const int64_t along = col_step(l);
    number given[STREAMS];
    UNROLLED_FOR (int j = 0; j < order; j++)
        given[j] = number_scale(number_signed(number_load(x + first + j), conjugate), -1);
    UNROLLED_FOR (int i = 0; i < order; i++) {
        const scalar *at = opaque(entry(l, first + i, first + i));
        number sum = number_scale(given[i], -real_part(*at));
        UNROLLED_FOR (int j = order - 1; j >= 0; j--)
            if (j < i) sum = number_subtract_product(sum, given[j], number_load(at = opaque(at - along)));
        number_store(x + first + i, number_signed(sum, conjugate));
    }
}

INLINE void multiply_block(int order, const view *l, int64_t first, scalar *x) {
    if (!l->transposed) subtract_beside(l, LOWER, first, order, -1, x, x);
    multiply_diagonal(order, l, first, x);
    if (l->transposed) subtract_beside(l, LOWER, first, order, -1, x, x);
}

void NATIVE(_trmv)(const view *l, scalar *x) {
    int64_t end = l->rows;
    for (; end >= STREAMS; end -= STREAMS) multiply_block(STREAMS, l, end - STREAMS, x);
    if (STREAMS > 4 && end >= 4) multiply_block(4, l, end -= 4, x);
    if (end == 3) multiply_block(3, l, 0, x);
    if (end == 2) multiply_block(2, l, 0, x);
    if (end == 1) multiply_block(1, l, 0, x);
}
