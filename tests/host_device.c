#include "host_device.h"

#include "harness.h"

#include <complex.h>
#include <math.h>

host_device_state host_device;

typedef struct {
    device_stream stream;
    int64_t position; /* it has happened once the stream has run this much */
} point;

typedef struct {
    enum { WAIT, COPY, POTRF, TRSM, SYRK, GEMM } kind;
    point awaited;
    device_matrix c, a, b; /* a copy goes from a to c, in bytes */
} operation;

static struct {
    operation *all;
    int64_t queued, done;
} streams[STREAMS];

static struct {
    char *memory;
    int64_t bytes;
} blocks[2]; /* on the device; pinned */

static bool broken;

static double _Complex get(const device_matrix *m, int64_t i, int64_t j) {
    const void *at = device_part(m, i, j, 1, 1).data;
    return m->precision == 's'   ? *(float *)at
           : m->precision == 'd' ? *(double *)at
           : m->precision == 'c' ? *(float _Complex *)at
                                 : *(double _Complex *)at;
}

static void set(const device_matrix *m, int64_t i, int64_t j, double _Complex x) {
    void *at = device_part(m, i, j, 1, 1).data;
    if (m->precision == 's') *(float *)at = (float)creal(x);
    if (m->precision == 'd') *(double *)at = creal(x);
    if (m->precision == 'c') *(float _Complex *)at = (float _Complex)x;
    if (m->precision == 'z') *(double _Complex *)at = x;
}

static void compute(const operation *o) {
    const bool solves = o->kind == POTRF || o->kind == TRSM, lower = o->kind == POTRF || o->kind == SYRK;
    for (int64_t i = 0; i < o->c.rows; i++)
        for (int64_t j = 0; j < (lower ? i + 1 : o->c.cols); j++) {
            double _Complex x = get(&o->c, i, j);
            for (int64_t k = 0; k < (solves ? j : o->a.cols); k++) x -= get(&o->a, i, k) * conj(get(&o->b, j, k));
            set(&o->c, i, j, !solves ? x : lower && i == j ? sqrt(creal(x)) : x / creal(get(&o->b, j, j)));
        }
}

static bool has_happened(point p) { return streams[p.stream].done >= p.position; }

/* Runs the stream's next operation, if there is one and it need not wait. */
static bool run_one(device_stream s) {
    if (streams[s].done == streams[s].queued) return false;
    const operation *o = &streams[s].all[streams[s].done];
    if (o->kind == WAIT && !has_happened(o->awaited)) return false;
    for (int64_t r = 0; o->kind == COPY && r < o->c.cols; r++)
        memcpy(o->c.data + r * o->c.ld, o->a.data + r * o->a.ld, o->c.rows);
    if (o->kind > COPY) compute(o);
    streams[s].done++;
    return true;
}

static void force(point p) {
    while (!has_happened(p)) {
        for (int s = STREAMS - 1; s >= 0 && host_device.temper == ADVERSE; s--)
            while (s != (int)p.stream && run_one(s)) continue;
        if (!run_one(p.stream)) force(streams[p.stream].all[streams[p.stream].done].awaited);
    }
}

/* Every call starts here. False if it is to fail. */
static bool call(void) {
    for (int i = 0; host_device.temper == SHUFFLED && i < 2; i++) run_one(random_int(0, STREAMS - 1));
    const bool fails = ++host_device.calls == host_device.failing_call;
    broken |= fails && host_device.sticky;
    return !fails && !broken;
}

static bool enqueue(device_stream s, operation o) {
    if (!call()) return false;
    if (streams[s].queued % 64 == 0) streams[s].all = realloc(streams[s].all, (streams[s].queued + 64) * sizeof o);
    streams[s].all[streams[s].queued++] = o;
    return true;
}

static bool lies_in(bool pinned, const char *first, int64_t bytes) {
    return first >= blocks[pinned].memory && first + bytes <= blocks[pinned].memory + blocks[pinned].bytes;
}

static bool enqueue_arithmetic(device_stream s, operation o) {
    const device_matrix *operands[] = {&o.c, &o.a, &o.b};
    for (int i = 0; i < 3; i++) {
        const device_matrix *m = operands[i];
        const char *last = device_part(m, m->rows - 1, m->cols - 1, 1, 1).data;
        host_device.misuses += m->rows < 1 || m->cols < 1 || m->ld < (m->transposed ? m->cols : m->rows) ||
                               !lies_in(false, m->data, last - m->data + device_scalar_bytes(m));
    }
    host_device.misuses += s > STREAM_TRAILING || o.c.rows != o.a.rows || o.c.cols != o.b.rows || o.a.cols != o.b.cols;
    return enqueue(s, o);
}

static bool potrf(device_stream s, const device_matrix *a) {
    return enqueue_arithmetic(s, (operation){POTRF, {0}, *a, *a, *a});
}
static bool trsm(device_stream s, const device_matrix *a, const device_matrix *l) {
    return enqueue_arithmetic(s, (operation){TRSM, {0}, *a, *a, *l});
}
static bool syrk(device_stream s, const device_matrix *c, const device_matrix *a) {
    return enqueue_arithmetic(s, (operation){SYRK, {0}, *c, *a, *a});
}
static bool gemm(device_stream s, const device_matrix *c, const device_matrix *a, const device_matrix *b) {
    return enqueue_arithmetic(s, (operation){GEMM, {0}, *c, *a, *b});
}

