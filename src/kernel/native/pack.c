/* Packing a tile that no kernel has just produced, and unpacking one. */
#include "kernel/native/native.h"

#include <string.h>

/* From the tile to its packed copy, or `outward`. */
INLINE void move_strip(bool outward, scalar *data, int64_t ld, bool transposed, real *packed, vec sign,
                       const window *w) {
    svec x[COLS];
    if (!outward) load_strip(x, data, ld, transposed, w);
    UNROLLED_FOR (int64_t q = 0; q < COLS; q++) {
        const bool exists = !w || q >= w->left;
        if (outward) x[q] = exists ? svec_signed(svec_load_packed(packed + q * SVEC_REALS), sign) : svec_zero();
        if (!outward && exists) svec_store_packed(packed + q * SVEC_REALS, svec_signed(x[q], sign));
    }
    if (outward) store_strip(x, data, ld, transposed, w);
}

/* The entries of that part, in memory order. */
INLINE void move_part(bool outward, const padded *tile, bool transposed, vec sign, shape part) {
    const padded a = *tile;
    const int64_t lowest = part == LOWER ? 0 : -UNBOUNDED;
    const int64_t highest = part == UPPER ? 0 : part == STRICTLY_UPPER ? -1 : UNBOUNDED;
    const bool is_square = (int)LANES == (int)COLS;
    const int64_t step = transposed ? COLS : LANES, packed_step = transposed ? COLS * SVEC_REALS : a.stride;
    for (int64_t outer = transposed ? 0 : a.left & -COLS; outer < (transposed ? a.rows : a.cols);
         outer += transposed ? LANES : COLS) {
        range all, whole; /* along the runs of memory */
        if (transposed) {
            all = (range){max(a.left, outer - max(highest, 0)) & -COLS, min(a.cols, outer + LANES - lowest)};
            whole = (range){max(a.left, outer + LANES - 1 - highest), outer < a.top ? 0 : outer - lowest - COLS + 2};
        } else {
            all = (range){max(0, outer + lowest) & -LANES, min(a.rows, strip_end(outer + max(highest, 0)))};
            whole = (range){max(a.top, outer + COLS - 1 + lowest), outer < a.left ? 0 : outer + highest - LANES + 2};
        }
        scalar *data = data_at(&a, false, all.first, outer);
        real *packed = transposed ? packed_at(&a, outer, all.first) : packed_at(&a, all.first, outer);
        for (int64_t inner = all.first; inner < all.end; inner += step, data += step, packed += packed_step) {
            const int64_t i = transposed ? outer : inner, j = transposed ? inner : outer;
            if (inner >= whole.first && inner < whole.end)
                move_strip(outward, data, a.ld, transposed, packed, sign, NULL);
            else if (is_square && part == LOWER && j >= a.left) /* the commonest edge, whose masks are constant */
                move_strip(outward, data, a.ld, transposed, packed, sign, &(window){0, 0, COLS, 0, UNBOUNDED});
            else if (is_square && part == UPPER && i >= a.top)
                move_strip(outward, data, a.ld, transposed, packed, sign, &(window){0, 0, COLS, -UNBOUNDED, 0});
            else
                move_strip(outward, data, a.ld, transposed, packed, sign,
                           &(window){a.top - i, max(a.left - j, 0), COLS, lowest + j - i, highest + j - i});
        }
    }
}

static void pack_shape(const view *tile, const padded *a, shape part) {
    if (tile->transposed)
        move_part(false, a, true, conjugation(tile->conjugated), part);
    else
        move_part(false, a, false, conjugation(tile->conjugated), part);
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
    if (tile->transposed)
        move_part(true, &a, true, conjugation(tile->conjugated), part);
    else
        move_part(true, &a, false, conjugation(tile->conjugated), part);
}
