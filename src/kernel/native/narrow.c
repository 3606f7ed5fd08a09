/* A narrow band is one chain of dependent steps, so all that the next step needs stays in scalar registers. Each loop
 * is unrolled for each width. */
#include "kernel/native/native.h"
#include "kernel/native/number.h"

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

/* Forward substitution, by rows. The last unknown comes last in each sum, so the chain is one FMA and one product. */
INLINE void substitute(int kd, int64_t n, const scalar *diagonal, int64_t along, int64_t back, real conjugate,
                       scalar *x, int64_t step) {
    number solved[NARROW_SOLVE + 1], row[NARROW_SOLVE + 1]; /* from the diagonal backwards */
    UNROLLED_FOR (int j = 1; j <= kd; j++) solved[j] = (number){{0}};
    for (int64_t i = 0; i < n; i++, diagonal += along, x += step) {
        if (UNLIKELY(i < kd))
            load_some(kd, row, diagonal, back, i + 1);
        else
            load_some(kd, row, diagonal, back, kd + 1);
        number sum = number_signed(number_load(x), conjugate);
        UNROLLED_FOR (int j = kd; j >= 1; j--) sum = number_subtract_product(sum, solved[j], row[j]);
        solved[0] = number_scale(sum, 1 / row[0].part[RE]);
        number_store(x, number_signed(solved[0], conjugate));
        UNROLLED_FOR (int j = kd; j >= 1; j--) solved[j] = solved[j - 1];
    }
}

/* Backward substitution is the same with the rows in reverse. */
void NATIVE(_tbsv_narrow)(const storage *l, bool backward, scalar *x, int64_t step) {
    const int64_t n = order_of(l), last = backward ? n - 1 : 0, direction = backward ? -1 : 1;
    const int64_t along = direction * (band_row_step(l) + band_col_step(l));
    const int64_t back = backward ? band_row_step(l) : -band_col_step(l);
    const scalar *diagonal = stored_entry(l, last, last);
    const real conjugate = l->matrix.conjugated != backward ? 1 : -1;
    x += last * step;
    step *= direction;
    switch (l->reach) {
    case 0: substitute(0, n, diagonal, along, back, conjugate, x, step); break;
    case 1: substitute(1, n, diagonal, along, back, conjugate, x, step); break;
    case 2: substitute(2, n, diagonal, along, back, conjugate, x, step); break;
    case 3: substitute(3, n, diagonal, along, back, conjugate, x, step); break;
    case 4: substitute(4, n, diagonal, along, back, conjugate, x, step); break;
    case 5: substitute(5, n, diagonal, along, back, conjugate, x, step); break;
    case 6: substitute(6, n, diagonal, along, back, conjugate, x, step); break;
    case 7: substitute(7, n, diagonal, along, back, conjugate, x, step); break;
    default: substitute(NARROW_SOLVE, n, diagonal, along, back, conjugate, x, step); break;
    }
}
