/* A = L L', in place, on the CPU.
 *
 * Here and in the headers beside this one, an operation works on the lower triangle of a view, with arguments that are
 * already checked. Its plan depends on sizes alone, and its run cannot fail for want of memory. */
#pragma once

#include "grid/cholesky.h"
#include "tile/panel.h"
#include "tile/tuning.h"

typedef struct {
    int64_t bytes;
    const kernels *set;
    bool on_grid; /* else it is one PE, with nothing to schedule, and the rest is not set */
    int threads;
    split cuts;
    cholesky_pattern pattern;
    panel panel;
    /* Set by the run. */
    view a;
    real *sizes; /* with pairs, a power of two near each sqrt(a_ii) */
    char *grid_memory;
} potrf_plan;

void TYPED(potrf_plan)(call *c, potrf_plan *p, const view *a) SHARED(TYPED(potrf_plan));
/* Returns 0, or the index from 1 of the first bad pivot. */
int TYPED(potrf_run)(call *c, potrf_plan *p, const view *a, char *memory) SHARED(TYPED(potrf_run));

/* Plans, and runs in a workspace of its own. This and its like may also return TCHOL_ERR_MEMORY. */
int TYPED(potrf)(call *c, const view *a);

/* The size that `pair` wants for a row with that diagonal entry. */
INLINE real row_size(real diagonal) { return is_good_pivot(diagonal) ? without_fraction(square_root(diagonal)) : 1; }
