/* One thing to time: a routine, with its inputs and the check of its result. */
#pragma once

#include "dense.h"
#include "market.h"

typedef enum { RANDOM, COVARIANCE, BAND, DECAY, FROM_FILE } source;

/* Plain data, sent to each worker. */
typedef struct {
    int routine; /* an index into `routines` */
    source source;
    char precision, uplo;
    bool row_major;
    int64_t n, ld;
    int64_t k; /* right-hand sides, rank or batch size */
} problem;

/* A problem as one library sees it. */
typedef struct {
    problem p;
    const market_matrix *file;
    bool is_tchol, is_eigen;
    void *library, *function;
    int64_t bytes;        /* of the operands, which lie in one block */
    char *pristine;       /* the operands before a call */
    char *fixed;          /* inputs that no call changes */
    int layout, n, ld, k; /* in the types that the calls take */
} instance;

typedef struct {
    const char *name;
    double (*flops)(double n, double k); /* if real */
    /* Sets `function`, `bytes` and `pristine`. False if the library lacks the routine. */
    bool (*prepare)(instance *t);
    int (*run)(const instance *t, char *operands);
    /* The relative backward error of a call that returned `info`. */
    double (*error)(const instance *t, char *operands, int info);
    bool is_batch; /* k counts matrices */
} routine;

extern const routine *const routines[]; /* ends with NULL */
extern const routine potrf_routine, potrs_routine;

double problem_flops(const problem *p);

/* Returns a call's result, unless that says that tchol had no workspace. */
int require_memory(int info);

/* For the routines. */

/* tchol_<precision><name>, or a peer's Fortran name for it. */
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
/* Sets `fixed` to A and then its factor, by the library's own potrf. False if that fails. */
bool prepare_factor(instance *t);
INLINE char *fixed_factor(const instance *t) { return t->fixed + t->p.n * t->p.ld * scalar_bytes(t->p.precision); }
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
