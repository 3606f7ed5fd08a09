/* The public routines of tchol_mpi.h. The ranks agree on every error before any of them acts. */
#include "api/call.h"
#include "api/check.h"
#include "kernel/kernels.h"
#include "mpi/network.h"
#include "mpi/threads.h"

#include <stdio.h>

#define MPI_PUBLIC(name) JOIN(JOIN(tchol_mpi_, PRECISION), name)

/* A matrix as the caller gave it; `position` is that of its pointer among the arguments. */
typedef struct {
    const scalar *data;
    const tchol_mpi_layout *layout;
    int64_t cols;
    int position;
} operand;

/* Where a rank is in the grid; `inside` is false for the spare ones. */
typedef struct {
    bool inside;
    int p, q;
} seat;

static bool is_axis(const tchol_mpi_axis *a, int count) {
    return a->block >= 1 && a->block <= INT32_MAX && a->first >= 0 && a->first < count && a->offset >= 0 &&
           a->offset <= INT64_MAX / 4;
}

static int check_operand(const operand *m, int64_t n, const tchol_mpi_grid *grid, seat at) {
    const tchol_mpi_layout *l = m->layout;
    if (!l || !is_axis(&l->rows, grid->rows) || !is_axis(&l->cols, grid->cols)) return -m->position - 1;
    if (!at.inside) return 0;
    const int64_t rows = tchol_mpi_local_size(&l->rows, n, at.p, grid->rows),
                  cols = tchol_mpi_local_size(&l->cols, m->cols, at.q, grid->cols);
    const bool holds = rows > tchol_mpi_local_size(&l->rows, 0, at.p, grid->rows) &&
                       cols > tchol_mpi_local_size(&l->cols, 0, at.q, grid->cols);
    return holds ? check_matrix(m->position, TCHOL_COL_MAJOR, rows, cols, m->data, l->ld) : 0;
}

/* The first bad argument on any rank, counting one that differs between ranks. *width becomes the least. */
static int agree(MPI_Comm comm, int bad, const tchol_mpi_grid *grid, char uplo, int64_t n, const operand *operands,
                 int count, int64_t *width) {
    enum { MOST = 20 };
    int64_t facts[2 * MOST + 2] = {bad ? -bad : INT32_MAX, *width}, *value = facts + 2;
    int argument[MOST] = {2, 2, 2, 3, 4, 5}, used = 6;
    if (!bad)
        value[0] = grid->rows, value[1] = grid->cols, value[2] = grid->order, value[3] = is_lower(uplo), value[4] = n,
        value[5] = operands[count - 1].cols;
    for (const operand *m = operands; m < operands + count; m++)
        for (int i = 0; i < 6; i++, used++) {
            const tchol_mpi_axis *a = bad ? &(tchol_mpi_axis){0} : i < 3 ? &m->layout->rows : &m->layout->cols;
            value[used] = i % 3 == 0 ? a->block : i % 3 == 1 ? a->first : a->offset;
            argument[used] = m->position + 1;
        }
    for (int i = 0; i < used; i++) value[MOST + i] = -value[i];
    MPI_Allreduce(MPI_IN_PLACE, facts, 2 * MOST + 2, MPI_INT64_T, MPI_MIN, comm);
    *width = facts[1];
    if (facts[0] != INT32_MAX) return (int)-facts[0];
    for (int i = 0; i < used; i++)
        if (value[i] != -value[MOST + i]) return -argument[i];
    return 0;
}

/* An upper triangle exchanges the two axes. */
static distributed distribute(const operand *m, const tchol_mpi_grid *grid, seat at, bool upper) {
    const axis rows = {m->layout->rows, grid->rows, at.p, MPI_COMM_NULL},
               cols = {m->layout->cols, grid->cols, at.q, MPI_COMM_NULL};
    return (distributed){
        {(scalar *)m->data, 0, 0, max(m->layout->ld, 1), upper, upper}, upper ? cols : rows, upper ? rows : cols};
}

