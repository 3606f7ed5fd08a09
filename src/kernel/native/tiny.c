/* potrf for a matrix so small that filling vectors costs more than it saves: scalars, unrolled for
 * each order. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"

INLINE bool factor(int n, const view *a) {
    const int64_t down = row_step(a), along = a->ld + 1;
    number x[TINY_ORDER][TINY_ORDER]; /* x[j][i] is entry (i, j) */
    scalar *diagonal = a->data;
    UNROLLED_FOR (int j = 0; j < n; j++, diagonal += along) {
        const scalar *from = diagonal;
        UNROLLED_FOR (int i = j; i < n; i++, from = opaque(from + down)) x[j][i] = number_load(from);
    }
    UNROLLED_FOR (int k = 0; k < n; k++) { /* as L D L', which keeps square roots off the chain of pivots */
        const real pivot = x[k][k].part[RE];
        if (UNLIKELY(!is_normal_pivot(pivot) || pivot > 1 / REAL_MIN)) return false;
        if (k < n - 1 && UNLIKELY(is_small_square(pivot))) return false;
        const real inverse = 1 / pivot;
        UNROLLED_FOR (int j = k + 1; j < n; j++) {
            /* The next pivot waits for its ratio, and is exactly zero if its row repeats this one. */
            const number ratio = j == k + 1 ? number_divide(x[k][j], pivot) : number_scale(x[k][j], inverse);
            UNROLLED_FOR (int i = j; i < n; i++) x[j][i] = number_subtract_product(x[j][i], x[k][i], ratio);
        }
    }
    diagonal = opaque(a->data);
    UNROLLED_FOR (int j = 0; j < n; j++, diagonal += along) {
        const real root = square_root(x[j][j].part[RE]), inverse = 1 / root;
        scalar *to = diagonal;
        *to = root;
        UNROLLED_FOR (int i = j + 1; i < n; i++) number_store(to = opaque(to + down), number_scale(x[j][i], inverse));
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
    case 7: return factor(7, a);
    case 8: return factor(8, a);
    case 9: return factor(9, a);
    case 10: return factor(10, a);
#if !IS_COMPLEX
    case 11: return factor(11, a);
    case 12: return factor(12, a);
#endif
    default: return false;
    }
}
