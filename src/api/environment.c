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
#include <strings.h>

static options from_environment;

static const char *skip_blanks(const char *text) {
    while (isspace((unsigned char)*text)) text++;
    return text;
}

/* NULL if the variable is unset or blank. */
static const char *value_of(const char *variable) {
    const char *value = system_variable(variable);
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

/* A number of bytes, with K, M, G or T for powers of 1024; or else 0. */
static int64_t read_bytes(const char *variable) {
    const char *value = value_of(variable);
    if (!value) return 0;
    char *unit;
    const int64_t number = strtoimax(value, &unit, 10);
    for (int power = 0; power <= 4; power++) {
        const char letter[] = {"\0KMGT"[power], 0}, with_b[] = {letter[0], 'B', 0};
        if ((is_word(unit, letter) || is_word(unit, with_b)) && number > 0 && number < INT64_MAX >> 10 * power)
            return number << 10 * power;
    }
    complain(variable, "a whole number of bytes, or of K, M, G or T");
    return 0;
}

/* The words of an option: a value's name, or NULL past the last. */
typedef const char *namer(unsigned value);
static const char *kernels_word(unsigned value) { return tchol_kernels_name(value); }
static const char *math_word(unsigned value) { return tchol_math_name(value); }
static const char *device_word(unsigned value) { return tchol_device_name(value); }
static const char *schedule_word(unsigned value) { return tchol_schedule_name(value); }

static bool is_usable(namer *word, unsigned value) { return word != kernels_word || kernel_set_usable(value); }

/* The usable value that `text` names, or else -1. */
static int named(const char *text, namer *word) {
    for (unsigned value = 0; text && word(value); value++)
        if (is_word(text, word(value)) && is_usable(word, value)) return (int)value;
    return -1;
}

static unsigned read_choice(const char *variable, namer *word, unsigned usual) {
    const int choice = named(value_of(variable), word);
    if (choice >= 0 || !value_of(variable)) return choice >= 0 ? (unsigned)choice : usual;
    char usable[128] = "one of";
    for (unsigned value = 0; word(value); value++) {
        const size_t used = strlen(usable);
        if (is_usable(word, value))
            snprintf(usable + used, sizeof usable - used, "%s %s", value ? "," : "", word(value));
    }
    complain(variable, usable);
    return usual;
}

static void read_environment(void) {
    options *o = &from_environment;
    o->threads = (int)read_number("TCHOL_NUM_THREADS", 1, TCHOL_MAX_THREADS, "1 to " QUOTE(TCHOL_MAX_THREADS));
    o->tile = read_number("TCHOL_TILE", 1, INT64_MAX, "a whole number from 1 up");
    o->verbose = read_number("TCHOL_VERBOSE", 0, 1, "0 or 1");
    const char *omp_counts = value_of("OMP_NUM_THREADS"); /* a list, whose first is the outermost team's */
    if (omp_counts) o->omp_num_threads = (int)clamp(strtol(omp_counts, NULL, 10), 0, TCHOL_MAX_THREADS);
    choose_kernels(o, read_choice("TCHOL_KERNELS", kernels_word, TCHOL_KERNELS_AUTO));
    o->math = read_choice("TCHOL_MATH", math_word, TCHOL_MATH_AUTO);
    o->device = read_choice("TCHOL_DEVICE", device_word, TCHOL_DEVICE_CPU);
    o->schedule = read_choice("TCHOL_SCHEDULE", schedule_word, TCHOL_SCHEDULE_AUTO);
    o->device_block = read_number("TCHOL_DEVICE_BLOCK", 1, INT64_MAX, "a whole number from 1 up");
    o->device_memory = read_bytes("TCHOL_DEVICE_MEMORY");
    const char *trace = value_of("TCHOL_TRACE");
    if (trace && !(o->trace = trace_create(trace))) complain("TCHOL_TRACE", "the path of a file that can be written");
}

const options *environment_options(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &from_environment;
}
