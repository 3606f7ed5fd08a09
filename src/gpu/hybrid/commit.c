/* The only writes to the caller's matrix: block columns that are finished and wholly on the host, in order. */
#include "gpu/hybrid/hybrid.h"

#include "gpu/staging.h"

/* In pieces, between which the copies to and from the device move along. */
static void copy_lower(hybrid *h, const view *to, const view *from) {
    const device_matrix source = described(from);
    const int64_t runs = run_count(from), step = h->transfers.piece_bytes / max(device_run_bytes(&source), 1);
    for (int64_t run = 0; run < runs; run += step) {
        stage(h->transfers.threads, (char *)run_start(to, run), to->ld * (int64_t)sizeof(scalar), &source,
              (range){run, min(run + step, runs)}, true);
        transfer_progress(&h->transfers);
    }
}

/* From 1, or 0. The GPU does not stop at one, and leaves it on the diagonal. */
static int64_t find_bad_pivot(const view *a1) {
    for (int64_t j = 0; j < a1->rows; j++)
        if (!is_good_pivot(real_part(*entry(a1, j, j)))) return j + 1;
    return 0;
}

static void commit(hybrid *h, int64_t k) {
    const column *c = column_of(h, k);
    const int64_t bad_pivot = c->bad_pivot ? c->bad_pivot : find_bad_pivot(&c->a1.host);
    const int64_t end = bad_pivot ? k + 1 : h->blocks.count;
    const view to = on_host(h, k, end, k, k + 1), from = in_buffer(h, k, end, k);
    copy_lower(h, &to, &from);
    if (bad_pivot) h->bad_pivot = start(h, k) + bad_pivot;
}

void commit_columns(hybrid *h, int64_t needed) {
    transfers *t = &h->transfers;
    for (; h->committed < h->issued && !h->bad_pivot; h->committed++) {
        const column *c = column_of(h, h->committed);
        if (h->committed < needed) {
            transfer_finish(t, c->a1.home);
            transfer_finish(t, c->a2.home);
        }
        if (h->session->failed || !transfer_is_done(t, c->a1.home) || !transfer_is_done(t, c->a2.home)) return;
        commit(h, h->committed);
    }
}

static block block_of(const hybrid *h, int64_t i, int64_t i_end, int64_t k) {
    const view host = in_buffer(h, i, i_end, k);
    const copy both = {.host = described(&host), .device = in_slab(h, i, i_end, k, k + 1), .step = k};
    return (block){.both = both, .host = host, .on_device = k > 0, .coming_home = k == 0};
}

/* An upload from the buffer's last column may be pending. But the panel stream waits for it, and this column's first
 * write there is a download behind that stream. */
column *begin_column(hybrid *h, int64_t k) {
    const int64_t count = h->blocks.count;
    column *c = column_of(h, k);
    commit_columns(h, k - BUFFERS + 1);
    if (h->bad_pivot || h->session->failed) return NULL;
    *c = (column){block_of(h, k, k + 1, k), block_of(h, k + 1, count, k), 0};
    if (k == 0) {
        const view to = in_buffer(h, 0, count, 0), from = on_host(h, 0, count, 0, 1);
        copy_lower(h, &to, &from);
    }
    return c;
}
