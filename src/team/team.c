#include "team/job.h"

#include <pthread.h>
#include <sched.h>

void team_cores(core_set *cores) {
    system_affinity(cores);
    openmp_add_cores(cores);
}

int team_limit(const options *o) {
    if (o->threads) return o->threads;
    int64_t limit = openmp_threads();
    if (limit == 0) limit = o->omp_num_threads ? o->omp_num_threads : TCHOL_MAX_THREADS;
    if (limit > 1 && o->lapack_caller) limit = min(limit, o->lapack_caller->blas_threads(o->lapack_caller));
    if (limit == 1) return 1;
    core_set cores;
    team_cores(&cores);
    return (int)clamp(min(core_count(&cores), system_quota()), 1, limit);
}

void job_serve(const team_job *job, int member) {
    int pauses = 0;
    while (true) {
        const turn outcome = job->work(job->context, member);
        if (outcome == TURN_FINISHED) return;
        if (outcome == TURN_IDLE)
            team_wait(&pauses);
        else
            pauses = 0;
    }
}

int team_run(int size, team_work *work, void *context) {
    team_job job = {.work = work, .context = context, .size = size};
    if (size <= 1) {
        job_serve(&job, 0);
        return 1;
    }
    int cancellation; /* the others work on this thread's stack */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    get_float_mode(&job.mode);
    int members = openmp_run(&job);
    if (members == 0) members = pool_run(&job);
    pthread_setcancelstate(cancellation, NULL);
    return members;
}

typedef struct {
    team_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next;
} loop;

static turn take_tasks(void *context, int member) {
    loop *l = context;
    for (int64_t index = l->next++; index < l->count; index = l->next++) l->task(l->context, index, member);
    return TURN_FINISHED;
}

int team_for(int size, int64_t count, team_task *task, void *context) {
    if (size > 1 && count > 1) return team_run((int)min(size, count), take_tasks, &(loop){task, context, count, 0});
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
    return 1;
}

void team_wait(int *pauses) {
    /* Some 10 us of spinning, then some 2 ms of yielding. Sleeping sooner costs a third in a virtual machine. */
    enum { SPINS = 512, YIELDS = 4096 };
    if (*pauses >= SPINS + YIELDS) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    } else if ((*pauses)++ >= SPINS) {
        sched_yield();
    } else {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
}