static int run_on_grid(network *net, MPI_Comm comm, const tchol_mpi_grid *grid, seat at, bool upper,
                       const operand *operands, int count) {
    distributed *a = &net->a;
    *a = distribute(operands, grid, at, upper);
    /* Communicators of our own keep our messages apart from the program's. */
    MPI_Comm_split(comm, at.inside ? 0 : MPI_UNDEFINED, own_rank(a), &net->everyone);
    if (!at.inside) return 0;
    MPI_Comm_set_errhandler(net->everyone, MPI_ERRORS_ARE_FATAL); /* a lost message would leave the others waiting */
    int result;
    if (count == 1) {
        a->local.conjugated = false;
        MPI_Comm_split(net->everyone, a->cols.mine, a->rows.mine, &a->rows.peers);
        MPI_Comm_split(net->everyone, a->rows.mine, a->cols.mine, &a->cols.peers);
        result = TYPED(distributed_potrf)(net);
        MPI_Comm_free(&a->rows.peers);
        MPI_Comm_free(&a->cols.peers);
    } else {
        const distributed b = distribute(operands + 1, grid, at, false);
        result = TYPED(distributed_potrs)(net, &b, operands[1].cols);
    }
    MPI_Comm_free(&net->everyone);
    return result;
}

static int run(const char *name, MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n,
               const operand *operands, int count) {
    int started, finished, rank, size;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started || finished || comm == MPI_COMM_NULL) return -1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);

    options chosen = {
        .kernels = tchol_get_kernels(), .threads = threads_for_rank(comm), .verbose = tchol_get_verbose()};
    call c;
    call_open(&c, &chosen);
    c.started = nanoseconds();
    const int64_t nrhs = operands[count - 1].cols;
    const bool is_grid = grid && grid->rows >= 1 && grid->cols >= 1 && (int64_t)grid->rows * grid->cols <= size &&
                         (grid->order == TCHOL_ROW_MAJOR || grid->order == TCHOL_COL_MAJOR);
    int result = !is_grid                               ? -2
                 : check_form(TCHOL_COL_MAJOR, uplo, 0) ? -3
                 : n < 0 || n > INT32_MAX               ? -4
                 : nrhs < 0 || nrhs > INT32_MAX         ? -5
                                                        : 0;
    seat at = {0};
    if (is_grid)
        at = grid->order == TCHOL_ROW_MAJOR ? (seat){false, rank / grid->cols, rank % grid->cols}
                                            : (seat){false, rank % grid->rows, rank / grid->rows};
    at.inside = is_grid && rank < grid->rows * grid->cols;
    for (int i = 0; i < count && !result; i++) result = check_operand(&operands[i], n, grid, at);

    network net = {.call = &c,
                   .n = n,
                   .width = min(n, tchol_get_tile() ? tchol_get_tile() : kernels_of(chosen.kernels, 0)->max_tile)};
    result = agree(comm, result, grid, uplo, n, operands, count, &net.width);
    if (!result && is_grid && n > 0 && nrhs > 0) {
        result = run_on_grid(&net, comm, grid, at, !is_lower(uplo), operands, count);
        if (size > grid->rows * grid->cols) MPI_Bcast(&result, 1, MPI_INT, 0, comm);
        snprintf(c.details, sizeof c.details, " grid=%dx%d rank=%d", grid->rows, grid->cols, rank);
    }
    c.tile = net.width;
    return call_end(&c, name, n, result);
}

int MPI_PUBLIC(potrf)(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, scalar *a,
                      const tchol_mpi_layout *layout) {
    return run("mpi_" ROUTINE(potrf), comm, grid, uplo, n, &(operand){a, layout, n, 5}, 1);
}

int MPI_PUBLIC(potrs)(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs, const scalar *l,
                      const tchol_mpi_layout *l_layout, scalar *b, const tchol_mpi_layout *b_layout) {
    return run("mpi_" ROUTINE(potrs), comm, grid, uplo, n, (operand[]){{l, l_layout, n, 6}, {b, b_layout, nrhs, 8}}, 2);
}
