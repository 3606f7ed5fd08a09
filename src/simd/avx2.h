/* AVX2 with FMA. See simd.h. */
#pragma once

#include "base/scalar.h"

#include <immintrin.h>

#if IS_DOUBLE
#define MM(name) _mm256_##name##_pd
typedef __m256d vec;
#else
#define MM(name) _mm256_##name##_ps
typedef __m256 vec;
#endif
typedef __m256i lanes;
typedef int32_t words __attribute__((vector_size(32)));
#define WORD_NUMBERS ((words){0, 1, 2, 3, 4, 5, 6, 7})

enum { LANES = 32 / sizeof(real), REGISTERS = 16, GROUP = 4, LANE_WORDS = sizeof(real) / 4 };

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
INLINE vec vec_and(vec a, vec b) { return MM(and)(a, b); }
INLINE vec vec_max(vec a, vec b) { return MM(max)(a, b); }
INLINE vec vec_min(vec a, vec b) { return MM(min)(a, b); }
INLINE real vec_largest(vec v) {
    UNROLLED_FOR (int flip = 4; flip >= LANE_WORDS; flip /= 2)
        v = vec_max(v, (vec)_mm256_permutevar8x32_ps((__m256)v, (__m256i)(WORD_NUMBERS ^ flip)));
    return v[0];
}
INLINE int vec_find(vec v, real x) {
    return __builtin_ctz((unsigned)MM(movemask)(MM(cmp)(v, vec_splat(x), _CMP_EQ_OQ)) | 1U << LANES);
}
INLINE real vec_first(vec v) { return v[0]; }
INLINE vec vec_lane(vec v, int i) {
    return (vec)_mm256_permutevar8x32_ps((__m256)v, (__m256i)((WORD_NUMBERS & (LANE_WORDS - 1)) + i * LANE_WORDS));
}

INLINE lanes lanes_below(int64_t end) {
    static const _Alignas(64) int32_t ones_then_zeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    const int32_t words_set = (int32_t)clamp(end, 0, LANES) * LANE_WORDS;
    if (__builtin_constant_p(words_set)) return (lanes)(WORD_NUMBERS < words_set);
    return _mm256_loadu_si256((const lanes *)(ones_then_zeros + 8 - words_set));
}
INLINE lanes lanes_between(int64_t low, int64_t high) { return ~lanes_below(low) & lanes_below(high); }
INLINE lanes lanes_of_bits(unsigned bits) { return (lanes)(((1 << WORD_NUMBERS / LANE_WORDS) & (int32_t)bits) != 0); }
INLINE lanes lanes_and(lanes a, lanes b) { return a & b; }
INLINE vec vec_load_masked(const real *p, lanes m) { return MM(maskload)(p, m); }

/* `bits` has one for each lane of the half. */
INLINE void store_half(real *p, int bits, __m128 v) {
    if (bits == (1 << LANES / 2) - 1) {
        _mm_storeu_ps((float *)p, v);
        return;
    }
    UNROLLED_FOR (int lane = 0; lane < LANES / 2; lane++)
        if (bits >> lane & 1) p[lane] = ((real __attribute__((vector_size(16))))v)[lane];
}

/* Up to Zen 3, the instruction for this is microcode, and far slower than branches that repeat. */
INLINE void vec_store_masked(real *p, lanes m, vec v) {
    const int bits = MM(movemask)((vec)m);
    store_half(p, bits & ((1 << LANES / 2) - 1), _mm256_castps256_ps128((__m256)v));
    if (bits >> LANES / 2) store_half(p + LANES / 2, bits >> LANES / 2, _mm256_extractf128_ps((__m256)v, 1));
}

INLINE vec vec_select(lanes m, vec inside, vec outside) { return MM(blendv)(outside, inside, (vec)m); }
INLINE vec vec_swap_pairs(vec v) { return MM(shuffle)(v, v, IS_DOUBLE ? 0x5 : 0xb1); }
INLINE vec vec_held(vec v) {
    __asm__("" : "+x"(v));
    return v;
}

