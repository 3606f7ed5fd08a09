/* Whether to use the GPU, getting all that a run needs before it writes anything, and falling back to the CPU. */
#include "gpu/hybrid/hybrid.h"

#include "gpu/hybrid/resume.h"

#include <stdio.h>

/* With `auto`, the GPU must win by this factor in the model, which is rough; and below this many seconds on
 * the CPU it is not even loaded. */
static const double MARGIN = 2, WORTH_LOADING = 2e-3;

static const char MISSING[] = "missing", NO_ROOM[] = "no_room";

/* What is left of a run once the session has gone to the next caller. */
typedef struct {
    char *memory;     /* the CPU's workspace; NULL if the run never began */
    int64_t finished; /* columns */
    int bad_pivot;
    bool has_no_room;
} outcome;

static bool is_worthwhile(const options *o, const hybrid_plan *plan, int64_t n) {
    return o->device == TCHOL_DEVICE_CUDA || MARGIN * hybrid_time(plan, n) < cpu_time(&plan->rates, n);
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

static int64_t lay_out_pinned(hybrid *h, arena memory) {
    const int64_t n = h->a.rows, nb = h->plan.nb;
    const int64_t ld = staggered_ld(h->a.transposed ? nb : n, sizeof(scalar)), runs = h->a.transposed ? n : nb;
    h->transfers.ring = arena_take(&memory, SLOTS * h->transfers.piece_bytes, 1);
    for (int64_t i = 0; i < min(BUFFERS, h->blocks.count); i++)
        h->buffers[i] = (view){arena_take(&memory, ld * runs, sizeof(scalar)), n, nb, ld, h->a.transposed, false};
    return memory.used;
}

/* Gets the pinned memory, and a workspace that is also enough to go on from any block column. */
static bool prepare_host(hybrid *h) {
    /* A piece holds whole runs. Even a short column goes in several, so that filling one overlaps sending another. */
    const int64_t longest_run = h->a.rows * (int64_t)sizeof(scalar);
    h->transfers.piece_bytes = max(min(longest_run * h->plan.nb / SLOTS, h->session->facts.piece_bytes), longest_run);
    h->blocks = tiling_of(h->a.rows, h->plan.nb, 0);
    if (!session_reserve_pinned(h->session, lay_out_pinned(h, (arena){0}))) return false;
    lay_out_pinned(h, (arena){h->session->pinned, 0});
    int64_t bytes = cpu_bytes(h);
    for (int64_t k = 0; k < h->blocks.count; k++) bytes = max(bytes, TYPED(resume_bytes)(h->call, &h->a, start(h, k)));
    h->memory = workspace_take_block(bytes);
    return h->memory != NULL;
}

static void describe(const hybrid *h, int64_t idle) {
    char *text = h->call->details, *const end = text + sizeof h->call->details;
    text += snprintf(text, (size_t)(end - text),
                     " device=cuda nb=%lld slabs=%d pinned=%d up=%lldkB down=%lldkB idle=%lldus model=%.0fus"
                     " cpu_model=%.0fus phases=",
                     (long long)h->plan.nb, h->slabs, h->pinned, (long long)transfer_bytes(&h->transfers, true) / 1000,
                     (long long)transfer_bytes(&h->transfers, false) / 1000, (long long)idle / 1000,
                     1e6 * hybrid_time(&h->plan, h->a.rows), 1e6 * cpu_time(&h->plan.rates, h->a.rows));
    for (int s = 0; s < SCHEDULES && text < end; s++)
        if (h->steps[s])
            text += snprintf(text, (size_t)(end - text), "%s%s:%d", text[-1] == '=' ? "" : ",", placements[s].name,
                             h->steps[s]);
}

static outcome factor_on(session *s, call *c, const view *a) {
    const options *o = c->options;
    const int64_t n = a->rows;
    static hybrid h; /* 16 KiB, and the session's owner alone is here */
    h = (hybrid){.call = c, .session = s, .transfers = {.session = s, .threads = thread_ceiling(c)}, .a = *a};
    h.pinned = s->api->is_pinned(a->data, ((n - 1) * a->ld + n) * (int64_t)sizeof(scalar));
    const rates r = rates_for(&s->facts, o->kernels, h.transfers.threads, QUOTE(PRECISION)[0], h.pinned);
    const hybrid_plan unbounded = plan_hybrid(&r, o, n, n);
    if (!is_worthwhile(o, &unbounded, n)) return (outcome){0};
    const int64_t bytes = prepare_device(&h, &r);
    if (bytes == 0 || h.plan.nb == 0 || !is_worthwhile(o, &h.plan, n) || !prepare_host(&h))
        return (outcome){.has_no_room = true};

    h.transfers.timeline = o->verbose || o->trace ? timeline_open(s, o->trace) : NULL;
    run_steps(&h, bytes);
    describe(&h, timeline_close(h.transfers.timeline));
    note_threads(c, h.transfers.threads);
    return (outcome){h.memory, start(&h, h.committed), (int)h.bad_pivot, false};
}

/* The rest of the call is the CPU's, even if it factors again. */
static void fall_back(call *c, const char *cause, int64_t finished) {
    c->gpu = GPU_LOST;
    c->fallback = cause;
    c->fallback_at = finished;
}

/* LAPACK has no code for a missing GPU. */
static bool must_have_gpu(const call *c) {
    return c->options->device == TCHOL_DEVICE_CUDA && !c->options->lapack_caller && c->gpu == GPU_UNASKED;
}

int TYPED(hybrid_potrf)(call *c, const view *a, bool *declined) {
    const rates cpu = rates_for(NULL, c->options->kernels, thread_ceiling(c), QUOTE(PRECISION)[0], false);
    *declined = true;
    if (c->gpu == GPU_LOST) return 0;
    if (c->options->device == TCHOL_DEVICE_AUTO && cpu_time(&cpu, a->rows) < WORTH_LOADING) return 0;
    bool is_full;
    session *s = session_acquire(&is_full);
    if (!s && !is_full && must_have_gpu(c)) {
        *declined = false;
        return TCHOL_ERR_DEVICE;
    }
    if (!s) {
        fall_back(c, is_full ? NO_ROOM : MISSING, 0);
        return 0;
    }

    c->gpu = GPU_FOUND;
    const view stored = as_stored(a);
    const outcome run = factor_on(s, c, &stored);
    const char *fault = session_release(s);
    if (fault || run.has_no_room) fall_back(c, fault ? fault : NO_ROOM, run.finished);
    if (!run.memory) return 0;
    *declined = false;
    const bool is_over = run.bad_pivot || run.finished == a->rows;
    const int result = is_over ? run.bad_pivot : TYPED(resume)(c, &stored, run.finished, run.memory);
    workspace_return_block(run.memory);
    return result;
}
