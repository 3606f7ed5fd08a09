/* The native kernels of one precision and instruction set. Contracts are in kernel/kernels.h. */
#pragma once

#include "kernel/native/block.h"

#define NATIVE(name) JOIN(JOIN(JOIN(PRECISION, _), ISA), name) /* _gemm becomes d_avx2_gemm */

/* Only these sets are ones that kernel_set_adds_freely can accept. */
#if defined(ISA_avx512) || defined(ISA_avx2)
#define HAS_PAIRS 1
#else
#define HAS_PAIRS 0
#endif
#define HAS_CHEAP_PRODUCTS (HAS_PAIRS || IS_COMPLEX)

enum { LANES_ORDER = sizeof(vec) > 32 ? BATCH_ORDER : BATCH_ORDER * 3 / 2 }; /* a group of these fills most of L1 */

int64_t NATIVE(_potrf)(const view *a, const message *out);
void NATIVE(_trsm)(const view *a, const message *t, const message *out);
void NATIVE(_syrk)(const view *c, const message *a, update_mode mode);
void NATIVE(_gemm)(const view *c, const message *a, const message *b, update_mode mode);
void NATIVE(_gemm_lower)(const view *c, const message *a, const message *b, const staircase *steps);
int64_t NATIVE(_potrf_folded)(const view *a, real *scratch);
bool NATIVE(_potrf_tiny)(const view *a);
void NATIVE(_pack)(const view *a, const message *out);
void NATIVE(_pack_divisor)(const view *a, diagonal_kind diagonal, const message *out);
void NATIVE(_unpack)(const message *m, shape part, const view *a);
void NATIVE(_trsm_bundle)(const view *t, shape part, diagonal_kind diagonal, const message *z);
void NATIVE(_trmm_bundle)(const view *l, const message *z);
int64_t NATIVE(_pbtrf_narrow)(const storage *a);
int64_t NATIVE(_pbtrf_columns)(const view *a, int64_t reach, range columns, int64_t size, real *recent);
int64_t NATIVE(_recent_bytes)(int64_t reach, int64_t size);
void NATIVE(_tbsm_narrow)(const storage *l, bool backward, const view *b, scalar *window);
void NATIVE(_trsv_runs)(const storage *l, bool backward, scalar *x);
void NATIVE(_invert)(const message *l, const message *out);
void NATIVE(_gemv)(const view *a, shape part, real sign, bool backward, const view *x, const view *y);
void NATIVE(_trsv)(const view *t, shape part, diagonal_kind diagonal, const view *x);
void NATIVE(_trmv)(const view *l, const view *x);
int64_t NATIVE(_pivot_column)(const pivot_panel *panel, int64_t j, real inverse, range rows);
int64_t NATIVE(_cheap_bytes)(int64_t rows, int64_t cols);
void NATIVE(_cheapen)(message *m, const cheap_rule *rule, char *memory);
double NATIVE(_cheap_share)(const message *a, const message *b);
int64_t NATIVE(_reflect)(const view *l, bool diagonal, const message *x, const reflection *how);
int64_t NATIVE(_reflector_bytes)(int64_t cols, int64_t rank);
bool NATIVE(_squares_are_finite)(const view *a, shape part, range runs);
int64_t NATIVE(_rotation_bytes)(int64_t n);
bool NATIVE(_make_rotations)(const view *l, const view *x, const scalar *p, const rotations *out);
void NATIVE(_rotate)(const view *l, range rows, const rotations *by);
bool NATIVE(_rank_one_tiny)(const view *l, const view *x, real sign);
void NATIVE(_copy_transposing)(const view *to, const view *from, shape part);
int64_t NATIVE(_lanes_bytes)(int64_t n, int64_t columns);
void NATIVE(_potrf_lanes)(const view *a, int64_t stride, int64_t count, int *failed, void *scratch);
void NATIVE(_potrs_lanes)(const view *l, int64_t l_stride, const view *b, int64_t b_stride, int64_t count,
                          void *scratch);

/* For potrf, which is trsm below each diagonal block: solves columns j .. j + COLS from row i down. */
void NATIVE(_solve_below)(const padded *a, const padded *t, bool transposed, int64_t i, int64_t j);
/* The same in a band, down to its edge; and the block on its diagonal, which returns as potrf does. */
void NATIVE(_solve_in_band)(const padded *a, bool transposed, int64_t rows, int64_t j);
int64_t NATIVE(_factor_in_band)(const padded *a, bool transposed, int64_t j);
