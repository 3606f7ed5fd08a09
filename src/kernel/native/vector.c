/* The rectangles of vector.h.
 *
 * Complex numbers stay as pairs. A complex run is then two real streams, itself and itself with its parts exchanged:
 *   (ar, ai) (xr, xi) = (ar, ai) xr + (ai, ar) (-xi, xi). */
#include "kernel/native/vector.h"

#include <string.h>

/* As many streams as fit the registers: GROUP for up to STRIPS vectors, and this many for one. */
enum { STREAMS = REGISTERS >= 16 ? PANEL_RUNS * PARTS : GROUP };

/* `count` runs against m vectors, in reals. */
typedef struct {
    const real *a, *x;
    real *y;
    int64_t ld, x_ld, y_ld, length;
    int64_t step;      /* -1 if the sums go backward */
    const real *ahead; /* two runs to prefetch */
    vec signs[PARTS];  /* of a run's two streams */
} operands;

typedef vec terms[STREAMS][STRIPS];

INLINE vec load_some(const real *from, const lanes *some) {
    return some ? vec_load_masked(from, *some) : vec_load(from);
}

/* LANES places from i, or some: y += the streams times the terms, or if `dots`, the terms += the streams times x. */
INLINE void take_places(bool dots, int count, int m, terms t, const operands *o, int64_t i, const lanes *some) {
    vec v[STRIPS];
    if (m > 1) __builtin_prefetch(o->ahead + i, 0, 2), __builtin_prefetch(o->ahead + o->ld + i, 0, 2);
    UNROLLED_FOR (int c = 0; c < m; c++) v[c] = load_some(dots ? o->x + c * o->x_ld + i : o->y + c * o->y_ld + i, some);
    UNROLLED_FOR (int q = 0; q < count; q++) {
        vec a = load_some(o->a + q * o->ld + i, some);
        UNROLLED_FOR (int s = q * PARTS; s < (q + 1) * PARTS; s++) {
            if (s > q * PARTS) a = vec_swap_pairs(a);
            if (m > 1) a = vec_held(a);
            UNROLLED_FOR (int c = 0; c < m; c++) {
                if (dots) t[s][c] = vec_fma(a, v[c], t[s][c]);
                if (!dots) v[c] = vec_fma(a, t[s][c], v[c]);
            }
        }
    }
    UNROLLED_FOR (int c = 0; c < m; c++) {
        if (!dots && some) vec_store_masked(o->y + c * o->y_ld + i, *some, v[c]);
        if (!dots && !some) vec_store(o->y + c * o->y_ld + i, v[c]);
    }
}

/* y += the sums of the lanes of up to GROUP streams from `first`, for vector c. */
INLINE void add_totals(int streams, terms t, int first, int c, const operands *o) {
    typedef real group __attribute__((vector_size(GROUP * sizeof(real))));
    vec parts[GROUP];
    UNROLLED_FOR (int s = 0; s < GROUP; s++) {
        parts[s] = s < streams ? t[first + s][c] : vec_zero();
        if (IS_COMPLEX) parts[s] = vec_mul(parts[s], o->signs[s % PARTS]);
    }
    real totals[LANES], *y = o->y + c * o->y_ld + first;
    vec_store(totals, IS_COMPLEX ? vec_sum_each(parts) : vec_mul(vec_sum_each(parts), o->signs[RE]));
    if (streams < GROUP) {
        UNROLLED_FOR (int s = 0; s < streams; s++) y[s] += totals[s];
        return;
    }
    group before, added;
    memcpy(&before, y, sizeof before);
    memcpy(&added, totals, sizeof added);
    added += before;
    memcpy(y, &added, sizeof added);
}

