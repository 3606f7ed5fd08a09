/* A set of cores, by the system's numbers for them. */
#pragma once

#include "base/common.h"

enum { MOST_CORES = 1024 };

typedef struct {
    uint64_t words[MOST_CORES / 64];
} core_set;

INLINE bool has_core(const core_set *cores, int core) { return cores->words[core / 64] >> core % 64 & 1; }

INLINE void add_core(core_set *cores, int core) {
    if (core >= 0 && core < MOST_CORES) cores->words[core / 64] |= UINT64_C(1) << core % 64;
}

INLINE int core_count(const core_set *cores) {
    int count = 0;
    for (int i = 0; i < MOST_CORES / 64; i++) count += cores->words[i] ? __builtin_popcountll(cores->words[i]) : 0;
    return count;
}

INLINE bool same_cores(const core_set *a, const core_set *b) { return __builtin_memcmp(a, b, sizeof *a) == 0; }
