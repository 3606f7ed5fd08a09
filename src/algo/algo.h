/* The algorithms, on the lower triangle of a view. Their arguments are already checked, and they
 * return what their public routines do. */
#pragma once

#include "base/call.h"
#include "base/view.h"

/* A = L L', in place. */
int TYPED(potrf)(call *c, const view *a);
/* Its two forms, for n > 0. With TCHOL_DEVICE_AUTO the second may decline, having written nothing. */
int TYPED(cpu_potrf)(call *c, const view *a) SHARED(TYPED(cpu_potrf));
int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined);
/* Gets cpu_potrf's workspace ahead of time, after which it cannot fail. */
bool TYPED(reserve_potrf)(call *c, const view *a) SHARED(TYPED(reserve_potrf));

/* The same into l, whose other triangle is zeroed; and for A + *added I. */
int TYPED(potrf_copy)(call *c, const view *a, const view *l);
int TYPED(potrf_jitter)(call *c, const view *a, const view *l, real limit, real *added);
/* P' A P = L L', in place, with complete pivoting. */
int TYPED(pstrf)(call *c, const view *a, int *pivots, int *rank, real tolerance);
/* L := inv(L L') */
int TYPED(potri)(call *c, const view *l);
int TYPED(pocon)(call *c, const view *l, real norm, real *rcond);
int TYPED(logdet)(const view *l, real *logdet);

/* B := inv(L) B, inv(L') B, or the one and then the other. */
typedef enum { FORWARD = 1, BACKWARD, BOTH_WAYS } sweeps;
int TYPED(solve)(call *c, const view *l, const view *b, sweeps which) SHARED(TYPED(solve));
/* B := L B */
int TYPED(correlate)(call *c, const view *l, const view *b);
/* R -= A X, for a Hermitian A. X and R are column-major. */
int TYPED(subtract_product)(call *c, const view *a, const view *x, const view *r);
/* Gets the workspace of the three above ahead of time, after which they cannot fail. */
bool TYPED(reserve_sweep)(call *c, const view *l, const view *b) SHARED(TYPED(reserve_sweep));

/* A := A inv(L'), which is A^T := inv(conj(L)) A^T. */
INLINE int TYPED(divide)(call *c, const view *a, const view *l) {
    const view factor = conjugate(l), columns = transpose(a);
    return TYPED(solve)(c, &factor, &columns, FORWARD);
}

INLINE bool TYPED(reserve_divide)(call *c, const view *a, const view *l) {
    const view columns = transpose(a);
    return TYPED(reserve_sweep)(c, l, &columns);
}

/* A = L L', then B := inv(A) B. */
int TYPED(posv)(call *c, const view *a, const view *b);
/* X = inv(A) B, from a factor in single precision if that converges. For d and z only. */
int TYPED(mixed_posv)(call *c, const view *a, const view *b, const view *x, int *iterations);
/* Its single-precision half, for callers that cannot name that precision's views. B is n x k, compact. */
typedef int single_factor(call *c, void *a, int64_t n, int64_t ld, bool transposed);
typedef int single_solve(call *c, void *l, int64_t n, int64_t ld, bool transposed, void *b, int64_t k);
single_factor s_factor_single, c_factor_single;
single_solve s_solve_single, c_solve_single;

/* L := the factor of L L' + sign X X' */
int TYPED(modify)(call *c, const view *l, const view *x, real sign);
/* The last k rows of l are new rows of A. */
int TYPED(append)(call *c, const view *l, int64_t k);
int TYPED(remove)(call *c, const view *l, int64_t first, int64_t k);

typedef struct {
    view first;
    int64_t stride;
} batch;

int TYPED(potrf_batch)(call *c, const batch *a, int64_t count, int *info);
int TYPED(potrs_batch)(call *c, const batch *l, const batch *b, int64_t count);

/* C -= A B' on threads; if B is NULL, the lower triangle of C -= A A'. The caller has got a workspace of
 * `in_use` bytes, which are its own, and rank_update_bytes more. */
void TYPED(rank_update)(call *c, const view *target, const view *a, const view *b, int64_t in_use)
    SHARED(TYPED(rank_update));
int64_t TYPED(rank_update_bytes)(call *c, int64_t ld, int64_t rows, int64_t depth) SHARED(TYPED(rank_update_bytes));
