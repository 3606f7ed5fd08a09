/* libtchol_scalapack: ScaLAPACK's p?potrf, p?potrs and p?posv, on top of libtchol_mpi. Its own routines check the
 * arguments. */
#include "api/check.h"
#include "tchol_mpi.h"

#include <dlfcn.h>
#include <string.h>

#define FORTRAN(name) JOIN(JOIN(JOIN(p, PRECISION), name), _)
#define MPI_PUBLIC(name) JOIN(JOIN(tchol_mpi_, PRECISION), name)

enum { CONTEXT = 1, ROW_BLOCK = 4, COL_BLOCK, FIRST_ROW, FIRST_COL, LEADING }; /* places in a descriptor */
enum { BLACS_COMMUNICATOR = 10 };

void Cblacs_gridinfo(int context, int *rows, int *cols, int *p, int *q);
void Cblacs_get(int context, int what, int *value);
MPI_Comm Cblacs2sys_handle(int handle);
void chk1mat_(const int *m, const int *m_at, const int *n, const int *n_at, const int *ia, const int *ja,
              const int *descriptor, const int *descriptor_at, int *info);
void pchk1mat_(const int *m, const int *m_at, const int *n, const int *n_at, const int *ia, const int *ja,
               const int *descriptor, const int *descriptor_at, const int *extras, const int *extra,
               const int *extra_at, int *info);
void pchk2mat_(const int *ma, const int *ma_at, const int *na, const int *na_at, const int *ia, const int *ja,
               const int *desca, const int *desca_at, const int *mb, const int *mb_at, const int *nb, const int *nb_at,
               const int *ib, const int *jb, const int *descb, const int *descb_at, const int *extras, const int *extra,
               const int *extra_at, int *info);
void pxerbla_(const int *context, const char *name, const int *number, size_t length);

/* A submatrix as ScaLAPACK passes it. `at` is its descriptor's place among the arguments, after its two indices. */
typedef struct {
    const int *i, *j, *descriptor;
    int at;
} submatrix;

static const int ONE = 1, ORDER_AT = 2, NRHS_AT = 3;

static int entry_error(const submatrix *m, int place) { return -(100 * m->at + place + 1); }

static tchol_mpi_layout layout_of(const submatrix *m) {
    const int *d = m->descriptor;
    return (tchol_mpi_layout){
        {d[ROW_BLOCK], d[FIRST_ROW], *m->i - 1}, {d[COL_BLOCK], d[FIRST_COL], *m->j - 1}, d[LEADING]};
}

/* BLACS numbers its own communicator by rows, whatever the map. A rank outside the grid gets -1 rows. */
static tchol_mpi_grid grid_of(const submatrix *m) {
    tchol_mpi_grid grid = {.order = TCHOL_ROW_MAJOR};
    int p, q;
    Cblacs_gridinfo(m->descriptor[CONTEXT], &grid.rows, &grid.cols, &p, &q);
    return grid;
}

static MPI_Comm communicator_of(const submatrix *m) {
    int handle;
    Cblacs_get(m->descriptor[CONTEXT], BLACS_COMMUNICATOR, &handle);
    return Cblacs2sys_handle(handle);
}

static int check_alignment(char uplo, const submatrix *a) {
    const int *d = a->descriptor;
    if (check_form(TCHOL_COL_MAJOR, uplo, 0)) return -1;
    if ((*a->i - 1) % d[ROW_BLOCK]) return 2 - a->at;
    if ((*a->j - 1) % d[COL_BLOCK]) return 1 - a->at;
    return d[ROW_BLOCK] == d[COL_BLOCK] ? 0 : entry_error(a, COL_BLOCK);
}

static int first_owner(const submatrix *m, int rows) {
    return (m->descriptor[FIRST_ROW] + (*m->i - 1) / m->descriptor[ROW_BLOCK]) % rows;
}

/* These two return the same on every rank of the grid. */
static int check_matrix_alone(char uplo, const int *n, const submatrix *a) {
    if (grid_of(a).rows == -1) return entry_error(a, CONTEXT);
    int info = 0;
    chk1mat_(n, &ORDER_AT, n, &ORDER_AT, a->i, a->j, a->descriptor, &a->at, &info);
    if (!info) info = check_alignment(uplo, a);
    pchk1mat_(n, &ORDER_AT, n, &ORDER_AT, a->i, a->j, a->descriptor, &a->at, &ONE, &(int){is_lower(uplo)}, &ONE, &info);
    return info;
}

