/* The public routines of tchol_mpi.h. The ranks agree on every error before any of them acts. */
#include "api/call.h"
#include "api/check.h"
#include "mpi/network.h"
#include "mpi/threads.h"
#include "tile/tuning.h"

#include <stdio.h>
#include <string.h>

#define MPI_PUBLIC(name) JOIN(JOIN(tchol_mpi_, PRECISION), name)

/* A matrix as the caller gave it; `position` is that of its pointer among the arguments. */
typedef struct {
    const scalar *data;
    const tchol_mpi_layout *layout;
    int64_t cols;
    int position;
} operand;

typedef struct {
    const char *name;
    MPI_Comm comm;
    const tchol_mpi_grid *grid;
    char uplo;
    int64_t n;
    int count;
    operand operands[2];
    /* Found out from those. */
    int rank, size;
    bool inside; /* false for a rank that the grid leaves out */
    int p, q;
} request;

static bool is_axis(const tchol_mpi_axis *a, int count) {
    return a->block >= 1 && a->block <= INT32_MAX && a->first >= 0 && a->first < count && a->offset >= 0 &&
           a->offset <= INT64_MAX / 4;
}

static int check_operand(const request *r, const operand *m) {
    const tchol_mpi_layout *l = m->layout;
    const tchol_mpi_grid *grid = r->grid;
    if (!l || !is_axis(&l->rows, grid->rows) || !is_axis(&l->cols, grid->cols)) return -m->position - 1;
    if (!r->inside) return 0;
    const int64_t rows = tchol_mpi_local_size(&l->rows, r->n, r->p, grid->rows);
    const int64_t cols = tchol_mpi_local_size(&l->cols, m->cols, r->q, grid->cols);
    const bool holds = rows > tchol_mpi_local_size(&l->rows, 0, r->p, grid->rows) &&
                       cols > tchol_mpi_local_size(&l->cols, 0, r->q, grid->cols);
    return holds ? check_matrix(m->position, TCHOL_COL_MAJOR, rows, cols, m->data, l->ld) : 0;
}

static int64_t columns_of(const request *r) { return r->operands[r->count - 1].cols; }

/* Also finds this rank's place. */
static int check(request *r) {
    const tchol_mpi_grid *grid = r->grid;
    if (!grid || grid->rows < 1 || grid->cols < 1 || (int64_t)grid->rows * grid->cols > r->size) return -2;
    if (grid->order != TCHOL_ROW_MAJOR && grid->order != TCHOL_COL_MAJOR) return -2;
    if (check_form(TCHOL_COL_MAJOR, r->uplo, 0)) return -3;
    if (r->n < 0 || r->n > INT32_MAX) return -4;
    if (columns_of(r) < 0 || columns_of(r) > INT32_MAX) return -5;
    const bool by_rows = grid->order == TCHOL_ROW_MAJOR;
    r->inside = r->rank < grid->rows * grid->cols;
    r->p = by_rows ? r->rank / grid->cols : r->rank % grid->rows;
    r->q = by_rows ? r->rank % grid->cols : r->rank / grid->rows;
    int result = 0;
    for (int i = 0; i < r->count && !result; i++) result = check_operand(r, &r->operands[i]);
    return result;
}

enum { MOST_FACTS = 18 };

/* The ranks take the least of each of these. A fact and its negative then show if any rank differs. */
typedef struct {
    int64_t bad_argument, tile;
    int64_t facts[MOST_FACTS], negated[MOST_FACTS];
} ballot;

/* The first bad argument on any rank, counting one that differs between ranks. */
static int agree(const request *r, int bad, ballot *b) {
    int argument[MOST_FACTS] = {2, 2, 2, 3, 4, 5};
    b->bad_argument = bad ? -bad : INT32_MAX;
    if (!bad) {
        const int64_t common[] = {r->grid->rows, r->grid->cols, r->grid->order, is_lower(r->uplo), r->n, columns_of(r)};
        memcpy(b->facts, common, sizeof common);
    }
    for (int i = 0; i < r->count && !bad; i++) {
        const tchol_mpi_layout *l = r->operands[i].layout;
        const int64_t axes[] = {l->rows.block, l->rows.first, l->rows.offset,
                                l->cols.block, l->cols.first, l->cols.offset};
        for (int fact = 0; fact < 6; fact++) {
            b->facts[6 * (i + 1) + fact] = axes[fact];
            argument[6 * (i + 1) + fact] = r->operands[i].position + 1;
        }
    }
    for (int i = 0; i < MOST_FACTS; i++) b->negated[i] = -b->facts[i];
    if (MPI_Allreduce(MPI_IN_PLACE, b, sizeof *b / sizeof(int64_t), MPI_INT64_T, MPI_MIN, r->comm) != MPI_SUCCESS)
        return TCHOL_ERR_MPI;
    if (b->bad_argument != INT32_MAX) return (int)-b->bad_argument;
    for (int i = 0; i < MOST_FACTS; i++)
        if (b->facts[i] != -b->negated[i]) return -argument[i];
    return 0;
}

