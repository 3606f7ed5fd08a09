/* tchol-bench's command line. */
#pragma once

#include "problem.h"

enum { MAX_LIST = 4096, MAX_CONTENDERS = 12, MAX_ROUNDS = 1000 };

typedef struct {
    int count;
    int64_t item[MAX_LIST];
} list;

typedef struct {
    char name[64];
    const char *library;
} contender;

enum { FORM_UPPER = 1, FORM_ROW_MAJOR = 2 }; /* bits of a form's index */
extern const char *const form_names[];

typedef enum { LOOP_BLAS, LOOP_OPENMP, LOOP_BOUND, LOOP_EACH_CORE, LOOP_BUSY } loop_program;
extern const char *const loop_program_names[];

typedef struct {
    list routines, precisions, forms, sizes, kds, threads, programs;
    contender contenders[MAX_CONTENDERS]; /* the first is the one under test */
    int contender_count;
    int64_t k;   /* 0: n; -1: the routine's default */
    int64_t pad; /* lda - n */
    int rounds;
    double budget;
    bool transposed, cold, pinned, demo, all_threads, first_call, loop, model;
    source source;
    int64_t sweep, seed, busy;
    const char *matrix, *csv;
} settings;

/* The path of a file in this program's folder, which lasts until the next call. */
const char *beside_program(const char *name);

/* In double, with the first --kd. */
problem chosen_problem(const settings *s, int64_t routine, int64_t form, int64_t n);

void read_settings(settings *s, int argc, char **argv);
