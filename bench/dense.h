/* Dense matrices whose precision is chosen at run time: for making inputs and checking results. */
#pragma once

#include "util.h"

#include <complex.h>

/* Checks work in more precision than any routine. */
typedef long double _Complex wide;

/* A BATCH is many WHOLE matrices. The last three hold only a triangle, as in LAPACKE. */
typedef enum { WHOLE, BATCH, BANDED, PACKED, RFP } storage;

typedef struct {
    char *data;
    char precision; /* s, d, c or z */
    int64_t rows, cols;
    int64_t ld;      /* if PACKED or RFP, the order */
    bool transposed; /* entry (i, j) is at j + i ld */
    bool conjugated; /* and memory holds its conjugate */
    storage storage;
    int64_t kd;          /* of a band */
    bool rfp_transposed; /* transr is not 'N' */
} dense;

INLINE bool is_complex(char precision) { return precision == 'c' || precision == 'z'; }
INLINE bool is_single(char precision) { return precision == 's' || precision == 'c'; }
INLINE int64_t scalar_bytes(char precision) { return (is_single(precision) ? 4L : 8L) * (1 + is_complex(precision)); }
INLINE double unit_roundoff(char precision) { return is_single(precision) ? 0x1p-24 : 0x1p-53; }

/* The row after the last that column j stores. */
INLINE int64_t column_end(const dense *a, int64_t j) {
    return a->storage == BANDED ? min(a->rows, j + a->kd + 1) : a->rows;
}

wide get(const dense *a, int64_t i, int64_t j);
void set(const dense *a, int64_t i, int64_t j, double _Complex value);

typedef enum { FULL, LOWER, LOWER_ADJOINT, HERMITIAN } shape;

/* x := M x, where M is a, its lower triangle, that triangle's conjugate transpose, or the
 * Hermitian matrix that it stands for. x has room for the longer side. */
void apply(const dense *a, shape as, wide *x);

/* y := y + sign X X' p */
void add_gram(const dense *x, double sign, const wide *p, wide *y);

/* Frobenius norm of a, as FULL or HERMITIAN. */
long double norm(const dense *a, shape as);

/* n entries of 1 or -1, to be freed. For such an x, |E x| estimates the Frobenius norm of E. */
wide *probe(int64_t n);
long double length(const wide *x, int64_t n);
