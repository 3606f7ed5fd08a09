#include "gpu/transfer.h"

#include "base/range.h"
#include "team/team.h"

#include <string.h>

enum { BYTES_A_TASK = 128 << 10 }; /* some 10 us of memcpy, which repays a thread's start */

static int index_of(device_stream stream) { return (int)stream - STREAM_URGENT_UP; }
static channel *channel_of(transfers *t, device_stream stream) { return &t->channels[index_of(stream)]; }

static device_event slot_event(const transfers *t, device_stream stream, int64_t number) {
    return t->session->events[LOOSE_EVENTS + index_of(stream) * (SLOTS + QUEUE) + number % SLOTS];
}

static device_event start_event(const transfers *t, device_stream stream, int64_t number) {
    return t->session->events[LOOSE_EVENTS + index_of(stream) * (SLOTS + QUEUE) + SLOTS + number % QUEUE];
}

static char *slot_memory(const transfers *t, device_stream stream, int64_t number) {
    return t->session->ring + (index_of(stream) * SLOTS + number % SLOTS) * t->session->facts.piece_bytes;
}

static int64_t pitch(const device_matrix *a) { return a->ld * device_scalar_bytes(a); }
static int64_t run_count(const device_matrix *a) { return a->transposed ? a->rows : a->cols; }
static int64_t run_bytes(const device_matrix *a) {
    return (a->transposed ? a->cols : a->rows) * device_scalar_bytes(a);
}
static char *start_of(const device_matrix *a, const piece *p) { return a->data + p->first * pitch(a) + p->offset; }

/* A rectangular download would overwrite the other triangle. */
static bool is_staged(const transfers *t, const copy *c) { return !t->pinned || c->triangle; }

typedef struct {
    const copy *copy;
    const piece *piece;
    char *slot;
    bool up;
    int64_t runs_a_task;
} staging;

static void stage_runs(void *context, int64_t task, UNUSED int member) {
    const staging *s = context;
    const piece *p = s->piece;
    const device_matrix *host = &s->copy->host;
    for (int64_t r = task * s->runs_a_task; r < min(p->runs, (task + 1) * s->runs_a_task); r++) {
        const int64_t each = device_scalar_bytes(host), length = run_bytes(host) / each;
        const range places =
            s->copy->triangle ? lower_part(host->transposed, length, p->first + r) : (range){0, length};
        const int64_t begin = max(places.first * each - p->offset, 0),
                      end = min(places.end * each - p->offset, p->bytes);
        char *theirs = start_of(host, p) + r * pitch(host) + begin, *ours = s->slot + r * p->bytes + begin;
        if (begin < end) memcpy(s->up ? ours : theirs, s->up ? theirs : ours, (size_t)(end - begin));
    }
}

/* Between the caller's matrix and a slot, on the team. */
static void stage(transfers *t, device_stream stream, int64_t number) {
    const channel *ch = channel_of(t, stream);
    const piece *p = &ch->slots[number % SLOTS];
    staging s = {&ch->queue[p->copy % QUEUE], p, slot_memory(t, stream, number), goes_up(stream),
                 ceil_div(BYTES_A_TASK, p->bytes)};
    if (is_staged(t, s.copy)) team_for(t->threads, ceil_div(p->runs, s.runs_a_task), stage_runs, &s);
}

