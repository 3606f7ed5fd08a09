/* One thing to time: a routine, with its inputs and the check of its result. */
#pragma once

#include "dense.h"
#include "market.h"

typedef enum { RANDOM, COVARIANCE, SMOOTH, BAND, DECAY, IDENTITY, FROM_FILE } source;

/* Plain data, sent to each worker. */
typedef struct {
    int routine; /* an index into `routines` */
    source source;
    char precision, uplo;
    bool row_major;
    int64_t n, ld;
    int64_t k;       /* right-hand sides, rank or batch size */
    int64_t kd;      /* of a band, else 0 */
    bool transposed; /* trans and transr are not 'N' */
} problem;

/* A problem as one library sees it. */
typedef struct {
    problem p;
    const market_matrix *file;
    bool is_tchol, is_eigen;
    bool is_lapacke; /* potrf goes by LAPACKE's name */
    void *library, *function;
    void *syrk, *trsm;    /* where a peer needs several calls */
    int64_t bytes;        /* of the operands, which lie in one block */
    char *pristine;       /* the operands before a call */
    char *fixed;          /* inputs that no call changes */
    int layout, n, ld, k; /* in the types that the calls take */
} instance;

typedef struct {
    double n, k, kd;
} sizes;

typedef struct {
    const char *name;
    double (*flops)(sizes s); /* if real */
    /* Sets `function`, `bytes` and `pristine`. False if the library lacks the routine. */
    bool (*prepare)(instance *t);
    int (*run)(const instance *t, char *operands);
    /* The relative backward error of a call that returned `info`. */
    double (*error)(const instance *t, char *operands, int info);
    storage storage; /* in a BATCH, k counts matrices */
} routine;

extern const routine *const routines[]; /* ends with NULL */
extern const routine potrf_routine, potrs_routine, pbtrf_routine, pptrf_routine, pftrf_routine, partial_routine,
    trtrs_routine;

INLINE storage storage_of(const problem *p) { return routines[p->routine]->storage; }
/* The leading dimension of a band has the same padding as B's. */
INLINE int64_t band_ld(const problem *p) { return p->row_major ? p->ld : p->kd + 1 + p->ld - p->n; }
/* How many the matrix takes, padding included. */
int64_t triangle_scalars(const problem *p);

double problem_flops(const problem *p);

/* Returns a call's result, unless that says that tchol had no workspace. */
int require_memory(int info);

/* For the routines. */

/* tchol_<precision><name>, or a peer's Fortran name for it. A name in "po" becomes that for the problem's storage. */
void *find_function(const instance *t, const char *name);
/* Sets `bytes`, and `pristine` to that many zeros. */
void allocate_operands(instance *t, int64_t bytes);
int64_t triangle_bytes(const instance *t);
/* The n x n matrix at that address, whose lower triangle is the problem's triangle. */
dense triangle_at(const instance *t, char *address);
/* The n x k matrix at that address. */
dense columns_at(const instance *t, char *address);
int64_t columns_bytes(const instance *t);
void fill_columns(const dense *b);
/* Random, or the first columns of the identity. */
void fill_right_side(const instance *t, char *address);
/* Sets `fixed` to A and then its factor, by the library's own potrf. False if that fails. */
bool prepare_factor(instance *t);
INLINE char *fixed_factor(const instance *t) { return t->fixed + triangle_bytes(t); }
/* The address of 1 or -1, as a real or complex number of the problem's precision. */
const void *constant(const instance *t, int sign);
/* Fills a triangle from the problem's source. */
void fill_matrix(const instance *t, const dense *a, uint64_t seed);
/* |x - y| / scale, for n entries. Frees both. */
double relative_gap(wide *x, wide *y, int64_t n, long double scale);
/* |M X - B| / (|M| |X|), where M is a matrix as HERMITIAN or a factor as LOWER. */
double solution_error(const instance *t, char *matrix, shape as, char *solution, char *right_side);
/* |A - L L'| / |A|. */
double factor_error(const dense *a, const dense *l);
