/* Scalar arithmetic with explicit FMAs, for the corners that are too small for vectors. */
#pragma once

#include "base/storage.h"
#include "kernel/native/svec.h"

typedef struct {
    real part[PARTS];
} number;

/* c - a b */
INLINE real fnma(real a, real b, real c) {
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
    return _Generic(a, float : fmaf, double : fma)(-a, b, c);
#else
    return c - a * b;
#endif
}

/* c - a conj(b) */
INLINE number number_subtract_product(number c, number a, number b) {
    c.part[RE] = fnma(a.part[RE], b.part[RE], c.part[RE]);
    if (IS_COMPLEX) {
        c.part[RE] = fnma(a.part[IM], b.part[IM], c.part[RE]);
        c.part[IM] = fnma(-a.part[RE], b.part[IM], fnma(a.part[IM], b.part[RE], c.part[IM]));
    }
    return c;
}

INLINE number number_scale(number a, real factor) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] *= factor;
    return a;
}

INLINE number number_divide(number a, real divisor) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] /= divisor;
    return a;
}

/* a if sign is 1, conj(a) if it is -1 */
INLINE number number_signed(number a, real sign) {
    if (IS_COMPLEX) a.part[IM] *= sign;
    return a;
}

INLINE number number_load(const scalar *from) {
    number x;
    UNROLLED_FOR (int p = 0; p < PARTS; p++) x.part[p] = ((const real *)from)[p];
    return x;
}

INLINE void number_store(scalar *to, number x) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) ((real *)to)[p] = x.part[p];
}

/* x over the conjugate of a diagonal entry. */
INLINE number over_diagonal(number x, diagonal_kind kind, const scalar *stored) {
    if (UNLIKELY(kind == UNIT_DIAGONAL)) return x;
    if (!IS_COMPLEX || !UNLIKELY(kind == COMPLEX_DIAGONAL)) return number_scale(x, 1 / real_part(*stored));
    const scalar negated = -reciprocal(*stored);
    return number_subtract_product((number){{0}}, x, number_load(&negated));
}
