/* Cholesky with complete pivoting, with LAPACK's pivots and stopping rule.
 *
 * A panel is factored column by column, left-looking, in a compact copy; then the rest of the matrix
 * takes one update. The swaps reach the earlier panels only at the end, a column at a time. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "algo/unblocked.h"

#include <string.h>

typedef struct {
    const kernels *set;
    view a;
    pivot_panel panel; /* its rows and columns count from `first` */
    int64_t first;
    int *pivots;
    int *swapped; /* the row that changed places with each */
} pivoting;

static void swap_runs(scalar *x, int64_t x_step, scalar *y, int64_t y_step, int64_t count, bool conjugate) {
    for (int64_t i = 0; i < count; i++, x += x_step, y += y_step) swap_scalars(x, y, conjugate);
}

static void swap_reals(real *x, int64_t i, int64_t j) {
    const real kept = x[i];
    x[i] = x[j];
    x[j] = kept;
}

/* Exchanges rows and columns j < p, which count from the panel's corner. Column p may lie on either
 * side of the panel's edge. */
static void exchange(const pivoting *f, int64_t j, int64_t p) {
    const view *panel = &f->panel.columns, rest = subview(&f->a, f->first, f->first, panel->rows, panel->rows);
    const view *holder = p < panel->cols ? panel : &rest;
    const int64_t edge = min(p, panel->cols);
    scalar *column = entry(panel, 0, j);
    swap_runs(entry(panel, j, 0), panel->ld, entry(panel, p, 0), panel->ld, j, false);
    swap_runs(column + j + 1, 1, entry(panel, p, j + 1), panel->ld, edge - j - 1, true);
    swap_runs(column + edge, 1, entry(&rest, p, edge), col_step(&rest), p - edge, true);
    swap_runs(column + p + 1, 1, entry(holder, p + 1, p), row_step(holder), panel->rows - p - 1, false);
    column[p] = conj_if(true, column[p]);
    *entry(holder, p, p) = f->panel.diagonal[j];
    swap_reals(f->panel.diagonal, j, p);
    swap_reals(f->panel.removed, j, p);
    const int kept = f->pivots[f->first + j];
    f->pivots[f->first + j] = f->pivots[f->first + p];
    f->pivots[f->first + p] = kept;
}

/* Returns how many of the panel's columns had a pivot. *stop is set from the very first. */
static int64_t factor_panel(const pivoting *f, real *stop) {
    int64_t p = 0;
    for (int64_t i = 0; i < f->panel.columns.rows; i++) {
        f->panel.diagonal[i] = real_part(*entry(&f->a, f->first + i, f->first + i));
        f->panel.removed[i] = 0;
        if (f->panel.diagonal[i] > f->panel.diagonal[p] || (f->first > 0 && isnan(f->panel.diagonal[p]))) p = i;
    }
    for (int64_t i = f->panel.columns.rows; i % PANEL_ROWS; i++)
        f->panel.diagonal[i] = -INFINITY, f->panel.removed[i] = 0;
    if (f->first == 0 && *stop < 0) *stop = (real)f->a.rows * (REAL_EPSILON / 2) * f->panel.diagonal[p];
    for (int64_t j = 0; j < f->panel.columns.cols; j++) {
        const real pivot = f->panel.diagonal[p] - f->panel.removed[p];
        const bool very_first = f->first + j == 0; /* LAPACK takes it whatever the tolerance */
        if (!is_good_pivot(pivot) || (pivot <= *stop && !very_first)) {
            if (!very_first) *entry(&f->panel.columns, j, j) = pivot;
            return j;
        }
        f->swapped[f->first + j] = (int)(f->first + p);
        if (p != j) exchange(f, j, p);
        const real root = square_root(pivot);
        p = f->set->pivot_column(&f->panel, j, 1 / root);
        *entry(&f->panel.columns, j, j) = root;
    }
    return f->panel.columns.cols;
}

typedef struct {
    const pivoting *f;
    int64_t width, rank;
} catching_up;

/* Gives one panel the swaps that came after it. */
static void catch_up(void *context, int64_t panel, UNUSED int member) {
    const catching_up *u = context;
    const view *a = &u->f->a;
    const int64_t first = panel * u->width, end = first + u->width, together = a->transposed ? u->width : 1;
    for (int64_t k = first; k < end; k += together)
        for (int64_t j = end; j < u->rank; j++)
            swap_runs(entry(a, j, k), 1, entry(a, u->f->swapped[j], k), 1, together, false);
}

int TYPED(pstrf)(call *c, const view *a, int *pivots, int *rank, real tolerance) {
    const int64_t n = a->rows;
    if (n == 0 || (n <= 8 && !c->options->tile)) return (*rank = TYPED(unblocked_pstrf)(a, pivots, tolerance)) < n;
    pivoting f = {.set = plan_kernels(c, a->ld), .a = as_stored(a), .pivots = pivots};
    /* A wide panel makes the updates fast and its own columns slow. */
    const int64_t width = c->tile = min(n, c->options->tile ? c->options->tile : n <= 64 ? 64 : n < 2000 ? 48 : 96);
    const int64_t rows = round_up(n, PANEL_ROWS), ld = staggered_ld(rows, sizeof(scalar));
    const int64_t panel_bytes = array_bytes(ld * width, sizeof(scalar)),
                  own_bytes = panel_bytes + array_bytes(4 * rows, sizeof(real));
    char *memory = workspace_get(&c->workspace,
                                 own_bytes + (n > width ? TYPED(rank_update_bytes)(c, a->ld, n - width, width) : 0));
    if (!memory) return TCHOL_ERR_MEMORY;
    real *reals = (real *)(memory + panel_bytes);
    f.panel = (pivot_panel){.diagonal = reals, .removed = reals + rows, .left = reals + 2 * rows};
    f.swapped = (int *)(reals + 3 * rows);
    memset(memory, 0, (size_t)panel_bytes);
    for (int i = 0; i < n; i++) pivots[i] = i + 1;

    int64_t done = 0;
    for (; f.first < n && done == f.first; f.first += width) {
        const view in_place = subview(&f.a, f.first, f.first, n - f.first, min(width, n - f.first));
        const view *copy = &f.panel.columns;
        f.panel.columns = column_major((scalar *)memory, in_place.rows, in_place.cols, ld);
        for (int64_t j = 0; f.first > 0 && j < copy->cols; j++) /* the rows that run on hold the last panel's */
            memset(entry(copy, copy->rows, j), 0, (size_t)(-copy->rows & (PANEL_ROWS - 1)) * sizeof(scalar));
        TYPED(copy)(copy, &in_place, LOWER);
        done += factor_panel(&f, &tolerance);
        TYPED(copy)(&in_place, copy, LOWER);
        if (done < f.first + width || done == n) continue;
        const view below = subview(copy, width, 0, n - done, width),
                   rest = subview(&f.a, done, done, n - done, n - done);
        TYPED(rank_update)(c, &rest, &below, NULL, own_bytes);
    }
    team_for(plan_threads(c, square(done) / 2 * STREAMING_COST, done / width), done / width, catch_up,
             &(catching_up){&f, width, done});
    *rank = (int)done;
    return done < n;
}
