/* TCHOL_MATH=auto multiplies less only where that gives up nothing. */
#include "job.h"

enum { N = 250, TILE = 120 };

/* max |A - L L'|ij / (|L| |L'|)ij, in units of rounding. It is infinite where a zero has not stayed one. */
static double entrywise_error(const matrix *a, const matrix *l) {
    static double re[N][N], im[N][N], size[N][N];
    double worst = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            re[i][j] = creal(get(l, i, j)), im[i][j] = cimag(get(l, i, j)), size[i][j] = cabs(get(l, i, j));
            long double x = creal(get(a, i, j)), y = cimag(get(a, i, j));
            double bound = 0;
            for (int k = 0; k <= j; k++) {
                x -= (long double)re[i][k] * re[j][k];
                if (IS_COMPLEX) x -= (long double)im[i][k] * im[j][k];
                if (IS_COMPLEX) y -= (long double)im[i][k] * re[j][k] - (long double)re[i][k] * im[j][k];
                bound += size[i][k] * size[j][k];
            }
            if (x != 0 || y != 0) worst = fmax(worst, (double)hypotl(x, y) / bound / (EPSILON / 2));
        }
    return worst;
}

typedef enum {
    GRAM_LIKE,
    GRADED,
    LONG_RANGE,
    SHORT_RANGE,
    WEAKLY_COUPLED,
    OPPOSED,
    BARELY_FLAT,
    BARELY_COVERED,
    KINDS
} kind;

static bool has_signs;

static number with_any_phase(double size) { return IS_COMPLEX ? size * (1 + I) : size; }

/* Entry (i, k) of a factor. The last two kinds just pass a test, with even and odd rows that overlap as little as that
 * allows, with signs or without. `level` moves them across its threshold. */
static number factor_entry(kind what, double level, int i, int k) {
    if (i == k) return what >= OPPOSED ? 300 : 12;
    if (what == OPPOSED) /* the phases for which three multiplications have their largest terms */
        return (1 + uniform() / 50) * exp2(-(k % 7)) * (1 + IS_COMPLEX * (i % 2 ? I : -I));
    if (what < BARELY_FLAT) return random_number() * (what == WEAKLY_COUPLED && i % 3 != k % 3 ? 1e-6 : 1);
    if (k >= TILE || i < TILE) return 0;
    const double noise = (1 + uniform() / 50) * (has_signs && uniform() < 0 ? -1 : 1),
                 share = what == BARELY_FLAT ? 0.53 + level / 10 : 0.5;
    if (what == BARELY_COVERED && k == 0) return with_any_phase(noise * sqrt(TILE / 2.0 / (3.5 + 5 * level)));
    return (i % 2 ? k : TILE - 1 - k) < share * TILE ? with_any_phase(noise) : noise / 1000;
}

static matrix matrix_of(kind what, form f, double level) {
    static number l[N][N];
    static double point[N][4];
    const matrix a = new_matrix(f, N, N, 1);
    for (int i = 0; i < N; i++) {
        const double scale = what == GRADED ? exp2(uniform() * (IS_DOUBLE ? 200 : 25)) : 1;
        for (int d = 0; d < 4; d++) point[i][d] = uniform();
        for (int j = 0; j <= i; j++) l[i][j] = scale * factor_entry(what, level, i, j);
        for (int j = 0; j <= i; j++) {
            number sum = 0;
            if (what == LONG_RANGE || what == SHORT_RANGE) {
                for (int d = 0; d < 4; d++) sum += (point[i][d] - point[j][d]) * (point[i][d] - point[j][d]);
                sum = cexp(-sum * (what == LONG_RANGE ? 0.1 : 4) + IS_COMPLEX * I * (point[i][0] - point[j][0]));
                if (i == j) sum += 0.01;
            } else {
                for (int k = 0; k <= j; k++) sum += l[i][k] * conj(l[j][k]);
            }
            set(&a, i, j, i == j ? creal(sum) : sum);
        }
    }
    return a;
}

