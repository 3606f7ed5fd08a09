/* The PE grid on MPI ranks. A rank runs the syrk and gemm of all its PEs as one staircase of local tiles.
 * The next panel's tiles go first, so that its messages travel while the rest are updated. */
#include "algo/plan.h"
#include "mpi/panel.h"

#include <stdatomic.h>

typedef struct {
    network *net;
    const kernels *set;
    panel panel;
    char *messages;     /* one for each row of tiles, then for each column */
    char *wide_message; /* but that of the next panel's columns, which may be more than a tile */
    int64_t message_bytes;
    bool *empty;    /* of each message */
    int64_t *edges; /* for each run of the local matrix: its first row, or the end of its columns, that is lower */

    view rest;            /* this rank's part of what the step updates */
    int64_t depth, ahead; /* the panel's width; the columns of `rest` in the next panel */
    tiling rows, cols;    /* of those rows, and of the other columns */
    int64_t tasks;
    _Atomic int64_t next;
    _Atomic bool pause; /* a stage of the panel wants the threads */
} trailing;

/* Column 0 of the tiles is the next panel's, and may be empty. */
static range tile_columns(const trailing *t, int64_t j) {
    return j == 0 ? (range){0, t->ahead}
                  : (range){t->ahead + tile_start(&t->cols, j - 1), t->ahead + tile_start(&t->cols, j)};
}

static range rows_of_message(const trailing *t, int64_t index) {
    return index < t->rows.count ? (range){tile_start(&t->rows, index), tile_start(&t->rows, index + 1)}
                                 : tile_columns(t, index - t->rows.count);
}

static message message_of(const trailing *t, int64_t index) {
    char *memory = index == t->rows.count ? t->wide_message : t->messages + index * t->message_bytes;
    return (message){(real *)memory, length(rows_of_message(t, index)), t->depth, FULL};
}

static void pack_message(void *context, int64_t index, UNUSED int member) {
    const trailing *t = context;
    const message out = message_of(t, index);
    const view part = subview(index < t->rows.count ? &t->panel.row : &t->panel.column, rows_of_message(t, index).first,
                              0, out.rows, t->depth);
    if (!(t->empty[index] = TYPED(is_zero)(&part))) t->set->pack(&part, &out);
}

static void update_tile(const trailing *t, int64_t i, int64_t j) {
    const range rows = rows_of_message(t, i), cols = tile_columns(t, j);
    if (t->empty[i] || t->empty[t->rows.count + j]) return;
    const view tile = subview(&t->rest, rows.first, cols.first, length(rows), length(cols));
    const message row = message_of(t, i), column = message_of(t, t->rows.count + j);
    const staircase steps = tile.transposed ? (staircase){t->edges + rows.first, cols.first}
                                            : (staircase){t->edges + cols.first, rows.first};
    const bool any = tile.transposed ? t->edges[rows.end - 1] > cols.first : t->edges[cols.first] < rows.end;
    if (any) t->set->gemm_lower(&tile, &row, &column, &steps);
}

static void update_ahead(void *context, int64_t i, UNUSED int member) { update_tile(context, i, 0); }

/* The caller's thread also keeps the panel's messages moving. */
static turn update_rest(void *context, int member) {
    trailing *t = context;
    for (int64_t task; !t->pause && (task = t->next++) < t->tasks;) {
        if (t->rest.transposed)
            update_tile(t, task % t->rows.count, 1 + task / t->rows.count);
        else
            update_tile(t, task / t->cols.count, 1 + task % t->cols.count);
        if (member == 0 && t->panel.stage != READY && have_arrived(t->net, false)) t->pause = true;
    }
    return TURN_FINISHED;
}

/* Cuts what lies below the finished panel into tiles, and packs the panel's messages for them. */
static int prepare_step(trailing *t) {
    const distributed *a = &t->net->a;
    const range below = t->panel.below;
    t->rest = local_part(a, below, below);
    t->depth = length(t->panel.columns);
    t->ahead = local_part(a, below, (range){below.first, min(below.first + t->net->width, below.end)}).cols;
    t->rows = even_tiles(t->set, t->rest.rows, 1);
    t->cols = even_tiles(t->set, t->rest.cols - t->ahead, 1);
    t->tasks = t->rows.count * t->cols.count;
    t->next = 0;

    const axis *runs = t->rest.transposed ? &a->rows : &a->cols, *other = t->rest.transposed ? &a->cols : &a->rows;
    const range own = local_range(runs, runs->mine, below);
    for (int64_t run = own.first; run < own.end; run++)
        t->edges[run - own.first] =
            length(local_range(other, other->mine, (range){below.first, global_index(runs, run) + t->rest.transposed}));

    const int threads =
        plan_threads(t->net->call, (double)t->rest.rows * (double)t->rest.cols * (double)t->depth / 2, t->tasks + 1);
    team_for(threads, t->rows.count + 1 + t->cols.count, pack_message, t);
    return threads;
}

static void lay_out(trailing *t, arena *memory) {
    const network *net = t->net;
    const view all = local_part(&net->a, (range){0, net->n}, (range){0, net->n});
    lay_out_network(t->net, memory);
    lay_out_panel(&t->panel, memory);
    t->message_bytes = t->set->packed_bytes(min(t->set->max_tile, net->n), net->width);
    t->wide_message = take(memory, t->set->packed_bytes(min(net->width, net->n - net->width), net->width), 1);
    const int64_t most = net->width == net->n ? 0 : (all.rows + all.cols) / t->set->max_tile + 6;
    t->messages = take(memory, most, (size_t)t->message_bytes);
    t->empty = take(memory, most, sizeof(bool));
    t->edges = take(memory, max(all.rows, all.cols), sizeof *t->edges);
}

int TYPED(distributed_potrf)(network *net) {
    trailing t = {.net = net, .set = plan_kernels(net->call, net->a.local.ld), .panel.net = net};
    arena memory = {0};
    lay_out(&t, &memory);
    memory = (arena){workspace_take_block(memory.used), 0};
    if (memory.base) lay_out(&t, &memory);
    const bool ready = all_are(memory.base && reserve_panel(&t.panel), net->everyone);

    if (ready) start_panel(&t.panel, 0);
    while (ready && (advance_panel(&t.panel, true), !t.panel.bad_pivot) && length(t.panel.below) > 0) {
        const int threads = prepare_step(&t);
        team_for(threads, t.rows.count, update_ahead, &t);
        start_panel(&t.panel, t.panel.below.first);
        while (t.next < t.tasks) {
            t.pause = false;
            note_threads(net->call, team_run(threads, update_rest, &t));
            advance_panel(&t.panel, false);
        }
    }
    if (memory.base) workspace_return_block(memory.base);
    return !ready ? TCHOL_ERR_MEMORY : t.panel.bad_pivot ? (int)(t.panel.columns.first + t.panel.bad_pivot) : 0;
}
