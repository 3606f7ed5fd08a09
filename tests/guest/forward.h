/* What forward.c exports. The integers are as wide as those of the LAPACK that it is linked to. */
#pragma once

typedef void forwarded_potrf(const char *uplo, void *n, double *a, void *lda, void *info);
typedef void forwarded_pstrf(const char *uplo, void *n, double *a, void *lda, void *pivots, void *rank,
                             double *tolerance, double *work, void *info);

forwarded_potrf module_potrf;
forwarded_pstrf module_pstrf;
