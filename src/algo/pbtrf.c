/* potrf on a band that is too narrow for the grid: one PE walks along it, a tile of columns at a time. */
#include "algo/potrf.h"

void TYPED(pbtrf_plan)(potrf_plan *p, const storage *a) {
    p->schedule = AS_A_BAND;
    p->bytes = 0;
    if (a->reach <= NARROW_FACTOR) return;
    p->cuts = unsplit(band_columns(p->set, order_of(a), a->reach));
    const int64_t size = p->cuts.tiles.size;
    p->spare_bytes = a->kind == DIAGONALS ? array_bytes(size * (a->reach + 1), sizeof(scalar)) : 0;
    p->bytes = p->spare_bytes + p->set->recent_bytes(a->reach, size);
}

int64_t TYPED(pbtrf_run)(const potrf_plan *p, const storage *a, char *memory) {
    if (a->reach <= NARROW_FACTOR) return p->set->pbtrf_narrow(a);
    const tiling *tiles = &p->cuts.tiles;
    real *recent = (real *)(memory + p->spare_bytes);
    int64_t bad_pivot = 0;
    for (int64_t k = 0; k < tiles->count && !bad_pivot; k++) {
        const range cols = tile_range(tiles, k), rows = {cols.first, min(cols.end + a->reach, tiles->n)};
        /* A row-major band goes through a column-major copy of those columns. */
        const view copy = column_major((scalar *)memory, length_of(rows), length_of(cols), a->reach);
        const view around_copy = subview(&copy, -cols.first, -cols.first, tiles->n, tiles->n);
        const bool copied = a->kind == DIAGONALS;
        if (copied) TYPED(gather)(&copy, a, rows, cols);
        bad_pivot = p->set->pbtrf_columns(copied ? &around_copy : &a->matrix, a->reach, cols, tiles->size, recent);
        if (copied) TYPED(scatter)(&copy, a, rows, cols);
    }
    return bad_pivot;
}
