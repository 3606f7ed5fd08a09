/* Steps of a program, or a module, that uses OpenMP. */
#include "guest.h"

#include <omp.h>
#include <stdlib.h>

static int mark;
#pragma omp threadprivate(mark)

/* Runs a full team, and leaves a mark in each thread. */
void step_region(const char *unused) {
    (void)unused;
    int members = 0;
#pragma omp parallel reduction(+ : members)
    {
        mark = 1 + omp_get_thread_num();
        members++;
    }
    require(members == omp_get_max_threads(), "the team had %d of %d threads", members, omp_get_max_threads());
}

/* A team of that size, whatever OpenMP's count is. */
void step_region_of(const char *size) {
#pragma omp parallel num_threads((int)strtol(size, NULL, 10))
    mark = 1 + omp_get_thread_num();
}

void step_marks_remain(const char *unused) {
    (void)unused;
#pragma omp parallel
    require(mark == 1 + omp_get_thread_num(), "thread %d lost its threadprivate data", omp_get_thread_num());
}

void step_factor_in_region(const char *unused) {
#pragma omp parallel
    step_factor(unused);
}

/* The others wait at a barrier meanwhile. */
void step_factor_in_single(const char *unused) {
#pragma omp parallel
#pragma omp single
    step_factor(unused);
}
