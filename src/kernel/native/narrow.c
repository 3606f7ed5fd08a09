/* A narrow band is one chain of dependent steps, so all that the next step needs stays in scalar registers. Each loop
 * is unrolled for each width. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"
#include "kernel/native/stream.h"

/* The entries from `at`, `step` apart: `count` of the kd + 1, and zeros for the rest. */
INLINE void load_some(int kd, number x[], const scalar *at, int64_t step, int64_t count) {
    UNROLLED_FOR (int i = 0; i <= kd; i++, at = opaque(at + step)) x[i] = i < count ? number_load(at) : (number){{0}};
}

/* Takes one pivot. x[j][i] is entry (i, j) of the triangle that it changes, which then moves up by one. As in L D L',
 * the next pivot waits for one division and one FMA. Returns false at a bad one. */
INLINE bool eliminate(int kd, number x[][NARROW_FACTOR + 1], scalar *diagonal, int64_t down, int64_t count) {
    real pivot = x[0][0].part[RE];
    if (UNLIKELY(!is_good_pivot(pivot))) {
        *diagonal = pivot;
        return false;
    }
    number column[NARROW_FACTOR + 1];
    UNROLLED_FOR (int i = 1; i <= kd; i++) column[i] = x[0][i];
    const bool is_unusual = pivot < REAL_MIN || pivot > 1 / REAL_MIN || is_small_square(pivot);
    number first_ratio = kd > 0 && !is_unusual ? number_divide(column[1], pivot) : x[0][0];
    real root = square_root((real)fabs(pivot));
    *diagonal = root;
    if (UNLIKELY(is_unusual)) { /* the textbook's step, which is exact where it can be, and cannot overflow */
        UNROLLED_FOR (int i = 1; i <= kd; i++) column[i] = number_divide(column[i], root);
        if (kd > 0) first_ratio = column[1];
        pivot = root = 1;
    }
    const real inverse = 1 / pivot, scale = root * inverse;
    UNROLLED_FOR (int j = 1; j <= kd; j++) {
        const number ratio = j == 1 ? first_ratio : number_scale(column[j], inverse);
        UNROLLED_FOR (int i = 1; i <= kd; i++)
            if (i >= j) x[j - 1][i - 1] = number_subtract_product(x[j][i], column[i], ratio);
    }
    UNROLLED_FOR (int i = 1; i <= kd; i++)
        if (i < count) number_store(diagonal = opaque(diagonal + down), number_scale(column[i], scale));
    return true;
}

INLINE int64_t factor(int kd, const storage *a) {
    const int64_t n = order_of(a), down = band_row_step(a), across = band_col_step(a);
    scalar *diagonal = a->matrix.data;
    number x[NARROW_FACTOR + 1][NARROW_FACTOR + 1], row[NARROW_FACTOR + 1];
    UNROLLED_FOR (int j = 0; j < kd; j++)
        UNROLLED_FOR (int i = 0; i < kd; i++)
            if (i >= j) x[j][i] = number_load(opaque(diagonal + i * down + j * across));
    for (int64_t left = n; left > 0; left--, diagonal += down + across) {
        if (UNLIKELY(left <= kd))
            load_some(kd, row, diagonal, across, 0);
        else
            load_some(kd, row, diagonal + kd * down, across, kd + 1);
        UNROLLED_FOR (int j = 0; j <= kd; j++) x[j][kd] = row[j];
        if (!eliminate(kd, x, diagonal, down, left)) return n - left + 1;
    }
    return 0;
}

int64_t NATIVE(_pbtrf_narrow)(const storage *a) {
    switch (a->reach) {
    case 0: return factor(0, a);
    case 1: return factor(1, a);
    case 2: return factor(2, a);
    case 3: return factor(3, a);
#if !IS_COMPLEX
    case 4: return factor(4, a);
    case 5: return factor(5, a);
    case 6: return factor(6, a);
    case 7: return factor(7, a);
#endif
    default: return factor(NARROW_FACTOR, a);
    }
}

/* A substitution, going forward or back. Entry (i, i - d) of its matrix is at diagonal + i along + d back. */
typedef struct {
    int64_t n, reach, along, back, step;
    const scalar *diagonal;
    real conjugate;
    scalar *x; /* entry i of column c is at x + i step + c ld */
    int64_t ld;
    scalar *window; /* for a wide band, if `step` is not 1 or -1 */
} substitution;

/* Takes the diagonals past NARROW_SOLVE off that many rows from `first`, whose unknown is at `next`. They are runs of
 * memory in a row-major band, and meet only unknowns that are found. */
INLINE void subtract_far_diagonals(const substitution *s, int64_t first, scalar *next) {
    const vec sign = vec_splat(s->conjugate);
    const int64_t step = s->along;
    for (int64_t top = first; top < min(first + NARROW_SOLVE, s->n); top += LANES) {
        const int64_t count = min(min(first + NARROW_SOLVE, s->n) - top, LANES),
                      lowest = step > 0 ? top : top + count - 1;
        const scalar *entries = s->diagonal + lowest * s->along;
        scalar *x = next + (lowest - first) * step;
        svec sums[4] = {svec_signed(stream_load_range(x, 0, count), sign), svec_zero(), svec_zero(), svec_zero()};
        int64_t d = NARROW_SOLVE + 1;
        for (; count == LANES && d + 3 <= min(s->reach, top); d += 4)
            UNROLLED_FOR (int q = 0; q < 4; q++) {
                const scalar *run = entries + (d + q) * s->back;
                __builtin_prefetch(run + step * (2 * CACHE_LINE / (int64_t)sizeof(scalar)));
                sums[q] = svec_subtract_product(sums[q], svec_signed(stream_load(x - (d + q) * step), sign),
                                                stream_load(run));
            }
        for (; d <= min(s->reach, top + count - 1); d++) {
            const int64_t missing = max(d - top, 0), low = step > 0 ? missing : 0, high = low + count - missing;
            const svec known = svec_signed(stream_load_range(x - d * step, low, high), sign);
            sums[0] = svec_subtract_product(sums[0], known, stream_load_range(entries + d * s->back, low, high));
        }
        stream_store_range(x, 0, count,
                           svec_signed(svec_add(svec_add(sums[0], sums[1]), svec_add(sums[2], sums[3])), sign));
    }
}

