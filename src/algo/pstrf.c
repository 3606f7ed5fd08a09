/* Cholesky with complete pivoting, with LAPACK's pivots and stopping rule.
 *
 * A panel is factored column by column, left-looking, in a compact copy; then the rest of the matrix
 * takes one syrk. The swaps reach the earlier panels only at the end, a column at a time.
 *
 * A tall panel is a sweep with one step in flight: one PE chooses the pivot, and each block of rows finishes its share
 * of the column and names its own best row. */
#include "algo/algo.h"

#include "algo/syrk.h"
#include "algo/unblocked.h"
#include "grid/grid.h"
#include "grid/sweep.h"

#include <string.h>

typedef struct {
    alignas(CACHE_LINE) int64_t row; /* or -1 */
} candidate;

typedef struct {
    const kernels *set;
    view a;
    int64_t width, ld;
    real tolerance;
    int *pivots;
    int *swapped; /* the row that changed places with each */
    int64_t done; /* columns that have had a pivot */
    /* The panel in hand. Its rows and columns count from `first`. */
    int64_t first;
    view rest;
    pivot_panel panel;
    tiling blocks;
    candidate *best; /* of each block */
    int64_t chosen;
    real *roots; /* the panel's diagonal, which is written last */
    int threads;
    sweep_pattern pattern;
    char *scratch; /* for the grid, for syrk, or for the last swaps */
} pivoting;

INLINE void swap_runs(scalar *x, int64_t x_step, scalar *y, int64_t y_step, int64_t count, bool conjugate) {
    if (x_step == 1 && y_step == 1 && !(IS_COMPLEX && conjugate)) {
        real *const a = (real *)x, *const b = (real *)y;
#pragma omp simd
        for (int64_t i = 0; i < PARTS * count; i++) {
            const real kept = a[i];
            a[i] = b[i];
            b[i] = kept;
        }
        return;
    }
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; i++, x += x_step, y += y_step) swap_scalars(x, y, conjugate);
}

static void swap_reals(real *x, int64_t i, int64_t j) {
    const real kept = x[i];
    x[i] = x[j];
    x[j] = kept;
}

static void swap_ints(int *x, int64_t i, int64_t j) {
    const int kept = x[i];
    x[i] = x[j];
    x[j] = kept;
}

/* Column p may lie on either side of the panel's edge. */
static const view *holder_of(const pivoting *f, int64_t p) {
    return p < f->panel.columns.cols ? &f->panel.columns : &f->rest;
}

/* Exchanges rows and columns j < p, but for what lies in column j outside the rows j and p. */
INLINE void exchange_corners(const pivoting *f, int64_t j, int64_t p) {
    const view *panel = &f->panel.columns;
    swap_runs(entry(panel, j, 0), panel->ld, entry(panel, p, 0), panel->ld, j, false);
    *entry(panel, p, j) = conj_if(true, *entry(panel, p, j));
    *entry(holder_of(f, p), p, p) = f->panel.diagonal[j];
    swap_reals(f->panel.diagonal, j, p);
    swap_reals(f->panel.removed, j, p);
    swap_ints(f->pivots + f->first, j, p);
}

/* The rest of that, in those rows: above p, column j changes with row p, and below p with column p. */
INLINE void exchange_column(const pivoting *f, int64_t j, int64_t p, range rows) {
    const view *panel = &f->panel.columns, *holder = holder_of(f, p);
    scalar *column = entry(panel, 0, j);
    const int64_t edge = clamp(min(p, panel->cols), rows.first, rows.end), corner = clamp(p, edge, rows.end);
    const int64_t below = max(p + 1, rows.first);
    swap_runs(column + rows.first, 1, entry(panel, p, rows.first), panel->ld, edge - rows.first, true);
    swap_runs(column + edge, 1, entry(&f->rest, p, edge), col_step(&f->rest), corner - edge, true);
    swap_runs(column + below, 1, entry(holder, below, p), row_step(holder), rows.end - below, false);
}

