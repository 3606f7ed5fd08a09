/* Taking rows and columns out of a factor. With L = [L11; L21 L22; L31 L32 L33], what remains is [L11; L31 M],
 * where M M' = L33 L33' + L32 L32'. */
#include "algo/algo.h"

#include <string.h>

static void close_gap(const view *l, int64_t first, int64_t k) {
    const int64_t left = l->rows - k;
    if (l->transposed) {
        for (int64_t i = first; i < left; i++) {
            memcpy(entry(l, i, 0), entry(l, i + k, 0), (size_t)first * sizeof(scalar));
            memcpy(entry(l, i, first), entry(l, i + k, first + k), (size_t)(i + 1 - first) * sizeof(scalar));
        }
        return;
    }
    for (int64_t j = 0; j < left && first < left; j++) {
        const int64_t i = max(j, first);
        memmove(entry(l, i, j), entry(l, i + k, j < first ? j : j + k), (size_t)(left - i) * sizeof(scalar));
    }
}

int TYPED(delete)(call *c, const view *l, int64_t first, int64_t k) {
    const int64_t end = first + k, left = l->rows - k;
    if (k == 0) return 0;
    bool any_negative = false;
    for (int64_t j = 0; j < first; j++) {
        const real diagonal = real_part(*entry(l, j, j));
        if (!isfinite(diagonal)) return (int)j + 1;
        any_negative |= diagonal < 0;
    }
    const view l33 = subview(l, end, end, left - first, left - first), l32 = subview(l, end, first, left - first, k);
    const int result = TYPED(update)(c, &l33, &l32, 1);
    if (result) return result > 0 ? (int)end + result : result;
    close_gap(l, first, k);
    for (int64_t j = 0; any_negative && j < first; j++) {
        if (real_part(*entry(l, j, j)) >= 0) continue;
        for (int64_t i = j; i < left; i++) *entry(l, i, j) = -*entry(l, i, j);
    }
    return 0;
}
