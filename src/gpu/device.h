/* All that the hybrid asks of a GPU. libtchol_cuda implements it.
 *
 * Streams and events behave as in CUDA: work on one stream runs in order, and a wait refers to the
 * event's latest record at the time of the call. Every function that returns bool returns false on a fault. */
#pragma once

#include "base/common.h"
#include "tchol.h"

enum { DEVICE_ABI = 2 };

typedef enum {
    STREAM_PANEL,    /* the critical path; it has priority */
    STREAM_TRAILING, /* the large updates */
    STREAM_URGENT_UP,
    STREAM_URGENT_DOWN,
    STREAM_UP,
    STREAM_DOWN,
    STREAMS
} device_stream;

typedef void *device_event;

/* As a view, in device memory. The operands of one operation are all transposed, or none is. */
typedef struct {
    char *data;
    int64_t rows, cols, ld;
    bool transposed;
    char precision; /* s, d, c or z */
} device_matrix;

/* Nominal figures, never timings: what is planned from them must be the same in every run. */
typedef struct {
    char name[128];
    double single_flops, double_flops; /* a second, in a large gemm */
    double memory_rate, link_rate;     /* bytes a second */
    double latency;                    /* seconds from one small operation or copy to the next */
    int64_t piece_bytes;               /* enough for a copy to reach the link's rate */
    int multiprocessors;
} device_facts;

typedef struct {
    const char *name; /* static */
    bool is_out_of_memory;
} device_fault;

typedef struct {
    int abi;
    /* Enters, and makes the streams and handles. `close` and `leave` follow even if it fails. */
    bool (*open)(device_facts *facts);
    void (*close)(void);
    /* Around each use, which may come from any thread. */
    bool (*enter)(void);
    void (*leave)(void);
    /* The first since `open`. */
    device_fault (*fault)(void);

    bool (*available)(int64_t *bytes);
    void *(*allocate)(int64_t bytes, bool pinned); /* on the device, or pinned on the host; NULL is no fault */
    void (*release)(void *memory, bool pinned);
    bool (*is_pinned)(const void *host, int64_t bytes);

    bool (*create_event)(device_event *event, bool timed);
    void (*destroy_event)(device_event event);
    bool (*record)(device_event event, device_stream stream);
    bool (*wait)(device_stream stream, device_event event);
    bool (*query)(device_event event, bool *done);
    bool (*elapsed)(device_event from, device_event to, double *seconds);
    bool (*synchronize)(device_stream stream);

    /* `runs` runs of `bytes`, in the stream's direction. The host's side is pinned. */
    bool (*copy)(device_stream stream, char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t bytes,
                 int64_t runs);

    /* A = L L'. A bad pivot leaves a diagonal entry that is not positive and finite; the rows above it are right. */
    bool (*potrf)(device_stream stream, const device_matrix *a);
    /* A := A inv(L') */
    bool (*trsm)(device_stream stream, const device_matrix *a, const device_matrix *l);
    /* C -= A A', in the lower triangle */
    bool (*syrk)(device_stream stream, const device_matrix *c, const device_matrix *a);
    /* C -= A B' */
    bool (*gemm)(device_stream stream, const device_matrix *c, const device_matrix *a, const device_matrix *b);
} device_api;

INLINE bool goes_up(device_stream stream) { return stream == STREAM_UP || stream == STREAM_URGENT_UP; }

INLINE int64_t device_scalar_bytes(const device_matrix *a) {
    return a->precision == 's' ? 4 : a->precision == 'z' ? 16 : 8;
}

/* Its runs of memory, as range.h describes them. */
INLINE int64_t device_runs(const device_matrix *a) { return a->transposed ? a->rows : a->cols; }
INLINE int64_t device_pitch(const device_matrix *a) { return a->ld * device_scalar_bytes(a); }
INLINE int64_t device_run_bytes(const device_matrix *a) {
    return (a->transposed ? a->cols : a->rows) * device_scalar_bytes(a);
}

INLINE device_matrix device_part(const device_matrix *a, int64_t i, int64_t j, int64_t rows, int64_t cols) {
    const int64_t offset = a->transposed ? j + i * a->ld : i + j * a->ld;
    return (device_matrix){a->data + offset * device_scalar_bytes(a), rows, cols, a->ld, a->transposed, a->precision};
}

/* What libtchol_cuda exports. */
TCHOL_API extern const device_api tchol_cuda_device;
