/* Block-cyclic indices. */
#pragma once

#include "base/range.h"
#include "tchol_mpi.h"

/* One dimension of the matrix, and of the grid. */
typedef struct {
    tchol_mpi_axis cyclic;
    int count, mine;
    int rank_step;  /* from one place to the next, among the grid's ranks */
    MPI_Comm peers; /* the ranks that differ from this one only along it, by their places */
} axis;

/* The local numbers, at that place, of the indices in a range. */
INLINE range local_range(const axis *a, int place, range global) {
    if (a->count == 1) return (range){a->cyclic.offset + global.first, a->cyclic.offset + global.end};
    return (range){tchol_mpi_local_size(&a->cyclic, global.first, place, a->count),
                   tchol_mpi_local_size(&a->cyclic, global.end, place, a->count)};
}

INLINE int64_t count_at(const axis *a, int place, range global) { return length_of(local_range(a, place, global)); }

INLINE int64_t global_index(const axis *a, int64_t local) {
    return tchol_mpi_global_index(&a->cyclic, local, a->mine, a->count);
}

INLINE int owner_of(const axis *a, int64_t i) {
    return (int)((a->cyclic.first + (a->cyclic.offset + i) / a->cyclic.block) % a->count);
}

/* The indices of a range that `a` puts at that place and, unless it is NULL, `also` puts at its own. With no `a`, all.
 */
typedef struct {
    range within;
    const axis *a, *also;
    int place, also_place;
} selection;

INLINE selection all_of(range within) { return (selection){within, NULL, NULL, 0, 0}; }
INLINE selection owned_by(const axis *a, int place, range within) { return (selection){within, a, NULL, place, 0}; }

/* The first run of selected indices from that one on, which is empty if there is none. */
range next_run(const selection *s, int64_t from);
int64_t count_selected(const selection *s);
