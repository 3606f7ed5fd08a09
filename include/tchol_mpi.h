/* tchol across MPI ranks, on ScaLAPACK's block-cyclic layout. SPDX-License-Identifier: BSD-3-Clause
 *
 * Every rank of the communicator calls, with the same arguments but for its own `a` and `ld`, and every
 * rank gets the same result: 0, -i, k or TCHOL_ERR_MEMORY, as in tchol.h. Only the calling thread calls MPI. */
#ifndef TCHOL_MPI_H
#define TCHOL_MPI_H

#include "tchol.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The first rows x cols ranks of the communicator form the grid; any others hold nothing. With
 * TCHOL_ROW_MAJOR, the rank at (p, q) is p cols + q. With TCHOL_COL_MAJOR it is p + q rows. */
typedef struct {
    int rows, cols, order;
} tchol_mpi_grid;

/* One dimension of a matrix. Index i, from 0, lies in row or column (first + (offset + i) / block) of the
 * grid, modulo their number. An offset skips that many indices of a larger matrix. */
typedef struct {
    int64_t block;
    int first;
    int64_t offset;
} tchol_mpi_axis;

/* Each rank holds its entries in order, column-major, with leading dimension ld. */
typedef struct {
    tchol_mpi_axis rows, cols;
    int64_t ld;
} tchol_mpi_layout;

/* How many of the indices before offset + n lie in that row or column of the grid, which has `count` of them. */
TCHOL_API int64_t tchol_mpi_local_size(const tchol_mpi_axis *axis, int64_t n, int place, int count);
/* The index that is number `local` there. It is negative for one that the offset skips. */
TCHOL_API int64_t tchol_mpi_global_index(const tchol_mpi_axis *axis, int64_t local, int place, int count);

/* A = L L' (uplo 'L') or U' U (uplo 'U'), in place. */
TCHOL_API int tchol_mpi_spotrf(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, float *a,
                               const tchol_mpi_layout *layout);
TCHOL_API int tchol_mpi_dpotrf(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, double *a,
                               const tchol_mpi_layout *layout);
TCHOL_API int tchol_mpi_cpotrf(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, tchol_complex_float *a,
                               const tchol_mpi_layout *layout);
TCHOL_API int tchol_mpi_zpotrf(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, tchol_complex_double *a,
                               const tchol_mpi_layout *layout);

/* B := inv(A) B, from that factor. B has a layout of its own, on the same grid. */
TCHOL_API int tchol_mpi_spotrs(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               const float *l, const tchol_mpi_layout *l_layout, float *b,
                               const tchol_mpi_layout *b_layout);
TCHOL_API int tchol_mpi_dpotrs(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               const double *l, const tchol_mpi_layout *l_layout, double *b,
                               const tchol_mpi_layout *b_layout);
TCHOL_API int tchol_mpi_cpotrs(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               const tchol_complex_float *l, const tchol_mpi_layout *l_layout, tchol_complex_float *b,
                               const tchol_mpi_layout *b_layout);
TCHOL_API int tchol_mpi_zpotrs(MPI_Comm comm, const tchol_mpi_grid *grid, char uplo, int64_t n, int64_t nrhs,
                               const tchol_complex_double *l, const tchol_mpi_layout *l_layout, tchol_complex_double *b,
                               const tchol_mpi_layout *b_layout);

#ifdef __cplusplus
}
#endif

#endif
