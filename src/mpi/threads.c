#include "mpi/threads.h"

#include "api/options.h"

#include <sched.h>
#include <stdlib.h>

/* Ranks that are not bound to cores of their own each see all of them, and must share them out. */
int threads_for_rank(MPI_Comm comm) {
    cpu_set_t mine, all;
    if (sched_getaffinity(0, sizeof mine, &mine) != 0) CPU_ZERO(&mine);
    MPI_Comm node;
    int ranks;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &ranks);
    MPI_Allreduce(&mine, &all, sizeof all, MPI_BYTE, MPI_BOR, node);
    MPI_Comm_free(&node);
    const int ceiling = tchol_get_num_threads();
    const bool chosen = private_options()->threads || getenv("OMP_NUM_THREADS");
    return chosen ? ceiling : (int)clamp(CPU_COUNT(&all) / ranks, 1, ceiling);
}
