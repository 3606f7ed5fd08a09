/* What the benchmark runs on. */
#pragma once

#include "util.h"

const char *cpu_name(void);
int64_t memory_bytes(void);

/* GFLOP/s of one core in double, measured with the widest FMA that it has. */
double fma_peak(void);
double peak_avx512(void), peak_avx2(void), peak_neon(void), peak_portable(void);
