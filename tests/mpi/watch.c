#include "watch.h"

#include <pthread.h>

int my_rank, rank_count;
traffic watched;
static pthread_t main_thread;

static void finish(void) { MPI_Finalize(); }

__attribute__((constructor(200))) static void start(void) {
    int level;
    MPI_Init_thread(NULL, NULL, getenv("TCHOL_TEST_SINGLE") ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    main_thread = pthread_self();
    atexit(finish);
}

int MPI_Reduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    return watched.blocking++, PMPI_Reduce(from, to, count, type, op, root, comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return watched.blocking++, PMPI_Bcast(data, count, type, root, comm);
}

bool is_true_everywhere(bool condition) {
    int all = condition;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}

static void note(int requests) {
    watched.pending += requests;
    watched.wrong_thread += !pthread_equal(pthread_self(), main_thread);
}

static void note_arrival(int count, MPI_Datatype type, int source, MPI_Comm comm) {
    int rank;
    MPI_Count bytes;
    MPI_Comm_rank(comm, &rank);
    MPI_Type_size_x(type, &bytes);
    if (rank != source) watched.bytes += count * bytes, watched.messages++;
    note(1);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
    return note(1), PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request) {
    return note_arrival(count, type, from, comm), PMPI_Irecv(data, count, type, from, tag, comm, request);
}

int MPI_Ibcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request *request) {
    return note_arrival(count, type, root, comm), PMPI_Ibcast(data, count, type, root, comm, request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) { return note(-1), PMPI_Wait(request, status); }

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
    const int result = PMPI_Test(request, done, status);
    return note(-*done), result;
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *part) {
    if (watched.splits_fail) return MPI_ERR_INTERN;
    return watched.communicators += color != MPI_UNDEFINED, PMPI_Comm_split(comm, color, key, part);
}

int MPI_Comm_split_type(MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *part) {
    return watched.communicators++, PMPI_Comm_split_type(comm, kind, key, info, part);
}

int MPI_Comm_free(MPI_Comm *comm) { return watched.communicators--, PMPI_Comm_free(comm); }