/* An upper triangle exchanges the two axes. */
static distributed distribute(const request *r, const operand *m, bool upper) {
    const axis rows = {m->layout->rows, r->grid->rows, r->p, r->grid->cols, MPI_COMM_NULL};
    const axis cols = {m->layout->cols, r->grid->cols, r->q, 1, MPI_COMM_NULL};
    return (distributed){
        {(scalar *)m->data, 0, 0, max(m->layout->ld, 1), upper, upper}, upper ? cols : rows, upper ? rows : cols};
}

/* Communicators of our own keep our messages apart from the program's. */
static bool make_part(MPI_Comm whole, int colour, int place, MPI_Comm *part) {
    if (MPI_Comm_split(whole, colour, place, part) == MPI_SUCCESS) return true;
    *part = MPI_COMM_NULL;
    return false;
}

static void release(MPI_Comm *comm) {
    if (*comm != MPI_COMM_NULL) MPI_Comm_free(comm);
}

static int run_on_grid(const request *r, network *net) {
    distributed *a = &net->a;
    if (!make_part(r->comm, r->inside ? 0 : MPI_UNDEFINED, own_rank(a), &net->everyone)) return TCHOL_ERR_MPI;
    if (!r->inside) return 0;
    int result = TCHOL_ERR_MPI;
    if (r->count == 2) {
        const distributed b = distribute(r, &r->operands[1], false);
        result = TYPED(distributed_potrs)(net, &b, columns_of(r));
    } else if (make_part(net->everyone, a->cols.mine, a->rows.mine, &a->rows.peers) &&
               make_part(net->everyone, a->rows.mine, a->cols.mine, &a->cols.peers)) {
        a->local.conjugated = false;
        result = TYPED(distributed_potrf)(net);
    }
    release(&a->rows.peers);
    release(&a->cols.peers);
    release(&net->everyone);
    return result;
}

static int agree_and_run(call *c, request *r) {
    const int bad = check(r);
    ballot b = {0};
    if (!bad) {
        const tchol_mpi_layout *l = r->operands[0].layout;
        b.tile = tile_on_ranks(c, r->n, is_lower(r->uplo) ? l->cols.block : l->rows.block, columns_of(r));
    }
    int result = agree(r, bad, &b);
    if (result || bad || r->n == 0 || columns_of(r) == 0) return result;

    network net = {.call = c, .a = distribute(r, &r->operands[0], !is_lower(r->uplo))};
    const tchol_mpi_axis *cols = &net.a.cols.cyclic;
    net.tiles =
        tiling_of(r->n, b.tile, b.tile < r->n ? cols->offset % cols->block % b.tile : 0); /* on the blocks' edges */
    c->tile = b.tile;
    result = run_on_grid(r, &net);
    const bool has_spare_ranks = r->size > r->grid->rows * r->grid->cols;
    if (has_spare_ranks && MPI_Bcast(&result, 1, MPI_INT, 0, r->comm) != MPI_SUCCESS) result = TCHOL_ERR_MPI;
    const size_t used = strlen(c->details);
    snprintf(c->details + used, sizeof c->details - used, " grid=%dx%d rank=%d", r->grid->rows, r->grid->cols, r->rank);
    return result;
}

static int run(request *r) {
    int started, finished, joins_two_groups;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished || r->comm == MPI_COMM_NULL) return -1;
    if (MPI_Comm_test_inter(r->comm, &joins_two_groups) != MPI_SUCCESS ||
        MPI_Comm_rank(r->comm, &r->rank) != MPI_SUCCESS || MPI_Comm_size(r->comm, &r->size) != MPI_SUCCESS)
        return TCHOL_ERR_MPI;
    if (joins_two_groups) return -1;
    call c;
    call_open(&c, private_options());
    c.started = nanoseconds();
    c.limit = threads_for_rank(r->comm, c.options);
    return call_end(&c, r->name, r->n, c.limit ? agree_and_run(&c, r) : TCHOL_ERR_MPI);
}

int MPI_PUBLIC(potrf)(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, scalar *a,
                      const tchol_mpi_layout *layout) {
    return run(&(request){.name = "mpi_" ROUTINE(potrf),
                          .comm = comm,
                          .grid = grid,
                          .uplo = uplo,
                          .n = n,
                          .count = 1,
                          .operands = {{a, layout, n, 5}}});
}

int MPI_PUBLIC(potrs)(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs, const scalar *l,
                      const tchol_mpi_layout *l_layout, scalar *b, const tchol_mpi_layout *b_layout) {
    return run(&(request){.name = "mpi_" ROUTINE(potrs),
                          .comm = comm,
                          .grid = grid,
                          .uplo = uplo,
                          .n = n,
                          .count = 2,
                          .operands = {{l, l_layout, n, 6}, {b, b_layout, nrhs, 8}}});
}
