/* The native kernels of one precision and instruction set. Contracts are in kernel/kernels.h. */
#pragma once

#include "kernel/native/block.h"

#define NATIVE(name) JOIN(JOIN(JOIN(PRECISION, _), ISA), name) /* _gemm becomes d_avx2_gemm */

enum { TINY = IS_COMPLEX ? 6 : 12 };

bool NATIVE(_potrf_tiny)(const view *a);
int64_t NATIVE(_potrf)(const message *a);
void NATIVE(_trsm)(const message *a, const message *l);
void NATIVE(_syrk)(const view *c, const message *a);
void NATIVE(_gemm)(const view *c, const message *a, const message *b);
