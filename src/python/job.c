/* Each operation, as calls of the library. */
#include "python/job.h"

#include "python/passes.h"

#include <stdlib.h>
#include <string.h>

static scalar *first_of(const stack *s) { return (scalar *)s->data; }

/* A stack goes in pieces that stay in the cache between their copy and their factorization. The library wakes a thread
 * only for more than that. */
static int64_t piece_of(const stack *l) {
    enum { BYTES_ALONE = 256 << 10, BYTES_A_THREAD = 1 << 20, FEWEST_A_THREAD = 4 };
    const int64_t bytes = l->rows * l->rows * (int64_t)sizeof(scalar);
    if (l->count <= BYTES_ALONE / bytes) return l->count;
    const int threads = tchol_get_num_threads();
    return min(l->count, threads * max((threads > 1 ? BYTES_A_THREAD : BYTES_ALONE) / bytes, FEWEST_A_THREAD));
}

/* A real triangle serves either layout of x: in the other one, it is its own transpose. */
static char uplo_for_x(const job *j) { return j->a.layout == j->x.layout ? j->uplo : j->uplo == 'L' ? 'U' : 'L'; }

/* Solves for `count` matrices of x, from `first` on, with factors that are `stride` entries apart. */
static int solve_batch(const job *j, const scalar *l, int64_t ldl, int64_t stride, int64_t first, int64_t count) {
    const stack *x = &j->x;
    return PUBLIC(potrs_batch)(x->layout, uplo_for_x(j), x->rows, x->cols, l, ldl, stride, stack_member(x, x, first),
                               x->ld, x->rows * x->cols, count);
}

static bool stays_in_place(const job *j) { return j->l.data == j->a.data && j->keep_other_triangle; }

/* With `solving`, each piece solves its own part of x at once, and then leaves its room to the next. */
static int factor_stack(job *j, bool solving) {
    const stack *l = &j->l;
    const int64_t n = l->rows, piece = piece_of(l);
    int *info = malloc((size_t)piece * sizeof *info), result = 0;
    if (!info) return TCHOL_ERR_MEMORY;
    for (int64_t first = 0; first < l->count && result == 0; first += piece) {
        const int64_t count = min(piece, l->count - first);
        scalar *factors = stack_member(l, l, solving && !stays_in_place(j) ? 0 : first);
        if (!stays_in_place(j)) TYPED(copy_triangles)(factors, &j->a, j->uplo, first, count);
        result = PUBLIC(potrf_batch)(l->layout, j->uplo, n, factors, n, n * n, count, info);
        if (result == 0 && solving) result = solve_batch(j, factors, n, n * n, first, count);
        if (result <= 0) continue;
        for (j->failed = first; info[j->failed - first] == 0;) j->failed++;
        result = info[j->failed - first];
    }
    free(info);
    return result;
}

static int factor(job *j) {
    const stack *a = &j->a, *l = &j->l;
    if (l->count > 1) return factor_stack(j, false);
    if (stays_in_place(j)) return PUBLIC(potrf)(l->layout, j->uplo, l->rows, first_of(l), l->ld);
    return PUBLIC(potrf_copy)(l->layout, j->uplo, l->rows, first_of(a), a->ld, first_of(l), l->ld);
}

static int factor_with_jitter(job *j) {
    const stack *a = &j->a, *l = &j->l;
    const double norm = TYPED(hermitian_norm)(a, j->uplo);
    if (norm < 0) return TCHOL_ERR_MEMORY;
    real added = 0;
    const int result = PUBLIC(potrf_jitter)(l->layout, j->uplo, l->rows, first_of(a), a->ld, first_of(l), l->ld,
                                            (real)fmin(j->value, REAL_MAX), &added);
    j->value = added;
    j->norm = norm + added;
    return result;
}

/* Works on one matrix of l, or on one of x with the matrix of a that belongs to it. */
typedef int step(const job *j, scalar *matrix, scalar *columns);

static int for_each(job *j, const stack *over, step *work) {
    for (j->failed = 0; j->failed < over->count; j->failed++) {
        scalar *member = stack_member(over, over, j->failed);
        const int result =
            over == &j->l ? work(j, member, NULL) : work(j, stack_member(&j->a, over, j->failed), member);
        if (result) return result;
    }
    return 0;
}

static int invert_one(const job *j, scalar *l, UNUSED scalar *x) {
    const int result = PUBLIC(potri)(j->l.layout, j->uplo, j->l.rows, l, j->l.ld);
    if (result == 0) TYPED(mirror)(&j->l, j->uplo, l);
    return result;
}

static int invert(job *j) {
    const int result = factor(j);
    return result ? result : for_each(j, &j->l, invert_one);
}

static int invert_factored(job *j) {
    TYPED(copy_triangles)(first_of(&j->l), &j->a, j->uplo, 0, j->l.count);
    return for_each(j, &j->l, invert_one);
}

static int solve_factored(const job *j, const stack *l) {
    const stack *x = &j->x;
    if (x->count == 1)
        return PUBLIC(potrs)(x->layout, uplo_for_x(j), x->rows, x->cols, first_of(l), l->ld, first_of(x), x->ld);
    int64_t bytes;
    const int64_t span = stack_even_span(l, x, &bytes);
    int result = 0;
    for (int64_t i = 0; i < x->count && result == 0; i += span)
        result = solve_batch(j, stack_member(l, x, i), l->ld, bytes / (int64_t)sizeof(scalar), i, span);
    return result;
}

