/* The Cholesky pattern on MPI ranks. Every rank runs all of it, on its own pieces of each PE's tiles.
 * potrf.c has what the PEs do, and potrf_mail.c how their messages cross the ranks. */
#pragma once

#include "grid/cholesky.h"
#include "mpi/network.h"

enum { WINDOW = 2 };

typedef struct {
    const network *net;
    const distributed *a;
    const kernels *set;
    cholesky_pattern pattern;
    int threads;
    panel divisors, rows, columns; /* the packed messages */
    int64_t *edges;                /* for each run of the local matrix, as in `staircase` */
    /* The messages as they travel. */
    int64_t first_row, local_rows;
    scalar *diagonals, *diagonal_pieces; /* L_kk and its verdict, for each step in flight */
    scalar *solved, *row_pieces;         /* this rank's rows of L, in whole panels: likewise */
    scalar *column, *column_pieces;      /* the rows of L that match one PE's local columns */
    mailbag diagonal_mail, column_mail, *row_mail;
    bool *gathering; /* for each row */
    char *grid_memory;
} ranks_potrf;

INLINE range panel_of_step(const ranks_potrf *f, int64_t k) { return tile_range(&f->net->tiles, k); }

/* The indices of a row or a column of PEs that lie past step k's panel. */
INLINE range past_panel(const ranks_potrf *f, int64_t group, int64_t tiles_in_each, int64_t k) {
    return overlap(group_range(&f->net->tiles, group, tiles_in_each),
                   (range){panel_of_step(f, k).end, f->net->tiles.n});
}

INLINE range rows_of_pe(const ranks_potrf *f, int64_t i, int64_t k) {
    return past_panel(f, i, f->pattern.row_group, k);
}
INLINE range columns_of_pe(const ranks_potrf *f, int64_t j, int64_t k) {
    return past_panel(f, j, f->pattern.column_group, k);
}

/* L_kk. A column after it carries the index of a bad pivot. */
INLINE view diagonal_of(const ranks_potrf *f, int64_t k) {
    const int64_t size = f->net->tiles.size, order = length_of(panel_of_step(f, k));
    return compact_like(&f->a->local, f->diagonals + k % WINDOW * size * (size + 1), order, order);
}

/* Where row i keeps what it has of a buffer with a panel's width for each local row. */
INLINE int64_t row_offset(const ranks_potrf *f, int64_t i) {
    const range rows = group_range(&f->net->tiles, i, f->pattern.row_group);
    return (local_range(&f->a->rows, f->a->rows.mine, rows).first - f->first_row) * f->net->tiles.size;
}

/* This rank's rows of L_ik. With one column of ranks, that is its own piece. */
INLINE view solved_rows(const ranks_potrf *f, int64_t i, int64_t k) {
    const view own = share_at(f->a, rows_of_pe(f, i, k), panel_of_step(f, k));
    if (f->a->cols.count == 1) return own;
    scalar *memory = f->solved + k % WINDOW * f->local_rows * f->net->tiles.size + row_offset(f, i);
    return compact_like(&own, memory, own.rows, length_of(panel_of_step(f, k)));
}

/* The place in its row of ranks that does PE (i, k)'s trsm. The panel's owners take turns, which spares a message.
 * In a long row all do, since each must send its result to all the others. */
INLINE int solver_of(const ranks_potrf *f, int64_t i, int64_t k) {
    const axis *cols = &f->a->cols;
    const range panel = panel_of_step(f, k);
    if (cols->count > 4) return (int)((i + k) % cols->count);
    return owner_of(cols, panel.first + i % 3 * (length_of(panel) - 1) / 2);
}

#define potrf_exchange TYPED(potrf_exchange)
#define assemble_row TYPED(assemble_row)
#define assemble_column TYPED(assemble_column)

/* The executor's `exchange`. */
bool potrf_exchange(void *context, const pe_task *t, bool begins);
/* Put together what has come: A_ik at its solver, and the rows of L for column j. */
void assemble_row(const ranks_potrf *f, int64_t i, int64_t k);
view assemble_column(const ranks_potrf *f, int64_t j, int64_t k);
