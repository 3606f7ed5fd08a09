/* Times of several contenders on one problem, beside the first's and beside the model's. */
#include "trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CALLS = 7, SMALLEST_WITH_TARGETS = 4096 };
static const double BUDGET = 1; /* seconds for a contender, filling and checking included */

/* On the GPU the first call starts it, loads kernels and allocates, so it does not count. It is the verbose one. */
static trial best_of(const contender *c, const precision *p, const matrix *a) {
    const double start = seconds();
    trial best = try_once(c, p, a, true);
    const bool was_cold = c->cusolver_mode || c->device != TCHOL_DEVICE_CPU;
    if (was_cold) best.seconds = INFINITY;
    for (int calls = 1; !best.fault && calls < MOST_CALLS && ((was_cold && calls < 3) || seconds() < start + BUDGET);
         calls++) {
        const trial t = try_once(c, p, a, false);
        best.fault = t.fault;
        best.seconds = fmin(best.seconds, t.seconds);
    }
    return best;
}

/* How many times as long as `cuda` that contender should take; 0 if there is no such target. */
static double target_for(const char *name, bool pinned) {
    if (strcmp(name, "cusolver") == 0) return pinned ? 2 : 3;
    return strcmp(name, "cpu") == 0 ? 20 : 0;
}

static void print_model(const char *line, const char *key, const char *name) {
    const char *found = strstr(line, key);
    if (found) printf("; %s %.2f ms", name, 1e-3 * strtod(found + strlen(key), NULL));
}

int compare(const precision *p, int64_t n, bool pinned, char **names, int count) {
    const matrix a = {allocate(n * n * p->scalar_bytes, pinned), n, n, TCHOL_COL_MAJOR, 'L', tchol_get_num_threads()};
    const bool has_targets = strcmp(names[0], "cuda") == 0 && p->letter == 'd' && n >= SMALLEST_WITH_TARGETS;
    double first = NAN;
    int faults = 0;
    for (int i = 0; i < count; i++) {
        const contender c = contender_named(names[i]);
        const trial t = best_of(&c, p, &a);
        printf("%cpotrf n=%-5" PRId64 " %s threads=%-2d %-17s ", p->letter, n, pinned ? "pinned" : "pageable",
               a.threads, c.name);
        if (t.fault) {
            printf("FAILED: %s\n%s", t.fault, t.line);
            faults++;
            continue;
        }
        if (i == 0) first = t.seconds;
        printf("%10.2f ms %8.0f GFLOP/s", 1e3 * t.seconds, 1e-9 * p->flops_a_cube * pow((double)n, 3) / t.seconds);
        if (i > 0) printf(" %6.2fx the time of %s", t.seconds / first, names[0]);
        const double target = has_targets ? target_for(c.name, pinned) : 0;
        if (target > 0) printf("; target %.0fx %s", target, t.seconds / first >= target ? "met" : "MISSED");
        print_model(t.line, " model=", "model");
        print_model(t.line, " cpu_model=", "the CPU's model");
        const char *plan = strstr(t.line, "device=cuda");
        if (plan)
            printf("\n    first call: %s", plan);
        else
            puts(c.device == TCHOL_DEVICE_AUTO ? "; on the CPU" : "");
    }
    release(a.data, pinned);
    return faults;
}
