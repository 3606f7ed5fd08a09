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

int TYPED(unblocked_potrf)(const view *a) {
    for (int64_t k = 0; k < a->rows; k++) {
        const real pivot = left_on_diagonal(a, k, k);
        if (!is_good_pivot(pivot)) return (int)k + 1;
        finish_column(a, k, pivot);
    }
    return 0;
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

void TYPED(unblocked_potrs)(const view *a, scalar *x) {
    for (int64_t i = 0; i < a->rows; i++) {
        for (int64_t j = 0; j < i; j++) x[i] -= conj_if(a->conjugated, A(i, j)) * x[j];
        x[i] /= real_part(A(i, i));
    }
    for (int64_t j = a->rows - 1; j >= 0; j--) {
        for (int64_t i = j + 1; i < a->rows; i++) x[j] -= conj_if(!a->conjugated, A(i, j)) * x[i];
        x[j] /= real_part(A(j, j));
    }
}

int TYPED(unblocked_potri)(const view *a) {
    for (int64_t i = 0; i < a->rows; i++) { /* M = inv(L), by rows */
        const real inverse = 1 / real_part(A(i, i));
        for (int64_t j = 0; j < i; j++) {
            scalar sum = 0;
            for (int64_t k = j; k < i; k++) sum += A(i, k) * A(k, j);
            A(i, j) = -sum * inverse;
        }
        A(i, i) = inverse;
    }
    for (int64_t i = 0; i < a->rows; i++) /* M' M */
        for (int64_t j = 0; j <= i; j++) {
            scalar sum = 0;
            for (int64_t k = i; k < a->rows; k++) sum += conjugated(A(k, i)) * A(k, j);
            A(i, j) = i == j ? real_part(sum) : sum;
        }
    return 0;
}
