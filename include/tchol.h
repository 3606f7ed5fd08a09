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

#define TCHOL_VERSION "0.1.0"

#define TCHOL_ROW_MAJOR 101
#define TCHOL_COL_MAJOR 102

#define TCHOL_ERR_MEMORY (-1010) /* no workspace; nothing was written */
#define TCHOL_ERR_DEVICE (-1020) /* the GPU is missing or failed */

#if defined(__GNUC__)
#define TCHOL_API __attribute__((visibility("default")))
#else
#define TCHOL_API
#endif

#ifdef __cplusplus
#include <complex>
typedef std::complex<float> tchol_complex_float;
typedef std::complex<double> tchol_complex_double;
extern "C" {
#else
typedef float _Complex tchol_complex_float;
typedef double _Complex tchol_complex_double;
#endif

/* A = L L' (uplo 'L') or U' U (uplo 'U'), in place. The other triangle is left alone. */
TCHOL_API int tchol_spotrf(int layout, char uplo, int64_t n, float *a, int64_t lda);
TCHOL_API int tchol_dpotrf(int layout, char uplo, int64_t n, double *a, int64_t lda);
TCHOL_API int tchol_cpotrf(int layout, char uplo, int64_t n, tchol_complex_float *a, int64_t lda);
TCHOL_API int tchol_zpotrf(int layout, char uplo, int64_t n, tchol_complex_double *a, int64_t lda);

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

#define TCHOL_MAX_THREADS 4096

TCHOL_API int tchol_set_num_threads(int threads);       /* TCHOL_NUM_THREADS: a ceiling; 0 is OpenMP's count */
TCHOL_API int tchol_set_tile(int64_t tile);             /* TCHOL_TILE: Nt; 0 chooses it from n */
TCHOL_API int tchol_set_kernels(tchol_kernels kernels); /* TCHOL_KERNELS: a set that this machine can run */
TCHOL_API int tchol_set_verbose(int verbose);           /* TCHOL_VERBOSE: 0 or 1 */
TCHOL_API int tchol_set_trace(const char *path);        /* TCHOL_TRACE: a file to overwrite, or NULL */
TCHOL_API void tchol_reset_options(void);               /* back to the environment's values */

TCHOL_API int tchol_get_num_threads(void);       /* the ceiling in force */
TCHOL_API int64_t tchol_get_tile(void);          /* 0 if it is chosen from n */
TCHOL_API tchol_kernels tchol_get_kernels(void); /* the set in use, never TCHOL_KERNELS_AUTO */
TCHOL_API int tchol_get_verbose(void);
TCHOL_API const char *tchol_kernels_name(tchol_kernels kernels); /* "avx2", ...; NULL past the last */

/* Frees the workspace that tchol keeps between calls. */
TCHOL_API void tchol_release(void);

#ifdef __cplusplus
}
#endif

#endif
