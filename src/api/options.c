/* The setters and getters of tchol.h. */
#include "api/options.h"

#include "grid/trace.h"
#include "kernel/sets.h"
#include "team/team.h"

#include <pthread.h>
#include <stdlib.h>

THREAD_LOCAL options thread_options;

options *private_options(void) { return current_options(); }

int tchol_set_num_threads(int threads) {
    if (threads < 0 || threads > TCHOL_MAX_THREADS) return -1;
    current_options()->threads = threads;
    return 0;
}

int tchol_set_tile(int64_t tile) {
    if (tile < 0) return -1;
    current_options()->tile = tile;
    return 0;
}

void choose_kernels(options *o, tchol_kernels kernels) {
    o->kernels = kernels == TCHOL_KERNELS_AUTO ? kernel_set_fastest() : kernels;
    o->kernels_untried = kernels == TCHOL_KERNELS_AUTO && o->kernels == TCHOL_KERNELS_OPENBLAS;
}

int tchol_set_kernels(tchol_kernels kernels) {
    if (!kernel_set_usable(kernels)) return -1;
    choose_kernels(current_options(), kernels);
    return 0;
}

int tchol_set_verbose(int verbose) {
    if (verbose != 0 && verbose != 1) return -1;
    current_options()->verbose = verbose;
    return 0;
}

const char *tchol_math_name(tchol_math math) {
    static const char *const names[] = {"classic", "fast", "auto"};
    return (size_t)math < sizeof names / sizeof *names ? names[math] : NULL;
}

int tchol_set_math(tchol_math math) { return tchol_math_name(math) ? (current_options()->math = math, 0) : -1; }

const char *tchol_device_name(tchol_device device) {
    static const char *const names[] = {"cpu", "auto", "cuda"};
    return (size_t)device < sizeof names / sizeof *names ? names[device] : NULL;
}

int tchol_set_device(tchol_device device) {
    return tchol_device_name(device) ? (current_options()->device = device, 0) : -1;
}

int tchol_set_schedule(tchol_schedule schedule) {
    return tchol_schedule_name(schedule) ? (current_options()->schedule = schedule, 0) : -1;
}

int tchol_set_device_block(int64_t nb) { return nb >= 0 ? (current_options()->device_block = nb, 0) : -1; }
int tchol_set_device_memory(int64_t bytes) { return bytes >= 0 ? (current_options()->device_memory = bytes, 0) : -1; }

static pthread_key_t owned_trace; /* the path that a thread set, freed when the thread ends */

static void create_trace_key(void) { pthread_key_create(&owned_trace, free); }

int tchol_set_trace(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_trace_key);
    options *o = current_options();
    char *created = path ? trace_create(path) : NULL;
    if (path && !created) return -1;
    free(pthread_getspecific(owned_trace));
    pthread_setspecific(owned_trace, created);
    o->trace = created;
    return 0;
}

void tchol_reset_options(void) {
    tchol_set_trace(NULL);
    thread_options = *environment_options();
}

int tchol_get_num_threads(void) { return team_limit(current_options()); }
int64_t tchol_get_tile(void) { return current_options()->tile; }

tchol_kernels tchol_get_kernels(void) {
    const options *o = current_options();
    return o->kernels_untried && !kernel_set_usable(o->kernels) ? TCHOL_KERNELS_PORTABLE : o->kernels;
}

int tchol_get_verbose(void) { return current_options()->verbose; }
tchol_device tchol_get_device(void) { return current_options()->device; }
tchol_math tchol_get_math(void) { return current_options()->math; }
