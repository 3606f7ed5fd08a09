/* The factorization on a CPU and a GPU together. device/schedule.h names the blocks.
 *
 * The device holds a slab: some block columns, from their diagonal down. If memory allows, that is the
 * whole matrix. Within a slab the method is right-looking, but only up to a frontier: the columns
 * past it are still on their way, and catch up with one wide product when they are admitted. A later
 * slab catches up in the same way, from panels that are streamed back to the device.
 *
 * The frontier moves by the model's clock and not by the real one, so the bits are the same in every run. */
#include "algo/algo.h"

#include "algo/plan.h"
#include "device/schedule.h"
#include "device/transfer.h"

#include <stdio.h>
#include <string.h>

enum { COLUMN_READY, PANEL_READY }; /* the session's loose events */

/* A1 or A2, and where it is up to date. Its device copy is so as of the panel stream's end. */
typedef struct {
    copy both;
    view host;
    bool on_device, coming_home;
    ticket home;
} block;

typedef struct {
    call *call;
    session *session;
    transfers transfers;
    hybrid_plan plan;
    view a;
    tiling blocks;
    device_matrix slab, streamed[2];
    int64_t first, end;         /* the slab's block columns */
    int64_t queued, frontier;   /* the first that is not queued for upload; the first that is not admitted */
    ticket arrival[QUEUE];      /* of those in between */
    double clock, sent;         /* in the model: seconds into this slab, and entries that have arrived */
    ticket diagonal[2 * QUEUE]; /* the way home of each diagonal block from `checked` on */
    int64_t checked, factored, bad_pivot;
    int steps[SCHEDULES], slabs;
} hybrid;

static int64_t start(const hybrid *h, int64_t j) { return tile_start(&h->blocks, j); }

/* Block rows [i, i_end) of block columns [j, j_end). */
static view on_host(const hybrid *h, int64_t i, int64_t i_end, int64_t j, int64_t j_end) {
    return subview(&h->a, start(h, i), start(h, j), start(h, i_end) - start(h, i), start(h, j_end) - start(h, j));
}

static device_matrix in_slab(const hybrid *h, int64_t i, int64_t i_end, int64_t j, int64_t j_end) {
    const int64_t corner = start(h, h->first);
    return device_part(&h->slab, start(h, i) - corner, start(h, j) - corner, start(h, i_end) - start(h, i),
                       start(h, j_end) - start(h, j));
}

static device_matrix described(const view *a) {
    return (device_matrix){(char *)a->data, a->rows, a->cols, a->ld, a->transposed, QUOTE(PRECISION)[0]};
}

static block block_of(const hybrid *h, int64_t k, bool diagonal, bool on_device) {
    const int64_t i = diagonal ? k : k + 1, i_end = diagonal ? k + 1 : h->blocks.count;
    const view host = on_host(h, i, i_end, k, k + 1);
    return (block){{described(&host), in_slab(h, i, i_end, k, k + 1), diagonal, k}, host, on_device, !on_device, {0}};
}

static void send_home(hybrid *h, block *b, device_stream channel) {
    if (!b->coming_home) b->home = transfer_add(&h->transfers, channel, &b->both, STREAM_PANEL);
    b->coming_home = true;
}

/* Makes the block ready to be read in that place. */
static void bring(hybrid *h, block *b, place where) {
    if (where == ON_CPU) {
        send_home(h, b, STREAM_URGENT_DOWN);
        transfer_finish(&h->transfers, b->home);
    } else if (!b->on_device) {
        transfer_precede(&h->transfers, transfer_add(&h->transfers, STREAM_URGENT_UP, &b->both, STREAM_URGENT_UP),
                         STREAM_PANEL);
        b->on_device = true;
    }
}

/* The same, to be written. False if there is nothing to do. */
static bool claim(hybrid *h, block *b, place where) {
    if (b->host.rows == 0) return false;
    bring(h, b, where);
    b->on_device = where == ON_GPU;
    b->coming_home = where == ON_CPU;
    return !h->session->failed;
}

/* One of the panel's operations on the GPU: target -= a b', or with only `a` a solve, or with neither potrf. */
static void on_panel_stream(hybrid *h, const block *target, const device_matrix *a, const device_matrix *b) {
    const device_matrix *c = &target->both.device;
    timeline_begin(h->transfers.timeline, STREAM_PANEL,
                   !a       ? "potrf"
                   : !b     ? "trsm"
                   : a == b ? "syrk"
                            : "gemm",
                   target->both.step);
    if (!a)
        ASK(h->session, potrf, STREAM_PANEL, c);
    else if (!b)
        ASK(h->session, trsm, STREAM_PANEL, c, a);
    else if (a == b)
        ASK(h->session, syrk, STREAM_PANEL, c, a);
    else
        ASK(h->session, gemm, STREAM_PANEL, c, a, b);
    timeline_end(h->transfers.timeline);
}

