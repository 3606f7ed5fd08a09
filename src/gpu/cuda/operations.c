/* The four operations on cuBLAS, for one precision. cuBLAS is column-major, so to it a transposed
 * matrix M is M^T, and each equation is transposed to match. */
#include "base/scalar.h"
#include "gpu/cuda/backend.h"

#if defined(PRECISION_s)
#define CUBLAS(name) cublasS##name##_64
typedef float element;
#elif defined(PRECISION_d)
#define CUBLAS(name) cublasD##name##_64
typedef double element;
#elif defined(PRECISION_c)
#define CUBLAS(name) cublasC##name##_64
typedef cuComplex element;
#else
#define CUBLAS(name) cublasZ##name##_64
typedef cuDoubleComplex element;
#endif

#if IS_COMPLEX
#define CUBLAS_HERK CUBLAS(herk)
#define ADJOINT CUBLAS_OP_C
static const element one = {1, 0}, minus_one = {-1, 0};
#else
#define CUBLAS_HERK CUBLAS(syrk)
#define ADJOINT CUBLAS_OP_T
static const element one = 1, minus_one = -1;
#endif

static element *data(const device_matrix *a) { return (element *)a->data; }
static int64_t height(const device_matrix *a) { return a->transposed ? a->cols : a->rows; }
static int64_t width(const device_matrix *a) { return a->transposed ? a->rows : a->cols; }
static cublasFillMode_t triangle(const device_matrix *a) {
    return a->transposed ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

/* Transposed: A^T := inv((L^T)') A^T */
static bool trsm(device_stream s, const device_matrix *a, const device_matrix *l) {
    return blas_ok(CUBLAS(trsm)(cuda.handles[s], a->transposed ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, triangle(l),
                                ADJOINT, CUBLAS_DIAG_NON_UNIT, height(a), width(a), &one, data(l), l->ld, data(a),
                                a->ld));
}

/* Transposed: C^T -= (A^T)' A^T */
static bool syrk(device_stream s, const device_matrix *c, const device_matrix *a) {
    return blas_ok(CUBLAS_HERK(cuda.handles[s], triangle(c), c->transposed ? ADJOINT : CUBLAS_OP_N, c->rows, a->cols,
                               &(real){-1}, data(a), a->ld, &(real){1}, data(c), c->ld));
}

/* Transposed: C^T -= (B^T)' A^T */
static bool gemm(device_stream s, const device_matrix *c, const device_matrix *a, const device_matrix *b) {
    const device_matrix *left = c->transposed ? b : a, *right = c->transposed ? a : b;
    return blas_ok(CUBLAS(gemm)(cuda.handles[s], c->transposed ? ADJOINT : CUBLAS_OP_N,
                                c->transposed ? CUBLAS_OP_N : ADJOINT, height(c), width(c), a->cols, &minus_one,
                                data(left), left->ld, data(right), right->ld, &one, data(c), c->ld));
}

/* Right-looking, by leaves: each solve is then a single small kernel. */
static bool potrf(device_stream s, const device_matrix *a) {
    bool ok = true;
    for (int64_t k = 0; k < a->rows && ok; k += LEAF_ORDER(sizeof(scalar))) {
        const int64_t order = min(LEAF_ORDER(sizeof(scalar)), a->rows - k), end = k + order, left = a->rows - end;
        const device_matrix leaf = device_part(a, k, k, order, order);
        const device_matrix below = device_part(a, end, k, left, order), rest = device_part(a, end, end, left, left);
        ok = cuda_ok(TYPED(leaf_potrf)(cuda.streams[s], leaf.data, (int)order, a->transposed ? a->ld : 1,
                                       a->transposed ? 1 : a->ld)) &&
             (left == 0 || (trsm(s, &below, &leaf) && syrk(s, &rest, &below)));
    }
    return ok;
}

const cuda_operations TYPED(operations) = {potrf, trsm, syrk, gemm};
