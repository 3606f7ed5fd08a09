/* How a factorization is cut and scheduled, and the short ways for one that is a single PE. */
#include "algo/potrf.h"

#include "grid/grid.h"

INLINE bool is_plain(const factorization *f) {
    const int64_t n = order_of(&f->a);
    return f->x.cols == 0 && f->stop == n && f->positive == n;
}

static double multiply_adds(const factorization *f) {
    const int64_t n = order_of(&f->a);
    if (is_band(&f->a)) return square(f->a.reach) * ((double)n / 2 - (double)f->a.reach / 3);
    return (cube(n) - cube(n - f->stop)) / 6 + square(n) / 2 * (double)f->x.cols;
}

/* One PE */

INLINE bool is_folded(int64_t n) { return IS_COMPLEX && IS_DOUBLE && n > STACK_ORDER && n <= SMALL_ORDER; }
INLINE int64_t bytes_of_one_pe(const kernels *set, int64_t n) {
    return is_folded(n) ? FOLDED_BYTES : set->packed_bytes(n, n);
}

INLINE bool factor_if_tiny(const kernels *set, const view *a) {
    return a->rows == 0 || (a->rows <= set->tiny && set->potrf_tiny(a));
}

INLINE int factor_tile(call *c, const kernels *set, const view *a, char *memory) {
    const view stored = as_stored(a);
    const message l = message_for(a, LOWER, memory);
    return (int)(is_folded(a->rows) ? plan_native_kernels(c)->potrf_folded(&stored, l.packed)
                                    : set->potrf(&stored, &l));
}

static void plan_one_pe(potrf_plan *p, const factorization *f) {
    const int64_t n = order_of(&f->a);
    p->schedule = AS_ONE_PE;
    p->spare_bytes = spare_bytes(&f->a, n);
    p->bytes =
        p->spare_bytes + max(bytes_of_one_pe(p->set, n), f->x.cols ? p->set->packed_bytes(n, p->x_tiles.size) : 0);
}

static int run_one_pe(call *c, const potrf_plan *p, const factorization *f, char *memory) {
    const range all = {0, order_of(&f->a)};
    if (all.end == 0 || f->stop == 0) return 0;
    const view a = tile_open(&f->a, all, all, memory);
    memory += p->spare_bytes;
    syrk_as_one_pe(p->set, &a, &f->x, &p->x_tiles, ADD, memory);
    if (f->positive == 0) TYPED(negate)(&a, 0, false);
    const int bad_pivot = factor_if_tiny(p->set, &a) ? 0 : factor_tile(c, p->set, &a, memory);
    tile_close(&f->a, all, all, &a);
    return bad_pivot;
}

/* Tiles */

static void plan_panel(call *c, potrf_plan *p, const factorization *f, int64_t rows, int64_t steps) {
    const tiling *tiles = &p->cuts.tiles;
    const int64_t depth = max(min(tiles->size, f->stop), p->x_tiles.size);
    const economy saving = p->schedule == ON_THE_GRID
                               ? plan_economy(c, p->set, order_for_economy(c, &f->a, depth), depth, true)
                               : NO_ECONOMY;
    p->panel = panel_of(p->set, saving, rows, steps, largest_part(&p->cuts), depth);
    if (rows == tiles->count && p->cuts.parts == 1) panel_shorten_last(&p->panel, tile_extent(tiles, rows - 1), depth);
    p->has_allowances = saving.rule.pairs && !is_band(&f->a);
    p->spare_bytes = spare_bytes(&f->a, tiles->size);
    p->bytes = TYPED(potrf_lay_out)(c, p, (arena){0});
}

static NOINLINE void plan_grid(call *c, potrf_plan *p, const factorization *f, tiling tiles) {
    const int64_t n = tiles.n, reach = is_band(&f->a) ? max(ceil_div(f->a.reach, tiles.size), 1) : 0;
    const double work = multiply_adds(f);
    const team_shape team =
        reach ? plan_band_team(c, &tiles, reach, work) : plan_triangle_team(c, p->set, &tiles, work);
    const int32_t count = (int32_t)tiles.count, lead = (int32_t)p->x_tiles.count;
    const int32_t factored = f->stop < n ? (int32_t)tiles.early_count : count;
    const int32_t depth = reach ? 1 : steps_a_visit(&tiles, team.threads);
    p->schedule = ON_THE_GRID;
    p->threads = team.threads;
    p->cuts = (split){tiles, team.parts, p->set->tile_step};
    p->pattern = (cholesky_pattern){.pattern = {.window = team.window, .parts = team.parts},
                                    .tiles = count,
                                    .factored = factored,
                                    .lead = lead,
                                    .reach = (int32_t)reach,
                                    .classes = team.classes,
                                    .depth = depth,
                                    .deep_steps = lead + (int32_t)clamp(count - SHALLOW_STEPS, 0, factored)};
    cholesky_pattern_finish(&p->pattern);
    plan_panel(c, p, f, p->pattern.live_rows, min(team.window * depth, lead + factored));
    /* A small potrf must fit the stack, even if that takes smaller tiles than were asked for. */
    if (n <= SMALL_ORDER && p->bytes > STACK_WORKSPACE && tiles.size > 16 && f->a.kind == DENSE && is_plain(f)) {
        c->tile = round_up(ceil_div(tiles.size, 2), 8);
        plan_grid(c, p, f, tiling_of(n, c->tile, round_up(n, 8) - n));
    }
}

