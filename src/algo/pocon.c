/* The condition of A in the 1-norm, by Hager's estimator with Higham's refinements, as LAPACK's lacn2 has it
 * (ACM Trans. Math. Softw. 14, 1988). It climbs |M x| over the corners of the unit ball, where M = |A| inv(A). That is
 * near 1 / rcond at any scale of A. */
#include "algo/algo.h"

#include "algo/sweep.h"
#include "algo/unblocked.h"
#include "base/exceptions.h"

#include <string.h>

enum { MOST_CORNERS = 4 };

typedef struct {
    call *call; /* NULL if there is no workspace */
    const view *l;
    int64_t n;
    scalar *x;
    bool *positive; /* the last signs of a real x */
    real root;      /* of |A|: one goes on before the solve, and one after */
    sweep_plan solve;
    char *solve_memory;
    bool overflowed;
} estimator;

INLINE real magnitude(scalar x) {
    if (!IS_COMPLEX) return (real)fabs(real_part(x));
    const real squared = squared_magnitude(x);
    return is_normal_pivot(squared) ? square_root(squared) : (real)hypot(real_part(x), imaginary_part(x));
}

/* x := M x. Returns its 1-norm. */
static real multiply(estimator *e) {
    const view column = column_major(e->x, e->n, 1, e->n);
    for (int64_t i = 0; i < e->n; i++) e->x[i] *= e->root;
    const storage dense = dense_storage(e->l);
    if (e->call)
        TYPED(trsm_run)(e->call, &e->solve, e->l, &column, e->solve_memory);
    else
        TYPED(unblocked_solve)(&dense, &column, SWEEP_BOTH_WAYS);
    real norm = 0;
    for (int64_t i = 0; i < e->n; i++) {
        e->x[i] *= e->root;
        norm += magnitude(e->x[i]);
    }
    if (!isfinite(norm)) e->overflowed = true;
    return norm;
}

/* x := the signs of its entries. Returns true if they are real, and the same as last time. */
static bool take_signs(estimator *e) {
    bool repeated = !IS_COMPLEX;
    for (int64_t i = 0; i < e->n; i++) {
        if (IS_COMPLEX) {
            const real size = magnitude(e->x[i]);
            e->x[i] = size > REAL_MIN ? e->x[i] / size : 1;
        } else {
            const bool positive = real_part(e->x[i]) > 0;
            repeated &= positive == e->positive[i];
            e->positive[i] = positive;
            e->x[i] = positive ? 1 : -1;
        }
    }
    return repeated;
}

static int64_t index_of_largest(const estimator *e) {
    int64_t index = 0;
    real largest = 0;
    for (int64_t i = 0; i < e->n; i++) {
        const real size = magnitude(e->x[i]);
        if (size <= largest) continue;
        largest = size;
        index = i;
    }
    return index;
}

/* M times the signs of M x is the gradient, whose largest entry names the best corner to try next. */
static real climb(estimator *e, real estimate) {
    take_signs(e);
    multiply(e);
    int64_t corner = index_of_largest(e);
    for (int tried = 1; !e->overflowed; tried++) {
        memset(e->x, 0, (size_t)e->n * sizeof *e->x);
        e->x[corner] = 1;
        const real before = estimate;
        estimate = multiply(e);
        if (take_signs(e) || estimate <= before || tried == MOST_CORNERS) break;
        multiply(e);
        const real slope_here = IS_COMPLEX ? magnitude(e->x[corner]) : real_part(e->x[corner]);
        corner = index_of_largest(e);
        if (slope_here == magnitude(e->x[corner])) break;
    }
    return estimate;
}

static real estimate_norm(estimator *e) {
    const int64_t n = e->n;
    for (int64_t i = 0; i < n; i++) e->x[i] = 1 / (real)n;
    const real at_centre = multiply(e);
    if (n == 1 || e->overflowed) return at_centre;
    const real at_corner = climb(e, at_centre);
    /* A ramp of alternating signs finds much of what a climb can miss. Its norm is 3 n / 2. */
    for (int64_t i = 0; i < n; i++) e->x[i] = (i % 2 ? -1.0F : 1.0F) * (1 + (real)i / (real)(n - 1));
    const real at_ramp = 2 * (multiply(e) / (real)(3 * n));
    return at_ramp > at_corner ? at_ramp : at_corner;
}

static real estimate_rcond(estimator *e) {
    memset(e->positive, 0, (size_t)e->n * sizeof *e->positive);
    const exceptions held = exceptions_hold();
    const real condition = estimate_norm(e);
    const real rcond = !e->overflowed && condition > 0 ? 1 / condition : 0;
    exceptions_drop(&held);
    return rcond;
}

int TYPED(unblocked_pocon)(const view *l, real norm, real *rcond, scalar *work) {
    estimator e = {.l = l, .n = l->rows, .x = work, .positive = (bool *)(work + l->rows), .root = square_root(norm)};
    *rcond = estimate_rcond(&e);
    return 0;
}

static int64_t lay_out(estimator *e, arena memory) {
    e->x = arena_take(&memory, e->n, sizeof *e->x);
    e->positive = arena_take(&memory, e->n, sizeof *e->positive);
    e->solve_memory = arena_take(&memory, e->solve.bytes, 1);
    return memory.used;
}

int TYPED(pocon)(call *c, const view *l, real norm, real *rcond) {
    const int64_t n = l->rows;
    if (n == 0 || norm == 0 || isinf(norm)) {
        *rcond = n == 0;
        return 0;
    }
    estimator e = {.call = c, .l = l, .n = n, .root = square_root(norm)};
    const view column = column_major(NULL, n, 1, n);
    TYPED(trsm_plan)(c, &e.solve, l, &column, SWEEP_BOTH_WAYS);
    const int64_t bytes = lay_out(&e, (arena){0});
    char *memory = workspace_open(bytes);
    if (!memory) return TCHOL_ERR_MEMORY;
    lay_out(&e, (arena){memory, 0});
    *rcond = estimate_rcond(&e);
    workspace_close(memory, bytes);
    return 0;
}
