/* Correctness on the GPU, in every precision, form and schedule. */
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>

enum { FORMS = 4, SCHEDULES = TCHOL_SCHEDULE_GPU + 1 };

/* Whole, at the model's own nb; and in slabs, at an odd one. */
static int check_memory(const precision *p, matrix *a, bool pinned) {
    int faults = 0;
    for (int i = 0; i < FORMS * SCHEDULES * 2; i++) {
        const int form = i % FORMS;
        const bool in_slabs = i >= FORMS * SCHEDULES;
        contender c = {.device = TCHOL_DEVICE_CUDA, .schedule = (tchol_schedule)(i / FORMS % SCHEDULES)};
        if (in_slabs) {
            c.block = a->n / 9 | 1;
            c.memory = a->n * (a->n / 2 + 3) * p->scalar_bytes;
        }
        a->layout = form < 2 ? TCHOL_COL_MAJOR : TCHOL_ROW_MAJOR;
        a->uplo = form % 2 ? 'U' : 'L';
        const trial t = try_once(&c, p, a, true);
        if (!t.fault) continue;
        printf("FAILED: %s, in %s %c, schedule %s: %s", t.fault, form < 2 ? "column-major" : "row-major", a->uplo,
               tchol_schedule_name(c.schedule), t.line);
        faults++;
    }
    printf("%cpotrf n=%" PRId64 " %s: %d of %d right\n", p->letter, a->n, pinned ? "pinned" : "pageable",
           FORMS * SCHEDULES * 2 - faults, FORMS * SCHEDULES * 2);
    return faults;
}

int check_everything(int64_t n) {
    int faults = 0;
    for (int i = 0; i < 2 * PRECISIONS; i++) {
        const precision *p = precisions[i / 2];
        const bool pinned = i % 2;
        matrix a = {allocate(n * (n + 3) * p->scalar_bytes, pinned), n, n + 3, .threads = tchol_get_num_threads()};
        faults += check_memory(p, &a, pinned);
        release(a.data, pinned);
    }
    return faults;
}
