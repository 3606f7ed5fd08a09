/* The choices that every algorithm makes: its kernels, its tiles and its threads. */
#pragma once

#include "base/call.h"
#include "team/team.h"
#include "grid/tiling.h"
#include "kernel/kernels.h"

INLINE const kernels *plan_kernels(call *c, int64_t ld) {
    const kernels *set = kernels_of(c->options->kernels_untried ? tchol_get_kernels() : c->options->kernels, ld);
    c->kernels = set->id;
    return set;
}

/* For what OpenBLAS has no routine for. */
INLINE const kernels *plan_native_kernels(call *c) { return plan_kernels(c, INT64_MAX); }

/* How many threads that many scalar multiply-adds can keep busy. A thread repays its start with
 * some 12 us of work, which is 800,000 of them in double. */
INLINE double threads_worth(double multiply_adds) { return multiply_adds * (PARTS * sizeof(scalar) / 8.0 / 8e5); }

/* A pass over memory costs about this many multiply-adds an entry. */
enum { STREAMING_COST = 10 };

INLINE double square(int64_t n) { return (double)n * (double)n; }
INLINE double cube(int64_t n) { return (double)n * (double)n * (double)n; }

/* At least `fewest` even tiles, which fit the cache. The first takes the ragged strip. */
INLINE tiling even_tiles(const kernels *set, int64_t n, int64_t fewest) {
    if (n <= set->max_tile && fewest <= 1) return one_tile(n);
    const int64_t count = max(ceil_div(n, set->max_tile), fewest);
    return tiling_of(n, round_up(ceil_div(n, count), set->tile_step), round_up(n, set->strip) - n);
}

/* A vector streams best over long runs of memory, so its tiles are as few as threads can share. Several
 * vectors take turns at a tile, which must then stay in L2. */
enum { SHORTEST_RUN = 2048 / sizeof(scalar), LONGEST_RUN = 4 * SHORTEST_RUN, ONE_RUN = 2 * SHORTEST_RUN };

INLINE tiling vector_tiles(const kernels *set, int64_t n, int64_t vectors) {
    if (n <= ONE_RUN) return one_tile(n);
    const int64_t run = vectors > 1 ? SHORTEST_RUN : clamp(round_up(n / 4 + 1, 64), SHORTEST_RUN, LONGEST_RUN);
    return tiling_of(n, run, round_up(n, set->strip) - n);
}

/* The caller's Nt if there is one, else `preferred`. */
INLINE tiling plan_tiles(call *c, tiling preferred) {
    const int64_t chosen = c->options->tile, n = preferred.n;
    const tiling tiles = !chosen ? preferred : chosen < n ? tiling_of(n, chosen, 0) : one_tile(n);
    c->tile = tiles.size;
    return tiles;
}

/* Tiles for some n^3 / 6 multiply-adds. They depend on n and the kernels, never on the threads: that
 * keeps the bits the same. Each cut costs one thread about 2%, so there are only as many as threads need. */
INLINE tiling plan_square_tiles(call *c, const kernels *set, int64_t n) {
    const double threads = threads_worth(cube(n) / 6);
    return plan_tiles(c, threads < 2 ? one_tile(n) : even_tiles(set, n, threads < 6 ? 3 : threads < 24 ? 4 : 5));
}

INLINE view tile_of(const view *a, const tiling *rows, const tiling *cols, int64_t i, int64_t j) {
    return subview(a, tile_start(rows, i), tile_start(cols, j), tile_extent(rows, i), tile_extent(cols, j));
}

INLINE int thread_ceiling(const call *c) { return team_limit(c->options); }

/* Threads for a job of that many scalar multiply-adds, which splits into `pieces` at most. */
INLINE int plan_threads(const call *c, double multiply_adds, int64_t pieces) {
    const double worth = threads_worth(multiply_adds);
    if (worth < 2 || pieces < 2) return 1;
    const int ceiling = thread_ceiling(c);
    return (int)min(worth < ceiling ? (int64_t)worth : ceiling, pieces);
}
