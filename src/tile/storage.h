/* Where a tile lies in the caller's memory, and what it holds. */
#pragma once

#include "base/storage.h"
#include "base/workspace.h"

INLINE view tile_at(const view *a, range rows, range cols) {
    return subview(a, rows.first, cols.first, length_of(rows), length_of(cols));
}

/* True if a view can reach a tile where it lies. Only a whole, small matrix crosses RFP's joint. */
INLINE bool lies_as_view(const storage *s, range rows, range cols) {
    if (s->kind == RFP) return rows.first >= s->joint || rows.end <= s->joint;
    if (s->kind != BAND) return s->kind == DENSE;
    return rows.end - 1 - cols.first <= s->reach && length_of(rows) <= s->reach;
}

/* The room that a member needs for the tiles that do not. */
INLINE int64_t spare_bytes(const storage *s, int64_t tile_size) {
    if (s->kind == DENSE || (s->kind == RFP && tile_size < order_of(s))) return 0;
    return array_bytes(tile_size * staggered_ld(tile_size, sizeof(scalar)), sizeof(scalar));
}

/* These copy the entries of a tile that exist, to and from a view of the same form. */
void TYPED(gather)(const view *tile, const storage *s, range rows, range cols);
void TYPED(scatter)(const view *tile, const storage *s, range rows, range cols);

void TYPED(clear)(const view *a) SHARED(TYPED(clear));

/* A tile of any storage: where it lies, or else a copy in `spare`, with zeros outside the band. */
INLINE view tile_open(const storage *s, range rows, range cols, char *spare) {
    if (lies_as_view(s, rows, cols)) return tile_at(piece_at(s, rows.first, cols.first), rows, cols);
    view copy = {(scalar *)spare, length_of(rows), length_of(cols), 0, s->matrix.transposed, s->matrix.conjugated};
    copy.ld = staggered_ld(run_length(&copy), sizeof(scalar));
    if (rows.end - 1 - cols.first > s->reach) TYPED(clear)(&copy);
    TYPED(gather)(&copy, s, rows, cols);
    return copy;
}

/* For a tile that was written. */
INLINE void tile_close(const storage *s, range rows, range cols, const view *tile) {
    if (!lies_as_view(s, rows, cols)) TYPED(scatter)(tile, s, rows, cols);
}

/* a := -a, or conj(a) if `only_imaginary`, for the entries with i - j >= lowest. A zero stays positive. */
void TYPED(negate)(const view *a, int64_t lowest, bool only_imaginary);

/* potrf and trsm take a tile as it is stored, so one that is conjugated is turned over for them, and back. */
INLINE view tile_open_as_stored(const storage *s, range rows, range cols, char *spare) {
    const view tile = tile_open(s, rows, cols, spare);
    if (IS_COMPLEX && tile.conjugated) TYPED(negate)(&tile, cols.first - rows.first, true);
    return as_stored(&tile);
}

INLINE void tile_close_as_stored(const storage *s, range rows, range cols, const view *tile) {
    if (IS_COMPLEX && piece_at(s, rows.first, cols.first)->conjugated)
        TYPED(negate)(tile, cols.first - rows.first, true);
    tile_close(s, rows, cols, tile);
}

/* What a tile holds. It is mostly enough to look at the first entry. */
typedef enum { NOT_ONLY_ZEROS, ONLY_ZEROS, SIGNED_ZEROS } contents;
contents TYPED(contents_of)(const view *a) SHARED(TYPED(contents_of));

/* True if no entry of the lower triangle has a part that is NaN or larger than `bound`. */
bool TYPED(is_bounded)(const view *a, real bound);

/* A factorization first reads each column only when it needs it, too late to hide the wait. */
INLINE void prefetch_triangle(const view *a) {
    for (int64_t run = 0; run < a->rows; run++) {
        const range places = run_part(a, LOWER, run);
        const scalar *last = run_start(a, run) + places.end - 1;
        for (const scalar *at = run_start(a, run) + places.first; at < last; at += CACHE_LINE / sizeof *at)
            __builtin_prefetch(at, 1);
        __builtin_prefetch(last, 1);
    }
}
