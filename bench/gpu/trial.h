/* One call of one contender, with its result checked. */
#pragma once

#include "matrix.h"
#include "tchol.h"

/* Its integers serve as 32-bit ones too, on a little-endian machine. */
typedef void lapack_potrf(const char *uplo, const int64_t *n, void *a, const int64_t *lda, int64_t *info,
                          size_t length);

typedef struct {
    const char *name;
    tchol_device device;
    tchol_schedule schedule;
    int64_t block, memory;     /* 0: from the environment */
    lapack_potrf *peer;        /* NULL for tchol */
    const char *cusolver_mode; /* NULL for others */
    const double *own_seconds;
} contender;

/* cpu, auto, cuda, a schedule but auto, cusolver, cusolver-triangle, cusolver-device, or a LAPACK's path or soname. */
contender contender_named(const char *name);

typedef struct {
    double seconds;
    const char *fault; /* NULL if the result is right and came from where it was meant to */
    char line[512];    /* tchol's verbose one, if that was asked for */
} trial;

trial try_once(const contender *c, const precision *p, const matrix *a, bool verbose);

/* For a matrix. Neither can fail. */
void *allocate(int64_t bytes, bool pinned);
void release(void *memory, bool pinned);

/* The two modes. Each returns its number of faults. */
int check_everything(int64_t n);
int compare(const precision *p, int64_t n, bool pinned, char **names, int count);
