/* The operations that no other is built on, which plan and run in one call. They return what their public routines do.
 */
#pragma once

#include "base/call.h"
#include "base/storage.h"

/* P' A P = L L', in place, with complete pivoting. */
int TYPED(pstrf)(call *c, const view *a, int *pivots, int *rank, real tolerance);
/* L := inv(L L') */
int TYPED(potri)(call *c, const view *l);
int TYPED(potri_stored)(call *c, const storage *l);
/* For those: the same, or L := inv(L) unless `squares`. The diagonal has no zero. */
int TYPED(invert)(call *c, const storage *l, bool squares);
/* T := inv(T), and B := inv(T) B or inv(T') B */
int TYPED(trtri)(call *c, storage *t);
int TYPED(trtrs)(call *c, storage *t, bool backward, const view *b);
int TYPED(pocon)(call *c, const view *l, real norm, real *rcond);
int TYPED(logdet)(const view *l, real *logdet);

/* L := the factor of L L' + sign X X' */
int TYPED(update)(call *c, const view *l, const view *x, real sign);
/* The last k rows of l are new rows of A. */
int TYPED(append)(call *c, const view *l, int64_t k);
int TYPED(delete)(call *c, const view *l, int64_t first, int64_t k);
/* l has the new order. Of the square in X that is on A's diagonal, only one triangle is read. */
int TYPED(insert)(call *c, const view *l, int64_t first, const view *x, bool reads_upper);

typedef struct {
    view first;
    int64_t stride;
} batch;

int TYPED(potrf_batch)(call *c, const batch *a, int64_t count, int *info);
int TYPED(potrs_batch)(call *c, const batch *l, const batch *b, int64_t count);
