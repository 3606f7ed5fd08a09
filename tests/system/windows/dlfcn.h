/* As much of POSIX's header as the tests use. */
#pragma once

#include "base/system.h"

enum { RTLD_LOCAL, RTLD_NOW };

INLINE void *dlopen(const char *file, UNUSED int flags) { return system_load(file); }
INLINE void *dlsym(void *library, const char *name) { return system_symbol(library, name); }
