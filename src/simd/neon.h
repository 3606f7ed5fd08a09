/* AArch64 NEON. See simd.h. */
#pragma once

#include "base/scalar.h"

#include <arm_neon.h>

#if IS_DOUBLE
#define NEON(name) name##_f64
typedef float64x2_t half;
#else
#define NEON(name) name##_f32
typedef float32x4_t half;
#endif

enum { REGISTERS = 16 };

INLINE half half_fma(half a, half b, half c) { return NEON(vfmaq)(c, a, b); }
INLINE half half_fnma(half a, half b, half c) { return NEON(vfmsq)(c, a, b); }
INLINE half half_sqrt(half a) { return NEON(vsqrtq)(a); }

#include "simd/halves.h"
