/* Loading a library that is to be timed, and telling what it is. */
#pragma once

#include "util.h"

typedef struct {
    bool is_tchol, is_lapacke;
    char kernel[120];
} greeting;

/* As from ulimit -v or -d. */
bool has_memory_limit(void);

/* Loads it into the global scope, or fails with the cause. */
void *library_open(const char *path);
greeting library_describe(void *library, const char *path);
