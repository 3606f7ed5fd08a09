/* tchol's own threads, shared by all callers.
 *
 * A caller offers its job to idle workers, one by one, and at its end takes the offers back. A worker is INSIDE only
 * for the length of a turn, so one that has lost its core between turns, or never woke, delays no one. */
#include "team/job.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 << 10,
    AWAKE_NANOSECONDS =
        1000000, /* after a job, yielding its core: the next call often comes at once, and a wake takes 20 us */
    LIFETIME_SECONDS = 10, /* with no job; else a program whose own threads have all ended would never exit */
    WAKES = 2,             /* by each thread that is awake, so that 128 wake in 7 rounds */
};

typedef enum {
    ABSENT,
    IDLE,
    RESERVED, /* by a thread that is about to offer a job, or to join it */
    OFFERED,
    INSIDE,
    FINISHED, /* with the job that is still on offer */
    LEAVING,  /* it has been told to end */
    EXPIRED,  /* it has ended by itself, and is yet to be joined */
} worker_state;

typedef struct {
    const team_job *job;
    pid_t caller;
    int core; /* the caller's */
} offer;

typedef struct {
    alignas(CACHE_LINE) _Atomic worker_state state;
    _Atomic bool asleep;
    const team_job *_Atomic offer_of; /* by which a caller knows its workers */
    offer offer;
    int member;
    uint64_t offers; /* so far */
    pthread_t thread;
    sem_t alarm;
    bool has_alarm;
} worker;

static worker workers[TCHOL_MAX_THREADS];
static _Atomic int workers_used, callers;

static bool change_state(worker *w, worker_state from, worker_state to) {
    return w->state == from && atomic_compare_exchange_strong(&w->state, &from, to);
}

static bool wake(worker *w) {
    if (!w->asleep || !atomic_exchange(&w->asleep, false)) return false;
    sem_post(&w->alarm);
    return true;
}

static void wake_some(void) {
    int woken = 0;
    for (worker *w = workers; w < workers + workers_used && woken < WAKES; w++)
        if (w->state == OFFERED) woken += wake(w);
}

/* Returns false if the worker has expired. */
static bool sleep_until_needed(worker *w) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LIFETIME_SECONDS;
    w->asleep = true;
    const bool needed = w->state == OFFERED || w->state == LEAVING;
    const bool timed_out = !needed && sem_timedwait(&w->alarm, &deadline) != 0 && errno == ETIMEDOUT;
    w->asleep = false;
    wake_some();
    return !timed_out || !change_state(w, IDLE, EXPIRED);
}

/* Takes the caller's affinity. The kernel often wakes a thread on its waker's core, where the two would take turns
 * for milliseconds, so it also moves off that one. */
static void settle_beside(pid_t caller, int core) {
    cpu_set_t theirs, own;
    if (sched_getaffinity(caller, sizeof theirs, &theirs) != 0) return;
    system_affinity(&own);
    if (sched_getcpu() == core && CPU_COUNT(&theirs) > 1) {
        own = theirs;
        CPU_CLR((size_t)core, &own);
        sched_setaffinity(0, sizeof own, &own);
    }
    if (!CPU_EQUAL(&own, &theirs)) sched_setaffinity(0, sizeof theirs, &theirs);
}

/* What a worker remembers between turns. */
typedef struct {
    uint64_t started; /* the last offer that it took */
    pid_t caller;     /* that it has settled beside since it woke */
    int pauses;
} progress;

/* Returns false if there is no job for it. */
static bool take_turn(worker *w, progress *p) {
    if (!change_state(w, OFFERED, INSIDE)) return false;
    const offer o = w->offer;
    const uint64_t number = w->offers;
    const bool is_new = number != p->started;
    if (is_new) job_adopt_mode(o.job);
    p->started = number;
    const bool must_settle = is_new && (o.caller != p->caller || sched_getcpu() == o.core);
    const turn outcome = must_settle ? TURN_WORKED : o.job->work(o.job->context, w->member);
    atomic_store_explicit(&w->state, outcome == TURN_FINISHED ? FINISHED : OFFERED, memory_order_release);

    if (must_settle) settle_beside(o.caller, o.core);
    p->caller = o.caller;
    if (outcome == TURN_IDLE)
        team_wait(&p->pauses);
    else
        p->pauses = 0;
    return true;
}

