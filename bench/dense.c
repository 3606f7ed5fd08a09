#include "dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t offset;
    bool conjugated;
} location;

/* A triangle is conjugated if it is the upper one. */
static bool is_row_major(const dense *a) { return a->transposed != a->conjugated; }

static location in_band(const dense *a, int64_t i, int64_t j) {
    const int64_t row = a->conjugated ? a->kd + j - i : i - j, col = a->conjugated ? i : j;
    return (location){is_row_major(a) ? col + row * a->ld : row + col * a->ld, a->conjugated};
}

/* A trapezoid stays in place, and the rest is folded over into its empty corner. */
static location in_rfp(const dense *a, int64_t i, int64_t j) {
    const int64_t n = a->ld, even = 1 - n % 2, rows = n + even, cols = (n + 1) / 2, half = n / 2;
    const bool upper = a->conjugated, folded = upper ? i < half : j >= cols;
    int64_t row = folded ? j - cols : i + even, col = folded ? i - cols + 1 - even : j;
    if (upper) {
        row = folded ? half + 1 + i : j;
        col = folded ? j : i - half;
    }
    return (location){is_row_major(a) != a->rfp_transposed ? col + row * cols : row + col * rows,
                      (upper != folded) != a->rfp_transposed};
}

static location locate(const dense *a, int64_t i, int64_t j) {
    if (a->storage == BANDED) return in_band(a, i, j);
    if (a->storage == RFP) return in_rfp(a, i, j);
    if (a->storage == PACKED)
        return (location){a->transposed ? j + i * (i + 1) / 2 : i + j * (2 * a->ld - j - 1) / 2, a->conjugated};
    return (location){a->transposed ? j + i * a->ld : i + j * a->ld, a->conjugated};
}

wide get(const dense *a, int64_t i, int64_t j) {
    const location where = locate(a, i, j);
    const int64_t at = where.offset;
    if (a->precision == 's') return ((float *)a->data)[at];
    if (a->precision == 'd') return ((double *)a->data)[at];
    const wide value = a->precision == 'c' ? ((float _Complex *)a->data)[at] : ((double _Complex *)a->data)[at];
    return where.conjugated ? conjl(value) : value;
}

void set(const dense *a, int64_t i, int64_t j, double _Complex value) {
    const location where = locate(a, i, j);
    const int64_t at = where.offset;
    if (where.conjugated) value = conj(value);
    if (a->precision == 's') ((float *)a->data)[at] = (float)creal(value);
    if (a->precision == 'd') ((double *)a->data)[at] = creal(value);
    if (a->precision == 'c') ((float _Complex *)a->data)[at] = (float _Complex)value;
    if (a->precision == 'z') ((double _Complex *)a->data)[at] = value;
}

/* Walks the stored entries in memory order. Start with *i = *j = -1. */
INLINE bool next_entry(const dense *a, shape as, int64_t *i, int64_t *j) {
    if (a->transposed) {
        if (*i < 0 || ++*j == (as == FULL ? a->cols : min(a->cols, *i + 1))) {
            ++*i;
            *j = a->storage == BANDED ? max(*i - a->kd, 0) : 0;
        }
    } else if (*j < 0 || ++*i == column_end(a, *j)) {
        ++*j, *i = as == FULL ? 0 : *j;
    }
    return *i < a->rows && *j < a->cols;
}

void apply(const dense *a, shape as, wide *x) {
    const size_t bytes = (size_t)a->rows * sizeof *x;
    wide *y = memset(resize(NULL, (int64_t)bytes), 0, bytes);
    for (int64_t i = -1, j = -1; next_entry(a, as, &i, &j);) {
        const wide value = get(a, i, j);
        if (as != LOWER_ADJOINT) y[i] += value * x[j];
        if (as == LOWER_ADJOINT || (as == HERMITIAN && i != j)) y[j] += conjl(value) * x[i];
    }
    memcpy(x, y, bytes);
    free(y);
}

void add_gram(const dense *x, double sign, const wide *p, wide *y) {
    for (int64_t j = 0; j < x->cols; j++) {
        wide dot = 0;
        for (int64_t i = 0; i < x->rows; i++) dot += conjl(get(x, i, j)) * p[i];
        for (int64_t i = 0; i < x->rows; i++) y[i] += sign * get(x, i, j) * dot;
    }
}

static long double squared(wide x) { return creall(x) * creall(x) + cimagl(x) * cimagl(x); }

long double norm(const dense *a, shape as) {
    long double sum = 0;
    for (int64_t i = -1, j = -1; next_entry(a, as, &i, &j);)
        sum += squared(get(a, i, j)) * (as == HERMITIAN && i != j ? 2 : 1);
    return sqrtl(sum);
}

wide *probe(int64_t n) {
    uint64_t state = 7;
    wide *x = resize(NULL, n * (int64_t)sizeof *x);
    for (int64_t i = 0; i < n; i++) x[i] = uniform(&state) < 0 ? -1 : 1;
    return x;
}

long double length(const wide *x, int64_t n) {
    long double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += squared(x[i]);
    return sqrtl(sum);
}
