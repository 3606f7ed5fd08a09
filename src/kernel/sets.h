/* Which kernel sets this machine can run, and what they need to know of it. */
#pragma once

#include "base/common.h"
#include "tchol.h"

/* The native sets in this build. `make KERNELS=` leaves some out. */
#if defined(__x86_64__) && !defined(WITHOUT_avx512)
#define HAS_AVX512
#endif
#if defined(__x86_64__) && !defined(WITHOUT_avx2)
#define HAS_AVX2
#endif
#if defined(__aarch64__) && !defined(WITHOUT_neon)
#define HAS_NEON
#endif

/* Asking about TCHOL_KERNELS_OPENBLAS loads OpenBLAS. */
bool kernel_set_usable(tchol_kernels set);
/* The best of the SIMD sets, or else OpenBLAS, which it does not try to load. */
tchol_kernels kernel_set_fastest(void);
/* True where additions do not compete with that set's FMAs, so that pairs gain. */
bool kernel_set_adds_freely(tchol_kernels set) SHARED(kernel_set_adds_freely);

enum { SMALLEST_L2 = 256 << 10 };

/* The size of a core's L2 cache, and at least that. */
int64_t level_2_bytes(void);
