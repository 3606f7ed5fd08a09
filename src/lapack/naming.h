/* The drop-in's names are compiled for each precision and each way of naming:
 *
 *   plain       dpotrf_            LAPACKE_dpotrf_work
 *   wide        dpotrf_64_         LAPACKE_dpotrf_work64_          with 64-bit integers
 *   scipy       scipy_dpotrf_      scipy_LAPACKE_dpotrf_work       in the wheels of SciPy and NumPy
 *   scipywide   scipy_dpotrf_64_   scipy_LAPACKE_dpotrf_work64_ */
#pragma once

#include "lapack/caller.h"

#if defined(NAMING_scipy) || defined(NAMING_scipywide)
#define NAME_PREFIX scipy_
#else
#define NAME_PREFIX
#endif

#if defined(NAMING_wide) || defined(NAMING_scipywide)
#define NAME_SUFFIX 64_
#define WIDTH(...) 8
#elif defined(NAMING_scipy)
#define NAME_SUFFIX
#define WIDTH(...) 4
#else
#define NAME_SUFFIX
#define WIDTH plain_integer_bytes
#endif

#define FORTRAN(name) JOIN(JOIN(JOIN(JOIN(NAME_PREFIX, PRECISION), name), _), NAME_SUFFIX)
#define LAPACKE(name) JOIN(JOIN(JOIN(JOIN(JOIN(NAME_PREFIX, LAPACKE_), PRECISION), name), _work), NAME_SUFFIX)

/* A macro, so that the return address is the exported name's. */
#define BEGIN_VISIT(v, uplo, n, lda, info)                                                                             \
    begin_visit(v, __builtin_return_address(0), WIDTH(__builtin_return_address(0), uplo, n, lda, info))

#if IS_COMPLEX
#define MIXED cposv
#define MIXED_WORK_ARRAYS UNUSED void *work, UNUSED void *swork, UNUSED void *rwork
#else
#define MIXED sposv
#define MIXED_WORK_ARRAYS UNUSED void *work, UNUSED void *swork
#endif
