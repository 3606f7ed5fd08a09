/* The `openblas` kernel set: one BLAS or LAPACK call for each tile operation. */
#include "kernel/kernels.h"
#include "kernel/openblas/library.h"

#include <cblas.h>
#include <pthread.h>

#define CBLAS(name) JOIN(JOIN(cblas_, PRECISION), name)
#if IS_COMPLEX
#define CBLAS_HERK CBLAS(herk)
#define FACTOR(x) (&(const scalar){x}) /* cblas takes complex factors by address */
#else
#define CBLAS_HERK CBLAS(syrk)
#define FACTOR(x) (x)
#endif

static struct {
    __typeof__(CBLAS(gemm)) *gemm;
    __typeof__(CBLAS_HERK) *herk;
    __typeof__(CBLAS(trsm)) *trsm;
    void (*potrf)(const char *uplo, const int *n, scalar *a, const int *lda, int *info, size_t uplo_length);
} blas;

static void bind(void) {
    blas.gemm = (__typeof__(blas.gemm))openblas_symbol(QUOTE(CBLAS(gemm)));
    blas.herk = (__typeof__(blas.herk))openblas_symbol(QUOTE(CBLAS_HERK));
    blas.trsm = (__typeof__(blas.trsm))openblas_symbol(QUOTE(CBLAS(trsm)));
    blas.potrf = (__typeof__(blas.potrf))openblas_symbol(QUOTE(PRECISION) "potrf_");
}

static int enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind);
    return openblas_enter();
}

static enum CBLAS_ORDER order(const view *a) { return a->transposed ? CblasRowMajor : CblasColMajor; }

static int64_t packed_bytes(int64_t rows, int64_t cols) { return (void)rows, (void)cols, 0; }

static int64_t potrf(const message *m) {
    const view *a = &m->tile;
    const int n = (int)a->rows, lda = (int)a->ld;
    int info = 0;
    const int entered = enter();
    blas.potrf(a->transposed ? "U" : "L", &n, a->data, &lda, &info, 1);
    openblas_leave(entered);
    for (int j = 0; j < (info ? info - 1 : n); j++) /* OpenBLAS lets NaN and infinite pivots pass */
        if (!is_good_pivot(real_part(*entry(a, j, j)))) return j + 1;
    return info;
}

static void trsm(const message *m, const message *l) {
    const view *a = &m->tile;
    const int entered = enter();
    blas.trsm(order(a), CblasRight, CblasLower, CblasConjTrans, CblasNonUnit, (int)a->rows, (int)a->cols, FACTOR(1),
              l->tile.data, (int)l->tile.ld, a->data, (int)a->ld);
    openblas_leave(entered);
}

static void syrk(const view *c, const message *a) {
    const int entered = enter();
    blas.herk(order(c), CblasLower, CblasNoTrans, (int)c->rows, (int)a->tile.cols, -1, a->tile.data, (int)a->tile.ld, 1,
              c->data, (int)c->ld);
    openblas_leave(entered);
}

static void gemm(const view *c, const message *a, const message *b) {
    const int entered = enter();
    blas.gemm(order(c), CblasNoTrans, CblasConjTrans, (int)c->rows, (int)c->cols, (int)a->tile.cols, FACTOR(-1),
              a->tile.data, (int)a->tile.ld, b->tile.data, (int)b->tile.ld, FACTOR(1), c->data, (int)c->ld);
    openblas_leave(entered);
}

/* OpenBLAS packs both operands in every call, which only large tiles repay. */
const kernels TYPED(openblas) = {.id = TCHOL_KERNELS_OPENBLAS,
                                 .strip = 1,
                                 .tile_step = 48,
                                 .max_tile = 384,
                                 .packed_bytes = packed_bytes,
                                 .potrf = potrf,
                                 .trsm = trsm,
                                 .syrk = syrk,
                                 .gemm = gemm};