static real left_on_diagonal(const pivoting *f, int64_t i) { return f->panel.diagonal[i] - f->panel.removed[i]; }

/* Makes row p the pivot of column j. Returns its root, or 0 if the factorization ends there. */
INLINE real take_pivot(pivoting *f, int64_t j, int64_t p) {
    const real pivot = left_on_diagonal(f, p);
    if (pstrf_stops(f->first + j, pivot, f->a.rows, &f->tolerance)) {
        if (f->first + j > 0) *entry(&f->panel.columns, j, j) = pivot;
        return 0;
    }
    const real root = square_root(pivot);
    f->swapped[f->done++] = (int)(f->first + p);
    if (p != j) exchange_corners(f, j, p);
    f->roots[j] = root;
    return root;
}

/* Returns the best of those rows for the next pivot. */
INLINE int64_t finish_column(const pivoting *f, int64_t j, int64_t p, real root, range rows) {
    const real inverse = 1 / root;
    if (p != j) exchange_column(f, j, p, rows);
    return f->set->pivot_column(&f->panel, j, inverse, rows);
}

static int64_t act(void *context, const pe_task *t, UNUSED int member) {
    pivoting *f = context;
    if (t->operation == PE_GEMM) {
        const range rows = overlap(tile_range(&f->blocks, t->i), (range){t->k + 1, f->rest.rows});
        f->best[t->i].row = length_of(rows) > 0 ? finish_column(f, t->k, f->chosen, f->roots[t->k], rows) : -1;
        return 0;
    }
    int64_t p = t->k == 0 ? f->chosen : -1;
    for (int64_t block = 0; t->k > 0 && block < f->blocks.count; block++) {
        const int64_t row = f->best[block].row;
        if (row >= 0 && (p < 0 || is_better_pivot(left_on_diagonal(f, row), left_on_diagonal(f, p), true))) p = row;
    }
    f->chosen = p;
    return take_pivot(f, t->k, p) == 0;
}

static void plan_panel(call *c, pivoting *f, int64_t rows) {
    f->threads = pstrf_panel_threads(c, rows, f->width);
    if (f->threads == 1) return;
    f->blocks = tiling_of(rows, round_up(ceil_div(rows, f->threads), PANEL_ROWS), 0);
    const int32_t count = (int32_t)f->blocks.count;
    f->pattern = (sweep_pattern){.pattern.window = 1,
                                 .kind = SWEEP_FULL,
                                 .tiles = count,
                                 .inner = (int32_t)min(f->width, rows),
                                 .classes = count};
    sweep_pattern_finish(&f->pattern);
}

static NOINLINE void factor_columns(pivoting *f, int64_t p) {
    for (int64_t j = 0; j < f->panel.columns.cols; j++) {
        const real root = take_pivot(f, j, p);
        if (root == 0) return;
        p = finish_column(f, j, p, root, (range){j + 1, f->rest.rows});
    }
}

/* Returns the row of the panel's first pivot. */
static int64_t read_diagonal(const pivoting *f) {
    const int64_t rows = f->rest.rows, step = f->rest.ld + 1;
    real *diagonal = f->panel.diagonal, best = real_part(f->rest.data[0]);
    int64_t p = 0;
    for (int64_t i = 0; i < rows; i++) {
        diagonal[i] = real_part(f->rest.data[i * step]);
        if (!is_better_pivot(diagonal[i], best, f->first > 0)) continue;
        best = diagonal[i];
        p = i;
    }
    for (int64_t i = rows; i % PANEL_ROWS; i++) diagonal[i] = -INFINITY;
    memset(f->panel.removed, 0, (size_t)round_up(rows, PANEL_ROWS) * sizeof(real));
    return p;
}

