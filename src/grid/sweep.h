/* The rectangular grid: a matrix T against columns B, which are cut into chunks. PE (i, j) owns rows i of chunk j.
 * In each step, one PE of each chunk sends its tile down the chunk's column, and those that T couples to it
 * multiply that by their tile of T. That tile is a row message if the chunks share it.
 *
 * A lane is a chunk, or every so many of its rows. Wide B go by in slabs of chunks, one after another. */
#pragma once

#include "grid/pattern.h"

typedef enum {
    SWEEP_FORWARD = 1, /* a solve with L: k goes down, and the rows below it receive */
    SWEEP_BACKWARD,    /* with L': k goes up, and those above receive */
    SWEEP_BOTH_WAYS,
    SWEEP_TRIANGLE, /* a product with L, in place: k goes up, and it and those below receive */
    SWEEP_FULL,     /* a product with a full T: all receive */
} sweep_kind;

typedef struct {
    pattern pattern; /* of which the caller sets `window` and `parts` */
    sweep_kind kind;
    int32_t tiles, inner; /* of T's rows, and of its columns */
    int32_t chunks, slab; /* in all, and at work at once */
    int32_t classes;      /* lanes in a chunk: a multiple of the parts */
    int32_t packers;      /* lanes that make row messages; with none, each PE reads T for itself */
    int32_t reach;        /* tiles of T more than this far from the diagonal do not exist */
    bool on_ranks;
    int32_t row_group; /* as in cholesky.h */
} sweep_pattern;

/* Completes a pattern. Of the counts but `packers`, any that is 0 becomes 1; but a window or reach of 0 has no limit.
 */
void sweep_pattern_finish(sweep_pattern *p) SHARED(sweep_pattern_finish);

/* What a step does. */
typedef struct {
    int32_t first_chunk, source; /* of its slab; the column of T's tiles */
    bool backward;
} sweep_step;

INLINE sweep_step sweep_step_of(const sweep_pattern *p, int32_t k) {
    const int32_t steps = p->kind == SWEEP_BOTH_WAYS ? 2 * p->inner : p->inner, within = k % steps;
    const bool backward = p->kind == SWEEP_BACKWARD || within >= p->inner;
    const bool rises = backward || p->kind == SWEEP_TRIANGLE;
    return (sweep_step){k / steps * p->slab, rises ? steps - 1 - within : within, backward};
}
