/* Copies between the host and the device.
 *
 * Each copying stream is a channel with a queue of copies. A copy goes in pieces, a few at a time, so
 * that an urgent one never waits behind a large one. There is no thread for this: every wait
 * below moves all channels along. */
#pragma once

#include "gpu/timeline.h"

typedef struct {
    device_matrix host, device; /* the same shape */
    bool staged;                /* it passes through the ring, which only STREAM_UP has; else the host's is pinned */
    bool triangle;              /* of a staged one, only the lower triangle is to be read */
    int64_t step;
} copy;

/* The copies of a channel are numbered from 1. Ticket 0 is always done. */
typedef struct {
    device_stream stream;
    int64_t number;
} ticket;

typedef struct {
    copy queue[QUEUE];
    int64_t last_piece[QUEUE];
    int64_t next_run;            /* of the copy that is being issued */
    int64_t added, issued, done; /* copies */
    int64_t pieces_issued, pieces_done, bytes;
} channel;

typedef struct {
    session *session;
    timeline *timeline;
    char *ring;          /* pinned: a piece for each slot */
    int64_t piece_bytes; /* at least the longest run */
    int threads;
    channel channels[CHANNELS];
} transfers;

/* Queues a copy, which starts after the work that `after` holds now. */
ticket transfer_add(transfers *t, device_stream stream, const copy *c, device_stream after);
bool transfer_has_room(transfers *t, device_stream stream, int copies);

/* Later work on `stream` will wait for the copy. */
void transfer_precede(transfers *t, ticket copy, device_stream stream);
bool transfer_is_done(transfers *t, ticket copy);
void transfer_finish(transfers *t, ticket copy);
void transfer_finish_all(transfers *t);
/* Does what can be done without waiting. */
void transfer_progress(transfers *t);

/* That have gone up, or down. */
int64_t transfer_bytes(const transfers *t, bool up);
