/* Test matrices of one precision, in any form, with NaN in all memory that is not theirs. */
#pragma once

#include "base/scalar.h"
#include "harness.h"

#include <math.h>

#define SUITE(name) QUOTE(PRECISION) name
#define EPSILON ((double)REAL_EPSILON)

typedef double _Complex number;

typedef struct {
    int layout;
    char uplo;
} form;

enum { FORMS = 4 };
static const form forms[FORMS] = {
    {TCHOL_COL_MAJOR, 'L'}, {TCHOL_COL_MAJOR, 'U'}, {TCHOL_ROW_MAJOR, 'l'}, {TCHOL_ROW_MAJOR, 'u'}};

/* A general matrix if uplo is 0. Else a triangle, seen as lower: (i, j) of an upper one is conj(a_ji). */
typedef struct {
    int layout;
    char uplo;
    int64_t rows, cols, ld;
    scalar *data;
} matrix;

INLINE bool is_upper(const matrix *a) { return a->uplo == 'U' || a->uplo == 'u'; }

INLINE scalar *place(const matrix *a, int64_t i, int64_t j) {
    return a->data + ((a->layout == TCHOL_ROW_MAJOR) != is_upper(a) ? j + i * a->ld : i + j * a->ld);
}

INLINE number get(const matrix *a, int64_t i, int64_t j) {
    return is_upper(a) ? conj(*place(a, i, j)) : *place(a, i, j);
}

INLINE void set(const matrix *a, int64_t i, int64_t j, number x) {
    *place(a, i, j) = (scalar)(is_upper(a) ? conj(x) : x);
}

INLINE number random_number(void) {
    const double re = uniform();
    return IS_COMPLEX ? re + I * uniform() : re;
}

INLINE int potrf(const matrix *a) { return PUBLIC(potrf)(a->layout, a->uplo, a->rows, a->data, a->ld); }

#define random_columns TYPED(random_columns)
#define assert_product TYPED(assert_product)
#define new_matrix TYPED(new_matrix)
#define bytes_of TYPED(bytes_of)
#define copy_of TYPED(copy_of)
#define random_definite TYPED(random_definite)
#define min_matrix TYPED(min_matrix)
#define fill_min TYPED(fill_min)
#define same_bits TYPED(same_bits)
#define is_all TYPED(is_all)
#define assert_rest_untouched TYPED(assert_rest_untouched)
#define assert_factor TYPED(assert_factor)

/* All NaN, with a leading dimension `pad` above the least, and not a byte to spare at the end. */
matrix new_matrix(form f, int64_t rows, int64_t cols, int64_t pad);
size_t bytes_of(const matrix *a);
matrix copy_of(const matrix *a);
/* Well conditioned, yet far from diagonal. */
matrix random_definite(form f, int64_t n, int64_t pad);
matrix random_columns(int layout, int64_t rows, int64_t cols, int64_t pad);
/* Entries scale * min(i, j), counting from 1. The factor is sqrt(scale) throughout. */
matrix min_matrix(form f, int64_t n, double scale);
void fill_min(const matrix *a, double scale);

bool same_bits(const matrix *a, const matrix *b);
/* True if the leading triangle of order n is exactly that value. */
bool is_all(const matrix *l, int64_t n, double value);
/* The padding, and the other triangle if there is one, still hold their NaNs. */
void assert_rest_untouched(const matrix *a);
/* L L' = A to rounding, with a real, positive diagonal, for the leading n rows. */
void assert_factor(const matrix *a, const matrix *l, int64_t n);
/* M X = B to rounding, where M is the triangle `m` as it is, or the Hermitian matrix that it stands for.
 * A triangle X stands for its Hermitian matrix too, and a NULL B is the identity. */
void assert_product(const matrix *m, bool hermitian, const matrix *x, const matrix *b);

INLINE matrix factor_of(const matrix *a) {
    const matrix l = copy_of(a);
    ck_assert_int_eq(potrf(&l), 0);
    return l;
}

/* With pairs_on_any_cpu. */
INLINE bool has_cheap_products(void) {
    const tchol_kernels set = tchol_get_kernels();
    return set == TCHOL_KERNELS_AVX512 || set == TCHOL_KERNELS_AVX2 || (IS_COMPLEX && set != TCHOL_KERNELS_OPENBLAS);
}

/* A random Nt, or none, and a random number of threads. */
INLINE void shuffle_options(int n) {
    tchol_set_tile(random_int(0, 1) ? 0 : random_int(1 + n / 20, n + 3));
    tchol_set_num_threads(random_int(1, 4));
}
