/* Matrices of one size and form, along any number of leading axes. A single matrix has none. */
#pragma once

#include "base/common.h"
#include "tchol.h"

typedef struct {
    char *data;
    int layout;
    int64_t rows, cols, ld;
    int64_t count;
    int axes;
    const ptrdiff_t *shape, *strides; /* of the leading axes; strides are in bytes */
} stack;

/* A run is a row or a column, whichever lies together in memory. */
INLINE int64_t runs_of(const stack *s) { return s->layout == TCHOL_ROW_MAJOR ? s->rows : s->cols; }
INLINE int64_t run_length_of(const stack *s) { return s->layout == TCHOL_ROW_MAJOR ? s->cols : s->rows; }
INLINE bool is_empty(const stack *s) { return s->count == 0 || s->rows == 0 || s->cols == 0; }

/* Below, s is broadcast to the leading axes of `over`, whose matrices are counted in C order. */

/* Matrix i. */
void *stack_member(const stack *s, const stack *over, int64_t i);

/* From each multiple of the result on, that many matrices lie *step bytes apart. */
int64_t stack_even_span(const stack *s, const stack *over, int64_t *step);
