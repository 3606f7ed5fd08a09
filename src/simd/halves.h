/* A vec as two 128-bit registers, which gives narrow CPUs the block shapes of AVX2. The including
 * header supplies `half`, half_fma, half_fnma and half_sqrt. See simd.h. */
#pragma once

#include <string.h>

typedef struct {
    half low, high;
} vec;

typedef unsigned lanes; /* a bit for each */

enum { LANES = 32 / sizeof(real), HALF = LANES / 2, GROUP = 4 };

#if IS_DOUBLE
typedef int64_t half_bits __attribute__((vector_size(16)));
#define HALF_FLAGS ((half_bits){1, 2})
INLINE half half_splat(real x) { return (half){x, x}; }
INLINE half zip_low(half a, half b) { return (half){a[0], b[0]}; }
INLINE half zip_high(half a, half b) { return (half){a[1], b[1]}; }
INLINE half evens(half a, half b) { return zip_low(a, b); }
INLINE half odds(half a, half b) { return zip_high(a, b); }
INLINE half swap_pairs(half a) { return (half){a[1], a[0]}; }
#else
typedef int32_t half_bits __attribute__((vector_size(16)));
#define HALF_FLAGS ((half_bits){1, 2, 4, 8})
INLINE half half_splat(real x) { return (half){x, x, x, x}; }
INLINE half zip_low(half a, half b) { return (half){a[0], b[0], a[1], b[1]}; }
INLINE half zip_high(half a, half b) { return (half){a[2], b[2], a[3], b[3]}; }
INLINE half evens(half a, half b) { return (half){a[0], a[2], b[0], b[2]}; }
INLINE half odds(half a, half b) { return (half){a[1], a[3], b[1], b[3]}; }
INLINE half swap_pairs(half a) { return (half){a[1], a[0], a[3], a[2]}; }
#endif

INLINE half half_load(const real *p) {
    half h;
    memcpy(&h, p, sizeof h);
    return h;
}
INLINE void half_store(real *p, half h) { memcpy(p, &h, sizeof h); }

INLINE vec vec_splat(real x) { return (vec){half_splat(x), half_splat(x)}; }
INLINE vec vec_load(const real *p) { return (vec){half_load(p), half_load(p + HALF)}; }
INLINE void vec_store(real *p, vec v) { half_store(p, v.low), half_store(p + HALF, v.high); }
INLINE vec vec_add(vec a, vec b) { return (vec){a.low + b.low, a.high + b.high}; }
INLINE vec vec_sub(vec a, vec b) { return (vec){a.low - b.low, a.high - b.high}; }
INLINE vec vec_mul(vec a, vec b) { return (vec){a.low * b.low, a.high * b.high}; }
INLINE vec vec_div(vec a, vec b) { return (vec){a.low / b.low, a.high / b.high}; }
INLINE vec vec_sqrt(vec a) { return (vec){half_sqrt(a.low), half_sqrt(a.high)}; }
INLINE vec vec_fma(vec a, vec b, vec c) {
    return (vec){half_fma(a.low, b.low, c.low), half_fma(a.high, b.high, c.high)};
}
INLINE vec vec_fnma(vec a, vec b, vec c) {
    return (vec){half_fnma(a.low, b.low, c.low), half_fnma(a.high, b.high, c.high)};
}
INLINE vec vec_lane(vec v, int i) { return vec_splat((i < HALF ? v.low : v.high)[i & (HALF - 1)]); }
INLINE real vec_first(vec v) { return v.low[0]; }
INLINE vec vec_swap_pairs(vec v) { return (vec){swap_pairs(v.low), swap_pairs(v.high)}; }
INLINE vec vec_held(vec v) { return v; }

INLINE lanes lanes_between(int64_t low, int64_t high) {
    return (~0U << clamp(low, 0, LANES)) & ~(~0U << clamp(high, 0, LANES));
}
INLINE lanes lanes_of_bits(unsigned bits) { return bits; }
INLINE lanes lanes_and(lanes a, lanes b) { return a & b; }

/* These CPUs have no masked moves. Out of line, since they serve only the edges. */
static NOINLINE UNUSED void copy_lanes(real *to, const real *from, lanes m) {
    UNROLLED_FOR (int i = 0; i < LANES; i++)
        if (m >> i & 1) to[i] = from[i];
}

