#include "python/stack.h"

static int64_t stride_along(const stack *s, const stack *over, int axis) {
    const int own = axis - (over->axes - s->axes);
    return own < 0 || s->shape[own] == 1 ? 0 : s->strides[own];
}

void *stack_member(const stack *s, const stack *over, int64_t i) {
    char *member = s->data;
    for (int axis = over->axes - 1; axis > 0; axis--) {
        member += i % over->shape[axis] * stride_along(s, over, axis);
        i /= over->shape[axis];
    }
    return over->axes > 0 ? member + i * stride_along(s, over, 0) : member;
}

int64_t stack_even_span(const stack *s, const stack *over, int64_t *step) {
    int64_t span = 1;
    *step = 0;
    for (int axis = over->axes - 1; axis >= 0; axis--) {
        if (over->shape[axis] == 1) continue;
        if (span == 1) *step = stride_along(s, over, axis);
        if (stride_along(s, over, axis) != *step * span) break;
        span *= over->shape[axis];
    }
    return span;
}
