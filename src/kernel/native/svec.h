/* A vector of LANES scalars. Complex ones keep their real and imaginary parts in a vec each, so
 * complex arithmetic is plain FMAs with no shuffles. */
#pragma once

#include "simd/simd.h"

typedef struct {
    vec part[PARTS];
} svec;

enum { RE = 0, IM = PARTS - 1, SVEC_REALS = PARTS * LANES };

INLINE svec svec_of_real(vec re) {
    svec x;
    x.part[IM] = vec_zero();
    x.part[RE] = re;
    return x;
}

INLINE svec svec_zero(void) { return svec_of_real(vec_zero()); }

INLINE svec svec_add(svec a, svec b) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] = vec_add(a.part[p], b.part[p]);
    return a;
}

INLINE svec svec_sub(svec a, svec b) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] = vec_sub(a.part[p], b.part[p]);
    return a;
}

INLINE svec svec_scale(svec a, vec factor) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] = vec_mul(a.part[p], factor);
    return a;
}

INLINE svec svec_divide(svec a, vec divisor) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] = vec_div(a.part[p], divisor);
    return a;
}

/* svec_signed(a, conjugation(yes)) is conj(a) if `yes`, else a. */
INLINE vec conjugation(bool yes) { return vec_splat(yes ? -1 : 1); }

INLINE svec svec_signed(svec a, vec sign) {
    if (IS_COMPLEX) a.part[IM] = vec_mul(a.part[IM], sign);
    return a;
}

/* c - a conj(b) */
INLINE svec svec_subtract_product(svec c, svec a, svec b) {
    c.part[RE] = vec_fnma(a.part[RE], b.part[RE], c.part[RE]);
    if (IS_COMPLEX) {
        c.part[IM] = vec_fnma(a.part[IM], b.part[RE], c.part[IM]);
        c.part[RE] = vec_fnma(a.part[IM], b.part[IM], c.part[RE]);
        c.part[IM] = vec_fma(a.part[RE], b.part[IM], c.part[IM]);
    }
    return c;
}

INLINE svec svec_lane(svec a, int i) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] = vec_lane(a.part[p], i);
    return a;
}

INLINE svec svec_select(lanes m, svec inside, svec outside) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) inside.part[p] = vec_select(m, inside.part[p], outside.part[p]);
    return inside;
}

/* Packed memory holds an svec as it is: LANES real parts, then LANES imaginary parts. */

INLINE svec svec_load_packed(const real *from) {
    svec x;
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) x.part[p] = vec_load(from + p * LANES);
    return x;
}

INLINE svec svec_splat_packed(const real *from) {
    svec x;
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) x.part[p] = vec_splat(from[p * LANES]);
    return x;
}

INLINE void svec_store_packed(real *to, svec x) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++) vec_store(to + p * LANES, x.part[p]);
}

/* The caller's memory holds (re, im) pairs. The `range` forms touch only entries [low, high). */

INLINE svec svec_splat(const scalar *from) {
    svec x;
    UNROLLED_FOR (int p = 0; p < PARTS; p++) x.part[p] = vec_splat(((const real *)from)[p]);
    return x;
}

INLINE lanes lanes_of_part(int64_t p, int64_t low, int64_t high) {
    return lanes_between(PARTS * low - p * LANES, PARTS * high - p * LANES);
}

INLINE svec pairs_load_range(const scalar *from, int64_t low, int64_t high) {
    svec x;
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++)
        x.part[p] = vec_load_masked((const real *)from + p * LANES, lanes_of_part(p, low, high));
    return x;
}

INLINE void pairs_store_range(scalar *to, int64_t low, int64_t high, svec x) {
    UNROLLED_FOR (int64_t p = 0; p < PARTS; p++)
        vec_store_masked((real *)to + p * LANES, lanes_of_part(p, low, high), x.part[p]);
}

INLINE svec svec_load(const scalar *from) {
    svec x = svec_load_packed((const real *)from);
#if IS_COMPLEX
    vec_unzip(x.part);
#endif
    return x;
}

INLINE svec svec_load_range(const scalar *from, int64_t low, int64_t high) {
    svec x = pairs_load_range(from, low, high);
#if IS_COMPLEX
    vec_unzip(x.part);
#endif
    return x;
}

INLINE svec as_pairs(svec x) {
#if IS_COMPLEX
    vec_zip(x.part);
#endif
    return x;
}

INLINE void svec_store(scalar *to, svec x) { svec_store_packed((real *)to, as_pairs(x)); }

INLINE void svec_store_range(scalar *to, int64_t low, int64_t high, svec x) {
    pairs_store_range(to, low, high, as_pairs(x));
}
