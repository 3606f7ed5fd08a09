/* Programs that have tchol as a guest. Each argument of one is a step, NAME or NAME=VALUE, and calls
 * step_NAME(VALUE): that of the module in use, or else the program's. run.sh links them in many ways. */
#pragma once

#include <stdbool.h>

enum { ORDER = 600 }; /* enough for threads */
enum { EXIT_SKIPPED = 77 };

typedef void potrf_routine(const char *uplo, const int *n, double *a, const int *lda, int *info);

/* Ends the program with that message, unless it holds. */
void require(bool holds, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A function of the module in use, or else a global one. */
void *find(const char *name);

/* Factors a matrix of that order by dpotrf_, and checks every entry. */
void factor_in(double *a);
void step_factor(const char *unused);

/* To be freed. */
double *new_matrix(void);
