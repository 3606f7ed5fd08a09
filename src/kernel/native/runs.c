/* trsv for a triangle whose runs of memory are ragged or unevenly spaced, as in a band or a packed matrix. It takes
 * GROUP runs at once: the block on the diagonal in scalars, and what lies beside that in vectors. Conjugates are as in
 * triangle.c. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"
#include "kernel/native/stream.h"

typedef struct {
    const scalar *origin[GROUP];
    int64_t first;
    range beside;      /* the places outside the block that any of them has */
    int64_t low, high; /* run q has only those in [low + q, high + q) */
} runs;

/* LANES places from i: y -= the runs times `terms`, or if `dots`, terms -= the runs times y. */
INLINE void take_strip(bool dots, bool after, bool ragged, const runs *r, svec terms[GROUP], vec sign, scalar *y,
                       int64_t i, int64_t n) {
    const bool is_inside = !ragged || (after ? i + LANES <= n : i >= 0);
    svec x = svec_signed(is_inside ? stream_load(y + i) : stream_load_range(y + i, -i, n - i), sign);
    UNROLLED_FOR (int q = 0; q < GROUP; q++) {
        const scalar *from = r->origin[q] + i;
        svec a;
        if (!ragged)
            a = stream_load(from);
        else if (after)
            a = stream_load_range(from, 0, min(r->high + q, n) - i);
        else
            a = stream_load_range(from, max(r->low + q, 0) - i, LANES);
        if (dots)
            terms[q] = svec_subtract_product(terms[q], x, a);
        else
            x = svec_subtract_product(x, terms[q], a);
    }
    if (dots) return;
    if (is_inside)
        stream_store(y + i, svec_signed(x, sign));
    else
        stream_store_range(y + i, -i, n - i, svec_signed(x, sign));
}

/* Strips count from the block's edge. Dot products end there, since those unknowns came last; the others start there,
 * since those are needed first. */
INLINE void take_beside(bool dots, bool after, const runs *r, svec terms[GROUP], vec sign, scalar *y, int64_t n) {
    const int64_t length = length_of(r->beside), step = after ? LANES : -LANES;
    const int64_t start = after ? r->beside.first : r->beside.end - LANES;
    const int64_t common = after ? min(r->high, n) - r->beside.first : r->beside.end - max(r->low + GROUP - 1, 0);
    const int64_t whole = (int64_t)((uint64_t)common / LANES), all = (int64_t)((uint64_t)(length + LANES - 1) / LANES);
    for (int64_t s = all - 1; dots && s >= whole; s--)
        take_strip(true, after, true, r, terms, sign, y, start + s * step, n);
    for (int64_t s = whole - 1; dots && s >= 0; s--)
        take_strip(true, after, false, r, terms, sign, y, start + s * step, n);
    for (int64_t s = 0; !dots && s < whole; s++)
        take_strip(false, after, false, r, terms, sign, y, start + s * step, n);
    for (int64_t s = whole; !dots && s < all; s++)
        take_strip(false, after, true, r, terms, sign, y, start + s * step, n);
}

/* Substitution in the block. y is conjugated as the products need. */
INLINE void substitute(bool backward, bool after, int order, const runs *r, diagonal_kind kind, number y[GROUP]) {
    UNROLLED_FOR (int step = 0; step < GROUP; step++) {
        const int j = backward ? GROUP - 1 - step : step;
        if (j >= order) continue;
        y[j] = over_diagonal(y[j], kind, r->origin[j] + r->first + j);
        UNROLLED_FOR (int i = 0; i < GROUP; i++) {
            if (i >= order || (backward ? i >= j : i <= j)) continue;
            const bool in_run_j = after == (i > j);
            const scalar *t_ij = r->origin[in_run_j ? j : i] + r->first + (in_run_j ? i : j);
            y[i] = number_subtract_product(y[i], y[j], number_load(t_ij));
        }
    }
}

INLINE void solve_block(bool backward, bool after, int order, const storage *l, int64_t first, scalar *x) {
    const int64_t n = order_of(l);
    const real conjugate = l->matrix.conjugated != backward ? 1 : -1;
    const bool dots = after == backward;
    runs r = {.first = first, .low = first - l->reach, .high = first + l->reach + 1};
    r.beside = after ? (range){first + order, min(r.high + GROUP - 1, n)} : (range){max(r.low, 0), first};
    const bool has_beside = order == GROUP && length_of(r.beside) > 0;
    number y[GROUP] = {0};
    svec terms[GROUP];
    UNROLLED_FOR (int q = 0; q < GROUP; q++) {
        r.origin[q] = run_origin(l, first + q);
        if (q < order) y[q] = number_signed(number_load(x + first + q), conjugate);
        terms[q] = svec_zero();
    }
    if (dots && has_beside) {
        take_beside(true, after, &r, terms, vec_splat(conjugate), x, n);
        UNROLLED_FOR (int p = 0; p < PARTS; p++) {
            vec parts[GROUP];
            real totals[LANES];
            UNROLLED_FOR (int q = 0; q < GROUP; q++) parts[q] = terms[q].part[p];
            vec_store(totals, vec_sum_each(parts));
            const real *stored = opaque(totals);
            UNROLLED_FOR (int q = 0; q < GROUP; q++) y[q].part[p] += stored[q];
        }
    }
    substitute(backward, after, order, &r, l->diagonal, y);
    UNROLLED_FOR (int q = 0; q < GROUP; q++) {
        if (q < order) number_store(x + first + q, number_signed(y[q], conjugate));
        UNROLLED_FOR (int p = 0; p < PARTS; p++) terms[q].part[p] = vec_splat(y[q].part[p]);
    }
    if (!dots && has_beside) take_beside(false, after, &r, terms, vec_splat(conjugate), x, n);
}

/* The short block lies where nothing is beside it. */
INLINE void solve(bool backward, bool after, const storage *stored, scalar *x) {
    storage l = storage_of(stored->kind, &stored->matrix, stored->reach); /* a copy that the stores cannot alias */
    l.diagonal = stored->diagonal;
    l.matrix.transposed = !after;
    const int64_t n = order_of(&l), blocks = n / GROUP, offset = after ? 0 : n % GROUP;
    const int odd = (int)(n % GROUP);
    if (odd && after == backward) solve_block(backward, after, odd, &l, after ? n - odd : 0, x);
    for (int64_t b = 0; b < blocks; b++)
        solve_block(backward, after, GROUP, &l, offset + (backward ? blocks - 1 - b : b) * GROUP, x);
    if (odd && after != backward) solve_block(backward, after, odd, &l, after ? n - odd : 0, x);
}

static NOINLINE void forward_by_columns(const storage *l, scalar *x) { solve(false, true, l, x); }
static NOINLINE void forward_by_rows(const storage *l, scalar *x) { solve(false, false, l, x); }
static NOINLINE void backward_by_columns(const storage *l, scalar *x) { solve(true, true, l, x); }
static NOINLINE void backward_by_rows(const storage *l, scalar *x) { solve(true, false, l, x); }

void NATIVE(_trsv_runs)(const storage *l, bool backward, scalar *x) {
    if (l->matrix.transposed)
        (backward ? backward_by_rows : forward_by_rows)(l, x);
    else
        (backward ? backward_by_columns : forward_by_columns)(l, x);
}
