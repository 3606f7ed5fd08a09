/* Every tuned choice of the algorithms: kernels, tiles, threads, and the shape of a team, each with its reason. The
 * register blocks, and the sizes that follow from them, are in each set's table.
 *
 * Where columns are cut depends on the sizes and the kernels alone, never on the threads: that keeps the bits. */
#pragma once

#include "base/call.h"
#include "kernel/kernels.h"
#include "team/team.h"
#include "tile/panel.h"

#include <string.h>

enum {
    SMALL_ORDER = 64,                   /* up to this, potrf allocates nothing */
    STACK_ORDER = 48,                   /* the largest whose packed copy fits the stack in every precision */
    STREAMING_COST = 10,                /* multiply-adds that a pass over memory costs for each entry */
    UNBLOCKED_POTRI = 10 / (1 + PARTS), /* up to these orders, packing takes longer than the textbook's loops */
    UNBLOCKED_PSTRF = 8,
    FEW_RUNS = 8,           /* up to this order, a triangle's runs are too short for memcpy's calls to pay */
    RUNS_A_TASK = 64,       /* in a pass over a matrix on threads */
    PREFETCHED_ORDER = 48,  /* in a batch; the first columns of a larger matrix hide the wait for the rest */
    FEWEST_IN_LANES = 4,    /* a group of lanes costs as much as this many single matrices */
    SMALLEST_FOR_GPU = 257, /* the CPU does less in microseconds, so the GPU's model is not even asked */
};

INLINE double square(int64_t n) { return (double)n * (double)n; }
INLINE double cube(int64_t n) { return (double)n * (double)n * (double)n; }

/* True if a factorization of that order is one PE on the stack, with nothing to plan and no way to fail for memory. */
INLINE bool is_plainly_small(const call *c, int64_t n) {
    return n <= SMALL_ORDER && !c->options->tile && !c->options->trace;
}

/* Kernels */

/* Loading OpenBLAS allocates memory and starts threads, so where it is only the default a small call does without. */
INLINE const kernels *plan_kernels(call *c, int64_t order, int64_t ld) {
    tchol_kernels id = c->options->kernels;
    if (UNLIKELY(c->options->kernels_untried)) id = order <= SMALL_ORDER ? TCHOL_KERNELS_PORTABLE : tchol_get_kernels();
    const kernels *set = kernels_of(id, ld);
    c->kernels = set->id;
    return set;
}

/* For what OpenBLAS has no routine for. */
INLINE const kernels *plan_native_kernels(call *c) { return plan_kernels(c, 0, INT64_MAX); }

/* A cheap copy repays its making only if it meets enough other rows: some half of `order`. And only a deep message
 * can show that it is flat. With TCHOL_MATH=fast, a factorization does not ask it to. */
INLINE economy plan_economy(call *c, const kernels *set, int64_t order, int64_t depth, bool factors) {
    if (c->options->math == TCHOL_MATH_CLASSIC || !set->cheapen || order <= SMALL_ORDER) return NO_ECONOMY;
    const cheap_rule rule = {kernel_set_adds_freely(set->id), factors && c->options->math == TCHOL_MATH_FAST, NULL};
    const int64_t smallest = c->options->tile ? 0 : IS_COMPLEX ? 200 : 450;
    if (!(IS_COMPLEX || rule.pairs) || order < smallest || (depth < 32 && !rule.unchecked)) return NO_ECONOMY;
    if (rule.unchecked) memcpy(c->details, " math=fast", sizeof " math=fast");
    return (economy){c, rule};
}

/* The copies double or treble a panel. Packed and RFP storage are chosen for memory, so they have none until that is
 * small beside the matrix. */
INLINE int64_t order_for_economy(const call *c, const storage *a, int64_t depth) {
    const bool is_lean = (a->kind == PACKED || a->kind == RFP) && !c->options->tile;
    return is_lean && order_of(a) < 32 * depth ? 0 : min(order_of(a), a->reach);
}

/* Threads */

/* How many threads that many scalar multiply-adds can keep busy. A thread repays its start with
 * some 12 us of work, which is 800,000 of them in double. */
INLINE double threads_worth(double multiply_adds) { return multiply_adds * (PARTS * sizeof(scalar) / 8.0 / 8e5); }

INLINE int thread_ceiling(call *c) {
    if (c->limit == 0) c->limit = team_limit(c->options);
    return c->limit;
}

