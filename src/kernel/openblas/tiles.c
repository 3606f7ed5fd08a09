/* The `openblas` kernel set: one BLAS or LAPACK call for each tile operation. A message is a plain
 * column-major copy, with zeros outside its shape. */
#include "base/exact.h"
#include "kernel/kernels.h"
#include "kernel/openblas/library.h"

#include <pthread.h>
#include <string.h>

#define CBLAS(name) JOIN(JOIN(cblas_, PRECISION), name)
#if IS_COMPLEX
#define CBLAS_HERK CBLAS(herk)
#define FACTOR(x) ((const real *)&(const scalar){x}) /* cblas takes complex factors by address */
#else
#define CBLAS_HERK CBLAS(syrk)
#define FACTOR(x) (x)
#endif

/* CBLAS's own values and prototypes, so that the library builds without OpenBLAS's headers. */
enum CBLAS_ORDER { CblasRowMajor = 101, CblasColMajor };
enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans, CblasConjTrans, CblasConjNoTrans };
enum CBLAS_UPLO { CblasUpper = 121, CblasLower };
enum CBLAS_DIAG { CblasNonUnit = 131 };
enum CBLAS_SIDE { CblasRight = 142 };

typedef __typeof__(FACTOR((real)1)) blas_factor;
typedef void triangle_times_vector(enum CBLAS_ORDER, enum CBLAS_UPLO, enum CBLAS_TRANSPOSE, enum CBLAS_DIAG, int n,
                                   const void *t, int ldt, void *x, int incx);

static struct {
    void (*gemm)(enum CBLAS_ORDER, enum CBLAS_TRANSPOSE, enum CBLAS_TRANSPOSE, int m, int n, int k, blas_factor alpha,
                 const void *a, int lda, const void *b, int ldb, blas_factor beta, void *c, int ldc);
    void (*herk)(enum CBLAS_ORDER, enum CBLAS_UPLO, enum CBLAS_TRANSPOSE, int n, int k, real alpha, const void *a,
                 int lda, real beta, void *c, int ldc);
    void (*trsm)(enum CBLAS_ORDER, enum CBLAS_SIDE, enum CBLAS_UPLO, enum CBLAS_TRANSPOSE, enum CBLAS_DIAG, int m,
                 int n, blas_factor alpha, const void *t, int ldt, void *b, int ldb);
    void (*gemv)(enum CBLAS_ORDER, enum CBLAS_TRANSPOSE, int m, int n, blas_factor alpha, const void *a, int lda,
                 const void *x, int incx, blas_factor beta, void *y, int incy);
    triangle_times_vector *trsv, *trmv;
    void (*copy)(enum CBLAS_ORDER, enum CBLAS_TRANSPOSE, int rows, int cols, blas_factor alpha, const void *a, int lda,
                 void *b, int ldb);
    void (*potrf)(const char *uplo, const int *n, scalar *a, const int *lda, int *info, size_t uplo_length);
} blas;

static void bind(void) {
    blas.gemm = (__typeof__(blas.gemm))openblas_symbol(QUOTE(CBLAS(gemm)));
    blas.herk = (__typeof__(blas.herk))openblas_symbol(QUOTE(CBLAS_HERK));
    blas.trsm = (__typeof__(blas.trsm))openblas_symbol(QUOTE(CBLAS(trsm)));
    blas.gemv = (__typeof__(blas.gemv))openblas_symbol(QUOTE(CBLAS(gemv)));
    blas.trsv = (__typeof__(blas.trsv))openblas_symbol(QUOTE(CBLAS(trsv)));
    blas.trmv = (__typeof__(blas.trmv))openblas_symbol(QUOTE(CBLAS(trmv)));
    blas.copy = (__typeof__(blas.copy))openblas_symbol(QUOTE(CBLAS(omatcopy)));
    blas.potrf = (__typeof__(blas.potrf))openblas_symbol(QUOTE(PRECISION) "potrf_");
}

static int enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, bind);
    return openblas_enter();
}

static enum CBLAS_ORDER order(const view *a) { return a->transposed ? CblasRowMajor : CblasColMajor; }

static enum CBLAS_TRANSPOSE operation(bool transposed, bool conjugated) {
    if (IS_COMPLEX && conjugated) return transposed ? CblasConjTrans : CblasConjNoTrans;
    return transposed ? CblasTrans : CblasNoTrans;
}

static view contents(const message *m) { return column_major((scalar *)m->packed, m->rows, m->cols, m->rows); }

static int64_t packed_bytes(int64_t rows, int64_t cols) {
    return round_up(rows * cols * (int64_t)sizeof(scalar), CACHE_LINE);
}

static void pack(const view *a, const message *out) {
    const view copy = contents(out);
    if (out->shape == FULL) {
        const view memory = a->transposed ? transpose(a) : *a;
        const int entered = enter();
        blas.copy(CblasColMajor, operation(a->transposed, a->conjugated), (int)memory.rows, (int)memory.cols, FACTOR(1),
                  (const real *)a->data, (int)a->ld, out->packed, (int)copy.ld);
        openblas_leave(entered);
        return;
    }
    memset(copy.data, 0, (size_t)(copy.rows * copy.cols) * sizeof(scalar));
    const view to = out->shape == LOWER ? copy : transpose(&copy), from = out->shape == LOWER ? *a : transpose(a);
    TYPED(copy)(&to, &from, LOWER);
    for (int64_t j = 0; j < copy.rows; j++)
        *entry(&copy, j, j) = out->shape == STRICTLY_UPPER ? 0 : real_part(*entry(&copy, j, j));
}

