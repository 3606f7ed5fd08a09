#include "algo/unblocked.h"

#define A(i, j) (a->data[(i)*row_step(a) + (j)*col_step(a)])

static scalar conjugated(scalar x) { return conj_if(true, x); }

/* a_ii, less the squares in the first k columns of its row. They are summed apart, as in LAPACK, so that
 * near ties between pivots fall the same way. */
INLINE real left_on_diagonal(const view *a, int64_t i, int64_t k) {
    real removed = 0;
    for (int64_t j = 0; j < k; j++) removed += squared_magnitude(A(i, j));
    return real_part(A(i, i)) - removed;
}

INLINE void finish_column(const view *a, int64_t k, real pivot) {
    const real root = square_root(pivot);
    A(k, k) = root;
    for (int64_t i = k + 1; i < a->rows; i++) {
        scalar sum = 0;
        for (int64_t j = 0; j < k; j++) sum += A(i, j) * conjugated(A(k, j));
        A(i, k) = (A(i, k) - sum) / root;
    }
}

int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance) {
    const int n = (int)a->rows;
    for (int i = 0; i < n; i++) pivots[i] = i + 1;
    for (int k = 0; k < n; k++) {
        int p = k;
        real pivot = left_on_diagonal(a, k, k);
        for (int i = k + 1; i < n; i++) {
            const real left = left_on_diagonal(a, i, k);
            if (!is_better_pivot(left, pivot, k > 0)) continue;
            pivot = left;
            p = i;
        }
        if (pstrf_stops(k, pivot, n, &tolerance)) {
            if (k > 0) A(k, k) = pivot;
            return k;
        }
        for (int i = 0; i < n && p != k; i++) {
            if (i < k) swap_scalars(&A(k, i), &A(p, i), false);
            if (i > k && i <= p) swap_scalars(&A(i, k), i < p ? &A(p, i) : &A(p, k), true);
            if (i > p) swap_scalars(&A(i, k), &A(i, p), false);
        }
        const int kept = pivots[k];
        pivots[k] = pivots[p];
        pivots[p] = kept;
        A(p, p) = A(k, k);
        finish_column(a, k, pivot);
    }
    return n;
}

/* The rest take any storage. */

INLINE scalar get(const storage *s, int64_t i, int64_t j) {
    return conj_if(piece_at(s, i, j)->conjugated, *stored_entry(s, i, j));
}

INLINE void put(const storage *s, int64_t i, int64_t j, scalar x) {
    *stored_entry(s, i, j) = conj_if(piece_at(s, i, j)->conjugated, x);
}

INLINE scalar over_diagonal(scalar x, const storage *s, int64_t j, bool conjugate) {
    if (s->diagonal == UNIT_DIAGONAL) return x;
    return s->diagonal == REAL_DIAGONAL ? x / real_part(get(s, j, j)) : x / conj_if(conjugate, get(s, j, j));
}

int TYPED(unblocked_potrf)(const storage *a) {
    for (int64_t i = 0; i < order_of(a); i++) {
        const int64_t first = max(i - a->reach, 0);
        real pivot = real_part(get(a, i, i));
        for (int64_t j = first; j < i; j++) {
            scalar sum = 0;
            for (int64_t k = first; k < j; k++) sum += get(a, i, k) * conjugated(get(a, j, k));
            put(a, i, j, (get(a, i, j) - sum) / real_part(get(a, j, j)));
            pivot -= squared_magnitude(get(a, i, j));
        }
        if (!is_good_pivot(pivot)) return (int)i + 1;
        *stored_entry(a, i, i) = square_root((real)fabs(pivot)); /* clang may take it early, so it must raise nothing */
    }
    return 0;
}

int TYPED(unblocked_solve)(const storage *l, const view *b, sweep_kind kind) {
    const int64_t n = b->rows, step = row_step(b);
    for (int64_t column = 0; column < b->cols && n > 0; column++) {
        scalar *x = entry(b, 0, column);
        for (int64_t i = 0; kind & SWEEP_FORWARD && i < n; i++) {
            for (int64_t j = max(i - l->reach, 0); j < i; j++) x[i * step] -= get(l, i, j) * x[j * step];
            x[i * step] = over_diagonal(x[i * step], l, i, false);
        }
        for (int64_t j = n - 1; kind & SWEEP_BACKWARD && j >= 0; j--) {
            for (int64_t i = j + 1; i < min(j + l->reach + 1, n); i++)
                x[j * step] -= conjugated(get(l, i, j)) * x[i * step];
            x[j * step] = over_diagonal(x[j * step], l, j, true);
        }
    }
    return 0;
}

/* M = inv(L), by rows. The inverse of a factor's diagonal entry is in range, so that need not divide. */
INLINE void invert(const storage *l, bool is_factor) {
    const bool is_unit = l->diagonal == UNIT_DIAGONAL;
    for (int64_t i = 0; i < order_of(l); i++) {
        const scalar inverse = over_diagonal(1, l, i, false);
        for (int64_t j = 0; j < i; j++) {
            scalar sum = is_unit ? get(l, i, j) : get(l, i, j) * get(l, j, j);
            for (int64_t k = j + 1; k < i; k++) sum += get(l, i, k) * get(l, k, j);
            put(l, i, j, is_factor ? -sum * real_part(inverse) : over_diagonal(-sum, l, i, false));
        }
        if (!is_unit) put(l, i, i, inverse);
    }
}

/* M' M */
INLINE void square_up(const storage *m) {
    for (int64_t i = 0; i < order_of(m); i++)
        for (int64_t j = 0; j <= i; j++) {
            scalar sum = 0;
            for (int64_t k = i; k < order_of(m); k++) sum += conjugated(get(m, k, i)) * get(m, k, j);
            put(m, i, j, i == j ? real_part(sum) : sum);
        }
}

/* Tiny dense matrices come this way too, so their loops are compiled apart. */
INLINE int invert_any(const storage *l, bool squares) {
    if (l->kind == DENSE) {
        storage dense = dense_storage(&l->matrix);
        dense.matrix.conjugated = false;
        dense.diagonal = squares ? REAL_DIAGONAL : l->diagonal;
        invert(&dense, squares);
        if (squares) square_up(&dense);
    } else {
        invert(l, squares);
        if (squares) square_up(l);
    }
    return 0;
}

int TYPED(unblocked_trtri)(const storage *t) { return invert_any(t, false); }
int TYPED(unblocked_potri)(const storage *l) { return invert_any(l, true); }
