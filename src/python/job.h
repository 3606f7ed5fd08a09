/* The work of one call, in terms that need no Python, so that it can run without the GIL. */
#pragma once

#include "python/stack.h"

typedef enum {
    /* From a into l. */
    FACTOR,
    FACTOR_WITH_JITTER,
    FACTOR_BAND,
    INVERT,
    INVERT_FACTORED,
    /* On x, with a factored into l on the way. */
    SOLVE,
    SOLVE_BAND,
    /* On x, with a as the factor. */
    SOLVE_FACTORED,
    SOLVE_FACTORED_BAND,
    SOLVE_TRIANGULAR,
    WHITEN,
    CORRELATE,
    /* From the factor a into value. */
    LOGDET,
    RCOND,
    /* On the factor l. */
    UPDATE,
    DOWNDATE,
    INSERT,
    DELETE
} operation;

/* Results besides the library's. */
enum { A_NOT_FINITE = -2000, X_NOT_FINITE };

/* A stack that is written has its matrices end to end. l may be a. */
typedef struct {
    operation what;
    stack a, l, x;
    char uplo, trans, diag;
    bool check_finite;
    bool keep_other_triangle; /* if l is a */
    int64_t first, k;         /* the rows to insert or delete */
    double norm;              /* of A, from FACTOR_WITH_JITTER and for RCOND */
    double value;             /* the jitter's limit, and then the amount; or the answer */
    int64_t failed;           /* the matrix with a bad pivot: counted over x for SOLVE_TRIANGULAR, and else over a */
} job;

INLINE bool is_banded(operation what) {
    return what == FACTOR_BAND || what == SOLVE_BAND || what == SOLVE_FACTORED_BAND;
}

/* These return what the library does. */
int s_run_job(job *j);
int d_run_job(job *j);
int c_run_job(job *j);
int z_run_job(job *j);
