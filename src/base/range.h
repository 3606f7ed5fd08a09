/* Ranges of indices, and the one walk over a triangle. */
#pragma once

#include "base/common.h"

typedef struct {
    int64_t first, end;
} range;

INLINE int64_t length_of(range r) { return r.end - r.first; }
INLINE range overlap(range a, range b) {
    const int64_t first = max(a.first, b.first);
    return (range){first, max(first, min(a.end, b.end))};
}

INLINE int64_t triangle(int64_t side) { return side * (side + 1) / 2; }

/* A matrix lies in memory as runs: its columns, or its rows if it is transposed. These give the places in one run, of
 * `length`, that belong to the lower triangle. The diagonal entry's place is the run's own number. */
INLINE range lower_part(bool transposed, int64_t length, int64_t run) {
    return transposed ? (range){0, min(run + 1, length)} : (range){min(run, length), length};
}

INLINE range strictly_lower_part(bool transposed, int64_t length, int64_t run) {
    return lower_part(transposed, length, transposed ? run - 1 : run + 1);
}
