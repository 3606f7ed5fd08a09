/* The trace: each PE's operations by thread, and its messages, as trace-event JSON.
 * A log belongs to one thread. Every function does nothing for a NULL log. */
#pragma once

#include "base/common.h"

typedef struct trace_log trace_log;

/* A PE at work: its tile, the part of that, and the steps that it takes. */
typedef struct {
    int32_t i, j, part, k, steps;
} trace_pe;

/* Who sent a message, and when. */
typedef struct {
    int64_t time;
    int32_t i, j, k, thread;
} trace_stamp;

/* Writes an empty trace. Returns its absolute path, to be freed, or NULL. */
char *trace_create(const char *path);

/* A log that appends to a trace; NULL if path is NULL. The file is valid JSON after each close. */
trace_log *trace_open(const char *path, int member);
/* The same for a member that got no task, so that its empty track shows. */
trace_log *trace_open_idle(const char *path, int member);
void trace_close(trace_log *log);

/* Other work, on a track of its own or with NULL on this thread's. Both names are static. */
void trace_span(trace_log *log, const char *track, const char *name, int64_t step, int64_t begin, int64_t end);

/* A PE starts a task, whose names are static. The other three refer to that task. */
void trace_begin(trace_log *log, const char *routine, const char *name, trace_pe pe);
void trace_received(trace_log *log, bool along_row, const trace_stamp *stamp);
void trace_sent(const trace_log *log, trace_stamp *stamp);
void trace_end(trace_log *log);
