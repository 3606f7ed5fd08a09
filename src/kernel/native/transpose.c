/* A copy between a matrix that is transposed and one that is not. */
#include "kernel/native/native.h"

/* Along the transposed one's runs, a strip at a time. What does not fill a block goes in scalars. */
INLINE void copy_strips(bool to_transposed, const view *to, const view *from, shape part) {
    const padded target = {.data = to->data, .ld = to->ld}, source = {.data = from->data, .ld = from->ld};
    const int64_t rows = to->rows, cols = to->cols;
    for (int64_t top = 0; top < rows; top += LANES) {
        const int64_t whole = top + LANES > rows ? 0 : (part == LOWER ? min(top, cols) : cols) & -COLS;
        for (int64_t j = 0; j < whole; j += COLS) {
            svec x[COLS];
            load_strip(x, data_at(&source, !to_transposed, top, j), source.ld, !to_transposed, NULL);
            store_strip(x, data_at(&target, to_transposed, top, j), target.ld, to_transposed, NULL);
        }
        for (int64_t i = top; i < min(top + LANES, rows); i++)
            for (int64_t j = whole; j < (part == LOWER ? min(i + 1, cols) : cols); j++)
                *data_at(&target, to_transposed, i, j) = *data_at(&source, !to_transposed, i, j);
    }
}

void NATIVE(_copy_transposing)(const view *to, const view *from, shape part) {
    if (to->transposed)
        copy_strips(true, to, from, part);
    else
        copy_strips(false, to, from, part);
}
