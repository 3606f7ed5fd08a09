#include "market.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MAX_LINE = 1 << 16, MAX_WORDS = 6 };
enum { COORDINATE, ARRAY };
enum { REAL, INTEGER, COMPLEX, DOUBLE, UNSIGNED_INTEGER, PATTERN };
enum { GENERAL, SYMMETRIC, HERMITIAN, SKEW };

/* The asymmetry that counts as rounding, beside sqrt(|aii ajj|): a few units of single precision. */
static const double ROUNDING = 0x1p-22;

typedef struct {
    const char *path;
    gzFile file; /* zlib reads plain files too */
    int64_t line;
    char text[MAX_LINE], *words[MAX_WORDS];
    int word_count, format, field, symmetry;
} reader;

/* An entry, moved to the lower triangle. */
typedef struct {
    market_entry lower;
    bool mirrored;
    int64_t line;
} listed;

static void require_sound_file(const reader *r) {
    int status;
    const char *message = gzerror(r->file, &status); /* it starts with the path */
    if (status == Z_MEM_ERROR) fail_for_memory("reading %s", r->path);
    if (status == Z_BUF_ERROR) fail("%s: the compressed file is cut short", r->path);
    if (status == Z_DATA_ERROR) fail("%s: the compressed file is corrupt", r->path);
    if (status != Z_OK) fail("%s", message);
}

/* Damage unpacks to wrong text, and only the checksum at the end tells that from a wrong matrix. */
static void check_rest_of_file(const reader *r) {
    char skipped[4096];
    while (!gzdirect(r->file) && gzread(r->file, skipped, sizeof skipped) > 0) continue;
    require_sound_file(r);
}

_Noreturn static void __attribute__((format(printf, 2, 3))) refuse(const reader *r, const char *format, ...) {
    check_rest_of_file(r);
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail("%s: line %" PRId64 ": %s", r->path, r->line, cause);
}

/* Reads up to LF, CRLF or CR. False at the end of the file. */
static bool read_line(reader *r) {
    int length = 0, byte;
    r->line++;
    while ((byte = gzgetc(r->file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == 0)
            refuse(r, "this is not plain text; unpack it if it is a tar or zip archive, or save it as UTF-8");
        if (length == MAX_LINE - 1) refuse(r, "the line is longer than %d characters", MAX_LINE - 1);
        r->text[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = gzgetc(r->file)) != '\n' && byte != EOF) gzungetc(byte, r->file);
    if (byte == EOF) require_sound_file(r);
    r->text[length] = 0;
    if (byte == EOF && length == 0 && r->line > 1) r->line--;
    return byte != EOF || length > 0;
}

/* Splits the next line that has anything on it into words. With `comments`, % ends a line. */
static bool read_words(reader *r, bool comments) {
    for (r->word_count = 0; r->word_count == 0;) {
        if (!read_line(r)) return false;
        char *rest = r->text, *word;
        if (r->line == 1 && strncmp(rest, "\xef\xbb\xbf", 3) == 0) rest += 3; /* byte order mark */
        if (comments) rest[strcspn(rest, "%")] = 0;
        while (r->word_count < MAX_WORDS && (word = strsep(&rest, " \t\f\v\x1a")))
            if (*word) r->words[r->word_count++] = word;
    }
    return true;
}

static int keyword(const reader *r, const char *word, const char *what, const char *const choices[]) {
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0) return i;
    refuse(r, "unknown %s '%.40s'", what, word);
}

