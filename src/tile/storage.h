/* Where a tile lies in the caller's memory, and what it holds. */
#pragma once

#include "base/view.h"

INLINE view tile_at(const view *a, range rows, range cols) {
    return subview(a, rows.first, cols.first, length_of(rows), length_of(cols));
}

/* What a tile holds. It is mostly enough to look at the first entry. */
typedef enum { NOT_ONLY_ZEROS, ONLY_ZEROS, SIGNED_ZEROS } contents;
contents TYPED(contents_of)(const view *a) SHARED(TYPED(contents_of));

void TYPED(clear)(const view *a) SHARED(TYPED(clear));

/* True if no entry of the lower triangle has a part that is NaN or larger than `bound`. */
bool TYPED(is_bounded)(const view *a, real bound);

/* A factorization first reads each column only when it needs it, too late to hide the wait. */
INLINE void prefetch_triangle(const view *a) {
    for (int64_t run = 0; run < a->rows; run++) {
        const range places = run_part(a, LOWER, run);
        const scalar *last = run_start(a, run) + places.end - 1;
        for (const scalar *at = run_start(a, run) + places.first; at < last; at += CACHE_LINE / sizeof *at)
            __builtin_prefetch(at, 1);
        __builtin_prefetch(last, 1);
    }
}
