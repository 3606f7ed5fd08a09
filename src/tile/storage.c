#include "tile/storage.h"

#include <string.h>

/* The runs of a small tile are too short for memcpy's calls to pay. */
INLINE void copy_run(scalar *to, const scalar *from, int64_t count) {
    enum { CHUNK = 32 / sizeof(scalar) };
    if (count > 16L * CHUNK) {
        memcpy(to, from, (size_t)count * sizeof *to);
    } else if (count >= CHUNK) {
        for (int64_t at = 0; at < count - CHUNK; at += CHUNK) {
            memcpy(to + at, from + at, CHUNK * sizeof *to);
            __asm__ volatile(""); /* or the compiler makes a call of this loop */
        }
        memcpy(to + count - CHUNK, from + count - CHUNK, CHUNK * sizeof *to);
    } else {
        UNROLLED_FOR (int at = 0; at < CHUNK - 1; at++)
            if (at < count) to[at] = from[at];
    }
}

INLINE void move_runs(bool outward, const view *tile, const storage *stored, range rows, range cols) {
    const storage s = storage_of(stored->kind, &stored->matrix, stored->reach); /* which the stores cannot alias */
    const range runs = tile->transposed ? rows : cols, within = tile->transposed ? cols : rows;
    const int64_t ld = tile->ld;
    scalar *copied = tile->data - within.first;
    for (int64_t run = runs.first; run < runs.end; run++, copied += ld) {
        const range places = overlap(run_places(&s, run), within);
        scalar *const here = copied + places.first, *const there = run_origin(&s, run) + places.first;
        copy_run(outward ? there : here, outward ? here : there, length_of(places));
    }
}

INLINE void move_diagonals(bool outward, const view *tile, const storage *s, range rows, range cols) {
    const range diagonals =
        overlap((range){rows.first - cols.end + 1, rows.end - cols.first}, (range){0, s->reach + 1});
    const int64_t step = tile->ld + 1;
    for (int64_t d = diagonals.first; d < diagonals.end; d++) {
        const range span = overlap(cols, (range){rows.first - d, rows.end - d});
        scalar *const here = entry(tile, span.first + d - rows.first, span.first - cols.first);
        scalar *const there = stored_entry(s, span.first + d, span.first);
        for (int64_t at = 0; at < length_of(span); at++)
            if (outward)
                there[at] = here[at * step];
            else
                here[at * step] = there[at];
    }
}

INLINE void move_pieces(bool outward, const view *tile, const storage *s) {
    const range early = {0, s->joint}, late = {s->joint, order_of(s)};
    const range rows[] = {early, late, late}, cols[] = {early, early, late};
    view whole = *tile;
    whole.conjugated = s->matrix.conjugated;
    for (int p = 0; p < 3; p++) {
        const view here = tile_at(&whole, rows[p], cols[p]);
        const view there = tile_at(piece_at(s, rows[p].first, cols[p].first), rows[p], cols[p]);
        TYPED(copy)(outward ? &there : &here, outward ? &here : &there, p == 1 ? FULL : LOWER);
    }
}

INLINE void move(bool outward, const view *tile, const storage *s, range rows, range cols) {
    if (s->kind == RFP)
        move_pieces(outward, tile, s);
    else if (s->kind == DIAGONALS)
        move_diagonals(outward, tile, s, rows, cols);
    else
        move_runs(outward, tile, s, rows, cols);
}

void TYPED(gather)(const view *tile, const storage *s, range rows, range cols) { move(false, tile, s, rows, cols); }
void TYPED(scatter)(const view *tile, const storage *s, range rows, range cols) { move(true, tile, s, rows, cols); }

void TYPED(negate)(const view *a, int64_t lowest, bool only_imaginary) {
    for (int64_t run = 0; run < run_count(a); run++) {
        const range places = overlap((range){0, run_length(a)},
                                     a->transposed ? (range){0, run - lowest + 1} : (range){run + lowest, INT64_MAX});
        real *const parts = (real *)run_start(a, run);
        if (only_imaginary) {
            for (int64_t at = places.first; at < places.end; at++) parts[2 * at + 1] = 0 - parts[2 * at + 1];
            continue;
        }
#pragma omp simd
        for (int64_t p = PARTS * places.first; p < PARTS * places.end; p++) parts[p] = 0 - parts[p];
    }
}

contents TYPED(contents_of)(const view *a) {
    const int64_t length = PARTS * run_length(a);
    REAL_BITS any = 0;
    for (int64_t run = 0; run < run_count(a) && length > 0; run++) {
        const real *parts = (const real *)run_start(a, run);
        if (bits_of(parts[0]) << 1) return NOT_ONLY_ZEROS;
#pragma omp simd reduction(| : any)
        for (int64_t p = 0; p < length; p++) any |= bits_of(parts[p]);
        if (any << 1) return NOT_ONLY_ZEROS;
    }
    return any ? SIGNED_ZEROS : ONLY_ZEROS;
}

void TYPED(clear)(const view *a) {
    for (int64_t run = 0; run < run_count(a); run++)
        memset(run_start(a, run), 0, (size_t)run_length(a) * sizeof(scalar));
}

bool TYPED(is_bounded)(const view *a, real bound) {
    for (int64_t run = 0; run < a->rows; run++) {
        const scalar *entries = run_start(a, run);
        const range places = strictly_lower_part(a->transposed, a->rows, run);
        if (!(fabs(real_part(entries[run])) <= bound)) return false;
        for (int64_t at = places.first; at < places.end; at++)
            if (!(fabs(real_part(entries[at])) <= bound && fabs(imaginary_part(entries[at])) <= bound)) return false;
    }
    return true;
}
