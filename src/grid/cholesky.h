/* The triangular grid. PE (i, j), i >= j, owns tile (i, j). In step k:
 *
 *   PE                   receives        does    sends
 *   (k, k)                               potrf   its tile down column k
 *   (i, k), i > k        column          trsm    its tile along row i
 *   (i, i), i > k        row             syrk    the row's message on, down column i
 *   (i, j), i > j > k    row, column     gemm
 *
 * A lane is a row of PEs, or every so many of its columns. */
#pragma once

#include "grid/pattern.h"

typedef struct {
    pattern pattern;  /* of which the caller sets `window` and `parts` */
    int32_t tiles;    /* on a side */
    int32_t factored; /* columns of tiles, from the first */
    int32_t lead;    /* steps before those, whose messages are packed from another matrix. Column k is step lead + k. */
    int32_t reach;   /* tiles more than this far below the diagonal do not exist */
    int32_t classes; /* lanes in a row */
    int32_t depth;   /* steps that a tile takes in one visit, */
    int32_t deep_steps; /* for about this many, from the first; later ones go one by one */
    /* On ranks, each has a share of every tile. So that the shares are large, a PE has several tiles each way. */
    bool on_ranks;
    int32_t row_group, column_group;
    /* Rows and columns that are at work at once. Later ones take over their lanes, signals and messages. */
    int32_t live_rows, live_columns;
} cholesky_pattern;

/* Completes a pattern. Of the counts, any that is 0 becomes 1, and a reach of 0 is the whole triangle. */
void cholesky_pattern_finish(cholesky_pattern *p) SHARED(cholesky_pattern_finish);
