/* How many threads a rank should use. */
#pragma once

#include <mpi.h>

/* Every rank of the communicator must call it. */
int threads_for_rank(MPI_Comm comm);
