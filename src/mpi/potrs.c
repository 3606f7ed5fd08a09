/* B := inv(L L') B: the sweep pattern on MPI ranks, once with T = L and once with T = L'. L stays where it is, and B
 * may be laid out in any way.
 *
 * A rank multiplies its pieces of T, and keeps what it owes each row of B. Before each task:
 *
 *   pack      the pieces of T_kk go to one rank, the root, some steps ahead
 *   trsm      the pieces of B_k, and all that is owed to it, go to the root, which adds them up and solves
 *   receive   the root sends each rank the rows of the result that match its columns of T, and its piece of B_k */
#include "grid/grid.h"
#include "grid/sweep.h"
#include "mpi/network.h"
#include "tile/tuning.h"

#include <string.h>

enum { WINDOW = 3, MOST_COLUMNS = 512, MOST_CHUNKS = 2 };
enum { TAG_DIAGONAL, TAG_B, TAG_OWED, TAG_SOLVED, TAG_RESULT, TAGS };

/* What a chunk that is at work has for itself. */
typedef struct {
    scalar *owed;            /* for this rank's rows of T */
    scalar *sum;             /* B_k, at the root */
    scalar *b_pieces, *dues; /* on their way to the root, or from it */
    scalar *received;        /* this rank's rows of the result, for each step in flight */
    mailbag mail;
} chunk_state;

typedef struct {
    const network *net;
    const kernels *set;
    distributed t;
    const distributed *b;
    tiling chunks;
    bool by_vectors;
    int threads;
    sweep_pattern pattern;
    int64_t local_rows;
    chunk_state at_work[MOST_CHUNKS];
    scalar *diagonals, *diagonal_pieces;
    mailbag diagonal_mail;
    panel divisors, columns, scratch; /* the last has a message for each member */
    char *grid_memory;
} solver;

/* A task's tile and chunk. */
typedef struct {
    range rows, cols;
    int root, tag;
    bool is_root;
    shape part;
    chunk_state *state;
    view sum, received;
} place;

static place place_of(solver *s, const pe_task *t) {
    const int64_t size = s->net->tiles.size;
    place at = {.rows = tile_range(&s->net->tiles, sweep_step_of(&s->pattern, t->k).source),
                .cols = tile_range(&s->chunks, t->j)};
    at.root = diagonal_root(&s->t, at.rows);
    at.is_root = at.root == own_rank(&s->t);
    at.tag = TAGS * (t->j % s->pattern.slab);
    at.part = s->pattern.kind == SWEEP_BACKWARD ? UPPER : LOWER;
    at.state = &s->at_work[t->j % s->pattern.slab];
    at.sum = compact_like(&s->b->local, at.state->sum, length_of(at.rows), length_of(at.cols));
    at.received = compact_like(&at.sum, at.state->received + t->k % WINDOW * size * s->chunks.size,
                               count_at(&s->t.cols, s->t.cols.mine, at.rows), at.sum.cols);
    return at;
}

static view owed_to(const solver *s, const place *at, range rows) {
    const axis *a = &s->t.rows;
    return column_major(at->state->owed + count_at(a, a->mine, (range){0, rows.first}), count_at(a, a->mine, rows),
                        length_of(at->cols), staggered_ld(s->local_rows, sizeof(scalar)));
}

/* T_kk, at the root: where it lies if that has all of it. */
static view diagonal_of(const solver *s, const place *at, int64_t k) {
    const view own = share_at(&s->t, at->rows, at->rows);
    const int64_t order = length_of(at->rows), size = s->net->tiles.size;
    return own.rows == order && own.cols == order
               ? own
               : compact_like(&own, s->diagonals + k % WINDOW * size * size, order, order);
}

/* At the root, goes through the other ranks that owe B_k: to post their messages, or to add those up. */
static void for_each_debtor(const solver *s, const place *at, bool posts) {
    const distributed *t = &s->t;
    const selection all = all_of(at->cols);
    scalar *memory = at->state->dues;
    for (int p = 0; p < t->rows.count; p++) {
        const selection rows = owned_by(&t->rows, p, at->rows);
        const int64_t height = count_at(&t->rows, p, at->rows);
        for (int q = 0; q < t->cols.count && height > 0; q++) {
            if (rank_at(t, p, q) == at->root) continue;
            const view due = compact_like(&at->sum, memory, height, at->sum.cols);
            if (posts)
                post(&at->state->mail, RECEIVE, &due, rank_at(t, p, q), at->tag + TAG_OWED, s->net->everyone);
            else
                move_piece(ADD_TO_WHOLE, &at->sum, &rows, &all, &due);
            memory += due.rows * due.cols;
        }
    }
}

