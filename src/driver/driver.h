/* The routines that factor on the CPU or the GPU, as the options say. They return what their public routines do. */
#pragma once

#include "algo/potrf.h"

INLINE bool may_use_gpu(const call *c, int64_t n) {
    const tchol_device device = c->options->device;
    return UNLIKELY(device != TCHOL_DEVICE_CPU) && n >= (device == TCHOL_DEVICE_CUDA ? 1 : SMALLEST_FOR_GPU);
}

/* A = L L', in place. The first is handed the CPU's plan and its memory. */
int TYPED(factor_run)(call *c, potrf_plan *p, const view *a, char *memory);
int TYPED(factor_on_any_device)(call *c, const view *a);

INLINE int TYPED(factor)(call *c, const view *a) {
    return may_use_gpu(c, a->rows) ? TYPED(factor_on_any_device)(c, a) : TYPED(potrf)(c, a);
}

/* The same into l, whose other triangle is zeroed; and for A + *added I. */
int TYPED(potrf_copy)(call *c, const view *a, const view *l);
int TYPED(potrf_jitter)(call *c, const view *a, const view *l, real limit, real *added);

/* A = L L', then X = inv(A) B. X may be B. */
int TYPED(posv)(call *c, const view *a, const view *b, const view *x);

/* The same in any storage, on the CPU. */
int TYPED(factor_and_solve)(call *c, const storage *a, const view *b);
/* B := inv(L S L') B */
int TYPED(potrs_signed)(call *c, const view *l, int64_t positive, const view *b);

/* X = inv(A) B, from a factor in single precision if that converges. For d and z only. */
int TYPED(mixed_posv)(call *c, const view *a, const view *b, const view *x, int *iterations);
/* Its single-precision half, for callers that cannot name that precision's views. B is n x k, compact. */
typedef int single_factor(call *c, void *a, int64_t n, int64_t ld, bool transposed);
typedef int single_solve(call *c, void *l, int64_t n, int64_t ld, bool transposed, void *b, int64_t k);
single_factor s_factor_single, c_factor_single;
single_solve s_solve_single, c_solve_single;
