/* A change of rank 1, in two passes. A triangular solve gives every rotation, and shows that nothing can go wrong.
 * Then the rows of L are rotated, each on its own. */
#include "algo/rank_one.h"

#include "algo/sweep.h"
#include "base/exceptions.h"

typedef struct {
    const kernels *set;
    view l;
    rotations by;
    int bands; /* one for each thread, which keeps the runs of memory long */
} rotating;

/* Bands of rows have equal areas, and end a whole number of strips above the last row. */
static int64_t band_start(const rotating *r, int64_t band) {
    const int64_t n = r->l.rows, above = (int64_t)((double)n * sqrt((double)band / r->bands));
    return max(n - round_up(n - above, r->set->strip), 0);
}

static void rotate_band(void *context, int64_t band, UNUSED int member) {
    const rotating *r = context;
    const range rows = {band_start(r, band), band_start(r, band + 1)};
    if (length_of(rows) > 0) r->set->rotate(&r->l, rows, &r->by);
}

static void rotate(call *c, rotating *r) {
    r->bands = plan_threads(c, square(r->l.rows) * STREAMING_COST, r->l.rows);
    if (r->bands == 1)
        r->set->rotate(&r->l, (range){0, r->l.rows}, &r->by);
    else
        note_threads(c, team_for(r->bands, r->bands, rotate_band, r));
}

static NOINLINE bool solve_and_rotate(call *c, rotating *r, const view *x) {
    const int64_t n = r->l.rows;
    /* That leading dimension asks for the native kernels. A BLAS may skip the column of a zero, and miss its NaN. */
    view p = column_major(NULL, n, 1, INT64_MAX);
    const bool is_small = is_plainly_small(c, n);
    sweep_plan solve;
    solve.bytes = 0;
    if (!is_small) TYPED(trsm_plan)(c, &solve, &r->l, &p, SWEEP_FORWARD);
    const int64_t p_bytes = array_bytes(n, sizeof(scalar)), rotation_bytes = r->set->rotation_bytes(n);
    const int64_t bytes = p_bytes + rotation_bytes + solve.bytes;
    char *memory = workspace_open(bytes);
    if (!memory) return false;
    p = column_major((scalar *)memory, n, 1, n);
    r->by.memory = (real *)(memory + p_bytes);

    for (int64_t i = 0; i < n; i++) p.data[i] = SOLVE_SCALE * conj_if(x->conjugated, *entry(x, i, 0));
    if (is_small)
        r->set->trsv(&r->l, LOWER, REAL_DIAGONAL, &p);
    else
        TYPED(trsm_run)(c, &solve, &r->l, &p, memory + p_bytes + rotation_bytes);
    const bool is_usual = r->set->make_rotations(&r->l, x, p.data, &r->by);
    if (is_usual) rotate(c, r);
    workspace_close(memory, bytes);
    return is_usual;
}

bool TYPED(try_rank_one)(call *c, const view *l, const view *x, real sign) {
    rotating r;
    r.set = plan_native_kernels(c);
    r.l = as_stored(l);
    r.by.sign = sign;
    const view given = l->conjugated ? conjugate(x) : subview(x, 0, 0, l->rows, 1);
    c->tile = l->rows;
    const exceptions held = exceptions_hold();
    const bool is_done = l->rows <= TINY_RANK_ONE && is_plainly_small(c, l->rows)
                             ? r.set->rank_one_tiny(&r.l, &given, sign)
                             : solve_and_rotate(c, &r, &given);
    exceptions_drop(&held);
    return is_done;
}
