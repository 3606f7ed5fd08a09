/* Reads a symmetric or Hermitian matrix from a Matrix Market file, plain or gzipped. */
#pragma once

#include "util.h"

typedef struct {
    int32_t row, col; /* from 0; row >= col */
    double re, im;
} market_entry;

typedef struct {
    int64_t n, count;
    bool is_complex;
    market_entry *entries;
} market_matrix;

/* Fails, naming the line and the cause, on a file that is malformed, unsymmetric beyond rounding, or has
 * more than max_reals reals when stored densely. */
market_matrix market_read(const char *path, int64_t max_reals);
