/* Cholesky with complete pivoting, with LAPACK's pivots and stopping rule.
 *
 * A panel is factored column by column, left-looking, in a compact copy; then the rest of the matrix
 * takes one update. The swaps reach the earlier panels only at the end, a column at a time. */
#include "algo/algo.h"

#include "algo/plan.h"

typedef struct {
    const kernels *set;
    view a;
    view panel;     /* rows and columns count from `first` */
    int64_t first;  /* the panel's first column in A */
    real *diagonal; /* as the panel found it */
    real *removed;  /* from each of those by the panel's columns so far */
    scalar *row;    /* the pivot's row of the panel, conjugated */
    int *pivots;
    int *swapped; /* the row that changed places with each */
} pivoting;

static void swap_runs(scalar *x, int64_t x_step, scalar *y, int64_t y_step, int64_t count, bool conjugate) {
    for (int64_t i = 0; i < count; i++, x += x_step, y += y_step) {
        const scalar kept = *x;
        *x = conj_if(conjugate, *y);
        *y = conj_if(conjugate, kept);
    }
}

static void swap_reals(real *x, int64_t i, int64_t j) {
    const real kept = x[i];
    x[i] = x[j];
    x[j] = kept;
}

/* Exchanges rows and columns j < p, which count from the panel's corner. Column p may lie on either
 * side of the panel's edge. */
static void exchange(const pivoting *f, int64_t j, int64_t p) {
    const view *panel = &f->panel, rest = subview(&f->a, f->first, f->first, panel->rows, panel->rows);
    const view *holder = p < panel->cols ? panel : &rest;
    const int64_t edge = min(p, panel->cols);
    scalar *column = entry(panel, 0, j);
    swap_runs(entry(panel, j, 0), panel->ld, entry(panel, p, 0), panel->ld, j, false);
    swap_runs(column + j + 1, 1, entry(panel, p, j + 1), panel->ld, edge - j - 1, true);
    swap_runs(column + edge, 1, entry(&rest, p, edge), col_step(&rest), p - edge, true);
    swap_runs(column + p + 1, 1, entry(holder, p + 1, p), row_step(holder), panel->rows - p - 1, false);
    column[p] = conj_if(true, column[p]);
    *entry(holder, p, p) = f->diagonal[j];
    swap_reals(f->diagonal, j, p);
    swap_reals(f->removed, j, p);
    const int kept = f->pivots[f->first + j];
    f->pivots[f->first + j] = f->pivots[f->first + p];
    f->pivots[f->first + p] = kept;
}

/* Finishes column j, and returns the next pivot's row: the first with the largest diagonal. */
static int64_t finish_column(const pivoting *f, int64_t j, real pivot) {
    const int64_t rows = f->panel.rows;
    scalar *column = entry(&f->panel, 0, j);
    for (int64_t k = 0; k < j; k++) f->row[k] = conj_if(true, *entry(&f->panel, j, k));
    const view done = subview(&f->panel, j + 1, 0, rows - j - 1, j);
    if (j > 0 && j + 1 < rows) f->set->gemv(&done, FULL, -1, f->row, column + j + 1);

    const real root = square_root(pivot), inverse = 1 / root, *diagonal = f->diagonal;
    real *removed = f->removed, largest = -INFINITY;
    int64_t next = j + 1;
    column[j] = root;
    for (int64_t i = j + 1; i < rows; i++) {
        const real left = diagonal[i] - (removed[i] += squared_magnitude(column[i] *= inverse));
        if (UNLIKELY(left > largest)) largest = left, next = i;
    }
    return next;
}

