/* Small matrices, one in each lane. A group of LANES of them is transposed into svecs, worked on with
 * the textbook loops, and transposed back. */
#include "kernel/native/interleave.h"
#include "kernel/native/native.h"

enum {
    WIDTH = (REGISTERS >= 16 ? 4 : 2) / PARTS, /* of a panel of columns */
    ROWS = REGISTERS >= 16 ? 3 : 2,            /* below it at a time, whose sums fill the registers */
    MOST_GROUPS = 4,        /* take turns at each pivot, which hides the wait for a root and its inverse */
    ROUND_BYTES = 20 << 10, /* for their slots, which share L1 with the matrices */
};

typedef struct {
    vec given[WIDTH], inverses[WIDTH]; /* of the panel in hand: A's diagonal, and the inverses of L's */
    vec growth; /* the product of a_jj / pivot, which is NaN or infinite in the lanes where a pivot is bad */
    real slots[];
} group;

typedef struct {
    group *first, *end;
    int64_t bytes; /* from one to the next */
} group_list;

INLINE group *next_group(const group_list *all, group *g) { return (group *)((char *)g + all->bytes); }

/* Where `count` rows from i meet column j. */
INLINE void find_rows(real *rows[], int count, group *g, int64_t i, int64_t j) {
    UNROLLED_FOR (int r = 0; r < count; r++)
        rows[r] = r ? rows[r - 1] + (i + r) * SVEC_REALS : g->slots + slot_of(i, j);
}

/* Subtracts the columns before j from the triangle on the diagonal there. */
INLINE void update_corner(int width, group *g, int64_t j) {
    real *rows[WIDTH];
    find_rows(rows, width, g, j, j);
    UNROLLED_FOR (int q = 0; q < width; q++) g->given[q] = vec_load(rows[q] + q * SVEC_REALS);
    if (j == 0) return;
    svec x[WIDTH][WIDTH], l[WIDTH];
    UNROLLED_FOR (int r = 0; r < width; r++)
        UNROLLED_FOR (int q = 0; q <= r; q++) x[r][q] = svec_load_packed(rows[r] + q * SVEC_REALS);
    for (int64_t k = -j * SVEC_REALS; k < 0; k += SVEC_REALS) {
        UNROLLED_FOR (int r = 0; r < width; r++) {
            l[r] = svec_load_packed(rows[r] + k);
            UNROLLED_FOR (int q = 0; q < r; q++) x[r][q] = svec_subtract_product(x[r][q], l[r], l[q]);
            x[r][r] = svec_of_real(svec_subtract_product(x[r][r], l[r], l[r]).part[RE]);
        }
    }
    UNROLLED_FOR (int r = 0; r < width; r++)
        UNROLLED_FOR (int q = 0; q <= r; q++) svec_store_packed(rows[r] + q * SVEC_REALS, x[r][q]);
}

/* In that triangle, finishes the column before q, and takes pivot q. Nothing here waits for the new root. */
INLINE void take_pivot(int width, int q, group *g, int64_t j) {
    real *rows[WIDTH];
    find_rows(rows, width, g, j, j);
    svec l[WIDTH];
    vec pivot = vec_load(rows[q] + q * SVEC_REALS);
    UNROLLED_FOR (int r = q; r < width; r++) {
        if (q == 0) continue;
        real *before = rows[r] + (q - 1) * SVEC_REALS;
        svec_store_packed(before, l[r] = svec_scale(svec_load_packed(before), g->inverses[q - 1]));
        UNROLLED_FOR (int c = q; c <= r; c++) {
            const svec x = svec_subtract_product(svec_load_packed(rows[r] + c * SVEC_REALS), l[r], l[c]);
            if (r == q)
                pivot = x.part[RE];
            else
                svec_store_packed(rows[r] + c * SVEC_REALS, c == r ? svec_of_real(x.part[RE]) : x);
        }
    }
    const vec root = vec_sqrt(pivot);
    svec_store_packed(rows[q] + q * SVEC_REALS, svec_of_real(root));
    g->inverses[q] = vec_div(vec_splat(1), root);
}

INLINE void factor_corners(int width, const group_list *all, int64_t j) {
    for (group *g = all->first; g < all->end; g = next_group(all, g)) {
        update_corner(width, g, j);
        take_pivot(width, 0, g, j);
    }
    UNROLLED_FOR (int q = 1; q < width; q++)
        for (group *g = all->first; g < all->end; g = next_group(all, g)) take_pivot(width, q, g, j);
    for (group *g = all->first; g < all->end; g = next_group(all, g)) {
        vec growth = j ? g->growth : vec_splat(1);
        UNROLLED_FOR (int q = 0; q < width; q++)
            growth = vec_mul(growth, vec_mul(vec_mul(g->given[q], g->inverses[q]), g->inverses[q]));
        g->growth = growth;
    }
}

