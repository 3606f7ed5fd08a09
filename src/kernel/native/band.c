/* potrf on a band, left-looking, as on a tile: the same blocks, whose sums start at the band's edge.
 *
 * Only the last `reach` columns are ever read again. So the packed copy is itself a band, of strips that each hold the
 * columns from `width` before their diagonal, and it has room for one tile of columns and the rows below that. Before
 * the next tile, what is still needed moves to the front. */
#include "kernel/native/native.h"

#include <string.h>

INLINE int64_t width_for(int64_t reach) { return (reach + COLS) | 1; }
INLINE int64_t strips_for(int64_t reach, int64_t size) { return (size + reach) / LANES + 3; }
INLINE int64_t strip_reals(int64_t reach) { return (width_for(reach) + LANES) * SVEC_REALS; }

int64_t NATIVE(_recent_bytes)(int64_t reach, int64_t size) {
    const int64_t flags = size / COLS + LANES;
    return round_up((strips_for(reach, size) + 1) * strip_reals(reach) * (int64_t)sizeof(real) + flags, CACHE_LINE);
}

/* Rows and columns count from the tile's first, or from the padding before it. */
INLINE padded pad_band(const view *band, int64_t reach, int64_t origin, int64_t size, real *recent) {
    padded a = {.data = entry(band, origin, origin), .ld = band->ld, .reach = reach};
    const int64_t width = width_for(reach);
    a.top = a.left = max(-origin, -width);
    a.stride = width * SVEC_REALS;
    a.packed = recent + (width + a.left) * SVEC_REALS;
    /* No loop ends at a.rows. It only puts the flags after the last strip. */
    a.rows = ceil_div(strips_for(reach, size) * strip_reals(reach) - (a.packed - recent), a.stride) * LANES;
    return a;
}

int64_t NATIVE(_pbtrf_columns)(const view *band, int64_t reach, range columns, int64_t size, real *recent) {
    const int64_t origin = columns.first - padding(band->rows - columns.first);
    const int64_t rows = band->rows - origin, end = columns.end - origin;
    const padded a = pad_band(band, reach, origin, size, recent);

    for (int64_t j = max(a.left, 0) & -COLS; j < end; j += COLS) {
        const int64_t bad_pivot = NATIVE(_factor_in_band)(&a, band->transposed, j);
        if (bad_pivot) return bad_pivot + a.left + origin;
        NATIVE(_solve_in_band)(&a, band->transposed, rows, j);
    }

    for (int64_t i = 0; i < min(reach, rows - end); i += LANES) {
        const int64_t first = max((i - reach) & -COLS, a.left - end);
        memcpy(packed_at(&a, i, first), packed_at(&a, end + i, end + first),
               (size_t)(-first * SVEC_REALS) * sizeof(real));
    }
    return 0;
}
