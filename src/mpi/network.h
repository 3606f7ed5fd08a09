/* A matrix on the process grid, and the messages that carry parts of it. */
#pragma once

#include "base/call.h"
#include "base/view.h"
#include "mpi/layout.h"

#if IS_COMPLEX
#define MPI_SCALAR (IS_DOUBLE ? MPI_C_DOUBLE_COMPLEX : MPI_C_FLOAT_COMPLEX)
#else
#define MPI_SCALAR (IS_DOUBLE ? MPI_DOUBLE : MPI_FLOAT)
#endif

enum { MOST_COLUMNS = 192 }; /* of B, solved at a time */

/* As with views, an upper triangle is the lower one of the transpose, on the transposed grid. */
typedef struct {
    view local; /* this rank's entries, from local (0, 0) */
    axis rows, cols;
} distributed;

typedef struct {
    call *call;
    MPI_Comm everyone; /* of the grid */
    distributed a;
    int64_t n, width;    /* of a panel: Nt, whatever the blocks are */
    selection picked[2]; /* rows and columns, for the next message or copy */
    MPI_Request *requests;
    int pending;
} network;

/* The rank in `everyone` of place (p, q), and of this one. */
INLINE int rank_at(const distributed *a, int p, int q) { return p * a->cols.count + q; }
INLINE int own_rank(const distributed *a) { return rank_at(a, a->rows.mine, a->cols.mine); }

INLINE view local_part(const distributed *a, range rows, range cols) {
    const range i = local_range(&a->rows, a->rows.mine, rows), j = local_range(&a->cols, a->cols.mine, cols);
    return subview(&a->local, i.first, j.first, length(i), length(j));
}

/* A compact matrix that lies the same way as A, so that messages between the two keep their order. */
INLINE view buffer_like(const network *net, scalar *memory, int64_t rows, int64_t cols) {
    const view *a = &net->a.local;
    return (view){memory, rows, cols, max(a->transposed ? cols : rows, 1), a->transposed, a->conjugated};
}

#define take arena_take
typedef enum { SEND, RECEIVE, BROADCAST } direction;

#define lay_out_network TYPED(lay_out_network)
#define pick_all TYPED(pick_all)
#define post TYPED(post)
#define have_arrived TYPED(have_arrived)
#define exchange TYPED(exchange)
#define diagonal_root TYPED(diagonal_root)
#define gather_diagonal TYPED(gather_diagonal)

void lay_out_network(network *net, arena *memory);

void pick_all(network *net, const view *a);
/* Starts a message of the picked entries of a, unless there are none. */
void post(network *net, direction kind, const view *a, int peer, MPI_Comm comm);
/* True once all that were posted are complete. */
bool have_arrived(network *net, bool wait);

/* Copies, or adds, between the picked entries of `spread` and all of `compact`. */
typedef enum { COLLECT, DISTRIBUTE, ADD_TO_SPREAD } movement;
void exchange(const network *net, movement how, const view *spread, const view *compact);

/* The rank of the PE on the diagonal of those columns, and the messages that bring it its tile. */
int diagonal_root(const network *net, range columns);
void gather_diagonal(network *net, range columns, const view *tile);

/* The routines. They return the same on every rank of the grid. */
int TYPED(distributed_potrf)(network *net);
int TYPED(distributed_potrs)(network *net, const distributed *b, int64_t nrhs);

/* True on every rank if `ready` is true on all. */
INLINE bool all_are(bool ready, MPI_Comm comm) {
    int all = ready;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm);
    return all && ready;
}
