/* A matrix on the process grid: where its tiles lie, and the messages that carry their pieces.
 *
 * A tile is Nt x Nt whatever the blocks are, so several ranks may each hold a piece of it. A piece travels as a compact
 * copy, which MPI can move without the help of a sender that is busy. */
#pragma once

#include "base/call.h"
#include "mpi/layout.h"
#include "tile/panel.h"

#if IS_COMPLEX
#define MPI_SCALAR (IS_DOUBLE ? MPI_C_DOUBLE_COMPLEX : MPI_C_FLOAT_COMPLEX)
#else
#define MPI_SCALAR (IS_DOUBLE ? MPI_DOUBLE : MPI_FLOAT)
#endif

/* As with views, an upper triangle is the lower one of the transpose, on the transposed grid. */
typedef struct {
    view local; /* this rank's entries, from local (0, 0) */
    axis rows, cols;
} distributed;

typedef struct {
    call *call;
    MPI_Comm everyone; /* of the grid */
    distributed a;
    tiling tiles;
} network;

/* The rank in `everyone` of place (p, q), and of this one. */
INLINE int rank_at(const distributed *a, int p, int q) { return p * a->rows.rank_step + q * a->cols.rank_step; }
INLINE int own_rank(const distributed *a) { return rank_at(a, a->rows.mine, a->cols.mine); }

/* This rank's piece of those rows and columns. */
INLINE view share_at(const distributed *a, range rows, range cols) {
    return tile_at(&a->local, local_range(&a->rows, a->rows.mine, rows), local_range(&a->cols, a->cols.mine, cols));
}

/* The indices of a group of tiles. */
INLINE range group_range(const tiling *t, int64_t group, int64_t tiles_in_each) {
    return (range){tile_start(t, group * tiles_in_each), tile_start(t, (group + 1) * tiles_in_each)};
}

/* The most that this rank has of any group. */
INLINE int64_t largest_share(const tiling *t, const axis *a, int64_t tiles_in_each) {
    int64_t most = 0;
    for (int64_t g = 0; g * tiles_in_each < t->count; g++)
        most = max(most, count_at(a, a->mine, group_range(t, g, tiles_in_each)));
    return most;
}

/* The rank of the PE on the diagonal of that tile. */
INLINE int diagonal_root(const distributed *a, range tile) {
    const int64_t middle = tile.first + length_of(tile) / 2;
    return rank_at(a, owner_of(&a->rows, middle), owner_of(&a->cols, middle));
}

/* A compact matrix that lies the same way as another. */
INLINE view compact_like(const view *a, scalar *memory, int64_t rows, int64_t cols) {
    return (view){memory, rows, cols, max(a->transposed ? cols : rows, 1), a->transposed, a->conjugated};
}

/* Messages that are under way. */
typedef struct {
    MPI_Request *requests;
    int pending;
} mailbag;

typedef enum { SEND, RECEIVE, BROADCAST } direction;
typedef enum { COLLECT, DISTRIBUTE, ADD_TO_WHOLE } movement;

#define post TYPED(post)
#define have_arrived TYPED(have_arrived)
#define await_arrival TYPED(await_arrival)
#define move_piece TYPED(move_piece)
#define gather_pieces TYPED(gather_pieces)
#define assemble TYPED(assemble)

/* Starts a message of a compact matrix, unless that is empty. */
void post(mailbag *bag, direction kind, const view *compact, int peer, int tag, MPI_Comm comm);
/* True once all that were posted are complete. */
bool have_arrived(mailbag *bag);
void await_arrival(mailbag *bag);

/* Copies, or adds, between the selected entries of `whole` and all of `piece`. `whole` starts at the selections'
 * starts. */
void move_piece(movement how, const view *whole, const selection *rows, const selection *cols, const view *piece);

/* Starts to bring the other ranks' pieces of a tile to `root`, one after another in `pieces`, which has room for the
 * tile. When they have come, `assemble` puts them and the root's own in their places. */
void gather_pieces(const network *net, mailbag *bag, const distributed *a, range rows, range cols, int root, int tag,
                   scalar *pieces);
void assemble(const distributed *a, range rows, range cols, scalar *pieces, const view *tile);

/* The routines. They return the same on every rank of the grid. */
int TYPED(distributed_potrf)(const network *net);
int TYPED(distributed_potrs)(const network *net, const distributed *b, int64_t nrhs);

/* Once the ranks have begun, one that returned an error would leave the others waiting. */
INLINE void must_succeed(int status, MPI_Comm comm) {
    if (status != MPI_SUCCESS) MPI_Abort(comm, status);
}

/* True on every rank if `ready` is true on all. */
INLINE bool all_are(bool ready, MPI_Comm comm) {
    int all = ready;
    must_succeed(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm), comm);
    return all && ready;
}
