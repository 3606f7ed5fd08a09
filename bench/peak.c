/* One core's FMA peak in double, for one instruction set. */
#include "machine.h"
#include "simd/simd.h"

double JOIN(peak_, ISA)(void) {
    enum { SUMS = REGISTERS * 3 / 4, TURNS = 200000, TRIES = 40 };
    static volatile real input = 1e-9;
    double best = 0;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        vec sum[SUMS];
        const vec x = vec_splat(input);
        UNROLLED_FOR (int i = 0; i < SUMS; i++) sum[i] = vec_splat(input);
        const double start = seconds();
        for (int turn = 0; turn < TURNS; turn++)
            UNROLLED_FOR (int i = 0; i < SUMS; i++) sum[i] = vec_fma(x, sum[i], x);
        UNROLLED_FOR (int i = 1; i < SUMS; i++) sum[0] = vec_add(sum[0], sum[i]);
        real all[LANES];
        vec_store(all, sum[0]);
        for (int i = 0; i < LANES; i++) input = all[i];
        const double rate = 2e-9 * LANES * SUMS * TURNS / (seconds() - start);
        if (rate > best) best = rate;
    }
    return best;
}