/* Rows i .. i + m of the panel at j. */
INLINE void solve_rows(int m, group *g, int64_t i, int64_t j) {
    real *rows[ROWS], *corner[WIDTH];
    find_rows(rows, m, g, i, j);
    find_rows(corner, WIDTH, g, j, j);
    svec x[ROWS][WIDTH];
    UNROLLED_FOR (int r = 0; r < m; r++)
        UNROLLED_FOR (int q = 0; q < WIDTH; q++) x[r][q] = svec_load_packed(rows[r] + q * SVEC_REALS);
    for (int64_t k = -j * SVEC_REALS; k < 0; k += SVEC_REALS) {
        svec l[ROWS];
        UNROLLED_FOR (int r = 0; r < m; r++) l[r] = svec_load_packed(rows[r] + k);
        UNROLLED_FOR (int q = 0; q < WIDTH; q++) {
            const svec across = svec_load_packed(corner[q] + k);
            corner[q] = opaque(corner[q]); /* or the compiler loads it again for each row */
            UNROLLED_FOR (int r = 0; r < m; r++) x[r][q] = svec_subtract_product(x[r][q], l[r], across);
        }
    }
    UNROLLED_FOR (int q = 0; q < WIDTH; q++) {
        UNROLLED_FOR (int k = 0; k < q; k++) {
            const svec l = svec_load_packed(corner[q] + k * SVEC_REALS);
            UNROLLED_FOR (int r = 0; r < m; r++) x[r][q] = svec_subtract_product(x[r][q], x[r][k], l);
        }
        const vec inverse = g->inverses[q];
        UNROLLED_FOR (int r = 0; r < m; r++)
            svec_store_packed(rows[r] + q * SVEC_REALS, x[r][q] = svec_scale(x[r][q], inverse));
    }
}

static NOINLINE void factor_panel(const group_list *shared, int64_t n, int64_t j) {
    const group_list all = *shared;
    UNROLLED_FOR (int width = 1; width <= WIDTH; width++)
        if (min(n - j, WIDTH) == width) factor_corners(width, &all, j);
    for (int64_t i = j + WIDTH, m; i < n; i += m) {
        m = ROWS > 2 && n - i == ROWS + 1 ? 2 : min(n - i, ROWS); /* a lone row is slow */
        UNROLLED_FOR (int count = 1; count <= ROWS; count++)
            for (group *g = all.first; m == count && g < all.end; g = next_group(&all, g)) solve_rows(count, g, i, j);
    }
}

/* The trace of inv(H), where H is A scaled to a unit diagonal: the sum of a_jj |inv(L) e_j|^2. */
static NOINLINE vec trace_of_inverse(int64_t n, const real *l) {
    vec inverses[LANES_ORDER], trace = vec_zero();
    for (int64_t j = 0; j < n; j++) inverses[j] = vec_div(vec_splat(1), vec_load(l + slot_of(j, j)));
    for (int64_t j = 0; j < n; j++) {
        svec diagonal = svec_zero(), x[LANES_ORDER];
        for (int64_t k = 0; k <= j; k++) {
            const svec l_jk = svec_load_packed(l + slot_of(j, k));
            diagonal = svec_subtract_product(diagonal, l_jk, l_jk);
        }
        for (int64_t i = j; i < n; i++) {
            svec sum = svec_of_real(i == j ? vec_sqrt(vec_sub(vec_zero(), diagonal.part[RE])) : vec_zero());
            for (int64_t k = j; k < i; k++) sum = svec_subtract_product(sum, x[k], svec_load_packed(l + slot_of(i, k)));
            x[i] = svec_scale(sum, inverses[i]);
            UNROLLED_FOR (int p = 0; p < PARTS; p++) trace = vec_fma(x[i].part[p], x[i].part[p], trace);
        }
    }
    return trace;
}

/* Zero in the lanes where the verdict could depend on the order of the sums, which differs from potrf's. It cannot
 * if H's least eigenvalue is well above the rounding errors. That is at least 1 / (e growth), and 1 / trace. */
INLINE vec certainty(int64_t n, const real *l, vec growth, real limit) {
    const vec by_growth = vec_max(vec_sub(vec_splat(limit * (real)(1 / M_E)), growth), vec_zero());
    if (!UNLIKELY(vec_find(by_growth, 0) < LANES)) return by_growth;
    return vec_max(vec_sub(vec_splat(limit), trace_of_inverse(n, l)), by_growth);
}

/* The scratch memory. A solve has one group of L, and one of B. */
typedef struct {
    layout a, b;
    group *groups;
    int64_t group_bytes, group_count;
    real *b_slots;
} batch_scratch;

INLINE batch_scratch lay_out(arena *memory, int64_t n, int64_t columns) {
    batch_scratch s;
    take_layout(&s.a, memory, triangle(n), n);
    take_layout(&s.b, memory, n * columns, columns ? max(n, columns) : 0);
    s.a.spare = (int32_t)slot_of(n, 0);
    s.b.spare = (int32_t)(n * columns * SVEC_REALS);
    s.group_bytes = (int64_t)sizeof(group) + slot_of(n, 1) * (int64_t)sizeof(real);
    s.group_count = columns ? 1 : clamp(ROUND_BYTES / s.group_bytes, 1, MOST_GROUPS);
    s.groups = arena_take(memory, s.group_count * s.group_bytes, 1);
    s.b_slots = arena_take(memory, n * columns + 1, sizeof(svec));
    return s;
}

