#include "python/passes.h"

#include "base/range.h"

#include <stdlib.h>
#include <string.h>

/* Whether the triangle lies at the start of each run. */
static bool leads(const stack *s, char uplo) { return (s->layout == TCHOL_ROW_MAJOR) == (uplo == 'L'); }

static bool are_finite(const scalar *entries, int64_t count) {
    /* One more than the largest exponent carries into the sign. */
    const real *parts = (const real *)entries;
    REAL_BITS carries = 0;
#pragma omp simd reduction(| : carries)
    for (int64_t i = 0; i < PARTS * count; i++) carries |= (bits_of(parts[i]) & bits_of(INFINITY)) + bits_of(REAL_MIN);
    return !signbit(real_of_bits(carries));
}

bool TYPED(all_finite)(const stack *s) {
    if (is_empty(s)) return true;
    const bool packed = s->ld == run_length_of(s);
    const int64_t runs = packed ? 1 : runs_of(s), length = packed ? s->rows * s->cols : run_length_of(s);
    for (int64_t i = 0; i < s->count; i++) {
        const scalar *matrix = stack_member(s, s, i);
        for (int64_t run = 0; run < runs; run++)
            if (!are_finite(matrix + run * s->ld, length)) return false;
    }
    return true;
}

static void copy_by_runs(scalar *to, const scalar *from, int64_t from_ld, int64_t n, bool leading) {
    for (int64_t run = 0; run < n; run++, to += n, from += from_ld) {
        const range kept = lower_part(leading, n, run);
        if (to != from) memcpy(to + kept.first, from + kept.first, (size_t)length_of(kept) * sizeof *to);
        memset(leading ? to + kept.end : to, 0, (size_t)(n - length_of(kept)) * sizeof *to);
    }
}

enum { MASKED_ORDER = 16 }; /* up to here, runs are too short for memcpy */

static void copy_by_mask(real *to, const char *from, int64_t step, int64_t count, int64_t n, bool leading) {
    REAL_BITS mask[PARTS * MASKED_ORDER * MASKED_ORDER];
    const int64_t parts = PARTS * n * n;
    memset(mask, 0, (size_t)parts * sizeof *mask);
    for (int64_t run = 0; run < n; run++) {
        const range kept = lower_part(leading, n, run);
        memset(mask + PARTS * (run * n + kept.first), 0xff, (size_t)length_of(kept) * sizeof(scalar));
    }
    for (int64_t i = 0; i < count; i++, to += parts, from += step) {
#pragma omp simd
        for (int64_t p = 0; p < parts; p++) to[p] = real_of_bits(bits_of(((const real *)from)[p]) & mask[p]);
    }
}

void TYPED(copy_triangles)(scalar *to, const stack *a, char uplo, int64_t first, int64_t count) {
    const int64_t n = a->rows;
    int64_t step;
    const int64_t span = stack_even_span(a, a, &step);
    const bool by_mask = n <= MASKED_ORDER && a->ld == n && span >= 4;
    for (int64_t i = first, taken; i < first + count; i += taken, to += taken * n * n) {
        taken = by_mask ? min(first + count - i, span - i % span) : 1;
        if (by_mask)
            copy_by_mask((real *)to, stack_member(a, a, i), step, taken, n, leads(a, uplo));
        else
            copy_by_runs(to, stack_member(a, a, i), a->ld, n, leads(a, uplo));
    }
}

void TYPED(mirror)(const stack *s, char uplo, scalar *matrix) {
    enum { STRIP = 8 }; /* runs that are read side by side, so that each store fills a cache line */
    const int64_t n = s->rows, ld = s->ld;
    const bool leading = leads(s, uplo);
    for (int64_t top = 0; top < n; top += STRIP) {
        const range strip = {top, min(n, top + STRIP)};
        for (int64_t run = leading ? 0 : top; run < (leading ? strip.end : n); run++) {
            const range places = overlap(strictly_lower_part(!leading, n, run), strip);
            for (int64_t at = places.first; at < places.end; at++)
                matrix[run * ld + at] = conj_if(true, matrix[at * ld + run]);
        }
    }
}

INLINE double magnitude(scalar x) {
    if (!IS_COMPLEX) return fabs((double)real_part(x));
    const double re = real_part(x), im = imaginary_part(x), square = re * re + im * im;
    return isnormal(square) ? sqrt(square) : hypot(re, im);
}

double TYPED(hermitian_norm)(const stack *a, char uplo) {
    const int64_t n = a->rows;
    double *sums = calloc((size_t)n + 1, sizeof *sums), norm = 0;
    if (!sums) return -1;
    for (int64_t run = 0; run < n; run++) {
        const scalar *entries = (const scalar *)a->data + run * a->ld;
        const range places = strictly_lower_part(leads(a, uplo), n, run);
        double sum = fabs((double)real_part(entries[run]));
#pragma omp simd reduction(+ : sum)
        for (int64_t at = places.first; at < places.end; at++) {
            const double size = magnitude(entries[at]);
            sum += size;
            sums[at] += size;
        }
        sums[run] += sum;
    }
    for (int64_t run = 0; run < n; run++) norm = sums[run] > norm ? sums[run] : norm;
    free(sums);
    return norm;
}
