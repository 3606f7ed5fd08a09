/* What all tests share. They run in one process.
 * CK_RUN_SUITE, CK_RUN_CASE and CK_EXCLUDE_TAGS choose among them. */
#pragma once

#include "base/common.h"
#include "tchol.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Adds a test; call it from a constructor. With `each_kernel_set` it runs once for each that this
 * machine has. Tags: `threads` (worth a race detector), `slow`, `large` (too slow under a sanitizer), `process` (forks
 * or runs programs), `mappings` (unmapped memory near the matrix), `stack` (a small one), `openblas` (needs it with any
 * set), `gpu` (also runs on a real one). */
void add_test(const char *suite, const TTest *test, const char *tags, bool each_kernel_set);
#define REGISTER __attribute__((constructor)) static void register_tests(void)

/* Seeded anew for each test. */
double uniform(void); /* in (-1, 1) */
int random_int(int low, int high);

/* Counts the library's allocations; all fail while `allocations_fail` is set. */
extern _Atomic int allocations;
extern _Atomic int64_t allocated_bytes;
extern _Atomic bool allocations_fail;

/* Until the test ends: tasks on the grid wait at random, and any x86 CPU multiplies by pairs. */
extern bool tasks_are_delayed, pairs_on_any_cpu;
/* The most that delayed grids have had. */
extern int largest_team, most_parts_seen, most_steps_seen;

/* What xerbla_ or LAPACKE_xerbla was last told, as in "DPOTRF 4". */
extern char last_complaint[48];

/* Everything written to stderr in between. The text lasts until the next capture. */
void capture_stderr(void);
const char *captured_stderr(void);
/* Between these, tchol is verbose. Returns the number after `key` in its last line. */
void watch_verbose(void);
long verbose_value(const char *key);

/* A path in a folder that is removed at exit, with these contents unless they are NULL. */
const char *scratch_file(const char *name, const char *contents);

/* Runs a shell command, in which $BUILD is the build folder. Returns its status and all it printed. */
typedef struct {
    int status;
    char output[1 << 15];
} command_result;
const command_result *run_command(const char *format, ...) __attribute__((format(printf, 1, 2)));
void assert_contains(const char *text, const char *part);

/* Runs body(argument) on that many threads at once, and returns how many did not return NULL. */
int failures_on_threads(int count, void *(*body)(void *), void *argument);

/* Runs body in a forked child, and asserts that it returned true within a minute. */
void assert_in_child(bool (*body)(void));
int thread_count(void);

/* For main: begin_run sets $BUILD from the program's path, and makes a folder, which end_run removes. */
const char *begin_run(const char *program);
void end_run(const char *scratch);

#if !defined(__GLIBC__) /* which alone can ask for traps */
INLINE int feenableexcept(UNUSED int which) { return -1; }
INLINE int fedisableexcept(UNUSED int which) { return -1; }
#endif
