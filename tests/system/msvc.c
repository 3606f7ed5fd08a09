/* tchol.h as C under MSVC's rules. Clang stands in for it, less the words that MSVC does not know. */
#include <stdint.h>

#pragma GCC poison _Complex __attribute__ __typeof__ __asm__

#include "tchol.h"

_Static_assert(sizeof(tchol_complex_float) == 2 * sizeof(float), "two parts");
_Static_assert(sizeof(tchol_complex_double) == 2 * sizeof(double), "two parts");

int factor(void) {
    tchol_complex_double a = {.real = 4, .imag = 0};
    return tchol_zpotrf(TCHOL_COL_MAJOR, 'L', 1, &a, 1);
}