static void read_banner(reader *r) {
    if (!read_words(r, false)) refuse(r, "the file is empty");
    if (r->word_count != 5 || strcasecmp(r->words[0] + strspn(r->words[0], "%"), "MatrixMarket") != 0)
        refuse(r, "expected the banner '%%%%MatrixMarket matrix <format> <field> <symmetry>'");
    keyword(r, r->words[1], "object", (const char *[]){"matrix", NULL});
    r->format = keyword(r, r->words[2], "format", (const char *[]){"coordinate", "array", NULL});
    r->field = keyword(r, r->words[3], "field",
                       (const char *[]){"real", "integer", "complex", "double", "unsigned-integer", "pattern", NULL});
    r->symmetry = keyword(r, r->words[4], "symmetry",
                          (const char *[]){"general", "symmetric", "hermitian", "skew-symmetric", NULL});
    if (r->field == PATTERN) refuse(r, "a pattern matrix has no values to factor");
    if (r->symmetry == SKEW) refuse(r, "a skew-symmetric matrix is unsymmetric");
}

static int64_t whole_number(const reader *r, int word, const char *what, int64_t low, int64_t high) {
    char *end;
    const int64_t value = strtoimax(r->words[word], &end, 10);
    if (*end) refuse(r, "the %s '%.40s' is not a whole number", what, r->words[word]);
    if (value < low || value > high)
        refuse(r, "the %s %.40s is outside %" PRId64 " to %" PRId64, what, r->words[word], low, high);
    return value;
}

static double number(const reader *r, int word) {
    char *text = r->words[word], *end;
    double value = strtod(text, &end);
    if (end > text && (*end == 'D' || *end == 'd')) { /* Fortran's exponent */
        *end = 'e';
        value = strtod(text, &end);
    }
    if (*end || !isfinite(value)) refuse(r, "the value '%.40s' is not a finite number", text);
    return value;
}

/* Returns how many entries follow. */
static int64_t read_size(reader *r, market_matrix *m, int64_t max_reals) {
    const bool coordinate = r->format == COORDINATE;
    if (!read_words(r, true) || r->word_count != 2 + coordinate)
        refuse(r, "expected the size line: rows, columns%s", coordinate ? " and entries" : "");
    const int64_t n = m->n = whole_number(r, 0, "row count", 1, INT64_MAX);
    if (whole_number(r, 1, "column count", 1, INT64_MAX) != n) refuse(r, "the matrix is not square");
    const int64_t limit = (int64_t)sqrt((double)max_reals / (1 + m->is_complex));
    if (n > limit) refuse(r, "the matrix is too large: order %.40s, where memory allows %" PRId64, r->words[0], limit);
    if (coordinate) return whole_number(r, 2, "entry count", 0, n * n);
    return r->symmetry == GENERAL ? n * n : n * (n + 1) / 2;
}

/* An array lists its entries by columns: (*i, *j) is the next one's place. */
static listed read_entry(reader *r, const market_matrix *m, int64_t *i, int64_t *j) {
    const int first = r->format == COORDINATE ? 2 : 0, words = first + 1 + m->is_complex;
    if (r->word_count != words)
        refuse(r, "an entry of this matrix is %d number%s on a line", words, words > 1 ? "s" : "");
    const int64_t row = first ? whole_number(r, 0, "row", 1, m->n) - 1 : *i;
    const int64_t col = first ? whole_number(r, 1, "column", 1, m->n) - 1 : *j;
    if (++*i == m->n) ++*j, *i = r->symmetry == GENERAL ? 0 : *j;
    const double re = number(r, first), im = m->is_complex ? number(r, first + 1) : 0;
    return (listed){{(int32_t)max(row, col), (int32_t)min(row, col), re, row < col ? -im : im}, row < col, r->line};
}

static int by_place(const void *left, const void *right) {
    const listed *a = left, *b = right;
    if (a->lower.col != b->lower.col) return a->lower.col - b->lower.col;
    if (a->lower.row != b->lower.row) return a->lower.row - b->lower.row;
    return (a->line > b->line) - (a->line < b->line);
}

/* sqrt(|aii|) for each i, to be freed. */
static double *diagonal_roots(int64_t n, const listed *all, int64_t count) {
    const int64_t bytes = n * (int64_t)sizeof(double);
    double *roots = memset(resize(NULL, bytes), 0, (size_t)bytes);
    for (int64_t i = 0; i < count; i++)
        if (all[i].lower.row == all[i].lower.col) roots[all[i].lower.row] = sqrt(fabs(all[i].lower.re));
    return roots;
}

