#include "kernel/sets.h"

#include "kernel/openblas/library.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

const char *tchol_kernels_name(tchol_kernels kernels) {
    static const char *const names[] = {"auto", "openblas", "avx512", "avx2", "neon", "portable"};
    return (size_t)kernels < sizeof names / sizeof *names ? names[kernels] : NULL;
}

typedef struct {
    bool known, avx2, avx512, zen;
} processor;

#if defined(__x86_64__)
static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* From cpuid itself: gcc's own test finds no features on a CPU whose vendor it does not know. */
static processor ask_processor(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6, ZEN_3 = 0x19 };
    processor p = {.known = true};
    unsigned leaves, vendor, version, basic, extended, saved, unused[3];
    __cpuid(0, leaves, vendor, unused[0], unused[1]);
    __cpuid(1, version, unused[0], basic, unused[1]);
    if (leaves < 7 || !has_all(basic, bit_OSXSAVE | bit_AVX | bit_FMA)) return p;
    __cpuid_count(7, 0, unused[0], extended, unused[1], unused[2]);
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused[0]) : "c"(0)); /* the registers that the system saves */
    p.avx2 = has_all(extended, bit_AVX2) && has_all(saved, YMM_STATE);
    p.avx512 =
        p.avx2 && has_all(extended, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL | bit_BMI2) && has_all(saved, ZMM_STATE);
    const unsigned family = (version >> 8 & 0xf) + (version >> 20 & 0xff);
    p.zen = vendor == signature_AMD_ebx && family >= ZEN_3;
    return p;
}

/* Intel describes its caches in leaf 4, and AMD alike in a leaf of its own. */
static int64_t ask_level_2(void) {
    static const unsigned leaves[] = {4, 0x8000001d};
    for (int i = 0; i < 2; i++) {
        unsigned kind, shape, sets, unused;
        if (!__get_cpuid_count(leaves[i], 2, &kind, &shape, &sets, &unused) || (kind >> 5 & 7) != 2) continue;
        return ((int64_t)sets + 1) * ((shape >> 22) + 1) * ((shape >> 12 & 0x3ff) + 1) * ((shape & 0xfff) + 1);
    }
    return 0;
}
#else
static int64_t ask_level_2(void) { return 0; }
static processor ask_processor(void) { return (processor){.known = true}; }
#endif

/* In a virtual machine, cpuid takes microseconds. */
static processor this_processor(void) {
    static _Atomic processor remembered;
    processor p = remembered;
    if (!p.known) remembered = p = ask_processor();
    return p;
}

/* A processor that does not say is taken for a recent one. */
int64_t level_2_bytes(void) {
    static _Atomic int64_t remembered;
    int64_t bytes = remembered;
    if (bytes) return bytes;
    const int64_t told = ask_level_2();
    bytes = told ? max(told, SMALLEST_L2) : 1 << 20;
    remembered = bytes;
    return bytes;
}

bool kernel_set_usable(tchol_kernels set) {
#if defined(HAS_AVX512)
    if (set == TCHOL_KERNELS_AVX512) return this_processor().avx512;
#endif
#if defined(HAS_AVX2)
    if (set == TCHOL_KERNELS_AVX2) return this_processor().avx2;
#elif defined(HAS_NEON)
    if (set == TCHOL_KERNELS_NEON) return true;
#endif
    if (set == TCHOL_KERNELS_OPENBLAS) return openblas_load();
    return set == TCHOL_KERNELS_AUTO || set == TCHOL_KERNELS_PORTABLE;
}

tchol_kernels kernel_set_fastest(void) {
    static const tchol_kernels ranked[] = {TCHOL_KERNELS_AVX512, TCHOL_KERNELS_AVX2, TCHOL_KERNELS_NEON};
    for (size_t i = 0; i < sizeof ranked / sizeof *ranked; i++)
        if (kernel_set_usable(ranked[i])) return ranked[i];
    return TCHOL_KERNELS_OPENBLAS;
}

/* From Zen 3 on, two add units run beside the two FMA units. Intel's share ports, and on Zen 1 pairs cost 25%. */
bool kernel_set_adds_freely(tchol_kernels set) {
    return (set == TCHOL_KERNELS_AVX512 || set == TCHOL_KERNELS_AVX2) && this_processor().zen;
}