static void factor_panel(call *c, pivoting *f) {
    const view *columns = &f->panel.columns;
    const int64_t p = read_diagonal(f);
    plan_panel(c, f, columns->rows);
    if (f->threads > 1) {
        f->chosen = p;
        const grid_job job = {.pattern = &f->pattern.pattern,
                              .threads = f->threads,
                              .context = f,
                              .act = act,
                              .routine = "pstrf",
                              .names = {[PE_PACK_COLUMN] = "pivot", [PE_GEMM] = "gemv"}};
        grid_run(c, &job, f->scratch);
    } else {
        factor_columns(f, p);
    }
    for (int64_t j = 0; j < f->done - f->first; j++) *entry(columns, j, j) = f->roots[j];
}

/* A member's scratch for the last swaps: where each row comes from, and one column. */
static int64_t catch_up_bytes(int64_t n) { return array_bytes(n, sizeof(int)) + array_bytes(n, sizeof(scalar)); }

static int plan_catch_up(call *c, const pivoting *f, int64_t columns) {
    return plan_threads(c, square(columns) / 2 * STREAMING_COST, columns / f->width);
}

/* Gives one panel the swaps that came after it. A column takes them all as one permutation. */
static void catch_up(void *context, int64_t panel, int member) {
    const pivoting *f = context;
    const int64_t n = f->a.rows, first = panel * f->width, end = first + f->width;
    if (f->a.transposed) {
        for (int64_t j = end; j < f->done; j++)
            if (f->swapped[j] != j)
                swap_runs(entry(&f->a, j, first), 1, entry(&f->a, f->swapped[j], first), 1, f->width, false);
        return;
    }
    arena memory = {f->scratch + member * catch_up_bytes(n), 0};
    int *source = arena_take(&memory, n, sizeof(int));
    scalar *was = arena_take(&memory, n, sizeof(scalar));
    for (int64_t i = end; i < n; i++) source[i] = (int)i;
    for (int64_t j = end; j < f->done; j++) swap_ints(source, j, f->swapped[j]);
    for (int64_t k = first; k < end; k++) {
        scalar *column = entry(&f->a, 0, k);
        memcpy(was + end, column + end, (size_t)(n - end) * sizeof(scalar));
#pragma GCC unroll 4
        for (int64_t i = end; i < n; i++) column[i] = was[source[i]];
    }
}

/* The panel's copy comes from the matrix, or goes back, by blocks of rows. */
typedef struct {
    const kernels *set;
    view to, from;
    int64_t height;
} moving;

static void move_rows(void *context, int64_t block, UNUSED int member) {
    const moving *m = context;
    const range rows = {block * m->height, min((block + 1) * m->height, m->to.rows)}, cols = {0, m->to.cols};
    const view to = tile_at(&m->to, rows, cols), from = tile_at(&m->from, rows, cols);
    if (to.transposed || from.transposed)
        m->set->copy_transposing(&to, &from, block == 0 ? LOWER : FULL);
    else
        TYPED(copy)(&to, &from, block == 0 ? LOWER : FULL);
}

static void move_panel(call *c, const pivoting *f, const view *to, const view *from) {
    const int threads = pstrf_panel_threads(c, to->rows, to->cols);
    moving m = {f->set, *to, *from, threads == 1 ? to->rows : max(PSTRF_BLOCK, to->cols)};
    if (threads == 1)
        move_rows(&m, 0, 0);
    else
        team_for(threads, ceil_div(to->rows, m.height), move_rows, &m);
}

/* The kernel reads whole strips. */
static void clear_past_last_row(const pivoting *f) {
    const view *panel = &f->panel.columns;
    const size_t bytes = (size_t)(-panel->rows & (f->set->strip - 1)) * sizeof(scalar);
    for (int64_t j = 0; bytes > 0 && j < panel->cols; j++) memset(entry(panel, panel->rows, j), 0, bytes);
}

/* Plans the update after the panel at that column, and gives its operands. */
static void plan_update(call *c, const pivoting *f, int64_t first, syrk_plan *update, view *target, view *below) {
    const int64_t next = min(first + f->width, f->a.rows), rows = f->a.rows - next;
    *target = subview(&f->a, next, next, rows, rows);
    *below = column_major(NULL, rows, f->width, f->ld);
    TYPED(syrk_plan)(c, update, target, below);
}

