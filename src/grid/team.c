#include "grid/team.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

typedef struct {
    void (*member)(void *context, int id);
    void *context;
    fenv_t mode;
    int first_id, size;
} team;

static bool forked;

static void note_fork(void) { forked = true; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

int team_default_size(void) { return omp_get_max_threads(); }

static void *run_region(void *argument) {
    team *t = argument;
#pragma omp parallel num_threads(t->size)
    {
        const int id = omp_get_thread_num();
        if (id == 0) {
            t->size = omp_get_num_threads();
            t->member(t->context, t->first_id);
        } else {
            fenv_t own;
            fegetenv(&own);
            fesetenv(&t->mode);
            t->member(t->context, t->first_id + id);
            fesetenv(&own);
        }
    }
    return NULL;
}

/* In a forked child, libgomp would wait for the forking thread's old workers, which are gone. A new
 * thread has none (and inherits the floating-point mode), so it hosts the rest of the team. */
static int run_after_fork(team *t) {
    pthread_t host;
    t->first_id = 1;
    t->size--;
    const bool hosted = !omp_in_parallel() && pthread_create(&host, NULL, run_region, t) == 0;
    t->member(t->context, 0);
    if (!hosted) return 1;
    pthread_join(host, NULL);
    return 1 + t->size;
}

int team_run(int size, void (*member)(void *context, int id), void *context) {
    if (size <= 1) {
        member(context, 0);
        return 1;
    }
    team t = {.member = member, .context = context, .size = size};
    fegetenv(&t.mode);
    if (forked) return run_after_fork(&t);
    run_region(&t);
    return t.size;
}

typedef struct {
    void (*task)(void *context, int64_t index, int member);
    void *context;
    int64_t count;
    _Atomic int64_t next;
} loop;

static void take_tasks(void *context, int id) {
    loop *l = context;
    for (int64_t index; (index = l->next++) < l->count;) l->task(l->context, index, id);
}

/* These loops are short and many, and at the end of each, threads beyond the cores would wait for a turn. */
int team_for(int size, int64_t count, void (*task)(void *context, int64_t index, int member), void *context) {
    if (size > 1 && count > 1)
        return team_run((int)min(size, max(omp_get_num_procs(), 2)), take_tasks, &(loop){task, context, count, 0});
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
    return 1;
}

void team_wait(int *turns) {
    /* Some 10 us of spinning, then some 2 ms of yielding. Sleeping sooner costs a third in a virtual machine. */
    enum { SPINS = 512, YIELDS = 4096 };
    if (*turns >= SPINS + YIELDS) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    } else if ((*turns)++ >= SPINS) {
        sched_yield();
    } else {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#endif
    }
}
