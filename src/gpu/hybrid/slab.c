/* What the device holds: slabs, their uploads, and the columns that catch up. */
#include "gpu/hybrid/hybrid.h"

void update_columns(hybrid *h, int64_t j, int64_t j_end, const device_matrix *left, const char *name, int64_t step) {
    if (j >= j_end || left->cols == 0) return;
    const device_matrix square = in_slab(h, j, j_end, j, j_end), below = in_slab(h, j_end, h->blocks.count, j, j_end);
    const device_matrix top = device_part(left, 0, 0, square.rows, left->cols);
    const device_matrix rest = device_part(left, square.rows, 0, below.rows, left->cols);
    timeline_begin(h->transfers.timeline, STREAM_TRAILING, name, step);
    ASK(h->session, syrk, STREAM_TRAILING, &square, &top);
    if (below.rows) ASK(h->session, gemm, STREAM_TRAILING, &below, &rest, &top);
    timeline_end(h->transfers.timeline);
    h->clock +=
        update_time(&h->plan, (double)square.rows * ((double)square.rows / 2 + (double)below.rows), (double)left->cols);
}

/* Block rows [i, i_end) of block column j, from the caller's matrix. */
static ticket upload(hybrid *h, int64_t i, int64_t i_end, int64_t j, const device_matrix *to, device_stream after) {
    const view from = on_host(h, i, i_end, j, j + 1);
    const copy c = {described(&from), *to, .staged = !h->pinned || i == j, .triangle = i == j, .step = j};
    return transfer_add(&h->transfers, STREAM_UP, &c, after);
}

/* Queues uploads up to column `needed`, and further while that takes no waiting. */
static void queue_uploads(hybrid *h, int64_t needed) {
    for (; h->queued < h->end && (h->queued < needed || transfer_has_room(&h->transfers, STREAM_UP, 2)) &&
           h->queued - h->frontier < QUEUE;
         h->queued++) {
        const int64_t j = h->queued, count = h->blocks.count;
        const device_matrix a1 = in_slab(h, j, j + 1, j, j + 1), a2 = in_slab(h, j + 1, count, j, j + 1);
        upload(h, j, j + 1, j, &a1, STREAM_UP);
        h->arrival[j % QUEUE] = upload(h, j + 1, count, j, &a2, STREAM_UP);
    }
}

static double entries_in(const hybrid *h, int64_t j) {
    return (double)tile_extent(&h->blocks, j) * (double)(h->a.rows - start(h, j));
}

/* Moves the frontier to column `needed`, or as far as the uploads have got by the model's clock. */
static void admit(hybrid *h, int64_t needed) {
    const double rate = h->plan.rates.arrival;
    for (; h->frontier < h->end && (h->frontier < needed || h->sent + entries_in(h, h->frontier) <= h->clock * rate);
         h->frontier++) {
        queue_uploads(h, h->frontier + 1);
        transfer_precede(&h->transfers, h->arrival[h->frontier % QUEUE], STREAM_TRAILING);
        h->sent += entries_in(h, h->frontier);
    }
    h->clock = fmax(h->clock, h->sent / rate);
    queue_uploads(h, 0);
}

void catch_up(hybrid *h, int64_t k) {
    const int64_t from = h->frontier;
    admit(h, h->plan.asked == TCHOL_SCHEDULE_AUTO || k == 0 ? k + 2 : h->end);
    const device_matrix left = in_slab(h, from, h->blocks.count, h->first, k);
    update_columns(h, from, h->frontier, &left, "catch up", k);
    if (from <= k + 1) ASK(h->session, record, h->session->events[COLUMN_READY], STREAM_TRAILING);
}

static int64_t leading_dimension(int64_t length) { return round_up(length, length < 256 ? 1 : 32); }

/* Takes a rows x cols matrix from the device memory at *cursor. */
static device_matrix carve(const hybrid *h, char **cursor, int64_t rows, int64_t cols) {
    const view shape = {(scalar *)*cursor, rows, cols, leading_dimension(h->a.transposed ? cols : rows),
                        h->a.transposed,   false};
    *cursor += shape.ld * (h->a.transposed ? rows : cols) * (int64_t)sizeof(scalar);
    return described(&shape);
}

int64_t slab_bytes(const hybrid *h, int64_t rows, int64_t cols, int64_t nb) {
    const int64_t panels = cols == h->a.rows ? 0 : 2;
    if (h->a.transposed)
        return rows * (leading_dimension(cols) + panels * leading_dimension(nb)) * (int64_t)sizeof(scalar);
    return leading_dimension(rows) * (cols + panels * nb) * (int64_t)sizeof(scalar);
}

void next_slab(hybrid *h, int64_t bytes) {
    const int64_t nb = h->plan.nb, count = h->blocks.count;
    h->first = h->end;
    const int64_t rows = h->a.rows - start(h, h->first);
    for (h->end = count; slab_bytes(h, rows, start(h, h->end) - start(h, h->first), nb) > bytes;) h->end--;
    char *cursor = h->session->memory;
    h->slab = carve(h, &cursor, rows, start(h, h->end) - start(h, h->first));
    h->queued = h->frontier = max(h->first, 1); /* the very first panel starts on the host */
    h->clock = h->sent = 0;
    h->slabs++;
    if (h->first == 0) {
        queue_uploads(h, 0);
        transfer_progress(&h->transfers);
        return;
    }
    admit(h, h->end);
    for (int i = 0; i < 2; i++) h->streamed[i] = carve(h, &cursor, rows, nb);
    ticket arrival[2];
    for (int64_t p = -1; p < h->first; p++) { /* panel p + 1 travels while panel p is used */
        if (p + 1 < h->first)
            arrival[(p + 1) % 2] = upload(h, h->first, count, p + 1, &h->streamed[(p + 1) % 2], STREAM_TRAILING);
        if (p < 0) continue;
        transfer_precede(&h->transfers, arrival[p % 2], STREAM_TRAILING);
        update_columns(h, h->first, h->end, &h->streamed[p % 2], "catch up", p);
    }
    ASK(h->session, record, h->session->events[COLUMN_READY], STREAM_TRAILING);
}
