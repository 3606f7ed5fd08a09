#include "gpu/timeline.h"

#include "grid/trace.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    device_stream stream;
    int64_t step, begin, end;
    device_event marks[2];
} span;

struct timeline {
    session *session;
    trace_log *log;
    device_event origin;
    int64_t opened, count, room;
    span *spans;
    bool inside; /* a span is open */
};

static void mark(session *s, device_event *event, device_stream stream) {
    ASK(s, create_event, event, true);
    ASK(s, record, *event, stream);
}

timeline *timeline_open(session *s, const char *trace) {
    timeline *t = malloc(sizeof *t);
    if (!t) return NULL;
    *t = (timeline){.session = s, .log = trace_open(trace, 0), .opened = nanoseconds()};
    mark(s, &t->origin, STREAM_TRAILING);
    ASK(s, synchronize, STREAM_TRAILING);
    return t;
}

void timeline_begin(timeline *t, device_stream stream, const char *name, int64_t step) {
    if (t && t->count == t->room) {
        span *more = realloc(t->spans, (size_t)(2 * t->room + 256) * sizeof *more);
        if (more) t->spans = more, t->room = 2 * t->room + 256;
    }
    if (!t || !(t->inside = t->count < t->room)) return;
    t->spans[t->count] = (span){.name = name, .stream = stream, .step = step};
    mark(t->session, &t->spans[t->count].marks[0], stream);
}

void timeline_end(timeline *t) {
    if (!t || !t->inside) return;
    span *open = &t->spans[t->count++];
    mark(t->session, &open->marks[1], open->stream);
}

void timeline_host(timeline *t, const char *name, int64_t step, int64_t begin) {
    if (t) trace_span(t->log, NULL, name, step, begin, nanoseconds());
}

/* On the host's clock. It uses the event up. */
static int64_t time_of(timeline *t, device_event event) {
    double seconds = 0;
    ASK(t->session, elapsed, t->origin, event, &seconds);
    if (event) t->session->api->destroy_event(event);
    return t->opened + (int64_t)(seconds * 1e9);
}

static int by_beginning(const void *a, const void *b) {
    return (((const span *)a)->begin > ((const span *)b)->begin) -
           (((const span *)a)->begin < ((const span *)b)->begin);
}

int64_t timeline_close(timeline *t) {
    static const char *const tracks[] = {"GPU panel",        "GPU trailing", "urgent uploads",
                                         "urgent downloads", "uploads",      "downloads"};
    if (!t) return 0;
    for (device_stream stream = 0; stream < STREAMS; stream++) ASK(t->session, synchronize, stream);
    int64_t closed = nanoseconds(), busy_until = t->opened, idle = 0;
    for (int64_t i = 0; i < t->count; i++) {
        span *s = &t->spans[i];
        s->begin = time_of(t, s->marks[0]);
        s->end = time_of(t, s->marks[1]);
        trace_span(t->log, tracks[s->stream], s->name, s->step, s->begin, s->end);
    }
    if (t->count) qsort(t->spans, (size_t)t->count, sizeof *t->spans, by_beginning);
    for (int64_t i = 0; i <= t->count; i++) {
        const span s = i < t->count ? t->spans[i] : (span){.step = -1, .begin = closed, .end = closed};
        if (s.stream > STREAM_TRAILING) continue;
        if (s.begin > busy_until) trace_span(t->log, "GPU idle", "idle", s.step, busy_until, s.begin);
        idle += max(s.begin - busy_until, 0);
        busy_until = max(busy_until, s.end);
    }
    if (t->origin) t->session->api->destroy_event(t->origin);
    trace_close(t->log);
    free(t->spans);
    free(t);
    return idle;
}
