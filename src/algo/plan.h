/* The choices that every algorithm makes: its kernels, its tiles and its threads. */
#pragma once

#include "base/options.h"
#include "grid/team.h"
#include "grid/tiling.h"
#include "kernel/kernels.h"

INLINE const kernels *plan_kernels(call *c, int64_t ld) {
    const kernels *set = kernels_of(c->options->kernels, ld);
    c->kernels = set->id;
    return set;
}

/* The tiles depend on n and the kernels, never on the threads: that keeps the bits the same. */
INLINE tiling plan_tiles(call *c, const kernels *set, int64_t n) {
    enum { FEWEST_TILES = 4 }; /* a side, for two threads to be busy nine tenths of the time */
    const int64_t chosen = c->options->tile;
    tiling tiles = {.n = n, .size = n, .count = 1};
    if (chosen && chosen < n) {
        tiles = tiling_of(n, chosen, 0);
    } else if (!chosen && n > set->one_tile) {
        const int64_t count = max(ceil_div(n, set->max_tile), FEWEST_TILES);
        /* The first tile takes the ragged strip, since no update ever touches it. */
        tiles = tiling_of(n, round_up(ceil_div(n, count), set->tile_step), round_up(n, set->strip) - n);
    }
    c->tile = tiles.size;
    return tiles;
}

/* Threads for a job of that many scalar multiply-adds, which splits into `pieces` at most. */
INLINE int plan_threads(const call *c, double multiply_adds, int64_t pieces) {
    /* A thread repays its start with some 15 us of work, which is this many in double. */
    const double worth = multiply_adds * PARTS * sizeof(scalar) / sizeof(double) / 8e5;
    if (worth < 2 || pieces < 2) return 1;
    const int ceiling = c->options->threads ? c->options->threads : team_default_size();
    return (int)min(worth < ceiling ? (int64_t)worth : ceiling, pieces);
}
