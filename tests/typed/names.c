#include "names.h"

#define FORTRAN(name) JOIN(PRECISION, name##_)
#define LAPACKE(name) JOIN(JOIN(LAPACKE_, PRECISION), name##_work)

function FORTRAN(potrf), FORTRAN(potrs), FORTRAN(posv), FORTRAN(potri), FORTRAN(pstrf), FORTRAN(pocon), FORTRAN(pbtrf),
    FORTRAN(pbtrs), FORTRAN(pbsv), FORTRAN(pptrf), FORTRAN(pptrs), FORTRAN(ppsv), FORTRAN(pptri), FORTRAN(pftrf),
    FORTRAN(pftrs), FORTRAN(pftri), FORTRAN(trtrs), FORTRAN(trtri);
function LAPACKE(potrf), LAPACKE(potrs), LAPACKE(posv), LAPACKE(potri), LAPACKE(pstrf), LAPACKE(pocon), LAPACKE(pbtrf),
    LAPACKE(pbtrs), LAPACKE(pbsv), LAPACKE(pptrf), LAPACKE(pptrs), LAPACKE(ppsv), LAPACKE(pptri), LAPACKE(pftrf),
    LAPACKE(pftrs), LAPACKE(pftri), LAPACKE(trtrs), LAPACKE(trtri);
function dsposv_, zcposv_, LAPACKE_dsposv_work, LAPACKE_zcposv_work;

static const struct {
    function *fortran, *lapacke;
} drop_in[PARTIAL] = {
    [POTRF] = {FORTRAN(potrf), LAPACKE(potrf)},
    [POTRS] = {FORTRAN(potrs), LAPACKE(potrs)},
    [POSV] = {FORTRAN(posv), LAPACKE(posv)},
    [POTRI] = {FORTRAN(potri), LAPACKE(potri)},
    [PSTRF] = {FORTRAN(pstrf), LAPACKE(pstrf)},
    [POCON] = {FORTRAN(pocon), LAPACKE(pocon)},
    [PBTRF] = {FORTRAN(pbtrf), LAPACKE(pbtrf)},
    [PBTRS] = {FORTRAN(pbtrs), LAPACKE(pbtrs)},
    [PBSV] = {FORTRAN(pbsv), LAPACKE(pbsv)},
    [PPTRF] = {FORTRAN(pptrf), LAPACKE(pptrf)},
    [PPTRS] = {FORTRAN(pptrs), LAPACKE(pptrs)},
    [PPSV] = {FORTRAN(ppsv), LAPACKE(ppsv)},
    [PPTRI] = {FORTRAN(pptri), LAPACKE(pptri)},
    [PFTRF] = {FORTRAN(pftrf), LAPACKE(pftrf)},
    [PFTRS] = {FORTRAN(pftrs), LAPACKE(pftrs)},
    [PFTRI] = {FORTRAN(pftri), LAPACKE(pftri)},
    [TRTRS] = {FORTRAN(trtrs), LAPACKE(trtrs)},
    [TRTRI] = {FORTRAN(trtri), LAPACKE(trtri)},
    [MIXED] = {IS_COMPLEX ? zcposv_ : dsposv_, IS_COMPLEX ? LAPACKE_zcposv_work : LAPACKE_dsposv_work}};

function *drop_in_lapacke(routine r) { return drop_in[r].lapacke; }

/* LAPACK's work arrays, which have room for an order of 100. */
static scalar work[3][100 * 130];

