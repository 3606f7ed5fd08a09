/* Options from the TCHOL_ variables. Letter case and surrounding blanks do not matter. */
#include "api/options.h"

#include "grid/trace.h"
#include "kernel/sets.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static options from_environment;

static const char *skip_blanks(const char *text) {
    while (isspace((unsigned char)*text)) text++;
    return text;
}

/* NULL if the variable is unset or blank. */
static const char *value_of(const char *variable) {
    const char *value = secure_getenv(variable);
    return value && *skip_blanks(value) ? value : NULL;
}

static void complain(const char *variable, const char *good_values) {
    const char *value = value_of(variable);
    fprintf(stderr, "tchol: ignoring %s=%.*s: use %s\n", variable, (int)strcspn(value, "\r\n"), value, good_values);
}

static bool is_word(const char *value, const char *word) {
    value = skip_blanks(value);
    return strncasecmp(value, word, strlen(word)) == 0 && !*skip_blanks(value + strlen(word));
}

/* A whole number in [low, high], or else 0. */
static int64_t read_number(const char *variable, int64_t low, int64_t high, const char *good_values) {
    const char *value = value_of(variable);
    if (!value) return 0;
    char *end;
    errno = 0;
    const int64_t number = strtoimax(value, &end, 10);
    if (!errno && !*skip_blanks(end) && number >= low && number <= high) return number;
    complain(variable, good_values);
    return 0;
}

static tchol_kernels named_kernels(const char *value) {
    for (tchol_kernels set = 0; value && tchol_kernels_name(set); set++)
        if (is_word(value, tchol_kernels_name(set)) && kernel_set_usable(set) && set != TCHOL_KERNELS_AUTO) return set;
    return TCHOL_KERNELS_AUTO;
}

static tchol_kernels read_kernels(void) {
    const char *value = value_of("TCHOL_KERNELS");
    const tchol_kernels named = named_kernels(value);
    if (named != TCHOL_KERNELS_AUTO) return named;
    if (value && !is_word(value, "auto")) {
        char usable[128] = "one that this machine runs: auto";
        for (tchol_kernels set = TCHOL_KERNELS_AUTO + 1; tchol_kernels_name(set); set++) {
            const size_t used = strlen(usable);
            if (kernel_set_usable(set)) snprintf(usable + used, sizeof usable - used, ", %s", tchol_kernels_name(set));
        }
        complain("TCHOL_KERNELS", usable);
    }
    return kernel_set_fastest();
}

static void read_environment(void) {
    options *o = &from_environment;
    o->threads = (int)read_number("TCHOL_NUM_THREADS", 1, TCHOL_MAX_THREADS, "1 to " QUOTE(TCHOL_MAX_THREADS));
    o->tile = read_number("TCHOL_TILE", 1, INT64_MAX, "a whole number from 1 up");
    o->verbose = read_number("TCHOL_VERBOSE", 0, 1, "0 or 1");
    o->kernels = read_kernels();
    const char *trace = value_of("TCHOL_TRACE");
    if (trace && !(o->trace = trace_create(trace))) complain("TCHOL_TRACE", "the path of a file that can be written");
}

const options *environment_options(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &from_environment;
}

/* Where OpenBLAS will be the kernel set, load it with the program. Loading allocates memory and
 * starts its threads, which a small call must not do. */
__attribute__((constructor)) static void load_kernels_early(void) {
    if (named_kernels(value_of("TCHOL_KERNELS")) == TCHOL_KERNELS_AUTO) kernel_set_fastest();
}
