/* inv(A) = inv(L') inv(L), in one sweep over the tiles.
 *
 * With M = inv(L), step k makes one message for each row of tiles:
 *   i < k:  M_ki' = A_ki' inv(L_kk')      i = k:  M_kk' = inv(L_kk')      i > k:  L_ik
 * and then every tile (i, j) with j <= k takes message i times message j': the tiles down to row k
 * gather M' M, and those below gather the sums that become rows of M. Row and column k start anew.
 *
 * The messages hold the conjugates of the above, since A_ki can be transposed in place but not
 * conjugated. So the products go to a conjugated view. */
#include "algo/algo.h"

#include "algo/unblocked.h"
#include "grid/grid.h"
#include "grid/inverse.h"
#include "tile/panel.h"
#include "tile/tuning.h"

enum { DIVISOR, INVERSE };

typedef struct {
    const kernels *set;
    view a, conjugated;
    int threads;
    split cuts;
    inverse_pattern pattern;
    panel panel;
    panel diagonal; /* its DIVISOR, and its INVERSE where that is sent in parts */
    char *grid_memory;
} inversion;

static void trtri(const inversion *v, int64_t k) {
    const range diagonal = tile_range(&v->cuts.tiles, k);
    const view l_kk = tile_at(&v->conjugated, diagonal, diagonal);
    const int64_t parts = v->cuts.parts;
    const message *divisor = envelope_open(envelope_at(&v->diagonal, DIVISOR, k), &l_kk, LOWER);
    const message *inverse =
        envelope_open(parts > 1 ? envelope_at(&v->diagonal, INVERSE, k) : envelope_at(&v->panel, k, k), &l_kk, UPPER);
    v->set->pack_divisor(&l_kk, divisor);
    v->set->invert(divisor, inverse);
    for (int64_t row = k * parts; parts > 1 && row < (k + 1) * parts; row++) {
        const range rows = part_range(&v->cuts, row);
        envelope *part = envelope_at(&v->panel, row, k);
        part->message = v->set->rows_of(inverse, (range){rows.first - diagonal.first, rows.end - diagonal.first});
        part->empty = length_of(rows) == 0;
    }
}

static void trsm(const inversion *v, int64_t i, int64_t k) {
    const view a_ki = tile_at(&v->a, tile_range(&v->cuts.tiles, k), part_range(&v->cuts, i)),
               transposed = transpose(&a_ki);
    envelope *solved = envelope_at(&v->panel, i, k);
    envelope_open(solved, &transposed, FULL);
    if (!solved->empty) v->set->trsm(&transposed, &envelope_at(&v->diagonal, DIVISOR, k)->message, &solved->message);
}

static update_mode mode_of(int64_t i, int64_t j, int64_t k) {
    if (i < k) return ADD;
    if (i == k) return ASSIGN;
    return j == k ? ASSIGN_NEGATED : SUBTRACT;
}

static int64_t act(void *context, const pe_task *t, UNUSED int member) {
    const inversion *v = context;
    if (t->operation == PE_TRTRI) {
        trtri(v, t->k);
    } else if (t->operation == PE_TRSM) {
        trsm(v, t->i, t->k);
    } else if (t->operation == PE_PACK_ROW) {
        const view l_ik = tile_at(&v->conjugated, part_range(&v->cuts, t->i), tile_range(&v->cuts.tiles, t->k));
        panel_pack(&v->panel, envelope_at(&v->panel, t->i, t->k), &l_ik, FULL);
    } else {
        panel_update(&v->panel, &v->conjugated, &v->cuts, t->i, t->j, t->k, mode_of(t->i / v->cuts.parts, t->j, t->k));
    }
    return 0;
}

static int64_t lay_out(const call *c, inversion *v, arena memory) {
    panel_lay_out(&v->panel, &memory);
    panel_lay_out(&v->diagonal, &memory);
    v->grid_memory = arena_take(&memory, grid_bytes(c, &v->pattern.pattern, v->threads), 1);
    return memory.used;
}

static NOINLINE int invert_on_grid(call *c, const kernels *set, const view *l, tiling tiles) {
    const team_shape team = plan_triangle_team(c, set, &tiles, cube(tiles.n) / 3);
    inversion v = {.set = set, .a = as_stored(l), .threads = team.threads, .cuts = {tiles, team.parts, set->tile_step}};
    v.conjugated = conjugate(&v.a);
    v.pattern = (inverse_pattern){{.window = team.window, .parts = team.parts}, (int32_t)tiles.count, team.classes};
    inverse_pattern_finish(&v.pattern);
    v.panel = panel_of(set, false, part_count(&v.cuts), team.window, largest_part(&v.cuts), tiles.size);
    v.diagonal = panel_of(set, false, team.parts > 1 ? 2 : 1, team.window, tiles.size, tiles.size);
    const int64_t bytes = lay_out(c, &v, (arena){0});
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    lay_out(c, &v, (arena){memory, 0});
    const grid_job job = {
        .pattern = &v.pattern.pattern, .threads = v.threads, .context = &v, .act = act, .routine = "potri"};
    grid_run(c, &job, v.grid_memory);
    workspace_close(memory, bytes);
    return 0;
}

static NOINLINE int invert_as_one_pe(const kernels *set, const view *l) {
    const view stored = as_stored(l), conjugated = conjugate(&stored);
    const int64_t bytes = 2 * set->packed_bytes(l->rows, l->rows);
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    const message divisor = message_for(l, LOWER, memory), inverse = message_for(l, UPPER, memory + bytes / 2);
    set->pack_divisor(&conjugated, &divisor);
    set->invert(&divisor, &inverse);
    set->syrk(&conjugated, &inverse, ASSIGN);
    workspace_close(memory, bytes);
    return 0;
}

int TYPED(potri)(call *c, const view *l) {
    const int64_t n = l->rows;
    for (int64_t j = 0; j < n; j++)
        if (real_part(*entry(l, j, j)) == 0) return (int)j + 1;
    if (n == 0 || (n <= UNBLOCKED_POTRI && !c->options->tile && !c->options->trace)) return TYPED(unblocked_potri)(l);
    const kernels *set = plan_kernels(c, n, l->ld);
    const tiling tiles = plan_square_tiles(c, set, n);
    const int result =
        tiles.count > 1 || c->options->trace ? invert_on_grid(c, set, l, tiles) : invert_as_one_pe(set, l);
    for (int64_t j = 0; IS_COMPLEX && result == 0 && j < n; j++) *entry(l, j, j) = real_part(*entry(l, j, j));
    return result;
}
