/* A thread's floating-point mode: its rounding, flushing and traps. */
#pragma once

#include "base/exceptions.h"

#if defined(__x86_64__) /* No task uses the x87, and MinGW's fesetenv sets nothing else. */

typedef unsigned float_mode;

INLINE void get_float_mode(float_mode *mode) { *mode = read_mxcsr(); }
INLINE void set_float_mode(const float_mode *mode) { write_mxcsr(*mode); }

INLINE void set_float_mode_without_traps(const float_mode *mode) {
    enum { ALL_MASKS = 0x3f << 7 };
    write_mxcsr(*mode | ALL_MASKS);
}

#else

typedef fenv_t float_mode;

INLINE void get_float_mode(float_mode *mode) { fegetenv(mode); }
INLINE void set_float_mode(const float_mode *mode) { fesetenv(mode); }

INLINE void set_float_mode_without_traps(const float_mode *mode) {
    fenv_t unused;
    fesetenv(mode);
    feholdexcept(&unused);
}

#endif
