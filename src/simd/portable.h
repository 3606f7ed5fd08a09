/* The compiler's own vectors, for any CPU: SSE2 on x86-64. See simd.h. */
#pragma once

#include "base/scalar.h"

typedef real half __attribute__((vector_size(16)));

enum { REGISTERS = 8 };

INLINE half half_fma(half a, half b, half c) { return c + a * b; }
INLINE half half_fnma(half a, half b, half c) { return c - a * b; }
INLINE half half_sqrt(half a) {
    UNROLLED_FOR (size_t i = 0; i < sizeof a / sizeof(real); i++) a[i] = square_root(a[i]);
    return a;
}

#include "simd/halves.h"