int run_lapacke(job *j, function *f) {
    typedef int whole(int, char, int, void *, int);
    typedef int whole_solve(int, char, int, int, void *, int, void *, int);
    typedef int pstrf(int, char, int, void *, int, int *, int *, real, void *);
    typedef int pocon(int, char, int, void *, int, real, real *, void *, void *);
    typedef int dsposv(int, char, int, int, void *, int, void *, int, void *, int, void *, void *, int *);
    typedef int zcposv(int, char, int, int, void *, int, void *, int, void *, int, void *, void *, void *, int *);
    typedef int band(int, char, int, int, void *, int);
    typedef int band_solve(int, char, int, int, int, void *, int, void *, int);
    typedef int packed(int, char, int, void *);
    typedef int packed_solve(int, char, int, int, void *, void *, int);
    typedef int rfp(int, char, char, int, void *);
    typedef int rfp_solve(int, char, char, int, int, void *, void *, int);
    typedef int trtrs(int, char, char, char, int, int, void *, int, void *, int);
    typedef int trtri(int, char, char, int, void *, int);
    const int layout = j->a.layout, n = (int)j->a.n, kd = (int)j->a.kd, k = (int)j->b.cols;
    const int lda = (int)j->a.ld, ldb = (int)j->b.ld, ldx = (int)j->x.ld;
    const char uplo = j->a.uplo, transr = j->a.transr;
    scalar *a = j->a.data, *b = j->b.data, *x = j->x.data;
    switch (j->routine) {
    case POTRF:
    case POTRI: return ((whole *)f)(layout, uplo, n, a, lda);
    case POTRS:
    case POSV: return ((whole_solve *)f)(layout, uplo, n, k, a, lda, b, ldb);
    case PSTRF: return ((pstrf *)f)(layout, uplo, n, a, lda, j->pivots, &j->rank, j->setting, work[0]);
    case POCON: return ((pocon *)f)(layout, uplo, n, a, lda, j->setting, &j->rcond, work[0], work[1]);
    case MIXED:
        if (!IS_COMPLEX) return ((dsposv *)f)(layout, uplo, n, k, a, lda, b, ldb, x, ldx, work[0], work[1], &j->rank);
        return ((zcposv *)f)(layout, uplo, n, k, a, lda, b, ldb, x, ldx, work[0], work[1], work[2], &j->rank);
    case PBTRF: return ((band *)f)(layout, uplo, n, kd, a, lda);
    case PBTRS:
    case PBSV: return ((band_solve *)f)(layout, uplo, n, kd, k, a, lda, b, ldb);
    case PPTRF:
    case PPTRI: return ((packed *)f)(layout, uplo, n, a);
    case PPTRS:
    case PPSV: return ((packed_solve *)f)(layout, uplo, n, k, a, b, ldb);
    case PFTRF:
    case PFTRI: return ((rfp *)f)(layout, transr, uplo, n, a);
    case PFTRS: return ((rfp_solve *)f)(layout, transr, uplo, n, k, a, b, ldb);
    case TRTRS: return ((trtrs *)f)(layout, uplo, j->trans, j->diag, n, k, a, lda, b, ldb);
    default: return ((trtri *)f)(layout, uplo, j->diag, n, a, lda);
    }
}

/* Every argument is a pointer, and spare ones at the end do no harm. */
int run_drop_in_fortran(job *j) {
    typedef void any(void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                     void *, void *);
    int n = (int)j->a.n, kd = (int)j->a.kd, k = (int)j->b.cols, lda = (int)j->a.ld, ldb = (int)j->b.ld,
        ldx = (int)j->x.ld;
    void *const named[] = {
        ['f'] = &j->a.transr, ['u'] = &j->a.uplo, ['t'] = &j->trans, ['g'] = &j->diag,  ['n'] = &n,
        ['d'] = &kd,          ['k'] = &k,         ['a'] = j->a.data, ['A'] = &lda,      ['b'] = j->b.data,
        ['B'] = &ldb,         ['x'] = j->x.data,  ['X'] = &ldx,      ['p'] = j->pivots, ['r'] = &j->rank,
        ['s'] = &j->setting,  ['c'] = &j->rcond,  ['w'] = work[0],   ['W'] = work[1]};
    void *v[14] = {NULL};
    int count = 0, info = 99;
    for (const char *letter = descriptions[j->routine].arguments; *letter; letter++) v[count++] = named[(int)*letter];
    v[count] = &info;
    ((any *)drop_in[j->routine].fortran)(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11],
                                         v[12], v[13]);
    return info < 0 ? info - 1 : info;
}

bool spoil_argument(job *j, char argument) {
    const bool by_rows = j->b.layout == TCHOL_ROW_MAJOR;
    const int64_t n = j->b.rows;
    switch (argument) {
    case 'l': j->a.layout = 7; return true;
    case 'f': j->a.transr = IS_COMPLEX ? 'T' : 'C'; return true;
    case 'u': j->a.uplo = '/'; return true;
    case 't': j->trans = '/'; return true;
    case 'g': j->diag = '/'; return true;
    case 'n': j->a.n = -1; return true;
    case 'd': j->a.kd = -1; return true;
    case 'k': j->b.cols = -1; return true;
    case 'A': j->a.ld = j->a.storage == BAND && !by_rows ? j->a.kd : n - 1; return true;
    case 'B': j->b.ld = (by_rows ? j->b.cols : n) - 1; return true;
    case 'X': j->x.ld = (by_rows ? j->b.cols : n) - 1; return true;
    case 's': j->setting = -1; return j->routine == POCON;
    default: return false;
    }
}
