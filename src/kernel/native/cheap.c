/* Which rows of a message may be multiplied cheaply, their copy, and the walk over C. docs/design.md has the argument.
 *
 * A paired product of two rows errs by a small multiple of u |a| |b|, in the 2-norm. It is allowed where that is within
 * COVERAGE of what LAPACK's bound allows, which either of two tests shows:
 *
 *   FLAT      For any c_k <= |a_k|, let Q(a) = 2 (sum c_k)^2 / depth - sum c_k^2. Then sum |a_k| |b_k| is at least
 *             sqrt(Q(a) Q(b)), and both rows have Q(a) >= |a|^2 / COVERAGE.
 *   COVERED   Both rows have allowance left for |a|^2, and spend it.
 *
 * Other complex rows are UNPAIRED. Three multiplications alone keep that bound term by term. */
#include "kernel/native/cheap.h"

#if HAS_CHEAP_PRODUCTS

enum { FLAT = 1, COVERED = 2, UNPAIRED = 4, UNIT = STRIPS * LANES };

/* Entries are clamped to a range in which no sum of squares overflows. A row near either end stays classic. */
static const real LEAST = IS_DOUBLE ? (real)0x1p-500 : (real)0x1p-56, ROOM = IS_DOUBLE ? (real)0x1p60 : (real)0x1p16;

INLINE vec magnitude(vec x) { return vec_and(x, vec_splat(real_of_bits(~(REAL_BITS)0 >> 1))); }

/* In each row of a strip, the sums of the magnitudes, each cut off at `most`, and of their squares. Both parts of a
 * complex entry count. */
static void measure(const real *strip, int64_t count, vec most, real sum[LANES], real squares[LANES]) {
    vec sums[2] = {vec_zero(), vec_zero()}, square_sums[4] = {vec_zero(), vec_zero(), vec_zero(), vec_zero()};
    for (int64_t k = 0; k < count; k += 4)
        UNROLLED_FOR (int q = 0; q < 4; q++) {
            if (k + q >= count) continue;
            const vec x = vec_min(vec_max(magnitude(vec_load(strip + (k + q) * LANES)), vec_splat(LEAST)), most);
            sums[q % 2] = vec_add(sums[q % 2], x);
            square_sums[q] = vec_fma(x, x, square_sums[q]);
        }
    vec_store(sum, vec_add(sums[0], sums[1]));
    vec_store(squares, vec_add(vec_add(square_sums[0], square_sums[1]), vec_add(square_sums[2], square_sums[3])));
}

/* Rows of small integers keep to classic products, which are exact for them. A few entries tell. */
INLINE bool looks_exact(const real *row, int64_t count) {
    for (int64_t k = 0; k < min(count, 4); k++)
        if ((bits_of(row[k * LANES]) | bits_of(row[(count - 1 - k) * LANES])) & digits_past(SMALL_BITS)) return false;
    return true;
}

/* True if those lanes have Q at least that share of their squared norms. */
INLINE bool are_flat(range lanes, int64_t count, const real *sum, const real *squares, const real *norms, real share) {
    bool flat = true;
    for (int64_t l = lanes.first; l < lanes.end; l++)
        flat &= 2 * sum[l] * sum[l] >= (real)count * (squares[l] + share * norms[l]);
    return flat;
}

/* The tests, of those in `verdict`, that a strip passes. It leaves the squared norms of its rows. */
static int examine_strip(const padded *a, int64_t i, const cheap_rule *rule, int verdict, real norms[LANES]) {
    const int64_t count = PARTS * (a->cols - a->left);
    const range lanes = {max(a->top - i, 0), LANES};
    const real *strip = packed_at(a, i, a->left);
    real sum[LANES], squares[LANES];
    measure(strip, count, vec_splat(1 / LEAST), sum, norms);
    for (int64_t l = lanes.first; l < lanes.end; l++) {
        const bool is_zero = norms[l] <= (real)count * LEAST * LEAST * 2; /* or as good as */
        if (norms[l] > 1 / (LEAST * ROOM * LEAST * ROOM)) return 0;
        if (!rule->unchecked && !is_zero && looks_exact(strip + l, count)) return 0;
        if (norms[l] < LEAST * ROOM * LEAST * ROOM) verdict &= UNPAIRED;
        if (rule->allowances && norms[l] > rule->allowances[i + l - a->top]) verdict &= ~COVERED;
    }
    if (rule->unchecked || !(verdict & FLAT) || are_flat(lanes, count, sum, norms, norms, (real)1 / COVERAGE))
        return verdict;
    if (!are_flat(lanes, count, sum, norms, norms, 0)) return verdict & ~FLAT;
    /* A row that comes near may pass without its tallest entries. For Gaussian ones, the best cut is at 1.5 sigma. */
    measure(strip, count, vec_sqrt(vec_mul(vec_load(norms), vec_splat((real)2.25 / (real)count))), sum, squares);
    return are_flat(lanes, count, sum, squares, norms, (real)1 / COVERAGE) ? verdict : verdict & ~FLAT;
}

/* The tests that all those rows pass, or else UNPAIRED. Meanwhile their squared norms stand in for their sizes. */
static int examine(const padded *a, const cheap_copy *copy, range rows, const cheap_rule *rule) {
    int verdict = IS_COMPLEX ? UNPAIRED : 0;
    if (rule->pairs) verdict |= rule->allowances ? FLAT | COVERED : FLAT;
    for (int64_t i = rows.first; i < rows.end && verdict; i += LANES)
        verdict = examine_strip(a, i, rule, verdict, sizes_at(copy, i));
    return verdict == UNPAIRED ? verdict : verdict & ~UNPAIRED;
}

