/* LAPACK's names. They are linked into this program, so the `openblas` set would recurse if it called them. */
#include "matrix.h"

#define FORTRAN(name) JOIN(PRECISION, name)

void FORTRAN(potrf_)(const char *, const int *, scalar *, const int *, int *);
void FORTRAN(potrs_)(const char *, const int *, const int *, const scalar *, const int *, scalar *, const int *, int *);
void FORTRAN(posv_)(const char *, const int *, const int *, scalar *, const int *, scalar *, const int *, int *);
void FORTRAN(potri_)(const char *, const int *, scalar *, const int *, int *);
void FORTRAN(pstrf_64_)(const char *, const int64_t *, scalar *, const int64_t *, int64_t *, int64_t *, const real *,
                        real *, int64_t *);
void dsposv_(const char *, const int *, const int *, void *, const int *, void *, const int *, void *, const int *,
             void *, void *, int *, int *);

static void check_family(const char *uplo, bool memory) {
    const int n = 230, k = 40;
    const matrix a = random_definite((form){TCHOL_COL_MAJOR, *uplo}, n, 0), b = random_columns(a.layout, n, k, 0);
    const matrix l = copy_of(&a), inverse = copy_of(&a), pivoted = copy_of(&a), x = copy_of(&b), y = copy_of(&b);
    int info[4] = {9, 9, 9, 9};
    int64_t pivots[230], rank = -1, wide_info = -1;
    tchol_set_tile(memory ? 0 : 200);
    tchol_release();
    allocations_fail = !memory;
    FORTRAN(potrf_)(uplo, &n, l.data, &n, &info[0]);
    FORTRAN(potrs_)(uplo, &n, &k, l.data, &n, x.data, &n, &info[1]);
    FORTRAN(posv_)(uplo, &n, &k, inverse.data, &n, y.data, &n, &info[2]);
    FORTRAN(potri_)(uplo, &n, inverse.data, &n, &info[3]);
    FORTRAN(pstrf_64_)(uplo, &a.rows, pivoted.data, &a.ld, pivots, &rank, &(real){-1}, NULL, &wide_info);
    allocations_fail = false;

    ck_assert(!info[0] && !info[1] && !info[2] && !info[3] && !wide_info && rank == n);
    assert_factor(&a, &l, n);
    assert_product(&a, true, &x, &b);
    assert_product(&a, true, &y, &b);
    assert_product(&a, true, &inverse, NULL);
    assert_rest_untouched(&inverse);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            const int64_t p = pivots[i] - 1, q = pivots[j] - 1;
            set(&l, i, j, p >= q ? get(&a, p, q) : conj(get(&a, q, p)));
        }
    assert_factor(&l, &pivoted, n);
    free(a.data), free(b.data), free(l.data), free(inverse.data), free(pivoted.data), free(x.data), free(y.data);
}

START_TEST(fortran_names_work) { check_family("Lower", true), check_family("upper", true); }
END_TEST

START_TEST(they_finish_without_memory) { check_family("L", false), check_family("U", false); }
END_TEST

#ifdef PRECISION_d
START_TEST(mixed_finishes_without_memory) {
    const int n = 200, k = 2;
    const matrix a = random_definite(forms[1], n, 0), b = random_columns(a.layout, n, k, 0), l = copy_of(&a),
                 x = copy_of(&b);
    int iter, info;
    tchol_release();
    allocations_fail = true;
    dsposv_("U", &n, &k, l.data, &n, b.data, &n, x.data, &n, NULL, NULL, &iter, &info);
    allocations_fail = false;
    ck_assert(info == 0 && iter == -1);
    assert_product(&a, true, &x, &b);
    free(a.data), free(b.data), free(l.data), free(x.data);
}
END_TEST

START_TEST(bad_arguments_go_to_xerbla) {
    double a[4] = {0};
    int info = 0;
    dpotrf_("L", &(int){2}, a, &(int){1}, &info);
    ck_assert(info == -4 && strcmp(last_complaint, "DPOTRF 4") == 0);
    dposv_("U", &(int){2}, &(int){-1}, a, &(int){2}, a, &(int){2}, &info);
    ck_assert(info == -3 && strcmp(last_complaint, "DPOSV 3") == 0);
}
END_TEST
#endif

REGISTER {
    add_test(SUITE("lapack"), fortran_names_work, "slow", true);
    add_test(SUITE("lapack"), they_finish_without_memory, "slow", false);
#ifdef PRECISION_d
    add_test(SUITE("lapack"), mixed_finishes_without_memory, "", false);
    add_test(SUITE("lapack"), bad_arguments_go_to_xerbla, "", false);
#endif
}
