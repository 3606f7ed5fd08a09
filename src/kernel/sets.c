#include "kernel/sets.h"

#include "kernel/openblas/library.h"

const char *tchol_kernels_name(tchol_kernels kernels) {
    static const char *const names[] = {"auto", "openblas", "avx512", "avx2", "neon", "portable"};
    return (size_t)kernels < sizeof names / sizeof *names ? names[kernels] : NULL;
}

bool kernel_set_usable(tchol_kernels set) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (set == TCHOL_KERNELS_AVX2) return avx2;
    if (set == TCHOL_KERNELS_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi2");
#elif defined(__aarch64__)
    if (set == TCHOL_KERNELS_NEON) return true;
#endif
    if (set == TCHOL_KERNELS_OPENBLAS) return openblas_load();
    return set == TCHOL_KERNELS_AUTO || set == TCHOL_KERNELS_PORTABLE;
}

tchol_kernels kernel_set_fastest(void) {
    static const tchol_kernels ranked[] = {TCHOL_KERNELS_AVX512, TCHOL_KERNELS_AVX2, TCHOL_KERNELS_NEON,
                                           TCHOL_KERNELS_OPENBLAS};
    for (size_t i = 0; i < sizeof ranked / sizeof *ranked; i++)
        if (kernel_set_usable(ranked[i])) return ranked[i];
    return TCHOL_KERNELS_PORTABLE;
}

/* Every AMD core with AVX2 since the first Zen has two add units beside its two FMA units. Intel's share ports. */
bool kernel_set_adds_freely(tchol_kernels set) {
#if defined(__x86_64__)
    return (set == TCHOL_KERNELS_AVX512 || set == TCHOL_KERNELS_AVX2) && __builtin_cpu_is("amd") &&
           !__builtin_cpu_is("amdfam15h");
#else
    return (void)set, false;
#endif
}
