#include "mpi/potrf.h"

#include "grid/grid.h"
#include "tile/tuning.h"

#include <string.h>

static void potrf(const ranks_potrf *f, int64_t k) {
    const range panel = panel_of_step(f, k);
    if (diagonal_root(f->a, panel) != own_rank(f->a)) return;
    const view a_kk = diagonal_of(f, k);
    assemble(f->a, panel, panel, f->diagonal_pieces, &a_kk);
    const int32_t bad_pivot =
        (int32_t)f->set->potrf(&a_kk, envelope_open(envelope_at(&f->divisors, 0, k), &a_kk, LOWER));
    memset(a_kk.data + a_kk.rows * a_kk.cols, 0, (size_t)a_kk.rows * sizeof(scalar));
    memcpy(a_kk.data + a_kk.rows * a_kk.cols, &bad_pivot, sizeof bad_pivot);
}

static int64_t receive_diagonal(const ranks_potrf *f, int64_t k) {
    const range panel = panel_of_step(f, k), own = local_range(&f->a->cols, f->a->cols.mine, panel);
    const view l_kk = diagonal_of(f, k);
    for (int64_t local = own.first; local < own.end; local++) { /* column by column, to spare the other triangle */
        const int64_t j = global_index(&f->a->cols, local), corner = j - panel.first;
        const selection rows = owned_by(&f->a->rows, f->a->rows.mine, (range){j, panel.end}),
                        column = all_of((range){j, j + 1});
        const view from = subview(&l_kk, corner, corner, panel.end - j, 1),
                   to = share_at(f->a, rows.within, column.within);
        move_piece(COLLECT, &from, &rows, &column, &to);
    }
    int32_t bad_pivot;
    memcpy(&bad_pivot, l_kk.data + l_kk.rows * l_kk.cols, sizeof bad_pivot);
    if (bad_pivot) return panel.first + bad_pivot;
    if (diagonal_root(f->a, panel) != own_rank(f->a))
        f->set->pack_divisor(&l_kk, REAL_DIAGONAL, envelope_open(envelope_at(&f->divisors, 0, k), &l_kk, LOWER));
    return 0;
}

static void trsm(const ranks_potrf *f, int64_t i, int64_t k) {
    if (solver_of(f, i, k) != f->a->cols.mine) return;
    if (f->a->cols.count > 1) assemble_row(f, i, k);
    const view a_ik = solved_rows(f, i, k);
    panel_solve(&f->rows, &a_ik, envelope_at(&f->divisors, 0, k), envelope_at(&f->rows, i, k));
}

static void pack_unless_empty(const panel *p, envelope *e, const view *rows) {
    e->empty = TYPED(contents_of)(rows) != NOT_ONLY_ZEROS;
    if (!e->empty) panel_pack(p, e, rows, FULL);
}

static void receive_row(const ranks_potrf *f, int64_t i, int64_t k) {
    const axis *cols = &f->a->cols;
    const range rows = rows_of_pe(f, i, k);
    const view l_ik = solved_rows(f, i, k), own = share_at(f->a, rows, panel_of_step(f, k));
    const selection all = all_of((range){0, l_ik.rows}), ours = owned_by(cols, cols->mine, panel_of_step(f, k));
    envelope *e = envelope_at(&f->rows, i, k);
    if (solver_of(f, i, k) == cols->mine)
        panel_cheapen(&f->rows, e, NULL);
    else
        pack_unless_empty(&f->rows, e, &l_ik);
    if (cols->count > 1) move_piece(COLLECT, &l_ik, &all, &ours, &own);
}

static void receive_column(const ranks_potrf *f, int64_t j, int64_t k) {
    const view l_jk = assemble_column(f, j, k);
    envelope *e = envelope_at(&f->columns, j, k);
    pack_unless_empty(&f->columns, e, &l_jk);
}

/* A rank's piece of the diagonal is a staircase. */
static void syrk_or_gemm(const ranks_potrf *f, int64_t i, int64_t j, int64_t k) {
    const distributed *a = f->a;
    const range rows = local_range(&a->rows, a->rows.mine, rows_of_pe(f, i, k));
    const range cols = local_range(&a->cols, a->cols.mine, columns_of_pe(f, j, k));
    const range runs = a->local.transposed ? rows : cols, along = a->local.transposed ? cols : rows;
    const axis *of_runs = a->local.transposed ? &a->rows : &a->cols;
    const staircase steps = {f->edges + runs.first - local_range(of_runs, of_runs->mine, (range){0, 0}).first,
                             along.first};
    const view a_ij = tile_at(&a->local, rows, cols);
    const bool crosses = columns_of_pe(f, j, k).end > rows_of_pe(f, i, k).first;
    panel_product_below(&f->rows, &a_ij, envelope_at(&f->rows, i, k), envelope_at(&f->columns, j, k),
                        crosses ? &steps : NULL);
}

static int64_t act(void *context, const pe_task *t, UNUSED int member) {
    const ranks_potrf *f = context;
    switch (t->operation) {
    case PE_POTRF: potrf(f, t->k); break;
    case PE_RECEIVE_DIAGONAL: return receive_diagonal(f, t->k);
    case PE_TRSM: trsm(f, t->i, t->k); break;
    case PE_RECEIVE_ROW: receive_row(f, t->i, t->k); break;
    case PE_RECEIVE_COLUMN: receive_column(f, t->j, t->k); break;
    default: syrk_or_gemm(f, t->i, t->j, t->k);
    }
    return 0;
}