/* Returns how many of the panel's columns had a pivot. *stop is set from the very first. */
static int64_t factor_panel(const pivoting *f, real *stop) {
    int64_t p = 0;
    for (int64_t i = 0; i < f->panel.rows; i++) {
        f->diagonal[i] = real_part(*entry(&f->a, f->first + i, f->first + i));
        f->removed[i] = 0;
        if (f->diagonal[i] > f->diagonal[p] || (f->first > 0 && isnan(f->diagonal[p]))) p = i;
    }
    if (f->first == 0 && *stop < 0) *stop = (real)f->a.rows * (REAL_EPSILON / 2) * f->diagonal[p];
    for (int64_t j = 0; j < f->panel.cols; j++) {
        const real pivot = f->diagonal[p] - f->removed[p];
        const bool very_first = f->first + j == 0; /* LAPACK takes it whatever the tolerance */
        if (!is_good_pivot(pivot) || (pivot <= *stop && !very_first)) {
            if (!very_first) *entry(&f->panel, j, j) = pivot;
            return j;
        }
        f->swapped[f->first + j] = (int)(f->first + p);
        if (p != j) exchange(f, j, p);
        p = finish_column(f, j, pivot);
    }
    return f->panel.cols;
}

typedef struct {
    const pivoting *f;
    int64_t width, rank;
} catching_up;

/* Gives one panel the swaps that came after it. */
static void catch_up(void *context, int64_t panel, int member) {
    (void)member;
    const catching_up *u = context;
    const view *a = &u->f->a;
    const int64_t first = panel * u->width, end = first + u->width, together = a->transposed ? u->width : 1;
    for (int64_t k = first; k < end; k += together)
        for (int64_t j = end; j < u->rank; j++)
            swap_runs(entry(a, j, k), 1, entry(a, u->f->swapped[j], k), 1, together, false);
}

int TYPED(pstrf)(call *c, const view *a, int *pivots, int *rank, real tolerance) {
    const int64_t n = a->rows;
    if (n == 0) return *rank = 0;
    pivoting f = {.set = plan_kernels(c, a->ld), .a = as_stored(a), .pivots = pivots};
    /* A wide panel makes the updates fast and its own columns slow. */
    const int64_t width = c->tile = min(n, c->options->tile ? c->options->tile : n < 400 ? 32 : n < 2000 ? 48 : 96);
    const int64_t ld = (array_bytes(n, sizeof(scalar)) | CACHE_LINE) / (int64_t)sizeof(scalar);
    const int64_t panel_bytes = array_bytes(ld * (width + 1), sizeof(scalar)),
                  reals_bytes = array_bytes(n, sizeof(real));
    char *memory = workspace_get(&c->workspace,
                                 panel_bytes + 3 * reals_bytes + TYPED(rank_update_bytes)(c, a->ld, n - width, width));
    if (!memory) return TCHOL_ERR_MEMORY;
    f.row = (scalar *)memory + ld * width;
    f.diagonal = (real *)(memory + panel_bytes);
    f.removed = (real *)(memory + panel_bytes + reals_bytes);
    f.swapped = (int *)(memory + panel_bytes + 2 * reals_bytes);
    for (int i = 0; i < n; i++) pivots[i] = i + 1;

    int64_t done = 0;
    for (; f.first < n && done == f.first; f.first += width) {
        const view in_place = subview(&f.a, f.first, f.first, n - f.first, min(width, n - f.first));
        f.panel = column_major((scalar *)memory, in_place.rows, in_place.cols, ld);
        TYPED(copy)(&f.panel, &in_place, LOWER);
        done += factor_panel(&f, &tolerance);
        TYPED(copy)(&in_place, &f.panel, LOWER);
        if (done < f.first + width || done == n) continue;
        const view below = subview(&f.panel, width, 0, n - done, width),
                   rest = subview(&f.a, done, done, n - done, n - done);
        TYPED(rank_update)(c, &rest, &below, NULL, memory + panel_bytes + 3 * reals_bytes);
    }
    team_for(plan_threads(c, square(done) / 2 * STREAMING_COST, done / width), done / width, catch_up,
             &(catching_up){&f, width, done});
    *rank = (int)done;
    return done < n;
}
