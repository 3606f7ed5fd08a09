/* How one side of a matrix is cut into tiles, and tiles into parts. */
#pragma once

#include "base/range.h"

typedef struct {
    int64_t n, size, count;
    int64_t shift; /* the first tile is this much short of Nt; the last takes what remains */
    /* A cut may be forced at a joint. Then all of that holds after it, and with `early_shift` before it. */
    int64_t joint, early_count, early_shift;
} tiling;

INLINE tiling tiling_of(int64_t n, int64_t size, int64_t shift) {
    return (tiling){n, size, ceil_div(n + shift, size), shift, 0, 0, 0};
}

INLINE tiling one_tile(int64_t n) { return (tiling){n, n, 1, 0, 0, 0, 0}; }

/* Tiles of up to that size, with a cut at the joint. On each side of it, the first takes the ragged strip. */
INLINE tiling jointed_tiling(int64_t n, int64_t joint, int64_t size, int64_t strip) {
    const int64_t rest = n - joint;
    if (max(joint, rest) <= size) return (tiling){n, max(joint, rest), 2, 0, joint, 1, 0};
    const tiling early = tiling_of(joint, size, joint > size ? round_up(joint, strip) - joint : 0);
    const tiling late = tiling_of(rest, size, rest > size ? round_up(rest, strip) - rest : 0);
    return (tiling){n, size, early.count + late.count, late.shift, joint, early.count, early.shift};
}

INLINE int64_t tile_start(const tiling *t, int64_t i) {
    if (i < t->early_count) return max(i * t->size - t->early_shift, 0);
    return clamp(t->joint + (i - t->early_count) * t->size - t->shift, t->joint, t->n);
}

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
