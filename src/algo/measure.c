/* Numbers that a factor tells about its matrix: the determinant and the condition. */
#include "algo/algo.h"

#include "kernel/openblas/library.h"

/* A product that sheds its exponent when it grows extreme, so that one logarithm serves. */
int TYPED(logdet)(const view *l, real *logdet) {
    double product = 1;
    int64_t exponent = 0;
    for (int64_t j = 0; j < l->rows; j++) {
        double diagonal = fabs((double)real_part(*entry(l, j, j)));
        if (UNLIKELY(!(diagonal > 0x1p-400 && diagonal < 0x1p400 && product > 0x1p-600 && product < 0x1p600))) {
            if (!is_good_pivot((real)diagonal)) {
                *logdet = (real)log(diagonal);
                return (int)j + 1;
            }
            int shed[2];
            diagonal = frexp(diagonal, &shed[0]);
            product = frexp(product, &shed[1]);
            exponent += shed[0] + shed[1];
        }
        product *= diagonal;
    }
    *logdet = (real)(2 * (log(product) + (double)exponent * M_LN2));
    return 0;
}

/* One turn of LAPACK's estimator of a 1-norm. While *kase is not 0, it wants x multiplied by the matrix. */
static void estimate(int n, scalar *v, scalar *x, int *signs, real *norm, int *kase, int state[3]) {
#if IS_COMPLEX
    void (*lacn2)(const int *, scalar *, scalar *, real *, int *, int *);
#else
    void (*lacn2)(const int *, scalar *, scalar *, int *, real *, int *, int *);
#endif
    static void *_Atomic found;
    if (!found) found = openblas_symbol(QUOTE(PRECISION) "lacn2_");
    lacn2 = (__typeof__(lacn2))found;
    const int entered = openblas_enter();
#if IS_COMPLEX
    (void)signs, lacn2(&n, v, x, norm, kase, state);
#else
    lacn2(&n, v, x, signs, norm, kase, state);
#endif
    openblas_leave(entered);
}

/* Scales x, and returns false if that is not finite. */
static bool scale(scalar *x, int64_t n, real factor) {
    bool finite = true;
    for (real *part = (real *)x; part < (real *)(x + n); part++) finite &= isfinite(*part *= factor) != 0;
    return finite;
}

int TYPED(pocon)(call *c, const view *l, real norm, real *rcond) {
    const int64_t n = l->rows;
    if (n == 0 || norm == 0 || isinf(norm)) return *rcond = n == 0, 0;
    if (!openblas_load()) return TCHOL_ERR_LAPACK;
    scalar *x = workspace_take_block(array_bytes(3 * n, sizeof(scalar)));
    const view column = column_major(x, n, 1, n);
    if (!x || !TYPED(reserve_sweep)(c, l, &column)) {
        if (x) workspace_return_block(x);
        return TCHOL_ERR_MEMORY;
    }
    /* Estimate |A| inv(A), which is near 1 / rcond at any scale. Half the factor goes on before the solve. */
    const real half = square_root(norm);
    real condition = 0;
    int kase = 0, state[3] = {0};
    bool finite = true;
    while (finite && (estimate((int)n, x + n, x, (int *)(x + 2 * n), &condition, &kase, state), kase)) {
        scale(x, n, half);
        TYPED(solve)(c, l, &column, BOTH_WAYS);
        finite = scale(x, n, half);
    }
    *rcond = finite && condition > 0 ? 1 / condition : 0;
    workspace_return_block(x);
    return 0;
}
