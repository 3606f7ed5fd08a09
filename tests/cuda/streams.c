/* Queues of work, which runs in the order that the temper says. */
#include "card.h"

#include <stdlib.h>
#include <string.h>

typedef struct work {
    action *run, *abandon;
    point awaited;
    struct work *next;
    max_align_t arguments[];
} work;

/* Its counts go on when it is used again, so that an event may outlive its stream. */
struct CUstream_st {
    const context *owner;
    work *first, *last;
    int64_t queued, done;
};

enum { MOST_STREAMS = 8 };
static stream streams[MOST_STREAMS];

int random_below(int limit) {
    static unsigned state = 1;
    return rand_r(&state) % limit;
}

stream *stream_create(void) {
    for (stream *s = streams; s < streams + MOST_STREAMS; s++) {
        if (s->owner) continue;
        s->owner = current_context();
        stand_in.objects++;
        return s;
    }
    return NULL;
}

void stream_destroy(stream *s) {
    run_until(stream_end(s));
    s->owner = NULL;
    stand_in.objects--;
}

const context *stream_context(const stream *s) { return s >= streams && s < streams + MOST_STREAMS ? s->owner : NULL; }

static work *append(stream *s, size_t bytes) {
    work *w = calloc(1, sizeof *w + bytes);
    *(s->first ? &s->last->next : &s->first) = w;
    s->last = w;
    s->queued++;
    return w;
}

void stream_add(stream *s, action *run, action *abandon, const void *arguments, size_t bytes) {
    work *w = append(s, bytes);
    w->run = run;
    w->abandon = abandon;
    memcpy(w->arguments, arguments, bytes);
}

void stream_add_wait(stream *s, point awaited) { append(s, 0)->awaited = awaited; }

point stream_end(stream *s) { return (point){s, s->queued}; }

bool has_happened(point p) { return !p.stream || p.stream->done >= p.position; }

static void take_first(stream *s, action *how) {
    work *w = s->first;
    if (how) how(w->arguments);
    s->first = w->next;
    s->done++;
    free(w);
}

/* Runs the stream's next work, if there is any and it need not wait. */
static bool run_one(stream *s) {
    if (!s->first || !has_happened(s->first->awaited)) return false;
    take_first(s, s->first->run);
    return true;
}

void run_until(point p) {
    while (!has_happened(p)) {
        for (int i = MOST_STREAMS - 1; i >= 0 && stand_in.temper == ADVERSE; i--)
            while (&streams[i] != p.stream && run_one(&streams[i])) continue;
        if (!run_one(p.stream) && p.stream->first) run_until(p.stream->first->awaited);
    }
}

void run_everything(void) {
    for (stream *s = streams; s < streams + MOST_STREAMS; s++) run_until(stream_end(s));
}

void run_a_little(void) {
    for (int i = 0; i < 3; i++) run_one(&streams[random_below(MOST_STREAMS)]);
}

void abandon_everything(void) {
    for (stream *s = streams; s < streams + MOST_STREAMS; s++)
        while (s->first) take_first(s, s->first->abandon);
}
