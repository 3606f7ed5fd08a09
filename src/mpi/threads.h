/* How many threads a rank should use. */
#pragma once

#include "base/call.h"

#include <mpi.h>

/* Every rank of the communicator must call it. Returns 0 if an MPI call failed. */
int threads_for_rank(MPI_Comm comm, const options *o);
