/* One column of a pivoted panel: update, scale, and search for the next pivot, in one pass. */
#include "kernel/native/native.h"

/* Strips at a time, with two sums each to hide the FMA's latency. */
enum { RUN = REGISTERS < 16 ? 1 : IS_COMPLEX ? 2 : 6 };

INLINE vec finish_strips(int m, const pivot_panel *panel, int64_t i, int64_t j, vec inverse, vec largest) {
    const int64_t ld = panel->columns.ld;
    const scalar *from = panel->columns.data + i, *row = panel->columns.data + j;
    svec sum[2][RUN];
    UNROLLED_FOR (int s = 0; s < m; s++) sum[0][s] = sum[1][s] = svec_zero();
    int64_t k = j;
    for (; k >= 2; k -= 2)
        UNROLLED_FOR (int turn = 0; turn < 2; turn++, from += ld, row += ld)
            UNROLLED_FOR (int s = 0; s < m; s++)
                sum[turn][s] = svec_subtract_product(sum[turn][s], svec_load(from + s * LANES), svec_splat(row));
    if (k)
        UNROLLED_FOR (int s = 0; s < m; s++)
            sum[0][s] = svec_subtract_product(sum[0][s], svec_load(from + s * LANES), svec_splat(row));

    const lanes below = lanes_between(j + 1 - i, LANES);
    UNROLLED_FOR (int s = 0; s < m; s++, i += LANES) {
        scalar *column = panel->columns.data + i + j * ld;
        svec x = svec_load(column), products = svec_add(sum[0][s], sum[1][s]);
        if (s == 0) { /* above the diagonal lies anything at all */
            x = svec_select(below, x, svec_zero());
            products = svec_select(below, products, svec_zero());
        }
        x = svec_add(products, x);
        svec_store(column, x = svec_scale(x, inverse));
        vec removed = vec_load(panel->removed + i);
        UNROLLED_FOR (int p = 0; p < PARTS; p++) removed = vec_fma(x.part[p], x.part[p], removed);
        vec_store(panel->removed + i, removed);
        vec left = vec_sub(vec_load(panel->diagonal + i), removed);
        if (s == 0) left = vec_select(below, left, vec_splat(-INFINITY));
        vec_store(panel->left + i, left);
        largest = vec_max(left, largest);
    }
    return largest;
}

int64_t NATIVE(_pivot_column)(const pivot_panel *shared, int64_t j, real inverse, range part) {
    const pivot_panel panel = *shared;
    const int64_t first = part.first & -LANES, rows = part.end;
    vec largest = vec_splat(-INFINITY);
    for (int64_t i = first, m; i < rows; i += m * LANES) {
        const int64_t strips = ceil_div(rows - i, LANES);
        m = strips > RUN && strips < 2 * RUN ? strips / 2 : min(strips, RUN); /* a short run waits for its sums */
        UNROLLED_FOR (int count = RUN; count > 0; count--)
            if (m == count) largest = finish_strips(count, &panel, i, j, vec_splat(inverse), largest);
    }

    const real best = vec_largest(largest);
    for (int64_t i = first; best > -INFINITY; i += LANES) {
        const int lane = vec_find(vec_load(panel.left + i), best);
        if (lane < LANES) return i + lane;
    }
    return part.first;
}
