/* A = L L', in place, on the CPU.
 *
 * Here and in the headers beside this one, an operation works on the lower triangle of a view, with arguments that are
 * already checked. Its plan depends on sizes alone, and its run cannot fail for want of memory. */
#pragma once

#include "grid/cholesky.h"
#include "tile/panel.h"
#include "tile/tuning.h"

/* The factorization in general: in any storage, and with another start, stop or sign. */
typedef struct {
    storage a;
    view x;           /* it starts from A + X X' */
    int64_t stop;     /* it factors this many columns, and leaves their Schur complement */
    int64_t positive; /* pivots after this many are negative: A = L S L' */
} factorization;

INLINE void set_factorization(factorization *f, const storage *a) {
    f->a = *a;
    f->x = (view){0};
    f->stop = f->positive = order_of(a);
}

INLINE void set_dense_factorization(factorization *f, const view *a) {
    const storage dense = dense_storage(a);
    set_factorization(f, &dense);
}

typedef enum {
    AS_ONE_PE,  /* with nothing to schedule */
    AS_A_BAND,  /* likewise, along a band that is too narrow for tiles */
    ROW_BY_ROW, /* two tiles a side, on one thread */
    ON_THE_GRID
} potrf_schedule;

typedef struct {
    int64_t bytes;
    const kernels *set;
    potrf_schedule schedule; /* the first two need little of the rest */
    int threads;
    int64_t spare_bytes; /* for each member */
    split cuts;
    tiling x_tiles; /* of X's columns, which are the first steps */
    cholesky_pattern pattern;
    panel panel;
    bool has_allowances;
    /* Set by the run. */
    const factorization *job;
    real *allowances; /* of each row, for cheap products */
    char *spares, *grid_memory;
} potrf_plan;

void TYPED(factorization_plan)(call *c, potrf_plan *p, const factorization *f);
/* Returns 0, or the index from 1 of the first bad pivot. It may conjugate f, which changes no result. */
int TYPED(factorization_run)(call *c, potrf_plan *p, factorization *f, char *memory);
/* Plans, and runs in a workspace of its own. This and its like may also return TCHOL_ERR_MEMORY. */
int TYPED(factorize)(call *c, factorization *f);

/* The same three for plain potrf on a dense matrix. */
void TYPED(potrf_plan)(call *c, potrf_plan *p, const view *a) SHARED(TYPED(potrf_plan));
int TYPED(potrf_run)(call *c, potrf_plan *p, const view *a, char *memory) SHARED(TYPED(potrf_run));
int TYPED(potrf)(call *c, const view *a);

/* For a packed matrix that takes less time than a plan. False, with nothing written, if it is larger or unusual. */
bool TYPED(try_tiny_pptrf)(call *c, const storage *a);

/* For those: the tiles' PEs, in potrf.c, and a band without tiles, in pbtrf.c. */
int64_t TYPED(potrf_lay_out)(const call *c, potrf_plan *p, arena memory);
int64_t TYPED(potrf_on_tiles)(call *c, potrf_plan *p, char *memory);
void TYPED(pbtrf_plan)(potrf_plan *p, const storage *a);
int64_t TYPED(pbtrf_run)(const potrf_plan *p, const storage *a, char *memory);
