/* The textbook loops, which need no workspace: slow, but they finish when memory has run out. */
#pragma once

#include "base/view.h"

int TYPED(unblocked_potrf)(const view *a);
/* Returns the rank. */
int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance);
void TYPED(unblocked_potrs)(const view *l, scalar *x);
/* The diagonal has no zero. */
int TYPED(unblocked_potri)(const view *l);