/* Negating a column of both messages changes no product. Done to the second of some pairs, with no pattern, it keeps
 * the surplus small even where all entries have one sign. */
INLINE bool is_negated(int64_t pair) { return UINT64_C(0x5A39C6E1B2749D8B) >> (pair & 63) & 1; }

INLINE void copy_column(const real *from, vec scale, real *to, int64_t plane_reals, vec x[PLANES]) {
    UNROLLED_FOR (int p = 0; p < PARTS; p++) x[p] = vec_mul(vec_load(from + p * LANES), scale);
#if IS_COMPLEX
    x[2] = vec_add(x[RE], x[IM]);
    x[3] = vec_sub(x[RE], x[IM]);
#endif
    UNROLLED_FOR (int p = 0; p < PLANES; p++) vec_store(to + p * plane_reals, x[p]);
}

/* Unpaired rows keep their scale, so that no term underflows sooner than a classic one. */
static void copy_strip(const padded *a, const cheap_copy *copy, int64_t i, int verdict) {
    const vec norm = verdict == UNPAIRED ? vec_splat(1) : vec_sqrt(vec_load(sizes_at(copy, i)));
    const vec size = vec_and(norm, vec_splat(INFINITY)); /* its exponent alone */
    const vec scales[2] = {vec_div(vec_splat(1), size), vec_div(vec_splat(-1), size)};
    const int64_t depth = copy->depth, plane_reals = depth * LANES;
    const real *from = packed_at(a, i, a->left);
    real *to = plane_at(copy, 0, i);
    vec surplus[PLANES], x[PERIOD][PLANES];
    UNROLLED_FOR (int p = 0; p < PLANES; p++) surplus[p] = vec_zero();
    int64_t k = 0;
    for (int64_t pair = 0; k + PERIOD <= depth; k += PERIOD, pair++) {
        UNROLLED_FOR (int q = 0; q < PERIOD; q++)
            copy_column(from + (k + q) * SVEC_REALS, scales[q == 1 && is_negated(pair)], to + (k + q) * LANES,
                        plane_reals, x[q]);
        UNROLLED_FOR (int p = 0; p < PLANES; p++) surplus[p] = vec_fnma(x[0][p], x[1][p], surplus[p]);
    }
    for (; k < depth; k++) copy_column(from + k * SVEC_REALS, scales[0], to + k * LANES, plane_reals, x[0]);
    vec_store(sizes_at(copy, i), size);
    UNROLLED_FOR (int p = 0; p < PLANES; p++) vec_store(surplus_at(copy, p, i), surplus[p]);
}

int64_t NATIVE(_cheap_bytes)(int64_t rows, int64_t cols) {
    const int64_t reals = ceil_div(rows, LANES) * cheap_stride(cols);
    return verdict_bytes(rows) + round_up(reals * (int64_t)sizeof(real), CACHE_LINE);
}

/* Rows pass or fail by the units into which a tile can be split, so that the bits do not depend on the split. */
void NATIVE(_cheapen)(message *m, const cheap_rule *rule, char *memory) {
    const padded a = pad_message(m);
    const cheap_copy copy = copy_at(memory, m->rows, m->cols);
    for (int64_t end = a.rows, first; end > 0; end = first) {
        first = end - a.top < 2 * UNIT ? 0 : end - UNIT;
        const int verdict = examine(&a, &copy, (range){first, end}, rule);
        for (int64_t i = max(first, a.top); verdict & COVERED && i < end; i++)
            rule->allowances[i - a.top] -= *sizes_at(&copy, i);
        for (int64_t i = first; i < end; i += LANES) {
            memory[i / LANES] = (char)verdict;
            if (verdict) copy_strip(&a, &copy, i, verdict);
        }
        if (verdict) m->cheap = memory;
    }
}

double NATIVE(_cheap_share)(const message *a, const message *b) {
    const int64_t a_strips = ceil_div(a->rows, LANES), b_strips = ceil_div(b->rows, LANES);
    int64_t cheap = 0;
    for (int64_t s = 0; s < a_strips; s++)
        for (int64_t t = 0; t < b_strips; t++) cheap += (a->cheap[s] & b->cheap[t]) != 0;
    return (double)cheap / (double)(a_strips * b_strips);
}

void NATIVE(_store_cheap_edge)(const cheap_product *cheap, int m, const real *products, int64_t i, int64_t j) {
    const product *p = &cheap->product;
    for (int s = 0; s < m; s++, i += LANES, products += GROUP * SVEC_REALS)
        store_strip_edge(p, GROUP, products, factor_of(p, vec_load(sizes_at(&cheap->a, i))), i, j);
}

static NOINLINE void update_in_column(const cheap_product *p, range run, int64_t j) {
#if HAS_PAIRS
    if (p->product.across->cheap[j / LANES] != UNPAIRED) {
        NATIVE(_paired_run)(p, run, j);
        return;
    }
#endif
    if (IS_COMPLEX) update_run(false, p, run, j);
}

void NATIVE(_update_cheaply)(const product *given) {
    cheap_product cheap = {*given, copy_at(given->down->cheap, given->down->rows, given->down->cols),
                           copy_at(given->across->cheap, given->across->rows, given->across->cols)};
    product *p = &cheap.product;
    const int64_t height = rows_in_cache(p->c.rows, (1 + 2 * IS_COMPLEX) * cheap.a.depth);
    for (int64_t top = 0; top < p->c.rows; top += height)
        for (int64_t j = p->c.left & -GROUP; j < p->c.cols; j += GROUP) {
            range rows = overlap(find_edges(p, j, GROUP), (range){top, top + height});
            for (range run; length_of(run = next_run(p, j, rows, true)) > 0; rows.first = run.end)
                update_in_column(&cheap, run, j);
        }
}

#endif
