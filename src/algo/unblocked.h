/* The textbook loops, which need no workspace: the quickest for a handful of rows, and
 * libtchol_lapack's way to finish when memory has run out. */
#pragma once

#include "base/storage.h"
#include "grid/sweep.h"

/* pstrf's rules, as LAPACK has them. Of equals the first wins, and after the first step any number beats a NaN. */
INLINE bool is_better_pivot(real candidate, real best, bool skips_nan) {
    return candidate > best || (skips_nan && isnan(best) && !isnan(candidate));
}

/* The first pivot is taken whatever the tolerance, and sets that if it is negative. */
INLINE bool pstrf_stops(int64_t step, real pivot, int64_t n, real *tolerance) {
    if (step == 0 && *tolerance < 0) *tolerance = (real)n * (REAL_EPSILON / 2) * pivot;
    return !is_good_pivot(pivot) || (step > 0 && pivot <= *tolerance);
}

int TYPED(unblocked_potrf)(const storage *a) SHARED(TYPED(unblocked_potrf));
/* Returns the rank. */
int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance) SHARED(TYPED(unblocked_pstrf));
/* These return 0. The diagonal has no zero. */
int TYPED(unblocked_solve)(const storage *l, const view *b, sweep_kind kind) SHARED(TYPED(unblocked_solve));
int TYPED(unblocked_trtri)(const storage *t) SHARED(TYPED(unblocked_trtri));
int TYPED(unblocked_potri)(const storage *l) SHARED(TYPED(unblocked_potri));
/* With 2 n scalars of `work`, and a norm that is positive and finite. */
int TYPED(unblocked_pocon)(const view *l, real norm, real *rcond, scalar *work) SHARED(TYPED(unblocked_pocon));
