/* The factorization's messages between ranks. Before each task:
 *
 *   potrf              the pieces of A_kk go to one rank
 *   receive diagonal   which broadcasts L_kk, with its verdict, so that all agree
 *   trsm               the pieces of A_ik go to one rank in each row of ranks
 *   receive row        which sends L_ik along that row
 *   receive column     the ranks with the diagonal PEs broadcast those rows down their columns
 *
 * Broadcasts start in the same order everywhere. Rows of PEs go at their own pace, so each has its own tags. */
#include "mpi/potrf.h"

static void send_diagonal(ranks_potrf *f, const pe_task *t) {
    const range panel = panel_of_step(f, t->k);
    const int root = diagonal_root(f->a, panel);
    if (t->operation == PE_POTRF) {
        gather_pieces(f->net, &f->diagonal_mail, f->a, panel, panel, root, 0, f->diagonal_pieces);
        return;
    }
    const view tile = diagonal_of(f, t->k), with_verdict = column_major(tile.data, tile.rows, tile.cols + 1, tile.rows);
    post(&f->diagonal_mail, BROADCAST, &with_verdict, root, 0, f->net->everyone);
}

/* This rank's row of ranks, as a grid of its own. */
static distributed row_of_ranks(const ranks_potrf *f, int64_t i, int64_t k, range *rows) {
    distributed row = *f->a;
    *rows = local_range(&row.rows, row.rows.mine, rows_of_pe(f, i, k));
    row.rows = (axis){.cyclic.block = 1, .count = 1};
    row.cols.rank_step = 1;
    return row;
}

static void gather_row(ranks_potrf *f, mailbag *bag, int64_t i, int64_t k) {
    range rows;
    const distributed row = row_of_ranks(f, i, k, &rows);
    const network among_peers = {.everyone = f->a->cols.peers};
    gather_pieces(&among_peers, bag, &row, rows, panel_of_step(f, k), solver_of(f, i, k), 2 * (int)i,
                  f->row_pieces + row_offset(f, i));
}

void assemble_row(const ranks_potrf *f, int64_t i, int64_t k) {
    range rows;
    const distributed row = row_of_ranks(f, i, k, &rows);
    const view a_ik = solved_rows(f, i, k);
    assemble(&row, rows, panel_of_step(f, k), f->row_pieces + row_offset(f, i), &a_ik);
}

/* A solver goes on without waiting for its sends. They must be over only before their buffer is next used. */
static bool exchange_row(ranks_potrf *f, const pe_task *t, bool begins) {
    const axis *cols = &f->a->cols;
    if (cols->count == 1) return true;
    mailbag *bag = &f->row_mail[t->i * WINDOW + t->k % WINDOW];
    const int solver = solver_of(f, t->i, t->k);
    const view l_ik = solved_rows(f, t->i, t->k);
    if (t->operation == PE_TRSM) {
        if (begins) f->gathering[t->i] = false;
        if (!f->gathering[t->i] && have_arrived(bag)) {
            gather_row(f, bag, t->i, t->k);
            f->gathering[t->i] = true;
        }
        return f->gathering[t->i] && have_arrived(bag);
    }
    if (solver != cols->mine) {
        if (begins) post(bag, RECEIVE, &l_ik, solver, 2 * t->i + 1, cols->peers);
        return have_arrived(bag);
    }
    for (int q = 0; q < cols->count; q++)
        if (q != solver) post(bag, SEND, &l_ik, q, 2 * t->i + 1, cols->peers);
    return true;
}

/* The rows for column j that row p of the ranks has. */
static selection share_of(const ranks_potrf *f, int p, int64_t j, int64_t k) {
    return (selection){columns_of_pe(f, j, k), &f->a->rows, &f->a->cols, p, f->a->cols.mine};
}

static void collect_share(const ranks_potrf *f, const selection *share, int64_t k, const view *piece) {
    int64_t done = 0;
    for (int64_t i = 0; done < piece->rows; i++) {
        selection part = *share;
        const range rows = rows_of_pe(f, i, k);
        part.within = overlap(share->within, rows);
        for (range run = next_run(&part, part.within.first); length_of(run) > 0; run = next_run(&part, run.end)) {
            const view l_ik = solved_rows(f, i, k);
            const int64_t first = count_at(&f->a->rows, f->a->rows.mine, (range){rows.first, run.first});
            const view from = subview(&l_ik, first, 0, length_of(run), l_ik.cols),
                       to = subview(piece, done, 0, from.rows, from.cols);
            TYPED(copy)(&to, &from, FULL);
            done += from.rows;
        }
    }
}

static void send_column(ranks_potrf *f, int64_t j, int64_t k) {
    const axis *rows = &f->a->rows;
    scalar *memory = f->column_pieces;
    for (int p = 0; p < rows->count; p++) {
        const selection share = share_of(f, p, j, k);
        const view piece = compact_like(&f->a->local, memory, count_selected(&share), length_of(panel_of_step(f, k)));
        if (p == rows->mine) collect_share(f, &share, k, &piece);
        if (rows->count > 1) post(&f->column_mail, BROADCAST, &piece, p, 0, rows->peers);
        memory += piece.rows * piece.cols;
    }
}

view assemble_column(const ranks_potrf *f, int64_t j, int64_t k) {
    const axis *cols = &f->a->cols;
    const range columns = columns_of_pe(f, j, k);
    const view whole =
        compact_like(&f->a->local, f->column, count_at(cols, cols->mine, columns), length_of(panel_of_step(f, k)));
    scalar *memory = f->column_pieces;
    for (int p = 0; p < f->a->rows.count; p++) {
        const selection share = share_of(f, p, j, k);
        const view piece = compact_like(&whole, memory, count_selected(&share), whole.cols);
        if (piece.rows == whole.rows) return piece;
        int64_t done = 0;
        for (range run = next_run(&share, columns.first); length_of(run) > 0; run = next_run(&share, run.end)) {
            const int64_t first = count_at(cols, cols->mine, (range){columns.first, run.first});
            const view to = subview(&whole, first, 0, length_of(run), whole.cols),
                       from = subview(&piece, done, 0, to.rows, to.cols);
            TYPED(copy)(&to, &from, FULL);
            done += to.rows;
        }
        memory += piece.rows * piece.cols;
    }
    return whole;
}

bool potrf_exchange(void *context, const pe_task *t, bool begins) {
    ranks_potrf *f = context;
    if (t->operation == PE_TRSM || t->operation == PE_RECEIVE_ROW) return exchange_row(f, t, begins);
    if (t->operation == PE_RECEIVE_COLUMN) {
        if (begins) send_column(f, t->j, t->k);
        return have_arrived(&f->column_mail);
    }
    if (begins) send_diagonal(f, t);
    return have_arrived(&f->diagonal_mail);
}
