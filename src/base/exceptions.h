/* Some routines try arithmetic that may overflow or be invalid, and then look at the result. Between
 * exceptions_hold and exceptions_drop, those and division by zero neither trap nor leave a flag. */
#pragma once

#include "base/common.h"

#if defined(__x86_64__) /* fenv.h also saves the x87's state, which takes longer than a small call */

typedef unsigned exceptions;
enum { EXCEPTION_FLAGS = 0x0d, EXCEPTION_MASKS = EXCEPTION_FLAGS << 7 }; /* in MXCSR */

INLINE unsigned read_mxcsr(void) {
    unsigned state;
    __asm__ volatile("stmxcsr %0" : "=m"(state) : : "memory");
    return state;
}

INLINE void write_mxcsr(unsigned state) { __asm__ volatile("ldmxcsr %0" : : "m"(state) : "memory"); }

INLINE exceptions exceptions_hold(void) {
    const unsigned before = read_mxcsr();
    if (UNLIKELY(~before & EXCEPTION_MASKS)) write_mxcsr(before | EXCEPTION_MASKS);
    return before;
}

INLINE void exceptions_drop(const exceptions *before) {
    if (UNLIKELY((read_mxcsr() ^ *before) & (EXCEPTION_FLAGS | EXCEPTION_MASKS))) write_mxcsr(*before);
}

#else

#include <fenv.h>

typedef fenv_t exceptions;

INLINE exceptions exceptions_hold(void) {
    fenv_t before;
    feholdexcept(&before);
    return before;
}

INLINE void exceptions_drop(const exceptions *before) { fesetenv(before); }

#endif
