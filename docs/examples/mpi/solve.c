/* Solves a system that no rank holds whole.   mpicc solve.c -ltchol_mpi -lm && mpirun -n 4 ./a.out */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tchol_mpi.h>

enum { N = 1000, BLOCK = 64 };

static double entry(int64_t i, int64_t j) { return exp(-0.1 * fabs((double)(i - j))); }

int main(int argc, char **argv) {
    int rank, size, shape[2] = {0, 0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, shape);

    const tchol_mpi_grid grid = {shape[0], shape[1], TCHOL_ROW_MAJOR};
    const tchol_mpi_axis axis = {BLOCK, 0, 0};
    const int p = rank / grid.cols, q = rank % grid.cols;
    const int64_t rows = tchol_mpi_local_size(&axis, N, p, grid.rows),
                  cols = tchol_mpi_local_size(&axis, N, q, grid.cols);
    const tchol_mpi_layout layout = {axis, axis, rows};

    /* b is the sum of A's columns, so x is all ones. Its one column lies in the grid's first column. */
    double *a = calloc((size_t)(rows * (cols + 1) + 1), sizeof *a), *b = a + rows * cols, error = 0;
    if (!a) return MPI_Abort(MPI_COMM_WORLD, 1);
    for (int64_t i = 0; i < rows; i++) {
        const int64_t row = tchol_mpi_global_index(&axis, i, p, grid.rows);
        for (int64_t j = 0; j < cols; j++) a[i + j * rows] = entry(row, tchol_mpi_global_index(&axis, j, q, grid.cols));
        for (int64_t j = 0; j < N; j++) b[i] += entry(row, j);
    }

    int info = tchol_mpi_dpotrf(MPI_COMM_WORLD, &grid, 'L', N, a, &layout);
    if (info == 0) info = tchol_mpi_dpotrs(MPI_COMM_WORLD, &grid, 'L', N, 1, a, &layout, b, &layout);

    for (int64_t i = 0; i < rows && q == 0; i++) error = fmax(error, fabs(b[i] - 1));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("info %d; on a %d x %d grid, the largest error is %s 1e-10\n", info, grid.rows, grid.cols,
               error < 1e-10 ? "below" : "above");
    free(a);
    MPI_Finalize();
    return info != 0;
}
