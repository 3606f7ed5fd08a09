/* The triangular grid, inverting. In step k every row makes a message, and then each PE (i, j) with j <= k takes the
 * product of messages i and j:
 *
 *   row      makes its message by   from
 *   k        trtri                  tile (k, k), which also goes to the rows above as a divisor
 *   i < k    trsm                   tile (k, i)
 *   i > k    packing                tile (i, k)
 *
 * Lanes are as in cholesky.h, with one more for the diagonal, which needs nothing from earlier steps. */
#pragma once

#include "grid/pattern.h"

typedef struct {
    pattern pattern; /* of which the caller sets `window` and `parts` */
    int32_t tiles, classes;
    bool only_below; /* to invert L alone, only the PEs below row k take products */
} inverse_pattern;

void inverse_pattern_finish(inverse_pattern *p);
