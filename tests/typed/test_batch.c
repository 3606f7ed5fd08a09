/* potrf_batch and potrs_batch. */
#include "matrix.h"

typedef struct {
    matrix all, first; /* `all` is the whole block, as one column */
    int64_t stride;
} batch;

static matrix member(const batch *b, int i) {
    matrix one = b->first;
    one.data = b->all.data + i * b->stride;
    return one;
}

/* They follow one another, or with a negative `gap` lie side by side. */
static batch new_batch(form f, int rows, int cols, int count, int pad, int gap) {
    const int length = f.layout == TCHOL_ROW_MAJOR ? cols : rows, runs = rows + cols - length;
    const int64_t ld = (gap < 0 ? length * count : length) + pad, extent = (runs - 1) * ld + length;
    const int64_t stride = gap < 0 ? length : extent + gap;
    return (batch){new_matrix((form){TCHOL_COL_MAJOR, 0}, (count - 1) * stride + extent, 1, 0),
                   {f.layout, f.uplo, rows, cols, ld, NULL},
                   stride};
}

static void fill_member(const batch *b, int i, const matrix *from) {
    const matrix to = member(b, i);
    for (int r = 0; r < to.rows; r++)
        for (int c = 0; c < (to.uplo ? r + 1 : to.cols); c++) set(&to, r, c, from ? get(from, r, c) : 0);
}

static int factor_batch(const batch *b, int count, int *info) {
    return PUBLIC(potrf_batch)(b->first.layout, b->first.uplo, b->first.rows, b->all.data, b->first.ld, b->stride,
                               count, info);
}

static int64_t count_nans(const batch *b) {
    int64_t nans = 0;
    for (int64_t i = 0; i < b->all.rows; i++) nans += isnan(creal(b->all.data[i])) != 0;
    return nans;
}

static void check_batch(form f, int n, int k, int count, int pad, int gap) {
    const batch l = new_batch(f, n, n, count, pad, gap), x = new_batch((form){f.layout, 0}, n, k, count, pad, gap);
    matrix *a = calloc(2 * (size_t)count, sizeof *a), *b = a + count;
    int *info = memset(malloc(count * sizeof *info), 1, count * sizeof *info);
    for (int i = 0; i < count; i++) {
        a[i] = random_definite(f, n, 0), b[i] = random_columns(f.layout, n, k, 0);
        fill_member(&l, i, &a[i]), fill_member(&x, i, &b[i]);
    }
    const int64_t nans = count_nans(&l) + count_nans(&x);
    ck_assert_int_eq(factor_batch(&l, count, info), 0);
    ck_assert_int_eq(PUBLIC(potrs_batch)(f.layout, f.uplo, n, k, l.all.data, l.first.ld, l.stride, x.all.data,
                                         x.first.ld, x.stride, count),
                     0);
    ck_assert_int_eq(count_nans(&l) + count_nans(&x), nans);
    for (int i = 0; i < count; i++) {
        const matrix factor = member(&l, i), solution = member(&x, i);
        if (count < 50 || i % 37 == 0 || i == count - 1) {
            ck_assert_int_eq(info[i], 0);
            assert_factor(&a[i], &factor, n);
            assert_product(&a[i], true, &solution, &b[i]);
        }
        free(a[i].data), free(b[i].data);
    }
    free(a), free(info), free(l.all.data), free(x.all.data);
}

START_TEST(every_small_order) {
    for (int n = 1; n <= 26; n++)
        for (int f = 0; f < FORMS; f++)
            check_batch(forms[f], n, random_int(1, 2 + 3 * f), random_int(f ? 1 : 4, 36), random_int(0, 1) * f,
                        random_int(-1, 2));
}
END_TEST

/* Past the usual limit, potrf takes the lanes only for many matrices. */
START_TEST(many_of_a_middling_order) {
    for (int n = IS_COMPLEX ? 13 : 25, f = 0; n <= (IS_COMPLEX ? 19 : 37); n += 1 + n % 3, f++)
        check_batch(forms[f % FORMS], n, 1, random_int(50, 60), f % 2, random_int(-1, 2));
}
END_TEST

