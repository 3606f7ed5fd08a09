#include "kernel/kernels.h"

const kernels *TYPED(shared_kernels)(tchol_kernels set, int64_t ld) { return kernels_of(set, ld); }