static void send_to_root(const solver *s, const place *at) {
    gather_pieces(s->net, &at->state->mail, s->b, at->rows, at->cols, at->root, at->tag + TAG_B, at->state->b_pieces);
    if (at->is_root) {
        for_each_debtor(s, at, true);
        return;
    }
    const view owed = owed_to(s, at, at->rows), due = compact_like(&owed, at->state->dues, owed.rows, owed.cols);
    TYPED(copy)(&due, &owed, FULL);
    post(&at->state->mail, SEND, &due, at->root, at->tag + TAG_OWED, s->net->everyone);
}

static void send_from_root(const solver *s, const place *at) {
    const distributed *t = &s->t, *b = s->b;
    const selection all = all_of(at->cols);
    scalar *memory = at->state->dues;
    for (int q = 0; q < t->cols.count; q++) {
        const selection rows = owned_by(&t->cols, q, at->rows);
        const view piece = q == t->cols.mine
                               ? at->received
                               : compact_like(&at->sum, memory, count_at(&t->cols, q, at->rows), at->sum.cols);
        move_piece(COLLECT, &at->sum, &rows, &all, &piece);
        for (int p = 0; p < t->rows.count; p++)
            if (rank_at(t, p, q) != at->root)
                post(&at->state->mail, SEND, &piece, rank_at(t, p, q), at->tag + TAG_SOLVED, s->net->everyone);
        memory += piece.rows * piece.cols;
    }
    memory = at->state->b_pieces;
    for (int p = 0; p < b->rows.count; p++) {
        const selection rows = owned_by(&b->rows, p, at->rows);
        const int64_t height = count_at(&b->rows, p, at->rows);
        for (int q = 0; q < b->cols.count && height > 0; q++) {
            const selection cols = owned_by(&b->cols, q, at->cols);
            const bool is_own = rank_at(b, p, q) == at->root;
            const view piece = is_own ? share_at(b, at->rows, at->cols)
                                      : compact_like(&at->sum, memory, height, count_at(&b->cols, q, at->cols));
            move_piece(COLLECT, &at->sum, &rows, &cols, &piece);
            if (!is_own) post(&at->state->mail, SEND, &piece, rank_at(b, p, q), at->tag + TAG_RESULT, s->net->everyone);
            memory += piece.rows * piece.cols;
        }
    }
}

static view result_piece(const solver *s, const place *at) {
    const view own = share_at(s->b, at->rows, at->cols);
    return compact_like(&own, at->state->b_pieces, own.rows, own.cols);
}

static bool exchange(void *context, const pe_task *t, bool begins) {
    solver *s = context;
    if (!begins)
        return have_arrived(t->operation == PE_PACK_DIVISOR ? &s->diagonal_mail
                                                            : &s->at_work[t->j % s->pattern.slab].mail);
    const place at = place_of(s, t);
    if (t->operation == PE_PACK_DIVISOR) {
        gather_pieces(s->net, &s->diagonal_mail, &s->t, at.rows, at.rows, at.root, TAG_DIAGONAL, s->diagonal_pieces);
        return have_arrived(&s->diagonal_mail);
    }
    if (t->operation == PE_TRSM) {
        send_to_root(s, &at);
    } else if (at.is_root) {
        send_from_root(s, &at);
    } else {
        const view result = result_piece(s, &at);
        post(&at.state->mail, RECEIVE, &at.received, at.root, at.tag + TAG_SOLVED, s->net->everyone);
        post(&at.state->mail, RECEIVE, &result, at.root, at.tag + TAG_RESULT, s->net->everyone);
    }
    return have_arrived(&at.state->mail);
}

