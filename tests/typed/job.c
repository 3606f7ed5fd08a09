#include "job.h"

const description descriptions[ROUTINES] = {[POTRF] = {"potrf", WHOLE, false, true, false, "unaA"},
                                            [POTRS] = {"potrs", WHOLE, true, false, true, "unkaAbB"},
                                            [POSV] = {"posv", WHOLE, false, true, true, "unkaAbB"},
                                            [POTRI] = {"potri", WHOLE, true, true, false, "unaA"},
                                            [PSTRF] = {"pstrf", WHOLE, false, true, false, "unaAprsw"},
                                            [POCON] = {"pocon", WHOLE, true, false, false, "unaAscwW"},
                                            [MIXED] = {IS_COMPLEX ? "cposv" : "sposv", WHOLE, false, true, false,
                                                       IS_COMPLEX ? "unkaAbBxXwWWr" : "unkaAbBxXwWr"},
                                            [PBTRF] = {"pbtrf", BAND, false, true, false, "undaA"},
                                            [PBTRS] = {"pbtrs", BAND, true, false, true, "undkaAbB"},
                                            [PBSV] = {"pbsv", BAND, false, true, true, "undkaAbB"},
                                            [PPTRF] = {"pptrf", PACKED, false, true, false, "una"},
                                            [PPTRS] = {"pptrs", PACKED, true, false, true, "unkabB"},
                                            [PPSV] = {"ppsv", PACKED, false, true, true, "unkabB"},
                                            [PPTRI] = {"pptri", PACKED, true, true, false, "una"},
                                            [PFTRF] = {"pftrf", RFP, false, true, false, "funa"},
                                            [PFTRS] = {"pftrs", RFP, true, false, true, "funkabB"},
                                            [PFTRI] = {"pftri", RFP, true, true, false, "funa"},
                                            [TRTRS] = {"trtrs", WHOLE, true, false, true, "utgnkaAbB"},
                                            [TRTRI] = {"trtri", WHOLE, true, true, false, "ugnaA"},
                                            [PARTIAL] = {"potrf_partial", WHOLE, false, true, false, "unPaA"},
                                            [SIGNED] = {"potrf_signed", WHOLE, false, true, false, "unPaA"},
                                            [SIGNED_SOLVE] = {"potrs_signed", WHOLE, true, false, true, "unPkaAbB"},
                                            [GRAM] = {"potrf_gram", WHOLE, false, true, false, "unkaAbB"},
                                            [INSERT] = {"insert", WHOLE, true, true, false, "unPkaAbB"}};

static matrix random_band(form f, int n, int64_t kd) {
    const matrix a = random_definite(f, n, 0);
    for (int i = 0; i < n && kd < n; i++) {
        set(&a, i, i, 2 * sqrt(2.0 * (double)kd + 1) + 2 + uniform());
        for (int j = 0; j < i - kd; j++) set(&a, i, j, 0);
    }
    return a;
}

/* A factor's columns, turned so that its diagonal is negative or complex, or scaled so that it is all ones. */
static void make_triangular(job *j) {
    const matrix *l = &j->given;
    ck_assert_int_eq(potrf(l), 0);
    for (int64_t c = 0; c < l->rows; c++) {
        const number turn = random_number(), by = has_unit_diagonal(j) ? 1 / get(l, c, c) : turn / cabs(turn);
        for (int64_t r = c; r < l->rows; r++) set(l, r, c, by * get(l, r, c));
        if (has_unit_diagonal(j)) set(l, c, c, 1);
    }
    store(&j->a, l);
    for (int64_t i = 0; i < l->rows && has_unit_diagonal(j); i++)
        memset(stored_place(&j->a, i, i), 0xff, sizeof(scalar));
}

/* Moves k columns of the given matrix to X, and returns the rest. */
static matrix take_out_columns(const job *j) {
    const int64_t n = j->a.n, k = j->b.cols;
    const matrix rest = new_matrix((form){j->a.layout, j->a.uplo}, n - k, n - k, 0);
    for (int64_t r = 0; r < n; r++)
        for (int64_t c = 0; c < k; c++) set(&j->b, r, c, hermitian_entry(&j->given, r, j->p + c));
    for (int64_t r = 0; r < n - k; r++)
        for (int64_t c = 0; c <= r; c++) set(&rest, r, c, get(&j->given, r < j->p ? r : r + k, c < j->p ? c : c + k));
    return rest;
}

static void make_definite(job *j) {
    const bool is_signed = j->routine == SIGNED || j->routine == SIGNED_SOLVE;
    for (int64_t r = j->p; r < j->a.n && is_signed; r++)
        for (int64_t c = j->p; c <= r; c++) set(&j->given, r, c, -get(&j->given, r, c));
    const matrix in = j->routine == INSERT ? take_out_columns(j) : copy_of(&j->given);
    if (descriptions[j->routine].takes_factor)
        ck_assert_int_eq(
            is_signed ? PUBLIC(potrf_signed)(in.layout, in.uplo, in.rows, j->p, in.data, in.ld) : potrf(&in), 0);
    store(&j->a, &in);
    free(in.data);
}

