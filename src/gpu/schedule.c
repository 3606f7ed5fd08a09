#include "gpu/schedule.h"

#include <math.h>

const placement placements[SCHEDULES] = {
    [TCHOL_SCHEDULE_AUTO] = {.name = "auto"},
    [TCHOL_SCHEDULE_PAPER] = {.name = "paper"},
    [TCHOL_SCHEDULE_PLAIN] = {"plain", ON_GPU, ON_CPU, ON_GPU, ON_GPU},
    [TCHOL_SCHEDULE_STRATEGY2] = {"strategy2", ON_CPU, ON_CPU, ON_CPU, ON_GPU},
    [TCHOL_SCHEDULE_STRATEGY1] = {"strategy1", ON_CPU, ON_CPU, ON_GPU, ON_CPU},
    [TCHOL_SCHEDULE_VOLKOV] = {"volkov", ON_GPU, ON_CPU, ON_GPU, ON_CPU},
    [TCHOL_SCHEDULE_PHASE3] = {"phase3", ON_GPU, ON_CPU, ON_GPU, ON_GPU},
    [TCHOL_SCHEDULE_GPU] = {"gpu", ON_GPU, ON_GPU, ON_GPU, ON_GPU},
};

const char *tchol_schedule_name(tchol_schedule schedule) {
    return (size_t)schedule < SCHEDULES ? placements[schedule].name : NULL;
}

rates rates_for(const device_facts *facts, tchol_kernels kernels, int threads, char precision, bool pinned) {
    const bool single = precision == 's' || precision == 'c';
    const double parts = precision == 'c' || precision == 'z' ? 2 : 1, bytes = parts * (single ? 4 : 8);
    /* What a core of about 2.5 GHz sustains in double. */
    const double core = kernels == TCHOL_KERNELS_AVX512 ? 65e9 : kernels == TCHOL_KERNELS_PORTABLE ? 10e9 : 35e9;
    rates r = {.cpu_core = core * (single ? 2 : 1) / (parts * parts)};
    r.cpu = r.cpu_core * threads;
    if (!facts) return r;
    r.gpu = (single ? facts->single_flops : facts->double_flops) / (parts * parts);
    /* The leaf kernel has one multiprocessor, and goes to shared memory three times for each multiply-add. */
    r.gpu_leaf = r.gpu / facts->multiprocessors / 8;
    r.memory = facts->memory_rate / bytes;
    r.link = facts->link_rate / bytes;
    r.staging = fmin(5e9 * threads, 50e9) / bytes; /* memcpy on each core, until the host's memory is the limit */
    r.arrival = pinned ? r.link : fmin(r.link, r.staging);
    r.latency = facts->latency;
    r.pinned = pinned;
    return r;
}

/* A small grid keeps only a few cores busy: one for each 100 rows. */
double cpu_time(const rates *r, int64_t n) {
    return pow((double)n, 3) / 3 / fmin(r->cpu, r->cpu_core * fmax(1, (double)n / 100));
}

/* Each entry is read and written once, whatever the depth. */
double update_time(const hybrid_plan *p, double entries, double depth) {
    return entries * (2 * depth / p->rates.gpu + 2 / p->rates.memory);
}

static double cpu_share(const hybrid_plan *p, const placement *where, double ns) {
    const double nb = (double)p->nb;
    double flops = where->syrk == ON_CPU ? nb * nb * nb : 0;
    if (where->gemm == ON_CPU) flops += 2 * ns * nb * nb;
    if (where->trsm == ON_CPU) flops += ns * nb * nb;
    return flops / p->rates.cpu + (where->potrf == ON_CPU ? cpu_time(&p->rates, p->nb) : 0);
}

/* The GPU factors and solves by leaves of 64, in a chain of small operations. */
static double gpu_share(const hybrid_plan *p, const placement *where, double ns) {
    const rates *r = &p->rates;
    const double nb = (double)p->nb, leaves = ceil(nb / 64), chain = leaves * r->latency;
    double time = where->syrk == ON_GPU ? update_time(p, nb * nb / 2, nb) + r->latency : 0;
    if (where->potrf == ON_GPU)
        time += 4 * chain + (leaves * pow(nb / leaves, 3) / r->gpu_leaf + pow(nb, 3) / r->gpu) / 3;
    if (where->gemm == ON_GPU) time += update_time(p, ns * nb, nb);
    if (where->trsm == ON_GPU) time += update_time(p, ns * nb, nb / 2) + chain;
    return time;
}

