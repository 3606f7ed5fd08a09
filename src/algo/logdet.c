/* log det A = 2 (log l_11 + ... + log l_nn) */
#include "algo/algo.h"

/* A product that sheds its exponent when it grows extreme, so that one logarithm serves. */
int TYPED(logdet)(const view *l, real *logdet) {
    double product = 1;
    int64_t exponent = 0;
    for (int64_t j = 0; j < l->rows; j++) {
        double diagonal = fabs((double)real_part(*entry(l, j, j)));
        if (UNLIKELY(!(diagonal > 0x1p-400 && diagonal < 0x1p400 && product > 0x1p-600 && product < 0x1p600))) {
            if (!is_good_pivot((real)diagonal)) {
                *logdet = diagonal == 0 ? -INFINITY : (real)diagonal;
                return (int)j + 1;
            }
            int shed[2];
            diagonal = frexp(diagonal, &shed[0]);
            product = frexp(product, &shed[1]);
            exponent += shed[0] + shed[1];
        }
        product *= diagonal;
    }
    *logdet = (real)(2 * (log(product) + (double)exponent * M_LN2));
    return 0;
}
