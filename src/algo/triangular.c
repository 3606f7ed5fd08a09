/* trtrs and trtri. Unlike a factor's, the diagonal of any triangular matrix may be complex, zero or extreme. */
#include "algo/algo.h"

#include "algo/sweep.h"
#include "algo/unblocked.h"

/* Returns 0, or the index from 1 of the first zero. It narrows the diagonal's kind to what it finds, and says whether
 * an entry is so small or large that its inverse is out of range. */
static int examine_diagonal(storage *t, bool *is_extreme) {
    *is_extreme = false;
    if (t->diagonal == UNIT_DIAGONAL) return 0;
    const scalar *diagonal = t->matrix.data;
    bool is_complex = false;
    for (int64_t j = 0; j < order_of(t); j++, diagonal += t->matrix.ld + 1) {
        const real re = (real)fabs(real_part(*diagonal)), im = (real)fabs(imaginary_part(*diagonal));
        const real size = isgreater(im, re) ? im : re;
        if (UNLIKELY(bits_of(size) - bits_of(REAL_MIN) > bits_of((real)0.25 / REAL_MIN) - bits_of(REAL_MIN))) {
            if (re == 0 && im == 0) return (int)j + 1;
            *is_extreme |= isfinite(size);
        }
        is_complex |= im != 0;
    }
    if (!is_complex) t->diagonal = REAL_DIAGONAL;
    return 0;
}

int TYPED(trtrs)(call *c, storage *t, bool backward, const view *b) {
    bool is_extreme;
    const int zero = examine_diagonal(t, &is_extreme);
    if (zero) return zero;
    const sweep_kind kind = backward ? SWEEP_BACKWARD : SWEEP_FORWARD;
    if (is_extreme || is_tiny_dense_solve(c, b->rows, b->cols)) return TYPED(unblocked_solve)(t, b, kind);
    return t->diagonal == REAL_DIAGONAL ? TYPED(trsm)(c, &t->matrix, b, kind) : TYPED(solve)(c, t, b, kind);
}

int TYPED(trtri)(call *c, storage *t) {
    bool is_extreme;
    const int zero = examine_diagonal(t, &is_extreme);
    if (zero) return zero;
    return is_extreme ? TYPED(unblocked_trtri)(t) : TYPED(invert)(c, t, false);
}
