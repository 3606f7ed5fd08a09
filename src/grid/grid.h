/* The triangular grid of processing elements (PEs). PE (i, j), i >= j, owns tile (i, j) and acts
 * when its messages have come. In step k:
 *
 *   PE                   receives        does    sends
 *   (k, k)                               potrf   its tile down column k
 *   (i, k), i > k        column          trsm    its tile along row i
 *   (i, i), i > k        row             syrk    the row's message on, down column i
 *   (i, j), i > j > k    row, column     gemm
 *
 * The grid decides who acts when, and carries the messages. It knows nothing of scalars: what an
 * operation does is the caller's `act`. */
#pragma once

#include "base/call.h"
#include "grid/tiling.h"

typedef enum { PE_POTRF, PE_TRSM, PE_SYRK, PE_GEMM } pe_operation;

/* What PE (i, j) does in step k. */
typedef struct {
    pe_operation operation;
    int64_t i, j, k;
    void *row;    /* the message that holds tile (i, k); potrf and trsm fill it */
    void *column; /* the message that holds tile (j, k) */
} pe_task;

/* What `act` may return for a trsm: its tile is all zeros. The message says so, and its receivers do nothing. */
enum { PE_EMPTY = -1 };

typedef struct {
    tiling tiles;
    int64_t message_bytes, last_row_message_bytes;
    int64_t callers_bytes; /* at the start of the workspace, which the grid leaves alone */
    /* Returns 0, PE_EMPTY, or for potrf the index from 1 of a bad pivot in the tile. */
    int64_t (*act)(const void *context, const pe_task *task);
    const void *context;
} grid_job;

/* Runs the job on up to that many threads. Returns 0, the index from 1 of the first bad pivot in the
 * matrix, or TCHOL_ERR_MEMORY before any PE has acted. */
int64_t grid_run(call *c, const grid_job *job, int threads);
/* The workspace that it takes. */
int64_t grid_bytes(const grid_job *job, int threads);
