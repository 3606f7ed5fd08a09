/* The linker puts these between the library and two of its own functions. */
#include "harness.h"

#include "grid/grid.h"

#include <sched.h>
#include <stdatomic.h>

bool tasks_are_delayed, pairs_on_any_cpu;
int largest_team, most_parts_seen, most_steps_seen;

int64_t real_grid_run(call *c, const grid_job *job, char *memory) __asm__("__real_tchol_private_grid_run");
int64_t watched_grid_run(call *c, const grid_job *job, char *memory) __asm__("__wrap_tchol_private_grid_run");
bool real_adds_freely(tchol_kernels set) __asm__("__real_tchol_private_kernel_set_adds_freely");
bool adds_freely(tchol_kernels set) __asm__("__wrap_tchol_private_kernel_set_adds_freely");

bool adds_freely(tchol_kernels set) {
    return pairs_on_any_cpu ? set == TCHOL_KERNELS_AVX512 || set == TCHOL_KERNELS_AVX2 : real_adds_freely(set);
}

typedef struct {
    const grid_job *job;
    uint64_t seed;
    _Atomic bool has_visits;
} delayed;

static void delay(uint64_t chance) {
    if (chance % 64 == 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(chance >> 8) % 300000}, NULL);
    else if (chance % 4 == 0)
        sched_yield();
}

static int64_t act_late(void *context, const pe_task *t, int member) {
    delayed *d = context;
    uint64_t chance =
        (d->seed + t->operation + ((uint64_t)t->i << 8) + ((uint64_t)t->j << 24) + ((uint64_t)t->k << 40)) *
        0x9e3779b97f4a7c15U;
    chance ^= chance >> 32;
    if (t->steps > 1) atomic_store_explicit(&d->has_visits, true, memory_order_relaxed);
    delay(chance & 0xffffffff);
    const int64_t result = d->job->act(d->job->context, t, member);
    delay(chance >> 32);
    return result;
}

static bool exchange(void *context, const pe_task *t, bool begins) {
    const grid_job *job = ((delayed *)context)->job;
    return job->exchange(job->context, t, begins);
}

int64_t watched_grid_run(call *c, const grid_job *job, char *memory) {
    if (!tasks_are_delayed) return real_grid_run(c, job, memory);
    static uint64_t runs; /* not uniform(), whose numbers MPI ranks must draw alike */
    delayed d = {job, ++runs << 52, false};
    grid_job late = *job;
    late.context = &d;
    late.act = act_late;
    late.exchange = job->exchange ? exchange : NULL;
    const int64_t result = real_grid_run(c, &late, memory);
    largest_team = (int)max(largest_team, c->threads);
    most_parts_seen = (int)max(most_parts_seen, job->pattern->parts);
    most_steps_seen = (int)max(most_steps_seen, 1 + d.has_visits);
    return result;
}
