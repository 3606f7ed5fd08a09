#include "gpu/staging.h"

#include "team/team.h"

#include <string.h>

enum { BYTES_A_TASK = 128 << 10 }; /* some 10 us of memcpy, which repays a thread's start */

typedef struct {
    char *to;
    int64_t to_pitch;
    const device_matrix *from;
    range runs;
    bool lower;
    int64_t runs_a_task;
} staging;

static void stage_runs(void *context, int64_t task, UNUSED int member) {
    const staging *s = context;
    const device_matrix *from = s->from;
    const bool is_complex = from->precision == 'c' || from->precision == 'z';
    const int64_t each = device_scalar_bytes(from), length = device_run_bytes(from) / each;
    const int64_t first = s->runs.first + task * s->runs_a_task;
    for (int64_t run = first; run < min(first + s->runs_a_task, s->runs.end); run++) {
        const range places = s->lower ? lower_part(from->transposed, length, run) : (range){0, length};
        const char *source = from->data + run * device_pitch(from);
        char *target = s->to + (run - s->runs.first) * s->to_pitch;
        memcpy(target + places.first * each, source + places.first * each, (size_t)(length_of(places) * each));
        if (s->lower && is_complex && run < length) memset(target + run * each + each / 2, 0, (size_t)each / 2);
    }
}

void stage(int threads, char *to, int64_t to_pitch, const device_matrix *from, range runs, bool lower) {
    staging s = {to, to_pitch, from, runs, lower, ceil_div(BYTES_A_TASK, device_run_bytes(from))};
    team_for(threads, ceil_div(length_of(runs), s.runs_a_task), stage_runs, &s);
}