static void pack_divisor(const view *a, diagonal_kind kind, const message *out) {
    const view copy = contents(out);
    pack(a, out);
    for (int64_t j = 0; j < copy.rows; j++) *entry(&copy, j, j) = diagonal_value(kind, a->conjugated, entry(a, j, j));
}

static void unpack(const message *m, shape part, const view *a) {
    const view copy = contents(m);
    const int64_t skipped = part == STRICTLY_UPPER, order = a->rows - skipped;
    const view to = subview(a, 0, skipped, order, order), from = subview(&copy, 0, skipped, order, order);
    const view lower_to = transpose(&to), lower_from = transpose(&from);
    TYPED(copy)(&lower_to, &lower_from, LOWER);
}

/* OpenBLAS multiplies by inverses, so a tile of small integers takes the textbook's loops. They are slow, and one
 * such diagonal entry among others, as where a matrix starts with a variance of 100, is no sign of that. */
static bool is_of_small_integers(const view *t, int64_t count) {
    for (int64_t j = 0; IS_COMPLEX && j < count; j++)
        if (imaginary_part(*entry(t, j, j)) != 0) return false;
    for (int64_t j = 0; j < count; j++) {
        if (!needs_division(real_part(*entry(t, j, j)))) continue;
        const real below = j + 1 < t->rows ? real_part(*entry(t, j + 1, j)) : 0;
        return ((bits_of(below) + 2) & digits_past(SMALL_BITS)) <= 4; /* small, but for the rounding of a product */
    }
    return false;
}

/* Column j of A inv(T'), from row `first` down, for a lower T whose diagonal entry there is `diagonal`. */
static void divide_column(const view *a, const view *t, int64_t first, int64_t j, real diagonal) {
    for (int64_t k = 0; k < j; k++) {
        const scalar factor = conj_if(true, *entry(t, j, k));
        for (int64_t i = first; i < a->rows; i++) *entry(a, i, j) -= *entry(a, i, k) * factor;
    }
    for (int64_t i = first; i < a->rows; i++) *entry(a, i, j) /= diagonal;
}

static int potrf_by_division(const view *a) {
    for (int j = 0; j < a->rows; j++) {
        real pivot = real_part(*entry(a, j, j));
        for (int k = 0; k < j; k++) pivot -= squared_magnitude(*entry(a, j, k));
        const real root = square_root((real)fabs(pivot)); /* clang takes it before the test, so it must raise nothing */
        *entry(a, j, j) = is_good_pivot(pivot) ? root : pivot;
        if (!is_good_pivot(pivot)) return j + 1;
        divide_column(a, a, j + 1, j, root);
    }
    return 0;
}

static int64_t potrf(const view *a, const message *out) {
    const view l = contents(out);
    const int n = (int)a->rows;
    int info = 0;
    pack(a, out);
    const int entered = enter();
    blas.potrf("L", &n, l.data, &n, &info, 1);
    openblas_leave(entered);
    if (is_of_small_integers(&l, info ? info - 1 : n)) {
        pack(a, out);
        info = potrf_by_division(&l);
    }
    TYPED(copy)(a, &l, LOWER);
    for (int j = 0; j < (info ? info - 1 : n); j++) /* OpenBLAS lets NaN and infinite pivots pass */
        if (!is_good_pivot(real_part(*entry(a, j, j)))) return j + 1;
    return info;
}

/* In a row-major call, the column-major T appears transposed. */
static void divide(const view *a, const message *t) {
    const view l = contents(t);
    if (t->shape == LOWER && is_of_small_integers(&l, l.rows)) {
        for (int64_t j = 0; j < a->cols; j++) divide_column(a, &l, 0, j, real_part(*entry(&l, j, j)));
        return;
    }
    const int entered = enter();
    blas.trsm(order(a), CblasRight, (t->shape == LOWER) != a->transposed ? CblasLower : CblasUpper,
              operation(!a->transposed, true), CblasNonUnit, (int)a->rows, (int)a->cols, FACTOR(1), t->packed,
              (int)t->rows, a->data, (int)a->ld);
    openblas_leave(entered);
}

static void trsm(const view *a, const message *t, const message *out) {
    divide(a, t);
    pack(a, out);
}

static void invert(const message *l, const message *out) {
    const view identity = contents(out);
    memset(identity.data, 0, (size_t)(identity.rows * identity.cols) * sizeof(scalar));
    for (int64_t j = 0; j < identity.rows; j++) *entry(&identity, j, j) = 1;
    divide(&identity, l);
}

