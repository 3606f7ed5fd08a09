/* Small matrices, one in each lane. A group of LANES of them is transposed into svecs, worked on with
 * the textbook loops, and transposed back. */
#include "base/workspace.h"
#include "kernel/native/native.h"

enum {
    UNROLLED_ORDER = REGISTERS >= 16 ? 8 / PARTS : 2, /* up to this, a matrix lives in registers */
    ROWS = REGISTERS >= 16 ? 4 : 2,                   /* above it, this many rows are summed side by side */
};

/* COLS scalars of a matrix's memory, and the slots of those that count. */
typedef struct {
    int64_t offset;
    lanes mask[LANES / GROUP];
    int32_t slot[COLS]; /* in reals */
} chunk;

typedef struct {
    int count;
    int64_t stride;
    int32_t spare; /* the slot for what lies between the entries */
    chunk *chunks;
} layout;

INLINE int64_t slot_of(int64_t i, int64_t j) { return (i * (i + 1) / 2 + j) * SVEC_REALS; }

/* Covers the entries with few chunks: one may span several short columns. None runs on into the next
 * matrix if that can be helped, since a load waits for a masked store that it overlaps. */
static void plan_layout(layout *out, const view *a, shape part, int64_t stride) {
    const int64_t runs = run_count(a), length = run_length(a);
    const int64_t last_start = max((runs - 1) * a->ld + length - COLS, 0);
    chunk *c = NULL;
    out->count = 0;
    unsigned bits = 0;
    for (int64_t run = 0; run < runs; run++) {
        const range places = run_part(a, part, run);
        for (int64_t at = places.first; at < places.end; at++) {
            const int64_t offset = run * a->ld + at, i = a->transposed ? run : at, j = a->transposed ? at : run;
            if (!c || offset >= c->offset + COLS) {
                c = &out->chunks[out->count++];
                c->offset = min(offset, last_start);
                for (int q = 0; q < COLS; q++) c->slot[q] = out->spare;
                bits = 0;
            }
            c->slot[offset - c->offset] = (int32_t)(part == LOWER ? slot_of(i, j) : (i + j * a->rows) * SVEC_REALS);
            bits |= (IS_COMPLEX ? 3U : 1U) << PARTS * (offset - c->offset);
            for (int g = 0; g < LANES / GROUP; g++) c->mask[g] = lanes_of_bits(bits << g * GROUP);
        }
    }
    out->stride = stride;
}

/* Lanes past `present` repeat the last matrix. */
INLINE void gather_lanes(const layout *from, const scalar *first, int64_t present, bool prefetches, real *slots) {
    const int64_t stride = from->stride;
    for (const chunk *c = from->chunks, *end = c + from->count; c < end; c++) {
        vec v[GROUP];
        UNROLLED_FOR (int g = 0; g < LANES / GROUP; g++) {
            const lanes mask = c->mask[g];
            const scalar *at = first + c->offset + min(g * GROUP, present - 1) * stride;
            UNROLLED_FOR (int i = 0; i < GROUP; i++) {
                const vec part = vec_load_masked((const real *)at - g * GROUP, mask);
                if (prefetches) __builtin_prefetch(at + LANES * stride);
                v[i] = g ? vec_select(mask, part, v[i]) : part;
                at = opaque(at + (g * GROUP + i + 1 < present ? stride : 0));
            }
        }
        vec_transpose(v);
        UNROLLED_FOR (int i = 0; i < GROUP; i++) vec_store(slots + c->slot[i / PARTS] + i % PARTS * LANES, v[i]);
    }
}

/* Stores the lanes whose bit is set. */
INLINE void scatter_lanes(const layout *to, scalar *first, unsigned wanted, const real *slots) {
    const int64_t stride = to->stride;
    for (const chunk *c = to->chunks, *end = c + to->count; c < end; c++) {
        vec v[GROUP];
        UNROLLED_FOR (int i = 0; i < GROUP; i++) v[i] = vec_load(slots + c->slot[i / PARTS] + i % PARTS * LANES);
        vec_transpose(v);
        scalar *at = first + c->offset;
        UNROLLED_FOR (int g = 0; g < LANES / GROUP; g++) {
            const lanes mask = c->mask[g];
            UNROLLED_FOR (int i = 0; i < GROUP; i++, at = opaque(at + stride))
                if (wanted >> (g * GROUP + i) & 1) vec_store_masked((real *)at - g * GROUP, mask, v[i]);
        }
    }
}

