/* tchol-bench: times tchol beside other libraries, in turns, so that all meet the same noise. */
#include "loop.h"
#include "machine.h"
#include "report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    settings settings;
    market_matrix file;
    report report;
    int threads;
    /* A worker with `threads` for each contender; then, if that is more than 1, each peer's with 1. */
    worker workers[2 * MAX_CONTENDERS];
    int worker_count;
    int64_t done, total;
    bool wrong;
} session;

static int contender_of(const session *s, int worker) {
    const int count = s->settings.contender_count;
    return worker < count ? worker : worker - count + 1;
}

static void start_worker(session *s, int i) {
    const char *library = s->settings.contenders[contender_of(s, i)].library;
    s->workers[i] = worker_start(library, i < s->settings.contender_count ? s->threads : 1, &s->file);
}

static void start_workers(session *s, int threads) {
    const int count = s->settings.contender_count;
    s->threads = threads;
    s->worker_count = threads > 1 && !s->settings.all_threads ? 2 * count - 1 : count;
    for (int i = 0; i < s->worker_count; i++) start_worker(s, i);
    for (int i = 0; i < count; i++) s->report.greetings[i] = &s->workers[i].greeting;
}

/* On a terminal, one line that is rewritten. In a log, a line every ten seconds. */
static void show_progress(const session *s, const problem *p, int round) {
    static double last;
    const bool terminal = isatty(STDERR_FILENO);
    if (last == 0) last = seconds();
    if (terminal) fputs("\r\033[K", stderr);
    if (!p || (!terminal && seconds() < last + 10)) return;
    last = seconds();
    fprintf(stderr, "[%" PRId64 "/%" PRId64 "] %c%s n=%" PRId64 ", round %d of %d%s", s->done + 1, s->total,
            p->precision, routines[p->routine]->name, p->n, round + 1, s->settings.rounds, terminal ? "" : "\n");
}

static outcome compare(session *s, const request *r) {
    outcome o = {.request = *r, .threads = s->threads};
    for (int round = 0; round < s->settings.rounds; round++)
        for (int i = 0; i < s->worker_count; i++) {
            show_progress(s, &r->problem, round);
            worker_ask(&s->workers[i], r);
            const measurement m = worker_answer(&s->workers[i]);
            if (m.status == CRASHED || m.status == NO_MEMORY || s->settings.first_call)
                worker_stop(&s->workers[i]), start_worker(s, i);
            measurement *best = &o.of[contender_of(s, i)]; /* a failure has no time, and sticks */
            if (best->status == TIMED && (best->seconds == 0 || m.seconds < best->seconds)) *best = m;
        }
    show_progress(s, NULL, 0);
    s->done++;
    s->wrong |= o.of[0].status != TIMED && o.of[0].status != MISSING;
    return o;
}

/* Each worker holds two matrices for potrf, and up to four otherwise. */
static int64_t max_reals(const settings *s) {
    return memory_bytes() / (int64_t)sizeof(double) / (s->routines.count == 1 && s->routines.item[0] == 0 ? 2 : 4) /
           s->contender_count;
}

static void load_file(session *s) {
    settings *chosen = &s->settings;
    s->file = market_read(chosen->matrix, max_reals(chosen));
    chosen->sizes = (list){1, {s->file.n}};
    if (!chosen->precisions.count) chosen->precisions = (list){1, {s->file.is_complex ? 3 : 1}};
    for (int i = 0; i < chosen->precisions.count; i++)
        if (s->file.is_complex && chosen->precisions.item[i] < 2) fail("%s is complex: use -p c or z", chosen->matrix);
}

/* The next digit of *index, in the base of the list's length, picks from it. */
static int64_t pick(const list *l, int64_t *index) {
    const int64_t item = l->item[*index % l->count];
    *index /= l->count;
    return item;
}

static double needed_reals(const problem *p) {
    const double n = (double)p->n, k = (double)p->k, ld = (double)p->ld, one = (double)triangle_scalars(p);
    const double for_checks = storage_of(p) == BANDED ? 3 * n : 0;
    const double scalars = storage_of(p) == BATCH ? one * k : one + k * (n + ld + k);
    return scalars * (double)scalar_bytes(p->precision) / sizeof(double) + for_checks;
}

/* From 1 to `most`, with every doubling equally likely. */
static int64_t draw(uint64_t *state, int64_t most) { return (int64_t)pow((double)most + 1, (uniform(state) + 1) / 2); }

