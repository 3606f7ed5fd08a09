/* B := inv(L L') B on the ranks. L stays where it is, and B may be laid out in any way.
 *
 * For each panel, the ranks add up their parts of its rows of B, less what they owe it; the rank with the
 * diagonal tile solves with that; and the result goes to all. */
#include "algo/algo.h"
#include "algo/plan.h"
#include "mpi/network.h"

#include <string.h>

typedef struct {
    network *net;
    const distributed *b;
    range chunk;         /* the columns of B in hand */
    scalar *tile;        /* L_kk */
    scalar *share, *sum; /* the panel's rows of the chunk: this rank's part, and all ranks' */
    scalar *own;         /* those of them that match this rank's columns of L */
    scalar *kept;        /* for this rank's rows of L: going down, what it owes them; coming back, their solution */
} solver;

static view zeros(scalar *memory, int64_t rows, int64_t cols) {
    return column_major(memset(memory, 0, (size_t)(rows * cols) * sizeof *memory), rows, cols, max(rows, 1));
}

/* The rows of `kept` for a range. */
static view kept_rows(const solver *s, range global) {
    const axis *rows = &s->net->a.rows;
    const range all = local_range(rows, rows->mine, (range){0, s->net->n}),
                part = local_range(rows, rows->mine, global);
    return column_major(s->kept + part.first - all.first, length(part), length(s->chunk), max(length(all), 1));
}

/* Between the panel's rows of the chunk and this rank's part of them, by one axis or by two. */
static void move(const solver *s, movement how, range panel, const axis *rows, const axis *cols, const view *sum,
                 const view *part) {
    select_owned(&s->net->picked[0], panel, rows, rows->mine, NULL, 0, NULL);
    if (cols)
        select_owned(&s->net->picked[1], s->chunk, cols, cols->mine, NULL, 0, NULL);
    else
        select_all(&s->net->picked[1], 0, sum->cols);
    exchange(s->net, how, sum, part);
}

/* C -= A X */
static void subtract_product(call *c, const view *target, const view *a, const view *x) {
    const view right = adjoint(x);
    TYPED(rank_update)(c, target, a, &right, 0);
}

static void step(const solver *s, range panel, bool back) {
    network *net = s->net;
    const distributed *a = &net->a;
    const range below = {panel.end, net->n};
    const int root = diagonal_root(net, panel);
    const view tile = buffer_like(net, s->tile, length(panel), length(panel)), l = local_part(a, below, panel),
               upper = adjoint(&l);
    const view b = local_part(s->b, panel, s->chunk), kept_here = kept_rows(s, panel), kept_below = kept_rows(s, below);
    const view share = zeros(s->share, length(panel), length(s->chunk)), own = zeros(s->own, l.cols, share.cols);
    const view sum = column_major(s->sum, share.rows, share.cols, share.ld);
    gather_diagonal(net, panel, &tile);

    move(s, DISTRIBUTE, panel, &s->b->rows, &s->b->cols, &share, &b);
    if (back) subtract_product(net->call, &own, &upper, &kept_below);
    move(s, ADD_TO_SPREAD, panel, back ? &a->cols : &a->rows, NULL, &share, back ? &own : &kept_here);
    const bool is_root = root == own_rank(a);
    MPI_Reduce(share.data, sum.data, (int)(sum.rows * sum.cols), MPI_SCALAR, MPI_SUM, root, net->everyone);
    have_arrived(net, true);
    if (is_root) TYPED(solve)(net->call, &tile, &sum, back ? BACKWARD : FORWARD);
    MPI_Bcast(sum.data, (int)(sum.rows * sum.cols), MPI_SCALAR, root, net->everyone);

    move(s, COLLECT, panel, &s->b->rows, &s->b->cols, &sum, &b);
    move(s, COLLECT, panel, back ? &a->rows : &a->cols, NULL, &sum, back ? &kept_here : &own);
    if (!back) subtract_product(net->call, &kept_below, &l, &own);
}

static void lay_out(solver *s, arena *memory, int64_t rows, int64_t chunk) {
    const int64_t width = s->net->width;
    lay_out_network(s->net, memory);
    s->tile = take(memory, width * width, sizeof(scalar));
    s->share = take(memory, width * chunk, sizeof(scalar));
    s->sum = take(memory, width * chunk, sizeof(scalar));
    s->own = take(memory, width * chunk, sizeof(scalar));
    s->kept = take(memory, rows * chunk, sizeof(scalar));
}

int TYPED(distributed_potrs)(network *net, const distributed *b, int64_t nrhs) {
    const int64_t n = net->n, width = net->width, chunk = min(nrhs, MOST_COLUMNS),
                  rows = local_part(&net->a, (range){0, n}, (range){0, n}).rows;
    solver s = {.net = net, .b = b};
    arena memory = {0};
    lay_out(&s, &memory, rows, chunk);
    memory = (arena){workspace_take_block(memory.used), 0};
    bool ready = memory.base &&
                 workspace_get(&net->call->workspace, TYPED(rank_update_bytes)(net->call, net->a.local.ld,
                                                                               rows + width + chunk, max(rows, width)));
    for (int last = 0; last < 4 && ready; last++) { /* the last panel and the last chunk may be short */
        const int64_t order = last & 1 ? n % width : width;
        const view tile = buffer_like(net, NULL, order, order),
                   sum = column_major(NULL, order, last & 2 ? nrhs % chunk : chunk, order);
        ready = TYPED(reserve_sweep)(net->call, &tile, &sum);
    }
    if ((ready = all_are(ready, net->everyone))) lay_out(&s, &memory, rows, chunk);

    for (int64_t column = 0; column < nrhs && ready; column += chunk) {
        s.chunk = (range){column, min(column + chunk, nrhs)};
        zeros(s.kept, rows, length(s.chunk));
        for (int64_t first = 0; first < n; first += width) step(&s, (range){first, min(first + width, n)}, false);
        for (int64_t first = (n - 1) / width * width; first >= 0; first -= width)
            step(&s, (range){first, min(first + width, n)}, true);
    }
    if (memory.base) workspace_return_block(memory.base);
    return ready ? 0 : TCHOL_ERR_MEMORY;
}