INLINE vec vec_load_masked(const real *p, lanes m) {
    real values[LANES] = {0};
    copy_lanes(values, p, m);
    return vec_load(values);
}

INLINE void vec_store_masked(real *p, lanes m, vec v) {
    real values[LANES];
    vec_store(values, v);
    copy_lanes(p, values, m);
}

INLINE half blend(half_bits chosen, half yes, half no) {
    return (half)((chosen & (half_bits)yes) | (~chosen & (half_bits)no));
}

INLINE half half_and(half a, half b) { return (half)((half_bits)a & (half_bits)b); }
INLINE vec vec_and(vec a, vec b) { return (vec){half_and(a.low, b.low), half_and(a.high, b.high)}; }

INLINE half half_max(half a, half b) { return blend((half_bits)(a > b), a, b); }
INLINE vec vec_max(vec a, vec b) { return (vec){half_max(a.low, b.low), half_max(a.high, b.high)}; }
INLINE half half_min(half a, half b) { return blend((half_bits)(a < b), a, b); }
INLINE vec vec_min(vec a, vec b) { return (vec){half_min(a.low, b.low), half_min(a.high, b.high)}; }

INLINE real vec_largest(vec v) {
    half h = half_max(v.low, v.high);
    UNROLLED_FOR (int left = HALF; left > 1; left /= 2) h = half_max(evens(h, h), odds(h, h));
    return h[0];
}

INLINE int vec_find(vec v, real x) {
    real values[LANES];
    vec_store(values, v);
    int lane = 0;
    while (lane < LANES && values[lane] != x) lane++;
    return lane;
}

INLINE vec vec_select(lanes m, vec inside, vec outside) {
    return (vec){blend((half_bits)((HALF_FLAGS & (int)m) != 0), inside.low, outside.low),
                 blend((half_bits)((HALF_FLAGS & (int)(m >> HALF)) != 0), inside.high, outside.high)};
}

INLINE void vec_unzip(vec v[2]) {
    const vec a = v[0], b = v[1];
    v[0] = (vec){evens(a.low, a.high), evens(b.low, b.high)};
    v[1] = (vec){odds(a.low, a.high), odds(b.low, b.high)};
}

INLINE void vec_zip(vec v[2]) {
    const vec re = v[0], im = v[1];
    v[0] = (vec){zip_low(re.low, im.low), zip_high(re.low, im.low)};
    v[1] = (vec){zip_low(re.high, im.high), zip_high(re.high, im.high)};
}

INLINE vec vec_load_groups(const real *p, int64_t stride) {
    return (vec){half_load(p), half_load(p + (IS_DOUBLE ? HALF : stride))};
}

INLINE void vec_store_groups(real *p, int64_t stride, vec v) {
    half_store(p, v.low);
    half_store(p + (IS_DOUBLE ? HALF : stride), v.high);
}

#if IS_DOUBLE
INLINE void vec_transpose(vec v[GROUP]) {
    const vec a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = (vec){zip_low(a.low, b.low), zip_low(c.low, d.low)};
    v[1] = (vec){zip_high(a.low, b.low), zip_high(c.low, d.low)};
    v[2] = (vec){zip_low(a.high, b.high), zip_low(c.high, d.high)};
    v[3] = (vec){zip_high(a.high, b.high), zip_high(c.high, d.high)};
}
#else
INLINE vec both_low(vec a, vec b) { return (vec){zip_low(a.low, b.low), zip_low(a.high, b.high)}; }
INLINE vec both_high(vec a, vec b) { return (vec){zip_high(a.low, b.low), zip_high(a.high, b.high)}; }

INLINE void vec_transpose(vec v[GROUP]) {
    const vec low02 = both_low(v[0], v[2]), low13 = both_low(v[1], v[3]);
    const vec high02 = both_high(v[0], v[2]), high13 = both_high(v[1], v[3]);
    v[0] = both_low(low02, low13);
    v[1] = both_high(low02, low13);
    v[2] = both_low(high02, high13);
    v[3] = both_high(high02, high13);
}
#endif
