#include "gpu/transfer.h"

#include "gpu/staging.h"
#include "team/team.h"

static int index_of(device_stream stream) { return (int)stream - STREAM_URGENT_UP; }
static channel *channel_of(transfers *t, device_stream stream) { return &t->channels[index_of(stream)]; }

static device_event slot_event(const transfers *t, device_stream stream, int64_t number) {
    return t->session->events[LOOSE_EVENTS + index_of(stream) * (SLOTS + QUEUE) + number % SLOTS];
}

static device_event start_event(const transfers *t, device_stream stream, int64_t number) {
    return t->session->events[LOOSE_EVENTS + index_of(stream) * (SLOTS + QUEUE) + SLOTS + number % QUEUE];
}

static bool issue_piece(transfers *t, device_stream stream) {
    channel *ch = channel_of(t, stream);
    if (ch->issued == ch->added || ch->pieces_issued - ch->pieces_done == SLOTS) return false;
    const copy *c = &ch->queue[ch->issued % QUEUE];
    const int64_t number = ch->pieces_issued++, bytes = device_run_bytes(&c->host), first = ch->next_run;
    const int64_t runs = min(t->piece_bytes / bytes, device_runs(&c->host) - first);
    if (first == 0) ASK(t->session, wait, stream, start_event(t, stream, ch->issued));

    const int64_t pitch = device_pitch(&c->device), host_pitch = c->staged ? bytes : device_pitch(&c->host);
    char *device = c->device.data + first * pitch;
    char *host = c->staged ? t->ring + number % SLOTS * t->piece_bytes : c->host.data + first * host_pitch;
    if (c->staged) stage(t->threads, host, host_pitch, &c->host, (range){first, first + runs}, c->triangle);
    timeline_begin(t->timeline, stream, goes_up(stream) ? "upload" : "download", c->step);
    if (goes_up(stream))
        ASK(t->session, copy, stream, device, pitch, host, host_pitch, bytes, runs);
    else
        ASK(t->session, copy, stream, host, host_pitch, device, pitch, bytes, runs);
    timeline_end(t->timeline);
    ASK(t->session, record, slot_event(t, stream, number), stream);
    ch->bytes += bytes * runs;

    ch->next_run += runs;
    if (ch->next_run == device_runs(&c->host)) {
        ch->last_piece[ch->issued++ % QUEUE] = number;
        ch->next_run = 0;
    }
    return true;
}

static bool retire_piece(transfers *t, device_stream stream) {
    channel *ch = channel_of(t, stream);
    bool arrived = false;
    if (ch->pieces_done < ch->pieces_issued) ASK(t->session, query, slot_event(t, stream, ch->pieces_done), &arrived);
    if (!arrived || t->session->failed) return false;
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
