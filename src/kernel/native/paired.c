/* The blocks of cheap.h with pairs. They are compiled apart, for a register allocator of their own. */
#include "kernel/native/cheap.h"

void NATIVE(_paired_block)(int m, const cheap_product *p, int64_t i, int64_t j) {
    if (m == PAIRED_STRIPS)
        update_cheaply(true, PAIRED_STRIPS, p, i, j);
    else
        update_cheaply(true, 1, p, i, j);
}
