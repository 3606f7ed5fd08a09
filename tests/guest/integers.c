/* The step that calls forward.c with integers of a given width. */
#include "forward.h"
#include "guest.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { UNWRITTEN = 0x55 };

/* Room for two integers of either width. */
typedef union {
    int32_t narrow[4];
    int64_t wide[2];
} integers;

static integers filled(int byte) {
    integers all;
    memset(&all, byte, sizeof all);
    return all;
}

static integers with(integers all, int bits, int index, int value) {
    if (bits == 64)
        all.wide[index] = value;
    else
        all.narrow[index] = value;
    return all;
}

static void require_same(integers found, integers expected, const char *what) {
    require(found.wide[0] == expected.wide[0] && found.wide[1] == expected.wide[1], "%s is %#llx %#llx", what,
            (unsigned long long)found.wide[0], (unsigned long long)found.wide[1]);
}

static void check_calls(int bits, int beside_inputs) {
    const integers blank = filled(UNWRITTEN);
    integers n = with(filled(beside_inputs), bits, 0, 2), info = blank, rank = blank, pivots = blank;
    double a[] = {4, 2, 2, 5}, diagonal[] = {1, 0, 0, 4}, work[4];
    ((forwarded_potrf *)find("module_potrf"))("L", &n, a, &n, &info);
    require_same(info, with(blank, bits, 0, 0), "dpotrf's info");
    require(a[0] == 2 && a[1] == 1 && a[3] == 2, "dpotrf's factor is wrong");

    info = blank;
    ((forwarded_pstrf *)find("module_pstrf"))("L", &n, diagonal, &n, &pivots, &rank, &(double){-1}, work, &info);
    require_same(info, with(blank, bits, 0, 0), "dpstrf's info");
    require_same(rank, with(blank, bits, 0, 2), "dpstrf's rank");
    require_same(pivots, with(with(blank, bits, 0, 2), bits, 1, 1), "dpstrf's pivots");
}

/* A 32-bit integer that lies before a zero reads the same as a 64-bit one. */
void step_integers(const char *bits) {
    if (!strstr(bits, "tail")) check_calls((int)strtol(bits, NULL, 10), 0);
    check_calls((int)strtol(bits, NULL, 10), UNWRITTEN);
}
