#include "tile/storage.h"

#include <string.h>

contents TYPED(contents_of)(const view *a) {
    const int64_t length = PARTS * run_length(a);
    REAL_BITS any = 0;
    for (int64_t run = 0; run < run_count(a) && length > 0; run++) {
        const real *parts = (const real *)run_start(a, run);
        if (bits_of(parts[0]) << 1) return NOT_ONLY_ZEROS;
#pragma omp simd reduction(| : any)
        for (int64_t p = 0; p < length; p++) any |= bits_of(parts[p]);
        if (any << 1) return NOT_ONLY_ZEROS;
    }
    return any ? SIGNED_ZEROS : ONLY_ZEROS;
}

void TYPED(clear)(const view *a) {
    for (int64_t run = 0; run < run_count(a); run++)
        memset(run_start(a, run), 0, (size_t)run_length(a) * sizeof(scalar));
}

bool TYPED(is_bounded)(const view *a, real bound) {
    for (int64_t run = 0; run < a->rows; run++) {
        const scalar *entries = run_start(a, run);
        const range places = strictly_lower_part(a->transposed, a->rows, run);
        if (!(fabs(real_part(entries[run])) <= bound)) return false;
        for (int64_t at = places.first; at < places.end; at++)
            if (!(fabs(real_part(entries[at])) <= bound && fabs(imaginary_part(entries[at])) <= bound)) return false;
    }
    return true;
}
