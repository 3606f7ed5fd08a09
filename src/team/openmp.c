/* Borrowing the team of a program that has chosen OpenMP. Its threads spin between regions, and may be bound to all
 * the cores, so a second set would only fight them. GNU's, LLVM's and Intel's runtimes all export GOMP_parallel.
 *
 * Many programs link libgomp and have no team (Octave, R), or one of another size (CHOLMOD). There a region would
 * make or end threads, wait for each at its barriers, and leave them spinning against those of the BLAS. So libgomp's
 * team is borrowed on trial, and where it is not there as tchol asks for it, the pool takes over. */
#include "team/job.h"

#include <pthread.h>
#include <stdatomic.h>

/* Weak references find a runtime that the program links, even statically. They do not load one. */
WEAK void GOMP_parallel(void (*body)(void *), void *argument, unsigned threads, unsigned flags);
WEAK int omp_get_max_threads(void), omp_get_num_threads(void), omp_get_thread_num(void), omp_get_level(void),
    omp_get_active_level(void), omp_get_max_active_levels(void), omp_get_proc_bind(void), omp_get_num_places(void),
    omp_get_place_num_procs(int place), omp_pause_resource_all(int kind);
WEAK void omp_get_place_proc_ids(int place, int *cores);

typedef struct {
    __typeof__(GOMP_parallel) *parallel;
    int (*max_threads)(void), (*num_threads)(void), (*thread_num)(void);
    int (*level)(void), (*active_level)(void), (*max_active_levels)(void);
    int (*proc_bind)(void), (*num_places)(void), (*place_num_procs)(int), (*pause)(int);
    void (*place_proc_ids)(int, int *);
    bool is_gnu;
} runtime;

static runtime omp;
static _Atomic enum { NOT_FOUND, BEING_STORED, FOUND } search;
static _Atomic bool forked; /* libgomp's workers are gone in a child, and it would wait for them */

/* Each thread of the program has a team of its own. */
static THREAD_LOCAL struct {
    int largest;       /* that is known to be possible */
    bool started_here; /* by tchol, not by the program */
    int trials_passed; /* regions in a row that found the team as they left it */
    int failed_with;   /* the program's threads before the last one that did not, or 0 */
} borrowed;

/* Without tchol there would be no team, and the child could start one. The program's own team is left alone, since
 * pausing it loses its threadprivate data. */
static void end_own_team(void) {
    enum { PAUSE_SOFT = 1 };
    if (!omp.is_gnu || !borrowed.started_here || omp.pause(PAUSE_SOFT) != 0) return;
    borrowed.started_here = false;
    borrowed.largest = 0;
}

static void in_child(void) { forked = true; }

typedef struct {
    int wanted;
    int newest;
} trial;

static void *extend_trial(void *argument) {
    trial *t = argument;
    pthread_t next;
    t->newest = system_thread();
    if (--t->wanted > 0 && pthread_create(&next, NULL, extend_trial, t) == 0) pthread_join(next, NULL);
    return NULL;
}

/* A runtime ends the program if it cannot make a thread, so tchol first makes that many itself, all alive at once.
 * Returns the id of the last, or 0 if there was no room. */
static int try_threads(int count) {
    trial t = {.wanted = count + 1};
    extend_trial(&t);
    return t.wanted > 0 ? 0 : t.newest;
}

static void *find(void *linked, const char *name, bool *complete) {
    void *function = linked || !*complete ? linked : system_symbol(NULL, name);
    if (!function) *complete = false;
    return function;
}

/* A runtime that some other module loaded privately is out of sight, and stays unstarted. Returns false if
 * the search is worth repeating. */
static NOINLINE bool look_for_runtime(void) {
#define FIND(function) find(IF_LINKED(function), #function, &complete)
    bool complete = true;
    runtime found = {.parallel = FIND(GOMP_parallel)};
    found.max_threads = FIND(omp_get_max_threads);
    found.num_threads = FIND(omp_get_num_threads);
    found.thread_num = FIND(omp_get_thread_num);
    found.level = FIND(omp_get_level);
    found.active_level = FIND(omp_get_active_level);
    found.max_active_levels = FIND(omp_get_max_active_levels);
    found.proc_bind = FIND(omp_get_proc_bind);
    found.num_places = FIND(omp_get_num_places);
    found.place_num_procs = FIND(omp_get_place_num_procs);
    found.place_proc_ids = FIND(omp_get_place_proc_ids);
    found.pause = FIND(omp_pause_resource_all);
    found.is_gnu = complete && !system_share_a_library(found.parallel, system_symbol(NULL, "__kmpc_fork_call"));
    if (complete && !found.is_gnu && !try_threads(1)) return false; /* those start up at the first question */
    __typeof__(+search) expected = NOT_FOUND;
    if (!complete || !atomic_compare_exchange_strong(&search, &expected, BEING_STORED)) return true;
    omp = found;
    system_at_fork(end_own_team, NULL, in_child);
    forked = system_was_forked();
    search = FOUND;
    return true;
}