/* A strided column goes through a ring that holds each entry twice, so that its last entries always lie together. */
static NOINLINE void take_far_diagonals(const substitution *s, int64_t first) {
    const int64_t step = s->along, count = min(NARROW_SOLVE, s->n - first);
    scalar *const x = s->x + first * s->step, *next = x;
    if (s->step != step) {
        const int64_t lap = band_window(s->reach) / 2, place = first % lap;
        scalar *const ring = s->window + (step > 0 ? 0 : 2 * lap - 1);
        scalar *const last = ring + ((place ? place : lap) - NARROW_SOLVE) * step;
        for (int64_t i = 0; first > 0 && i < NARROW_SOLVE; i++)
            last[i * step] = last[(lap + i) * step] = x[(i - NARROW_SOLVE) * s->step];
        next = ring + (lap + place) * step;
        for (int64_t i = 0; i < count; i++) next[i * step] = x[i * s->step];
    }
    subtract_far_diagonals(s, first, next);
    for (int64_t i = 0; next != x && i < count; i++) x[i * s->step] = next[i * step];
}

/* By rows. The last unknown comes last in each sum, so a column's chain is one FMA and one product. */
INLINE void substitute(int kd, int columns, bool is_wider, const substitution *given) {
    const substitution s = *given;
    const scalar *diagonal = s.diagonal;
    scalar *x = s.x;
    number solved[NARROW_COLUMNS][NARROW_SOLVE + 1], row[NARROW_SOLVE + 1]; /* from the diagonal backwards */
    UNROLLED_FOR (int c = 0; c < columns; c++)
        UNROLLED_FOR (int j = 1; j <= kd; j++) solved[c][j] = (number){{0}};
    for (int64_t i = 0; i < s.n; i++, diagonal += s.along, x += s.step) {
        if (is_wider && i % NARROW_SOLVE == 0) take_far_diagonals(given, i);
        if (UNLIKELY(i < kd))
            load_some(kd, row, diagonal, s.back, i + 1);
        else
            load_some(kd, row, diagonal, s.back, kd + 1);
        const real inverse = 1 / row[0].part[RE];
        UNROLLED_FOR (int c = 0; c < columns; c++) {
            number sum = number_signed(number_load(x + c * s.ld), s.conjugate);
            UNROLLED_FOR (int j = kd; j >= 1; j--) sum = number_subtract_product(sum, solved[c][j], row[j]);
            solved[c][0] = number_scale(sum, inverse);
            number_store(x + c * s.ld, number_signed(solved[c][0], s.conjugate));
            UNROLLED_FOR (int j = kd; j >= 1; j--) solved[c][j] = solved[c][j - 1];
        }
    }
}

/* The narrowest bands leave registers for several chains at once. Returns the columns that it took. */
static int64_t substitute_some(const substitution *s, int64_t columns) {
    if (columns >= NARROW_COLUMNS && s->reach == 1) {
        substitute(1, NARROW_COLUMNS, false, s);
        return NARROW_COLUMNS;
    }
    if (columns >= 2 && s->reach == 2) {
        substitute(2, 2, false, s);
        return 2;
    }
    switch (s->reach) {
    case 0: substitute(0, 1, false, s); break;
    case 1: substitute(1, 1, false, s); break;
    case 2: substitute(2, 1, false, s); break;
    case 3: substitute(3, 1, false, s); break;
    case 4: substitute(4, 1, false, s); break;
    case 5: substitute(5, 1, false, s); break;
    case 6: substitute(6, 1, false, s); break;
    case 7: substitute(7, 1, false, s); break;
    case NARROW_SOLVE: substitute(NARROW_SOLVE, 1, false, s); break;
    default: substitute(NARROW_SOLVE, 1, true, s);
    }
    return 1;
}

/* Backward substitution is forward substitution with the rows in reverse. */
void NATIVE(_tbsm_narrow)(const storage *l, bool backward, const view *b, scalar *window) {
    const int64_t n = order_of(l), last = backward ? n - 1 : 0, direction = backward ? -1 : 1;
    substitution s = {.n = n,
                      .reach = l->reach,
                      .along = direction * (band_row_step(l) + band_col_step(l)),
                      .back = backward ? band_row_step(l) : -band_col_step(l),
                      .step = direction * row_step(b),
                      .diagonal = stored_entry(l, last, last),
                      .conjugate = l->matrix.conjugated != backward ? 1 : -1,
                      .ld = col_step(b),
                      .window = window};
    for (int64_t done = 0; done < b->cols; done += substitute_some(&s, b->cols - done)) s.x = entry(b, last, done);
}
