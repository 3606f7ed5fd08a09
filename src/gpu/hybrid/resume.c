#include "gpu/hybrid/resume.h"

#include "algo/potrf.h"
#include "algo/syrk.h"

typedef struct {
    view left, rest;
    syrk_plan update;
    potrf_plan factor;
} resume_plan;

static void plan(call *c, resume_plan *p, const view *a, int64_t finished) {
    const int64_t rows = a->rows - finished;
    p->left = subview(a, finished, 0, rows, finished);
    p->rest = subview(a, finished, finished, rows, rows);
    TYPED(syrk_plan)(c, &p->update, &p->rest, &p->left);
    TYPED(potrf_plan)(c, &p->factor, &p->rest);
}

int64_t TYPED(resume_bytes)(call *c, const view *a, int64_t finished) {
    resume_plan p;
    plan(c, &p, a, finished);
    return max(p.update.bytes, p.factor.bytes);
}

int TYPED(resume)(call *c, const view *a, int64_t finished, char *memory) {
    resume_plan p;
    plan(c, &p, a, finished);
    TYPED(syrk_run)(c, &p.update, &p.rest, &p.left, memory);
    const int bad_pivot = TYPED(potrf_run)(c, &p.factor, &p.rest, memory);
    return bad_pivot ? (int)finished + bad_pivot : 0;
}