static void syrk(const view *c, const message *a, update_mode mode) {
    /* herk cannot conjugate its product, so conjugate C before and after. */
    const bool flip = IS_COMPLEX && c->transposed != c->conjugated;
    const view flipped = conjugate(c);
    if (flip) TYPED(copy)(c, &flipped, LOWER);
    const int entered = enter();
    blas.herk(CblasColMajor, c->transposed ? CblasUpper : CblasLower, CblasNoTrans, (int)c->rows, (int)a->cols,
              sign_of(mode), a->packed, (int)a->rows, !assigns(mode), c->data, (int)c->ld);
    openblas_leave(entered);
    if (flip) TYPED(copy)(c, &flipped, LOWER);
}

/* Rows [first, end) of `runs` runs of C's memory, from `run`. A transposed C holds conj(B A'). */
static void gemm_part(const view *c, const message *a, const message *b, update_mode mode, int64_t first, int64_t end,
                      int64_t run, int64_t runs) {
    if (first >= end) return;
    const message *left = c->transposed ? b : a, *right = c->transposed ? a : b;
    const bool flip = c->transposed != c->conjugated;
    const int entered = enter();
    blas.gemm(CblasColMajor, operation(false, flip), operation(true, !flip), (int)(end - first), (int)runs,
              (int)a->cols, FACTOR(sign_of(mode)), left->packed + PARTS * first, (int)left->rows,
              right->packed + PARTS * run, (int)right->rows, FACTOR(!assigns(mode)), c->data + first + run * c->ld,
              (int)c->ld);
    openblas_leave(entered);
}

static void gemm(const view *c, const message *a, const message *b, update_mode mode) {
    gemm_part(c, a, b, mode, 0, c->transposed ? c->cols : c->rows, 0, c->transposed ? c->rows : c->cols);
}

/* One gemm for the rows in [first, end) that all these runs have, then each half of the runs for the rest. */
static void gemm_stairs(const view *c, const message *a, const message *b, const staircase *steps, int64_t first,
                        int64_t end, int64_t run, int64_t runs) {
    if (runs == 0 || first >= end) return;
    const int64_t edge = clamp(steps->edges[c->transposed ? run : run + runs - 1] - steps->origin, first, end);
    gemm_part(c, a, b, SUBTRACT, c->transposed ? first : edge, c->transposed ? edge : end, run, runs);
    if (c->transposed)
        first = edge;
    else
        end = edge;
    if (runs == 1) return;
    gemm_stairs(c, a, b, steps, first, end, run, runs / 2);
    gemm_stairs(c, a, b, steps, first, end, run + runs / 2, runs - runs / 2);
}

static void gemm_lower(const view *c, const message *a, const message *b, const staircase *steps) {
    gemm_stairs(c, a, b, steps, 0, c->transposed ? c->cols : c->rows, 0, c->transposed ? c->rows : c->cols);
}

/* OpenBLAS 0.3.21's complex gemv, and with it trsv, reads past the end of x. */
static void gemv(const view *a, shape part, real sign, bool backward, const view *x, const view *y) {
    if (part != FULL || IS_COMPLEX) { /* BLAS has no y += T x */
        TYPED(portable).gemv(a, part, sign, backward, x, y);
        return;
    }
    const int entered = enter();
    for (int64_t j = 0; j < x->cols; j++)
        blas.gemv(order(a), operation(false, a->conjugated), (int)a->rows, (int)a->cols, FACTOR(sign), a->data,
                  (int)a->ld, entry(x, 0, j), 1, FACTOR(1), entry(y, 0, j), 1);
    openblas_leave(entered);
}

static void on_triangle(bool solves, const view *t, shape part, const view *x) {
    const int entered = enter();
    for (int64_t j = 0; j < x->cols; j++)
        (solves ? blas.trsv : blas.trmv)(order(t), part == LOWER ? CblasLower : CblasUpper,
                                         operation(false, t->conjugated), CblasNonUnit, (int)t->rows, t->data,
                                         (int)t->ld, entry(x, 0, j), 1);
    openblas_leave(entered);
}

static void trsv(const view *t, shape part, diagonal_kind diagonal, const view *x) {
    if (IS_COMPLEX || diagonal != REAL_DIAGONAL)
        TYPED(portable).trsv(t, part, diagonal, x);
    else
        on_triangle(true, t, part, x);
}

static void trmv(const view *l, const view *x) {
    if (IS_COMPLEX)
        TYPED(portable).trmv(l, x);
    else
        on_triangle(false, l, LOWER, x);
}

/* What BLAS lacks comes from the portable set. */
const kernels TYPED(openblas) = {
    .id = TCHOL_KERNELS_OPENBLAS,
    .strip = 1,
    .tile_step = 48,
    .max_tile = 384, /* OpenBLAS packs both operands again in every call, which only large tiles repay */
    .packed_bytes = packed_bytes,
    .potrf = potrf,
    .trsm = trsm,
    .syrk = syrk,
    .gemm = gemm,
    .gemm_lower = gemm_lower,
    .pack = pack,
    .pack_divisor = pack_divisor,
    .invert = invert,
    .unpack = unpack,
    .few_vectors = 4,
    .gemv = gemv,
    .trsv = trsv,
    .trmv = trmv,
};
