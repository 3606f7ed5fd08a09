#undef _FORTIFY_SOURCE /* it forbids a jump to another stack */
#include "block.h"

#include <setjmp.h>
#include <ucontext.h>

/* swapcontext makes a system call at each switch, and the sanitizers intercept longjmp. Clang's builtins lose
 * registers. */
#if !defined(__clang__)
#define SAVE(place) __builtin_setjmp((void **)(place))
#define RESUME(place) __builtin_longjmp((void **)(place), 1)
#else
#define SAVE _setjmp
#define RESUME(place) _longjmp(place, 1)
#endif

enum { MOST_THREADS = 1024, STACK_BYTES = 16 << 10 };

typedef struct {
    jmp_buf place;
    bool has_stack, has_ended;
} fiber;

uint3 thread_index;
static fiber fibers[MOST_THREADS], *running;
static jmp_buf scheduler;
static action *the_kernel;
static const void *the_arguments;

static NOINLINE void resume(jmp_buf place) { RESUME(place); }

NOINLINE void block_barrier(void) {
    if (!SAVE(running->place)) resume(scheduler);
}

static void serve(void) {
    for (;;) {
        the_kernel(the_arguments);
        running->has_ended = true;
        block_barrier();
    }
}

static NOINLINE void start_running(void) {
    static char stacks[MOST_THREADS][STACK_BYTES];
    static ucontext_t start;
    running->has_stack = true;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = stacks[running - fibers], .ss_size = STACK_BYTES};
    makecontext(&start, serve, 0);
    setcontext(&start);
}

static NOINLINE void run_to_barrier(void) {
    if (SAVE(scheduler)) return;
    if (running->has_stack) resume(running->place);
    start_running();
}

/* The threads go up or down at random, so a missing barrier shows whichever way the data flows. */
bool block_run(dim3 shape, action *kernel, const void *arguments) {
    const unsigned count = shape.x * shape.y * shape.z;
    the_kernel = kernel;
    the_arguments = arguments;
    for (unsigned t = 0; t < count; t++) fibers[t].has_ended = false;
    bool together = true;
    for (unsigned ended = 0; ended < count;) {
        const bool downwards = random_below(2);
        for (unsigned i = 0; i < count; i++) {
            const unsigned t = downwards ? count - 1 - i : i;
            running = &fibers[t];
            if (running->has_ended) continue;
            thread_index = (uint3){t % shape.x, t / shape.x % shape.y, t / shape.x / shape.y};
            run_to_barrier();
            ended += running->has_ended;
        }
        together = together && (ended == 0 || ended == count);
    }
    return together;
}