#if IS_DOUBLE
/* Single precision saves half of the factorization, and each step of refinement costs a solve and a product. */
static bool mixed_wins(const stack *x) {
    enum { FROM_ORDER = 400, ROWS_A_COLUMN = 200 };
    return x->count == 1 && x->rows >= FROM_ORDER + ROWS_A_COLUMN * (x->cols - 1);
}

/* It works on a copy, since the library factors A in place if the refinement fails. */
static int solve_mixed(const job *j) {
    const stack *l = &j->l, *x = &j->x;
    const size_t bytes = (size_t)(x->rows * x->cols) * sizeof(scalar);
    scalar *b = malloc(bytes);
    if (!b) return TCHOL_ERR_MEMORY;
    memcpy(b, x->data, bytes);
    if (!stays_in_place(j)) TYPED(copy_triangles)(first_of(l), &j->a, j->uplo, 0, 1);
#if IS_COMPLEX
#define MIXED_POSV tchol_zcposv
#else
#define MIXED_POSV tchol_dsposv
#endif
    const int result = MIXED_POSV(x->layout, uplo_for_x(j), x->rows, x->cols, first_of(l), l->ld, b, x->ld, first_of(x),
                                  x->ld, &(int){0});
    free(b);
    return result;
}
#endif

static int solve(job *j) {
#if IS_DOUBLE
    if (mixed_wins(&j->x)) return solve_mixed(j);
#endif
    if (j->l.count > 1 && j->l.count == j->x.count) return factor_stack(j, true);
    const int result = factor(j);
    return result ? result : solve_factored(j, &j->l);
}

static int factor_one_band(const job *j, scalar *ab, UNUSED scalar *x) {
    return PUBLIC(pbtrf)(j->l.layout, j->uplo, j->l.cols, j->l.rows - 1, ab, j->l.ld);
}

static int solve_one_band(const job *j, scalar *ab, scalar *x) {
    return PUBLIC(pbsv)(j->x.layout, j->uplo, j->x.rows, j->a.rows - 1, j->x.cols, ab, j->a.ld, x, j->x.ld);
}

static int solve_one_factored_band(const job *j, scalar *ab, scalar *x) {
    return PUBLIC(pbtrs)(j->x.layout, j->uplo, j->x.rows, j->a.rows - 1, j->x.cols, ab, j->a.ld, x, j->x.ld);
}

/* A band that is broadcast is factored only once. */
static int solve_band(job *j) {
    if (j->l.count == j->x.count) return for_each(j, &j->x, solve_one_band);
    const int result = for_each(j, &j->l, factor_one_band);
    return result ? result : for_each(j, &j->x, solve_one_factored_band);
}

static int solve_one_triangle(const job *j, scalar *a, scalar *x) {
    const char trans = (char)(j->a.layout == j->x.layout ? j->trans : j->trans == 'N' ? 'T' : 'N');
    return PUBLIC(trtrs)(j->x.layout, uplo_for_x(j), trans, j->diag, j->x.rows, j->x.cols, a, j->a.ld, x, j->x.ld);
}

static int whiten_one(const job *j, scalar *l, scalar *x) {
    return PUBLIC(whiten)(j->x.layout, uplo_for_x(j), j->x.rows, j->x.cols, l, j->a.ld, x, j->x.ld);
}

static int correlate_one(const job *j, scalar *l, scalar *x) {
    return PUBLIC(correlate)(j->x.layout, uplo_for_x(j), j->x.rows, j->x.cols, l, j->a.ld, x, j->x.ld);
}

static int measure(job *j) {
    const stack *l = &j->a;
    real value = 0;
    const int result = j->what == LOGDET
                           ? PUBLIC(logdet)(l->rows, first_of(l), l->ld, &value)
                           : PUBLIC(pocon)(l->layout, j->uplo, l->rows, first_of(l), l->ld, (real)j->norm, &value);
    j->value = value;
    return result;
}

int TYPED(run_job)(job *j) {
    const stack *l = &j->l, *x = &j->x;
    if (j->check_finite && !TYPED(all_finite)(&j->a)) return A_NOT_FINITE;
    if (j->check_finite && !TYPED(all_finite)(x)) return X_NOT_FINITE;
    switch (j->what) {
    case FACTOR: return factor(j);
    case FACTOR_WITH_JITTER: return factor_with_jitter(j);
    case FACTOR_BAND: return for_each(j, l, factor_one_band);
    case INVERT: return invert(j);
    case INVERT_FACTORED: return invert_factored(j);
    case SOLVE: return solve(j);
    case SOLVE_BAND: return solve_band(j);
    case SOLVE_FACTORED: return solve_factored(j, &j->a);
    case SOLVE_FACTORED_BAND: return for_each(j, x, solve_one_factored_band);
    case SOLVE_TRIANGULAR: return for_each(j, x, solve_one_triangle);
    case WHITEN: return for_each(j, x, whiten_one);
    case CORRELATE: return for_each(j, x, correlate_one);
    case LOGDET:
    case RCOND: return measure(j);
    case UPDATE: return PUBLIC(update)(l->layout, j->uplo, l->rows, x->cols, first_of(l), l->ld, first_of(x), x->ld);
    case DOWNDATE:
        return PUBLIC(downdate)(l->layout, j->uplo, l->rows, x->cols, first_of(l), l->ld, first_of(x), x->ld);
    case INSERT:
        return PUBLIC(insert)(l->layout, j->uplo, l->rows, j->first, j->k, first_of(l), l->ld, first_of(x), x->ld);
    case DELETE: return PUBLIC(delete)(l->layout, j->uplo, l->rows, j->first, j->k, first_of(l), l->ld);
    }
    return 0;
}
