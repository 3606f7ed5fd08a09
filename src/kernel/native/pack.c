/* Packing a tile that no kernel has just produced, and unpacking one. */
#include "kernel/native/native.h"

#include <string.h>

/* From the tile to its packed copy, or `outward`. */
INLINE void move_strip(bool outward, const padded *a, bool transposed, vec sign, int64_t i, int64_t j,
                       const window *w) {
    svec x[COLS];
    real *packed = packed_at(a, i, j);
    if (!outward) load_strip(x, data_at(a, transposed, i, j), a->ld, transposed, w);
    UNROLLED_FOR (int64_t q = 0; q < COLS; q++) {
        const bool exists = !w || q >= w->left;
        if (outward) x[q] = exists ? svec_signed(svec_load_packed(packed + q * SVEC_REALS), sign) : svec_zero();
        if (!outward && exists) svec_store_packed(packed + q * SVEC_REALS, svec_signed(x[q], sign));
    }
    if (outward) store_strip(x, data_at(a, transposed, i, j), a->ld, transposed, w);
}

/* The entries with lowest <= i - j <= highest, in memory order. */
INLINE void move_band(bool outward, const padded *tile, bool transposed, vec sign, int64_t lowest, int64_t highest) {
    const padded a = *tile;
    for (int64_t outer = transposed ? 0 : a.left & -COLS; outer < (transposed ? a.rows : a.cols);
         outer += transposed ? LANES : COLS) {
        const int64_t first =
            transposed ? max(a.left, outer - max(highest, 0)) & -COLS : max(0, outer + lowest) & -LANES;
        const int64_t end =
            transposed ? min(a.cols, outer + LANES - lowest) : min(a.rows, strip_end(outer + max(highest, 0)));
        for (int64_t inner = first; inner < end; inner += transposed ? COLS : LANES) {
            const int64_t i = transposed ? outer : inner, j = transposed ? inner : outer;
            if (is_whole(&a, i, j, 1, lowest, highest))
                move_strip(outward, &a, transposed, sign, i, j, NULL);
            else
                move_strip(outward, &a, transposed, sign, i, j,
                           &(window){a.top - i, max(a.left - j, 0), COLS, lowest + j - i, highest + j - i});
        }
    }
}

static void pack_shape(const view *tile, const padded *a, shape part) {
    const int64_t lowest = part == LOWER ? 0 : -UNBOUNDED;
    const int64_t highest = part == UPPER ? 0 : part == STRICTLY_UPPER ? -1 : UNBOUNDED;
    if (tile->transposed)
        move_band(false, a, true, conjugation(tile->conjugated), lowest, highest);
    else
        move_band(false, a, false, conjugation(tile->conjugated), lowest, highest);
#if IS_COMPLEX
    for (int64_t j = a->left; part != FULL && j < a->cols; j++) packed_at(a, j, j)[IM * LANES] = 0;
#endif
}

void NATIVE(_pack)(const view *tile, const message *out) {
    const padded a = pad(tile, out->packed);
    pack_shape(tile, &a, out->shape);
    for (int64_t j = a.left & -COLS; out->shape != FULL && j < a.cols; j += COLS) {
        const int64_t first = out->shape == LOWER ? (j & -LANES) - MARGIN : strip_end(j);
        clear_strips(&a, first, first + MARGIN, j);
    }
}

void NATIVE(_pack_divisor)(const view *tile, diagonal_kind kind, const message *out) {
    const padded a = pad(tile, out->packed);
    pack_shape(tile, &a, out->shape);
    const scalar *diagonal = tile->data;
    bool *const flags = divides_at(&a, 0);
    for (int64_t j = 0; j < a.cols; j += 8 * COLS)
        memset(opaque(flags + (uint64_t)j / COLS), 0, 8); /* the room is whole words */
    for (int64_t j = a.left; j < a.cols; j++, diagonal += a.ld + 1) {
        const scalar value = diagonal_value(kind, tile->conjugated, diagonal), inverse = reciprocal(value);
        packed_at(&a, j, j)[IM * LANES] = imaginary_part(inverse);
        packed_at(&a, j, j)[RE * LANES] = real_part(inverse);
        if (UNLIKELY(needs_division(real_part(value)))) flags[(uint64_t)j / COLS] = true;
    }
}

void NATIVE(_unpack)(const message *m, shape part, const view *tile) {
    const padded a = pad(tile, m->packed);
    const int64_t highest = part == UPPER ? 0 : -1;
    if (tile->transposed)
        move_band(true, &a, true, conjugation(tile->conjugated), -UNBOUNDED, highest);
    else
        move_band(true, &a, false, conjugation(tile->conjugated), -UNBOUNDED, highest);
}
