#include "lapack/unblocked.h"

#define A(i, j) (*entry(a, i, j))

static scalar conjugated(scalar x) { return conj_if(true, x); }

/* Finishes column k, and updates the rest along its memory. */
static void eliminate(const view *a, int64_t k) {
    const real root = square_root(real_part(A(k, k)));
    A(k, k) = root;
    for (int64_t i = k + 1; i < a->rows; i++) A(i, k) /= root;
    for (int64_t run = k + 1; run < a->rows; run++) {
        for (int64_t i = run; !a->transposed && i < a->rows; i++) A(i, run) -= A(i, k) * conjugated(A(run, k));
        for (int64_t j = k + 1; a->transposed && j <= run; j++) A(run, j) -= A(run, k) * conjugated(A(j, k));
    }
}

int TYPED(unblocked_potrf)(const view *a) {
    for (int64_t k = 0; k < a->rows; k++) {
        if (!is_good_pivot(real_part(A(k, k)))) return (int)k + 1;
        eliminate(a, k);
    }
    return 0;
}

static void swap(scalar *x, scalar *y, bool conjugate) {
    const scalar kept = *x;
    *x = conj_if(conjugate, *y);
    *y = conj_if(conjugate, kept);
}

int TYPED(unblocked_pstrf)(const view *a, int *pivots, real tolerance) {
    const int n = (int)a->rows;
    for (int i = 0; i < n; i++) pivots[i] = i + 1;
    for (int k = 0; k < n; k++) {
        int p = k;
        for (int i = k + 1; i < n; i++)
            if (real_part(A(i, i)) > real_part(A(p, p))) p = i;
        const real pivot = real_part(A(p, p));
        if (k == 0 && tolerance < 0) tolerance = (real)n * (REAL_EPSILON / 2) * pivot;
        if (!is_good_pivot(pivot) || (k > 0 && pivot <= tolerance)) return k;
        for (int i = 0; i < n && p != k; i++) {
            if (i < k) swap(&A(k, i), &A(p, i), false);
            if (i > k && i <= p) swap(&A(i, k), i < p ? &A(p, i) : &A(p, k), true);
            if (i > p) swap(&A(i, k), &A(i, p), false);
        }
        swap(&A(k, k), &A(p, p), false);
        const int kept = pivots[k];
        pivots[k] = pivots[p];
        pivots[p] = kept;
        eliminate(a, k);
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