/* Block columns [j, j_end) take the update from `left`, which holds rows of L from block row j down. */
static void update_columns(hybrid *h, int64_t j, int64_t j_end, const device_matrix *left, const char *name,
                           int64_t step) {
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

/* Queues uploads up to column `needed`, and further while that takes no waiting. */
static void queue_uploads(hybrid *h, int64_t needed) {
    for (; h->queued < h->end && (h->queued < needed || transfer_has_room(&h->transfers, STREAM_UP, 2)) &&
           h->queued - h->frontier < QUEUE;
         h->queued++) {
        const block a1 = block_of(h, h->queued, true, false), a2 = block_of(h, h->queued, false, false);
        transfer_add(&h->transfers, STREAM_UP, &a1.both, STREAM_UP);
        h->arrival[h->queued % QUEUE] = transfer_add(&h->transfers, STREAM_UP, &a2.both, STREAM_UP);
    }
}

static double entries_in(const hybrid *h, int64_t j) {
    return (double)tile_extent(&h->blocks, j) * (double)(h->a.rows - start(h, j));
}

/* Moves the frontier to column `needed`, or as far as the link has got by the model's clock. */
static void admit(hybrid *h, int64_t needed) {
    const double link = h->plan.rates.link;
    for (; h->frontier < h->end && (h->frontier < needed || h->sent + entries_in(h, h->frontier) <= h->clock * link);
         h->frontier++) {
        queue_uploads(h, h->frontier + 1);
        transfer_precede(&h->transfers, h->arrival[h->frontier % QUEUE], STREAM_TRAILING);
        h->sent += entries_in(h, h->frontier);
    }
    h->clock = fmax(h->clock, h->sent / link);
    queue_uploads(h, 0);
}

/* Admits columns, which take the slab's first k panels at once. Only tchol's own plan holds any back. */
static void catch_up(hybrid *h, int64_t k) {
    const int64_t from = h->frontier;
    admit(h, h->plan.asked == TCHOL_SCHEDULE_AUTO || k == 0 ? k + 2 : h->end);
    const device_matrix left = in_slab(h, from, h->blocks.count, h->first, k);
    update_columns(h, from, h->frontier, &left, "catch up", k);
    if (from <= k + 1) ASK(h->session, record, h->session->events[COLUMN_READY], STREAM_TRAILING);
}

/* Looks at the diagonal blocks that have come home, which is where a bad pivot on the GPU shows. */
static void check_pivots(hybrid *h) {
    if (h->factored - h->checked == 2 * QUEUE) transfer_finish(&h->transfers, h->diagonal[h->checked % (2 * QUEUE)]);
    for (; h->checked < h->factored && transfer_is_done(&h->transfers, h->diagonal[h->checked % (2 * QUEUE)]);
         h->checked++)
        for (int64_t j = start(h, h->checked); j < start(h, h->checked + 1) && (!h->bad_pivot || j < h->bad_pivot - 1);
             j++)
            if (!is_good_pivot(real_part(*entry(&h->a, j, j)))) h->bad_pivot = j + 1;
}

/* A1 -= B1 B1' and A2 -= B2 B1'. The GPU's share is issued first, so that both work at once. */
static void update_panel(hybrid *h, const placement *where, int64_t k, block *a1, block *a2, block *b) {
    const int64_t count = h->blocks.count;
    const device_matrix b1 = in_slab(h, k, k + 1, k - 1, k), b2 = in_slab(h, k + 1, count, k - 1, k);
    if (where->syrk == ON_GPU && claim(h, a1, ON_GPU)) on_panel_stream(h, a1, &b1, &b1);
    if (where->potrf == ON_CPU) send_home(h, a1, STREAM_URGENT_DOWN);
    if (where->gemm == ON_GPU && claim(h, a2, ON_GPU)) on_panel_stream(h, a2, &b2, &b1);
    if (where->gemm == ON_CPU || where->trsm == ON_CPU) send_home(h, a2, STREAM_URGENT_DOWN);
    if (where->potrf == ON_CPU) catch_up(h, k); /* before the host is busy */

    const view host_b1 = on_host(h, k, k + 1, k - 1, k), host_b2 = on_host(h, k + 1, count, k - 1, k);
    if (where->syrk == ON_CPU || where->gemm == ON_CPU) bring(h, b, ON_CPU);
    if (where->syrk == ON_CPU && claim(h, a1, ON_CPU)) TYPED(rank_update)(h->call, &a1->host, &host_b1, NULL, 0);
    if (where->gemm == ON_CPU && claim(h, a2, ON_CPU)) TYPED(rank_update)(h->call, &a2->host, &host_b2, &host_b1, 0);
}

static void factor_panel(hybrid *h, const placement *where, int64_t k, block *a1, block *a2) {
    if (!claim(h, a1, where->potrf)) return;
    if (where->potrf == ON_GPU) on_panel_stream(h, a1, NULL, NULL);
    const int bad = where->potrf == ON_CPU ? TYPED(cpu_potrf)(h->call, &a1->host) : 0;
    if (bad) {
        h->bad_pivot = start(h, k) + bad;
        return;
    }
    send_home(h, a1, STREAM_DOWN);
    h->diagonal[h->factored++ % (2 * QUEUE)] = a1->home;
    if (!claim(h, a2, where->trsm)) return;
    bring(h, a1, where->trsm);
    if (where->trsm == ON_GPU)
        on_panel_stream(h, a2, &a1->both.device, NULL);
    else
        TYPED(divide)(h->call, &a2->host, &a1->host);
    send_home(h, a2, STREAM_DOWN);
}

/* Factors block column k. *b is the panel before it, and becomes this one. */
static void step(hybrid *h, int64_t k, block *b) {
    session *s = h->session;
    const int64_t begun = nanoseconds(), rows = h->a.rows - start(h, k + 1), past_slab = h->a.rows - start(h, h->end);
    const double ns = sqrt(square(rows) - square(past_slab)),
                 clock = h->clock; /* the order of a triangle as large as A3 */
    const tchol_schedule schedule = schedule_for(&h->plan, ns);
    const placement *where = &placements[schedule];
    block a1 = block_of(h, k, true, k > 0), a2 = block_of(h, k, false, k > 0);

    if (k > 0) ASK(s, wait, STREAM_PANEL, s->events[COLUMN_READY]);
    if (k > h->first) {
        const device_matrix b2 = in_slab(h, k + 1, h->blocks.count, k - 1, k);
        ASK(s, wait, STREAM_TRAILING, s->events[PANEL_READY]);
        update_columns(h, k + 1, h->frontier, &b2, "update", k);
    }
    ASK(s, record, s->events[COLUMN_READY], STREAM_TRAILING);
    if (schedule == TCHOL_SCHEDULE_PLAIN) transfer_finish_all(&h->transfers), ASK(s, synchronize, STREAM_TRAILING);
    if (k > h->first) update_panel(h, where, k, &a1, &a2, b);
    factor_panel(h, where, k, &a1, &a2);
    if (k + 1 < h->end && !h->bad_pivot) bring(h, &a2, ON_GPU);
    ASK(s, record, s->events[PANEL_READY], STREAM_PANEL);
    if ((k == h->first || where->potrf == ON_GPU) && !h->bad_pivot) catch_up(h, k);

    *b = a2;
    h->clock = fmax(h->clock, clock + panel_time(&h->plan, schedule, (double)rows));
    h->steps[schedule]++;
    transfer_progress(&h->transfers);
    check_pivots(h);
    timeline_host(h->transfers.timeline, where->name, k, begun);
}

static int64_t leading_dimension(int64_t length) { return round_up(length, length < 256 ? 1 : 32); }

/* Takes a rows x cols matrix from the device memory at *cursor. */
static device_matrix carve(const hybrid *h, char **cursor, int64_t rows, int64_t cols) {
    const view shape = {(scalar *)*cursor, rows, cols, leading_dimension(h->a.transposed ? cols : rows),
                        h->a.transposed,   false};
    *cursor += shape.ld * (h->a.transposed ? rows : cols) * (int64_t)sizeof(scalar);
    return described(&shape);
}

/* The bytes for a slab of that shape, and for two streamed panels unless it is the whole matrix. */
static int64_t slab_bytes(const hybrid *h, int64_t rows, int64_t cols, int64_t nb) {
    const int64_t panels = cols == h->a.rows ? 0 : 2;
    if (h->a.transposed)
        return rows * (leading_dimension(cols) + panels * leading_dimension(nb)) * (int64_t)sizeof(scalar);
    return leading_dimension(rows) * (cols + panels * nb) * (int64_t)sizeof(scalar);
}

/* Makes the next slab, as wide as memory allows, and brings it up to date. */
static void next_slab(hybrid *h, int64_t bytes) {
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
        const view next = on_host(h, h->first, count, p + 1, p + 2);
        const copy upload = {described(&next), h->streamed[(p + 1) % 2], false, p + 1};
        if (p + 1 < h->first) arrival[(p + 1) % 2] = transfer_add(&h->transfers, STREAM_UP, &upload, STREAM_TRAILING);
        if (p < 0) continue;
        transfer_precede(&h->transfers, arrival[p % 2], STREAM_TRAILING);
        update_columns(h, h->first, h->end, &h->streamed[p % 2], "catch up", p);
    }
    ASK(h->session, record, h->session->events[COLUMN_READY], STREAM_TRAILING);
}

