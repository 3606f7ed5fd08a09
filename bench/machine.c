#include "machine.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The value of the first line of /proc/cpuinfo with that key, or "?". */
static void cpu_fact(const char *key, char value[static 128]) {
    snprintf(value, 128, "?");
    FILE *file = fopen("/proc/cpuinfo", "r");
    char line[512];
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0 && sscanf(line + strlen(key), " : %127[^\n]", value) == 1) break;
    if (file) fclose(file);
}

const char *cpu_name(void) {
    static char text[512];
    char name[128], family[128], model[128];
#if defined(__aarch64__)
    cpu_fact("CPU implementer", family);
    cpu_fact("CPU part", model);
    snprintf(name, sizeof name, "AArch64");
#else
    cpu_fact("model name", name);
    cpu_fact("cpu family", family);
    cpu_fact("model", model);
#endif
    snprintf(text, sizeof text, "%s (family %s model %s)", name, family, model);
    return text;
}

int64_t memory_bytes(void) { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

double fma_peak(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl")) return peak_avx512();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return peak_avx2();
#elif defined(__aarch64__)
    return peak_neon();
#endif
    return peak_portable();
}
