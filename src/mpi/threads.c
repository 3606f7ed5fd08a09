#include "mpi/threads.h"

#include "team/team.h"

#include <stdlib.h>
#include <unistd.h>

/* The job's ranks on this node, which only its launcher knows without the help of them all; or 0. */
static int64_t ranks_launched_here(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                            "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                            "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value) return strtol(value, NULL, 10);
    }
    return 0;
}

/* Each core is shared out among the ranks that may run on it. */
static bool share_cores(MPI_Comm comm, int *ranks, double *share) {
    core_set mine;
    team_cores(&mine);
    unsigned short users[MOST_CORES];
    for (int core = 0; core < MOST_CORES; core++) users[core] = has_core(&mine, core);
    MPI_Comm node;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node) != MPI_SUCCESS) return false;
    const bool counted =
        MPI_Comm_size(node, ranks) == MPI_SUCCESS &&
        MPI_Allreduce(MPI_IN_PLACE, users, MOST_CORES, MPI_UNSIGNED_SHORT, MPI_SUM, node) == MPI_SUCCESS;
    MPI_Comm_free(&node);
    for (int core = 0; core < MOST_CORES && counted; core++)
        if (has_core(&mine, core)) *share += 1.0 / users[core];
    return counted;
}

int threads_for_rank(MPI_Comm comm, const options *o) {
    int level, ranks;
    double share = 1e-6; /* thirds must add up to a whole */
    if (MPI_Query_thread(&level) != MPI_SUCCESS || !share_cores(comm, &ranks, &share)) return 0;
    if (level == MPI_THREAD_SINGLE) return 1;
    const int ceiling = team_limit(o);
    if (o->threads || o->omp_num_threads) return ceiling;
    /* Ranks outside this communicator, such as another subgrid's, need their cores too. */
    const int64_t node_cores = min(sysconf(_SC_NPROCESSORS_ONLN), system_quota());
    return (int)clamp(min((int64_t)share, node_cores / max(ranks, ranks_launched_here())), 1, ceiling);
}