static bool copy(device_stream s, char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t bytes,
                 int64_t runs) {
    const bool up = goes_up(s),
               direct = !lies_in(true, up ? from : to, (runs - 1) * (up ? from_pitch : to_pitch) + bytes);
    host_device.direct_copies += direct;
    host_device.misuses += (direct && !host_device.all_pinned) || bytes > min(to_pitch, from_pitch) ||
                           !lies_in(false, up ? to : from, (runs - 1) * (up ? to_pitch : from_pitch) + bytes);
    return enqueue(s, (operation){.kind = COPY,
                                  .c = {.data = to, .rows = bytes, .cols = runs, .ld = to_pitch},
                                  .a = {.data = (char *)from, .ld = from_pitch}});
}

static bool create_event(device_event *event, bool timed) {
    (void)timed;
    *event = call() ? calloc(1, sizeof(point)) : NULL;
    host_device.events += *event != NULL;
    return *event;
}

static void destroy_event(device_event event) { host_device.events--, free(event); }
static bool record(device_event event, device_stream s) {
    return call() && (*(point *)event = (point){s, streams[s].queued}, true);
}

static bool wait_for(device_stream s, device_event event) {
    return ++host_device.waits == host_device.dropped_wait ||
           enqueue(s, (operation){.kind = WAIT, .awaited = *(point *)event});
}

/* A host that keeps asking is waiting, so now and then the work gets done. */
static bool query(device_event event, bool *done) {
    if (!call()) return false;
    if (random_int(0, 11) == 0) force(*(point *)event);
    *done = has_happened(*(point *)event);
    return true;
}

/* After a fault that stays, queued work never runs. */
static bool synchronize(device_stream s) {
    const bool ok = call();
    if (!broken) force((point){s, streams[s].queued});
    return ok;
}

static bool elapsed(device_event from, device_event to, double *seconds) {
    host_device.misuses += !has_happened(*(point *)from) || !has_happened(*(point *)to);
    *seconds = 1e-6 * (double)((point *)to)->position;
    return call();
}

static bool available(int64_t *bytes) { return *bytes = host_device.memory - host_device.in_use, call(); }
static bool is_pinned(const void *host, int64_t bytes) { return (void)host, (void)bytes, host_device.all_pinned; }

static void *allocate(int64_t bytes, bool pinned) {
    if (!pinned && bytes > host_device.memory - host_device.hidden) return NULL;
    host_device.misuses += blocks[pinned].memory != NULL;
    if (!pinned) host_device.most_in_use = max(host_device.most_in_use, host_device.in_use = bytes);
    blocks[pinned].bytes = bytes;
    return blocks[pinned].memory = memset(calloc(1, bytes), 0xff, bytes);
}

static void release(void *memory, bool pinned) {
    if (!pinned) host_device.in_use = 0;
    blocks[pinned].memory = NULL;
    free(memory);
}

static bool open_device(device_facts *facts) {
    host_device.opens++;
    /* Pieces this small split even a test's columns. */
    *facts =
        (device_facts){"a test device", 2 * host_device.double_flops, host_device.double_flops, 1e13, 1e12, 1e-8, 1040};
    return call();
}

static void close_device(void) {
    for (int s = 0; s < STREAMS; s++) {
        host_device.misuses += !broken && streams[s].done < streams[s].queued;
        free(streams[s].all);
    }
    memset(streams, 0, sizeof streams);
}

static void leave(void) {}

bool is_real_gpu(void) { return getenv("TCHOL_TEST_ON_GPU"); }

static const device_api *in_use;

/* Once a test has asked for it, the library finds this device where it looks for libtchol_cuda. */
void *real_dlopen(const char *path, int flags) __asm__("__real_dlopen");
void *real_dlsym(void *library, const char *name) __asm__("__real_dlsym");
void *diverted_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");
void *diverted_dlsym(void *library, const char *name) __asm__("__wrap_dlsym");

void *diverted_dlopen(const char *path, int flags) {
    return in_use && path && strstr(path, "libtchol_cuda") ? &in_use : real_dlopen(path, flags);
}

void *diverted_dlsym(void *library, const char *name) {
    return library == &in_use ? (void *)in_use : real_dlsym(library, name);
}

void use_test_device(void) {
    static const device_api api = {DEVICE_ABI, open_device, close_device, call,          leave,  available, allocate,
                                   release,    is_pinned,   create_event, destroy_event, record, wait_for,  query,
                                   elapsed,    synchronize, copy,         potrf,         trsm,   syrk,      gemm};
    tchol_release();
    if (!is_real_gpu()) in_use = &api;
    host_device = (host_device_state){.double_flops = 1e11, .memory = 1 << 30};
    broken = false;
    tchol_set_device(TCHOL_DEVICE_CUDA);
}
