/* tchol: tiled Cholesky factorization. SPDX-License-Identifier: BSD-3-Clause
 *
 * Arguments follow LAPACKE. Each routine exists for float (s), double (d) and their complex
 * forms (c, z), where the matrix is Hermitian. Any thread may call at any time.
 *
 * A routine returns
 *    0   on success;
 *   -i   if argument i is bad (nothing was written);
 *    k   if the leading minor of order k is the first that is not positive definite;
 *   or a TCHOL_ERR_ code. */
#ifndef TCHOL_H
#define TCHOL_H

#include <stdint.h>

#define TCHOL_VERSION "0.2.0"

#define TCHOL_ROW_MAJOR 101
#define TCHOL_COL_MAJOR 102

#define TCHOL_ERR_MEMORY (-1010) /* no workspace; nothing was written */
#define TCHOL_ERR_DEVICE (-1020) /* the GPU is missing */
#define TCHOL_ERR_LAPACK (-1030) /* never returned */
#define TCHOL_ERR_MPI (-1040)    /* an MPI call returned an error */

#if defined(__GNUC__) && !defined(_WIN32)
#define TCHOL_API __attribute__((visibility("default")))
#else
#define TCHOL_API
#endif

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> tchol_complex_float;
typedef std::complex<double> tchol_complex_double;
extern "C" {
#elif defined(_MSC_VER) || defined(__STDC_NO_COMPLEX__) /* laid out as _Complex, and as MSVC's _Fcomplex */
typedef struct {
    float real, imag;
} tchol_complex_float;
typedef struct {
    double real, imag;
} tchol_complex_double;
#else
typedef float _Complex tchol_complex_float;
typedef double _Complex tchol_complex_double;
#endif

/* A = L L' (uplo 'L') or U' U (uplo 'U'), in place. The other triangle is left alone. */
TCHOL_API int tchol_spotrf(int layout, char uplo, int64_t n, float *a, int64_t lda);
TCHOL_API int tchol_dpotrf(int layout, char uplo, int64_t n, double *a, int64_t lda);
TCHOL_API int tchol_cpotrf(int layout, char uplo, int64_t n, tchol_complex_float *a, int64_t lda);
TCHOL_API int tchol_zpotrf(int layout, char uplo, int64_t n, tchol_complex_double *a, int64_t lda);

/* Out of place: a is kept, and l's other triangle is zeroed. */
TCHOL_API int tchol_spotrf_copy(int layout, char uplo, int64_t n, const float *a, int64_t lda, float *l, int64_t ldl);
TCHOL_API int tchol_dpotrf_copy(int layout, char uplo, int64_t n, const double *a, int64_t lda, double *l, int64_t ldl);
TCHOL_API int tchol_cpotrf_copy(int layout, char uplo, int64_t n, const tchol_complex_float *a, int64_t lda,
                                tchol_complex_float *l, int64_t ldl);
TCHOL_API int tchol_zpotrf_copy(int layout, char uplo, int64_t n, const tchol_complex_double *a, int64_t lda,
                                tchol_complex_double *l, int64_t ldl);

/* The same for A + *added I. That is 0 if it works; else it grows from rounding level, in steps of ten,
 * up to limit times the mean of the diagonal. */
TCHOL_API int tchol_spotrf_jitter(int layout, char uplo, int64_t n, const float *a, int64_t lda, float *l, int64_t ldl,
                                  float limit, float *added);
TCHOL_API int tchol_dpotrf_jitter(int layout, char uplo, int64_t n, const double *a, int64_t lda, double *l,
                                  int64_t ldl, double limit, double *added);
TCHOL_API int tchol_cpotrf_jitter(int layout, char uplo, int64_t n, const tchol_complex_float *a, int64_t lda,
                                  tchol_complex_float *l, int64_t ldl, float limit, float *added);
TCHOL_API int tchol_zpotrf_jitter(int layout, char uplo, int64_t n, const tchol_complex_double *a, int64_t lda,
                                  tchol_complex_double *l, int64_t ldl, double limit, double *added);

/* P' A P = L L' or U' U, for a semidefinite A. Row i of that is row piv[i] of A, counting from 1. It
 * stops at a pivot of tol or less (tol < 0: n u max a_ii), and then returns 1. */
TCHOL_API int tchol_spstrf(int layout, char uplo, int64_t n, float *a, int64_t lda, int *piv, int *rank, float tol);
TCHOL_API int tchol_dpstrf(int layout, char uplo, int64_t n, double *a, int64_t lda, int *piv, int *rank, double tol);
TCHOL_API int tchol_cpstrf(int layout, char uplo, int64_t n, tchol_complex_float *a, int64_t lda, int *piv, int *rank,
                           float tol);
TCHOL_API int tchol_zpstrf(int layout, char uplo, int64_t n, tchol_complex_double *a, int64_t lda, int *piv, int *rank,
                           double tol);

/* Factors the first k columns, and leaves the Schur complement A22 - L21 L21' in the rest. */
TCHOL_API int tchol_spotrf_partial(int layout, char uplo, int64_t n, int64_t k, float *a, int64_t lda);
TCHOL_API int tchol_dpotrf_partial(int layout, char uplo, int64_t n, int64_t k, double *a, int64_t lda);
TCHOL_API int tchol_cpotrf_partial(int layout, char uplo, int64_t n, int64_t k, tchol_complex_float *a, int64_t lda);
TCHOL_API int tchol_zpotrf_partial(int layout, char uplo, int64_t n, int64_t k, tchol_complex_double *a, int64_t lda);

/* A = L S L' for a quasi-definite A. S is p times +1, then n - p times -1, and L's diagonal is positive. Returns the
 * first pivot that has the wrong sign, or is zero or not finite. */
TCHOL_API int tchol_spotrf_signed(int layout, char uplo, int64_t n, int64_t p, float *a, int64_t lda);
TCHOL_API int tchol_dpotrf_signed(int layout, char uplo, int64_t n, int64_t p, double *a, int64_t lda);
TCHOL_API int tchol_cpotrf_signed(int layout, char uplo, int64_t n, int64_t p, tchol_complex_float *a, int64_t lda);
TCHOL_API int tchol_zpotrf_signed(int layout, char uplo, int64_t n, int64_t p, tchol_complex_double *a, int64_t lda);

/* B := inv(L S L') B, from that factor. */
TCHOL_API int tchol_spotrs_signed(int layout, char uplo, int64_t n, int64_t p, int64_t nrhs, const float *l,
                                  int64_t ldl, float *b, int64_t ldb);
TCHOL_API int tchol_dpotrs_signed(int layout, char uplo, int64_t n, int64_t p, int64_t nrhs, const double *l,
                                  int64_t ldl, double *b, int64_t ldb);
TCHOL_API int tchol_cpotrs_signed(int layout, char uplo, int64_t n, int64_t p, int64_t nrhs,
                                  const tchol_complex_float *l, int64_t ldl, tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpotrs_signed(int layout, char uplo, int64_t n, int64_t p, int64_t nrhs,
                                  const tchol_complex_double *l, int64_t ldl, tchol_complex_double *b, int64_t ldb);

/* a holds A, and ends as the factor of A + X X'. X is n by k. */
TCHOL_API int tchol_spotrf_gram(int layout, char uplo, int64_t n, int64_t k, float *a, int64_t lda, const float *x,
                                int64_t ldx);
TCHOL_API int tchol_dpotrf_gram(int layout, char uplo, int64_t n, int64_t k, double *a, int64_t lda, const double *x,
                                int64_t ldx);
TCHOL_API int tchol_cpotrf_gram(int layout, char uplo, int64_t n, int64_t k, tchol_complex_float *a, int64_t lda,
                                const tchol_complex_float *x, int64_t ldx);
TCHOL_API int tchol_zpotrf_gram(int layout, char uplo, int64_t n, int64_t k, tchol_complex_double *a, int64_t lda,
                                const tchol_complex_double *x, int64_t ldx);

/* Factors A in place, then B := inv(A) B. */
TCHOL_API int tchol_sposv(int layout, char uplo, int64_t n, int64_t nrhs, float *a, int64_t lda, float *b, int64_t ldb);
TCHOL_API int tchol_dposv(int layout, char uplo, int64_t n, int64_t nrhs, double *a, int64_t lda, double *b,
                          int64_t ldb);
TCHOL_API int tchol_cposv(int layout, char uplo, int64_t n, int64_t nrhs, tchol_complex_float *a, int64_t lda,
                          tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zposv(int layout, char uplo, int64_t n, int64_t nrhs, tchol_complex_double *a, int64_t lda,
                          tchol_complex_double *b, int64_t ldb);

/* X = inv(A) B, from a factor in single precision and *iter steps of refinement; A is kept. If that
 * fails, *iter is negative and A is factored in double, in place. */
TCHOL_API int tchol_dsposv(int layout, char uplo, int64_t n, int64_t nrhs, double *a, int64_t lda, const double *b,
                           int64_t ldb, double *x, int64_t ldx, int *iter);
TCHOL_API int tchol_zcposv(int layout, char uplo, int64_t n, int64_t nrhs, tchol_complex_double *a, int64_t lda,
                           const tchol_complex_double *b, int64_t ldb, tchol_complex_double *x, int64_t ldx, int *iter);

/* Below, l is a factor from potrf, and L means U' when uplo is 'U'. */

/* B := inv(A) B */
TCHOL_API int tchol_spotrs(int layout, char uplo, int64_t n, int64_t nrhs, const float *l, int64_t ldl, float *b,
                           int64_t ldb);
TCHOL_API int tchol_dpotrs(int layout, char uplo, int64_t n, int64_t nrhs, const double *l, int64_t ldl, double *b,
                           int64_t ldb);
TCHOL_API int tchol_cpotrs(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *l, int64_t ldl,
                           tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpotrs(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *l, int64_t ldl,
                           tchol_complex_double *b, int64_t ldb);

/* B := inv(L) B */
TCHOL_API int tchol_swhiten(int layout, char uplo, int64_t n, int64_t nrhs, const float *l, int64_t ldl, float *b,
                            int64_t ldb);
TCHOL_API int tchol_dwhiten(int layout, char uplo, int64_t n, int64_t nrhs, const double *l, int64_t ldl, double *b,
                            int64_t ldb);
TCHOL_API int tchol_cwhiten(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *l, int64_t ldl,
                            tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zwhiten(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *l, int64_t ldl,
                            tchol_complex_double *b, int64_t ldb);

/* B := L B */
TCHOL_API int tchol_scorrelate(int layout, char uplo, int64_t n, int64_t nrhs, const float *l, int64_t ldl, float *b,
                               int64_t ldb);
TCHOL_API int tchol_dcorrelate(int layout, char uplo, int64_t n, int64_t nrhs, const double *l, int64_t ldl, double *b,
                               int64_t ldb);
TCHOL_API int tchol_ccorrelate(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *l,
                               int64_t ldl, tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zcorrelate(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *l,
                               int64_t ldl, tchol_complex_double *b, int64_t ldb);

/* l := that triangle of inv(A). Returns k, and changes nothing, if l_kk is zero. */
TCHOL_API int tchol_spotri(int layout, char uplo, int64_t n, float *l, int64_t ldl);
TCHOL_API int tchol_dpotri(int layout, char uplo, int64_t n, double *l, int64_t ldl);
TCHOL_API int tchol_cpotri(int layout, char uplo, int64_t n, tchol_complex_float *l, int64_t ldl);
TCHOL_API int tchol_zpotri(int layout, char uplo, int64_t n, tchol_complex_double *l, int64_t ldl);

/* An estimate of 1 / (|A| |inv(A)|) in the 1-norm, given anorm = |A|. */
TCHOL_API int tchol_spocon(int layout, char uplo, int64_t n, const float *l, int64_t ldl, float anorm, float *rcond);
TCHOL_API int tchol_dpocon(int layout, char uplo, int64_t n, const double *l, int64_t ldl, double anorm, double *rcond);
TCHOL_API int tchol_cpocon(int layout, char uplo, int64_t n, const tchol_complex_float *l, int64_t ldl, float anorm,
                           float *rcond);
TCHOL_API int tchol_zpocon(int layout, char uplo, int64_t n, const tchol_complex_double *l, int64_t ldl, double anorm,
                           double *rcond);

/* log det A, for any layout and triangle. Returns k if l_kk is zero or not finite. */
TCHOL_API int tchol_slogdet(int64_t n, const float *l, int64_t ldl, float *logdet);
TCHOL_API int tchol_dlogdet(int64_t n, const double *l, int64_t ldl, double *logdet);
TCHOL_API int tchol_clogdet(int64_t n, const tchol_complex_float *l, int64_t ldl, float *logdet);
TCHOL_API int tchol_zlogdet(int64_t n, const tchol_complex_double *l, int64_t ldl, double *logdet);

/* The next five change a factor in O(k n^2). One that fails returns > 0 and leaves l as it was. */

/* The factor of A + X X', and of A - X X'; X is n by k. */
TCHOL_API int tchol_supdate(int layout, char uplo, int64_t n, int64_t k, float *l, int64_t ldl, const float *x,
                            int64_t ldx);
TCHOL_API int tchol_dupdate(int layout, char uplo, int64_t n, int64_t k, double *l, int64_t ldl, const double *x,
                            int64_t ldx);
TCHOL_API int tchol_cupdate(int layout, char uplo, int64_t n, int64_t k, tchol_complex_float *l, int64_t ldl,
                            const tchol_complex_float *x, int64_t ldx);
TCHOL_API int tchol_zupdate(int layout, char uplo, int64_t n, int64_t k, tchol_complex_double *l, int64_t ldl,
                            const tchol_complex_double *x, int64_t ldx);
TCHOL_API int tchol_sdowndate(int layout, char uplo, int64_t n, int64_t k, float *l, int64_t ldl, const float *x,
                              int64_t ldx);
TCHOL_API int tchol_ddowndate(int layout, char uplo, int64_t n, int64_t k, double *l, int64_t ldl, const double *x,
                              int64_t ldx);
TCHOL_API int tchol_cdowndate(int layout, char uplo, int64_t n, int64_t k, tchol_complex_float *l, int64_t ldl,
                              const tchol_complex_float *x, int64_t ldx);
TCHOL_API int tchol_zdowndate(int layout, char uplo, int64_t n, int64_t k, tchol_complex_double *l, int64_t ldl,
                              const tchol_complex_double *x, int64_t ldx);

/* l holds a factor of order n, then k new rows and columns of A. It ends as the factor of order n + k. */
TCHOL_API int tchol_sappend(int layout, char uplo, int64_t n, int64_t k, float *l, int64_t ldl);
TCHOL_API int tchol_dappend(int layout, char uplo, int64_t n, int64_t k, double *l, int64_t ldl);
TCHOL_API int tchol_cappend(int layout, char uplo, int64_t n, int64_t k, tchol_complex_float *l, int64_t ldl);
TCHOL_API int tchol_zappend(int layout, char uplo, int64_t n, int64_t k, tchol_complex_double *l, int64_t ldl);

/* Takes out rows and columns first .. first + k - 1 (from 0), leaving the factor of order n - k. */
TCHOL_API int tchol_sdelete(int layout, char uplo, int64_t n, int64_t first, int64_t k, float *l, int64_t ldl);
TCHOL_API int tchol_ddelete(int layout, char uplo, int64_t n, int64_t first, int64_t k, double *l, int64_t ldl);
TCHOL_API int tchol_cdelete(int layout, char uplo, int64_t n, int64_t first, int64_t k, tchol_complex_float *l,
                            int64_t ldl);
TCHOL_API int tchol_zdelete(int layout, char uplo, int64_t n, int64_t first, int64_t k, tchol_complex_double *l,
                            int64_t ldl);

/* The reverse of delete. l holds a factor of order n, with room for n + k. X, of n + k by k, is columns
 * first .. first + k - 1 of the new A. */
TCHOL_API int tchol_sinsert(int layout, char uplo, int64_t n, int64_t first, int64_t k, float *l, int64_t ldl,
                            const float *x, int64_t ldx);
TCHOL_API int tchol_dinsert(int layout, char uplo, int64_t n, int64_t first, int64_t k, double *l, int64_t ldl,
                            const double *x, int64_t ldx);
TCHOL_API int tchol_cinsert(int layout, char uplo, int64_t n, int64_t first, int64_t k, tchol_complex_float *l,
                            int64_t ldl, const tchol_complex_float *x, int64_t ldx);
TCHOL_API int tchol_zinsert(int layout, char uplo, int64_t n, int64_t first, int64_t k, tchol_complex_double *l,
                            int64_t ldl, const tchol_complex_double *x, int64_t ldx);

/* For any triangular matrix, whose diagonal may be negative, complex or (diag 'U') all ones. Both return k, and change
 * nothing, if a_kk is zero. */

/* B := inv(A) B (trans 'N'), inv(A^T) B ('T') or inv(A') B ('C') */
TCHOL_API int tchol_strtrs(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const float *a,
                           int64_t lda, float *b, int64_t ldb);
TCHOL_API int tchol_dtrtrs(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs, const double *a,
                           int64_t lda, double *b, int64_t ldb);
TCHOL_API int tchol_ctrtrs(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs,
                           const tchol_complex_float *a, int64_t lda, tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_ztrtrs(int layout, char uplo, char trans, char diag, int64_t n, int64_t nrhs,
                           const tchol_complex_double *a, int64_t lda, tchol_complex_double *b, int64_t ldb);

/* A := inv(A) */
TCHOL_API int tchol_strtri(int layout, char uplo, char diag, int64_t n, float *a, int64_t lda);
TCHOL_API int tchol_dtrtri(int layout, char uplo, char diag, int64_t n, double *a, int64_t lda);
TCHOL_API int tchol_ctrtri(int layout, char uplo, char diag, int64_t n, tchol_complex_float *a, int64_t lda);
TCHOL_API int tchol_ztrtri(int layout, char uplo, char diag, int64_t n, tchol_complex_double *a, int64_t lda);

/* potrf, potrs and posv for a band of kd diagonals beside the main one, stored as in LAPACKE. */
TCHOL_API int tchol_spbtrf(int layout, char uplo, int64_t n, int64_t kd, float *ab, int64_t ldab);
TCHOL_API int tchol_dpbtrf(int layout, char uplo, int64_t n, int64_t kd, double *ab, int64_t ldab);
TCHOL_API int tchol_cpbtrf(int layout, char uplo, int64_t n, int64_t kd, tchol_complex_float *ab, int64_t ldab);
TCHOL_API int tchol_zpbtrf(int layout, char uplo, int64_t n, int64_t kd, tchol_complex_double *ab, int64_t ldab);
TCHOL_API int tchol_spbtrs(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const float *ab, int64_t ldab,
                           float *b, int64_t ldb);
TCHOL_API int tchol_dpbtrs(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const double *ab, int64_t ldab,
                           double *b, int64_t ldb);
TCHOL_API int tchol_cpbtrs(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const tchol_complex_float *ab,
                           int64_t ldab, tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpbtrs(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, const tchol_complex_double *ab,
                           int64_t ldab, tchol_complex_double *b, int64_t ldb);
TCHOL_API int tchol_spbsv(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, float *ab, int64_t ldab, float *b,
                          int64_t ldb);
TCHOL_API int tchol_dpbsv(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, double *ab, int64_t ldab,
                          double *b, int64_t ldb);
TCHOL_API int tchol_cpbsv(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, tchol_complex_float *ab,
                          int64_t ldab, tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpbsv(int layout, char uplo, int64_t n, int64_t kd, int64_t nrhs, tchol_complex_double *ab,
                          int64_t ldab, tchol_complex_double *b, int64_t ldb);

/* The same, and potri, for a triangle that is packed into n (n + 1) / 2 entries. */
TCHOL_API int tchol_spptrf(int layout, char uplo, int64_t n, float *ap);
TCHOL_API int tchol_dpptrf(int layout, char uplo, int64_t n, double *ap);
TCHOL_API int tchol_cpptrf(int layout, char uplo, int64_t n, tchol_complex_float *ap);
TCHOL_API int tchol_zpptrf(int layout, char uplo, int64_t n, tchol_complex_double *ap);
TCHOL_API int tchol_spptrs(int layout, char uplo, int64_t n, int64_t nrhs, const float *ap, float *b, int64_t ldb);
TCHOL_API int tchol_dpptrs(int layout, char uplo, int64_t n, int64_t nrhs, const double *ap, double *b, int64_t ldb);
TCHOL_API int tchol_cpptrs(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *ap,
                           tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpptrs(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *ap,
                           tchol_complex_double *b, int64_t ldb);
TCHOL_API int tchol_sppsv(int layout, char uplo, int64_t n, int64_t nrhs, float *ap, float *b, int64_t ldb);
TCHOL_API int tchol_dppsv(int layout, char uplo, int64_t n, int64_t nrhs, double *ap, double *b, int64_t ldb);
TCHOL_API int tchol_cppsv(int layout, char uplo, int64_t n, int64_t nrhs, tchol_complex_float *ap,
                          tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zppsv(int layout, char uplo, int64_t n, int64_t nrhs, tchol_complex_double *ap,
                          tchol_complex_double *b, int64_t ldb);
TCHOL_API int tchol_spptri(int layout, char uplo, int64_t n, float *ap);
TCHOL_API int tchol_dpptri(int layout, char uplo, int64_t n, double *ap);
TCHOL_API int tchol_cpptri(int layout, char uplo, int64_t n, tchol_complex_float *ap);
TCHOL_API int tchol_zpptri(int layout, char uplo, int64_t n, tchol_complex_double *ap);

/* And in rectangular full packed form. transr is 'N', or else 'T' if real and 'C' if complex. */
TCHOL_API int tchol_spftrf(int layout, char transr, char uplo, int64_t n, float *a);
TCHOL_API int tchol_dpftrf(int layout, char transr, char uplo, int64_t n, double *a);
TCHOL_API int tchol_cpftrf(int layout, char transr, char uplo, int64_t n, tchol_complex_float *a);
TCHOL_API int tchol_zpftrf(int layout, char transr, char uplo, int64_t n, tchol_complex_double *a);
TCHOL_API int tchol_spftrs(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const float *a, float *b,
                           int64_t ldb);
TCHOL_API int tchol_dpftrs(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const double *a, double *b,
                           int64_t ldb);
TCHOL_API int tchol_cpftrs(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *a,
                           tchol_complex_float *b, int64_t ldb);
TCHOL_API int tchol_zpftrs(int layout, char transr, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *a,
                           tchol_complex_double *b, int64_t ldb);
TCHOL_API int tchol_spftri(int layout, char transr, char uplo, int64_t n, float *a);
TCHOL_API int tchol_dpftri(int layout, char transr, char uplo, int64_t n, double *a);
TCHOL_API int tchol_cpftri(int layout, char transr, char uplo, int64_t n, tchol_complex_float *a);
TCHOL_API int tchol_zpftri(int layout, char transr, char uplo, int64_t n, tchol_complex_double *a);

/* count matrices, stride entries apart. Returns how many failed; info[i] is matrix i's result. */
TCHOL_API int tchol_spotrf_batch(int layout, char uplo, int64_t n, float *a, int64_t lda, int64_t stride, int64_t count,
                                 int *info);
TCHOL_API int tchol_dpotrf_batch(int layout, char uplo, int64_t n, double *a, int64_t lda, int64_t stride,
                                 int64_t count, int *info);
TCHOL_API int tchol_cpotrf_batch(int layout, char uplo, int64_t n, tchol_complex_float *a, int64_t lda, int64_t stride,
                                 int64_t count, int *info);
TCHOL_API int tchol_zpotrf_batch(int layout, char uplo, int64_t n, tchol_complex_double *a, int64_t lda, int64_t stride,
                                 int64_t count, int *info);

/* A stride_l of 0 uses one factor for all. */
TCHOL_API int tchol_spotrs_batch(int layout, char uplo, int64_t n, int64_t nrhs, const float *l, int64_t ldl,
                                 int64_t stride_l, float *b, int64_t ldb, int64_t stride_b, int64_t count);
TCHOL_API int tchol_dpotrs_batch(int layout, char uplo, int64_t n, int64_t nrhs, const double *l, int64_t ldl,
                                 int64_t stride_l, double *b, int64_t ldb, int64_t stride_b, int64_t count);
TCHOL_API int tchol_cpotrs_batch(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_float *l,
                                 int64_t ldl, int64_t stride_l, tchol_complex_float *b, int64_t ldb, int64_t stride_b,
                                 int64_t count);
TCHOL_API int tchol_zpotrs_batch(int layout, char uplo, int64_t n, int64_t nrhs, const tchol_complex_double *l,
                                 int64_t ldl, int64_t stride_l, tchol_complex_double *b, int64_t ldb, int64_t stride_b,
                                 int64_t count);

/* Fixed point with 0 to 31 fraction bits; n by n, row-major, lower. l's upper triangle is zeroed.
 * An overflow in row k returns k. */
TCHOL_API int tchol_ipotrf(int64_t n, int frac_bits, const int32_t *a, int32_t *l);

/* A result in words. The text is static. */
TCHOL_API const char *tchol_strerror(int result);
/* The version of the library that is loaded. */
TCHOL_API const char *tchol_version(void);

/* Options. Each starts from its environment variable, and a setter changes it for the calling
 * thread alone. A setter returns 0, or -1 for a bad value, which changes nothing. */

typedef enum {
    TCHOL_KERNELS_AUTO,
    TCHOL_KERNELS_OPENBLAS,
    TCHOL_KERNELS_AVX512,
    TCHOL_KERNELS_AVX2,
    TCHOL_KERNELS_NEON,
    TCHOL_KERNELS_PORTABLE
} tchol_kernels;

typedef enum {
    TCHOL_MATH_CLASSIC,
    TCHOL_MATH_FAST, /* fewer multiplications in potrf; errors are small beside sqrt(a_ii a_jj), not entry by entry */
    TCHOL_MATH_AUTO  /* the default: fewer wherever LAPACK's entry-by-entry bound still holds */
} tchol_math;

typedef enum {
    TCHOL_DEVICE_CPU,
    TCHOL_DEVICE_AUTO, /* a GPU where there is one and it wins */
    TCHOL_DEVICE_CUDA  /* a GPU, or TCHOL_ERR_DEVICE */
} tchol_device;

/* How the CPU and the GPU share each step. */
typedef enum {
    TCHOL_SCHEDULE_AUTO,  /* one of the last five, from the machine's rates */
    TCHOL_SCHEDULE_PAPER, /* likewise, from the constants of Shen and Gao */
    TCHOL_SCHEDULE_PLAIN,
    TCHOL_SCHEDULE_STRATEGY2,
    TCHOL_SCHEDULE_STRATEGY1,
    TCHOL_SCHEDULE_VOLKOV,
    TCHOL_SCHEDULE_PHASE3,
    TCHOL_SCHEDULE_GPU
} tchol_schedule;

#define TCHOL_MAX_THREADS 4096

TCHOL_API int tchol_set_num_threads(int threads);          /* TCHOL_NUM_THREADS: a ceiling; 0 follows the program */
TCHOL_API int tchol_set_tile(int64_t tile);                /* TCHOL_TILE: Nt; 0 chooses it from n */
TCHOL_API int tchol_set_kernels(tchol_kernels kernels);    /* TCHOL_KERNELS: a set that this machine can run */
TCHOL_API int tchol_set_math(tchol_math math);             /* TCHOL_MATH */
TCHOL_API int tchol_set_verbose(int verbose);              /* TCHOL_VERBOSE: 0 or 1 */
TCHOL_API int tchol_set_trace(const char *path);           /* TCHOL_TRACE: a file to overwrite, or NULL */
TCHOL_API int tchol_set_device(tchol_device device);       /* TCHOL_DEVICE */
TCHOL_API int tchol_set_schedule(tchol_schedule schedule); /* TCHOL_SCHEDULE */
TCHOL_API int tchol_set_device_block(int64_t nb);          /* TCHOL_DEVICE_BLOCK: 0 chooses it from the rates */
TCHOL_API int tchol_set_device_memory(int64_t bytes);      /* TCHOL_DEVICE_MEMORY: a cap; 0 is none */
TCHOL_API void tchol_reset_options(void);                  /* back to the environment's values */

TCHOL_API int tchol_get_num_threads(void);       /* the ceiling in force */
TCHOL_API int64_t tchol_get_tile(void);          /* 0 if it is chosen from n */
TCHOL_API tchol_kernels tchol_get_kernels(void); /* the set in use, never TCHOL_KERNELS_AUTO */
TCHOL_API tchol_math tchol_get_math(void);
TCHOL_API int tchol_get_verbose(void);
TCHOL_API tchol_device tchol_get_device(void);

/* The values' names in the environment; NULL past the last. */
TCHOL_API const char *tchol_kernels_name(tchol_kernels kernels);
TCHOL_API const char *tchol_math_name(tchol_math math);
TCHOL_API const char *tchol_device_name(tchol_device device);
TCHOL_API const char *tchol_schedule_name(tchol_schedule schedule);

/* Starts the GPU, and returns its name; or NULL if there is no usable one. */
TCHOL_API const char *tchol_gpu_name(void);

/* Frees what tchol keeps between calls: workspace, idle threads, and the GPU's memory, streams and handles. */
TCHOL_API void tchol_release(void);

#ifdef __cplusplus
}
#endif

#endif
