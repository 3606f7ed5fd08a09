/* What every public routine does around its algorithm. */
#pragma once

#include "api/options.h"

INLINE void call_begin(call *c) {
    call_open(c, current_options());
    if (UNLIKELY(c->options->verbose)) c->started = nanoseconds();
}

void call_report(const call *c, const char *routine, int64_t n, int result) SHARED(call_report);

INLINE int call_end(call *c, const char *routine, int64_t n, int result) {
    if (UNLIKELY(c->options->verbose)) call_report(c, routine, n, result);
    return result;
}
