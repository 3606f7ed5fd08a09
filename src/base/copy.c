#include "base/view.h"

#include <string.h>

void TYPED(copy)(const view *to, const view *from, shape part) {
    /* Walk `to` in memory order. A transposing copy goes by squares, whose lines stay in L1. */
    enum { SQUARE = 32 };
    const view in = to->transposed ? transpose(from) : *from;
    const bool flip = IS_COMPLEX && to->conjugated != from->conjugated, plain = !in.transposed && !flip;
    const int64_t step = row_step(&in), height = in.transposed ? SQUARE : in.rows;
    for (int64_t top = 0; top < in.rows; top += height)
        for (int64_t run = 0; run < in.cols; run++) {
            const range places = overlap(run_part(to, part, run), (range){top, top + height});
            if (length_of(places) == 0) continue;
            const scalar *source = entry(&in, places.first, run);
            scalar *target = run_start(to, run) + places.first;
            if (plain)
                memcpy(target, source, (size_t)length_of(places) * sizeof *target);
            else
                for (int64_t i = 0; i < length_of(places); i++) target[i] = conj_if(flip, source[i * step]);
        }
}
