#include "base/view.h"

#include <string.h>

void TYPED(copy)(const view *to, const view *from, shape part) {
    /* Walk `to` in memory order. A transposing copy goes by squares, whose lines stay in L1. */
    enum { SQUARE = 32 };
    const view out = to->transposed ? transpose(to) : *to, in = to->transposed ? transpose(from) : *from;
    const bool flip = IS_COMPLEX && to->conjugated != from->conjugated, plain = !in.transposed && !flip;
    const int64_t step = row_step(&in), height = in.transposed ? SQUARE : out.rows;
    for (int64_t top = 0; top < out.rows; top += height)
        for (int64_t j = 0; j < out.cols; j++) {
            const int64_t first = part == LOWER && !to->transposed ? max(top, j) : top;
            const int64_t end = min(top + height, part == LOWER && to->transposed ? min(j + 1, out.rows) : out.rows);
            if (first >= end) continue;
            const scalar *source = entry(&in, first, j);
            scalar *target = entry(&out, first, j);
            if (plain) memcpy(target, source, (size_t)(end - first) * sizeof *target);
            for (int64_t i = 0; !plain && i < end - first; i++) target[i] = conj_if(flip, source[i * step]);
        }
}

bool TYPED(is_zero)(const view *a) {
    const int64_t runs = a->transposed ? a->rows : a->cols, length = PARTS * (a->rows + a->cols - runs);
    for (int64_t run = 0; run < runs && length > 0; run++) {
        const real *parts = (const real *)(a->data + run * a->ld);
        REAL_BITS any = bits_of(parts[0]);
        if (any << 1) return false;
#pragma omp simd reduction(| : any)
        for (int64_t p = 0; p < length; p++) any |= bits_of(parts[p]);
        if (any << 1) return false;
    }
    return true;
}
