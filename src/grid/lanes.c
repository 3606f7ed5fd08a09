/* Claiming stays cheap in a large team: a member looks at the few lanes that it owns, and only when none is ready
 * at a bounded number of others'. No counter is shared: each lane publishes its own phase. */
#include "grid/lanes.h"

#include <string.h>

enum {
    PROBES = 48, /* lanes of others that one claim looks at */
    PATIENCE =
        32, /* claims that must miss before a member takes a lane whose owner is looking too, or has lost its core */
};

/* No phase count reaches these values of SIGNAL_RETIRED, so a lane with either looks blocked. */
static const uint64_t TAKEN = INT32_MAX - 1, ENDED = INT32_MAX, READY = 0;

static uint64_t pair_of(int32_t high, int32_t low) { return (uint64_t)high << 32 | (uint32_t)low; }

static _Atomic int32_t *signal_at(const grid *g, int32_t signal) { return &g->signals[signal * g->signal_spacing]; }

static int32_t signal_value(const grid *g, int32_t signal) {
    return atomic_load_explicit(signal_at(g, signal), memory_order_acquire);
}

static void raise_signal(grid *g, int32_t signal, int32_t value) {
    if (signal != NO_SIGNAL) atomic_store_explicit(signal_at(g, signal), value, memory_order_release);
}

static bool has_passed(const grid *g, uint64_t blocker) {
    return signal_value(g, (int32_t)(blocker >> 32)) >= (int32_t)(uint32_t)blocker;
}

static void set_bit(uint64_t *bits, int32_t index) { bits[index / 64] |= UINT64_C(1) << index % 64; }
static void clear_bit(uint64_t *bits, int32_t index) { bits[index / 64] &= ~(UINT64_C(1) << index % 64); }

/* The first bit that is set from that index on, or -1. */
static int32_t next_bit(const grid *g, const uint64_t *bits, int32_t from) {
    for (int32_t word = from / 64; word < g->words; word++) {
        const uint64_t rest = word == from / 64 ? bits[word] >> from % 64 << from % 64 : bits[word];
        if (rest) return word * 64 + __builtin_ctzll(rest);
    }
    return -1;
}

/* What a taken lane's task waits for, or READY. It goes on from where it last stopped. */
static uint64_t find_blocker(const grid *g, lane *l, int64_t *looks) {
    for (; l->waits_over < l->task.wait_count; l->waits_over++) {
        const pe_wait *w = &l->task.waits[l->waits_over];
        for (; l->signals_over < w->count; l->signals_over++) {
            const int32_t signal = w->signal + l->signals_over * w->stride;
            ++*looks;
            if (signal_value(g, signal) < w->value) return pair_of(signal, w->value);
        }
        l->signals_over = 0;
    }
    return READY;
}

static void let_go(lane *l, uint64_t blocker) { atomic_store_explicit(&l->blocker, blocker, memory_order_release); }

/* Moves a taken lane to its next task, and returns what that waits for. */
static uint64_t advance(grid *g, lane *l, int64_t *looks) {
    const int32_t index = (int32_t)(l - g->lanes), phase = l->task.phase;
    if (!g->pattern->advance(g->pattern, index, &l->task)) {
        raise_signal(g, SIGNAL_LANES + index, INT32_MAX);
        return ENDED;
    }
    if (l->task.phase != phase) raise_signal(g, SIGNAL_LANES + index, l->task.phase);
    l->waits_over = l->signals_over = 0;
    l->exchange_begun = false;
    atomic_store_explicit(&l->urgency, l->task.urgency, memory_order_relaxed);
    atomic_store_explicit(&l->exchanges, l->task.exchanges, memory_order_relaxed);
    return find_blocker(g, l, looks);
}

static int64_t words_a_member(const grid *g) { return array_bytes(2L * g->words, sizeof(uint64_t)) / 8; }

