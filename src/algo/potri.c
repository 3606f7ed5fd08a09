/* inv(A) = inv(L') inv(L), in one sweep over the tiles.
 *
 * With M = inv(L), step k makes one message for each row of tiles:
 *   i < k:  M_ki' = A_ki' inv(L_kk')      i = k:  M_kk' = inv(L_kk')      i > k:  L_ik
 * and then every tile (i, j) with j <= k takes message i times message j': the tiles down to row k
 * gather M' M, and those below gather the sums that become rows of M. Row and column k start anew.
 *
 * The messages hold the conjugates of the above, since A_ki can be transposed in place but not
 * conjugated. So the products go to a conjugated view.
 *
 * Without the products down to row k, the same sweep leaves M. */
#include "algo/algo.h"

#include "algo/unblocked.h"
#include "grid/grid.h"
#include "grid/inverse.h"
#include "tile/panel.h"
#include "tile/tuning.h"

enum { DIVISOR, INVERSE };

typedef struct {
    const kernels *set;
    storage a, conjugated;
    bool squares;
    int threads;
    split cuts;
    inverse_pattern pattern;
    panel panel;
    panel diagonal; /* its DIVISOR, and its INVERSE where that is sent in parts */
    int64_t spare_bytes;
    char *spares, *grid_memory;
} inversion;

/* Given conj(L_kk), sends inv(L_kk^T). With `keeps`, the tile becomes its own inverse. */
INLINE void invert_tile(const kernels *set, const view *l_kk, diagonal_kind diagonal, const message *divisor,
                        const message *inverse, bool keeps) {
    const view upper = adjoint(l_kk);
    set->pack_divisor(l_kk, diagonal, divisor);
    set->invert(divisor, inverse);
    if (keeps) set->unpack(inverse, diagonal == UNIT_DIAGONAL ? STRICTLY_UPPER : UPPER, &upper);
}

static void trtri(const inversion *v, int64_t k, char *spare) {
    const range diagonal = tile_range(&v->cuts.tiles, k);
    const view l_kk = tile_open(&v->conjugated, diagonal, diagonal, spare);
    const int64_t parts = v->cuts.parts;
    const message *divisor = envelope_open(envelope_at(&v->diagonal, DIVISOR, k), &l_kk, LOWER);
    const message *inverse =
        envelope_open(parts > 1 ? envelope_at(&v->diagonal, INVERSE, k) : envelope_at(&v->panel, k, k), &l_kk, UPPER);
    invert_tile(v->set, &l_kk, v->a.diagonal, divisor, inverse, !v->squares); /* which is dense, and needs no closing */
    for (int64_t row = k * parts; parts > 1 && row < (k + 1) * parts; row++) {
        const range rows = part_range(&v->cuts, row);
        envelope *part = envelope_at(&v->panel, row, k);
        part->message = v->set->rows_of(inverse, (range){rows.first - diagonal.first, rows.end - diagonal.first});
        part->empty = length_of(rows) == 0;
    }
}

static void trsm(const inversion *v, int64_t i, int64_t k, char *spare) {
    const range rows = tile_range(&v->cuts.tiles, k), cols = part_range(&v->cuts, i);
    const view a_ki = tile_open_as_stored(&v->a, rows, cols, spare), transposed = transpose(&a_ki);
    envelope *solved = envelope_at(&v->panel, i, k);
    envelope_open(solved, &transposed, FULL);
    if (!solved->empty) v->set->trsm(&transposed, &envelope_at(&v->diagonal, DIVISOR, k)->message, &solved->message);
    panel_cheapen(&v->panel, solved, NULL);
    if (!v->squares) tile_close_as_stored(&v->a, rows, cols, &a_ki); /* else this step's product replaces it */
}

static update_mode mode_of(int64_t i, int64_t j, int64_t k) {
    if (i < k) return ADD;
    if (i == k) return ASSIGN;
    return j == k ? ASSIGN_NEGATED : SUBTRACT;
}

static int64_t act(void *context, const pe_task *t, int member) {
    const inversion *v = context;
    char *spare = v->spares + member * v->spare_bytes;
    if (t->operation == PE_TRTRI) {
        trtri(v, t->k, spare);
    } else if (t->operation == PE_TRSM) {
        trsm(v, t->i, t->k, spare);
    } else if (t->operation == PE_PACK_ROW) {
        const view l_ik =
            tile_open(&v->conjugated, part_range(&v->cuts, t->i), tile_range(&v->cuts.tiles, t->k), spare);
        panel_pack(&v->panel, envelope_at(&v->panel, t->i, t->k), &l_ik, FULL);
    } else {
        const update_mode mode = mode_of(t->i / v->cuts.parts, t->j, t->k);
        panel_update(&v->panel, &v->conjugated, &v->cuts, t->i, t->j, t->k, mode, spare);
    }
    return 0;
}

