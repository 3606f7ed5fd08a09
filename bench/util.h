/* Helpers for all of tchol-bench. */
#pragma once

#include "base/common.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Prints "tchol-bench: <message>" and exits with 1. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints "tchol-bench: memory ran out, <message>" and exits with memory_exit_status, which starts as 1. */
_Noreturn void fail_for_memory(const char *format, ...) __attribute__((format(printf, 1, 2)));
extern int memory_exit_status;

/* realloc that cannot fail. */
void *resize(void *memory, int64_t bytes);

INLINE double seconds(void) { return (double)nanoseconds() * 1e-9; }

/* Uniform on (-1, 1). */
double uniform(uint64_t *state);

/* Sorts them too. */
double median(double *values, int count);