/* Threads for a job of that many scalar multiply-adds, which splits into `pieces` at most. */
INLINE int plan_threads(call *c, double multiply_adds, int64_t pieces) {
    const double worth = threads_worth(multiply_adds);
    if (worth < 2 || pieces < 2) return 1;
    const int ceiling = thread_ceiling(c);
    return (int)min(worth < ceiling ? (int64_t)worth : ceiling, pieces);
}

/* Tiles */

/* At least `fewest` even tiles, which fit the cache. The first takes the ragged strip. */
INLINE tiling even_tiles(const kernels *set, int64_t n, int64_t fewest) {
    if (n <= set->max_tile && fewest <= 1) return one_tile(n);
    const int64_t count = max(ceil_div(n, set->max_tile), fewest);
    return tiling_of(n, round_up(ceil_div(n, count), set->tile_step), round_up(n, set->strip) - n);
}

/* The caller's Nt if there is one, else `preferred`. Steps are counted in 32 bits, which a long band could pass. */
INLINE tiling plan_tiles(call *c, tiling preferred) {
    const int64_t chosen = c->options->tile;
    tiling tiles = preferred;
    if (chosen > 0)
        tiles =
            chosen < preferred.n ? tiling_of(preferred.n, max(chosen, preferred.n >> 26), 0) : one_tile(preferred.n);
    c->tile = tiles.size;
    return tiles;
}

/* Tiles for some n^3 / 6 multiply-adds, and that many more. Each cut costs one thread about 2%, so there are only as
 * many as threads need. */
INLINE tiling plan_square_tiles(call *c, const kernels *set, int64_t n, double more) {
    const double threads = threads_worth(cube(n) / 6 + more);
    if (threads < 2 || n <= 2 * set->tile_step) return plan_tiles(c, one_tile(n));
    return plan_tiles(c, even_tiles(set, n, threads < 6 ? 3 : threads < 24 ? 4 : 5));
}

INLINE tiling cut_at_joint(const call *c, const kernels *set, const tiling *tiles, int64_t joint) {
    if (joint == 0 || joint == tiles->n) return *tiles;
    return jointed_tiling(tiles->n, joint, tiles->size, c->options->tile ? 1 : set->strip);
}

/* Up to this order, an RFP matrix is copied into one tile sooner than a grid could start. */
INLINE int64_t joint_of(const call *c, const storage *a) {
    return order_of(a) <= 32 && is_plainly_small(c, order_of(a)) ? 0 : a->joint;
}

/* Up to these sizes, the textbook's loops end before a plan would. */
INLINE bool is_tiny_factor(const call *c, int64_t n) { return n <= 3 && is_plainly_small(c, n); }
INLINE bool is_tiny_solve(const call *c, int64_t n, int64_t columns) {
    return is_plainly_small(c, n) && columns <= 12 && n <= 4 && n * (n + 2) * columns * PARTS <= 48;
}

/* A dense triangle needs no plan for a few vectors, so they win sooner. */
INLINE bool is_tiny_dense_solve(const call *c, int64_t n, int64_t columns) {
    return is_tiny_solve(c, n, columns) && n * columns <= 4;
}

/* Up to this width, the triangle that a band's next columns read stays near L2, and walking along it beats tiles. */
INLINE int64_t widest_untiled_band(const kernels *set) { return set->pbtrf_columns ? set->max_tile * 3 / 2 : 16; }

/* On that walk, each tile of columns ends by moving that triangle. */
INLINE tiling band_columns(const kernels *set, int64_t n, int64_t reach) {
    return tiling_of(n, round_up(min(max(reach, 128), n), set->strip), round_up(n, set->strip) - n);
}

/* Tiles waste the zeros at a band's edge, and small ones are slow. The caller's Nt counts up to the band's width. */
INLINE tiling plan_band_tiles(call *c, const kernels *set, int64_t n, int64_t reach) {
    const int64_t unit = max(set->strip, 8);
    const int64_t size =
        reach < 4 * set->tile_step ? round_up(max(reach / 2, 16), unit) : round_up(reach / 6, set->tile_step);
    const tiling usual = size < n ? tiling_of(n, min(size, set->max_tile), round_up(n, set->strip) - n) : one_tile(n);
    if (c->options->tile <= max(reach, 16)) return plan_tiles(c, usual);
    c->tile = usual.size;
    return usual;
}