static int64_t lay_out(const call *c, inversion *v, arena memory) {
    panel_lay_out(&v->panel, &memory);
    panel_lay_out(&v->diagonal, &memory);
    v->spares = arena_take(&memory, v->threads * v->spare_bytes, 1);
    v->grid_memory = arena_take(&memory, grid_bytes(c, &v->pattern.pattern, v->threads), 1);
    return memory.used;
}

static NOINLINE int invert_on_grid(call *c, const kernels *set, const storage *l, bool squares, tiling tiles) {
    const team_shape team = plan_triangle_team(c, set, &tiles, cube(tiles.n) / (squares ? 3 : 6));
    inversion v = {.set = set, .a = *l, .conjugated = *l, .squares = squares, .threads = team.threads};
    conjugate_storage(l->matrix.conjugated ? &v.a : &v.conjugated);
    v.cuts = (split){tiles, team.parts, set->tile_step};
    v.pattern =
        (inverse_pattern){{.window = team.window, .parts = team.parts}, (int32_t)tiles.count, team.classes, !squares};
    inverse_pattern_finish(&v.pattern);
    v.panel = panel_of(set, plan_economy(c, set, order_for_economy(c, l, tiles.size), tiles.size, false),
                       part_count(&v.cuts), team.window, largest_part(&v.cuts), tiles.size);
    v.diagonal = panel_of(set, NO_ECONOMY, team.parts > 1 ? 2 : 1, team.window, tiles.size, tiles.size);
    v.spare_bytes = spare_bytes(l, tiles.size);
    const int64_t bytes = lay_out(c, &v, (arena){0});
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    lay_out(c, &v, (arena){memory, 0});
    const grid_job job = {.pattern = &v.pattern.pattern,
                          .threads = v.threads,
                          .context = &v,
                          .act = act,
                          .routine = squares ? "potri" : "trtri"};
    grid_run(c, &job, v.grid_memory);
    workspace_close(memory, bytes);
    return 0;
}

static NOINLINE int invert_as_one_pe(const kernels *set, const storage *l, bool squares) {
    const range all = {0, order_of(l)};
    const int64_t each = set->packed_bytes(all.end, all.end), bytes = 2 * each + spare_bytes(l, all.end);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    view tile = tile_open(l, all, all, memory + 2 * each);
    tile.conjugated = true;
    const message divisor = message_for(&tile, LOWER, memory), inverse = message_for(&tile, UPPER, memory + each);
    invert_tile(set, &tile, l->diagonal, &divisor, &inverse, !squares);
    if (squares) set->syrk(&tile, &inverse, ASSIGN);
    tile_close(l, all, all, &tile);
    workspace_close(memory, bytes);
    return 0;
}

INLINE bool is_tiny(const call *c, int64_t n, int64_t most) { return n == 0 || (n <= most && is_plainly_small(c, n)); }

int TYPED(invert)(call *c, const storage *l, bool squares) {
    const int64_t n = order_of(l);
    if (!squares && is_tiny(c, n, UNBLOCKED_POTRI + 2)) return TYPED(unblocked_trtri)(l);
    const kernels *set = plan_kernels(c, n, l->matrix.ld);
    tiling tiles = plan_square_tiles(c, set, n, 0);
    tiles = cut_at_joint(c, set, &tiles, joint_of(c, l));
    if (tiles.count > 1 || c->options->trace) return invert_on_grid(c, set, l, squares, tiles);
    return invert_as_one_pe(set, l, squares);
}

INLINE int potri(call *c, const storage *l) {
    for (int64_t j = 0; j < order_of(l); j++)
        if (real_part(*stored_entry(l, j, j)) == 0) return (int)j + 1;
    if (is_tiny(c, order_of(l), UNBLOCKED_POTRI)) return TYPED(unblocked_potri)(l);
    const int result = TYPED(invert)(c, l, true);
    for (int64_t j = 0; IS_COMPLEX && result == 0 && j < order_of(l); j++)
        *stored_entry(l, j, j) = real_part(*stored_entry(l, j, j));
    return result;
}

int TYPED(potri_stored)(call *c, const storage *l) { return potri(c, l); }

int TYPED(potri)(call *c, const view *l) {
    const storage dense = dense_storage(l);
    return potri(c, &dense);
}