/* `unequal_blocks` is the routine's code for a B whose row blocks are not A's. */
static int check_with_columns(char uplo, const int *n, const int *nrhs, const submatrix *a, const submatrix *b,
                              int unequal_blocks) {
    const int rows = grid_of(a).rows;
    if (rows == -1) return entry_error(a, CONTEXT);
    int info = 0;
    chk1mat_(n, &ORDER_AT, n, &ORDER_AT, a->i, a->j, a->descriptor, &a->at, &info);
    chk1mat_(n, &ORDER_AT, nrhs, &NRHS_AT, b->i, b->j, b->descriptor, &b->at, &info);
    if (!info) info = check_alignment(uplo, a);
    if (!info && ((*b->i - 1) % b->descriptor[ROW_BLOCK] || first_owner(b, rows) != first_owner(a, rows)))
        info = 2 - b->at;
    if (!info && b->descriptor[ROW_BLOCK] != a->descriptor[COL_BLOCK]) info = unequal_blocks;
    if (!info && b->descriptor[CONTEXT] != a->descriptor[CONTEXT]) info = entry_error(b, CONTEXT);
    pchk2mat_(n, &ORDER_AT, n, &ORDER_AT, a->i, a->j, a->descriptor, &a->at, n, &ORDER_AT, nrhs, &NRHS_AT, b->i, b->j,
              b->descriptor, &b->at, &ONE, &(int){is_lower(uplo)}, &ONE, &info);
    return info;
}

static void report(const char *routine, const submatrix *a, int info) {
    char name[8] = {'P', (char)(QUOTE(PRECISION)[0] - 'a' + 'A')};
    memcpy(name + 2, routine, strlen(routine) + 1);
    if (info < 0) pxerbla_(&a->descriptor[CONTEXT], name, &(int){-info}, strlen(name));
}

TCHOL_API void FORTRAN(potrf)(const char *uplo, const int *n, scalar *a, const int *ia, const int *ja, const int *desca,
                              int *info);
TCHOL_API void FORTRAN(potrs)(const char *uplo, const int *n, const int *nrhs, const scalar *a, const int *ia,
                              const int *ja, const int *desca, scalar *b, const int *ib, const int *jb,
                              const int *descb, int *info);

/* ScaLAPACK's callers know no out-of-memory code, and its own routines need less. */
static void *original(int result, const char *name) {
    return result == TCHOL_ERR_MEMORY ? dlsym(RTLD_NEXT, name) : NULL;
}

static int factor(const char *uplo, const int *n, scalar *data, const submatrix *a) {
    const tchol_mpi_grid grid = grid_of(a);
    const tchol_mpi_layout layout = layout_of(a);
    int info = MPI_PUBLIC(potrf)(communicator_of(a), &grid, *uplo, *n, data, &layout);
    __typeof__(FORTRAN(potrf)) *theirs = original(info, QUOTE(FORTRAN(potrf)));
    if (theirs) theirs(uplo, n, data, a->i, a->j, a->descriptor, &info);
    if (theirs || info >= 0) return info;
    return info == -6 ? entry_error(a, LEADING) : 3 - a->at;
}

static int solve(const char *uplo, const int *n, const int *nrhs, const scalar *l, const submatrix *a, scalar *x,
                 const submatrix *b) {
    const tchol_mpi_grid grid = grid_of(a);
    const tchol_mpi_layout of_a = layout_of(a), of_b = layout_of(b);
    int info = MPI_PUBLIC(potrs)(communicator_of(a), &grid, *uplo, *n, *nrhs, l, &of_a, x, &of_b);
    __typeof__(FORTRAN(potrs)) *theirs = original(info, QUOTE(FORTRAN(potrs)));
    if (theirs) theirs(uplo, n, nrhs, l, a->i, a->j, a->descriptor, x, b->i, b->j, b->descriptor, &info);
    if (theirs || info >= 0) return info;
    if (info == -7 || info == -9) return entry_error(info == -7 ? a : b, LEADING);
    return info == -8 ? 3 - b->at : 3 - a->at;
}

void FORTRAN(potrf)(const char *uplo, const int *n, scalar *a, const int *ia, const int *ja, const int *desca,
                    int *info) {
    const submatrix of_a = {ia, ja, desca, 6};
    *info = check_matrix_alone(*uplo, n, &of_a);
    if (*info == 0) *info = factor(uplo, n, a, &of_a);
    report("POTRF", &of_a, *info);
}

void FORTRAN(potrs)(const char *uplo, const int *n, const int *nrhs, const scalar *a, const int *ia, const int *ja,
                    const int *desca, scalar *b, const int *ib, const int *jb, const int *descb, int *info) {
    const submatrix of_a = {ia, ja, desca, 7}, of_b = {ib, jb, descb, 11};
    *info = check_with_columns(*uplo, n, nrhs, &of_a, &of_b, -1106);
    if (*info == 0) *info = solve(uplo, n, nrhs, a, &of_a, b, &of_b);
    report("POTRS", &of_a, *info);
}

TCHOL_API void FORTRAN(posv)(const char *uplo, const int *n, const int *nrhs, scalar *a, const int *ia, const int *ja,
                             const int *desca, scalar *b, const int *ib, const int *jb, const int *descb, int *info) {
    const submatrix of_a = {ia, ja, desca, 7}, of_b = {ib, jb, descb, 11};
    *info = check_with_columns(*uplo, n, nrhs, &of_a, &of_b, -1006);
    if (*info == 0) *info = factor(uplo, n, a, &of_a);
    if (*info == 0) *info = solve(uplo, n, nrhs, a, &of_a, b, &of_b);
    report("POSV", &of_a, *info);
}