/* A vector streams best over long runs of memory, but only one thread can solve with a tile on the diagonal.
 * With several vectors, that counts for more. */
enum { LONGEST_RUN = 4 * VECTOR_CUT, ONE_RUN = 2 * VECTOR_CUT };

INLINE tiling vector_tiles(int64_t n, int64_t vectors, bool transposed) {
    if (n <= ONE_RUN) return one_tile(n);
    const int64_t run = clamp((n / (vectors > 1 ? 8 : 4) + VECTOR_CUT / 4) & -VECTOR_CUT, VECTOR_CUT, LONGEST_RUN);
    return tiling_of(n, run, transposed ? 0 : round_up(n, VECTOR_CUT) - n);
}

INLINE double work_of_vectors(double entries, int64_t vectors) {
    return entries * (double)(vectors - 1 + STREAMING_COST);
}

/* A lone thread takes the triangle whole, since tiles cost it a quarter of its speed. */
INLINE bool is_one_pe_of_vectors(call *c, const kernels *set, const storage *l, int64_t vectors) {
    const int64_t n = order_of(l);
    if (n <= ONE_RUN) return true;
    return l->kind == DENSE && set->rows_of && plan_threads(c, work_of_vectors(square(n) / 2, vectors), 2) == 1;
}

/* How columns B meet a triangle. The first three read it where it lies. */
typedef enum {
    AS_VECTORS,    /* with rows in the lanes */
    WHOLE_COLUMNS, /* likewise, each all the way along a band or a packed matrix */
    AS_A_BUNDLE,   /* one to a lane */
    IN_CHUNKS      /* likewise, against packed tiles */
} sweep_method;

/* Vectors pay for their scalars on the diagonal. A bundle pays for its empty lanes, and for transposing B. These are
 * the costs of a row of the triangle, fitted on AVX2 in all four precisions. */
INLINE bool are_vectors_faster(const kernels *set, int64_t n, int64_t columns, bool solves, bool contiguous) {
    const int64_t lanes = set->strip, filled = (columns + lanes - 1) & -lanes;
    const int64_t scalars = min(n, 12) / (solves ? 1 : 2) + (contiguous ? 0 : 4);
    const int64_t vectors = columns * (n * PARTS + scalars * lanes);
    const int64_t bundle =
        filled * (n * (IS_COMPLEX ? 34 : 15) / 16 + 16) + (filled > columns ? (solves ? 26 : 40) * lanes : 0);
    return (vectors - bundle) * n * PARTS <= 200 * lanes;
}

INLINE sweep_method sweep_method_for(const call *c, const kernels *set, const storage *l, int64_t columns, bool solves,
                                     bool contiguous) {
    const int64_t n = order_of(l);
    if (l->kind != DENSE && l->kind != RFP) return IN_CHUNKS;
    const int64_t few = n <= 32 ? max(6 * set->strip, set->few_vectors) : set->few_vectors;
    if (columns > (n <= 8 && set->trsm_bundle ? set->max_tile : few)) return IN_CHUNKS;
    const bool is_one_tile = n <= ONE_RUN * 3 / 4 && !l->joint && (!c->options->tile || c->options->tile >= n);
    if (!set->trsm_bundle || !is_one_tile || are_vectors_faster(set, n, columns, solves, contiguous)) return AS_VECTORS;
    return columns <= few ? AS_A_BUNDLE : IN_CHUNKS;
}

INLINE bool is_narrow(const storage *l) { return is_band(l) && l->reach <= NARROW_SOLVE; }

/* Threads would fight over the cache lines of a row-major B, unless a band wider than this keeps them from it. */
enum { SHARED_BAND = 200 };

/* Up to this many columns go whole. In a narrow band, tiles are mostly zeros. */
INLINE int64_t few_whole_columns(const kernels *set, const storage *l, bool contiguous) {
    if (!is_band(l)) return min(set->strip / 4 + 1 + order_of(l) / 32, 8);
    if (l->reach <= 2) return contiguous ? INT64_MAX : 256;            /* past that, strides cost more than tiles */
    return has_runs(l) || is_narrow(l) ? 4 + 200 / (l->reach + 4) : 7; /* the tiles of a row-major band are gathered */
}

