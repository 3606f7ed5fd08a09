/* What tchol asks of the operating system about the process that it is in. */
#pragma once

#include "base/common.h"

#include <sched.h>

/* The cores that the calling thread may run on now. */
void system_affinity(cpu_set_t *cores) SHARED(system_affinity);

/* The cores' worth of time that the process's cgroups allow, rounded up; INT32_MAX if they set no limit. */
int system_quota(void) SHARED(system_quota);

/* True in a child of fork that has not called exec, and wherever that cannot be told. */
bool system_was_forked(void);

/* A number above 0 that changes whenever a shared library is loaded or unloaded. */
uint64_t system_libraries(void) SHARED(system_libraries);

/* dl_iterate_phdr, at no risk to a fork in another thread. */
struct dl_phdr_info;
int system_each_library(int (*visit)(struct dl_phdr_info *library, size_t size, void *context), void *context)
    SHARED(system_each_library);