enum { ALL_LANES = (1U << LANES) - 1 };

static void gather(const layout *from, const scalar *first, int64_t present, real *slots) {
    /* The hardware does not foresee the next group of matrices that lie far apart. */
    if (present >= 2 * LANES && from->stride * (int64_t)sizeof(scalar) >= 1024)
        gather_lanes(from, first, LANES, true, slots);
    else if (present >= LANES)
        gather_lanes(from, first, LANES, false, slots);
    else
        gather_lanes(from, first, present, false, slots);
}

static void scatter(const layout *to, scalar *first, unsigned wanted, const real *slots) {
    if (wanted == ALL_LANES)
        scatter_lanes(to, first, ALL_LANES, slots);
    else
        scatter_lanes(to, first, wanted, slots);
}

INLINE unsigned lanes_present(int64_t left) { return left >= LANES ? ALL_LANES : (1U << left) - 1; }

/* Stores the root of a pivot, and returns its inverse. *growth gathers the product of a_jj / pivot, which is NaN or
 * infinite in the lanes where a pivot is bad. */
INLINE vec take_pivot(real *diagonal, vec pivot, vec *growth) {
    const vec root = vec_sqrt(pivot), inverse = vec_div(vec_splat(1), root);
    *growth = vec_mul(*growth, vec_mul(vec_mul(vec_load(diagonal), inverse), inverse));
    svec_store_packed(diagonal, svec_of_real(root));
    return inverse;
}

INLINE vec factor_unrolled(int n, real *slots) {
    svec l[8][8];
    vec growth = vec_splat(1);
    UNROLLED_FOR (int j = 0; j < n; j++) {
        vec inverse = vec_zero();
        UNROLLED_FOR (int i = 0; i < n; i++) {
            if (i < j) continue;
            svec x = svec_load_packed(slots + slot_of(i, j));
            UNROLLED_FOR (int k = 0; k < n; k++)
                if (k < j) x = svec_subtract_product(x, l[i][k], l[j][k]);
            if (i == j)
                inverse = take_pivot(slots + slot_of(j, j), x.part[RE], &growth);
            else
                svec_store_packed(slots + slot_of(i, j), l[i][j] = svec_scale(x, inverse));
        }
    }
    return growth;
}

/* Rows i .. i + m of column j. If i is j, it sets *inverse. */
INLINE void factor_rows(int m, real *slots, int64_t i, int64_t j, vec *inverse, vec *growth) {
    real *rows[ROWS];
    svec x[ROWS];
    UNROLLED_FOR (int r = 0; r < m; r++)
        x[r] = svec_load_packed((rows[r] = slots + slot_of(i + r, 0)) + j * SVEC_REALS);
    const real *pivot_row = slots + slot_of(j, 0);
    for (int64_t k = 0; k < j * SVEC_REALS; k += SVEC_REALS) {
        const svec factor = svec_load_packed(pivot_row + k);
        UNROLLED_FOR (int r = 0; r < m; r++) x[r] = svec_subtract_product(x[r], svec_load_packed(rows[r] + k), factor);
    }
    if (i == j) *inverse = take_pivot(rows[0] + j * SVEC_REALS, x[0].part[RE], growth);
    UNROLLED_FOR (int r = 0; r < m; r++)
        if (i + r > j) svec_store_packed(rows[r] + j * SVEC_REALS, svec_scale(x[r], *inverse));
}

static vec factor_lanes(int64_t n, real *slots) {
    if (n == 2 && n <= UNROLLED_ORDER) return factor_unrolled(2, slots);
    if (n == 3 && n <= UNROLLED_ORDER) return factor_unrolled(3, slots);
    if (n == 4 && n <= UNROLLED_ORDER) return factor_unrolled(4, slots);
    if (n == 5 && n <= UNROLLED_ORDER) return factor_unrolled(5, slots);
    if (n == 6 && n <= UNROLLED_ORDER) return factor_unrolled(6, slots);
    if (n == 7 && n <= UNROLLED_ORDER) return factor_unrolled(7, slots);
    if (n == 8 && n <= UNROLLED_ORDER) return factor_unrolled(8, slots);
    vec growth = vec_splat(1), inverse = vec_zero();
    for (int64_t j = 0; j < n; j++) {
        int64_t i = j;
        for (; i + ROWS <= n; i += ROWS) factor_rows(ROWS, slots, i, j, &inverse, &growth);
        if (ROWS > 2 && n - i == 3) factor_rows(ROWS - 1, slots, i, j, &inverse, &growth);
        if (ROWS > 2 && n - i == 2) factor_rows(2, slots, i, j, &inverse, &growth);
        if (n - i == 1) factor_rows(1, slots, i, j, &inverse, &growth);
    }
    return growth;
}

