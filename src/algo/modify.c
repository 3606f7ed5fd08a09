/* Changing a factor in O(k n^2): update, downdate, append and delete. None writes unless it will succeed. */
#include "algo/algo.h"

#include "algo/plan.h"

#include <stdatomic.h>
#include <string.h>

/* A row of tiles takes the reflections of those above it, as they come, and then makes its own. */
typedef struct {
    const kernels *set;
    view l, x;
    tiling tiles;
    real sign;
    bool writes;
    char *reflectors, *rows_of_x; /* for each column of tiles; for each thread */
    int64_t reflector_bytes, x_bytes;
    _Atomic int64_t finished, bad_pivot;
} modification;

static void reflect_row(void *context, int64_t i, int member) {
    modification *m = context;
    const view x_i = subview(&m->x, tile_start(&m->tiles, i), 0, tile_extent(&m->tiles, i), m->x.cols);
    const message x = message_for(&x_i, FULL, m->rows_of_x + member * m->x_bytes);
    m->set->pack(&x_i, &x);
    for (int64_t k = 0; k <= i && !m->bad_pivot; k++) {
        for (int turns = 0; k < i && m->finished <= k;) {
            if (m->bad_pivot) return;
            team_wait(&turns);
        }
        const view l_ik = tile_of(&m->l, &m->tiles, &m->tiles, i, k);
        const int64_t bad = m->set->reflect(
            &l_ik, k == i, &x, &(reflection){(real *)(m->reflectors + k * m->reflector_bytes), m->sign, m->writes});
        if (bad)
            m->bad_pivot = tile_start(&m->tiles, i) + bad;
        else if (k == i)
            atomic_store_explicit(&m->finished, i + 1, memory_order_release);
    }
}

/* The first row, from 1, with an entry that is NaN, or so large that an update could overflow. */
static int64_t first_unsafe_row(const view *l, const view *x, real limit) {
    for (int64_t i = 0; i < l->rows; i++)
        for (int64_t j = -x->cols; j <= i; j++) {
            const scalar value = j < 0 ? *entry(x, i, -j - 1) : j < i ? *entry(l, i, j) : real_part(*entry(l, i, i));
            if (!(fabs(real_part(value)) + fabs(imaginary_part(value)) <= limit)) return i + 1;
        }
    return 0;
}

int TYPED(modify)(call *c, const view *l, const view *x, real sign) {
    const int64_t n = l->rows, k = x->cols;
    if (n == 0 || k == 0) return 0;
    const kernels *set = plan_native_kernels(c);
    modification m = {
        .set = set, .l = as_stored(l), .x = l->conjugated ? conjugate(x) : subview(x, 0, 0, n, k), .sign = sign};
    const double work = square(n) * (double)(k + STREAMING_COST);
    /* Nothing is summed across tiles, so here they may depend on the threads. One thread streams best uncut. */
    const bool alone = plan_threads(c, work, 2) == 1;
    m.tiles = plan_tiles(c, k > 2 ? even_tiles(set, n, alone ? 1 : 4) : alone ? one_tile(n) : vector_tiles(set, n, 1));
    const int threads = plan_threads(c, work, ceil_div(m.tiles.count, 2));
    m.reflector_bytes = set->reflector_bytes(m.tiles.size, k);
    m.x_bytes = set->packed_bytes(m.tiles.size, k);
    if (!(m.reflectors = workspace_get(&c->workspace, m.tiles.count * m.reflector_bytes + threads * m.x_bytes)))
        return TCHOL_ERR_MEMORY;
    m.rows_of_x = m.reflectors + m.tiles.count * m.reflector_bytes;

    /* An update of a sound factor cannot fail. Anything else is rehearsed, with the same arithmetic. */
    bool sure = sign > 0 && set->squares_are_finite(x, FULL) && set->squares_are_finite(l, LOWER);
    const int64_t unsafe = sure || sign < 0 ? 0 : first_unsafe_row(l, x, REAL_MAX / 4 / (real)(n + k));
    for (int64_t j = 0; j < n && sure; j++) sure = is_normal_pivot(real_part(l->data[j * (l->ld + 1)]));
    for (int pass = sure; pass < 2; pass++) {
        m.writes = pass == 1;
        atomic_init(&m.finished, 0);
        note_threads(c, team_for(threads, m.tiles.count, reflect_row, &m));
        if (m.bad_pivot || unsafe)
            return (int)(m.bad_pivot && (!unsafe || m.bad_pivot < unsafe) ? m.bad_pivot : unsafe);
    }
    return 0;
}

/* With L = [L11; L21 L22; L31 L32 L33], what remains is [L11; L31 M], where M M' = L33 L33' + L32 L32'. */
int TYPED(remove)(call *c, const view *l, int64_t first, int64_t k) {
    const int64_t end = first + k, left = l->rows - k;
    if (k == 0 || first == left) return 0;
    const view l33 = subview(l, end, end, left - first, left - first), l32 = subview(l, end, first, left - first, k);
    const int result = TYPED(modify)(c, &l33, &l32, 1);
    if (result) return result > 0 ? (int)end + result : result;
    for (int64_t j = 0; !l->transposed && j < left; j++) {
        const int64_t i = max(j, first);
        memmove(entry(l, i, j), entry(l, i + k, j < first ? j : j + k), (size_t)(left - i) * sizeof(scalar));
    }
    for (int64_t i = first; l->transposed && i < left; i++) {
        memcpy(entry(l, i, 0), entry(l, i + k, 0), (size_t)first * sizeof(scalar));
        memcpy(entry(l, i, first), entry(l, i + k, end), (size_t)(i + 1 - first) * sizeof(scalar));
    }
    return 0;
}

/* L21' = inv(L11) A21', and L22 L22' = A22 - L21 L21'. Both are worked out in a copy. */
int TYPED(append)(call *c, const view *l, int64_t k) {
    const int64_t n = l->rows - k;
    if (k == 0) return 0;
    scalar *memory = workspace_take_block(array_bytes(l->rows * k, sizeof(scalar)));
    if (!memory) return TCHOL_ERR_MEMORY;
    const view l11 = subview(l, 0, 0, n, n), a21 = subview(l, n, 0, k, n), a22 = subview(l, n, n, k, k);
    const view columns = column_major(memory, n, k, max(n, 1)), l21 = adjoint(&columns),
               l22 = column_major(memory + n * k, k, k, k);
    TYPED(copy)(&l21, &a21, FULL);
    TYPED(copy)(&l22, &a22, LOWER);
    int result = TYPED(solve)(c, &l11, &columns, FORWARD);
    if (!result && !workspace_get(&c->workspace, TYPED(rank_update_bytes)(c, l->ld, k, n))) result = TCHOL_ERR_MEMORY;
    if (!result) TYPED(rank_update)(c, &l22, &l21, NULL, 0);
    if (!result) result = TYPED(cpu_potrf)(c, &l22);
    if (!result) TYPED(copy)(&a21, &l21, FULL), TYPED(copy)(&a22, &l22, LOWER);
    workspace_return_block(memory);
    return result > 0 ? (int)n + result : result;
}
