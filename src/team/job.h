/* One team_run, and the two sources of threads for it. */
#pragma once

#include "team/mode.h"
#include "team/team.h"

typedef struct {
    team_work *work;
    void *context;
    int size;
    float_mode mode; /* the caller's */
} team_job;

/* Takes turns until that member has finished. */
void job_serve(const team_job *job, int member);

/* Takes on the caller's rounding and flushing. Its traps stay off, as their handlers expect the caller's thread. */
INLINE void job_adopt_mode(const team_job *job) { set_float_mode_without_traps(&job->mode); }

/* Each runs the job, and returns how many members it had. openmp_run returns 0 if it cannot. */
int pool_run(const team_job *job);
int openmp_run(const team_job *job);

/* The pool's threads that are alive. */
int pool_threads(void);

/* OpenMP's count for a team that starts here, or 0 if the program has not chosen OpenMP. */
int openmp_threads(void);
/* Adds the cores of the places that OpenMP binds a borrowed team to. */
void openmp_add_cores(core_set *cores);
