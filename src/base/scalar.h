/* The scalar type. A file that includes this is compiled four times, with -DPRECISION_s, _d, _c
 * and _z. It is written for the complex Hermitian case; the real one follows. */
#pragma once

#include "base/common.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#if defined(PRECISION_s)
#define PRECISION s
#elif defined(PRECISION_d)
#define PRECISION d
#elif defined(PRECISION_c)
#define PRECISION c
#elif defined(PRECISION_z)
#define PRECISION z
#else
#error "compile with -DPRECISION_s, _d, _c or _z"
#endif

#if defined(PRECISION_d) || defined(PRECISION_z)
#define IS_DOUBLE 1
#define REAL_TYPE double
#define REAL_BITS uint64_t
#define REAL_DIGITS DBL_MANT_DIG
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_EPSILON DBL_EPSILON
#else
#define IS_DOUBLE 0
#define REAL_TYPE float
#define REAL_BITS uint32_t
#define REAL_DIGITS FLT_MANT_DIG
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_EPSILON FLT_EPSILON
#endif
typedef REAL_TYPE real;

#if defined(PRECISION_c) || defined(PRECISION_z)
#define IS_COMPLEX 1
typedef REAL_TYPE _Complex scalar;
#else
#define IS_COMPLEX 0
typedef real scalar;
#endif

enum { PARTS = 1 + IS_COMPLEX }; /* reals in a scalar */

#define TYPED(name) JOIN(PRECISION, _##name)             /* potrf becomes d_potrf */
#define PUBLIC(name) JOIN(JOIN(tchol_, PRECISION), name) /* potrf becomes tchol_dpotrf */

INLINE real real_part(scalar x) { return (real)x; }

INLINE real imaginary_part(scalar x) { return IS_COMPLEX ? ((const real *)&x)[PARTS - 1] : 0; }
INLINE real square_root(real x) { return _Generic(x, float : sqrtf, double : sqrt)(x); }
INLINE real squared_magnitude(scalar x) {
    return IS_COMPLEX ? real_part(x) * real_part(x) + imaginary_part(x) * imaginary_part(x)
                      : real_part(x) * real_part(x);
}

INLINE scalar conj_if(bool yes, scalar x) {
#if IS_COMPLEX
    return yes ? _Generic(x, float _Complex : conjf, double _Complex : conj)(x) : x;
#else
    return (void)yes, x;
#endif
}

/* 1 / x, by Smith's rule, so that no square overflows. */
INLINE scalar reciprocal(scalar x) {
    const real re = real_part(x), im = imaginary_part(x);
    if (im == 0) return 1 / re;
    const bool is_flat = fabs(re) >= fabs(im);
    const real ratio = is_flat ? im / re : re / im,
               scale = (real)0.5 / (is_flat ? re / 2 + im / 2 * ratio : im / 2 + re / 2 * ratio);
    scalar inverse = is_flat ? scale : ratio * scale;
    ((real *)&inverse)[PARTS - 1] = is_flat ? -ratio * scale : -scale;
    return inverse;
}

INLINE void swap_scalars(scalar *x, scalar *y, bool conjugate) {
    const scalar kept = *x;
    *x = conj_if(conjugate, *y);
    *y = conj_if(conjugate, kept);
}

INLINE REAL_BITS bits_of(real x) {
    const union {
        real value;
        REAL_BITS bits;
    } same = {x};
    return same.bits;
}

INLINE real real_of_bits(REAL_BITS bits) {
    const union {
        REAL_BITS bits;
        real value;
    } same = {bits};
    return same.value;
}

/* The power of two at or below a positive, normal x. */
INLINE real without_fraction(real x) { return real_of_bits(bits_of(x) & bits_of(INFINITY)); }

/* False for zero, negative, infinite and NaN. */
INLINE bool is_good_pivot(real pivot) { return pivot > 0 && pivot <= REAL_MAX; }

/* Good and not subnormal, in one comparison. */
INLINE bool is_normal_pivot(real pivot) {
    return bits_of(pivot) - bits_of(REAL_MIN) <= bits_of(REAL_MAX) - bits_of(REAL_MIN);
}
