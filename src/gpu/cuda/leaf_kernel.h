/* The leaf kernel, for REAL, PARTS and KERNEL as they are defined. It is also C, given CUDA's few words, so that the
 * tests can run it on a CPU. */
#pragma once

#include "gpu/cuda/leaf.h"

enum { ORDER = LEAF_ORDER(PARTS * sizeof(REAL)), SIDE = 16, RE = 0, IM = PARTS - 1 };

/* One block of SIDE x SIDE threads, right-looking. It does not stop at a bad pivot: the square root
 * leaves NaN, zero or infinity on the diagonal, where the host finds it. */
static __global__ void __launch_bounds__(SIDE *SIDE) KERNEL(REAL *a, int n, int64_t down, int64_t along) {
    __shared__ REAL l[PARTS][ORDER][ORDER + 1]; /* l[part][j][i]; the spare row spreads the banks */
    const int x = threadIdx.x, y = threadIdx.y, thread = x + SIDE * y;
    for (int j = y; j < n; j += SIDE)
        for (int i = j + x; i < n; i += SIDE)
            for (int p = 0; p < PARTS; p++) l[p][j][i] = a[PARTS * (i * down + j * along) + p];

    for (int k = 0; k < n; k++) {
        __syncthreads();
        if (thread > k && thread < n) { /* the pivot itself stays as it is until the end */
            const REAL root = sqrt(l[RE][k][k]);
            for (int p = 0; p < PARTS; p++) l[p][k][thread] /= root;
        }
        __syncthreads();
        for (int j = k + 1 + y; j < n; j += SIDE)
            for (int i = j + x; i < n; i += SIDE) {
                l[RE][j][i] -= l[RE][k][i] * l[RE][k][j];
                if (PARTS == 1) continue;
                l[RE][j][i] -= l[IM][k][i] * l[IM][k][j];
                l[IM][j][i] -= l[IM][k][i] * l[RE][k][j] - l[RE][k][i] * l[IM][k][j];
            }
    }

    __syncthreads();
    for (int j = y; j < n; j += SIDE)
        for (int i = j + x; i < n; i += SIDE)
            for (int p = 0; p < PARTS; p++)
                a[PARTS * (i * down + j * along) + p] = i > j ? l[p][j][i] : p == RE ? sqrt(l[RE][j][j]) : 0;
}