/* Are they one tile, and too little work for two threads? */
INLINE bool is_one_pe_of_chunks(const call *c, const kernels *set, const storage *l, int64_t columns) {
    const int64_t n = order_of(l);
    if (joint_of(c, l) || (is_band(l) && n > 4 * l->reach) || max(n, columns) > set->max_tile) return false;
    return threads_worth(square(n) / 2 * (double)(columns + STREAMING_COST)) < 2;
}

/* An update sums nothing across tiles, so its may depend on the threads. One thread streams best uncut. A third of
 * the rows can be at work at once. */
INLINE tiling update_tiles(const kernels *set, int64_t n, int64_t rank, int threads) {
    if (threads == 1) return rank > 2 ? even_tiles(set, n, 1) : one_tile(n);
    const tiling usual = rank > 2 ? even_tiles(set, n, 4) : vector_tiles(n, 1, false);
    const int64_t size = round_up(max(n / (6L * threads), 64), set->tile_step);
    return threads > 2 && size < usual.size ? tiling_of(n, size, round_up(n, set->strip) - n) : usual;
}

/* Do the matrices of a batch go one to a lane? Larger ones need several groups to repay finding their entries, and a
 * solve has too little arithmetic to repay moving them. */
INLINE bool goes_by_lanes(const kernels *set, int64_t n, int64_t columns, int64_t count) {
    if (n > BATCH_ORDER) return n <= set->batch_order && columns == 0 && count >= 6 * set->strip;
    return n * columns <= triangle(BATCH_ORDER) / 2 && columns <= set->strip && count >= FEWEST_IN_LANES;
}

/* A wide panel makes pstrf's updates fast and its own columns slow. */
INLINE int64_t pstrf_width(int64_t n) { return n <= 64 ? 64 : n < 2000 ? 48 : 96; }

/* Nt on MPI ranks. Small blocks merge into wide updates. But a tile that is one block needs no gathering, which is what
 * counts with few columns, and tips the scale if the block is nearly right. Rows of PEs must not outnumber MPI's tags.
 */
INLINE int64_t tile_on_ranks(call *c, int64_t n, int64_t block, int64_t columns) {
    const int64_t usual = plan_kernels(c, n, 0)->max_tile;
    const int64_t least = columns <= 4 ? 32 : usual * 2 / 3;
    int64_t tile = block >= least && block <= usual * 4 / 3 ? block : usual;
    if (c->options->tile) tile = c->options->tile;
    return clamp(tile, n / 16000 + 1, max(n, 1));
}

/* Teams */

/* How a team shares a grid. A small one works on whole tiles, with two steps in flight. */
typedef struct {
    int threads;
    int32_t parts, classes, window;
} team_shape;

enum { LARGE_TEAM = 5 };

INLINE int64_t most_parts(const kernels *set, const tiling *tiles) {
    return set->rows_of ? max(tiles->size / set->tile_step, 1) : 1;
}

/* Lanes for each of a grid's rows. A thread needs several to choose from, and a small team each PE of a small grid. */
INLINE int32_t classes_for(int threads, int64_t rows, int64_t columns) {
    if (threads == 1) return 1;
    if (threads < LARGE_TEAM) return (int32_t)(rows <= 6L * threads ? columns : 1);
    return (int32_t)clamp(ceil_div(11L * threads, rows), 1, columns);
}

/* For a triangle with that many multiply-adds. In a large team the critical path is what counts, and parts shorten it
 * to little more than the diagonal tiles. But thin ones read the column's message for less work. */
INLINE team_shape plan_triangle_team(call *c, const kernels *set, const tiling *tiles, double multiply_adds) {
    const int64_t count = tiles->count, most = most_parts(set, tiles);
    const int threads = plan_threads(c, multiply_adds, triangle(count - 1) * most);
    if (threads == 1) return (team_shape){1, 1, 1, 1};
    if (threads < LARGE_TEAM) { /* with the fewest tiles, halves balance better */
        const int64_t parts = count <= 3 && !c->options->tile ? min(most, 2) : 1;
        return (team_shape){threads, (int32_t)parts, classes_for(threads, count, count), 2};
    }
    const int64_t parts = clamp(ceil_div(20L * threads, count * count), 1, most);
    return (team_shape){threads, (int32_t)parts, classes_for(threads, count * parts, count), 4};
}

