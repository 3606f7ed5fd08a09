/* Block-cyclic indices, and MPI datatypes for the entries that they select. */
#pragma once

#include "base/common.h"
#include "tchol_mpi.h"

/* One dimension of the matrix, and of the grid. */
typedef struct {
    tchol_mpi_axis cyclic;
    int count, mine;
    MPI_Comm peers; /* the ranks that differ from this one only along it, by their places */
} axis;

typedef struct {
    int64_t first, end;
} range;

INLINE int64_t length(range r) { return r.end - r.first; }

/* The local numbers, at that place, of the indices in a range. */
INLINE range local_range(const axis *a, int place, range global) {
    return (range){tchol_mpi_local_size(&a->cyclic, global.first, place, a->count),
                   tchol_mpi_local_size(&a->cyclic, global.end, place, a->count)};
}

INLINE int64_t global_index(const axis *a, int64_t local) {
    return tchol_mpi_global_index(&a->cyclic, local, a->mine, a->count);
}

INLINE int owner_of(const axis *a, int64_t i) {
    return (int)((a->cyclic.first + (a->cyclic.offset + i) / a->cyclic.block) % a->count);
}

INLINE int64_t left_in_block(const axis *a, int64_t i) {
    return a->cyclic.block - (a->cyclic.offset + i) % a->cyclic.block;
}

/* Some runs of rows or columns, in MPI's terms. */
typedef struct {
    int count, *starts, *lengths;
} selection;

void select_all(selection *s, int64_t first, int64_t count);

/* The indices of a range that `a` puts at that place and, unless it is NULL, `also` puts at its own. They are
 * numbered from the range's start: globally if `numbering` is NULL, else as that axis stores them at this rank. */
void select_owned(selection *s, range global, const axis *a, int place, const axis *also, int also_place,
                  const axis *numbering);

/* A committed type for those rows and columns of a matrix; MPI_DATATYPE_NULL if there are none. */
MPI_Datatype selected_type(MPI_Datatype scalar, const selection *rows, const selection *cols, int64_t ld,
                           bool transposed);
