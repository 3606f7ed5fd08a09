/* What every public routine does around its algorithm. */
#pragma once

#include "api/options.h"

INLINE void call_begin(call *c) {
    const options *o = c->options = current_options();
    c->kernels = o->kernels;
    c->threads = 1;
    c->tile = 0;
    c->details[0] = 0;
    if (UNLIKELY(o->verbose)) c->started = nanoseconds();
    workspace_open(&c->workspace);
}

void call_report(const call *c, const char *routine, int64_t n, int result);

INLINE int call_end(call *c, const char *routine, int64_t n, int result) {
    workspace_close(&c->workspace);
    if (UNLIKELY(c->options->verbose)) call_report(c, routine, n, result);
    return result;
}