static int64_t lay_out(pivoting *f, int64_t scratch_bytes, arena memory) {
    const int64_t rows = round_up(f->a.rows, PANEL_ROWS);
    f->panel.columns.data = arena_take(&memory, f->ld * f->width, sizeof(scalar));
    f->panel.diagonal = arena_take(&memory, rows, sizeof(real));
    f->panel.removed = arena_take(&memory, rows, sizeof(real));
    f->panel.left = arena_take(&memory, rows, sizeof(real));
    f->roots = arena_take(&memory, f->width, sizeof(real));
    f->swapped = arena_take(&memory, rows, sizeof(int));
    f->best = arena_take(&memory, rows / PSTRF_BLOCK + 1, sizeof(candidate));
    f->scratch = arena_take(&memory, scratch_bytes, 1);
    return memory.used;
}

/* The most that any panel needs. */
static int64_t plan_scratch(call *c, pivoting *f) {
    int64_t bytes = f->a.rows > f->width ? plan_catch_up(c, f, f->a.rows) * catch_up_bytes(f->a.rows) : 0;
    for (int64_t first = 0; first + f->width < f->a.rows; first += f->width) {
        syrk_plan update;
        view target, below;
        plan_update(c, f, first, &update, &target, &below);
        plan_panel(c, f, f->a.rows - first);
        bytes = max(bytes, max(update.bytes, f->threads > 1 ? grid_bytes(c, &f->pattern.pattern, f->threads) : 0));
    }
    return bytes;
}

static void factor(call *c, pivoting *f) {
    const int64_t n = f->a.rows;
    const view *copy = &f->panel.columns;
    for (f->first = 0; f->first < n && f->done == f->first; f->first += f->width) {
        f->rest = subview(&f->a, f->first, f->first, n - f->first, n - f->first);
        const view in_place = subview(&f->rest, 0, 0, f->rest.rows, min(f->width, f->rest.rows));
        f->panel.columns = column_major(copy->data, in_place.rows, in_place.cols, f->ld);
        clear_past_last_row(f);
        move_panel(c, f, copy, &in_place);
        factor_panel(c, f);
        move_panel(c, f, &in_place, copy);
        if (f->done < f->first + f->width || f->done == n) break;
        syrk_plan update;
        view target, below;
        plan_update(c, f, f->first, &update, &target, &below);
        below.data = entry(copy, f->width, 0);
        TYPED(syrk_run)(c, &update, &target, &below, f->scratch);
    }
    if (f->done > f->width) team_for(plan_catch_up(c, f, f->done), (f->done - 1) / f->width, catch_up, f);
}

static NOINLINE int blocked_pstrf(call *c, const view *a, int *pivots, int *rank, real tolerance) {
    const int64_t n = a->rows;
    pivoting f;
    f.set = kernels_of(plan_kernels(c, n, a->ld)->id, INT64_MAX); /* a native one, as BLAS has no pivot search */
    f.a = as_stored(a);
    f.width = c->tile = min(n, c->options->tile ? c->options->tile : pstrf_width(n));
    f.ld = staggered_ld(round_up(n, PANEL_ROWS), sizeof(scalar));
    f.tolerance = tolerance;
    f.pivots = pivots;
    f.done = 0;
    const int64_t scratch_bytes = plan_scratch(c, &f), bytes = lay_out(&f, scratch_bytes, (arena){0});
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    lay_out(&f, scratch_bytes, (arena){memory, 0});
    for (int i = 0; i < n; i++) pivots[i] = i + 1;
    factor(c, &f);
    workspace_close(memory, bytes);
    *rank = (int)f.done;
    return f.done < n;
}

int TYPED(pstrf)(call *c, const view *a, int *pivots, int *rank, real tolerance) {
    if (a->rows > (c->options->tile ? 0 : UNBLOCKED_PSTRF)) return blocked_pstrf(c, a, pivots, rank, tolerance);
    *rank = TYPED(unblocked_pstrf)(a, pivots, tolerance);
    return *rank < a->rows;
}
