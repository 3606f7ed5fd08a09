/* Runs a job, and turns its result into an exception. */
#pragma once

#include "python/job.h"
#include "python/operand.h"

/* `name` is that of the job's a. False if it has raised an exception. */
bool run(job *j, precision p, const char *name);
