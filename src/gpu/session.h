/* The process's one connection to the GPU. It is kept between calls, and one caller has it at a time. */
#pragma once

#include "gpu/device.h"

enum {
    CHANNELS = STREAMS - STREAM_URGENT_UP, /* the streams that copy */
    SLOTS = 4,                             /* pieces in flight on each */
    QUEUE = 32,                            /* copies waiting on each */
    LOOSE_EVENTS = 2,
    EVENTS = LOOSE_EVENTS + CHANNELS * (SLOTS + QUEUE),
};

typedef struct {
    const device_api *api;
    device_facts facts;
    bool failed; /* once it is set, nothing more is asked of the device */
    char *memory, *pinned;
    int64_t memory_bytes, pinned_bytes;
    device_event events[EVENTS];
} session;

#define ASK(s, function, ...) ((s)->failed = (s)->failed || !(s)->api->function(__VA_ARGS__))

/* NULL if there is no usable GPU. Then *is_full tells whether there is one, with too little memory to start. */
session *session_acquire(bool *is_full);
/* Waits until the device is idle. Returns NULL, or the name of a fault, and then the next caller starts afresh. */
const char *session_release(session *s);

/* The device memory that a call can count on, up to `cap` unless that is 0. */
int64_t session_capacity(session *s, int64_t cap);
/* Makes s->memory at least that large, and no larger than `capacity`. */
bool session_reserve(session *s, int64_t bytes, int64_t capacity);
/* Makes s->pinned at least that large. */
bool session_reserve_pinned(session *s, int64_t bytes);

/* Gives back all that is kept. */
void session_close(void);
