/* When each stream was at work, for the verbose line and the trace. Every function does nothing for NULL. */
#pragma once

#include "gpu/session.h"

typedef struct timeline timeline;

/* `trace` is as for trace_open. */
timeline *timeline_open(session *s, const char *trace);

/* Around work on a stream. Names are static. */
void timeline_begin(timeline *t, device_stream stream, const char *name, int64_t step);
void timeline_end(timeline *t);
/* Work on the host, from `begin` until now. */
void timeline_host(timeline *t, const char *name, int64_t step, int64_t begin);

/* Once all work is done. Returns the nanoseconds in which neither computing stream had any. */
int64_t timeline_close(timeline *t);