static void run(hybrid *h, int64_t bytes) {
    while (h->end < h->blocks.count && !h->bad_pivot && !h->session->failed) {
        next_slab(h, bytes);
        block panel = {0};
        for (int64_t k = h->first; k < h->end && !h->bad_pivot && !h->session->failed; k++) step(h, k, &panel);
        transfer_finish_all(&h->transfers);
        ASK(h->session, synchronize, STREAM_PANEL);
        ASK(h->session, synchronize, STREAM_TRAILING);
        check_pivots(h);
    }
}

/* Chooses nb and gets the device memory. Returns its size, or 0 if not even three columns fit. */
static int64_t prepare_device(hybrid *h, const rates *r) {
    const int64_t n = h->a.rows, whole = slab_bytes(h, n, n, 0);
    for (int64_t capacity = session_capacity(h->session, h->call->options->device_memory); !h->session->failed;
         capacity /= 2) {
        int64_t nb = n;
        while (whole > capacity && nb > 0 && slab_bytes(h, n, nb, nb) > capacity) nb = nb * 7 / 8;
        if (nb == 0) break;
        h->plan = plan_hybrid(r, h->call->options, n, nb);
        if (session_reserve(h->session, min(whole, capacity), capacity)) return min(whole, capacity);
    }
    return 0;
}