void TYPED(factorization_plan)(call *c, potrf_plan *p, const factorization *f) {
    const int64_t n = order_of(&f->a), reach = f->a.reach;
    const bool watched = c->options->tile || c->options->trace;
    p->set = plan_kernels(c, is_band(&f->a) ? reach : max(n, f->x.cols), max(f->a.matrix.ld, f->x.ld));
    p->x_tiles = f->x.cols ? even_tiles(p->set, f->x.cols, 1) : (tiling){0};
    if (is_band(&f->a) && n > 0 && !watched && reach <= widest_untiled_band(p->set)) {
        p->set = plan_native_kernels(c);
        TYPED(pbtrf_plan)(p, &f->a);
        return;
    }
    tiling tiles = is_band(&f->a) ? plan_band_tiles(c, p->set, n, reach)
                                  : plan_square_tiles(c, p->set, n, square(n) / 2 * (double)f->x.cols);
    int64_t joint = min(f->stop, f->positive);
    if (f->a.kind == RFP) joint = n <= p->set->tiny ? joint_of(c, &f->a) : f->a.joint;
    tiles = cut_at_joint(c, p->set, &tiles, joint);
    if (n == 0 || f->stop == 0 || (tiles.count == 1 && !c->options->trace)) {
        plan_one_pe(p, f);
    } else if (tiles.count == 2 && tiles.joint && !watched) {
        p->schedule = ROW_BY_ROW;
        p->threads = 1;
        p->cuts = unsplit(tiles);
        plan_panel(c, p, f, 2, 1);
    } else {
        plan_grid(c, p, f, tiles);
    }
}

/* What is not factored shows no bad pivot, yet a result of 0 promises a finite factor. */
static NOINLINE int finish_complement(const view *a, int64_t stop) {
    int result = 0;
    for (int64_t i = a->rows - 1; i >= stop; i--) {
        const real diagonal = real_part(*entry(a, i, i));
        if (IS_COMPLEX) *entry(a, i, i) = diagonal;
        for (int64_t j = 0; !isfinite(diagonal) && j < stop; j++)
            if (!isfinite(real_part(*entry(a, i, j))) || !isfinite(imaginary_part(*entry(a, i, j))))
                result = (int)i + 1;
    }
    return result;
}

int TYPED(factorization_run)(call *c, potrf_plan *p, factorization *f, char *memory) {
    if (f->a.matrix.conjugated) { /* to factor conj(A) is to factor A */
        conjugate_storage(&f->a);
        f->x.conjugated = !f->x.conjugated;
    }
    p->job = f;
    if (p->schedule == AS_A_BAND) return (int)TYPED(pbtrf_run)(p, &f->a, memory);
    const int bad_pivot =
        p->schedule == AS_ONE_PE ? run_one_pe(c, p, f, memory) : (int)TYPED(potrf_on_tiles)(c, p, memory);
    return bad_pivot || f->stop == order_of(&f->a) ? bad_pivot : finish_complement(&f->a.matrix, f->stop);
}

int TYPED(factorize)(call *c, factorization *f) {
    potrf_plan p;
    TYPED(factorization_plan)(c, &p, f);
    char *memory = workspace_open(p.bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const int result = TYPED(factorization_run)(c, &p, f, memory);
    workspace_close(memory, p.bytes);
    return result;
}

/* Plain potrf. A small matrix takes less time than a plan. */

void TYPED(potrf_plan)(call *c, potrf_plan *p, const view *a) {
    if (is_plainly_small(c, a->rows)) {
        p->set = plan_kernels(c, a->rows, a->ld);
        p->schedule = AS_ONE_PE;
        p->bytes = bytes_of_one_pe(p->set, a->rows);
        c->tile = a->rows;
        return;
    }
    factorization f;
    set_dense_factorization(&f, a);
    TYPED(factorization_plan)(c, p, &f);
}

int TYPED(potrf_run)(call *c, potrf_plan *p, const view *a, char *memory) {
    if (p->schedule == AS_ONE_PE) return factor_if_tiny(p->set, a) ? 0 : factor_tile(c, p->set, a, memory);
    factorization f;
    set_dense_factorization(&f, a);
    return TYPED(factorization_run)(c, p, &f, memory);
}

static NOINLINE int plan_and_run(call *c, const view *a) {
    factorization f;
    set_dense_factorization(&f, a);
    return TYPED(factorize)(c, &f);
}

int TYPED(potrf)(call *c, const view *a) {
    if (!is_plainly_small(c, a->rows)) return plan_and_run(c, a);
    const kernels *set = plan_kernels(c, a->rows, a->ld);
    c->tile = a->rows;
    if (factor_if_tiny(set, a)) return 0;
    const int64_t bytes = bytes_of_one_pe(set, a->rows);
    return factor_tile(c, set, a, workspace_on_stack(bytes));
}

/* gather and scatter would do, but make a call at n = 4 to 8 take 20 to 40% longer. */
INLINE void move_packed(bool outward, const view *copy, scalar *packed) {
    for (int64_t run = 0; run < copy->rows; run++) {
        const range places = run_part(copy, LOWER, run);
        for (scalar *at = run_start(copy, run) + places.first, *end = at + length_of(places); at < end;
             at++, packed++) {
            *(outward ? packed : at) = *(outward ? at : packed);
            __asm__ volatile(""); /* or the compiler makes a call of this loop */
        }
    }
}

bool TYPED(try_tiny_pptrf)(call *c, const storage *a) {
    const int64_t n = order_of(a);
    if (n > TINY_ORDER || !is_plainly_small(c, n)) return false;
    const kernels *set = plan_kernels(c, n, n);
    scalar entries[TINY_ORDER * TINY_ORDER];
    const view copy = {entries, n, n, n, a->matrix.transposed, false};
    move_packed(false, &copy, a->matrix.data);
    if (!factor_if_tiny(set, &copy)) return false;
    move_packed(true, &copy, a->matrix.data);
    c->tile = n;
    return true;
}
