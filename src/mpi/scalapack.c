/* libtchol_scalapack: ScaLAPACK's p?potrf, on top of libtchol_mpi. Its own routines check the arguments. */
#include "api/check.h"
#include "tchol_mpi.h"

#include <dlfcn.h>

#define NAME JOIN(JOIN(p, PRECISION), potrf_)

enum { CONTEXT = 1, ROW_BLOCK = 4, COL_BLOCK, FIRST_ROW, FIRST_COL, LEADING }; /* places in a descriptor */
enum { ORDER_ARGUMENT = 2, DESCRIPTOR_ARGUMENT = 6, BLACS_COMMUNICATOR = 10 };

void Cblacs_gridinfo(int context, int *rows, int *cols, int *p, int *q);
void Cblacs_get(int context, int what, int *value);
MPI_Comm Cblacs2sys_handle(int handle);
void chk1mat_(const int *m, const int *m_at, const int *n, const int *n_at, const int *ia, const int *ja,
              const int *descriptor, const int *descriptor_at, int *info);
void pchk1mat_(const int *m, const int *m_at, const int *n, const int *n_at, const int *ia, const int *ja,
               const int *descriptor, const int *descriptor_at, const int *extras, const int *extra,
               const int *extra_at, int *info);
void pxerbla_(const int *context, const char *name, const int *number, size_t length);

static int entry_error(int place) { return -(100 * DESCRIPTOR_ARGUMENT + place + 1); }

/* The same on every rank of the grid. */
static int check(char uplo, const int *n, const int *ia, const int *ja, const int *descriptor) {
    const int order_at = ORDER_ARGUMENT, descriptor_at = DESCRIPTOR_ARGUMENT, one = 1, triangle = is_lower(uplo);
    int info = 0;
    chk1mat_(n, &order_at, n, &order_at, ia, ja, descriptor, &descriptor_at, &info);
    if (!info && check_form(TCHOL_COL_MAJOR, uplo, 0)) info = -1;
    if (!info && (*ia - 1) % descriptor[ROW_BLOCK]) info = -4;
    if (!info && (*ja - 1) % descriptor[COL_BLOCK]) info = -5;
    if (!info && descriptor[ROW_BLOCK] != descriptor[COL_BLOCK]) info = entry_error(COL_BLOCK);
    pchk1mat_(n, &order_at, n, &order_at, ia, ja, descriptor, &descriptor_at, &one, &triangle, &one, &info);
    return info;
}

TCHOL_API void NAME(const char *uplo, const int *n, scalar *a, const int *ia, const int *ja, const int *descriptor,
                    int *info) {
    tchol_mpi_grid grid = {.order = TCHOL_ROW_MAJOR}; /* BLACS numbers its own communicator so, whatever the map */
    int p, q, handle;
    Cblacs_gridinfo(descriptor[CONTEXT], &grid.rows, &grid.cols, &p, &q);
    *info = grid.rows == -1 ? entry_error(CONTEXT) : check(*uplo, n, ia, ja, descriptor);
    if (*info == 0) {
        const tchol_mpi_layout layout = {{descriptor[ROW_BLOCK], descriptor[FIRST_ROW], *ia - 1},
                                         {descriptor[COL_BLOCK], descriptor[FIRST_COL], *ja - 1},
                                         descriptor[LEADING]};
        Cblacs_get(descriptor[CONTEXT], BLACS_COMMUNICATOR, &handle);
        *info = JOIN(JOIN(tchol_mpi_, PRECISION), potrf)(Cblacs2sys_handle(handle), &grid, *uplo, *n, a, &layout);
        if (*info >= 0) return;
        /* Its callers know no out-of-memory code, and its own routine needs less. */
        __typeof__(NAME) *original = *info == TCHOL_ERR_MEMORY ? dlsym(RTLD_NEXT, QUOTE(NAME)) : NULL;
        if (original) {
            original(uplo, n, a, ia, ja, descriptor, info);
            return;
        }
        *info = *info == -6 ? entry_error(LEADING) : -3;
    }
    const char name[] = {'P', (char)(QUOTE(PRECISION)[0] - 'a' + 'A'), 'P', 'O', 'T', 'R', 'F'};
    pxerbla_(&descriptor[CONTEXT], name, &(int){-*info}, sizeof name);
}
