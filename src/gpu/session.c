#include "gpu/session.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t owner; /* the process that first came here: CUDA does not survive a fork */
static session the_session;
static enum { CLOSED, OPEN, ABSENT } state;

static bool take_lock(void) {
    pid_t first = 0;
    const bool ours = atomic_compare_exchange_strong(&owner, &first, getpid()) || first == getpid();
    return ours && pthread_mutex_lock(&lock) == 0;
}

static const device_api *load(void) {
    void *library = dlopen("libtchol_cuda.so.0", RTLD_NOW | RTLD_LOCAL);
    const device_api *api = library ? dlsym(library, "tchol_cuda_device") : NULL;
    return api && api->abi == DEVICE_ABI ? api : NULL;
}

static void tear_down(session *s) {
    for (int i = 0; i < EVENTS; i++)
        if (s->events[i]) s->api->destroy_event(s->events[i]);
    if (s->memory) s->api->release(s->memory, false);
    if (s->ring) s->api->release(s->ring, true);
    s->api->close();
    s->api->leave();
    *s = (session){0};
}

static bool set_up(session *s) {
    if (!(s->api = load())) return false;
    ASK(s, open, &s->facts);
    s->failed = s->failed || !s->api->enter();
    for (int i = 0; i < EVENTS; i++) ASK(s, create_event, &s->events[i], false);
    if (!s->failed && (s->ring = s->api->allocate(CHANNELS * SLOTS * s->facts.piece_bytes, true))) return true;
    tear_down(s);
    return false;
}

session *session_acquire(void) {
    if (!take_lock()) return NULL;
    session *s = &the_session;
    if (state == OPEN && !s->api->enter()) tear_down(s), state = ABSENT;
    if (state == CLOSED) state = set_up(s) ? OPEN : ABSENT;
    if (state == OPEN) return s;
    pthread_mutex_unlock(&lock);
    return NULL;
}

bool session_release(session *s) {
    /* Even after a fault: no copy may reach the caller's memory once the call is over. */
    for (device_stream stream = 0; stream < STREAMS; stream++) s->failed |= !s->api->synchronize(stream);
    const bool failed = s->failed;
    if (failed)
        tear_down(s), state = CLOSED;
    else
        s->api->leave();
    pthread_mutex_unlock(&lock);
    return !failed;
}

int64_t session_capacity(session *s, int64_t cap) {
    int64_t unused = 0;
    ASK(s, available, &unused);
    const int64_t capacity = (unused + s->memory_bytes) / 16 * 15; /* cuBLAS and other programs need some */
    return cap ? min(cap, capacity) : capacity;
}

bool session_reserve(session *s, int64_t bytes, int64_t capacity) {
    if (s->memory_bytes >= bytes && s->memory_bytes <= capacity) return true;
    if (s->memory) s->api->release(s->memory, false);
    s->memory = s->api->allocate(bytes, false);
    s->memory_bytes = s->memory ? bytes : 0;
    return s->memory != NULL;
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