job new_job(routine r, form f, int n, int kd, int k) {
    if (r == INSERT) k = (int)min(k, n);
    job j = {.routine = r, .a = new_stored(descriptions[r].storage, f, n, kd), .setting = r == PSTRF ? -1 : 3};
    j.trans = "NTCntc"[random_int(0, 5)];
    j.diag = "NUnu"[random_int(0, 3)];
    const int most = r == INSERT ? n - k : n;
    j.p = random_int(0, 5) ? random_int(0, most) : random_int(0, 1) * most;
    j.b = random_columns(f.layout, n, k, random_int(0, 2));
    j.x = new_matrix((form){f.layout, 0}, n, r == MIXED ? k : 0, 1);
    j.given = random_band(f, n, j.a.kd);
    (is_triangular(r) ? make_triangular : make_definite)(&j);
    return j;
}

job random_job(routine r, int n) {
    const form f = forms[random_int(0, FORMS - 1)];
    const int kd = random_int(0, random_int(0, 1) ? 17 : n + 2);
    return new_job(r, f, n, kd, random_int(0, 2) ? random_int(0, 20) : 1);
}

job copy_job(const job *j) {
    job copy = *j;
    copy.a.data = memcpy(malloc(stored_bytes(&j->a)), j->a.data, stored_bytes(&j->a));
    copy.b = copy_of(&j->b);
    copy.x = copy_of(&j->x);
    copy.given.data = NULL;
    return copy;
}

void free_job(const job *j) { free(j->a.data), free(j->b.data), free(j->x.data), free(j->given.data); }

bool same_operands(const job *x, const job *y) {
    return memcmp(x->a.data, y->a.data, stored_bytes(&x->a)) == 0 && same_bits(&x->b, &y->b);
}

const char *job_text(const job *j) {
    static char text[200];
    snprintf(text, sizeof text,
             "%s %d %c transr=%c trans=%c diag=%c n=%ld kd=%ld k=%ld p=%ld lda=%ld ldb=%ld, %s, tile %ld, %d threads",
             descriptions[j->routine].name, j->a.layout, j->a.uplo, j->a.transr, j->trans, j->diag, j->a.n, j->a.kd,
             j->b.cols, j->p, j->a.ld, j->b.ld, tchol_kernels_name(tchol_get_kernels()), tchol_get_tile(),
             tchol_get_num_threads());
    return text;
}

int run_job(job *j) {
    const int layout = j->a.layout;
    const char uplo = j->a.uplo, transr = j->a.transr;
    const int64_t n = j->a.n, kd = j->a.kd, k = j->b.cols, lda = j->a.ld, ldb = j->b.ld;
    scalar *a = j->a.data, *b = j->b.data;
    switch (j->routine) {
    case POTRF: return PUBLIC(potrf)(layout, uplo, n, a, lda);
    case POTRS: return PUBLIC(potrs)(layout, uplo, n, k, a, lda, b, ldb);
    case POSV: return PUBLIC(posv)(layout, uplo, n, k, a, lda, b, ldb);
    case POTRI: return PUBLIC(potri)(layout, uplo, n, a, lda);
    case PSTRF: return PUBLIC(pstrf)(layout, uplo, n, a, lda, j->pivots, &j->rank, j->setting);
    case POCON: return PUBLIC(pocon)(layout, uplo, n, a, lda, j->setting, &j->rcond);
#if defined(PRECISION_d)
    case MIXED: return tchol_dsposv(layout, uplo, n, k, a, lda, b, ldb, j->x.data, j->x.ld, &j->rank);
#elif defined(PRECISION_z)
    case MIXED: return tchol_zcposv(layout, uplo, n, k, a, lda, b, ldb, j->x.data, j->x.ld, &j->rank);
#endif
    case PBTRF: return PUBLIC(pbtrf)(layout, uplo, n, kd, a, lda);
    case PBTRS: return PUBLIC(pbtrs)(layout, uplo, n, kd, k, a, lda, b, ldb);
    case PBSV: return PUBLIC(pbsv)(layout, uplo, n, kd, k, a, lda, b, ldb);
    case PPTRF: return PUBLIC(pptrf)(layout, uplo, n, a);
    case PPTRS: return PUBLIC(pptrs)(layout, uplo, n, k, a, b, ldb);
    case PPSV: return PUBLIC(ppsv)(layout, uplo, n, k, a, b, ldb);
    case PPTRI: return PUBLIC(pptri)(layout, uplo, n, a);
    case PFTRF: return PUBLIC(pftrf)(layout, transr, uplo, n, a);
    case PFTRS: return PUBLIC(pftrs)(layout, transr, uplo, n, k, a, b, ldb);
    case PFTRI: return PUBLIC(pftri)(layout, transr, uplo, n, a);
    case TRTRS: return PUBLIC(trtrs)(layout, uplo, j->trans, j->diag, n, k, a, lda, b, ldb);
    case TRTRI: return PUBLIC(trtri)(layout, uplo, j->diag, n, a, lda);
    case PARTIAL: return PUBLIC(potrf_partial)(layout, uplo, n, j->p, a, lda);
    case SIGNED: return PUBLIC(potrf_signed)(layout, uplo, n, j->p, a, lda);
    case SIGNED_SOLVE: return PUBLIC(potrs_signed)(layout, uplo, n, j->p, k, a, lda, b, ldb);
    case GRAM: return PUBLIC(potrf_gram)(layout, uplo, n, k, a, lda, b, ldb);
    case INSERT: return PUBLIC(insert)(layout, uplo, n - k, j->p, k, a, lda, b, ldb);
    default: abort();
    }
}