void lanes_lay_out(grid *g, const pattern *p, int members, arena *memory) {
    g->pattern = p;
    g->member_count = members;
    g->words = (p->lanes + 63) / 64;
    g->lanes = arena_take(memory, p->lanes, sizeof *g->lanes);
    g->signal_spacing = members > 1 ? CACHE_LINE / sizeof *g->signals : 1;
    g->signals = arena_take(memory, p->signals * g->signal_spacing, sizeof *g->signals);
    g->members = arena_take(memory, members, sizeof *g->members);
    g->bits = arena_take(memory, members * words_a_member(g), sizeof *g->bits);
}

void lanes_start(grid *g) {
    const pattern *p = g->pattern;
    memset(g->bits, 0, (size_t)(g->member_count * words_a_member(g)) * sizeof *g->bits);
    for (int32_t s = 0; s < p->signals; s++) atomic_init(signal_at(g, s), 0);
    for (int32_t id = 0; id < g->member_count; id++) {
        grid_member *m = &g->members[id];
        atomic_init(&m->state, MEMBER_AWAY);
        m->next_probe = (int32_t)((int64_t)id * p->lanes / g->member_count);
        m->misses = 0;
        m->looks = 0;
        m->owned = g->bits + id * words_a_member(g);
        m->live = memset(m->owned + g->words, 0xff, (size_t)g->words * sizeof *m->live);
        if (p->lanes % 64) m->live[g->words - 1] >>= 64 - p->lanes % 64;
    }
    for (int32_t index = 0; index < p->lanes; index++) {
        lane *l = &g->lanes[index];
        l->task.operation = PE_START;
        l->task.phase = 0;
        atomic_init(&l->owner, index % g->member_count);
        atomic_init(&l->exchanges, false);
        set_bit(g->members[index % g->member_count].owned, index);
        atomic_init(&l->blocker, advance(g, l, &g->members[0].looks));
    }
    atomic_init(&g->frontier, pair_of(0, p->lanes));
    atomic_init(&g->last_phase, p->phases - 1);
    atomic_init(&g->failed_step, INT32_MAX);
}

bool lanes_are_over(const grid *g) { return signal_value(g, SIGNAL_RETIRED) > g->last_phase; }

/* Looks for the end of the oldest phase. The last lanes tend to leave it last, so starting there writes seldom. */
static void retire_phases(grid *g, grid_member *m) {
    uint64_t seen = g->frontier;
    int32_t phase = (int32_t)(seen >> 32), left = (int32_t)(uint32_t)seen;
    for (int looks = 0; looks < 2 * PROBES && phase < g->pattern->phases; looks++) {
        m->looks++;
        if (signal_value(g, SIGNAL_LANES + left - 1) <= phase) break;
        if (--left > 0) continue;
        phase++;
        left = g->pattern->lanes;
    }
    const uint64_t now = pair_of(phase, left);
    if (now == seen || !atomic_compare_exchange_strong(&g->frontier, &seen, now)) return;
    int32_t retired = signal_value(g, SIGNAL_RETIRED);
    while (retired < phase && !atomic_compare_exchange_weak(signal_at(g, SIGNAL_RETIRED), &retired, phase)) {
    }
}

/* The best lane that a member has seen so far. */
typedef struct {
    int32_t index, urgency;
    uint64_t blocker;
} choice;

static bool may_take_from(const grid *g, const grid_member *m, int32_t owner) {
    return m->misses >= PATIENCE ||
           atomic_load_explicit(&g->members[owner].state, memory_order_relaxed) != MEMBER_LOOKING;
}

static void consider(const grid *g, grid_member *m, int32_t index, bool own, choice *best) {
    const lane *l = &g->lanes[index];
    const uint64_t blocker = atomic_load_explicit(&l->blocker, memory_order_relaxed);
    const int32_t owner = atomic_load_explicit(&l->owner, memory_order_relaxed);
    m->looks++;
    if (blocker == ENDED) clear_bit(m->live, index);
    if (own && (blocker == ENDED || &g->members[owner] != m)) {
        clear_bit(m->owned, index);
        return;
    }
    if (!has_passed(g, blocker) || atomic_load_explicit(&l->exchanges, memory_order_relaxed)) return;
    const int32_t urgency = atomic_load_explicit(&l->urgency, memory_order_relaxed);
    const bool is_better = urgency < best->urgency || (urgency == best->urgency && index < best->index);
    if (is_better && (own || may_take_from(g, m, owner))) *best = (choice){index, urgency, blocker};
}

