/* The fixed-point factorization, against its definition in 128 bits. */
#include "harness.h"

#include <math.h>

enum { MOST = 12 };

/* What the definition leaves over at (i, j), before the root or the division. */
static __int128 rest(int n, int bits, const int32_t *a, const int32_t *l, int i, int j) {
    __int128 x = (__int128)a[i * n + j] * ((int64_t)1 << bits);
    for (int k = 0; k < j; k++) x -= (__int128)l[i * n + k] * l[j * n + k];
    return x;
}

static void assert_definition(int n, int bits, const int32_t *a, int32_t *l, int info) {
    bool right = true;
    for (int i = 0; i < (info ? info - 1 : n); i++)
        for (int j = 0; j < n; j++) {
            const __int128 x = j <= i ? rest(n, bits, a, l, i, j) : 0, entry = l[i * n + j];
            right &= j > i   ? entry == 0
                     : j < i ? entry == x / l[j * n + j]
                             : entry > 0 && entry * entry <= x && x < (entry + 1) * (entry + 1);
        }
    ck_assert(right);
    bool fails = !info;
    for (int i = info - 1, j = 0; !fails && j <= i; j++) {
        const __int128 x = rest(n, bits, a, l, i, j) / (j < i ? max(l[j * n + j], 1) : 1);
        fails = j < i ? x > INT32_MAX || x < -INT32_MAX : x <= 0;
        l[i * n + j] = (int32_t)x;
    }
    ck_assert(fails);
}

START_TEST(follows_its_definition) {
    int failures = 0;
    for (int trial = 0; trial < 3000; trial++) {
        const int n = random_int(1, MOST), bits = random_int(0, 31);
        const double size = ldexp(1, random_int(2, 31)) - 1, spread = trial % 3 ? 1.0 / n : 1;
        int32_t a[MOST * MOST] = {0}, l[MOST * MOST];
        for (int cell = 0; cell < n * n; cell++)
            a[cell] = (int32_t)(size * (cell % (n + 1) ? spread * uniform() : trial % 7 ? 1 : 8 / (size + 8)));
        const int info = tchol_ipotrf(n, bits, a, l);
        assert_definition(n, bits, a, l, info);
        failures += info != 0;
    }
    ck_assert(failures > 500 && failures < 2000);
}
END_TEST

START_TEST(known_values) {
    int32_t a[] = {4, 99, 99, 12, 37, 99, -16, -43, 98}, l[9];
    ck_assert_int_eq(tchol_ipotrf(3, 0, a, a), 0);
    ck_assert_mem_eq(a, ((int32_t[]){2, 0, 0, 6, 1, 0, -8, 5, 3}), sizeof a);
    ck_assert(tchol_ipotrf(2, 0, (int32_t[]){5, 0, -7, 20}, l) == 0 && l[0] == 2 && l[2] == -3 && l[3] == 3);
    ck_assert(tchol_ipotrf(1, 16, (int32_t[]){2 << 16}, l) == 0 && l[0] == 92681);
    ck_assert_int_eq(tchol_ipotrf(3, 30, (int32_t[]){1, 0, 0, 0, 1, 0, INT32_MIN, 0, 1}, l), 3);
    ck_assert_int_eq(tchol_ipotrf(3, 30, (int32_t[]){1, 0, 0, 0, 0, 0, INT32_MIN, 0, 1}, l), 2);
    ck_assert(tchol_ipotrf(-1, 0, a, l) == -1 && tchol_ipotrf(1, 32, a, l) == -2 && tchol_ipotrf(1, 0, NULL, l) == -3);
}
END_TEST

START_TEST(stands_alone) {
    const char *object = scratch_file("ipotrf.o", NULL);
    ck_assert_str_eq(run_command("cc -std=c99 -pedantic -Wall -ffreestanding -c src/fixed/ipotrf.c -o %s && nm -u %s",
                                 object, object)
                         ->output,
                     "");
}
END_TEST

REGISTER {
    add_test("ipotrf", follows_its_definition, "", false);
    add_test("ipotrf", known_values, "", false);
    add_test("ipotrf", stands_alone, "process", false);
}
