/* Which kernel sets this machine can run. */
#pragma once

#include "base/common.h"
#include "tchol.h"

/* Asking about TCHOL_KERNELS_OPENBLAS loads OpenBLAS. */
bool kernel_set_usable(tchol_kernels set);
/* The best of the SIMD sets, or else OpenBLAS, which it does not try to load. */
tchol_kernels kernel_set_fastest(void);
/* True where additions do not compete with that set's FMAs, so that pairs gain. */
bool kernel_set_adds_freely(tchol_kernels set) SHARED(kernel_set_adds_freely);
