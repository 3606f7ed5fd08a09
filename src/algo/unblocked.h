/* The textbook loops, which need no workspace: the quickest for a handful of rows, and
 * libtchol_lapack's way to finish when memory has run out. */
#pragma once

#include "base/view.h"

/* pstrf's rules, as LAPACK has them. Of equals the first wins, and after the first step any number beats a NaN. */
INLINE bool is_better_pivot(real candidate, real best, bool skips_nan) {
    return candidate > best || (skips_nan && isnan(best) && !isnan(candidate));
}

/* The first pivot is taken whatever the tolerance, and sets that if it is negative. */
INLINE bool pstrf_stops(int64_t step, real pivot, int64_t n, real *tolerance) {
    if (step == 0 && *tolerance < 0) *tolerance = (real)n * (REAL_EPSILON / 2) * pivot;
    return !is_good_pivot(pivot) || (step > 0 && pivot <= *tolerance);
}

int TYPED(unblocked_potrf)(const view *a) SHARED(TYPED(unblocked_potrf));
/* Returns the rank. */
int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance) SHARED(TYPED(unblocked_pstrf));
void TYPED(unblocked_potrs)(const view *l, scalar *x) SHARED(TYPED(unblocked_potrs));
/* The diagonal has no zero. */
int TYPED(unblocked_potri)(const view *l) SHARED(TYPED(unblocked_potri));
