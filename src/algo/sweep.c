/* A triangle against columns B, tile by tile: solves and products.
 *
 * A few columns go one by one, and the triangle is read where it lies. More are cut into chunks, and
 * a chunk is seen transposed, as Z = B^T, so that it fills the lanes of the kernels that factor:
 *   B_i -= T_ik B_k   is   Z_i -= Z_k conj(T_ik)'. */
#include "algo/algo.h"

#include "algo/plan.h"

#include <stdatomic.h>
#include <string.h>

enum { SMALL = 48 }; /* two messages of this order fit the stack */

typedef struct {
    _Alignas(CACHE_LINE) _Atomic int64_t steps; /* that a chunk has finished */
} progress;

typedef struct {
    const kernels *set;
    view l, in, out; /* out takes products of `in`; a solve has the two the same */
    tiling tiles, chunks;
    bool by_vectors;
    int threads;
    int64_t first_step, steps; /* in each chunk */
    bool shares_chunks;        /* the threads take steps, as there are too few chunks to go round */
    progress *done;            /* for each shared chunk */
    scalar *columns;           /* room for two column-major copies of B, if by_vectors */
    char *messages;            /* two for each thread */
    int64_t message_bytes;
} sweep;

static bool plan_sweep(sweep *s, call *c, const view *l, const view *b) {
    const int64_t n = l->rows, k = b->cols;
    const kernels *set = s->set = plan_kernels(c, max(l->ld, b->ld));
    s->l = subview(l, 0, 0, n, n);
    s->in = s->out = subview(b, 0, 0, n, k);
    s->by_vectors = k <= set->few_vectors;
    const double work = square(n) / 2 * (s->by_vectors ? (double)k * STREAMING_COST : (double)k + STREAMING_COST);
    const bool parallel = threads_worth(work) >= 2;
    s->tiles = plan_tiles(c, s->by_vectors ? vector_tiles(set, n, k) : even_tiles(set, n, 1));
    s->chunks = s->by_vectors ? one_tile(k) : even_tiles(set, k, parallel && s->tiles.count < 4 ? 4 : 1);
    s->threads = plan_threads(c, work, s->chunks.count * ceil_div(s->tiles.count, 2));
    s->shares_chunks = s->threads > 1 && s->tiles.count > 1 && s->chunks.count < 8 * s->threads;

    const int64_t done_bytes = s->shares_chunks ? array_bytes(s->chunks.count, sizeof(progress)) : 0;
    s->message_bytes = s->by_vectors ? 0 : set->packed_bytes(max(s->tiles.size, s->chunks.size), s->tiles.size);
    char *memory = workspace_get(&c->workspace, done_bytes + (s->by_vectors ? array_bytes(2 * n * k, sizeof(scalar))
                                                                            : 2 * s->threads * s->message_bytes));
    if (!memory) return false;
    s->done = done_bytes ? memset(memory, 0, (size_t)done_bytes) : NULL;
    s->messages = memory + done_bytes;
    s->columns = (scalar *)s->messages;
    return true;
}

bool TYPED(reserve_sweep)(call *c, const view *l, const view *b) {
    sweep s;
    return l->rows == 0 || b->cols == 0 || plan_sweep(&s, c, l, b);
}

static view copy_columns(const sweep *s) {
    const view copy = column_major(s->columns, s->in.rows, s->in.cols, s->in.rows);
    TYPED(copy)(&copy, &s->in, FULL);
    return copy;
}

static bool has_contiguous_columns(const view *b) { return row_step(b) == 1; }

static view rows_of(const sweep *s, const view *b, int64_t i, int64_t chunk) {
    const view block = tile_of(b, &s->tiles, &s->chunks, i, chunk);
    return s->by_vectors ? block : transpose(&block);
}

/* out_i -= T_ik in_k, or as `mode` says. On the diagonal, only `part` of T counts. */
static void multiply_tile(const sweep *s, const view *t, shape part, update_mode mode, int64_t i, int64_t k,
                          int64_t chunk, int member) {
    const view t_ik = tile_of(t, &s->tiles, &s->tiles, i, k);
    const view from = rows_of(s, &s->in, k, chunk), to = rows_of(s, &s->out, i, chunk);
    if (i != k) part = FULL;
    if (s->by_vectors) {
        for (int64_t j = 0; j < to.cols; j++) {
            if (assigns(mode)) memset(entry(&to, 0, j), 0, (size_t)to.rows * sizeof(scalar));
            s->set->gemv(&t_ik, part, sign_of(mode), entry(&from, 0, j), entry(&to, 0, j));
        }
        return;
    }
    char *memory = s->messages + 2 * member * s->message_bytes;
    const view conjugated = conjugate(&t_ik);
    const message left = message_for(&from, FULL, memory), right = message_for(&t_ik, part, memory + s->message_bytes);
    s->set->pack(&from, &left);
    s->set->pack(&conjugated, &right);
    s->set->gemm(&to, &left, &right, mode);
}

