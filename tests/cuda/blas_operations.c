/* The stand-in's libcublas: one precision's operations, on OpenBLAS. */
#include "base/scalar.h"
#include "blas.h"

#include <cblas.h>
#include <stdlib.h>

#if defined(PRECISION_s)
#define LETTER S
typedef float element;
#elif defined(PRECISION_d)
#define LETTER D
typedef double element;
#elif defined(PRECISION_c)
#define LETTER C
typedef cuComplex element;
#else
#define LETTER Z
typedef cuDoubleComplex element;
#endif

#if IS_COMPLEX
#define HERK herk
#define FACTOR(x) (&(x))
#else
#define HERK syrk
#define FACTOR(x) (x)
#endif

#define CUBLAS(name) JOIN(JOIN(JOIN(cublas, LETTER), name), _64)
#define CBLAS(name) JOIN(JOIN(cblas_, PRECISION), name)

typedef struct {
    enum CBLAS_SIDE side;
    enum CBLAS_UPLO uplo;
    enum CBLAS_DIAG diag;
    enum CBLAS_TRANSPOSE op_a, op_b;
    int m, n, k, lda, ldb, ldc;
    element alpha, beta;
    real real_alpha, real_beta;
    const element *a, *b;
    element *c;
} operands;

static enum CBLAS_TRANSPOSE operation(cublasOperation_t op) {
    return op == CUBLAS_OP_N ? CblasNoTrans : op == CUBLAS_OP_T ? CblasTrans : CblasConjTrans;
}

static enum CBLAS_UPLO triangle(cublasFillMode_t fill) {
    return fill == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
}

/* op(A) is rows x cols. */
static bool is_bad_operand(const element *a, cublasOperation_t op, int64_t rows, int64_t cols, int64_t ld) {
    const bool plain = op == CUBLAS_OP_N;
    return breaks(is_device_matrix(a, plain ? rows : cols, plain ? cols : rows, ld, sizeof *a),
                  "an operand must lie in device memory, with a leading dimension of at least its rows");
}

static bool is_bad_factor(const void *factor) { return breaks(!is_on_device(factor, 1), "factors are on the host"); }

static cublasStatus_t enqueue(cublasHandle_t handle, action *run, const operands *o) {
    stream_add(handle->stream, run, NULL, o, sizeof *o);
    return CUBLAS_STATUS_SUCCESS;
}

static void gemm(const void *arguments) {
    const operands *o = arguments;
    if (has_defect("crash")) abort();
    CBLAS(gemm)
    (CblasColMajor, o->op_a, o->op_b, o->m, o->n, o->k, FACTOR(o->alpha), o->a, o->lda, o->b, o->ldb, FACTOR(o->beta),
     o->c, o->ldc);
    if (has_defect("wrong")) *(real *)o->c += 1;
}

cublasStatus_t CUBLAS(gemm)(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m, int64_t n,
                            int64_t k, const element *alpha, const element *a, int64_t lda, const element *b,
                            int64_t ldb, const element *beta, element *c, int64_t ldc) {
    const cublasStatus_t status = has_defect("fault") ? CUBLAS_STATUS_EXECUTION_FAILED : begin_operation(handle);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    if (is_bad_operand(a, op_a, m, k, lda) || is_bad_operand(b, op_b, k, n, ldb) ||
        is_bad_operand(c, CUBLAS_OP_N, m, n, ldc) || is_bad_factor(alpha) || is_bad_factor(beta))
        return CUBLAS_STATUS_INVALID_VALUE;
    const operands o = {.op_a = operation(op_a),
                        .op_b = operation(op_b),
                        .m = m,
                        .n = n,
                        .k = k,
                        .lda = lda,
                        .ldb = ldb,
                        .ldc = ldc,
                        .alpha = *alpha,
                        .beta = *beta,
                        .a = a,
                        .b = b,
                        .c = c};
    return enqueue(handle, gemm, &o);
}

static void herk(const void *arguments) {
    const operands *o = arguments;
    for (int64_t j = 0; j < o->n; j++)
        breaks(imaginary_part(((const scalar *)o->c)[j + j * o->ldc]) == 0, "herk assumes a real diagonal");
    CBLAS(HERK)(CblasColMajor, o->uplo, o->op_a, o->n, o->k, o->real_alpha, o->a, o->lda, o->real_beta, o->c, o->ldc);
}

cublasStatus_t CUBLAS(HERK)(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op, int64_t n, int64_t k,
                            const real *alpha, const element *a, int64_t lda, const real *beta, element *c,
                            int64_t ldc) {
    const cublasStatus_t status = begin_operation(handle);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    if (is_bad_operand(a, op, n, k, lda) || is_bad_operand(c, CUBLAS_OP_N, n, n, ldc) || is_bad_factor(alpha) ||
        is_bad_factor(beta) || breaks(!IS_COMPLEX || op != CUBLAS_OP_T, "herk has no plain transpose"))
        return CUBLAS_STATUS_INVALID_VALUE;
    const operands o = {.uplo = triangle(fill),
                        .op_a = operation(op),
                        .n = n,
                        .k = k,
                        .lda = lda,
                        .ldc = ldc,
                        .real_alpha = *alpha,
                        .real_beta = *beta,
                        .a = a,
                        .c = c};
    return enqueue(handle, herk, &o);
}

static void trsm(const void *arguments) {
    const operands *o = arguments;
    CBLAS(trsm)
    (CblasColMajor, o->side, o->uplo, o->op_a, o->diag, o->m, o->n, FACTOR(o->alpha), o->a, o->lda, o->c, o->ldc);
}

cublasStatus_t CUBLAS(trsm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op,
                            cublasDiagType_t diag, int64_t m, int64_t n, const element *alpha, const element *a,
                            int64_t lda, element *b, int64_t ldb) {
    const cublasStatus_t status = begin_operation(handle);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    const int64_t order = side == CUBLAS_SIDE_LEFT ? m : n;
    if (is_bad_operand(a, op, order, order, lda) || is_bad_operand(b, CUBLAS_OP_N, m, n, ldb) || is_bad_factor(alpha))
        return CUBLAS_STATUS_INVALID_VALUE;
    const operands o = {.side = side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight,
                        .uplo = triangle(fill),
                        .diag = diag == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit,
                        .op_a = operation(op),
                        .m = m,
                        .n = n,
                        .lda = lda,
                        .ldc = ldb,
                        .alpha = *alpha,
                        .a = a,
                        .c = b};
    return enqueue(handle, trsm, &o);
}
