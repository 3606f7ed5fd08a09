/* Running a job by LAPACK's and LAPACKE's names. */
#pragma once

#include "job.h"

typedef void function(void);

#define drop_in_lapacke TYPED(drop_in_lapacke)
#define run_lapacke TYPED(run_lapacke)
#define run_drop_in_fortran TYPED(run_drop_in_fortran)
#define spoil_argument TYPED(spoil_argument)

/* The drop-in's LAPACKE_?*_work. */
function *drop_in_lapacke(routine r);
/* By that, or by the real one. */
int run_lapacke(job *j, function *work_routine);
/* For a column-major job. A bad argument is numbered as in LAPACKE, which has the layout first. */
int run_drop_in_fortran(job *j);
/* Gives a bad value to one of a description's arguments, or to l, the layout. False if it has none. */
bool spoil_argument(job *j, char argument);
