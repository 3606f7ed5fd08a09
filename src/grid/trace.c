#include "grid/trace.h"

#include "base/system.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char HEAD[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                           "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"tchol\"}}";
static const char TAIL[] = "\n]}\n";

enum { RECORDS = 4096 }; /* held in memory, so that writing rarely disturbs the schedule */

typedef struct {
    trace_pe pe;
    const char *name, *routine; /* a span has no routine, and of the PE only its step */
    const char *track;
    int64_t begin, end;
    trace_stamp row, column; /* time 0 if there was none */
} record;

struct trace_log {
    const char *path;
    int process, thread, member, count;
    record records[RECORDS];
};

char *trace_create(const char *path) {
    FILE *file = system_open_locked(path, true); /* MPI ranks all come here at once */
    if (!file) return NULL;
    const bool written = ftruncate(fileno(file), 0) == 0 && fprintf(file, HEAD, getpid()) > 0 &&
                         fputs(TAIL, file) >= 0 && ftell(file) >= 0;
    return system_close_locked(file) && written ? system_full_path(path) : NULL;
}

/* Opens an event. Times are microseconds, printed as integers to keep the locale out of it. */
static void put_event(FILE *file, const trace_log *log, const char *phase, const char *name, int thread, int64_t time) {
    fprintf(file, ",\n{\"ph\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64 ".%03" PRId64, phase, name,
            log->process, thread, time / 1000, time % 1000);
}

/* An instant that says what came from whom, and an arrow from the sender. */
static void put_message(FILE *file, const trace_log *log, const char *name, const trace_stamp *from, const record *r) {
    static _Atomic int64_t arrows;
    if (!from->time) return;
    put_event(file, log, "i", name, log->thread, r->begin);
    fprintf(file, ",\"cat\":\"message\",\"args\":{\"step\":%d,\"from\":[%d,%d],\"to\":[%d,%d]}}", from->k, from->i,
            from->j, r->pe.i, r->pe.j);
    const int64_t arrow = arrows++;
    put_event(file, log, "s", name, from->thread, from->time);
    fprintf(file, ",\"cat\":\"arrow\",\"id\":\"0x%x%010" PRIx64 "\"}", log->process, arrow);
    put_event(file, log, "f", name, log->thread, r->begin);
    fprintf(file, ",\"cat\":\"arrow\",\"id\":\"0x%x%010" PRIx64 "\",\"bp\":\"e\"}", log->process, arrow);
}

static void put_thread_name(FILE *file, const trace_log *log, int thread, const char *name) {
    put_event(file, log, "M", "thread_name", thread, 0);
    fprintf(file, ",\"args\":{\"name\":\"%s\"}}", name);
}

/* A track passes for a thread, with a number above any real one's. */
static int track_number(const char *track) {
    int number = 0;
    for (; *track; track++) number = (number * 31 + *track) & 0xfffff;
    return 1 << 30 | number;
}

static void put_record(FILE *file, const trace_log *log, const record *r) {
    const int64_t duration = r->end - r->begin;
    const int thread = r->track ? track_number(r->track) : log->thread;
    if (r->track && (r == log->records || r[-1].track != r->track)) put_thread_name(file, log, thread, r->track);
    put_event(file, log, "X", r->name, thread, r->begin);
    fprintf(file, ",\"dur\":%" PRId64 ".%03" PRId64 ",\"cat\":\"%s\",\"args\":{\"step\":%d", duration / 1000,
            duration % 1000, r->routine ? "pe" : "span", r->pe.k);
    if (r->routine)
        fprintf(file, ",\"steps\":%d,\"pe\":[%d,%d],\"part\":%d,\"routine\":\"%s\"", r->pe.steps, r->pe.i, r->pe.j,
                r->pe.part, r->routine);
    fputs("}}", file);
    put_message(file, log, "row", &r->row, r);
    put_message(file, log, "column", &r->column, r);
}

/* Writes over the file's tail. */
static void flush(trace_log *log) {
    FILE *file = system_open_locked(log->path, false);
    if (file && fseek(file, 1 - (long)sizeof TAIL, SEEK_END) == 0) {
        char name[32];
        snprintf(name, sizeof name, "thread %d", log->member);
        put_thread_name(file, log, log->thread, name);
        for (int i = 0; i < log->count; i++) put_record(file, log, &log->records[i]);
        fputs(TAIL, file);
    }
    if (file) system_close_locked(file);
    log->count = 0;
}

trace_log *trace_open(const char *path, int member) {
    trace_log *log = path ? malloc(sizeof *log) : NULL;
    if (!log) return NULL;
    log->path = path;
    log->process = getpid();
    log->thread = system_thread();
    log->member = member;
    log->count = 0;
    return log;
}

trace_log *trace_open_idle(const char *path, int member) {
    trace_log *log = trace_open(path, member);
    if (log) log->thread = 1 << 29 | member; /* above any real thread's number */
    return log;
}

void trace_close(trace_log *log) {
    if (log) flush(log);
    free(log);
}

void trace_begin(trace_log *log, const char *routine, const char *name, trace_pe pe) {
    if (log) log->records[log->count] = (record){.pe = pe, .name = name, .routine = routine, .begin = nanoseconds()};
}

void trace_received(trace_log *log, bool along_row, const trace_stamp *stamp) {
    if (log && along_row) log->records[log->count].row = *stamp;
    if (log && !along_row) log->records[log->count].column = *stamp;
}

void trace_sent(const trace_log *log, trace_stamp *stamp) {
    if (!log) return;
    const trace_pe *pe = &log->records[log->count].pe;
    *stamp = (trace_stamp){nanoseconds(), pe->i, pe->j, pe->k, log->thread};
}

void trace_end(trace_log *log) {
    if (!log) return;
    log->records[log->count].end = nanoseconds();
    if (++log->count == RECORDS) flush(log);
}

void trace_span(trace_log *log, const char *track, const char *name, int64_t step, int64_t begin, int64_t end) {
    if (!log) return;
    log->records[log->count] =
        (record){.pe.k = (int32_t)step, .track = track, .name = name, .begin = begin, .end = max(begin, end)};
    if (++log->count == RECORDS) flush(log);
}
