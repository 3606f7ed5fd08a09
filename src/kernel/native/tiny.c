/* potrf for a matrix so small that filling vectors costs more than it saves.
 *
 * The matrix is the bottom right corner of a TINY x TINY one, so one unrolled body serves every
 * order: it skips the first columns. */
#include "kernel/native/native.h"

#include <math.h>

#ifndef __clang__ /* GCC cannot tell that the three loops skip the same columns */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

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
INLINE number subtract_product(number c, number a, number b) {
    c.part[RE] = fnma(a.part[RE], b.part[RE], c.part[RE]);
    if (IS_COMPLEX) {
        c.part[RE] = fnma(a.part[IM], b.part[IM], c.part[RE]);
        c.part[IM] = fnma(-a.part[RE], b.part[IM], fnma(a.part[IM], b.part[RE], c.part[IM]));
    }
    return c;
}

INLINE number scale(number a, real factor) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) a.part[p] *= factor;
    return a;
}

bool NATIVE(_potrf_tiny)(const view *a) {
    const int64_t first = TINY - a->rows, down = PARTS * (a->transposed ? a->ld : 1), along = PARTS * (a->ld + 1);
    number x[TINY][TINY]; /* x[j][i] is entry (i, j) */
    real *diagonal = (real *)a->data;
    UNROLLED_FOR (int j = 0; j < TINY; j++) {
        if (j < first) continue;
        const real *from = diagonal;
        UNROLLED_FOR (int i = j; i < TINY; i++, from = opaque(from + down))
            UNROLLED_FOR (int p = 0; p < PARTS; p++) x[j][i].part[p] = from[p];
        diagonal += along;
    }
    UNROLLED_FOR (int k = 0; k < TINY; k++) { /* as L D L', which keeps square roots off the chain of pivots */
        if (k < first) continue;
        const real pivot = x[k][k].part[RE];
        if (UNLIKELY(!is_normal_pivot(pivot) || pivot > 1 / REAL_MIN)) return false;
        const real inverse = 1 / pivot;
        UNROLLED_FOR (int j = k + 1; j < TINY; j++) {
            const number ratio = scale(x[k][j], inverse);
            UNROLLED_FOR (int i = j; i < TINY; i++) x[j][i] = subtract_product(x[j][i], x[k][i], ratio);
        }
    }
    diagonal = (real *)a->data;
    UNROLLED_FOR (int j = 0; j < TINY; j++) {
        if (j < first) continue;
        const real root = _Generic(root, float : sqrtf, double : sqrt)(x[j][j].part[RE]), inverse = 1 / root;
        real *to = diagonal;
        to[IM] = 0;
        to[RE] = root;
        UNROLLED_FOR (int i = j + 1; i < TINY; i++) {
            to = opaque(to + down);
            UNROLLED_FOR (int p = 0; p < PARTS; p++) to[p] = x[j][i].part[p] * inverse;
        }
        diagonal += along;
    }
    return true;
}
