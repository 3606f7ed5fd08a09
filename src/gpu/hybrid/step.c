/* The one loop that runs every schedule. */
#include "gpu/hybrid/hybrid.h"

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
        const ticket sent = transfer_add(&h->transfers, STREAM_URGENT_UP, &b->both, STREAM_URGENT_UP);
        transfer_precede(&h->transfers, sent, STREAM_PANEL);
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

/* A1 -= B1 B1' and A2 -= B2 B1'. The GPU's share is issued first, so that both work at once. */
static void update_panel(hybrid *h, const placement *where, int64_t k) {
    block *a1 = &column_of(h, k)->a1, *a2 = &column_of(h, k)->a2, *b = &column_of(h, k - 1)->a2;
    const int64_t count = h->blocks.count;
    const device_matrix b1 = in_slab(h, k, k + 1, k - 1, k), b2 = in_slab(h, k + 1, count, k - 1, k);
    if (where->syrk == ON_GPU && claim(h, a1, ON_GPU)) on_panel_stream(h, a1, &b1, &b1);
    if (where->potrf == ON_CPU) send_home(h, a1, STREAM_URGENT_DOWN);
    if (where->gemm == ON_GPU && claim(h, a2, ON_GPU)) on_panel_stream(h, a2, &b2, &b1);
    if (where->gemm == ON_CPU || where->trsm == ON_CPU) send_home(h, a2, STREAM_URGENT_DOWN);
    if (where->potrf == ON_CPU) catch_up(h, k); /* before the host is busy */

    if (where->syrk == ON_CPU || where->gemm == ON_CPU) bring(h, b, ON_CPU);
    if (where->syrk == ON_CPU && claim(h, a1, ON_CPU)) run_on_cpu(h, CPU_SYRK, k);
    if (where->gemm == ON_CPU && claim(h, a2, ON_CPU)) run_on_cpu(h, CPU_GEMM, k);
}

static void factor_panel(hybrid *h, const placement *where, int64_t k) {
    column *c = column_of(h, k);
    block *a1 = &c->a1, *a2 = &c->a2;
    if (!claim(h, a1, where->potrf)) return;
    if (where->potrf == ON_GPU)
        on_panel_stream(h, a1, NULL, NULL);
    else
        c->bad_pivot = run_on_cpu(h, CPU_POTRF, k);
    if (c->bad_pivot) return;
    send_home(h, a1, STREAM_DOWN);
    if (!claim(h, a2, where->trsm)) return;
    bring(h, a1, where->trsm);
    if (where->trsm == ON_GPU)
        on_panel_stream(h, a2, &a1->both.device, NULL);
    else
        run_on_cpu(h, CPU_TRSM, k);
    send_home(h, a2, STREAM_DOWN);
}

/* Factors block column k. False if there are to be no more steps. */
static bool step(hybrid *h, int64_t k) {
    session *s = h->session;
    const int64_t begun = nanoseconds(), rows = h->a.rows - start(h, k + 1), past_slab = h->a.rows - start(h, h->end);
    const double ns = sqrt(square(rows) - square(past_slab)),
                 clock = h->clock; /* the order of a triangle as large as A3 */
    const tchol_schedule schedule = schedule_for(&h->plan, ns);
    const placement *where = &placements[schedule];

    if (k > 0) ASK(s, wait, STREAM_PANEL, s->events[COLUMN_READY]);
    if (k > h->first) {
        const device_matrix b2 = in_slab(h, k + 1, h->blocks.count, k - 1, k);
        ASK(s, wait, STREAM_TRAILING, s->events[PANEL_READY]);
        update_columns(h, k + 1, h->frontier, &b2, "update", k);
    }
    ASK(s, record, s->events[COLUMN_READY], STREAM_TRAILING);
    if (schedule == TCHOL_SCHEDULE_PLAIN) transfer_finish_all(&h->transfers), ASK(s, synchronize, STREAM_TRAILING);
    column *c = begin_column(h, k); /* it may keep the host busy, so the GPU gets its work first */
    if (!c) return false;
    if (k > h->first) update_panel(h, where, k);
    factor_panel(h, where, k);
    h->issued++;
    if (k + 1 < h->end && !c->bad_pivot) bring(h, &c->a2, ON_GPU);
    ASK(s, record, s->events[PANEL_READY], STREAM_PANEL);
    if ((k == h->first || where->potrf == ON_GPU) && !c->bad_pivot) catch_up(h, k);

    h->clock = fmax(h->clock, clock + panel_time(&h->plan, schedule, (double)rows));
    h->steps[schedule]++;
    transfer_progress(&h->transfers);
    timeline_host(h->transfers.timeline, where->name, k, begun);
    return !c->bad_pivot && !s->failed;
}

void run_steps(hybrid *h, int64_t bytes) {
    while (h->end < h->blocks.count && !h->bad_pivot && !h->session->failed) {
        next_slab(h, bytes);
        for (int64_t k = h->first; k < h->end && step(h, k); k++) continue;
        commit_columns(h, h->issued);
        transfer_finish_all(&h->transfers);
        ASK(h->session, synchronize, STREAM_PANEL);
        ASK(h->session, synchronize, STREAM_TRAILING);
    }
}
