/* One call of any routine, with seeded arguments, so that a test states a promise once for all of them. */
#pragma once

#include "stored.h"

/* LAPACK has those before PARTIAL. */
typedef enum {
    POTRF,
    POTRS,
    POSV,
    POTRI,
    PSTRF,
    POCON,
    MIXED,
    PBTRF,
    PBTRS,
    PBSV,
    PPTRF,
    PPTRS,
    PPSV,
    PPTRI,
    PFTRF,
    PFTRS,
    PFTRI,
    TRTRS,
    TRTRI,
    PARTIAL,
    SIGNED,
    SIGNED_SOLVE,
    GRAM,
    INSERT,
    ROUTINES
} routine;

enum { MOST_PIVOTS = 300, HAS_MIXED = IS_DOUBLE };

typedef struct {
    const char *name;
    storage storage;
    bool takes_factor; /* or any triangular matrix */
    bool writes_a, writes_b;
    /* The arguments in LAPACK's order: f transr, u uplo, t trans, g diag, n, d kd, k nrhs, a, A lda, b, B ldb, x, X
     * ldx, p piv, r rank or iter, s tol or anorm, c rcond, w and W work, P the job's p. */
    const char *arguments;
} description;

typedef struct {
    routine routine;
    stored a;     /* for insert, its order is the new one */
    matrix b, x;  /* b is also the X of gram and insert; x is the mixed solver's */
    matrix given; /* the definite, quasi-definite or triangular matrix that the result answers to */
    char trans, diag;
    int64_t p; /* partial's k, signed's p, or insert's first */
    int pivots[MOST_PIVOTS], rank;
    real setting, rcond; /* tol or anorm, and pocon's result */
} job;

#define descriptions TYPED(descriptions)
#define new_job TYPED(new_job)
#define random_job TYPED(random_job)
#define copy_job TYPED(copy_job)
#define free_job TYPED(free_job)
#define run_job TYPED(run_job)
#define job_text TYPED(job_text)
#define same_operands TYPED(same_operands)
#define assert_job_done TYPED(assert_job_done)
#define assert_jobs_agree TYPED(assert_jobs_agree)

extern const description descriptions[ROUTINES];

/* It draws p, and the letters that the form leaves open. */
job new_job(routine r, form f, int n, int kd, int k);
/* It draws the form, kd and k too. */
job random_job(routine r, int n);
job copy_job(const job *j);
void free_job(const job *j);
/* By tchol's own name. */
int run_job(job *j);
/* For messages. It lasts until the next call. */
const char *job_text(const job *j);
bool same_operands(const job *x, const job *y);

/* The result is right to rounding, and nothing else was written. For the routines from PBTRF on. */
void assert_job_done(const job *before, const job *after);
/* Two runs of one job gave the same values, to rounding. */
void assert_jobs_agree(const job *x, const job *y);

INLINE bool is_triangular(routine r) { return r == TRTRS || r == TRTRI; }
INLINE bool has_unit_diagonal(const job *j) { return is_triangular(j->routine) && (j->diag == 'U' || j->diag == 'u'); }
INLINE number hermitian_entry(const matrix *a, int64_t i, int64_t j) {
    return i < j ? conj(get(a, j, i)) : get(a, i, j);
}
