#include "mpi/panel.h"

#include "algo/algo.h"

static void place_panel(panel *p, int64_t first) {
    const network *net = p->net;
    p->columns = (range){first, min(first + net->width, net->n)};
    p->below = (range){p->columns.end, net->n};
    const int64_t width = length(p->columns);
    const view own = local_part(&net->a, p->below, p->columns), rest = local_part(&net->a, p->below, p->below);
    p->diagonal = buffer_like(net, p->memory[0], width, width);
    p->row = net->a.cols.count == 1 ? own : buffer_like(net, p->memory[1], rest.rows, width);
    p->column = buffer_like(net, p->memory[2], rest.cols, width);
}

void lay_out_panel(panel *p, arena *memory) {
    const network *net = p->net;
    const view all = local_part(&net->a, (range){0, net->n}, (range){0, net->n});
    p->memory[0] = take(memory, net->width * net->width, sizeof(scalar));
    p->memory[1] = take(memory, net->a.cols.count == 1 ? 0 : all.rows * net->width, sizeof(scalar));
    p->memory[2] = take(memory, all.cols * net->width, sizeof(scalar));
}

/* The ranks of a row split its trsm evenly, whichever of them own the columns. */
static view share_of(const panel *p, const view *rows, int q) {
    const int64_t each = round_up(ceil_div(rows->rows, p->net->a.cols.count), 16), first = min(q * each, rows->rows);
    return subview(rows, first, 0, min(each, rows->rows - first), rows->cols);
}

bool reserve_panel(panel *p) {
    bool ready = true;
    for (int64_t first = 0; first < p->net->n && ready; first += p->net->width) {
        place_panel(p, first);
        const view share = share_of(p, &p->row, p->net->a.cols.mine);
        ready = TYPED(reserve_potrf)(p->net->call, &p->diagonal) &&
                TYPED(reserve_divide)(p->net->call, &share, &p->diagonal);
    }
    return ready;
}

/* The diagonal tile goes to one rank, and each share of the rows below to the rank that will solve it. */
static void gather(panel *p) {
    network *net = p->net;
    const axis *cols = &net->a.cols;
    gather_diagonal(net, p->columns, &p->diagonal);
    const view own = local_part(&net->a, p->below, p->columns), mine = share_of(p, &p->row, cols->mine);
    for (int q = 0; q < cols->count && cols->count > 1; q++) {
        const view theirs = share_of(p, &own, q);
        select_all(&net->picked[0], 0, mine.rows);
        select_owned(&net->picked[1], p->columns, cols, q, NULL, 0, NULL);
        if (q == cols->mine) {
            exchange(net, DISTRIBUTE, &mine, &theirs);
            continue;
        }
        post(net, RECEIVE, &mine, q, cols->peers);
        pick_all(net, &theirs);
        post(net, SEND, &theirs, q, cols->peers);
    }
}

/* One rank alone decides whether the pivots are good, so all agree. */
static void factor(panel *p) {
    network *net = p->net;
    const int root = diagonal_root(net, p->columns);
    if (root == own_rank(&net->a)) p->bad_pivot = TYPED(cpu_potrf)(net->call, &p->diagonal);
    MPI_Ibcast(&p->bad_pivot, 1, MPI_INT64_T, root, net->everyone, &net->requests[net->pending++]);
    pick_all(net, &p->diagonal);
    post(net, BROADCAST, &p->diagonal, root, net->everyone);
}

static void store_diagonal(const panel *p) {
    const distributed *a = &p->net->a;
    const range cols = local_range(&a->cols, a->cols.mine, p->columns);
    selection *rows = &p->net->picked[0];
    select_all(&p->net->picked[1], 0, 1);
    for (int64_t j = cols.first; j < cols.end; j++) {
        const int64_t global = global_index(&a->cols, j), corner = global - p->columns.first;
        const range lower = {global, p->columns.end};
        const view from = subview(&p->diagonal, corner, corner, length(lower), 1),
                   to = local_part(a, lower, (range){global, global + 1});
        select_owned(rows, lower, &a->rows, a->rows.mine, NULL, 0, NULL);
        exchange(p->net, COLLECT, &from, &to);
    }
}

/* trsm, and the row message. */
static void solve(panel *p) {
    network *net = p->net;
    const axis *cols = &net->a.cols;
    const view mine = share_of(p, &p->row, cols->mine);
    TYPED(divide)(net->call, &mine, &p->diagonal);
    for (int q = 0; q < cols->count && cols->count > 1; q++) {
        const view theirs = share_of(p, &p->row, q);
        pick_all(net, &theirs);
        post(net, BROADCAST, &theirs, q, cols->peers);
    }
}

/* The rows whose diagonal PEs are on this rank go on, down its column. */
static void share(panel *p) {
    network *net = p->net;
    const axis *rows = &net->a.rows, *cols = &net->a.cols;
    const selection *from = &net->picked[0];
    select_owned(&net->picked[0], p->below, rows, rows->mine, cols, cols->mine, rows);
    for (int r = 0; r < from->count; r++)
        for (int64_t i = from->starts[r], end = i + from->lengths[r], run; i < end; i += run) {
            const int64_t global = global_index(rows, local_range(rows, rows->mine, p->below).first + i);
            run = min(end - i, left_in_block(rows, global));
            const view source = subview(&p->row, i, 0, run, p->row.cols);
            const view target =
                subview(&p->column, length(local_range(cols, cols->mine, (range){p->below.first, global})), 0, run,
                        p->row.cols);
            TYPED(copy)(&target, &source, FULL);
        }
    select_all(&net->picked[1], 0, p->column.cols);
    for (int place = 0; place < rows->count && rows->count > 1; place++) {
        select_owned(&net->picked[0], p->below, rows, place, cols, cols->mine, cols);
        post(net, BROADCAST, &p->column, place, rows->peers);
    }
    const view own = local_part(&net->a, p->below, p->columns);
    select_all(&net->picked[0], 0, own.rows);
    select_owned(&net->picked[1], p->columns, cols, cols->mine, NULL, 0, NULL);
    if (cols->count > 1) exchange(net, COLLECT, &p->row, &own);
}

void start_panel(panel *p, int64_t first) {
    place_panel(p, first);
    p->stage = GATHER;
    advance_panel(p, false);
}

void advance_panel(panel *p, bool wait) {
    for (; p->stage != READY && have_arrived(p->net, wait); p->stage++) {
        if (p->stage == GATHER) gather(p);
        if (p->stage == FACTOR) factor(p);
        if (p->stage == SOLVE && !p->bad_pivot) solve(p);
        if (p->stage == SOLVE) store_diagonal(p);
        if (p->stage == SHARE && !p->bad_pivot) share(p);
    }
}
