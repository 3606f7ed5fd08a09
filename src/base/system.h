/* All that differs between operating systems. The rest of libtchol and the drop-in need only C and POSIX threads.
 * system/ has a file for each system, and posix.c for what Linux and macOS share. */
#pragma once

#include "base/cores.h"

#include <pthread.h>
#include <stdio.h>

/* The initial-exec model makes reading it a plain load, but only glibc can dlopen a library that uses it. */
#if defined(__GLIBC__)
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

/* WEAK declares a function that the program may link, and IF_LINKED is its address, or NULL. Only ELF's linkers can be
 * relied on for a weak reference with no definition. */
#if defined(__ELF__)
#define WEAK __attribute__((weak, visibility("default")))
#define IF_LINKED(function) (function)
#else
#define WEAK
#define IF_LINKED(function) ((__typeof__(&(function)))system_symbol(NULL, #function))
#endif

/* Marks a function that ends threads. Windows could not wait for them then, so there tchol stays loaded. */
#if defined(_WIN32)
#define AT_UNLOAD
#else
#define AT_UNLOAD __attribute__((destructor))
#endif

/* Cores */

/* Those that the calling thread may run on now. */
void system_affinity(core_set *cores) SHARED(system_affinity);
void system_set_affinity(const core_set *cores);
/* The cores' worth of time that the process's cgroups allow, rounded up; INT32_MAX if they set no limit. */
int system_quota(void) SHARED(system_quota);
/* The one that the calling thread is on, or -1. */
int system_core(void);
/* Where a wake may put a thread on its waker's core: takes that thread's affinity, and moves off that core. */
void system_settle_beside(int thread, int core);

/* Threads and forks */

/* The calling thread's id, which is above 0. */
int system_thread(void);
/* How many the process has, or 0 where that is not known. One that has been joined may count for a moment longer. */
int system_thread_count(void);
/* Starts a thread that takes none of the program's signals. */
bool system_start_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *), void *argument);
void system_name_thread(const char *name);
/* What the C library takes out of a new thread's stack. */
size_t system_stack_overhead(void);
void system_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
/* True in a child of fork that has not called exec, and wherever that cannot be told. */
bool system_was_forked(void);

/* Memory */

enum { HUGE_PAGE = 2 << 20 };

/* `bytes` is a multiple of `alignment`. If that is HUGE_PAGE, it asks for huge pages. */
void *system_allocate(size_t alignment, size_t bytes);
/* Takes the same alignment and bytes again. */
void system_free(void *memory, size_t alignment, size_t bytes);

/* Files and the environment */

/* Opens a file to read and write, under a lock that holds between threads and between processes. */
FILE *system_open_locked(const char *path, bool create);
/* Returns false if some of it was not written. */
bool system_close_locked(FILE *file);
/* The absolute path of a file, to be freed, or NULL. */
char *system_full_path(const char *path);
/* getenv, but NULL in a program that has more rights than its user. */
const char *system_variable(const char *name);

/* Shared libraries. A failure leaves nothing for the program to find in dlerror. */

/* Where OpenBLAS and libtchol_cuda may be, best first. NULL ends each list. */
extern const char *const system_openblas_files[], *const system_cuda_files[];

/* Loads one privately and for good, or returns NULL. */
void *system_load(const char *file);
/* Holds one that is loaded already, or returns NULL. The empty name stands for the program. */
void *system_hold(const char *name) SHARED(system_hold);
void system_let_go(void *library) SHARED(system_let_go);
/* A definition in a library or in those that it links; with NULL, one that the whole program sees. */
void *system_symbol(void *library, const char *name) SHARED(system_symbol);
bool system_share_a_library(const void *a, const void *b) SHARED(system_share_a_library);

/* A number above 0 that changes whenever one is loaded or unloaded. */
uint64_t system_libraries(void) SHARED(system_libraries);

/* Visits the names of those that are loaded, until one visit returns true. A visit must not call the loader. */
typedef bool library_visitor(const char *name, void *context);
bool system_each_library(library_visitor *visit, void *context) SHARED(system_each_library);

enum { LIBRARY_NAME_BYTES = 1024 };

typedef struct {
    uintptr_t start, end;
    char library[LIBRARY_NAME_BYTES];
} segment;

/* Finds the part of a library, or of the program, that holds an address. If none does, it changes nothing. */
void system_find_segment(const void *address, segment *found) SHARED(system_find_segment);