int64_t NATIVE(_lanes_bytes)(int64_t n, int64_t columns) {
    arena measure = {0};
    lay_out(&measure, n, columns);
    return measure.used;
}

/* Returns the lanes that are clearly definite, and marks the others of the `count` that are left. */
INLINE unsigned judge(int64_t n, group *g, real limit, int64_t count, int *failed) {
    const vec sure = certainty(n, g->slots, g->growth, limit);
    unsigned good = lanes_present(count);
    for (int lane = 0; UNLIKELY(vec_find(sure, 0) < LANES) && lane < min(LANES, count); lane++) {
        failed[lane] = vec_first(vec_lane(sure, lane)) == 0;
        if (failed[lane]) good ^= 1U << lane;
    }
    return good;
}

__attribute__((nonnull(5))) void NATIVE(_potrf_lanes)(const view *a, int64_t stride, int64_t count, int *failed,
                                                      void *scratch) {
    const int64_t n = a->rows;
    batch_scratch s = lay_out(&(arena){scratch, 0}, n, 0);
    plan_layout(&s.a, a, LOWER, stride);
    const real limit = 1 / (4 * REAL_EPSILON) / (real)n;
    const int64_t most = s.group_count * LANES;
    if (stride * (int64_t)sizeof(scalar) >= 1024) s.a.ahead = most * stride; /* which the hardware does not foresee */
    for (int64_t first = 0; first < count; first += most) {
        const int64_t end = min(first + most, count);
        group_list all = {s.groups, s.groups, s.group_bytes};
        for (int64_t i = first; i < end; i += LANES, all.end = next_group(&all, all.end))
            gather(&s.a, a->data + i * stride, end - i, all.end->slots);
        for (int64_t j = 0; j < n; j += WIDTH) factor_panel(&all, n, j);
        group *g = all.first;
        for (int64_t i = first; i < end; i += LANES, g = next_group(&all, g))
            scatter(&s.a, a->data + i * stride, judge(n, g, limit, end - i, failed + i), g->slots);
    }
}

/* x := inv(L L') x, where L's diagonal holds inverses. A conjugated L solves for conj(x). */
static void solve_lanes(int64_t n, const real *l, real *x, vec sign) {
    for (int64_t i = 0; i < n; i++) {
        svec sum = svec_signed(svec_load_packed(x + i * SVEC_REALS), sign); /* conj(y_i) */
        for (int64_t k = 0; k < i; k++)
            sum = svec_subtract_product(sum, svec_load_packed(x + k * SVEC_REALS), svec_load_packed(l + slot_of(i, k)));
        svec_store_packed(x + i * SVEC_REALS, svec_scale(sum, vec_load(l + slot_of(i, i))));
    }
    for (int64_t j = n - 1; j >= 0; j--) {
        svec sum = svec_signed(svec_load_packed(x + j * SVEC_REALS), conjugation(true));
        for (int64_t i = n - 1; i > j; i--)
            sum = svec_subtract_product(sum, svec_load_packed(x + i * SVEC_REALS), svec_load_packed(l + slot_of(i, j)));
        svec_store_packed(x + j * SVEC_REALS, svec_scale(sum, vec_load(l + slot_of(j, j))));
    }
    for (int64_t i = 0; IS_COMPLEX && i < n; i++)
        svec_store_packed(x + i * SVEC_REALS,
                          svec_signed(svec_load_packed(x + i * SVEC_REALS), vec_sub(vec_zero(), sign)));
}

__attribute__((nonnull)) void NATIVE(_potrs_lanes)(const view *l, int64_t l_stride, const view *b, int64_t b_stride,
                                                   int64_t count, void *scratch) {
    const int64_t n = l->rows;
    batch_scratch memory = lay_out(&(arena){scratch, 0}, n, b->cols), *s = &memory;
    real *const factors = s->groups->slots;
    plan_layout(&s->a, l, LOWER, l_stride);
    plan_layout(&s->b, b, FULL, b_stride);
    for (int64_t first = 0; first < count; first += LANES) {
        gather(&s->a, l->data + first * l_stride, count - first, factors);
        for (int64_t j = 0; j < n; j++)
            vec_store(factors + slot_of(j, j), vec_div(vec_splat(1), vec_load(factors + slot_of(j, j))));
        gather(&s->b, b->data + first * b_stride, count - first, s->b_slots);
        for (int64_t j = 0; j < b->cols; j++)
            solve_lanes(n, factors, s->b_slots + j * n * SVEC_REALS, conjugation(!l->conjugated));
        scatter(&s->b, b->data + first * b_stride, lanes_present(count - first), s->b_slots);
    }
}
