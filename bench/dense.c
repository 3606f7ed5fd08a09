#include "dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t offset(const dense *a, int64_t i, int64_t j) { return a->transposed ? j + i * a->ld : i + j * a->ld; }

wide get(const dense *a, int64_t i, int64_t j) {
    const int64_t at = offset(a, i, j);
    if (a->precision == 's') return ((float *)a->data)[at];
    if (a->precision == 'd') return ((double *)a->data)[at];
    const wide value = a->precision == 'c' ? ((float _Complex *)a->data)[at] : ((double _Complex *)a->data)[at];
    return a->conjugated ? conjl(value) : value;
}

void set(const dense *a, int64_t i, int64_t j, double _Complex value) {
    const int64_t at = offset(a, i, j);
    if (a->conjugated) value = conj(value);
    if (a->precision == 's') ((float *)a->data)[at] = (float)creal(value);
    if (a->precision == 'd') ((double *)a->data)[at] = creal(value);
    if (a->precision == 'c') ((float _Complex *)a->data)[at] = (float _Complex)value;
    if (a->precision == 'z') ((double _Complex *)a->data)[at] = value;
}

/* Walks the stored entries in memory order. Start with *i = *j = -1. */
INLINE bool next_entry(const dense *a, shape as, int64_t *i, int64_t *j) {
    if (a->transposed) {
        if (*i < 0 || ++*j == (as == FULL ? a->cols : *i + 1)) ++*i, *j = 0;
    } else if (*j < 0 || ++*i == a->rows) {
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
