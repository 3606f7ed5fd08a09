/* Passes over memory that go before and after the library's routines. */
#pragma once

#include "base/scalar.h"
#include "python/stack.h"

bool TYPED(all_finite)(const stack *s);

/* Copies that triangle of `count` matrices of a, from `first` on, end to end. It zeroes the other one. */
void TYPED(copy_triangles)(scalar *to, const stack *a, char uplo, int64_t first, int64_t count);

/* Completes a Hermitian matrix of s from that triangle. */
void TYPED(mirror)(const stack *s, char uplo, scalar *matrix);

/* The 1-norm of the Hermitian matrix with that triangle; or -1 if there is no memory. */
double TYPED(hermitian_norm)(const stack *a, char uplo);
