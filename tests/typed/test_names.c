/* What the drop-in adds to tchol's own names, for every routine: it complains as LAPACK does, and needs no memory. */
#include "names.h"

#include <ctype.h>

static void finish_without_memory(routine r, form f) {
    job expected = new_job(r, f, 97, 70, 19);
    job lapacke = copy_job(&expected), fortran = copy_job(&expected);
    const bool by_columns = f.layout == TCHOL_COL_MAJOR;
    ck_assert_int_eq(run_job(&expected), 0);
    tchol_release();
    allocations_fail = true;
    const int results[] = {run_lapacke(&lapacke, drop_in_lapacke(r)), by_columns ? run_drop_in_fortran(&fortran) : 0};
    allocations_fail = false;
    ck_assert_msg(!results[0] && !results[1], "%s: returned %d and %d", job_text(&expected), results[0], results[1]);
    assert_jobs_agree(&expected, &lapacke);
    if (by_columns) assert_jobs_agree(&expected, &fortran);
    free_job(&expected), free_job(&lapacke), free_job(&fortran);
}

/* The mixed solver then factors A in place, so test_lapack.c has it. */
START_TEST(all_finish_without_memory) {
    for (routine r = 0; r < PARTIAL; r++)
        for (int f = 0; f < FORMS && r != MIXED; f++) finish_without_memory(r, forms[f]);
}
END_TEST

START_TEST(all_complain_to_xerbla) {
    for (routine r = 0; r < PARTIAL; r++) {
        if (r == MIXED && !HAS_MIXED) continue;
        const job good = new_job(r, forms[r % 2], 6, 2, 3);
        for (int i = 0; descriptions[r].arguments[i]; i++) {
            job bad = good;
            if (!spoil_argument(&bad, descriptions[r].arguments[i])) continue;
            char expected[32];
            snprintf(expected, sizeof expected, "%s%s %d", QUOTE(PRECISION), descriptions[r].name, i + 1);
            for (char *c = expected; *c; c++) *c = (char)toupper(*c);
            ck_assert_int_eq(run_drop_in_fortran(&bad), -i - 2);
            ck_assert_str_eq(last_complaint, expected);
        }
        free_job(&good);
    }
}
END_TEST

REGISTER {
    add_test(SUITE("names"), all_finish_without_memory, "slow", false);
    add_test(SUITE("names"), all_complain_to_xerbla, "", false);
}