START_TEST(large_batches) {
    tchol_set_num_threads(3);
    static const int shapes[][2] = {{4, 20001}, {11, 2500}, {40, 203}, {230, 3}};
    for (int s = 0; s < COUNT(shapes); s++) {
        watch_verbose();
        check_batch(forms[s], shapes[s][0], 2, shapes[s][1], 0, 0);
        const long threads = verbose_value("threads=");
        ck_assert(threads > 1 || s == 3);
    }
}
END_TEST

/* The others' bits are those of a batch in which all are good. */
START_TEST(bad_matrices_leave_their_neighbours_alone) {
    enum { MANY = 53 };
    for (int n = 3; n <= 27; n += 3) {
        const batch good = new_batch(forms[n % FORMS], n, n, MANY, 0, 0);
        for (int i = 0; i < MANY; i++) {
            const matrix a = random_definite(forms[n % FORMS], n, 0);
            fill_member(&good, i, &a);
            free(a.data);
        }
        const batch mixed = {copy_of(&good.all), good.first, good.stride};
        const matrix singular = member(&mixed, 3), nan = member(&mixed, 36), infinite = member(&mixed, 17),
                     tiny = member(&mixed, 18);
        fill_min(&singular, 1), set(&singular, n - 1, n - 1, n - 1), set(&nan, 1, 0, NAN),
            set(&infinite, 0, 0, INFINITY);
        fill_min(&tiny, IS_DOUBLE ? 0x1p-1060 : 0x1p-140);
        int info[MANY], wrong = 0;
        ck_assert_int_eq(factor_batch(&good, MANY, info), 0);
        ck_assert_int_eq(factor_batch(&mixed, MANY, info), 3);
        ck_assert(info[3] == n && info[36] == 2 && info[17] == 1 && info[18] == 0);
        ck_assert(is_all(&singular, n - 1, 1) && is_all(&tiny, n, IS_DOUBLE ? 0x1p-530 : 0x1p-70));
        for (int i = 0; i < MANY; i++) {
            const matrix x = member(&good, i), y = member(&mixed, i);
            wrong += i != 18 && !info[i] && !same_bits(&x, &y);
        }
        ck_assert_int_eq(wrong, 0);
        free(good.all.data), free(mixed.all.data);
    }
}
END_TEST

START_TEST(batch_arguments) {
    scalar a[8] = {4, 0, 0, 4}, b[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    int info[2] = {7, 7};
    ck_assert_int_eq(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 2, a, 2, 3, 2, info), -6);
    ck_assert_int_eq(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 2, a, 2, INT64_MAX / 2, 2, info), -6);
    ck_assert_int_eq(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 2, a, 2, 4, -1, info), -7);
    ck_assert_int_eq(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 2, a, 2, 4, 2, NULL), -8);
    ck_assert_int_eq(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 2, NULL, 2, 4, 0, NULL), 0);
    ck_assert(PUBLIC(potrf_batch)(TCHOL_COL_MAJOR, 'L', 0, NULL, 1, 0, 2, info) == 0 && info[1] == 0);
    ck_assert_int_eq(PUBLIC(potrs_batch)(TCHOL_COL_MAJOR, 'L', 2, 1, a, 2, 0, b, 2, 1, 5), -10);
    ck_assert(PUBLIC(potrs_batch)(TCHOL_COL_MAJOR, 'L', 2, 1, a, 2, 0, b, 2, 2, 5) == 0 && b[9] == 0.625);
}
END_TEST

REGISTER {
    add_test(SUITE("batch"), every_small_order, "", true);
    add_test(SUITE("batch"), many_of_a_middling_order, "", true);
    add_test(SUITE("batch"), large_batches, "slow threads", false);
    add_test(SUITE("batch"), bad_matrices_leave_their_neighbours_alone, "", true);
    add_test(SUITE("batch"), batch_arguments, "", false);
}