/* The trace of inv(H), where H is A scaled to a unit diagonal: the sum of a_jj |inv(L) e_j|^2. */
static NOINLINE vec trace_of_inverse(int64_t n, const real *l) {
    vec inverses[BATCH_ORDER], trace = vec_zero();
    for (int64_t j = 0; j < n; j++) inverses[j] = vec_div(vec_splat(1), vec_load(l + slot_of(j, j)));
    for (int64_t j = 0; j < n; j++) {
        svec diagonal = svec_zero(), x[BATCH_ORDER];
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

/* The scratch memory: the layouts of A and B, and two groups. */
typedef struct {
    layout a, b;
    real *slots[2];
} batch_scratch;

INLINE batch_scratch lay_out(arena *memory, int64_t n, int64_t columns) {
    const int64_t entries = max(n * (n + 1) / 2, n * columns);
    batch_scratch s;
    s.a.spare = s.b.spare = (int32_t)(entries * SVEC_REALS);
    s.a.chunks = arena_take(memory, entries / 2 + n, sizeof(chunk));
    s.b.chunks = arena_take(memory, columns ? entries / 2 + n + columns : 0, sizeof(chunk));
    for (int i = 0; i < 2; i++) s.slots[i] = arena_take(memory, entries + 1, sizeof(svec));
    return s;
}

int64_t NATIVE(_lanes_bytes)(int64_t n, int64_t columns) {
    arena measure = {0};
    lay_out(&measure, n, columns);
    return measure.used;
}

__attribute__((nonnull(5))) void NATIVE(_potrf_lanes)(const view *a, int64_t stride, int64_t count, int *failed,
                                                      void *scratch) {
    batch_scratch memory = lay_out(&(arena){scratch, 0}, a->rows, 0), *s = &memory;
    plan_layout(&s->a, a, LOWER, stride);
    const real limit = 1 / (4 * REAL_EPSILON) / (real)a->rows;
    /* The next group is gathered before this one is scattered, which hides the wait for its last pivots. */
    gather(&s->a, a->data, count, s->slots[0]);
    for (int64_t first = 0, turn = 0; first < count; first += LANES, turn ^= 1) {
        const vec growth = factor_lanes(a->rows, s->slots[turn]);
        if (first + LANES < count)
            gather(&s->a, a->data + (first + LANES) * stride, count - first - LANES, s->slots[turn ^ 1]);
        const vec sure = certainty(a->rows, s->slots[turn], growth, limit);
        unsigned good = lanes_present(count - first);
        for (int lane = 0; UNLIKELY(vec_find(sure, 0) < LANES) && lane < min(LANES, count - first); lane++) {
            failed[first + lane] = vec_first(vec_lane(sure, lane)) == 0;
            if (failed[first + lane]) good ^= 1U << lane;
        }
        scatter(&s->a, a->data + first * stride, good, s->slots[turn]);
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
    plan_layout(&s->a, l, LOWER, l_stride);
    plan_layout(&s->b, b, FULL, b_stride);
    for (int64_t first = 0; first < count; first += LANES) {
        gather(&s->a, l->data + first * l_stride, count - first, s->slots[0]);
        for (int64_t j = 0; j < n; j++)
            vec_store(s->slots[0] + slot_of(j, j), vec_div(vec_splat(1), vec_load(s->slots[0] + slot_of(j, j))));
        gather(&s->b, b->data + first * b_stride, count - first, s->slots[1]);
        for (int64_t j = 0; j < b->cols; j++)
            solve_lanes(n, s->slots[0], s->slots[1] + j * n * SVEC_REALS, conjugation(!l->conjugated));
        scatter(&s->b, b->data + first * b_stride, lanes_present(count - first), s->slots[1]);
    }
}
