/* How one side of a matrix is cut into tiles, and tiles into parts. */
#pragma once

#include "base/range.h"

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
INLINE range tile_range(const tiling *t, int64_t i) { return (range){tile_start(t, i), tile_start(t, i + 1)}; }

/* A large team splits each tile by rows, into `parts` of whole units. The bits of a result depend only on where the
 * columns are cut, since that fixes the order of each sum. Part p of tile i is row i parts + p of the PE grid. */
typedef struct {
    tiling tiles;
    int64_t parts, unit;
} split;

INLINE split unsplit(tiling tiles) { return (split){tiles, 1, 1}; }
INLINE int64_t part_count(const split *s) { return s->tiles.count * s->parts; }

/* The odd rows go with the first unit, where the kernels pad. Thin parts come last, where a triangle is widest.
 * A short tile leaves some parts empty. */
INLINE range part_range(const split *s, int64_t row) {
    if (s->parts == 1) return tile_range(&s->tiles, row);
    const range tile = tile_range(&s->tiles, row / s->parts);
    const int64_t units = max(length_of(tile) / s->unit, 1), part = row % s->parts;
    const int64_t before = ceil_div(part * units, s->parts), through = ceil_div((part + 1) * units, s->parts);
    return (range){part == 0 ? tile.first : tile.end - (units - before) * s->unit,
                   tile.end - (units - through) * s->unit};
}

INLINE int64_t largest_part(const split *s) {
    if (s->parts == 1) return s->tiles.size;
    return min(s->tiles.size, (ceil_div(s->tiles.size / s->unit, s->parts) + 1) * s->unit - 1);
}