static void pack_divisor(const solver *s, const place *at, int64_t k) {
    const view t_kk = diagonal_of(s, at, k), conjugated = conjugate(&t_kk);
    if (t_kk.data != share_at(&s->t, at->rows, at->rows).data)
        assemble(&s->t, at->rows, at->rows, s->diagonal_pieces, &t_kk);
    if (!s->by_vectors)
        s->set->pack_divisor(&conjugated, REAL_DIAGONAL,
                             envelope_open(envelope_at(&s->divisors, 0, k), &t_kk, at->part));
}

static void trsm(const solver *s, const place *at, int64_t k, int member) {
    const selection own_rows = owned_by(&s->t.rows, s->t.rows.mine, at->rows), all = all_of(at->cols);
    const view owed = owed_to(s, at, at->rows), t_kk = diagonal_of(s, at, k), z = transpose(&at->sum);
    assemble(s->b, at->rows, at->cols, at->state->b_pieces, &at->sum);
    move_piece(ADD_TO_WHOLE, &at->sum, &own_rows, &all, &owed);
    for_each_debtor(s, at, false);
    if (s->by_vectors)
        s->set->trsv(&t_kk, at->part, REAL_DIAGONAL, &at->sum);
    else
        s->set->trsm(&z, &envelope_at(&s->divisors, 0, k)->message,
                     envelope_open(envelope_at(&s->scratch, member, 0), &z, FULL));
}

static void receive(const solver *s, const place *at, const pe_task *t) {
    const view own = share_at(s->b, at->rows, at->cols), result = result_piece(s, at);
    const view paid = owed_to(s, at, at->rows), z = transpose(&at->received);
    if (!at->is_root) TYPED(copy)(&own, &result, FULL);
    if (t->j + s->pattern.slab < s->pattern.chunks) TYPED(clear)(&paid); /* for the next slab */
    if (!s->by_vectors) panel_pack(&s->columns, envelope_at(&s->columns, t->j, t->k), &z, FULL);
}

static void gemm(const solver *s, const place *at, const pe_task *t, int member) {
    const range unsolved = at->part == UPPER ? (range){0, at->rows.first} : (range){at->rows.end, s->net->tiles.n};
    const range rows = overlap(group_range(&s->net->tiles, t->i, s->pattern.row_group), unsolved);
    const view t_ik = share_at(&s->t, rows, at->rows), owed = owed_to(s, at, rows);
    if (t_ik.rows == 0 || t_ik.cols == 0) return;
    if (s->by_vectors) {
        s->set->gemv(&t_ik, FULL, -1, false, &at->received, &owed);
        return;
    }
    const view conjugated = conjugate(&t_ik), z = transpose(&owed);
    envelope *packed = envelope_at(&s->scratch, member, 0);
    panel_pack(&s->scratch, packed, &conjugated, FULL);
    panel_product(&s->columns, &z, envelope_at(&s->columns, t->j, t->k), packed, SUBTRACT);
}

static int64_t act(void *context, const pe_task *t, int member) {
    solver *s = context;
    const place at = place_of(s, t);
    if (t->operation == PE_GEMM) gemm(s, &at, t, member);
    if (t->operation == PE_RECEIVE_COLUMN) receive(s, &at, t);
    if (t->operation == PE_PACK_DIVISOR && at.is_root) pack_divisor(s, &at, t->k);
    if (t->operation == PE_TRSM && at.is_root) trsm(s, &at, t->k, member);
    return 0;
}

static int64_t owed_entries(const solver *s) { return staggered_ld(s->local_rows, sizeof(scalar)) * s->chunks.size; }