INLINE void take_block(bool dots, int count, int m, const operands *o) {
    const int streams = count * PARTS;
    terms t;
    UNROLLED_FOR (int c = 0; c < m; c++)
        UNROLLED_FOR (int s = 0; s < streams; s++)
            t[s][c] = dots ? vec_zero()
                           : vec_mul(vec_splat(o->x[c * o->x_ld + o->step * (s - s % PARTS) + s % PARTS]),
                                     o->signs[s % PARTS]);
    const int64_t whole = o->length & -LANES, step = dots ? o->step * LANES : LANES;
    for (int64_t i = step > 0 ? 0 : whole - LANES, end = step > 0 ? whole : -LANES; i != end; i += step)
        take_places(dots, count, m, t, o, i, NULL);
    if (UNLIKELY(whole < o->length)) {
        const lanes some = lanes_between(0, o->length - whole);
        take_places(dots, count, m, t, o, whole, &some);
    }
    UNROLLED_FOR (int c = 0; c < m; c++)
        UNROLLED_FOR (int first = 0; first < streams; first += GROUP)
            if (dots) add_totals((int)min(streams - first, GROUP), t, first, c, o);
}

/* The next runs, when `done` of them are, and the vectors from `vector`. */
INLINE void take_at(bool dots, int count, int m, const vector_product *p, range runs, int64_t done, range places,
                    int64_t vector) {
    const bool descends = p->backward && !dots;
    const int64_t run = descends ? runs.end - 1 - done : runs.first + done;
    static const real alternating[] = {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1};
    operands o = {(const real *)(p->a + run * p->ld + places.first),
                  (const real *)(p->x + vector * p->x_ld + (dots ? places.first : run)),
                  (real *)(p->y + vector * p->y_ld + (dots ? run : places.first)),
                  PARTS * (descends ? -p->ld : p->ld),
                  PARTS * p->x_ld,
                  PARTS * p->y_ld,
                  PARTS * length_of(places),
                  p->backward ? -1 : 1,
                  NULL,
                  {vec_splat(p->sign)}};
    /* Memory would idle while the vectors take turns at a panel. So each turn asks for a share of the next. */
    const int64_t share = (vector / 2 * (PANEL_RUNS / count) + done / count) * 2 & (PANEL_RUNS - 1);
    o.ahead = p->is_cold ? o.a + ((dots && p->backward ? -PANEL_RUNS : PANEL_RUNS) - done + share) * o.ld : o.a;
    if (IS_COMPLEX) {
        const bool first_alternates = p->conjugated != dots;
        const vec same = o.signs[RE], mixed = vec_mul(vec_load(alternating + !first_alternates), same);
        o.signs[RE] = first_alternates ? mixed : same;
        o.signs[IM] = first_alternates ? same : mixed;
    }
    take_block(dots, count, m, &o);
}

INLINE void take_panel(bool dots, int m, const vector_product *p, int64_t first, range places, int64_t vector) {
    const int count = m == 1 ? STREAMS / PARTS : COLS;
#pragma GCC unroll 1
    for (int64_t done = 0; done < PANEL_RUNS; done += count)
        take_at(dots, count, m, p, (range){first, first + PANEL_RUNS}, done, places, vector);
}

INLINE void take_short_panel(bool dots, const vector_product *p, range runs, range places) {
    UNROLLED_FOR (int count = PANEL_RUNS / 2; count > 0; count /= 2)
        for (int64_t vector = 0; length_of(runs) & count && vector < p->vectors; vector++)
            take_at(dots, count, 1, p, runs, length_of(runs) & -2 * count, places, vector);
}

/* One function for each case, since a shared one would pay for the registers of all. */
static void columns_by_one(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(false, 1, p, first, places, vector);
}
static void columns_by_two(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(false, (int)min(2, STRIPS), p, first, places, vector);
}
static void columns_by_most(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(false, STRIPS, p, first, places, vector);
}
static void dots_by_one(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(true, 1, p, first, places, vector);
}
static void dots_by_two(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(true, (int)min(2, STRIPS), p, first, places, vector);
}
static void dots_by_most(const vector_product *p, int64_t first, range places, int64_t vector) {
    take_panel(true, STRIPS, p, first, places, vector);
}

panel_adder *const NATIVE(_panel_adders)[2][3] = {{columns_by_one, columns_by_two, columns_by_most},
                                                  {dots_by_one, dots_by_two, dots_by_most}};

void NATIVE(_add_short_panel)(const vector_product *p, range runs, range places) {
    if (p->transposed)
        take_short_panel(true, p, runs, places);
    else
        take_short_panel(false, p, runs, places);
}
