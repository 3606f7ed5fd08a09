/* The linker sends the library's calls of grid_run and team_for here. */
#include "model.h"

#include "grid/grid.h"
#include "grid/lanes.h"
#include "team/team.h"

#include <stdlib.h>
#include <string.h>

int64_t real_grid_run(call *c, const grid_job *job, char *memory) __asm__("__real_tchol_private_grid_run");
int64_t modelled_grid_run(call *c, const grid_job *job, char *memory) __asm__("__wrap_tchol_private_grid_run");
int real_team_for(int size, int64_t count, team_task *task, void *context) __asm__("__real_tchol_private_team_for");
int modelled_team_for(int size, int64_t count, team_task *task, void *context) __asm__("__wrap_tchol_private_team_for");

/* The best times of one lane's tasks, or of one loop's. */
typedef struct {
    int64_t *best, known, next;
} series;

static struct {
    bool running;
    int64_t now, serial_since; /* on the virtual clock, and on the real one */
    series serial, *all;
    int64_t known, next;
} model;

static int64_t best_of(series *s, int64_t measured) {
    if (s->next == s->known) {
        if ((s->known & (s->known + 1)) == 0) s->best = resize(s->best, (2 * s->known + 1) * (int64_t)sizeof *s->best);
        s->best[s->known++] = measured;
    }
    s->best[s->next] = min(s->best[s->next], measured);
    return s->best[s->next++];
}

static series *take_series(int64_t count) {
    if (model.next == model.known) {
        model.known += count;
        model.all = resize(model.all, model.known * (int64_t)sizeof *model.all);
        memset(model.all + model.next, 0, (size_t)count * sizeof *model.all);
    }
    model.next += count;
    return model.all + model.next - count;
}

void model_reset(void) {
    for (int64_t i = 0; i < model.known; i++) free(model.all[i].best);
    model.known = model.serial.known = 0;
}

void model_begin(void) {
    for (int64_t i = 0; i < model.known; i++) model.all[i].next = 0;
    model.now = model.next = model.serial.next = traffic_bytes = 0;
    traffic_begin_task();
    model.running = true;
    model.serial_since = nanoseconds();
}

/* All that the caller does by itself counts in full. */
static void end_serial(void) { model.now += best_of(&model.serial, nanoseconds() - model.serial_since); }

double model_end(void) {
    end_serial();
    model.running = false;
    return 1e-9 * (double)model.now;
}

char *real_take_block(int64_t bytes) __asm__("__real_tchol_private_workspace_take_block");
char *modelled_take_block(int64_t bytes) __asm__("__wrap_tchol_private_workspace_take_block");

/* A fresh page can take milliseconds in a virtual machine, which says nothing of the machine that is modelled. */
char *modelled_take_block(int64_t bytes) {
    const int64_t start = nanoseconds();
    char *block = real_take_block(bytes);
    for (int64_t at = 0; model.running && block && at < bytes; at += 4096) block[at] = 0;
    model.serial_since += nanoseconds() - start;
    return block;
}

typedef struct {
    int64_t time; /* of its next event */
    lane *busy;
} core;

static core *start_cores(int count) {
    core *cores = resize(NULL, count * (int64_t)sizeof *cores);
    for (int id = 0; id < count; id++)
        cores[id] = (core){model.now + (id ? WAKE_COST * (32 - __builtin_clz((unsigned)id)) : 0), NULL};
    return cores;
}

static int earliest(const core *cores, int count) {
    int first = 0;
    for (int id = 1; id < count; id++)
        if (cores[id].time < cores[first].time) first = id;
    return first;
}

typedef struct {
    const grid_job *job;
    grid grid;
    series *lanes;
    int *senders; /* the core that last raised each signal */
    int64_t result;
} simulation;

/* Returns how long it takes. */
static int64_t begin_task(simulation *s, lane *l, int id) {
    const pe_task *t = &l->task;
    int64_t time = 0;
    for (const pe_wait *w = t->waits; w < t->waits + t->wait_count; w++)
        if (w->reason != FOR_ORDER && s->senders[w->signal] != id) time += MESSAGE_COST * t->steps;
    if (t->forwards != NO_SIGNAL) s->senders[t->forwards] = id;
    if (t->sends != NO_SIGNAL) s->senders[t->sends] = id;
    lanes_begin_task(&s->grid, l);
    if (t->k >= s->grid.failed_step) return 0;
    traffic_begin_task();
    const int64_t start = nanoseconds(), result = s->job->act(s->job->context, t, id);
    time += best_of(&s->lanes[l - s->grid.lanes], nanoseconds() - start);
    if (result > 0) {
        s->result = result;
        lanes_fail(&s->grid, l);
    }
    return time;
}

int64_t modelled_grid_run(call *c, const grid_job *job, char *memory) {
    if (!model.running) return real_grid_run(c, job, memory);
    simulation s = {.job = job};
    lanes_lay_out(&s.grid, job->pattern, job->threads, &(arena){memory, 0});
    lanes_start(&s.grid);
    end_serial();
    s.lanes = take_series(job->pattern->lanes);
    const int64_t sender_bytes = job->pattern->signals * (int64_t)sizeof *s.senders;
    s.senders = memset(resize(NULL, sender_bytes), 0, (size_t)sender_bytes);
    core *cores = start_cores(job->threads);
    while (!lanes_are_over(&s.grid)) {
        const int id = earliest(cores, job->threads);
        core *here = &cores[id];
        const int64_t looks = s.grid.members[id].looks;
        if (!here->busy || !lanes_end_task(&s.grid, id, here->busy)) {
            here->busy = lanes_claim(&s.grid, id);
            here->time += CLAIM_COST;
        }
        here->time += LOOK_COST * (s.grid.members[id].looks - looks);
        model.now = here->time;
        if (here->busy) here->time += begin_task(&s, here->busy, id);
    }
    free(cores);
    free(s.senders);
    note_threads(c, job->threads);
    model.serial_since = nanoseconds();
    return s.result;
}

int modelled_team_for(int size, int64_t count, team_task *task, void *context) {
    if (!model.running) return real_team_for(size, count, task, context);
    end_serial();
    series *times = take_series(1);
    core *cores = start_cores(size);
    for (int64_t index = 0; index < count; index++) {
        const int id = earliest(cores, size);
        traffic_begin_task();
        const int64_t start = nanoseconds();
        task(context, index, id);
        cores[id].time += CLAIM_COST + best_of(times, nanoseconds() - start);
        model.now = max(model.now, cores[id].time);
    }
    free(cores);
    model.serial_since = nanoseconds();
    return size;
}
