#include "mpi/network.h"

void post(mailbag *bag, direction kind, const view *compact, int peer, int tag, MPI_Comm comm) {
    int64_t count = compact->rows * compact->cols;
    if (count == 0) return;
    MPI_Datatype type = MPI_SCALAR;
    const bool is_huge = count > INT32_MAX;
    if (is_huge) {
        must_succeed(MPI_Type_contiguous((int)compact->rows, MPI_SCALAR, &type), comm);
        must_succeed(MPI_Type_commit(&type), comm);
        count = compact->cols;
    }
    MPI_Request *request = &bag->requests[bag->pending++];
    if (kind == SEND) must_succeed(MPI_Isend(compact->data, (int)count, type, peer, tag, comm, request), comm);
    if (kind == RECEIVE) must_succeed(MPI_Irecv(compact->data, (int)count, type, peer, tag, comm, request), comm);
    if (kind == BROADCAST) must_succeed(MPI_Ibcast(compact->data, (int)count, type, peer, comm, request), comm);
    if (is_huge) MPI_Type_free(&type);
}

bool have_arrived(mailbag *bag) {
    for (; bag->pending > 0; bag->pending--) {
        int done = 0;
        must_succeed(MPI_Test(&bag->requests[bag->pending - 1], &done, MPI_STATUS_IGNORE), MPI_COMM_WORLD);
        if (!done) return false;
    }
    return true;
}

void await_arrival(mailbag *bag) {
    for (; bag->pending > 0; bag->pending--) // NOLINTNEXTLINE(*MPI-Checker): post started it
        must_succeed(MPI_Wait(&bag->requests[bag->pending - 1], MPI_STATUS_IGNORE), MPI_COMM_WORLD);
}

/* The two lie the same way. */
static void add(const view *to, const view *from) {
    for (int64_t run = 0; run < run_count(to); run++) {
        real *sums = (real *)run_start(to, run);
        const real *terms = (const real *)run_start(from, run);
        const int64_t length = PARTS * run_length(to);
#pragma omp simd
        for (int64_t p = 0; p < length; p++) sums[p] += terms[p];
    }
}

void move_piece(movement how, const view *whole, const selection *rows, const selection *cols, const view *piece) {
    int64_t j = 0;
    for (range c = next_run(cols, cols->within.first); length_of(c) > 0; c = next_run(cols, c.end)) {
        int64_t i = 0;
        for (range r = next_run(rows, rows->within.first); length_of(r) > 0; r = next_run(rows, r.end)) {
            const view far =
                subview(whole, r.first - rows->within.first, c.first - cols->within.first, length_of(r), length_of(c));
            const view near = subview(piece, i, j, far.rows, far.cols);
            if (how == COLLECT) TYPED(copy)(&near, &far, FULL);
            if (how == DISTRIBUTE) TYPED(copy)(&far, &near, FULL);
            if (how == ADD_TO_WHOLE) add(&far, &near);
            i += far.rows;
        }
        j += length_of(c);
    }
}

void gather_pieces(const network *net, mailbag *bag, const distributed *a, range rows, range cols, int root, int tag,
                   scalar *pieces) {
    if (root != own_rank(a)) {
        const view own = share_at(a, rows, cols), copy = compact_like(&own, pieces, own.rows, own.cols);
        TYPED(copy)(&copy, &own, FULL);
        post(bag, SEND, &copy, root, tag, net->everyone);
        return;
    }
    for (int p = 0; p < a->rows.count; p++) {
        const int64_t height = count_at(&a->rows, p, rows);
        for (int q = 0; q < a->cols.count && height > 0; q++) {
            if (rank_at(a, p, q) == root) continue;
            const view piece = compact_like(&a->local, pieces, height, count_at(&a->cols, q, cols));
            post(bag, RECEIVE, &piece, rank_at(a, p, q), tag, net->everyone);
            pieces += piece.rows * piece.cols;
        }
    }
}

void assemble(const distributed *a, range rows, range cols, scalar *pieces, const view *tile) {
    for (int p = 0; p < a->rows.count; p++) {
        const selection its_rows = owned_by(&a->rows, p, rows);
        const int64_t height = count_at(&a->rows, p, rows);
        for (int q = 0; q < a->cols.count && height > 0; q++) {
            const selection its_cols = owned_by(&a->cols, q, cols);
            const bool is_own = rank_at(a, p, q) == own_rank(a);
            const view piece =
                is_own ? share_at(a, rows, cols) : compact_like(&a->local, pieces, height, count_at(&a->cols, q, cols));
            move_piece(DISTRIBUTE, tile, &its_rows, &its_cols, &piece);
            if (!is_own) pieces += piece.rows * piece.cols;
        }
    }
}
