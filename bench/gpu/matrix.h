/* Test matrices of any size, filled and checked on threads in O(n^2). Each entry is a hash of its place, so no copy
 * of A is kept. */
#pragma once

#include "../util.h"

typedef struct {
    void *data;
    int64_t n, ld;
    int layout;
    char uplo;
    int threads; /* that fill and check it */
} matrix;

typedef struct {
    char letter;
    int64_t scalar_bytes;
    double flops_a_cube;
    /* Positive definite and dense. The other triangle and the padding get a mark. */
    void (*fill)(const matrix *a);
    /* The largest entry of (A - L L') x for a random x, over what rounding allows; so 1 at most if L is right. */
    double (*error)(const matrix *l);
    bool (*has_its_marks)(const matrix *l);
    int (*potrf)(const matrix *a);
} precision;

extern const precision s_precision, d_precision, c_precision, z_precision;
enum { PRECISIONS = 4 };
static const precision *const precisions[PRECISIONS] = {&d_precision, &s_precision, &z_precision, &c_precision};
