#include "matrix.h"

size_t bytes_of(const matrix *a) {
    const bool by_rows = a->layout == TCHOL_ROW_MAJOR;
    const int64_t runs = by_rows ? a->rows : a->cols, length = by_rows ? a->cols : a->rows;
    return max((runs - 1) * a->ld + length, 1) * sizeof(scalar);
}

matrix new_matrix(form f, int64_t rows, int64_t cols, int64_t pad) {
    matrix a = {f.layout, f.uplo, rows, cols, max(f.layout == TCHOL_ROW_MAJOR ? cols : rows, 1) + pad, NULL};
    a.data = memset(malloc(bytes_of(&a)), 0xff, bytes_of(&a));
    return a;
}

matrix copy_of(const matrix *a) {
    matrix copy = *a;
    copy.data = memcpy(malloc(bytes_of(a)), a->data, bytes_of(a));
    return copy;
}

matrix random_definite(form f, int64_t n, int64_t pad) {
    const matrix a = new_matrix(f, n, n, pad);
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) set(&a, i, j, i == j ? 2 * sqrt((double)n) + 2 + uniform() : random_number());
    return a;
}

void fill_min(const matrix *a, double scale) {
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j <= i; j++) set(a, i, j, scale * (double)(j + 1));
}

matrix min_matrix(form f, int64_t n, double scale) {
    const matrix a = new_matrix(f, n, n, 0);
    fill_min(&a, scale);
    return a;
}

bool same_bits(const matrix *a, const matrix *b) { return memcmp(a->data, b->data, bytes_of(a)) == 0; }

bool is_all(const matrix *l, int64_t n, double value) {
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++)
            if (get(l, i, j) != value) return false;
    return true;
}

void assert_rest_untouched(const matrix *a) {
    const matrix rest = copy_of(a);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = 0; j < (a->uplo ? i + 1 : a->cols); j++) memset(place(&rest, i, j), 0xff, sizeof(scalar));
    const unsigned char *byte = (unsigned char *)rest.data;
    const bool untouched = byte[0] == 0xff && memcmp(byte, byte + 1, bytes_of(a) - 1) == 0;
    free(rest.data);
    ck_assert_msg(untouched, "n = %ld, %d %c: wrote outside the matrix", a->rows, a->layout, a->uplo);
}

/* Entry (i, j) of A - L L', against the bound that rounding allows. */
static bool is_entry_right(const matrix *a, const matrix *l, int64_t i, int64_t j) {
    const double root_i = sqrt(creal(get(a, i, i))), root_j = sqrt(creal(get(a, j, j)));
    number sum = 0;
    for (int64_t k = 0; k <= j; k++) sum += get(l, i, k) / root_i * conj(get(l, j, k) / root_j);
    const number wanted = i == j ? 1 : get(a, i, j) / root_i / root_j;
    return cabs(sum - wanted) <= (8 + 2 * sqrt((double)j)) * EPSILON;
}

/* Row by row, (A - L L') x for a random x, which takes n^2 steps and still sees every entry. */
static int64_t first_wrong_row(const matrix *a, const matrix *l, int64_t n) {
    struct {
        double root;
        number x, lx, gap;
    } *v = calloc(n + 1, sizeof *v);
    for (int64_t i = 0; i < n; i++)
        v[i].root = sqrt(creal(get(a, i, i))), v[i].x = (uniform() < 0 ? -1 : 1) / v[i].root;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            v[j].lx += conj(get(l, i, j)) * v[i].x;
            v[i].gap += (i == j ? creal(get(a, i, i)) : get(a, i, j)) * v[j].x;
            if (i != j) v[j].gap += conj(get(a, i, j)) * v[i].x;
        }
    int64_t i = 0;
    for (; i < n; i++) {
        for (int64_t j = 0; j <= i; j++) v[i].gap -= get(l, i, j) * v[j].lx;
        const number diagonal = get(l, i, i);
        if (!(cabs(v[i].gap) <= (double)(8 + n) * EPSILON * v[i].root && creal(diagonal) > 0 && cimag(diagonal) == 0))
            break;
    }
    free(v);
    return i;
}

void assert_factor(const matrix *a, const matrix *l, int64_t n) {
    int64_t wrong = first_wrong_row(a, l, n);
    for (int64_t sample = 0; sample < 4 * n && wrong == n; sample++) {
        const int i = random_int(0, (int)n - 1);
        if (!is_entry_right(a, l, i, random_int(0, i))) wrong = i;
    }
    ck_assert_msg(wrong == n, "n = %ld, ld = %ld, %d %c, %s, tile %ld: row %ld is wrong", n, l->ld, l->layout, l->uplo,
                  tchol_kernels_name(tchol_get_kernels()), tchol_get_tile(), wrong);
}

matrix random_columns(int layout, int64_t rows, int64_t cols, int64_t pad) {
    const matrix b = new_matrix((form){layout, 0}, rows, cols, pad);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++) set(&b, i, j, random_number());
    return b;
}

/* Both sides take a random sum of their columns, which keeps this to n^2 steps. */
void assert_product(const matrix *m, bool hermitian, const matrix *x, const matrix *b) {
    const int64_t n = m->rows;
    struct {
        number x, gap;
    } *v = calloc(n + 1, sizeof *v);
    double x_squares = 0, m_squares = 0, worst = 0;
    for (int64_t j = 0; j < x->cols; j++) {
        const double weight = 1 + uniform() / 2;
        for (int64_t i = 0; i < n; i++) {
            const number entry = x->uplo && i < j ? conj(get(x, j, i)) : get(x, i, j);
            v[i].x += weight * entry;
            v[i].gap += weight * (b ? get(b, i, j) : i == j);
            x_squares += creal(entry * conj(entry));
        }
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            const number entry = i == j ? creal(get(m, i, i)) : get(m, i, j);
            v[i].gap -= entry * v[j].x;
            if (hermitian && i != j) v[j].gap -= conj(entry) * v[i].x;
            m_squares += creal(entry * conj(entry));
        }
    for (int64_t i = 0; i < n; i++) worst = isnan(cabs(v[i].gap)) ? INFINITY : fmax(worst, cabs(v[i].gap));
    free(v);
    const double bound =
        (16 + 4 * sqrt((double)(n + x->cols))) * EPSILON * sqrt(m_squares * x_squares) / (double)max(n, 1);
    ck_assert_msg(worst <= bound && isfinite(bound), "n = %ld, k = %ld, %d %c, %s, tile %ld: off by %g, not %g", n,
                  x->cols, m->layout, m->uplo, tchol_kernels_name(tchol_get_kernels()), tchol_get_tile(), worst, bound);
}
