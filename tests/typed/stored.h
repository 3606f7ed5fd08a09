/* A triangle in any of LAPACKE's kinds of storage, with NaN in all memory that is not its own. */
#pragma once

#include "matrix.h"

typedef enum { WHOLE, BAND, PACKED, RFP } storage;

typedef struct {
    storage storage;
    int layout;
    char uplo, transr;
    int64_t n, ld;
    int64_t kd; /* n, unless it is a band */
    scalar *data;
} stored;

#define new_stored TYPED(new_stored)
#define stored_bytes TYPED(stored_bytes)
#define stored_place TYPED(stored_place)
#define store TYPED(store)
#define unstore TYPED(unstore)
#define assert_outside_untouched TYPED(assert_outside_untouched)

/* All NaN. It draws transr, and the padding. */
stored new_stored(storage kind, form f, int64_t n, int64_t kd);
size_t stored_bytes(const stored *s);
/* Of entry (i, j) of the lower triangle, as in matrix.h. */
scalar *stored_place(const stored *s, int64_t i, int64_t j);
/* Copies in a triangle, which may be of a smaller order. */
void store(const stored *s, const matrix *a);
/* A new, whole triangle, with zeros beyond the band. */
matrix unstore(const stored *s);
void assert_outside_untouched(const stored *s);
