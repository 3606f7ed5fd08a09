/* C -= A B' for operands of any size: pack a panel of each once, then update the tiles on threads. */
#include "algo/algo.h"

#include "algo/plan.h"

typedef struct {
    const kernels *set;
    view c, a, b;
    bool triangle; /* B is A */
    tiling rows, cols, depths;
    int64_t panel, message_bytes;
    char *messages; /* A's, then B's */
} product;

static int64_t panel_depth(const kernels *set, int64_t depth) { return min(depth, set->max_tile); }

/* `rows` counts those of A and of B. */
int64_t TYPED(rank_update_bytes)(call *c, int64_t ld, int64_t rows, int64_t depth) {
    const kernels *set = plan_kernels(c, ld);
    /* Even tiles of either operand leave up to one tile empty, and are up to a step larger. */
    const int64_t tiles = rows / set->max_tile + 4;
    return tiles * set->packed_bytes(min(round_up(rows, set->tile_step), set->max_tile), panel_depth(set, depth));
}

static view operand_of(const product *p, int64_t index) {
    if (index < p->rows.count) return tile_of(&p->a, &p->rows, &p->depths, index, p->panel);
    return tile_of(&p->b, &p->cols, &p->depths, index - p->rows.count, p->panel);
}

static message message_of(const product *p, int64_t index) {
    const view operand = operand_of(p, index);
    return message_for(&operand, FULL, p->messages + index * p->message_bytes);
}

static void pack_tile(void *context, int64_t index, UNUSED int member) {
    const product *p = context;
    const view operand = operand_of(p, index);
    const message out = message_of(p, index);
    p->set->pack(&operand, &out);
}

static void update_tile(void *context, int64_t index, UNUSED int member) {
    const product *p = context;
    const int64_t i = p->rows.count - 1 - index / p->cols.count, j = index % p->cols.count;
    if (p->triangle && j > i) return;
    const view c_ij = tile_of(&p->c, &p->rows, &p->cols, i, j);
    const message row = message_of(p, i), column = message_of(p, p->triangle ? j : p->rows.count + j);
    if (p->triangle && i == j)
        p->set->syrk(&c_ij, &row, SUBTRACT);
    else
        p->set->gemm(&c_ij, &row, &column, SUBTRACT);
}

void TYPED(rank_update)(call *c, const view *target, const view *a, const view *b, int64_t in_use) {
    if (target->rows == 0 || target->cols == 0 || a->cols == 0) return;
    const kernels *set = plan_kernels(c, max(target->ld, max(a->ld, b ? b->ld : 0)));
    product p = {.set = set, .c = *target, .a = *a, .b = b ? *b : *a, .triangle = !b};
    p.rows = even_tiles(set, target->rows, 1);
    p.cols = even_tiles(set, target->cols, 1);
    p.depths = even_tiles(set, a->cols, 1);
    p.message_bytes = set->packed_bytes(max(p.rows.size, p.cols.size), p.depths.size);
    p.messages = workspace_granted(&c->workspace) + in_use;
    const int64_t tiles = p.rows.count * p.cols.count;
    const double work = (double)target->rows * (double)target->cols * (double)p.depths.size / (b ? 1 : 2);
    const int threads = plan_threads(c, work, b ? tiles : triangle(p.rows.count));
    for (p.panel = 0; p.panel < p.depths.count; p.panel++) {
        team_for(threads, p.rows.count + (b ? p.cols.count : 0), pack_tile, &p);
        note_threads(c, team_for(threads, tiles, update_tile, &p));
    }
}
