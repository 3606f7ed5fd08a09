/* Keeping exact arithmetic exact. If A = L L' for small integers, every step of the textbook's method is exact, so a
 * zero on L's diagonal is found. A quotient by a pivot, or a product with a rounded inverse, would leave a speck there
 * instead. So a column whose diagonal entry is such a number is divided by it. */
#pragma once

#include "base/scalar.h"

/* "Small" is up to this many bits, times any power of two. */
enum { SMALL_BITS = IS_DOUBLE ? 13 : 8 };

INLINE REAL_BITS digits_past(int bits) { return ((REAL_BITS)1 << (REAL_DIGITS - bits)) - 1; }

/* Powers of two are left out, since their inverses are exact. */
INLINE bool needs_division(real diagonal) {
    return (bits_of(diagonal) & digits_past(SMALL_BITS)) == 0 && (bits_of(diagonal) & digits_past(1)) != 0;
}

INLINE bool is_small_square(real pivot) {
    if (!UNLIKELY((bits_of(pivot) & digits_past(2 * SMALL_BITS)) == 0)) return false;
    __asm__ volatile(""); /* or the compiler takes the root of every pivot, to spare a branch */
    return needs_division(square_root(pivot));
}

/* The small number whose rounded inverse this is, or 0 if there is none. */
INLINE real small_number_with_inverse(real inverse) {
    const real nearest = real_of_bits((bits_of(1 / inverse) + digits_past(SMALL_BITS) / 2) & ~digits_past(SMALL_BITS));
    return 1 / nearest == inverse ? nearest : 0;
}
