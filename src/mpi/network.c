#include "mpi/network.h"

void lay_out_network(network *net, arena *memory) {
    const int64_t runs =
        2 * net->n / min(net->a.rows.cyclic.block, net->a.cols.cyclic.block) + net->width + MOST_COLUMNS;
    const int rows = net->a.rows.count, cols = net->a.cols.count;
    for (int i = 0; i < 2; i++) {
        net->picked[i].starts = take(memory, runs, sizeof(int));
        net->picked[i].lengths = take(memory, runs, sizeof(int));
    }
    net->requests = take(memory, (int64_t)rows * cols + 2L * cols + 2, sizeof(MPI_Request));
}

void pick_all(network *net, const view *a) {
    select_all(&net->picked[0], 0, a->rows);
    select_all(&net->picked[1], 0, a->cols);
}

void post(network *net, direction kind, const view *a, int peer, MPI_Comm comm) {
    MPI_Datatype type = selected_type(MPI_SCALAR, &net->picked[0], &net->picked[1], a->ld, a->transposed);
    if (type == MPI_DATATYPE_NULL) return;
    MPI_Request *request = &net->requests[net->pending++];
    if (kind == SEND) MPI_Isend(a->data, 1, type, peer, 0, comm, request);
    if (kind == RECEIVE) MPI_Irecv(a->data, 1, type, peer, 0, comm, request);
    if (kind == BROADCAST) MPI_Ibcast(a->data, 1, type, peer, comm, request);
    MPI_Type_free(&type);
}

bool have_arrived(network *net, bool wait) {
    for (int done = 1; net->pending > 0; net->pending--) {
        if (wait)
            MPI_Wait(&net->requests[net->pending - 1], MPI_STATUS_IGNORE); // NOLINT(*MPI-Checker): post started it
        else
            MPI_Test(&net->requests[net->pending - 1], &done, MPI_STATUS_IGNORE);
        if (!done) return false;
    }
    return true;
}

void exchange(const network *net, movement how, const view *spread, const view *compact) {
    const selection *rows = &net->picked[0], *cols = &net->picked[1];
    for (int64_t c = 0, j = 0; c < cols->count; j += cols->lengths[c++])
        for (int64_t r = 0, i = 0; r < rows->count; i += rows->lengths[r++]) {
            const view far = subview(spread, rows->starts[r], cols->starts[c], rows->lengths[r], cols->lengths[c]);
            const view near = subview(compact, i, j, far.rows, far.cols);
            if (how != ADD_TO_SPREAD) TYPED(copy)(how == COLLECT ? &near : &far, how == COLLECT ? &far : &near, FULL);
            for (int64_t cell = 0; how == ADD_TO_SPREAD && cell < far.rows * far.cols; cell++)
                *entry(&far, cell % far.rows, cell / far.rows) += *entry(&near, cell % far.rows, cell / far.rows);
        }
}

int diagonal_root(const network *net, range columns) {
    return rank_at(&net->a, owner_of(&net->a.rows, columns.first), owner_of(&net->a.cols, columns.first));
}

void gather_diagonal(network *net, range columns, const view *tile) {
    const distributed *a = &net->a;
    const int root = diagonal_root(net, columns);
    for (int p = 0; p < a->rows.count && root == own_rank(a); p++) {
        select_owned(&net->picked[0], columns, &a->rows, p, NULL, 0, NULL);
        for (int q = 0; q < a->cols.count && net->picked[0].count; q++) {
            select_owned(&net->picked[1], columns, &a->cols, q, NULL, 0, NULL);
            post(net, RECEIVE, tile, rank_at(a, p, q), net->everyone);
        }
    }
    const view own = local_part(a, columns, columns);
    pick_all(net, &own);
    post(net, SEND, &own, root, net->everyone);
}