static void *live(void *argument) {
    worker *w = argument;
    progress p = {0};
    pthread_setname_np(pthread_self(), "tchol");
    int64_t idle_since = 0;
    while (w->state != LEAVING) {
        if (take_turn(w, &p)) {
            idle_since = 0;
        } else if (idle_since == 0) {
            idle_since = nanoseconds();
        } else if (nanoseconds() - idle_since < AWAKE_NANOSECONDS) {
            sched_yield();
        } else if (sleep_until_needed(w)) {
            idle_since = 0;
            p.caller = 0;
        } else {
            break;
        }
    }
    return NULL;
}

static int add_thread_storage(struct dl_phdr_info *library, UNUSED size_t size, void *bytes) {
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)bytes += library->dlpi_phdr[i].p_memsz;
    return 0;
}

/* The program's signals go to its own threads. Those that a thread causes itself cannot be put off. */
static NOINLINE bool start(worker *w) {
    if (!w->has_alarm) w->has_alarm = sem_init(&w->alarm, 0, 0) == 0;
    size_t stack = STACK_BYTES; /* glibc takes the program's thread storage out of it */
    system_each_library(add_thread_storage, &stack);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)round_up((int64_t)stack, 64 << 10));
    sigset_t blocked, own;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &own);
    const bool started = w->has_alarm && pthread_create(&w->thread, &attributes, live, w) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void stop_if_idle(worker *w) {
    if (change_state(w, IDLE, LEAVING))
        wake(w);
    else if (!change_state(w, EXPIRED, RESERVED))
        return;
    pthread_join(w->thread, NULL);
    w->state = ABSENT;
}

/* Also before the code is unloaded, and before a fork, which a program should find as free of threads as it left it. */
__attribute__((destructor)) void team_release(void) {
    for (worker *w = workers; w < workers + workers_used; w++) stop_if_idle(w);
}

static void forget_workers(void) {
    memset(workers, 0, (size_t)workers_used * sizeof *workers);
    workers_used = callers = 0;
}

static void watch_forks(void) { pthread_atfork(team_release, NULL, forget_workers); }

static void use_workers(int count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    int used = workers_used;
    while (used < count && !atomic_compare_exchange_weak(&workers_used, &used, count)) {
    }
}

/* Callers and workers together do not outnumber the cores, unless one caller alone asks for that. */
static int workers_allowed(int size, int calling) {
    if (calling == 1) return size - 1;
    cpu_set_t cores;
    system_affinity(&cores);
    return (int)max(max(size, min(CPU_COUNT(&cores), system_quota())) - calling, 0);
}

static int recruit(const offer *o, int allowed) {
    int members = 1;
    for (worker *w = workers; w < workers + allowed && members < o->job->size; w++) {
        if (w->state == EXPIRED) stop_if_idle(w);
        if (change_state(w, ABSENT, RESERVED)) {
            use_workers((int)(w - workers) + 1);
            if (!start(w)) {
                w->state = ABSENT;
                break;
            }
        } else if (!change_state(w, IDLE, RESERVED)) {
            continue;
        }
        w->offer_of = o->job;
        w->offer = *o;
        w->member = members++;
        w->offers++;
        w->state = OFFERED;
    }
    wake_some();
    return members;
}

static void dismiss(worker *w) {
    w->offer_of = NULL;
    int pauses = 0;
    while (!change_state(w, FINISHED, IDLE) && !change_state(w, OFFERED, IDLE)) team_wait(&pauses);
}

int pool_run(const team_job *job) {
    const offer o = {job, gettid(), sched_getcpu()};
    const int allowed = workers_allowed(job->size, ++callers);
    const int members = recruit(&o, allowed);
    job_serve(job, 0);
    for (worker *w = workers; w < workers + allowed; w++)
        if (w->offer_of == job) dismiss(w);
    callers--;
    return members;
}
