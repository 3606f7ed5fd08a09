/* The trace: each PE's operations by thread, and its messages, as trace-event JSON.
 * A log belongs to one thread. Every function does nothing for a NULL log. */
#pragma once

#include "grid/grid.h"

typedef struct trace_log trace_log;

/* Who sent a message, and when. */
typedef struct {
    int64_t time;
    int32_t i, j, k, thread;
} trace_stamp;

/* Writes an empty trace. Returns its absolute path, to be freed, or NULL. */
char *trace_create(const char *path);

/* A log that appends to a trace; NULL if path is NULL. The file is valid JSON after each close. */
trace_log *trace_open(const char *path, int member);
void trace_close(trace_log *log);

/* Other work, on a track of its own or with NULL on this thread's. Both names are static. */
void trace_span(trace_log *log, const char *track, const char *name, int64_t step, int64_t begin, int64_t end);

/* A PE starts a task, with the stamps of the messages that it received, or NULL. */
void trace_begin(trace_log *log, const pe_task *task, const trace_stamp *row, const trace_stamp *column);
void trace_sent(const trace_log *log, const pe_task *task, trace_stamp *stamp);
void trace_end(trace_log *log);
