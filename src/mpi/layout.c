#include "mpi/layout.h"

static int64_t distance(const tchol_mpi_axis *a, int place, int count) { return (place - a->first + count) % count; }

int64_t tchol_mpi_local_size(const tchol_mpi_axis *axis, int64_t n, int place, int count) {
    const int64_t end = axis->offset + n, blocks = end / axis->block, turn = distance(axis, place, count);
    const int64_t last = turn < blocks % count ? axis->block : turn == blocks % count ? end % axis->block : 0;
    return blocks / count * axis->block + last;
}

int64_t tchol_mpi_global_index(const tchol_mpi_axis *axis, int64_t local, int place, int count) {
    return (local / axis->block * count + distance(axis, place, count)) * axis->block + local % axis->block -
           axis->offset;
}

static void add_run(selection *s, int64_t start, int64_t count) {
    if (s->count == 0 || s->starts[s->count - 1] + s->lengths[s->count - 1] != start)
        s->starts[s->count] = (int)start, s->lengths[s->count++] = 0;
    s->lengths[s->count - 1] += (int)count;
}

void select_all(selection *s, int64_t first, int64_t count) {
    s->count = 0;
    if (count > 0) add_run(s, first, count);
}

void select_owned(selection *s, range global, const axis *a, int place, const axis *also, int also_place,
                  const axis *numbering) {
    s->count = 0;
    for (int64_t i = global.first, run; i < global.end; i += run) {
        run = min(global.end - i, min(left_in_block(a, i), left_in_block(also ? also : a, i)));
        if (owner_of(a, i) != place || (also && owner_of(also, i) != also_place)) continue;
        add_run(
            s, numbering ? length(local_range(numbering, numbering->mine, (range){global.first, i})) : i - global.first,
            run);
    }
}

/* It is sent as one item, so no count limits its size. */
MPI_Datatype selected_type(MPI_Datatype scalar, const selection *rows, const selection *cols, int64_t ld,
                           bool transposed) {
    if (rows->count == 0 || cols->count == 0) return MPI_DATATYPE_NULL;
    const selection *within = transposed ? cols : rows, *across = transposed ? rows : cols;
    MPI_Datatype run, spaced, all;
    int bytes;
    MPI_Type_size(scalar, &bytes);
    MPI_Type_indexed(within->count, within->lengths, within->starts, scalar, &run);
    MPI_Type_create_resized(run, 0, ld * bytes, &spaced);
    MPI_Type_indexed(across->count, across->lengths, across->starts, spaced, &all);
    MPI_Type_commit(&all);
    MPI_Type_free(&run);
    MPI_Type_free(&spaced);
    return all;
}
