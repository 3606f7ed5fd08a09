/* AVX-512 (F, DQ, VL). See simd.h. */
#pragma once

#include "base/scalar.h"

#include <immintrin.h>

#if IS_DOUBLE
#define MM(name) _mm512_##name##_pd
typedef __m512d vec;
typedef __mmask8 lanes;
typedef int64_t lane_indices __attribute__((vector_size(64)));
#define LANE_NUMBERS ((lane_indices){0, 1, 2, 3, 4, 5, 6, 7})
#else
#define MM(name) _mm512_##name##_ps
typedef __m512 vec;
typedef __mmask16 lanes;
typedef int32_t lane_indices __attribute__((vector_size(64)));
#define LANE_NUMBERS ((lane_indices){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#endif

enum { LANES = 64 / sizeof(real), REGISTERS = 32, GROUP = 8 };

INLINE vec vec_splat(real x) { return MM(set1)(x); }
INLINE vec vec_load(const real *p) { return MM(loadu)(p); }
INLINE void vec_store(real *p, vec v) { MM(storeu)(p, v); }
INLINE vec vec_add(vec a, vec b) { return a + b; }
INLINE vec vec_sub(vec a, vec b) { return a - b; }
INLINE vec vec_mul(vec a, vec b) { return a * b; }
INLINE vec vec_div(vec a, vec b) { return a / b; }
INLINE vec vec_sqrt(vec a) { return MM(sqrt)(a); }
INLINE vec vec_fma(vec a, vec b, vec c) { return MM(fmadd)(a, b, c); }
INLINE vec vec_fnma(vec a, vec b, vec c) { return MM(fnmadd)(a, b, c); }
INLINE vec vec_lane(vec v, int i) { return MM(permutexvar)((__m512i)((lane_indices){0} + i), v); }
INLINE vec vec_and(vec a, vec b) { return MM(and)(a, b); }
INLINE vec vec_max(vec a, vec b) { return MM(max)(a, b); }
INLINE vec vec_min(vec a, vec b) { return MM(min)(a, b); }
INLINE real vec_largest(vec v) { return MM(reduce_max)(v); }
INLINE int vec_find(vec v, real x) {
    return __builtin_ctz(JOIN(MM(cmp), _mask)(v, vec_splat(x), _CMP_EQ_OQ) | 1U << LANES);
}
INLINE real vec_first(vec v) { return v[0]; }

INLINE lanes lanes_between(int64_t low, int64_t high) {
    return (lanes)((~0U << clamp(low, 0, LANES)) & ~(~0U << clamp(high, 0, LANES)));
}
INLINE lanes lanes_of_bits(unsigned bits) { return (lanes)bits; }
INLINE lanes lanes_and(lanes a, lanes b) { return a & b; }
INLINE vec vec_load_masked(const real *p, lanes m) { return MM(maskz_loadu)(m, p); }
INLINE void vec_store_masked(real *p, lanes m, vec v) { MM(mask_storeu)(p, m, v); }
INLINE vec vec_select(lanes m, vec inside, vec outside) { return MM(mask_blend)(m, outside, inside); }

INLINE vec vec_swap_pairs(vec v) { return MM(shuffle)(v, v, IS_DOUBLE ? 0x55 : 0xb1); }
INLINE vec vec_held(vec v) {
    __asm__("" : "+v"(v));
    return v;
}

/* Lane i of the result is lane from[i] of a followed by b. */
INLINE vec shuffle(vec a, vec b, lane_indices from) { return MM(permutex2var)(a, (__m512i)from, b); }

INLINE void vec_unzip(vec v[2]) {
    const vec re = shuffle(v[0], v[1], 2 * LANE_NUMBERS);
    v[1] = shuffle(v[0], v[1], 2 * LANE_NUMBERS + 1);
    v[0] = re;
}

INLINE void vec_zip(vec v[2]) {
    const lane_indices from = (LANE_NUMBERS >> 1) + (LANE_NUMBERS & 1) * LANES;
    const vec low = shuffle(v[0], v[1], from);
    v[1] = shuffle(v[0], v[1], from + LANES / 2);
    v[0] = low;
}

#if IS_DOUBLE
INLINE vec vec_load_groups(const real *p, int64_t stride) { return (void)stride, vec_load(p); }
INLINE void vec_store_groups(real *p, int64_t stride, vec v) { (void)stride, vec_store(p, v); }

INLINE void vec_transpose(vec v[GROUP]) {
    vec t[GROUP];
    UNROLLED_FOR (int i = 0; i < 8; i += 2) {
        t[i] = _mm512_unpacklo_pd(v[i], v[i + 1]);
        t[i + 1] = _mm512_unpackhi_pd(v[i], v[i + 1]);
    }
    UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec even_top = _mm512_shuffle_f64x2(t[i], t[i + 2], 0x88);
        const vec odd_top = _mm512_shuffle_f64x2(t[i], t[i + 2], 0xdd);
        const vec even_bottom = _mm512_shuffle_f64x2(t[i + 4], t[i + 6], 0x88);
        const vec odd_bottom = _mm512_shuffle_f64x2(t[i + 4], t[i + 6], 0xdd);
        v[i] = _mm512_shuffle_f64x2(even_top, even_bottom, 0x88);
        v[i + 2] = _mm512_shuffle_f64x2(odd_top, odd_bottom, 0x88);
        v[i + 4] = _mm512_shuffle_f64x2(even_top, even_bottom, 0xdd);
        v[i + 6] = _mm512_shuffle_f64x2(odd_top, odd_bottom, 0xdd);
    }
}
#else
INLINE vec vec_load_groups(const real *p, int64_t stride) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(p)), _mm256_loadu_ps(p + stride), 1);
}

INLINE void vec_store_groups(real *p, int64_t stride, vec v) {
    _mm256_storeu_ps(p, _mm512_castps512_ps256(v));
    _mm256_storeu_ps(p + stride, _mm512_extractf32x8_ps(v, 1));
}

INLINE void vec_transpose(vec v[GROUP]) {
    vec t[GROUP]; /* 4 x 4 transposes first, then the off-diagonal quarters change places */
    UNROLLED_FOR (int i = 0; i < 8; i += 4) {
        const vec low01 = _mm512_unpacklo_ps(v[i], v[i + 1]), low23 = _mm512_unpacklo_ps(v[i + 2], v[i + 3]);
        const vec high01 = _mm512_unpackhi_ps(v[i], v[i + 1]), high23 = _mm512_unpackhi_ps(v[i + 2], v[i + 3]);
        t[i] = _mm512_shuffle_ps(low01, low23, 0x44);
        t[i + 1] = _mm512_shuffle_ps(low01, low23, 0xee);
        t[i + 2] = _mm512_shuffle_ps(high01, high23, 0x44);
        t[i + 3] = _mm512_shuffle_ps(high01, high23, 0xee);
    }
    const lane_indices from = LANE_NUMBERS + (LANE_NUMBERS & 4) * 3;
    UNROLLED_FOR (int i = 0; i < 4; i++) {
        v[i] = shuffle(t[i], t[i + 4], from);
        v[i + 4] = shuffle(t[i], t[i + 4], from + 4);
    }
}
#endif