static bool issue_piece(transfers *t, device_stream stream) {
    channel *ch = channel_of(t, stream);
    if (ch->issued == ch->added || ch->pieces_issued - ch->pieces_done == SLOTS) return false;
    const copy *c = &ch->queue[ch->issued % QUEUE];
    const int64_t number = ch->pieces_issued++, room = t->session->facts.piece_bytes, whole = run_bytes(&c->host);
    piece *p = &ch->slots[number % SLOTS];
    *p = (piece){ch->issued, ch->next.first, clamp(room / whole, 1, run_count(&c->host) - ch->next.first),
                 ch->next.offset, min(room, whole - ch->next.offset)};
    if (p->first == 0 && p->offset == 0) ASK(t->session, wait, stream, start_event(t, stream, ch->issued));
    if (goes_up(stream)) stage(t, stream, number);

    char *host = is_staged(t, c) ? slot_memory(t, stream, number) : start_of(&c->host, p),
         *device = start_of(&c->device, p);
    const int64_t host_pitch = is_staged(t, c) ? p->bytes : pitch(&c->host);
    timeline_begin(t->timeline, stream, goes_up(stream) ? "upload" : "download", c->step);
    if (goes_up(stream))
        ASK(t->session, copy, stream, device, pitch(&c->device), host, host_pitch, p->bytes, p->runs);
    else
        ASK(t->session, copy, stream, host, host_pitch, device, pitch(&c->device), p->bytes, p->runs);
    timeline_end(t->timeline);
    ASK(t->session, record, slot_event(t, stream, number), stream);
    ch->bytes += p->bytes * p->runs;

    ch->next = p->offset + p->bytes < whole ? (piece){.first = p->first, .offset = p->offset + p->bytes}
                                            : (piece){.first = p->first + p->runs};
    if (ch->next.first == run_count(&c->host)) {
        ch->last_piece[ch->issued++ % QUEUE] = number;
        ch->next = (piece){0};
    }
    return true;
}

static bool retire_piece(transfers *t, device_stream stream) {
    channel *ch = channel_of(t, stream);
    bool arrived = false;
    if (ch->pieces_done < ch->pieces_issued) ASK(t->session, query, slot_event(t, stream, ch->pieces_done), &arrived);
    if (!arrived || t->session->failed) return false;
    if (!goes_up(stream)) stage(t, stream, ch->pieces_done);
    ch->done += ch->done < ch->issued && ch->last_piece[ch->done % QUEUE] == ch->pieces_done;
    ch->pieces_done++;
    return true;
}

/* One piece on each channel; but while an urgent one moves, the others wait. False if none could. */
static bool advance(transfers *t) {
    bool moved = false;
    for (device_stream stream = STREAM_URGENT_UP; stream < STREAMS && !(moved && stream == STREAM_UP); stream++) {
        moved |= retire_piece(t, stream);
        moved |= !t->session->failed && issue_piece(t, stream);
    }
    return moved;
}

static void await(transfers *t, const int64_t *count, int64_t wanted) {
    for (int turns = 0; *count < wanted && !t->session->failed;) {
        if (advance(t))
            turns = 0;
        else
            team_wait(&turns);
    }
}

void transfer_progress(transfers *t) { advance(t); }

bool transfer_has_room(transfers *t, device_stream stream, int copies) {
    return channel_of(t, stream)->added - channel_of(t, stream)->done + copies <= QUEUE;
}

ticket transfer_add(transfers *t, device_stream stream, const copy *c, device_stream after) {
    channel *ch = channel_of(t, stream);
    if (c->host.rows == 0 || c->host.cols == 0) return (ticket){stream, ch->added};
    await(t, &ch->done, ch->added + 1 - QUEUE);
    if (t->session->failed) return (ticket){stream, 0};
    ch->queue[ch->added % QUEUE] = *c;
    ASK(t->session, record, start_event(t, stream, ch->added), after);
    return (ticket){stream, ++ch->added};
}

bool transfer_is_done(transfers *t, ticket copy) {
    return copy.number == 0 || channel_of(t, copy.stream)->done >= copy.number;
}

void transfer_precede(transfers *t, ticket copy, device_stream stream) {
    if (transfer_is_done(t, copy)) return;
    const channel *ch = channel_of(t, copy.stream);
    await(t, &ch->issued, copy.number);
    if (!transfer_is_done(t, copy))
        ASK(t->session, wait, stream, slot_event(t, copy.stream, ch->last_piece[(copy.number - 1) % QUEUE]));
}

void transfer_finish(transfers *t, ticket copy) {
    if (copy.number) await(t, &channel_of(t, copy.stream)->done, copy.number);
}

void transfer_finish_all(transfers *t) {
    for (channel *ch = t->channels; ch < t->channels + CHANNELS; ch++) await(t, &ch->done, ch->added);
}

int64_t transfer_bytes(const transfers *t, bool up) {
    return t->channels[index_of(up ? STREAM_UP : STREAM_DOWN)].bytes +
           t->channels[index_of(up ? STREAM_URGENT_UP : STREAM_URGENT_DOWN)].bytes;
}