static bool has_runtime(void) {
    static _Atomic uint64_t searched;
    if (search == FOUND) return true;
    const uint64_t libraries = system_libraries();
    if (libraries == searched) return false;
    if (look_for_runtime()) searched = libraries;
    return search == FOUND;
}

static bool may_nest(void) { return omp.active_level() < omp.max_active_levels(); }

/* A nested team is made anew for each region, so there the pool is quicker. */
static bool can_borrow(void) { return has_runtime() && !forked && omp.level() == 0; }

int openmp_threads(void) {
    if (!has_runtime()) return 0;
    return may_nest() ? omp.max_threads() : 1;
}

void openmp_add_cores(core_set *cores) {
    if (!can_borrow() || !omp.proc_bind()) return;
    for (int place = 0; place < omp.num_places(); place++) {
        int ids[MOST_CORES];
        const int count = omp.place_num_procs(place);
        if (count > MOST_CORES) continue;
        omp.place_proc_ids(place, ids);
        for (int i = 0; i < count; i++) add_core(cores, ids[i]);
    }
}

typedef struct {
    const team_job *job;
    int members;
    int first_worker, last_worker;
} region;

static void run_member(void *argument) {
    region *r = argument;
    const int member = omp.thread_num();
    if (member > 0 && member == omp.num_threads() - 1) r->last_worker = system_thread();
    if (member == 0) {
        r->members = (int)min(omp.num_threads(), r->job->size);
        job_serve(r->job, 0);
    } else if (member < r->job->size) {
        if (member == 1) r->first_worker = system_thread();
        float_mode own;
        get_float_mode(&own);
        job_adopt_mode(r->job);
        job_serve(r->job, member);
        set_float_mode(&own);
    }
}

static int program_threads(void) { return (int)max(system_thread_count() - pool_threads(), 0); }

/* A bound team is always borrowed, as the pool would share the caller's one core. */
static bool is_on_trial(void) {
    enum { TRIALS = 4 }; /* the threads that a region ends may outlast it, so one alone can pass by chance */
    return omp.is_gnu && borrowed.trials_passed < TRIALS && !omp.proc_bind();
}

/* Whether that thread was made just after `newest`, among `count` others. If in doubt, it was not. */
static bool follows(int thread, int newest, int count) {
    enum { STRANGERS = 64 }; /* that other processes may make meanwhile */
    return newest && thread > newest && thread - newest <= count + STRANGERS;
}

static void judge_trial(const region *r, int size, int newest, int threads_before) {
    const int added = program_threads() - threads_before;
    if (added == 0 || (added > 0 && !follows(r->last_worker, newest, size))) {
        borrowed.trials_passed++;
        return;
    }
    if (added > 0 && follows(r->first_worker, newest, size)) {
        enum { MOST_PAUSES = 1000 }; /* for its threads to go, or the next call would count them as the program's */
        end_own_team();
        for (int pauses = 0; pauses < MOST_PAUSES && program_threads() > threads_before;) team_wait(&pauses);
    }
    borrowed.trials_passed = borrowed.largest = 0;
    borrowed.failed_with = threads_before;
}

int openmp_run(const team_job *job) {
    if (has_runtime() && !may_nest()) {
        job_serve(job, 0);
        return 1;
    }
    if (!can_borrow()) return 0;
    const int threads = is_on_trial() ? program_threads() : 0;
    if (threads && threads == borrowed.failed_with) return 0; /* another count may mean that it has a team now */
    /* libgomp ends the threads that a smaller region leaves out. So all of them come, and the rest leave at once. */
    const int size = omp.is_gnu ? (int)max(job->size, omp.max_threads()) : job->size;

    int newest = 0;
    if (size > borrowed.largest) {
        newest = try_threads(size);
        if (!newest) return 0;
        borrowed.largest = size;
    }
    region r = {.job = job};
    omp.parallel(run_member, &r, (unsigned)size, 0);

    /* Thread ids count up, and wrap at 32,768 or later. */
    const bool existed = r.first_worker < newest && newest - r.first_worker < 16384;
    if (newest && !existed) borrowed.started_here = true;
    if (threads) judge_trial(&r, size, newest, threads);
    return r.members;
}
