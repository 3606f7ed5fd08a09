/* The factor of L L' + s x x', for s = 1 or -1, from p = inv(L) x. With t_j = 1 + s (|p_0|^2 + ... + |p_j|^2) and
 * root_j = sqrt(t_j-1 t_j), column j of L and a vector w become
 *
 *   m = (min(t_j-1, t_j) l + conj(p_j) w) / root_j          w := w - p_j l
 *
 * An update starts from w = x at the first column, and a downdate from w = 0 at the last. Both are then orthogonal
 * rotations of (l, w / sqrt(t)), the second in LINPACK's order.
 *
 * No m can overflow. The factor of l is at most 1, and w is a sum of terms that were finite at SOLVE_SCALE. */
#pragma once

#include "kernel/native/native.h"
#include "kernel/native/number.h"

/* For each strip of columns, in reals: m = KEEP l - conj(MIX) w, and w -= conj(TAKE) l. After all of those comes w. */
enum { KEEP, DIAGONAL = LANES, MIX = 2 * LANES, TAKE = MIX + SVEC_REALS, ROTATIONS = TAKE + SVEC_REALS };

INLINE real *rotation_at(real *memory, int64_t j) {
    return memory + (uint64_t)j / LANES * ROTATIONS + (j & (LANES - 1));
}

INLINE real *w_at(real *memory, int64_t padded_order, int64_t i) {
    return rotation_at(memory, padded_order) + (uint64_t)i / LANES * SVEC_REALS + (i & (LANES - 1));
}

INLINE number number_load_packed(const real *from) {
    number x;
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) x.part[p] = from[p * LANES];
    return x;
}

INLINE void number_store_packed(real *to, number x) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) to[p * LANES] = x.part[p];
}

INLINE int in_turn(bool forward, int q, int count) { return forward ? q : count - 1 - q; }

/* Returns the next w. */
INLINE number rotate_number(scalar *entry, number w, const real *at) {
    const number l = number_load(entry);
    number_store(entry, number_subtract_product(number_scale(l, at[KEEP]), w, number_load_packed(at + MIX)));
    return number_subtract_product(w, l, number_load_packed(at + TAKE));
}

/* A triangle on the diagonal, of an order up to `most`, in scalars, since masked stores are slow on many CPUs. An
 * update ends each row here, and a downdate begins it, with w = -p_i l_ii. */
INLINE void rotate_triangle(bool forward, int most, int64_t order, scalar *corner, int64_t down, int64_t along,
                            real *first, real *w) {
    UNROLLED_FOR (int i = 0; i < most; i++, corner += down) {
        if (i >= order) break;
        const real *own = rotation_at(first, i);
        real *w_i = w_at(w, 0, i);
        scalar *entry = opaque(corner + (forward ? 0 : i * along));
        number sum = number_load_packed(forward ? w_i : own + TAKE);
        if (!forward) {
            sum = number_scale(number_signed(sum, -1), -real_part(*entry));
            *entry = own[DIAGONAL];
        }
        UNROLLED_FOR (int turn = 0; turn < i; turn++) {
            if (!forward) entry = opaque(entry - along);
            sum = rotate_number(entry, sum, rotation_at(first, in_turn(forward, turn, i)));
            if (forward) entry = opaque(entry + along);
        }
        if (forward)
            *entry = own[DIAGONAL];
        else
            number_store_packed(w_i, sum);
    }
}