static choice choose(const grid *g, grid_member *m) {
    choice best = {-1, INT32_MAX, 0};
    for (int32_t index = next_bit(g, m->owned, 0); index >= 0; index = next_bit(g, m->owned, index + 1))
        consider(g, m, index, true, &best);
    if (best.index >= 0 || g->member_count == 1) return best;
    int32_t first = -1;
    for (int probe = 0; probe < PROBES; probe++) {
        int32_t index = next_bit(g, m->live, m->next_probe);
        if (index < 0) index = next_bit(g, m->live, 0);
        if (index < 0 || index == first) break;
        if (first < 0) first = index;
        m->next_probe = index + 1;
        consider(g, m, index, false, &best);
    }
    return best;
}

/* Takes the lane if its task is ready, but for any exchange. */
static bool take(const grid *g, lane *l, uint64_t blocker, int64_t *looks) {
    if (!atomic_compare_exchange_strong(&l->blocker, &blocker, TAKEN)) return false;
    blocker = find_blocker(g, l, looks);
    if (blocker != READY) let_go(l, blocker);
    return blocker == READY;
}

static void set_state(grid_member *m, member_state state) {
    if (atomic_load_explicit(&m->state, memory_order_relaxed) != state)
        atomic_store_explicit(&m->state, state, memory_order_relaxed);
}

lane *lanes_claim(grid *g, int member) {
    grid_member *m = &g->members[member];
    set_state(m, MEMBER_LOOKING);
    retire_phases(g, m);
    for (choice best = choose(g, m); best.index >= 0; best = choose(g, m)) {
        lane *l = &g->lanes[best.index];
        if (!take(g, l, best.blocker, &m->looks)) continue;
        if (l->task.exchanges) { /* it moved on after the look */
            let_go(l, READY);
            continue;
        }
        atomic_store_explicit(&l->owner, member, memory_order_relaxed);
        set_bit(m->owned, best.index);
        set_state(m, MEMBER_BUSY);
        m->misses = 0;
        return l;
    }
    if (m->misses < PATIENCE) m->misses++;
    return NULL;
}

void lanes_begin_task(grid *g, const lane *l) { raise_signal(g, l->task.forwards, l->task.value); }

bool lanes_end_task(grid *g, int member, lane *l) {
    grid_member *m = &g->members[member];
    raise_signal(g, l->task.sends, l->task.value);
    const uint64_t blocker = advance(g, l, &m->looks);
    if (blocker == READY && l->task.follows && !l->task.exchanges && l->task.phase <= g->last_phase) return true;
    set_state(m, MEMBER_LOOKING);
    let_go(l, blocker);
    return false;
}

void lanes_fail(grid *g, const lane *l) {
    g->failed_step = l->task.k;
    g->last_phase = l->task.phase;
}

bool lanes_exchange(grid *g, bool (*exchange)(void *context, const pe_task *t, bool begins), void *context) {
    bool freed = false;
    for (lane *l = g->lanes; l < g->lanes + g->pattern->lanes; l++) {
        const uint64_t blocker = l->blocker;
        if (!l->exchanges || !has_passed(g, blocker) || !take(g, l, blocker, &g->members[0].looks)) continue;
        if (l->task.exchanges && (l->task.k >= g->failed_step || exchange(context, &l->task, !l->exchange_begun))) {
            l->exchanges = l->task.exchanges = false;
            freed = true;
        }
        l->exchange_begun = true;
        let_go(l, READY);
    }
    return freed;
}
