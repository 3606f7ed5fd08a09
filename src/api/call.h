/* What every public routine does around its algorithm. */
#pragma once

#include "api/options.h"

INLINE call call_begin(void) {
    const options *o = current_options();
    return (call){.options = o, .kernels = o->kernels, .threads = 1, .started = o->verbose ? nanoseconds() : 0};
}

void call_report(const call *c, const char *routine, int64_t n, int result);

INLINE int call_end(const call *c, const char *routine, int64_t n, int result) {
    if (UNLIKELY(c->options->verbose)) call_report(c, routine, n, result);
    return result;
}
