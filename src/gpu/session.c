#include "gpu/session.h"

#include "gpu/load.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { HEADROOM = 256 << 20 }; /* cuBLAS loads its kernels, and may allocate, when it is first asked for each */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t owner; /* the process that first came here: CUDA does not survive a fork */
static session the_session;
typedef enum { CLOSED, OPEN, ABSENT, FULL } session_state;
static session_state state;

static bool take_lock(void) {
    pid_t first = 0;
    const bool ours = atomic_compare_exchange_strong(&owner, &first, getpid()) || first == getpid();
    return ours && pthread_mutex_lock(&lock) == 0;
}

static void tear_down(session *s) {
    for (int i = 0; i < EVENTS; i++)
        if (s->events[i]) s->api->destroy_event(s->events[i]);
    if (s->memory) s->api->release(s->memory, false);
    if (s->pinned) s->api->release(s->pinned, true);
    s->api->close();
    s->api->leave();
    *s = (session){0};
}

static session_state set_up(session *s) {
    if (!(s->api = load_device())) return ABSENT;
    ASK(s, open, &s->facts);
    for (int i = 0; i < EVENTS; i++) ASK(s, create_event, &s->events[i], false);
    if (!s->failed) return OPEN;
    const bool is_full = s->api->fault().is_out_of_memory;
    tear_down(s);
    return is_full ? FULL : ABSENT;
}

session *session_acquire(bool *is_full) {
    *is_full = false;
    if (!take_lock()) return NULL;
    session *s = &the_session;
    if (state == OPEN && !s->api->enter()) {
        tear_down(s);
        state = CLOSED;
    }
    if (state == CLOSED) state = set_up(s);
    if (state == OPEN) return s;
    *is_full = state == FULL;
    pthread_mutex_unlock(&lock);
    return NULL;
}

const char *session_release(session *s) {
    /* Even after a fault: no copy may read the caller's memory once the call is over. */
    for (device_stream stream = 0; stream < STREAMS; stream++) s->failed |= !s->api->synchronize(stream);
    const char *fault = s->failed ? s->api->fault().name : NULL;
    if (fault) {
        tear_down(s);
        state = CLOSED;
    } else {
        s->api->leave();
    }
    pthread_mutex_unlock(&lock);
    return fault;
}

int64_t session_capacity(session *s, int64_t cap) {
    int64_t unused = 0;
    ASK(s, available, &unused);
    const int64_t all = unused + s->memory_bytes, capacity = max(all - max(all / 16, HEADROOM), 0);
    return cap ? min(cap, capacity) : capacity;
}

bool session_reserve(session *s, int64_t bytes, int64_t capacity) {
    if (s->memory_bytes >= bytes && s->memory_bytes <= capacity) return true;
    if (s->memory) s->api->release(s->memory, false);
    s->memory = s->api->allocate(bytes, false);
    s->memory_bytes = s->memory ? bytes : 0;
    return s->memory != NULL;
}

bool session_reserve_pinned(session *s, int64_t bytes) {
    if (s->pinned_bytes >= bytes) return true;
    if (s->pinned) s->api->release(s->pinned, true);
    s->pinned = s->api->allocate(bytes, true);
    s->pinned_bytes = s->pinned ? bytes : 0;
    return s->pinned != NULL;
}

void session_close(void) {
    if (!owner || !take_lock()) return;
    if (state == OPEN) {
        the_session.api->enter();
        tear_down(&the_session);
    }
    state = CLOSED;
    pthread_mutex_unlock(&lock);
}