/* out_i := inv(T_ii) out_i */
static void divide_tile(const sweep *s, const view *t, shape part, int64_t i, int64_t chunk, int member) {
    const view t_ii = tile_of(t, &s->tiles, &s->tiles, i, i), b = rows_of(s, &s->out, i, chunk);
    if (s->by_vectors) {
        for (int64_t j = 0; j < b.cols; j++) s->set->trsv(&t_ii, part, entry(&b, 0, j));
        return;
    }
    char *memory = s->messages + 2 * member * s->message_bytes;
    const view conjugated = conjugate(&t_ii);
    const message solved = message_for(&b, FULL, memory), divisor = message_for(&t_ii, part, memory + s->message_bytes);
    s->set->pack_divisor(&conjugated, &divisor);
    s->set->trsm(&b, &divisor, &solved);
}

static void await_steps(const sweep *s, int64_t chunk, int64_t steps) {
    for (int turns = 0; s->done && s->first_step + s->done[chunk].steps < steps;) team_wait(&turns);
}

/* The steps go down the tiles with L, then back up with L'. Each takes in the results of those
 * before it as they come, so several threads can work down one chunk. */
static void solve_step(const sweep *s, int64_t chunk, int64_t step, int member) {
    const int64_t count = s->tiles.count;
    const bool back = step >= count;
    const view t = back ? adjoint(&s->l) : subview(&s->l, 0, 0, s->l.rows, s->l.rows);
    const int64_t i = back ? 2 * count - 1 - step : step;
    for (int64_t earlier = back ? count : 0; earlier < step; earlier++) {
        await_steps(s, chunk, earlier + 1);
        multiply_tile(s, &t, FULL, SUBTRACT, i, back ? 2 * count - 1 - earlier : earlier, chunk, member);
    }
    await_steps(s, chunk, step);
    divide_tile(s, &t, back ? UPPER : LOWER, i, chunk, member);
    if (s->done) s->done[chunk].steps++;
}

static void solve_task(void *context, int64_t index, int member) {
    const sweep *s = context;
    if (s->shares_chunks)
        solve_step(s, index % s->chunks.count, s->first_step + index / s->chunks.count, member);
    else
        for (int64_t step = 0; step < s->steps; step++) solve_step(s, index, s->first_step + step, member);
}

/* A vector's solve is one chain of dependent steps, so in a small solve the lanes win sooner. In a tiny product,
 * packing is most of the work, and they win later. */
static int64_t few_small_vectors(const kernels *set, int64_t n, bool solves) {
    if (n <= 4) return solves ? set->few_vectors : 3 * set->few_vectors;
    return solves && n <= SMALL ? min(set->few_vectors, 3) : set->few_vectors;
}

/* A small job is one call of a kernel for each vector, or one for all: planning it would take longer. */
static const kernels *plan_small(call *c, const view *l, const view *b, bool solves, bool *by_vectors) {
    const kernels *set = plan_kernels(c, max(l->ld, b->ld));
    *by_vectors = b->cols <= few_small_vectors(set, l->rows, solves) && has_contiguous_columns(b);
    c->tile = l->rows;
    return !c->options->tile && (*by_vectors ? l->rows <= ONE_RUN : max(l->rows, b->cols) <= SMALL && b->cols > 1)
               ? set
               : NULL;
}

/* Z := Z inv(conj(T)'), or Z conj(T)'. */
static void run_small(call *c, const kernels *set, const view *t, shape part, const view *b, bool solves) {
    const view z = transpose(b), conjugated = conjugate(t);
    const message rows = message_for(&z, FULL, c->workspace.stack),
                  triangle = message_for(t, part, c->workspace.stack + STACK_WORKSPACE / 2);
    (solves ? set->pack_divisor : set->pack)(&conjugated, &triangle);
    if (!solves) set->pack(&z, &rows);
    if (solves)
        set->trsm(&z, &triangle, &rows);
    else
        set->gemm(&z, &rows, &triangle, ASSIGN);
}

