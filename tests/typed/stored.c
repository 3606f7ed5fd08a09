#include "stored.h"

#include <ctype.h>

stored new_stored(storage kind, form f, int64_t n, int64_t kd) {
    const char *transrs = IS_COMPLEX ? "NCnc" : "NTnt";
    stored s = {kind, f.layout, f.uplo, transrs[random_int(0, 3)], n, max(n, 1), kind == BAND ? kd : n, NULL};
    if (kind == BAND && f.layout == TCHOL_COL_MAJOR) s.ld = kd + 1;
    s.ld += random_int(0, 1) * random_int(1, 5);
    s.data = memset(malloc(stored_bytes(&s)), 0xff, stored_bytes(&s));
    return s;
}

size_t stored_bytes(const stored *s) {
    int64_t count = s->n * (s->n + 1) / 2;
    if (s->storage == WHOLE) count = (s->n - 1) * s->ld + s->n;
    if (s->storage == BAND)
        count = s->layout == TCHOL_ROW_MAJOR ? s->kd * s->ld + s->n : (s->n - 1) * s->ld + s->kd + 1;
    return max(count, 1) * sizeof(scalar);
}

typedef struct {
    int64_t offset;
    bool conjugated;
} location;

/* Of entry (r, c) of the caller's own triangle. A trapezoid stays, and the rest is folded into its empty corner. */
static location in_rfp(const stored *s, bool upper, int64_t r, int64_t c) {
    const int64_t even = 1 - s->n % 2, rows = s->n + even, cols = (s->n + 1) / 2, half = s->n / 2;
    const bool folded = upper ? c < half : c >= cols, transposed = toupper(s->transr) != 'N';
    int64_t row = folded ? c - cols : r + even, col = folded ? r - cols + 1 - even : c;
    if (upper) {
        row = folded ? half + 1 + c : r;
        col = folded ? r : c - half;
    }
    const bool by_rows = (s->layout == TCHOL_ROW_MAJOR) != transposed;
    return (location){by_rows ? col + row * cols : row + col * rows, (upper != folded) != transposed};
}

static location locate(const stored *s, int64_t i, int64_t j) {
    const bool upper = toupper(s->uplo) == 'U', by_rows = s->layout == TCHOL_ROW_MAJOR;
    int64_t r = upper ? j : i, c = upper ? i : j;
    if (s->storage == RFP) return in_rfp(s, upper, r, c);
    if (s->storage == PACKED)
        return (location){upper != by_rows ? j + i * (i + 1) / 2 : i + j * (2 * s->n - j - 1) / 2, upper};
    if (s->storage == BAND) r += (upper ? s->kd : 0) - c;
    return (location){by_rows ? c + r * s->ld : r + c * s->ld, upper};
}

scalar *stored_place(const stored *s, int64_t i, int64_t j) { return s->data + locate(s, i, j).offset; }

void store(const stored *s, const matrix *a) {
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t j = max(i - s->kd, 0); j <= i; j++) {
            const location at = locate(s, i, j);
            s->data[at.offset] = conj_if(at.conjugated, (scalar)get(a, i, j));
        }
}

matrix unstore(const stored *s) {
    const matrix a = new_matrix((form){s->layout, s->uplo}, s->n, s->n, 0);
    for (int64_t i = 0; i < s->n; i++)
        for (int64_t j = 0; j <= i; j++) {
            const location at = locate(s, i, j);
            set(&a, i, j, i - j > s->kd ? 0 : conj_if(at.conjugated, s->data[at.offset]));
        }
    return a;
}

void assert_outside_untouched(const stored *s) {
    const size_t bytes = stored_bytes(s);
    stored rest = *s;
    rest.data = memcpy(malloc(bytes), s->data, bytes);
    for (int64_t i = 0; i < s->n; i++)
        for (int64_t j = max(i - s->kd, 0); j <= i; j++) memset(stored_place(&rest, i, j), 0xff, sizeof(scalar));
    const unsigned char *byte = (unsigned char *)rest.data;
    const bool untouched = byte[0] == 0xff && memcmp(byte, byte + 1, bytes - 1) == 0;
    free(rest.data);
    ck_assert_msg(untouched, "storage %d, n = %ld, kd = %ld, %d %c: wrote outside the matrix", s->storage, s->n, s->kd,
                  s->layout, s->uplo);
}