double panel_time(const hybrid_plan *p, tchol_schedule s, double ns) {
    const placement *where = &placements[s];
    const rates *r = &p->rates;
    const double nb = (double)p->nb;
    double one_way = where->potrf == ON_CPU ? nb * nb / r->link + 2 * r->latency : 0;
    if (where->gemm == ON_CPU || where->trsm == ON_CPU) one_way += ns * nb / r->link;
    return cpu_share(p, where, ns) + gpu_share(p, where, ns) + 2 * one_way;
}

/* The ns from which A3 hides the panel, so that the GPU never waits: a ns^2 = b ns + c. */
static double hidden_from(const hybrid_plan *p, tchol_schedule s) {
    const double a = update_time(p, 0.5, (double)p->nb), c = panel_time(p, s, 0), b = panel_time(p, s, 1) - c;
    return (b + sqrt(b * b + 4 * a * c)) / (2 * a);
}

tchol_schedule schedule_for(const hybrid_plan *p, double ns) {
    if (p->asked > TCHOL_SCHEDULE_PAPER) return p->asked;
    for (tchol_schedule s = TCHOL_SCHEDULE_STRATEGY2; s <= TCHOL_SCHEDULE_PHASE3; s++)
        if (ns > p->from[s]) return s;
    /* Nothing hides the panel any more, so take the quicker one. */
    return panel_time(p, TCHOL_SCHEDULE_PHASE3, ns) <= panel_time(p, TCHOL_SCHEDULE_GPU, ns) ? TCHOL_SCHEDULE_PHASE3
                                                                                             : TCHOL_SCHEDULE_GPU;
}

/* The GPU, the link and the host work at once, but for the first two panels' upload. The host stages the triangle on
 * its way down, and on its way up unless it is pinned. */
double hybrid_time(const hybrid_plan *p, int64_t n) {
    const rates *r = &p->rates;
    const double nb = (double)p->nb, entries = (double)n * (double)n / 2;
    double gpu = fmin(2 * nb * (double)n, entries) / r->arrival, host = (r->pinned ? 1 : 2) * entries / r->staging;
    for (int64_t left = n; left > 0; left -= p->nb) {
        const double ns = fmax((double)left - nb, 0);
        const tchol_schedule s = schedule_for(p, ns);
        gpu += fmax(update_time(p, ns * (ns / 2 + nb), nb), panel_time(p, s, ns));
        host += cpu_share(p, &placements[s], ns);
    }
    return fmax(fmax(gpu, host), entries / r->link);
}

static hybrid_plan with_block(const rates *r, tchol_schedule asked, int64_t nb) {
    hybrid_plan p = {*r, asked, nb, {[TCHOL_SCHEDULE_STRATEGY2] = 8000, 6000, 4000, -1}}; /* the paper's */
    for (tchol_schedule s = TCHOL_SCHEDULE_STRATEGY2; asked != TCHOL_SCHEDULE_PAPER && s <= TCHOL_SCHEDULE_PHASE3; s++)
        p.from[s] = hidden_from(&p, s);
    return p;
}

hybrid_plan plan_hybrid(const rates *r, const options *o, int64_t n, int64_t largest_nb) {
    static const int64_t blocks[] = {128, 192, 256, 384, 512, 768, 1024, 1536, 2048};
    const int64_t given = o->device_block ? o->device_block : o->schedule == TCHOL_SCHEDULE_PAPER ? 512 : 0;
    hybrid_plan best = with_block(r, o->schedule, min(given ? given : blocks[0], min(n, largest_nb)));
    for (size_t i = 1; !given && i < sizeof blocks / sizeof *blocks && blocks[i] <= min(n, largest_nb); i++) {
        const hybrid_plan other = with_block(r, o->schedule, blocks[i]);
        if (hybrid_time(&other, n) < hybrid_time(&best, n)) best = other;
    }
    return best;
}