int TYPED(solve)(call *c, const view *l, const view *b, sweeps which) {
    if (l->rows == 0 || b->cols == 0) return 0;
    bool by_vectors;
    const kernels *small = plan_small(c, l, b, true, &by_vectors);
    for (sweeps way = FORWARD; small && way <= BACKWARD; way++) {
        const view upper = adjoint(l), *t = way == FORWARD ? l : &upper;
        if (which & way && !by_vectors) run_small(c, small, t, way == FORWARD ? LOWER : UPPER, b, true);
        for (int64_t j = 0; which & way && by_vectors && j < b->cols; j++)
            small->trsv(t, way == FORWARD ? LOWER : UPPER, entry(b, 0, j));
    }
    if (small) return 0;
    sweep s;
    if (!plan_sweep(&s, c, l, b)) return TCHOL_ERR_MEMORY;
    const bool copied = s.by_vectors && !has_contiguous_columns(b);
    if (copied) s.in = s.out = copy_columns(&s);
    s.first_step = which == BACKWARD ? s.tiles.count : 0;
    s.steps = (which == BOTH_WAYS ? 2 : 1) * s.tiles.count;
    note_threads(c, team_for(s.threads, s.chunks.count * (s.shares_chunks ? s.steps : 1), solve_task, &s));
    if (copied) TYPED(copy)(b, &s.out, FULL);
    return 0;
}

/* In place, a task is a chunk, from its last row of tiles up, so that it overwrites nothing that it still reads.
 * From a copy, a task is one row of tiles. */
static void correlate_task(void *context, int64_t index, int member) {
    const sweep *s = context;
    const int64_t chunk = index % s->chunks.count, last = s->tiles.count - 1 - index / s->chunks.count;
    for (int64_t i = last; i >= (s->shares_chunks ? last : 0); i--)
        for (int64_t k = i; k >= 0; k--) multiply_tile(s, &s->l, LOWER, k == i ? ASSIGN : ADD, i, k, chunk, member);
}

int TYPED(correlate)(call *c, const view *l, const view *b) {
    if (l->rows == 0 || b->cols == 0) return 0;
    bool by_vectors;
    const kernels *small = plan_small(c, l, b, false, &by_vectors);
    if (small && !by_vectors) run_small(c, small, l, LOWER, b, false);
    for (int64_t j = 0; small && by_vectors && j < b->cols; j++) small->trmv(l, entry(b, 0, j));
    if (small) return 0;
    sweep s;
    if (!plan_sweep(&s, c, l, b)) return TCHOL_ERR_MEMORY;
    const bool copied = s.by_vectors && !has_contiguous_columns(b),
               too_few = s.shares_chunks && !s.by_vectors && s.chunks.count <= 3;
    scalar *spare = too_few ? workspace_take_block(array_bytes(b->rows * b->cols, sizeof(scalar))) : NULL;
    if (spare) {
        s.in = (view){spare, b->rows, b->cols, b->transposed ? b->cols : b->rows, b->transposed, false};
        TYPED(copy)(&s.in, b, FULL);
    }
    if (s.by_vectors) s.in = copy_columns(&s);
    if (copied) s.out = column_major(s.columns + b->rows * b->cols, b->rows, b->cols, b->rows);
    s.shares_chunks = s.by_vectors || spare;
    note_threads(c, team_for(s.threads, s.chunks.count * (s.shares_chunks ? s.tiles.count : 1), correlate_task, &s));
    if (spare) workspace_return_block(spare);
    if (copied) TYPED(copy)(b, &s.out, FULL);
    return 0;
}

static void residual_task(void *context, int64_t index, int member) {
    const sweep *s = context;
    const int64_t chunk = index / s->tiles.count, i = index % s->tiles.count;
    const view upper = adjoint(&s->l);
    for (int64_t k = 0; k < s->tiles.count; k++) {
        if (k <= i) multiply_tile(s, &s->l, LOWER, SUBTRACT, i, k, chunk, member);
        if (k >= i) multiply_tile(s, &upper, STRICTLY_UPPER, SUBTRACT, i, k, chunk, member);
    }
}

int TYPED(subtract_product)(call *c, const view *a, const view *x, const view *r) {
    sweep s;
    if (!plan_sweep(&s, c, a, x)) return TCHOL_ERR_MEMORY;
    s.out = *r;
    note_threads(c, team_for(s.threads, s.chunks.count * s.tiles.count, residual_task, &s));
    return 0;
}

int TYPED(posv)(call *c, const view *a, const view *b) {
    bool by_vectors;
    if (!plan_small(c, a, b, true, &by_vectors) && !TYPED(reserve_sweep)(c, a, b)) return TCHOL_ERR_MEMORY;
    const int result = TYPED(potrf)(c, a);
    return result ? result : TYPED(solve)(c, a, b, BOTH_WAYS);
}
