/* tchol-model, which `tchol-bench --model` hands its arguments to. Unlike that, it has the library linked in. */
#include "model.h"

#include "../machine.h"
#include "../settings.h"
#include "tchol.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double seconds;
    int64_t bytes;
} estimate;

/* Repeats a call for about a second, on the model or on real threads, and checks its result. */
static estimate measure(const instance *t, char *work, int threads, bool modelled) {
    enum { MOST_CALLS = 25 };
    const routine *r = routines[t->p.routine];
    double times[MOST_CALLS];
    int calls = 0, info = 0;
    tchol_set_num_threads(threads);
    model_reset();
    for (const double start = seconds(); calls == 0 || (calls < MOST_CALLS && seconds() < start + (calls < 3 ? 10 : 1));
         calls++) {
        memcpy(work, t->pristine, (size_t)t->bytes);
        const double begun = seconds();
        if (modelled) model_begin();
        info = r->run(t, work);
        times[calls] = modelled ? model_end() : seconds() - begun;
    }
    if (info == TCHOL_ERR_MEMORY) fail_for_memory("in %s", r->name);
    if (info != 0 || !(r->error(t, work, info) <= 16 * (1 + sqrt((double)t->p.n)) * unit_roundoff('d')))
        fail("%s gave a wrong result on %d cores", r->name, threads);
    double best = times[calls - 1];
    for (int i = 0; i < calls && !modelled; i++) best = fmin(best, times[i]);
    return (estimate){best, traffic_bytes};
}

static void model_problem(const problem *p, const list *cores) {
    instance t = {
        .p = *p, .is_tchol = true, .library = dlopen(NULL, RTLD_NOW), .n = (int)p->n, .ld = (int)p->ld, .k = (int)p->k};
    t.layout = p->row_major ? TCHOL_ROW_MAJOR : TCHOL_COL_MAJOR;
    if (4 * (triangle_scalars(p) + p->k * (p->n + p->ld + p->k)) * 8 > memory_bytes())
        fail("order %" PRId64 " is too large for this machine's memory", p->n);
    tchol_set_num_threads(0);
    const int real_cores = tchol_get_num_threads();
    if (!routines[p->routine]->prepare(&t)) fail("%s cannot be run at that size", routines[p->routine]->name);
    char *work = resize(NULL, t.bytes);
    const estimate one = measure(&t, work, 1, true);
    for (int i = 0; i < cores->count; i++) {
        const int count = (int)cores->item[i];
        const estimate many = count == 1 ? one : measure(&t, work, count, true);
        printf("d%s n=%" PRId64 " k=%" PRId64 " cores=%d: speed-up %.1f; modelled %.3g s; matrix moved %" PRId64
               " bytes, %.2f of one core's",
               routines[p->routine]->name, p->n, p->k, count, one.seconds / many.seconds, many.seconds, many.bytes,
               (double)many.bytes / (double)max(one.bytes, 1));
        if (count <= real_cores) {
            const double real = measure(&t, work, count, false).seconds;
            printf("; real %.3g s, model / real %.2f", real, many.seconds / real);
        }
        putchar('\n');
        fflush(stdout);
    }
    free(work);
    free(t.pristine);
    free(t.fixed);
}

int main(int argc, char **argv) {
    static settings s;
    read_settings(&s, argc, argv);
    traffic_watch();
    tchol_set_device(TCHOL_DEVICE_CPU);
    printf("A model, with task times from: %s, %s kernels.\n", cpu_name(), tchol_kernels_name(tchol_get_kernels()));
    printf("It charges %d ns a claim, %d ns a look at a lane or signal, %d ns a message, and %d ns for each doubling "
           "of a\n"
           "team as it starts. Memory bandwidth is no limit in it.\n",
           CLAIM_COST, LOOK_COST, MESSAGE_COST, WAKE_COST);
    for (int r = 0; r < s.routines.count; r++)
        for (int f = 0; f < s.forms.count; f++)
            for (int i = 0; i < s.sizes.count; i++) {
                const problem p = chosen_problem(&s, s.routines.item[r], s.forms.item[f], s.sizes.item[i]);
                model_problem(&p, &s.threads);
            }
    return 0;
}
