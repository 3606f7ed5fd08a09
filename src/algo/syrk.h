/* The lower triangle of C -= A A'. */
#pragma once

#include "grid/cholesky.h"
#include "tile/panel.h"
#include "tile/tuning.h"

typedef struct {
    int64_t bytes;
    bool on_grid;
    int threads;
    split cuts;
    tiling depths;
    cholesky_pattern pattern;
    panel panel;
    /* Set by the run. */
    storage c;
    view a;
    char *grid_memory;
} syrk_plan;

void TYPED(syrk_plan)(call *c, syrk_plan *p, const view *target, const view *a);
void TYPED(syrk_run)(call *c, syrk_plan *p, const view *target, const view *a, char *memory);