/* Only an indefinite matrix has an entry above sqrt(|aii ajj|). There the entry is its own measure. */
static bool is_rounding(double gap, const market_entry *e, const double *roots) {
    return gap <= ROUNDING * fmax(roots[e->row] * roots[e->col], fmax(fabs(e->re), fabs(e->im)));
}

static int listed_row(const listed *e) { return 1 + (e->mirrored ? e->lower.col : e->lower.row); }
static int listed_col(const listed *e) { return 1 + (e->mirrored ? e->lower.row : e->lower.col); }

/* A Hermitian matrix has a real diagonal, and is all real if it is symmetric too. */
static void make_real(reader *r, listed *all, int64_t count, const double *roots) {
    for (int64_t i = 0; i < count; i++) {
        market_entry *e = &all[i].lower;
        if (e->row != e->col && r->symmetry != SYMMETRIC) continue;
        r->line = all[i].line;
        if (!is_rounding(fabs(e->im), e, roots))
            refuse(r, "the matrix is not Hermitian: entry (%d, %d) is not real", listed_row(&all[i]),
                   listed_col(&all[i]));
        e->im = 0;
    }
}

/* Keeps the mean of each entry and its mirror image, which must agree. In a general file, a missing one is 0. */
static void merge_mirrors(reader *r, market_matrix *m, listed *all, int64_t count, const double *roots) {
    if (count) qsort(all, (size_t)count, sizeof *all, by_place);
    m->entries = resize(NULL, count * (int64_t)sizeof *m->entries);
    for (int64_t first = 0, end; first < count; first = end) {
        const market_entry e = all[first].lower;
        market_entry mirror = r->symmetry == GENERAL && e.row != e.col ? (market_entry){0} : e;
        const int row = listed_row(&all[first]), col = listed_col(&all[first]);
        r->line = all[first].line;
        for (end = first + 1; end < count && all[end].lower.row == e.row && all[end].lower.col == e.col; end++) {
            r->line = all[end].line;
            if (end > first + 1 || all[end].mirrored == all[first].mirrored)
                refuse(r, "entry (%d, %d) is listed more than once, first on line %" PRId64, row, col, all[first].line);
            mirror = all[end].lower;
        }
        const double re_gap = mirror.re - e.re, im_gap = mirror.im - e.im;
        if (!is_rounding(hypot(re_gap, im_gap), &e, roots))
            refuse(r, "the matrix is unsymmetric: entry (%d, %d) does not match (%d, %d)", row, col, col, row);
        m->entries[m->count++] = (market_entry){e.row, e.col, e.re + re_gap / 2, e.im + im_gap / 2};
    }
}

market_matrix market_read(const char *path, int64_t max_reals) {
    reader r = {.path = path, .file = gzopen(path, "r")};
    if (!r.file && errno == ENOMEM) fail_for_memory("opening %s", path);
    if (!r.file) fail("%s: %s", path, strerror(errno));
    read_banner(&r);
    market_matrix m = {.is_complex = r.field == COMPLEX};
    const int64_t expected = read_size(&r, &m, max_reals);

    listed *all = NULL;
    int64_t count = 0, room = 0, i = 0, j = 0;
    for (; read_words(&r, true); count++) {
        if (count == expected) refuse(&r, "more entries than the %" PRId64 " that the size line gives", expected);
        if (count == room) all = resize(all, (room = 2 * room + 64) * (int64_t)sizeof *all);
        all[count] = read_entry(&r, &m, &i, &j);
    }
    if (count < expected) refuse(&r, "the file ends after %" PRId64 " of %" PRId64 " entries", count, expected);
    double *roots = diagonal_roots(m.n, all, count);
    make_real(&r, all, count, roots);
    merge_mirrors(&r, &m, all, count, roots);
    gzclose(r.file);
    free(roots);
    free(all);
    return m;
}
