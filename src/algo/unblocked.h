/* The textbook loops, which need no workspace: the quickest for a handful of rows, and
 * libtchol_lapack's way to finish when memory has run out. */
#pragma once

#include "base/view.h"

int TYPED(unblocked_potrf)(const view *a) SHARED(TYPED(unblocked_potrf));
/* Returns the rank. */
int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance) SHARED(TYPED(unblocked_pstrf));
void TYPED(unblocked_potrs)(const view *l, scalar *x) SHARED(TYPED(unblocked_potrs));
/* The diagonal has no zero. */
int TYPED(unblocked_potri)(const view *l) SHARED(TYPED(unblocked_potri));