/* Exchanges the two middle quarters, which mends the order after a shuffle within halves. */
INLINE vec swap_middle(vec v) { return (vec)_mm256_permute4x64_pd((__m256d)v, 0xd8); }

INLINE void vec_unzip(vec v[2]) {
    const vec re = MM(shuffle)(v[0], v[1], IS_DOUBLE ? 0x0 : 0x88);
    v[1] = swap_middle(MM(shuffle)(v[0], v[1], IS_DOUBLE ? 0xf : 0xdd));
    v[0] = swap_middle(re);
}

INLINE void vec_zip(vec v[2]) {
    const vec re = swap_middle(v[0]), im = swap_middle(v[1]);
    v[0] = MM(unpacklo)(re, im);
    v[1] = MM(unpackhi)(re, im);
}

#if IS_DOUBLE
INLINE vec vec_load_groups(const real *p, int64_t stride) { return (void)stride, vec_load(p); }
INLINE void vec_store_groups(real *p, int64_t stride, vec v) { (void)stride, vec_store(p, v); }
#else
INLINE vec vec_load_groups(const real *p, int64_t stride) { return _mm256_loadu2_m128(p + stride, p); }
INLINE void vec_store_groups(real *p, int64_t stride, vec v) { _mm256_storeu2_m128(p + stride, p, v); }
#endif

INLINE void vec_transpose(vec v[GROUP]) {
    const vec low01 = MM(unpacklo)(v[0], v[1]), low23 = MM(unpacklo)(v[2], v[3]);
    const vec high01 = MM(unpackhi)(v[0], v[1]), high23 = MM(unpackhi)(v[2], v[3]);
#if IS_DOUBLE
    v[0] = _mm256_permute2f128_pd(low01, low23, 0x20);
    v[1] = _mm256_permute2f128_pd(high01, high23, 0x20);
    v[2] = _mm256_permute2f128_pd(low01, low23, 0x31);
    v[3] = _mm256_permute2f128_pd(high01, high23, 0x31);
#else
    v[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    v[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    v[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    v[3] = _mm256_shuffle_ps(high01, high23, 0xee);
#endif
}

#define SUMS_BY_HALVES

/* With half the shuffles of a transpose, and none across halves. */
INLINE vec vec_sum_each(vec v[GROUP]) {
    const vec first = MM(unpacklo)(v[0], v[1]) + MM(unpackhi)(v[0], v[1]);
    const vec second = MM(unpacklo)(v[2], v[3]) + MM(unpackhi)(v[2], v[3]);
#if IS_DOUBLE
    return _mm256_set_m128d(_mm256_castpd256_pd128(second) + _mm256_extractf128_pd(second, 1),
                            _mm256_castpd256_pd128(first) + _mm256_extractf128_pd(first, 1));
#else
    const vec both = MM(shuffle)(first, second, 0x44) + MM(shuffle)(first, second, 0xee);
    return _mm256_zextps128_ps256(_mm256_castps256_ps128(both) + _mm256_extractf128_ps(both, 1));
#endif
}

#if IS_DOUBLE /* moving halves to and from memory spares the shuffles across them, which are the slow ones */
#define TRANSPOSES_BY_HALVES

INLINE void vec_load_transposed(vec v[GROUP], const real *p, int64_t ld) {
    UNROLLED_FOR (int i = 0; i < GROUP; i += 2) {
        const vec even = _mm256_loadu2_m128d(p + 2 * ld + i, p + i);
        const vec odd = _mm256_loadu2_m128d(p + 3 * ld + i, p + ld + i);
        v[i] = _mm256_unpacklo_pd(even, odd);
        v[i + 1] = _mm256_unpackhi_pd(even, odd);
    }
}

INLINE void vec_store_transposed(real *p, int64_t ld, const vec v[GROUP]) {
    UNROLLED_FOR (int i = 0; i < GROUP; i += 2) {
        _mm256_storeu2_m128d(p + 2 * ld + i, p + i, _mm256_unpacklo_pd(v[i], v[i + 1]));
        _mm256_storeu2_m128d(p + 3 * ld + i, p + ld + i, _mm256_unpackhi_pd(v[i], v[i + 1]));
    }
}
#endif
