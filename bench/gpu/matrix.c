/* For one precision. Every form is seen as a lower triangle as it lies in memory: the factor of conj(A) is conj(L). */
#include "matrix.h"

#include "base/view.h"
#include "team/team.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if IS_COMPLEX
typedef double _Complex number;
#define conjugate_of conj
#define magnitude cabs
#else
typedef double number;
#define conjugate_of
#define magnitude fabs
#endif

enum { RUNS_A_TASK = 16 };
static const scalar MARK = -7;

/* Uniform on (-1, 1), and exact in single precision. */
INLINE double hashed(int64_t i, int64_t j, int part) {
    uint64_t bits = ((uint64_t)i << 32 | (uint64_t)j << 1 | (uint64_t)part) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return (double)((int64_t)bits >> 40 | 1) * 0x1p-23;
}

/* The rest has a spectral radius of some 1.7 sqrt(n) at most. */
static real diagonal_of(int64_t n) { return (real)(2.5 * sqrt((double)n) + 2); }

INLINE number below_diagonal(int64_t i, int64_t j) {
#if IS_COMPLEX
    return __builtin_complex(hashed(i, j, 0), hashed(i, j, 1));
#else
    return hashed(i, j, 0);
#endif
}

typedef struct pass {
    view a;
    void (*visit)(struct pass *p, int64_t run, number *sums);
    const number *x;
    number *sums; /* n for each member */
    atomic_bool is_spoilt;
} pass;

static void visit_runs(void *context, int64_t task, int member) {
    pass *p = context;
    for (int64_t run = task * RUNS_A_TASK; run < min((task + 1) * RUNS_A_TASK, p->a.rows); run++)
        p->visit(p, run, p->sums ? p->sums + member * p->a.rows : NULL);
}

static void run_pass(const matrix *m, pass *p) {
    p->a = (view){m->data, m->n, m->n, m->ld, (m->layout == TCHOL_COL_MAJOR) != (m->uplo == 'L'), false};
    team_for(m->threads, ceil_div(m->n, RUNS_A_TASK), visit_runs, p);
}

static void fill_run(pass *p, int64_t run, UNUSED number *sums) {
    const range below = strictly_lower_part(p->a.transposed, p->a.rows, run);
    scalar *to = run_start(&p->a, run);
    for (int64_t at = 0; at < below.first; at++) to[at] = MARK;
    for (int64_t at = below.first; at < below.end; at++) to[at] = (scalar)below_diagonal(max(at, run), min(at, run));
    for (int64_t at = below.end; at < p->a.ld; at++) to[at] = MARK;
    to[run] = diagonal_of(p->a.rows);
}

static void fill(const matrix *a) { run_pass(a, &(pass){.visit = fill_run}); }

static void look_for_marks(pass *p, int64_t run, UNUSED number *sums) {
    const range ours = run_part(&p->a, LOWER, run);
    const scalar *from = run_start(&p->a, run);
    bool marked = true;
    for (int64_t at = 0; at < ours.first; at++) marked &= from[at] == MARK;
    for (int64_t at = ours.end; at < p->a.ld; at++) marked &= from[at] == MARK;
    if (!marked) p->is_spoilt = true;
}

static bool has_its_marks(const matrix *l) {
    pass p = {.visit = look_for_marks};
    run_pass(l, &p);
    return !p.is_spoilt;
}

/* A run's share of L x or of L' x is either a multiple of it or a product with it. */
static void add_run(const pass *p, int64_t run, number *sums, bool adjoint) {
    const range places = run_part(&p->a, LOWER, run);
    const scalar *l = run_start(&p->a, run);
    if (p->a.transposed == adjoint) {
        for (int64_t at = places.first; at < places.end; at++) sums[at] += conj_if(adjoint, l[at]) * p->x[run];
        return;
    }
    number sum = 0;
    for (int64_t at = places.first; at < places.end; at++) sum += conj_if(adjoint, l[at]) * p->x[at];
    sums[run] += sum;
}

static void times_l(pass *p, int64_t run, number *sums) { add_run(p, run, sums, false); }
static void times_adjoint(pass *p, int64_t run, number *sums) { add_run(p, run, sums, true); }

static void times_a(pass *p, int64_t j, number *sums) {
    number sum = diagonal_of(p->a.rows) * p->x[j];
    for (int64_t i = j + 1; i < p->a.rows; i++) {
        const number a = below_diagonal(i, j);
        sums[i] += a * p->x[j];
        sum += conjugate_of(a) * p->x[i];
    }
    sums[j] += sum;
}

/* The caller frees it. */
static number *product(const matrix *m, __typeof__(times_a) *visit, const number *x) {
    const int64_t bytes = m->threads * m->n * (int64_t)sizeof *x;
    number *sums = memset(resize(NULL, bytes), 0, (size_t)bytes);
    run_pass(m, &(pass){.visit = visit, .x = x, .sums = sums});
    for (int member = 1; member < m->threads; member++)
        for (int64_t i = 0; i < m->n; i++) sums[i] += sums[member * m->n + i];
    return sums;
}

static double error(const matrix *l) {
    const int64_t n = l->n;
    number *x = resize(NULL, n * (int64_t)sizeof *x);
    for (int64_t i = 0; i < n; i++) x[i] = hashed(i, n, 0) < 0 ? -1 : 1;
    number *half = product(l, times_adjoint, x), *found = product(l, times_l, half), *wanted = product(l, times_a, x);
    double worst = 0;
    for (int64_t i = 0; i < n; i++) {
        const scalar pivot = ((const scalar *)l->data)[i + i * l->ld];
        const double gap = magnitude(found[i] - wanted[i]);
        worst = isnan(gap) || !(real_part(pivot) > 0) || imaginary_part(pivot) != 0 ? INFINITY : fmax(worst, gap);
    }
    free(x);
    free(half);
    free(found);
    free(wanted);
    return worst / (8 * (1 + sqrt((double)n)) * REAL_EPSILON * diagonal_of(n));
}

static int potrf(const matrix *a) { return PUBLIC(potrf)(a->layout, a->uplo, a->n, a->data, a->ld); }

const precision TYPED(precision) = {QUOTE(PRECISION)[0], sizeof(scalar), (IS_COMPLEX ? 4 : 1) / 3.0, fill, error,
                                    has_its_marks,       potrf};
