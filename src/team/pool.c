/* tchol's own threads, shared by all callers.
 *
 * A caller offers its job to idle workers, one by one, and at its end takes the offers back. A worker is INSIDE only
 * for the length of a turn, so one that has lost its core between turns, or never woke, delays no one. */
#include "team/job.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>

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
    int caller;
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
    pthread_cond_t alarm; /* macOS has no semaphore with a time limit */
    pthread_mutex_t alarm_lock;
    bool has_alarm;
} worker;

static worker workers[TCHOL_MAX_THREADS];
static _Atomic int workers_used, callers;

static bool change_state(worker *w, worker_state from, worker_state to) {
    return w->state == from && atomic_compare_exchange_strong(&w->state, &from, to);
}

static bool wake(worker *w) {
    if (!w->asleep || !atomic_exchange(&w->asleep, false)) return false;
    pthread_mutex_lock(&w->alarm_lock); /* now it waits, or has yet to look at `asleep` */
    pthread_mutex_unlock(&w->alarm_lock);
    pthread_cond_signal(&w->alarm);
    return true;
}

static void wake_some(void) {
    int woken = 0;
    for (worker *w = workers; w < workers + workers_used && woken < WAKES; w++)
        if (w->state == OFFERED) woken += wake(w);
}

/* Returns false if the time ran out. */
static bool wait_for_alarm(worker *w) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LIFETIME_SECONDS;
    int error = 0;
    pthread_mutex_lock(&w->alarm_lock);
    while (w->asleep && !error) error = pthread_cond_timedwait(&w->alarm, &w->alarm_lock, &deadline);
    pthread_mutex_unlock(&w->alarm_lock);
    return error != ETIMEDOUT;
}

/* Returns false if the worker has expired. */
static bool sleep_until_needed(worker *w) {
    w->asleep = true;
    const bool needed = w->state == OFFERED || w->state == LEAVING;
    const bool timed_out = !needed && !wait_for_alarm(w);
    w->asleep = false;
    wake_some();
    return !timed_out || !change_state(w, IDLE, EXPIRED);
}

/* What a worker remembers between turns. */
typedef struct {
    uint64_t started; /* the last offer that it took */
    int caller;       /* that it has settled beside since it woke */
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
    const bool must_settle = is_new && (o.caller != p->caller || system_core() == o.core);
    const turn outcome = must_settle ? TURN_WORKED : o.job->work(o.job->context, w->member);
    atomic_store_explicit(&w->state, outcome == TURN_FINISHED ? FINISHED : OFFERED, memory_order_release);

    if (must_settle) system_settle_beside(o.caller, o.core);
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
    system_name_thread("tchol");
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

static NOINLINE bool start(worker *w) {
    if (!w->has_alarm)
        w->has_alarm = pthread_mutex_init(&w->alarm_lock, NULL) == 0 && pthread_cond_init(&w->alarm, NULL) == 0;
    const int64_t stack = round_up(STACK_BYTES + (int64_t)system_stack_overhead(), 64 << 10);
    return w->has_alarm && system_start_thread(&w->thread, (size_t)stack, live, w);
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
AT_UNLOAD void team_release(void) {
    for (worker *w = workers; w < workers + workers_used; w++) stop_if_idle(w);
}

static void forget_workers(void) {
    memset(workers, 0, (size_t)workers_used * sizeof *workers);
    workers_used = callers = 0;
}

static void watch_forks(void) { system_at_fork(team_release, NULL, forget_workers); }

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
    core_set cores;
    system_affinity(&cores);
    return (int)max(max(size, min(core_count(&cores), system_quota())) - calling, 0);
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

int pool_threads(void) {
    int count = 0;
    for (const worker *w = workers; w < workers + workers_used; w++) count += w->state != ABSENT && w->state != EXPIRED;
    return count;
}

int pool_run(const team_job *job) {
    const offer o = {job, system_thread(), system_core()};
    const int allowed = workers_allowed(job->size, ++callers);
    const int members = recruit(&o, allowed);
    job_serve(job, 0);
    for (worker *w = workers; w < workers + allowed; w++)
        if (w->offer_of == job) dismiss(w);
    callers--;
    return members;
}
