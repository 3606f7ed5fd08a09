/* Whether to use the GPU, and getting all that a run needs before it writes anything. */
#include "gpu/hybrid/hybrid.h"

#include <stdio.h>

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

static bool is_worthwhile(const options *o, const hybrid_plan *plan, int64_t n) {
    return o->device == TCHOL_DEVICE_CUDA || MARGIN * hybrid_time(plan, n) < cpu_time(&plan->rates, n);
}

static int factor_on(session *s, call *c, const view *a, bool *declined) {
    const options *o = c->options;
    const int64_t n = a->rows;
    static hybrid h; /* 16 KiB, and the session's owner alone is here */
    h = (hybrid){.call = c, .session = s, .transfers = {.session = s, .threads = thread_ceiling(c)}, .a = as_stored(a)};
    const rates r = rates_for(&s->facts, o->kernels, h.transfers.threads, QUOTE(PRECISION)[0]);
    const hybrid_plan unbounded = plan_hybrid(&r, o, n, n);
    const int64_t bytes = is_worthwhile(o, &unbounded, n) ? prepare_device(&h, &r) : 0;
    if (bytes == 0 || h.plan.nb == 0 || !is_worthwhile(o, &h.plan, n)) return TCHOL_ERR_DEVICE;
    h.blocks = tiling_of(n, h.plan.nb, 0);
    h.memory = workspace_take_block(cpu_bytes(&h));
    if (!h.memory) return TCHOL_ERR_MEMORY;

    *declined = false;
    h.transfers.pinned = s->api->is_pinned(a->data, ((n - 1) * a->ld + n) * (int64_t)sizeof(scalar));
    h.transfers.timeline = o->verbose || o->trace ? timeline_open(s, o->trace) : NULL;
    run_steps(&h, bytes);
    workspace_return_block(h.memory);
    describe(&h, timeline_close(h.transfers.timeline));
    note_threads(c, h.transfers.threads);
    return (int)h.bad_pivot;
}

int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined) {
    const rates cpu = rates_for(NULL, c->options->kernels, thread_ceiling(c), QUOTE(PRECISION)[0]);
    *declined = c->options->device == TCHOL_DEVICE_AUTO;
    session *s = *declined && cpu_time(&cpu, a->rows) < WORTH_LOADING ? NULL : session_acquire();
    if (!s) return TCHOL_ERR_DEVICE;
    const int result = factor_on(s, c, a, declined);
    return session_release(s) ? result : TCHOL_ERR_DEVICE;
}
