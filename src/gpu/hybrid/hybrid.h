/* The factorization on a CPU and a GPU together. gpu/schedule.h names the blocks.
 *
 * The device holds a slab: some block columns, from their diagonal down. If memory allows, that is the
 * whole matrix. Within a slab the method is right-looking, but only up to a frontier: the columns
 * past it are still on their way, and catch up with one wide product when they are admitted. A later
 * slab catches up in the same way, from panels that are streamed back to the device.
 *
 * The frontier moves by the model's clock and not by the real one, so the bits are the same in every run.
 *
 * A fault must not lose the matrix, and a copy that it cuts short leaves anything. So downloads and the CPU's
 * operations go to a pinned buffer, and a block column is committed from there once it is finished. The caller's
 * matrix holds each column either as it came or finished. */
#pragma once

#include "algo/potrf.h"
#include "gpu/potrf.h"
#include "gpu/schedule.h"
#include "gpu/transfer.h"

enum { COLUMN_READY, PANEL_READY }; /* the session's loose events */
enum { BUFFERS = 2 };               /* for a step's column and the one before it */

/* A1 or A2, and where it is up to date. Its device copy is so as of the panel stream's end. */
typedef struct {
    copy both;
    view host; /* in its buffer */
    bool on_device, coming_home;
    ticket home;
} block;

typedef struct {
    block a1, a2;
    int bad_pivot; /* within it, if the CPU found one */
} column;

typedef struct {
    call *call;
    session *session;
    transfers transfers;
    hybrid_plan plan;
    view a, buffers[BUFFERS];
    column columns[BUFFERS];
    bool pinned;  /* a is */
    char *memory; /* for the CPU's share of any step */
    tiling blocks;
    device_matrix slab, streamed[2];
    int64_t first, end;        /* the slab's block columns */
    int64_t queued, frontier;  /* the first that is not queued for upload; the first that is not admitted */
    ticket arrival[QUEUE];     /* of those in between */
    double clock, sent;        /* in the model: seconds into this slab, and entries that have arrived */
    int64_t issued, committed; /* the first block column that has had no step; the first that is not in a */
    int64_t bad_pivot;
    int steps[SCHEDULES], slabs;
} hybrid;

INLINE int64_t start(const hybrid *h, int64_t j) { return tile_start(&h->blocks, j); }

/* Block rows [i, i_end) of block columns [j, j_end). */
INLINE view on_host(const hybrid *h, int64_t i, int64_t i_end, int64_t j, int64_t j_end) {
    return subview(&h->a, start(h, i), start(h, j), start(h, i_end) - start(h, i), start(h, j_end) - start(h, j));
}

INLINE device_matrix in_slab(const hybrid *h, int64_t i, int64_t i_end, int64_t j, int64_t j_end) {
    const int64_t corner = start(h, h->first);
    return device_part(&h->slab, start(h, i) - corner, start(h, j) - corner, start(h, i_end) - start(h, i),
                       start(h, j_end) - start(h, j));
}

INLINE device_matrix described(const view *a) {
    return (device_matrix){(char *)a->data, a->rows, a->cols, a->ld, a->transposed, QUOTE(PRECISION)[0]};
}

/* Block rows [i, i_end) of block column k. */
INLINE view in_buffer(const hybrid *h, int64_t i, int64_t i_end, int64_t k) {
    return subview(&h->buffers[k % BUFFERS], start(h, i) - start(h, k), 0, start(h, i_end) - start(h, i),
                   tile_extent(&h->blocks, k));
}

INLINE column *column_of(hybrid *h, int64_t k) { return &h->columns[k % BUFFERS]; }

#define begin_column TYPED(hybrid_begin_column)
#define commit_columns TYPED(hybrid_commit_columns)
#define update_columns TYPED(hybrid_update_columns)
#define catch_up TYPED(hybrid_catch_up)
#define slab_bytes TYPED(hybrid_slab_bytes)
#define next_slab TYPED(hybrid_next_slab)
#define run_on_cpu TYPED(hybrid_run_on_cpu)
#define cpu_bytes TYPED(hybrid_cpu_bytes)
#define run_steps TYPED(hybrid_run_steps)

/* Gives block column k a buffer. NULL if the run is over, by a bad pivot before it or by a fault. */
column *begin_column(hybrid *h, int64_t k);
/* Commits the block columns before `needed`, and further while that takes no waiting. It stops after a bad pivot. */
void commit_columns(hybrid *h, int64_t needed);
/* Block columns [j, j_end) take the update from `left`, which holds rows of L from block row j down. */
void update_columns(hybrid *h, int64_t j, int64_t j_end, const device_matrix *left, const char *name, int64_t step);
/* Admits columns, which take the slab's first k panels at once. Only tchol's own plan holds any back. */
void catch_up(hybrid *h, int64_t k);
/* The bytes for a slab of that shape, and for two streamed panels unless it is the whole matrix. */
int64_t slab_bytes(const hybrid *h, int64_t rows, int64_t cols, int64_t nb);
/* Makes the next slab, as wide as memory allows, and brings it up to date. */
void next_slab(hybrid *h, int64_t bytes);
/* The CPU's operations on block column k. run_on_cpu returns what potrf does. */
typedef enum { CPU_SYRK, CPU_GEMM, CPU_POTRF, CPU_TRSM } cpu_operation;
int64_t cpu_bytes(const hybrid *h);
int run_on_cpu(const hybrid *h, cpu_operation operation, int64_t k);
/* All the slabs and their steps, in that much device memory. */
void run_steps(hybrid *h, int64_t bytes);
