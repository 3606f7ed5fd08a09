/* The calling thread's options. */
#pragma once

#include "base/call.h"
#include "base/system.h"

/* All zero until the thread's first call. */
extern THREAD_LOCAL options thread_options;

/* The options that the environment gives. It is read once. */
const options *environment_options(void);

/* Sets a usable choice, which may be TCHOL_KERNELS_AUTO. */
void choose_kernels(options *o, tchol_kernels kernels);

/* current_options, for the other libraries. */
options *private_options(void) SHARED(options);

INLINE options *current_options(void) {
    if (UNLIKELY(thread_options.kernels == TCHOL_KERNELS_AUTO)) thread_options = *environment_options();
    return &thread_options;
}
