/* One pass over a matrix that only looks at it. */
#include "kernel/native/native.h"

/* From the last run to the first, which leaves in cache what a sweep reads first. */
bool NATIVE(_squares_are_finite)(const view *a, shape part, range runs) {
    enum { SUMS = 4 };
    vec sum[SUMS] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    for (int64_t run = runs.end - 1; run >= runs.first; run--) {
        const range places = run_part(a, part, run);
        const real *at = (const real *)(run_start(a, run) + places.first), *end = at + PARTS * length_of(places);
        vec edges = vec_zero();
        if (end - at >= 4 * SUMS * LANES) { /* long enough to repay aligning the loads */
            const int64_t lead = (int64_t)(-(uintptr_t)at / sizeof *at % LANES);
            edges = vec_load_masked(at, lanes_between(0, lead));
            edges = vec_mul(edges, edges);
            at += lead;
        }
        for (; end - at >= SUMS * LANES; at += SUMS * LANES)
            UNROLLED_FOR (int s = 0; s < SUMS; s++)
                sum[s] = vec_fma(vec_load(at + s * LANES), vec_load(at + s * LANES), sum[s]);
        for (; end - at > LANES; at += LANES) edges = vec_fma(vec_load(at), vec_load(at), edges);
        const vec last = vec_load_masked(at, lanes_between(0, end - at));
        sum[0] = vec_add(sum[0], vec_fma(last, last, edges));
    }
    const vec total = vec_add(vec_add(sum[0], sum[1]), vec_add(sum[2], sum[3]));
    return vec_find(vec_max(vec_sub(vec_zero(), total), vec_splat(-INFINITY)), -INFINITY) == LANES;
}
