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

static int64_t end_of_block(const axis *a, int64_t i) {
    if (!a || a->count == 1) return INT64_MAX;
    return i + a->cyclic.block - (a->cyclic.offset + i) % a->cyclic.block;
}

static bool is_at(const axis *a, int place, int64_t i) { return !a || owner_of(a, i) == place; }

range next_run(const selection *s, int64_t from) {
    while (from < s->within.end) {
        const int64_t end = min(s->within.end, min(end_of_block(s->a, from), end_of_block(s->also, from)));
        if (is_at(s->a, s->place, from) && is_at(s->also, s->also_place, from)) return (range){from, end};
        from = end;
    }
    return (range){from, from};
}

int64_t count_selected(const selection *s) {
    int64_t count = 0;
    for (range run = next_run(s, s->within.first); length_of(run) > 0; run = next_run(s, run.end))
        count += length_of(run);
    return count;
}