/* Returns the percentage of products that were cheap. */
static long check_against_openblas(kind what, form f, double level) {
    const tchol_kernels set = tchol_get_kernels();
    const matrix a = matrix_of(what, f, level);
    tchol_set_tile(TILE);
    watch_verbose();
    const matrix l = factor_of(&a);
    const long share = verbose_value(" cheap=");
    ck_assert_int_eq(tchol_set_kernels(TCHOL_KERNELS_OPENBLAS), 0);
    tchol_set_tile(N); /* which is one call of its potrf */
    const matrix theirs = factor_of(&a);
    tchol_set_kernels(set);
    const double error = entrywise_error(&a, &l), their_error = entrywise_error(&a, &theirs);
    ck_assert_msg(error <= 4 * their_error, "kind %d at %.2f: %.1f u, and OpenBLAS has %.1f", what, level, error,
                  their_error);
    free(a.data), free(l.data), free(theirs.data);
    return share;
}

/* A complex product is cheap even where pairs are not, unless only one of its rows could be paired. */
static void check_each_kind(void) {
    for (kind what = 0; what < BARELY_FLAT; what++) {
        const long share = check_against_openblas(what, forms[what % FORMS], 0);
        const bool is_cheap = IS_COMPLEX || what < SHORT_RANGE;
        ck_assert_msg(is_cheap ? share > (IS_COMPLEX && what == LONG_RANGE ? 40 : 60) : share == 0,
                      "kind %d: %ld%% were cheap", what, share);
    }
}

START_TEST(entries_are_as_accurate_as_lapacks) {
    if (!has_cheap_products()) return;
    if (IS_COMPLEX) check_each_kind();
    pairs_on_any_cpu = true;
    check_each_kind();
    for (kind what = BARELY_FLAT; what < KINDS; what++) {
        int passed = 0;
        for (int trial = 0; trial < 6; trial++) {
            has_signs = trial % 3 != 1;
            passed += check_against_openblas(what, forms[trial % FORMS], (trial + (1 + uniform()) / 2) / 6) > 50;
        }
        ck_assert_msg(passed > 0 && (passed < 6 || IS_COMPLEX), "kind %d does not straddle its threshold", what);
    }
}
END_TEST

/* Entries of about one size are flat, and in single precision their cheap products would need too many digits. */
START_TEST(small_integers_stay_exact) {
    pairs_on_any_cpu = true;
    tchol_set_tile(TILE);
    const matrix l = new_matrix(forms[0], N, N, 0), a = new_matrix(forms[0], N, N, 0);
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) {
            set(&l, i, j, i == j ? 256 : random_int(100, 160) + IS_COMPLEX * I * random_int(100, 160));
            number sum = 0;
            for (int k = 0; k <= j; k++) sum += get(&l, i, k) * conj(get(&l, j, k));
            set(&a, i, j, sum);
        }
    ck_assert_int_eq(potrf(&a), 0);
    int wrong = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) wrong += get(&a, i, j) != get(&l, i, j);
    ck_assert_int_eq(wrong, 0);
    free(a.data), free(l.data);
}
END_TEST

START_TEST(other_routines_are_served) {
    static const routine served[] = {PBTRF, PPTRF, PPTRS, PPTRI, PFTRF, PFTRI, TRTRS, TRTRI, PARTIAL, SIGNED, GRAM};
    pairs_on_any_cpu = true;
    for (int r = 0; r < COUNT(served) && has_cheap_products(); r++) {
        job before = new_job(served[r], forms[r % FORMS], 200, 170, 100);
        if (served[r] == PARTIAL) before.p = 120;
        job after = copy_job(&before);
        tchol_set_tile(56);
        watch_verbose();
        ck_assert_int_eq(run_job(&after), 0);
        ck_assert_msg(verbose_value(" cheap=") > 0, "%s: no product was cheap", job_text(&after));
        assert_job_done(&before, &after);
        free_job(&before), free_job(&after);
    }
}
END_TEST

REGISTER {
    add_test(SUITE("cheap"), entries_are_as_accurate_as_lapacks, "slow large openblas", true);
    add_test(SUITE("cheap"), small_integers_stay_exact, "", true);
    add_test(SUITE("cheap"), other_routines_are_served, "slow", true);
}