/* A rank's shares of the groups may be far from even, so each message has just the room that it needs. */
static void lay_out_panel(const ranks_potrf *f, panel *p, const axis *a, int64_t groups, int64_t tiles_in_each,
                          arena *memory) {
    const tiling *tiles = &f->net->tiles;
    int64_t *offsets = arena_take(memory, groups, sizeof *offsets);
    *p = (panel){.set = f->set,
                 .economy = plan_economy(f->net->call, f->set, tiles->n, tiles->size, true),
                 .rows = groups,
                 .steps = WINDOW,
                 .offsets = offsets};
    for (int64_t g = 0; g < groups; g++) {
        if (offsets) offsets[g] = p->step_bytes;
        p->step_bytes += envelope_bytes(p, count_at(a, a->mine, past_panel(f, g, tiles_in_each, 0)), tiles->size);
    }
    panel_lay_out(p, memory);
}

static void lay_out_mail(mailbag *bag, int64_t messages, arena *memory) {
    MPI_Request *requests = arena_take(memory, messages, sizeof(MPI_Request));
    if (bag) *bag = (mailbag){requests, 0};
}

static int64_t lay_out(ranks_potrf *f, arena memory) {
    const distributed *a = f->a;
    const int64_t n = f->net->tiles.n, size = f->net->tiles.size, rows = f->pattern.live_rows;
    const view all = share_at(a, (range){0, n}, (range){0, n});
    f->divisors = panel_of(f->set, NO_ECONOMY, 1, WINDOW, size, size);
    panel_lay_out(&f->divisors, &memory);
    lay_out_panel(f, &f->rows, &a->rows, rows, f->pattern.row_group, &memory);
    lay_out_panel(f, &f->columns, &a->cols, f->pattern.live_columns, f->pattern.column_group, &memory);
    f->edges = arena_take(&memory, max(all.rows, all.cols), sizeof *f->edges);

    const int64_t panel_entries = a->cols.count > 1 && size < n ? all.rows * size : 0;
    const int64_t column_entries =
        size < n ? largest_share(&f->net->tiles, &a->cols, f->pattern.column_group) * size : 0;
    f->diagonals = arena_take(&memory, WINDOW * size * (size + 1), sizeof(scalar));
    f->diagonal_pieces = arena_take(&memory, size * size, sizeof(scalar));
    f->solved = arena_take(&memory, WINDOW * panel_entries, sizeof(scalar));
    f->row_pieces = arena_take(&memory, panel_entries, sizeof(scalar));
    f->column = arena_take(&memory, column_entries, sizeof(scalar));
    f->column_pieces = arena_take(&memory, column_entries, sizeof(scalar));
    lay_out_mail(&f->diagonal_mail, (int64_t)a->rows.count * a->cols.count + 1, &memory);
    lay_out_mail(&f->column_mail, a->rows.count, &memory);
    f->row_mail = arena_take(&memory, rows * WINDOW, sizeof *f->row_mail);
    for (int64_t i = 0; i < rows * WINDOW; i++)
        lay_out_mail(f->row_mail ? &f->row_mail[i] : NULL, a->cols.count, &memory);
    f->gathering = arena_take(&memory, rows, sizeof *f->gathering);
    f->grid_memory = arena_take(&memory, grid_bytes(f->net->call, &f->pattern.pattern, f->threads), 1);
    return memory.used;
}

static void find_edges(const ranks_potrf *f) {
    const bool transposed = f->a->local.transposed;
    const axis *runs = transposed ? &f->a->rows : &f->a->cols, *along = transposed ? &f->a->cols : &f->a->rows;
    const range own = local_range(runs, runs->mine, (range){0, f->net->tiles.n});
    for (int64_t run = own.first; run < own.end; run++)
        f->edges[run - own.first] =
            local_range(along, along->mine, (range){0, global_index(runs, run) + transposed}).end;
}

int TYPED(distributed_potrf)(const network *net) {
    const distributed *a = &net->a;
    const int32_t count = (int32_t)net->tiles.count;
    const view all = share_at(a, (range){0, net->tiles.n}, (range){0, net->tiles.n});
    ranks_potrf f = {
        .net = net, .a = a, .set = plan_kernels(net->call, net->tiles.n, a->local.ld), .local_rows = all.rows};
    f.first_row = local_range(&a->rows, a->rows.mine, (range){0, 0}).first;
    const int64_t rows = ceil_div(count, a->rows.count), columns = ceil_div(count, a->cols.count);
    f.threads = plan_threads(net->call, (double)all.rows * (double)all.cols * (double)net->tiles.n / 6, rows * columns);
    f.pattern = (cholesky_pattern){.pattern.window = WINDOW,
                                   .tiles = count,
                                   .factored = count,
                                   .on_ranks = true,
                                   .classes = classes_for(f.threads, rows, columns),
                                   .row_group = a->rows.count,
                                   .column_group = a->cols.count};
    cholesky_pattern_finish(&f.pattern);
    char *memory = workspace_take_block(lay_out(&f, (arena){0}));
    int result = TCHOL_ERR_MEMORY;
    if (all_are(memory, net->everyone)) {
        lay_out(&f, (arena){memory, 0});
        find_edges(&f);
        const grid_job job = {.pattern = &f.pattern.pattern,
                              .threads = f.threads,
                              .context = &f,
                              .act = act,
                              .exchange = potrf_exchange,
                              .routine = "potrf"};
        result = (int)grid_run(net->call, &job, f.grid_memory);
        for (int64_t i = 0; i < rows * WINDOW; i++) await_arrival(&f.row_mail[i]);
    }
    if (memory) workspace_return_block(memory);
    return result;
}
