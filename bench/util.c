#include "util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int memory_exit_status = 1;

static void say(const char *start, const char *format, va_list arguments) {
    fprintf(stderr, "tchol-bench: %s", start);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
    exit(1);
}

void fail_for_memory(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say("memory ran out, ", format, arguments);
    va_end(arguments);
    fflush(stdout);
    _exit(memory_exit_status); /* a library's destructor might wait for threads that wait for memory */
}

void *resize(void *memory, int64_t bytes) {
    memory = realloc(memory, (size_t)max(bytes, 1));
    if (!memory) fail_for_memory("asking for %lld bytes", (long long)bytes);
    return memory;
}

double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
    return (double)(int64_t)(*state | 1) * 0x1p-63;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}
