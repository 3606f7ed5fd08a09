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

/* How many threads that many scalar multiply-adds can keep busy. A thread repays its start with
 * some 12 us of work, which is 800,000 of them in double. */
INLINE double threads_worth(double multiply_adds) { return multiply_adds * (PARTS * sizeof(scalar) / 8.0 / 8e5); }

INLINE double cube(int64_t n) { return (double)n * (double)n * (double)n; }

/* The tiles depend on n and the kernels, never on the threads: that keeps the bits the same. */
INLINE tiling plan_tiles(call *c, const kernels *set, int64_t n) {
    const int64_t chosen = c->options->tile;
    const double threads = threads_worth(cube(n) / 6);
    tiling tiles = {.n = n, .size = n, .count = 1};
    if (chosen && chosen < n) {
        tiles = tiling_of(n, chosen, 0);
    } else if (!chosen && threads >= 2) {
        /* Each cut costs one thread about 2%, so make only as many as the threads need. */
        const int64_t count = max(ceil_div(n, set->max_tile), threads < 6 ? 3 : threads < 24 ? 4 : 5);
        /* The first tile takes the ragged strip, since no update ever touches it. */
        tiles = tiling_of(n, round_up(ceil_div(n, count), set->tile_step), round_up(n, set->strip) - n);
    }
    c->tile = tiles.size;
    return tiles;
}

/* Threads for a job of that many scalar multiply-adds, which splits into `pieces` at most. */
INLINE int plan_threads(const call *c, double multiply_adds, int64_t pieces) {
    const double worth = threads_worth(multiply_adds);
    if (worth < 2 || pieces < 2) return 1;
    const int ceiling = c->options->threads ? c->options->threads : team_default_size();
    return (int)min(worth < ceiling ? (int64_t)worth : ceiling, pieces);
}