/* For a band that reaches that many tiles, which are not split. Only the triangle within reach is at work at once. */
INLINE team_shape plan_band_team(call *c, const tiling *tiles, int64_t reach, double multiply_adds) {
    const double a_step = multiply_adds / (double)tiles->count;
    const int threads = plan_threads(c, fmin(multiply_adds, 4 * a_step), triangle(reach - 1));
    if (threads == 1) return (team_shape){1, 1, 1, 1};
    return (team_shape){threads, 1, threads < LARGE_TEAM ? 1 : classes_for(threads, reach, reach),
                        threads < LARGE_TEAM ? 2 : 4};
}

/* A matrix far larger than the caches comes from memory at each step, which many cores cannot all get. So its tiles
 * take several steps in one visit; but not the last steps, where the critical path is what counts. */
enum { SHALLOW_STEPS = 24 };

INLINE int32_t steps_a_visit(const tiling *tiles, int threads) {
    return threads >= LARGE_TEAM && tiles->count >= 48 ? 3 : 1;
}

/* The same for columns B, in chunks. */
typedef struct {
    int threads;
    int32_t parts, slab, classes, packers, window;
} sweep_shape;

/* Chunks are independent, so they are split first, and their rows only if that is not enough. Packing a tile of T costs
 * as much as ten columns, so once there are several chunks they share it; unless T is so small that a thread had
 * better keep to one chunk, in its cache, through all the steps. */
INLINE sweep_shape plan_sweep_team(call *c, const kernels *set, const tiling *tiles, const tiling *chunks,
                                   double multiply_adds, bool may_share) {
    const int64_t most = most_parts(set, chunks);
    const int threads = plan_threads(c, multiply_adds, chunks->count * most * ceil_div(tiles->count, 2));
    const int64_t parts = threads < LARGE_TEAM ? 1 : clamp(ceil_div(2L * threads, chunks->count), 1, most);
    const int64_t count = chunks->count * parts;
    const bool shares = may_share && (parts > 1 || (count >= 3 && tiles->count >= 3));
    const int64_t most_at_once = max(threads > 1 ? 4L * threads : 1, shares ? max(tiles->count, 8) * parts : 1);
    const int64_t slab = ceil_div(count, ceil_div(count, most_at_once));
    int64_t classes = 1;
    if (threads >= LARGE_TEAM)
        classes = clamp(ceil_div(6L * threads, slab), 1, tiles->count);
    else if (threads > 1 && slab < 2 * threads)
        classes = tiles->count;
    else if (threads > 1 && tiles->count == 2) /* whose last chunk may be much narrower */
        classes = 2;
    const int64_t window = threads == 1 ? 1 : 3;
    return (sweep_shape){threads,
                         (int32_t)parts,
                         (int32_t)slab,
                         (int32_t)classes,
                         (int32_t)(shares ? min(tiles->count, 2L * threads - 1) : 0),
                         (int32_t)(shares || classes > 1 ? window : 0)};
}

/* Where the rows are few, or a band chains them, only chunks can give threads their work. In a band each chunk packs T
 * for itself, so it must be wide. */
INLINE tiling chunks_of(const kernels *set, const tiling *tiles, int64_t columns, double multiply_adds, bool is_band) {
    if (threads_worth(multiply_adds) < 2) return even_tiles(set, columns, 1);
    if (is_band) return even_tiles(set, columns, clamp(columns / 48, 1, 4));
    return even_tiles(set, columns, tiles->count < 4 ? 4 : 1);
}

INLINE sweep_shape plan_band_sweep_team(call *c, const tiling *chunks, double multiply_adds) {
    const int threads = plan_threads(c, multiply_adds, chunks->count);
    return (sweep_shape){threads, 1, (int32_t)min(chunks->count, 4L * threads), 1, 0, 0};
}

/* For a solve with vectors: the parts of a tile, which are whole multiples of this many rows. */
enum { VECTOR_PART = 64 };

INLINE int64_t vector_parts(int threads, int64_t tiles, int64_t most) {
    return threads < 3 ? 1 : clamp(ceil_div(4L * threads, tiles), 1, most);
}

/* The members meet at each column of a pivoted panel, which takes as long as this many rows of it. */
enum { PSTRF_BLOCK = 256 };

INLINE int pstrf_panel_threads(call *c, int64_t rows, int64_t width) {
    if (rows < 4 * PSTRF_BLOCK || rows <= width) return 1;
    return (int)min(thread_ceiling(c), rows / PSTRF_BLOCK);
}
