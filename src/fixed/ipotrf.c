/* Cholesky in 32-bit fixed point, column by column: a bit-exact model for FPGA and microcontroller
 * designs. This file stands alone. It has no heap, recursion, floating point or library call.
 *
 * Entries have frac_bits fraction bits, and products and their sums have twice as many, in 64 bits.
 *   l_jj = floor(sqrt(a_jj - sum l_jk^2))      l_ij = (a_ij - sum l_ik l_jk) / l_jj, toward zero
 *
 * A row of a factor has a sum of squares below its a_ii, so below 2^62. If an entry or a sum
 * overflows, that row's pivot could not have been positive, and both get the same answer: its index. */
#include <stdint.h>

#define WIDE_LIMIT (INT64_C(1) << 62)

/* One bit of the root in each of 31 steps, for 0 <= x < 2^62. */
static int32_t integer_root(int64_t x) {
    int64_t root = 0;
    for (int bit = 30; bit >= 0; bit--) {
        const int64_t growth = (root << (bit + 1)) + (INT64_C(1) << (2 * bit)); /* (root + 2^bit)^2 - root^2 */
        if (growth <= x) {
            x -= growth;
            root += INT64_C(1) << bit;
        }
    }
    return (int32_t)root;
}

/* *rest = a - x . y, or 0 is returned if the sum overflows. */
static int subtract_dot(int32_t a, int frac_bits, const int32_t *x, const int32_t *y, int64_t count, int64_t *rest) {
    int64_t sum = 0;
    for (int64_t k = 0; k < count; k++) {
        sum += (int64_t)x[k] * y[k];
        if (sum >= WIDE_LIMIT || sum <= -WIDE_LIMIT) return 0;
    }
    *rest = a * (INT64_C(1) << frac_bits) - sum;
    return 1;
}

int tchol_ipotrf(int64_t n, int frac_bits, const int32_t *a, int32_t *l) {
    if (n < 0 || n > INT32_MAX / 2 || n * n > PTRDIFF_MAX / 4) return -1;
    if (frac_bits < 0 || frac_bits > 31) return -2;
    if (n > 0 && !a) return -3;
    if (n > 0 && !l) return -4;

    int64_t good_rows = n; /* the first row that fails is dropped, with all after it */
    for (int64_t j = 0; j < n; j++) {
        for (int64_t i = 0; i < j; i++) l[i * n + j] = 0;
        for (int64_t i = j; i < good_rows; i++) {
            int64_t x = 0;
            int fits = subtract_dot(a[i * n + j], frac_bits, l + i * n, l + j * n, j, &x);
            if (i == j) {
                fits = fits && x > 0;
                if (fits) x = integer_root(x);
            } else {
                x /= l[j * n + j];
                fits = fits && x >= -INT32_MAX && x <= INT32_MAX;
            }
            if (fits)
                l[i * n + j] = (int32_t)x;
            else
                good_rows = i;
        }
    }
    return good_rows == n ? 0 : (int)good_rows + 1;
}