static int64_t lay_out(solver *s, arena memory) {
    const int64_t size = s->net->tiles.size, width = s->chunks.size, ranks = (int64_t)s->t.rows.count * s->t.cols.count;
    for (chunk_state *c = s->at_work; c < s->at_work + s->pattern.slab; c++) {
        c->owed = arena_take(&memory, owed_entries(s), sizeof(scalar));
        c->sum = arena_take(&memory, size * width, sizeof(scalar));
        c->b_pieces = arena_take(&memory, size * width, sizeof(scalar));
        c->dues = arena_take(&memory, s->t.cols.count * size * width, sizeof(scalar));
        c->received = arena_take(&memory, WINDOW * size * width, sizeof(scalar));
        c->mail = (mailbag){arena_take(&memory, 2 * ranks, sizeof(MPI_Request)), 0};
    }
    s->diagonals = arena_take(&memory, WINDOW * size * size, sizeof(scalar));
    s->diagonal_pieces = arena_take(&memory, size * size, sizeof(scalar));
    s->diagonal_mail = (mailbag){arena_take(&memory, ranks, sizeof(MPI_Request)), 0};
    const int64_t steps = s->by_vectors ? 0 : WINDOW,
                  tallest = largest_share(&s->net->tiles, &s->t.rows, s->pattern.row_group);
    const economy saving = plan_economy(s->net->call, s->set, min(s->net->tiles.n, s->chunks.n), size, false);
    s->divisors = panel_of(s->set, NO_ECONOMY, 1, steps, size, size);
    s->columns = panel_of(s->set, saving, s->pattern.slab, steps, width, size);
    s->scratch = panel_of(s->set, saving, s->threads, min(steps, 1), max(tallest, width), size);
    panel_lay_out(&s->divisors, &memory);
    panel_lay_out(&s->columns, &memory);
    panel_lay_out(&s->scratch, &memory);
    s->grid_memory = arena_take(&memory, grid_bytes(s->net->call, &s->pattern.pattern, s->threads), 1);
    return memory.used;
}

/* Every rank cuts B alike, whatever its kernels. */
static int64_t plan(solver *s, const network *net, const distributed *b, int64_t nrhs, sweep_kind kind) {
    const distributed *a = &net->a;
    const int64_t n = net->tiles.n, count = net->tiles.count;
    *s = (solver){.net = net, .set = plan_kernels(net->call, n, a->local.ld), .t = *a, .b = b};
    if (kind == SWEEP_BACKWARD) s->t = (distributed){adjoint(&a->local), a->cols, a->rows};
    s->chunks = tiling_of(nrhs, min(nrhs, round_up(ceil_div(nrhs, ceil_div(nrhs, MOST_COLUMNS)), 24)), 0);
    s->by_vectors = nrhs <= s->set->few_vectors;
    const view all = share_at(&s->t, (range){0, n}, (range){0, n});
    s->local_rows = all.rows;
    const int64_t group = min(s->t.rows.count * (s->by_vectors ? ceil_div(LONGEST_RUN, net->tiles.size) : 1), count);
    const int64_t rows = ceil_div(count, group), slab = min(s->chunks.count, MOST_CHUNKS);
    s->threads =
        plan_threads(net->call, (double)all.rows * (double)all.cols / 2 * (double)(nrhs + STREAMING_COST), rows * slab);
    s->pattern = (sweep_pattern){.pattern.window = WINDOW,
                                 .kind = kind,
                                 .tiles = (int32_t)count,
                                 .inner = (int32_t)count,
                                 .chunks = (int32_t)s->chunks.count,
                                 .slab = (int32_t)slab,
                                 .classes = (int32_t)rows,
                                 .packers = 1,
                                 .on_ranks = true,
                                 .row_group = (int32_t)group};
    sweep_pattern_finish(&s->pattern);
    return lay_out(s, (arena){0});
}

static void sweep(solver *s, char *memory) {
    lay_out(s, (arena){memory, 0});
    for (int c = 0; c < s->pattern.slab; c++) memset(s->at_work[c].owed, 0, (size_t)owed_entries(s) * sizeof(scalar));
    const grid_job job = {.pattern = &s->pattern.pattern,
                          .threads = s->threads,
                          .context = s,
                          .act = act,
                          .exchange = exchange,
                          .routine = "trsm"};
    grid_run(s->net->call, &job, s->grid_memory);
}

int TYPED(distributed_potrs)(const network *net, const distributed *b, int64_t nrhs) {
    solver down, up;
    char *memory =
        workspace_take_block(max(plan(&down, net, b, nrhs, SWEEP_FORWARD), plan(&up, net, b, nrhs, SWEEP_BACKWARD)));
    const bool ready = all_are(memory, net->everyone);
    if (ready) {
        sweep(&down, memory);
        sweep(&up, memory);
    }
    if (memory) workspace_return_block(memory);
    return ready ? 0 : TCHOL_ERR_MEMORY;
}
