/* tchol-gpu-bench, which bench/gpu.sh runs. It needs only libtchol and CUDA. */
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: tchol-gpu-bench name\n"
    "       tchol-gpu-bench check SIZES\n"
    "       tchol-gpu-bench time PRECISIONS SIZES pageable|pinned CONTENDER...\n"
    "SIZES are separated by commas, and PRECISIONS are letters, as in sdz. A CONTENDER is cpu, auto, cuda, a "
    "schedule,\n"
    "cusolver, cusolver-triangle, cusolver-device, or a LAPACK library. TCHOL_NUM_THREADS sets the threads.";

static int64_t next_size(char **list) {
    const char *text = strsep(list, ",");
    char *end;
    const int64_t n = strtoimax(text, &end, 10);
    if (*end || n < 1 || n > 1 << 20) fail("'%s' is not an order from 1 to 2^20", text);
    return n;
}

static const precision *precision_named(char letter) {
    for (int i = 0; i < PRECISIONS; i++)
        if (precisions[i]->letter == letter) return precisions[i];
    fail("'%c' is not a precision", letter);
}

int main(int argc, char **argv) {
    int faults = 0;
    setvbuf(stdout, NULL, _IOLBF, 0); /* a crash must not take the lines before it */
    if (argc == 2 && strcmp(argv[1], "name") == 0) {
        const char *name = tchol_gpu_name();
        if (!name) fail("there is no usable GPU");
        puts(name);
    } else if (argc == 3 && strcmp(argv[1], "check") == 0) {
        for (char *sizes = argv[2]; sizes;) faults += check_everything(next_size(&sizes));
    } else if (argc > 5 && strcmp(argv[1], "time") == 0) {
        const bool pinned = strcmp(argv[4], "pinned") == 0;
        if (!pinned && strcmp(argv[4], "pageable") != 0) fail("%s", USAGE);
        for (char *sizes = argv[3]; sizes;) {
            const int64_t n = next_size(&sizes);
            for (const char *letter = argv[2]; *letter; letter++)
                faults += compare(precision_named(*letter), n, pinned, argv + 5, argc - 5);
        }
    } else {
        fail("%s", USAGE);
    }
    return faults != 0;
}
