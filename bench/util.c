#include "util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("tchol-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *resize(void *memory, int64_t bytes) {
    memory = realloc(memory, (size_t)max(bytes, 1));
    if (!memory) fail("out of memory, asking for %lld bytes", (long long)bytes);
    return memory;
}

double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
    return (double)(int64_t)(*state | 1) * 0x1p-63;
}
