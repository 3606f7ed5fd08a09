/* The blocks of cheap.h with pairs. They are compiled apart, for a register allocator of their own. */
#include "kernel/native/cheap.h"

void NATIVE(_paired_run)(const cheap_product *p, range run, int64_t j) { update_run(true, p, run, j); }
