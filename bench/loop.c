/* Runs each program with and without the preload, in turns. */
#include "loop.h"

#include "machine.h"
#include "report.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The processes of a program, with the preload or without. */
typedef struct {
    worker *workers;
    int count;
    int status;
    double turns[MAX_ROUNDS]; /* seconds a pass */
} side;

static const char *variables_of(loop_program program) {
    if (program == LOOP_OPENMP) return ",OMP_PROC_BIND";
    if (program == LOOP_BOUND) return ",OMP_PROC_BIND=true";
    return program == LOOP_EACH_CORE ? ",OPENBLAS_NUM_THREADS=1,MKL_NUM_THREADS=1" : "";
}

static bool has_own_openmp(loop_program program) { return program == LOOP_OPENMP || program == LOOP_BOUND; }

static int core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static int path_length(const char *library) { return (int)strcspn(library, ","); }

/* `preload` is "" for none. The order of the libraries is that of `cc -fopenmp program.c -lblas`. */
static void start_side(side *d, loop_program program, const char *blas, const char *preload) {
    char *launch;
    const char *lapack = *preload ? preload : blas;
    if (asprintf(&launch, "%.*s%s%s%s,LD_PRELOAD=%.*s:%.*s%s", path_length(lapack), lapack, variables_of(program),
                 blas + path_length(blas), preload + path_length(preload), path_length(preload), preload,
                 path_length(blas), blas, has_own_openmp(program) ? ":libgomp.so.1" : "") < 0)
        fail_for_memory("starting a process");
    d->count = program == LOOP_EACH_CORE ? core_count() : 1;
    d->workers = resize(NULL, d->count * (int64_t)sizeof *d->workers);
    d->status = TIMED;
    for (int i = 0; i < d->count; i++) d->workers[i] = worker_start_loop(launch);
    free(launch);
}

static void stop_side(side *d) {
    for (int i = 0; i < d->count; i++) worker_stop(&d->workers[i]);
    free(d->workers);
}

/* All its processes run at once. A failure sticks. */
static void take_turn(side *d, const request *r, int round) {
    d->turns[round] = 0;
    for (int i = 0; i < d->count; i++) worker_ask(&d->workers[i], r);
    for (int i = 0; i < d->count; i++) {
        const measurement m = worker_answer(&d->workers[i]);
        if (m.status != TIMED) d->status = (int)m.status;
        d->turns[round] += m.seconds / d->count;
    }
}

static void put_row(const char *program, const char *blas, int64_t n, side sides[2], int rounds) {
    const double times[] = {median(sides[0].turns, rounds), median(sides[1].turns, rounds)};
    printf("%-10s %-16s %6" PRId64, program, blas, n);
    for (int i = 0; i < 2; i++) {
        if (sides[i].status == TIMED)
            printf(" %10.3f", times[i] * 1e3);
        else
            printf(" %10s", status_names[sides[i].status]);
    }
    if (sides[0].status == TIMED && sides[1].status == TIMED) printf(" %6.2f", times[0] / times[1]);
    printf("   %s; %s\n", sides[0].workers[0].greeting.kernel, sides[1].workers[0].greeting.kernel);
    fflush(stdout);
}

/* False if either side failed. */
static bool compare(const settings *s, loop_program program, const contender *blas) {
    static side sides[2];
    start_side(&sides[0], program, blas->library, "");
    start_side(&sides[1], program, blas->library, s->contenders[0].library);
    const pid_t neighbour = program == LOOP_BUSY ? start_busy_neighbour() : 0;
    for (int i = 0; i < s->sizes.count; i++) {
        const request r = {.problem = {.n = s->sizes.item[i], .source = has_own_openmp(program) ? COVARIANCE : RANDOM},
                           .budget = s->budget};
        for (int turn = 0; turn < 2 * s->rounds; turn++) take_turn(&sides[turn % 2], &r, turn / 2);
        put_row(loop_program_names[program], blas->name, r.problem.n, sides, s->rounds);
    }
    if (neighbour) stop_busy_neighbour(neighbour);
    stop_side(&sides[0]);
    stop_side(&sides[1]);
    return sides[0].status == TIMED && sides[1].status == TIMED;
}

int loop_compare(const settings *s) {
    for (int i = 0; i < s->sizes.count; i++)
        if (2 * s->sizes.item[i] * s->sizes.item[i] * (int64_t)sizeof(double) > memory_bytes() / (2 * core_count()))
            fail("order %" PRId64 " is too large for this machine's memory", s->sizes.item[i]);
    printf("CPU: %s; %d cores\n\nMilliseconds a pass, without the preload and with it.\n", cpu_name(), core_count());
    printf("%-10s %-16s %6s %10s %10s %6s   kernels\n", "program", "BLAS", "n", "without", "with", "gain");
    fflush(stdout);
    bool right = true;
    for (int i = 0; i < s->programs.count; i++) {
        const loop_program program = (loop_program)s->programs.item[i];
        const int peers = program == LOOP_BLAS ? s->contender_count - 1 : 1;
        for (int peer = 1; peer <= peers; peer++) right &= compare(s, program, &s->contenders[peer]);
    }
    return !right;
}
