/* The native kernels of one precision and instruction set. Contracts are in kernel/kernels.h. */
#pragma once

#include "kernel/native/block.h"

#define NATIVE(name) JOIN(JOIN(JOIN(PRECISION, _), ISA), name) /* _gemm becomes d_avx2_gemm */

enum { TINY = IS_COMPLEX ? 6 : 12 }; /* past this order, vectors are faster */

int64_t NATIVE(_potrf)(const view *a, const message *out);
void NATIVE(_trsm)(const view *a, const message *t, const message *out);
void NATIVE(_syrk)(const view *c, const message *a, update_mode mode);
void NATIVE(_gemm)(const view *c, const message *a, const message *b, update_mode mode);
bool NATIVE(_potrf_tiny)(const view *a);
void NATIVE(_pack)(const view *a, const message *out);
void NATIVE(_pack_divisor)(const view *a, const message *out);
void NATIVE(_invert)(const message *l, const message *out);
void NATIVE(_gemv)(const view *a, shape part, real sign, const scalar *x, scalar *y);
void NATIVE(_trsv)(const view *t, shape part, scalar *x);
int64_t NATIVE(_pivot_column)(const pivot_panel *panel, int64_t j, real inverse);

/* For potrf, which is trsm below each diagonal block: solves columns j .. j + COLS from row i down. */
void NATIVE(_solve_below)(const padded *a, bool transposed, int64_t i, int64_t j);