/* Gets the workspace of the CPU's share in every step, so that none can fail after A has been written. */
static bool prepare_host(const hybrid *h) {
    bool ready = true;
    for (int64_t k = 0; k < h->blocks.count && ready; k++) {
        const view a1 = on_host(h, k, k + 1, k, k + 1), a2 = on_host(h, k + 1, h->blocks.count, k, k + 1);
        ready = TYPED(reserve_potrf)(h->call, &a1) && TYPED(reserve_divide)(h->call, &a2, &a1);
    }
    return ready &&
           workspace_get(&h->call->workspace, TYPED(rank_update_bytes)(h->call, h->a.ld, h->a.rows, h->plan.nb));
}

static void describe(const hybrid *h, int64_t idle) {
    char *text = h->call->details, *const end = text + sizeof h->call->details;
    text += snprintf(text, (size_t)(end - text),
                     " device=cuda nb=%lld slabs=%d up=%lldkB down=%lldkB idle=%lldus phases=", (long long)h->plan.nb,
                     h->slabs, (long long)transfer_bytes(&h->transfers, true) / 1000,
                     (long long)transfer_bytes(&h->transfers, false) / 1000, (long long)idle / 1000);
    for (int s = 0; s < SCHEDULES && text < end; s++)
        if (h->steps[s])
            text += snprintf(text, (size_t)(end - text), "%s%s:%d", text[-1] == '=' ? "" : ",", placements[s].name,
                             h->steps[s]);
}

/* With `auto`, the GPU must win by this factor in the model, which is rough; and below this many seconds on
 * the CPU it is not even loaded. */
static const double MARGIN = 2, WORTH_LOADING = 2e-3;

int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined) {
    const options *o = c->options;
    const bool optional = *declined = o->device == TCHOL_DEVICE_AUTO;
    const int threads = thread_ceiling(c);
    const int64_t n = a->rows;
    rates r = rates_for(NULL, o->kernels, threads, QUOTE(PRECISION)[0]);
    session *s = optional && cpu_time(&r, n) < WORTH_LOADING ? NULL : session_acquire();
    if (!s) return TCHOL_ERR_DEVICE;
    r = rates_for(&s->facts, o->kernels, threads, QUOTE(PRECISION)[0]);
    const hybrid_plan unbounded = plan_hybrid(&r, o, n, n);
    hybrid *h =
        optional && MARGIN * hybrid_time(&unbounded, n) > cpu_time(&r, n) ? NULL : workspace_take_block(sizeof *h);
    int result = TCHOL_ERR_MEMORY;
    if (h) {
        *h = (hybrid){.call = c, .session = s, .transfers = {.session = s, .threads = threads}, .a = as_stored(a)};
        const int64_t bytes = prepare_device(h, &r);
        if (bytes) h->blocks = tiling_of(n, h->plan.nb, 0);
        if (!bytes)
            result = TCHOL_ERR_DEVICE;
        else if (!(optional && MARGIN * hybrid_time(&h->plan, n) > cpu_time(&r, n)) && prepare_host(h)) {
            *declined = false;
            h->transfers.pinned = s->api->is_pinned(a->data, ((n - 1) * a->ld + n) * (int64_t)sizeof(scalar));
            h->transfers.timeline = o->verbose || o->trace ? timeline_open(s, o->trace) : NULL;
            run(h, bytes);
            describe(h, timeline_close(h->transfers.timeline));
            note_threads(c, threads);
            result = (int)h->bad_pivot;
        }
        workspace_return_block(h);
    }
    return session_release(s) ? result : TCHOL_ERR_DEVICE;
}
