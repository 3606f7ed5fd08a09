/* Vectors of `real`, for the instruction set that -DISA_<name> picks. Each header supplies:
 *
 *   LANES, REGISTERS    the reals in a vec; the vecs that fit in registers
 *   GROUP               the order of the transposes: LANES, or half of it
 *   vec_splat, _load, _store, _add, _sub, _mul, _div, _sqrt      (no alignment is needed)
 *   vec_fma, vec_fnma   c + a b, c - a b
 *   vec_and             of the bits
 *   vec_max, vec_min    the larger, the smaller; the second if the first is NaN
 *   vec_largest         of the lanes, none of which is NaN
 *   vec_find            the first lane that equals a number, or LANES
 *   vec_lane            one lane, copied to all
 *   vec_first           lane 0
 *   lanes_between       a mask of the lanes in [low, high); either end may lie outside the vec
 *   lanes_of_bits, lanes_and
 *   vec_load_masked     zero outside the mask, where memory is not touched
 *   vec_store_masked, vec_select
 *   vec_swap_pairs      exchanges lanes 0 and 1, 2 and 3, and so on
 *   vec_held            the same vec, in a register: a compiler would rather load it again for each use
 *   vec_unzip, vec_zip  two vecs of (re, im) pairs to a vec of re and one of im, and back
 *   vec_load_groups     group g of GROUP lanes from p + g stride; vec_store_groups likewise
 *   vec_transpose       GROUP vecs as GROUP x GROUP matrices, one in each group */
#pragma once

#include "base/scalar.h"

#if defined(ISA_avx512)
#define ISA avx512
#define ISA_ID TCHOL_KERNELS_AVX512
#include "simd/avx512.h"
#elif defined(ISA_avx2)
#define ISA avx2
#define ISA_ID TCHOL_KERNELS_AVX2
#include "simd/avx2.h"
#elif defined(ISA_neon)
#define ISA neon
#define ISA_ID TCHOL_KERNELS_NEON
#include "simd/neon.h"
#elif defined(ISA_portable)
#define ISA portable
#define ISA_ID TCHOL_KERNELS_PORTABLE
#include "simd/portable.h"
#else
#error "compile with -DISA_avx512, _avx2, _neon or _portable"
#endif

/* Is a masked move as fast as a plain one? On Zen 1 to 3, AVX2's masked store takes 10 to 40 cycles. */
#if defined(ISA_avx512)
#define CHEAP_MASKS 1
#else
#define CHEAP_MASKS 0
#endif

INLINE vec vec_zero(void) { return vec_splat(0); }

#if !defined(TRANSPOSES_BY_HALVES)
/* Lane r of v[i] is p[r ld + i]. */
INLINE void vec_load_transposed(vec v[GROUP], const real *p, int64_t ld) {
    UNROLLED_FOR (int i = 0; i < GROUP; i++, p += ld) {
        __asm__ volatile("" : "+r"(p)); /* or the compiler works out every address early, and spills them */
        v[i] = vec_load_groups(p, GROUP * ld);
    }
    vec_transpose(v);
}

INLINE void vec_store_transposed(real *p, int64_t ld, const vec v[GROUP]) {
    vec rows[GROUP];
    UNROLLED_FOR (int i = 0; i < GROUP; i++) rows[i] = v[i];
    vec_transpose(rows);
    UNROLLED_FOR (int i = 0; i < GROUP; i++, p += ld) {
        __asm__ volatile("" : "+r"(p));
        vec_store_groups(p, GROUP * ld, rows[i]);
    }
}
#endif

#if !defined(SUMS_BY_HALVES)
/* Lane q of the result is the sum of the lanes of v[q]. */
INLINE vec vec_sum_each(vec v[GROUP]) {
    vec_transpose(v);
    UNROLLED_FOR (int half = GROUP / 2; half > 0; half /= 2)
        UNROLLED_FOR (int q = 0; q < GROUP / 2; q++)
            if (q < half) v[q] = vec_add(v[q], v[q + half]);
    if (LANES == GROUP) return v[0];
    real twice[2 * LANES];
    vec_store(twice, v[0]);
    vec_store(twice + LANES, vec_zero());
    return vec_add(v[0], vec_load_groups(twice + GROUP, GROUP));
}
#endif
