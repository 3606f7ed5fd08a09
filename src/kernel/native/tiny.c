/* potrf for a matrix so small that filling vectors costs more than it saves: scalars, unrolled for
 * each order. */
#include "kernel/native/native.h"

#include <math.h>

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

INLINE bool factor(int n, const view *a) {
    const int64_t down = PARTS * (a->transposed ? a->ld : 1), along = PARTS * (a->ld + 1);
    number x[TINY][TINY]; /* x[j][i] is entry (i, j) */
    real *diagonal = (real *)a->data;
    UNROLLED_FOR (int j = 0; j < n; j++, diagonal += along) {
        const real *from = diagonal;
        UNROLLED_FOR (int i = j; i < n; i++, from = opaque(from + down))
            UNROLLED_FOR (int p = 0; p < PARTS; p++) x[j][i].part[p] = from[p];
    }
    UNROLLED_FOR (int k = 0; k < n; k++) { /* as L D L', which keeps square roots off the chain of pivots */
        const real pivot = x[k][k].part[RE];
        if (UNLIKELY(!is_normal_pivot(pivot) || pivot > 1 / REAL_MIN)) return false;
        const real inverse = 1 / pivot;
        UNROLLED_FOR (int j = k + 1; j < n; j++) {
            const number ratio = scale(x[k][j], inverse);
            UNROLLED_FOR (int i = j; i < n; i++) x[j][i] = subtract_product(x[j][i], x[k][i], ratio);
        }
    }
    diagonal = opaque(a->data);
    UNROLLED_FOR (int j = 0; j < n; j++, diagonal += along) {
        const real root = _Generic(root, float : sqrtf, double : sqrt)(x[j][j].part[RE]), inverse = 1 / root;
        real *to = diagonal;
        to[IM] = 0;
        to[RE] = root;
        UNROLLED_FOR (int i = j + 1; i < n; i++) {
            to = opaque(to + down);
            UNROLLED_FOR (int p = 0; p < PARTS; p++) to[p] = x[j][i].part[p] * inverse;
        }
    }
    return true;
}

bool NATIVE(_potrf_tiny)(const view *a) {
    switch (a->rows) {
    case 1: return factor(1, a);
    case 2: return factor(2, a);
    case 3: return factor(3, a);
    case 4: return factor(4, a);
    case 5: return factor(5, a);
    case 6: return factor(6, a);
#if !IS_COMPLEX
    case 7: return factor(7, a);
    case 8: return factor(8, a);
    case 9: return factor(9, a);
    case 10: return factor(10, a);
    case 11: return factor(11, a);
    case 12: return factor(12, a);
#endif
    default: return false;
    }
}
