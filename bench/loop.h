/* tchol-bench --loop: what the preload gains in programs that do other threaded work between calls. */
#pragma once

#include "settings.h"

/* Prints the table, and returns the exit status. */
int loop_compare(const settings *s);

/* The program that is timed: main() of `tchol-bench --loop-worker PATH`. It fails unless LAPACK's names
 * lead to that library. */
int loop_serve(const char *path);