/* Redraws the sizes. No problem is much more work than a real potrf of the largest order. */
static void draw_sizes(const settings *s, request *r, uint64_t *state) {
    problem *p = &r->problem;
    int64_t largest = 1;
    for (int i = 0; i < s->sizes.count; i++) largest = max(largest, s->sizes.item[i]);
    const bool is_band = storage_of(p) == BANDED;
    const double shape = uniform(state) - (is_band ? 0.6 : 0); /* a band has no use for a power of two */
    do {
        p->n = draw(state, is_band ? 16 * largest : largest);
        if (is_band && !s->kds.count) p->kd = draw(state, p->n);
        p->k = storage_of(p) == BATCH ? draw(state, 4000) : uniform(state) < 0 ? 1 : draw(state, p->n);
        p->ld = shape < -0.3 ? p->n : shape < 0.4 ? p->n + draw(state, 32) : (int64_t)exp2(ceil(log2((double)p->n)));
    } while (needed_reals(p) > (double)max_reals(s) || problem_flops(p) > pow((double)largest + 100, 3) / 3 ||
             (p->k > 1 && needed_reals(p) > 1 << 25));
    p->transposed |= uniform(state) > 0;
    r->cold |= uniform(state) > 0.5;
}

static request request_at(const settings *s, int64_t index) {
    uint64_t state = (uint64_t)(index + 1) * 0x9e3779b97f4a7c15U ^ (uint64_t)s->seed << 40;
    state ^= state >> 31;
    if (s->sweep) index = (int64_t)((uniform(&state) + 1) * 1e15);
    const int64_t kd = s->kds.count ? pick(&s->kds, &index) : 0, n = pick(&s->sizes, &index);
    const int64_t form = pick(&s->forms, &index), precision = pick(&s->precisions, &index);
    problem p = chosen_problem(s, pick(&s->routines, &index), form, n);
    p.precision = "sdcz"[precision];
    if (storage_of(&p) == BANDED) p.kd = kd;
    if (storage_of(&p) == BANDED && (s->matrix || s->demo))
        fail("the band routines go with neither --matrix nor --demo");
    request r = {.problem = p,
                 .budget = s->first_call ? 0 : s->budget,
                 .cold = s->cold,
                 .single = s->first_call,
                 .pinned = s->pinned};
    if (s->sweep) draw_sizes(s, &r, &state);
    if (needed_reals(&r.problem) > (double)max_reals(s))
        fail("order %" PRId64 " is too large for this machine's memory", p.n);
    return r;
}

/* Only a band routine is run for each --kd. */
static bool is_repeat(const settings *s, const request *r, int64_t index) {
    return !s->sweep && storage_of(&r->problem) != BANDED && index % s->kds.count > 0;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--worker") == 0) return worker_serve(argv[2]);
    if (argc == 3 && strcmp(argv[1], "--loop-worker") == 0) return loop_serve(argv[2]);
    static session s;
    const settings *chosen = &s.settings;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--model") != 0) continue;
        execv(beside_program("tchol-model"), argv);
        fail("cannot run %s: %m", beside_program("tchol-model"));
    }
    read_settings(&s.settings, argc, argv);
    if (chosen->model) fail("write --model in full");
    if (chosen->loop) return loop_compare(chosen);
    if (chosen->matrix) load_file(&s);
    const int64_t problems = chosen->sweep ? chosen->sweep
                                           : (int64_t)chosen->routines.count * chosen->precisions.count *
                                                 chosen->forms.count * chosen->sizes.count * chosen->kds.count;
    for (int64_t i = 0; i < problems; i++) {
        const request r = request_at(chosen, i); /* refuses what is too large before starting */
        if (!is_repeat(chosen, &r, i)) s.total += chosen->threads.count;
    }

    s.report = report_open(chosen);
    for (int i = 0; i < chosen->busy; i++) start_busy_neighbour();
    for (int t = 0; t < chosen->threads.count; t++) {
        start_workers(&s, (int)chosen->threads.item[t]);
        for (int64_t i = 0; i < problems; i++) {
            const request r = request_at(chosen, i);
            if (is_repeat(chosen, &r, i)) continue;
            const outcome o = compare(&s, &r);
            report_add(&s.report, &o);
        }
        for (int i = 0; i < s.worker_count; i++) worker_stop(&s.workers[i]);
    }
    report_close(&s.report);
    return s.wrong;
}
