/* LAPACKE over LAPACK is the oracle, for tchol's own names and for the drop-in's. */
#include "names.h"

#include <ctype.h>
#include <dlfcn.h>

/* This program's own names for LAPACK are not exported, so a private LAPACKE cannot bind to them. */
static function *oracle(routine r) {
    static void *library;
    if (!library) library = dlopen("liblapacke.so.3", RTLD_LAZY | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    char name[40];
    snprintf(name, sizeof name, "LAPACKE_%s%s_work", QUOTE(PRECISION), descriptions[r].name);
    function *found = (function *)dlsym(library, name);
    ck_assert_msg(found && found != drop_in_lapacke(r), "%s is not LAPACKE's", name);
    return found;
}

/* In capitals, since OpenBLAS 0.3.21's trtrs knows no others. */
static int run_oracle(job *j) {
    j->a.uplo = (char)toupper(j->a.uplo);
    j->trans = (char)toupper(j->trans);
    j->diag = (char)toupper(j->diag);
    return run_lapacke(j, oracle(j->routine));
}

typedef enum { OWN, LAPACKE_NAME, FORTRAN_NAME } naming;
static const char *const naming_texts[] = {"tchol's name", "the drop-in's LAPACKE name", "the Fortran name"};

static int run_by(naming way, job *j) {
    if (way == OWN) return run_job(j);
    return way == LAPACKE_NAME ? run_lapacke(j, drop_in_lapacke(j->routine)) : run_drop_in_fortran(j);
}

static naming last_naming(const job *j) { return j->a.layout == TCHOL_COL_MAJOR ? FORTRAN_NAME : LAPACKE_NAME; }

static void assert_result(naming way, job *j, int expected) {
    const int result = run_by(way, j);
    ck_assert_msg(result == expected, "%s by %s: %d, but LAPACKE says %d", job_text(j), naming_texts[way], result,
                  expected);
}

static void compare(const job *given) {
    job theirs = copy_job(given);
    const int expected = run_oracle(&theirs);
    for (naming way = OWN; way <= last_naming(given); way++) {
        job ours = copy_job(given);
        assert_result(way, &ours, expected);
        if (expected == 0) assert_jobs_agree(&theirs, &ours);
        free_job(&ours);
    }
    free_job(&theirs);
}

START_TEST(the_oracle_is_not_tchol) {
    for (routine r = 0; r < PARTIAL; r++) {
        if (r == MIXED && !HAS_MIXED) continue;
        job j = new_job(r, forms[r % FORMS], 5, 2, 1), again = copy_job(&j);
        watch_verbose();
        ck_assert_int_eq(run_oracle(&j), 0);
        ck_assert_int_eq(verbose_value(" n="), -1);
        watch_verbose();
        run_lapacke(&again, drop_in_lapacke(r));
        ck_assert_int_eq(verbose_value(" n="), 5);
        free_job(&j), free_job(&again);
    }
}
END_TEST

START_TEST(values_agree) {
    for (routine r = 0; r < PARTIAL; r++)
        for (int trial = 0; trial < 12 && (r != MIXED || HAS_MIXED); trial++) {
            const int n = trial < 3 ? trial : random_int(3, trial < 11 ? 24 : 80);
            const job j = random_job(r, n);
            shuffle_options(n);
            compare(&j);
            free_job(&j);
        }
}
END_TEST

/* A matrix gets a negative pivot, and a factor gets a zero. */
START_TEST(failures_agree) {
    static const routine failing[] = {POTRF, POSV,  POTRI, MIXED, PBTRF, PBSV, PPTRF,
                                      PPSV,  PPTRI, PFTRF, PFTRI, TRTRS, TRTRI};
    for (int trial = 0; trial < 4 * COUNT(failing); trial++) {
        const routine r = failing[trial % COUNT(failing)];
        if (r == MIXED && !HAS_MIXED) continue;
        const int n = random_int(1, 40), row = random_int(0, n - 1);
        const job j = new_job(r, forms[trial % FORMS], n, random_int(0, n), 2);
        *stored_place(&j.a, row, row) = descriptions[r].takes_factor ? 0 : -1;
        compare(&j);
        free_job(&j);
    }
}
END_TEST

/* Where a row-major call has two, LAPACKE names a leading dimension first. So does the drop-in; tchol's own names go in
 * order. */
static void compare_refusals(const job *given, char first, char second) {
    const job theirs = copy_job(given), ours = copy_job(given);
    job their_call = theirs, our_call = ours;
    if (spoil_argument(&their_call, first) && spoil_argument(&their_call, second)) {
        spoil_argument(&our_call, first), spoil_argument(&our_call, second);
        const int expected = run_oracle(&their_call);
        ck_assert_int_lt(expected, 0);
        for (naming way = first == second ? OWN : LAPACKE_NAME; way <= last_naming(&our_call); way++)
            assert_result(way, &our_call, expected);
        ck_assert_msg(same_operands(given, &ours), "%s: wrote", job_text(&our_call));
    }
    free_job(&theirs), free_job(&ours);
}

START_TEST(bad_arguments_agree) {
    for (routine r = 0; r < PARTIAL; r++)
        for (int f = 0; f < FORMS && (r != MIXED || HAS_MIXED); f++) {
            const job j = new_job(r, forms[f], 6, 2, 3);
            compare_refusals(&j, 'l', 'l');
            for (const char *first = descriptions[r].arguments; *first; first++) {
                compare_refusals(&j, *first, *first);
                if (*first != 'u' && strchr(descriptions[r].arguments, 'B')) compare_refusals(&j, 'B', *first);
            }
            free_job(&j);
        }
}
END_TEST

REGISTER {
    add_test(SUITE("oracle"), the_oracle_is_not_tchol, "openblas", false);
    add_test(SUITE("oracle"), values_agree, "openblas", true);
    add_test(SUITE("oracle"), failures_agree, "openblas", true);
    add_test(SUITE("oracle"), bad_arguments_agree, "openblas", false);
}
