/* How an n x n matrix is cut into Nt x Nt tiles. Rows and columns are cut alike. */
#pragma once

#include "base/common.h"

typedef struct {
    int64_t n, size, count;
    int64_t shift; /* the first tile is this much short of Nt; the last takes what remains */
} tiling;

INLINE tiling tiling_of(int64_t n, int64_t size, int64_t shift) {
    return (tiling){n, size, ceil_div(n + shift, size), shift};
}

INLINE tiling one_tile(int64_t n) { return (tiling){n, n, 1, 0}; }

INLINE int64_t tile_start(const tiling *t, int64_t i) { return clamp(i * t->size - t->shift, 0, t->n); }
INLINE int64_t tile_extent(const tiling *t, int64_t i) { return tile_start(t, i + 1) - tile_start(t, i); }

INLINE int64_t triangle(int64_t side) { return side * (side + 1) / 2; }
