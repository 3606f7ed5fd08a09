/* Band, packed and RFP storage. Only the calls differ from those on whole matrices. */
#include "routines.h"

static double pbtrf_flops(sizes s) { return s.n * s.kd * s.kd; }
static double pbtrs_flops(sizes s) { return 4 * s.n * s.kd * s.k; }
static double pbsv_flops(sizes s) { return pbtrf_flops(s) + pbtrs_flops(s); }

static int run_pbtrf(const instance *t, char *ab) {
    typedef int ours(int, char, int64_t, int64_t, void *, int64_t);
    typedef void theirs(const char *, const int *, const int *, void *, const int *, int *, size_t);
    const int kd = (int)t->p.kd, ld = (int)band_ld(&t->p);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, kd, ab, ld);
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, &kd, ab, &ld, &info, 1);
    return info;
}

static int solve_band(const instance *t, char *ab, char *b) {
    typedef int ours(int, char, int64_t, int64_t, int64_t, void *, int64_t, void *, int64_t);
    typedef void theirs(const char *, const int *, const int *, const int *, void *, const int *, void *, const int *,
                        int *, size_t);
    const int kd = (int)t->p.kd, ld = (int)band_ld(&t->p);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, kd, t->k, ab, ld, b, ldb(t));
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, &kd, &t->k, ab, &ld, b, &t->ld, &info, 1);
    return info;
}

static int run_pbtrs(const instance *t, char *b) { return solve_band(t, fixed_factor(t), b); }
static int run_pbsv(const instance *t, char *ab) { return solve_band(t, ab, ab + triangle_bytes(t)); }

const routine pbtrf_routine = {"pbtrf", pbtrf_flops, prepare_potrf, run_pbtrf, potrf_error, BANDED};
const routine pbtrs_routine = {"pbtrs", pbtrs_flops, prepare_potrs, run_pbtrs, potrs_error, BANDED};
const routine pbsv_routine = {"pbsv", pbsv_flops, prepare_posv, run_pbsv, posv_error, BANDED};

static int run_packed(const instance *t, char *ap) {
    typedef int ours(int, char, int64_t, void *);
    typedef void theirs(const char *, const int *, void *, int *, size_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, ap);
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, ap, &info, 1);
    return info;
}

static int solve_packed(const instance *t, char *ap, char *b) {
    typedef int ours(int, char, int64_t, int64_t, void *, void *, int64_t);
    typedef void theirs(const char *, const int *, const int *, void *, void *, const int *, int *, size_t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, t->p.uplo, t->n, t->k, ap, b, ldb(t));
    int info = 0;
    ((theirs *)t->function)(&t->p.uplo, &t->n, &t->k, ap, b, &t->ld, &info, 1);
    return info;
}

static int run_pptrs(const instance *t, char *b) { return solve_packed(t, fixed_factor(t), b); }
static int run_ppsv(const instance *t, char *ap) { return solve_packed(t, ap, ap + triangle_bytes(t)); }

const routine pptrf_routine = {"pptrf", third_of_cube, prepare_potrf, run_packed, potrf_error, PACKED};
const routine pptrs_routine = {"pptrs", potrs_flops, prepare_potrs, run_pptrs, potrs_error, PACKED};
const routine ppsv_routine = {"ppsv", posv_flops, prepare_posv, run_ppsv, posv_error, PACKED};
const routine pptri_routine = {"pptri", potri_flops, prepare_potri, run_packed, potri_error, PACKED};

static int run_rfp(const instance *t, char *a) {
    typedef int ours(int, char, char, int64_t, void *);
    typedef void theirs(const char *, const char *, const int *, void *, int *, size_t, size_t);
    const char transr = trans_letter(t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, transr, t->p.uplo, t->n, a);
    int info = 0;
    ((theirs *)t->function)(&transr, &t->p.uplo, &t->n, a, &info, 1, 1);
    return info;
}

static int run_pftrs(const instance *t, char *b) {
    typedef int ours(int, char, char, int64_t, int64_t, void *, void *, int64_t);
    typedef void theirs(const char *, const char *, const int *, const int *, void *, void *, const int *, int *,
                        size_t, size_t);
    const char transr = trans_letter(t);
    if (t->is_tchol) return ((ours *)t->function)(t->layout, transr, t->p.uplo, t->n, t->k, fixed_factor(t), b, ldb(t));
    int info = 0;
    ((theirs *)t->function)(&transr, &t->p.uplo, &t->n, &t->k, fixed_factor(t), b, &t->ld, &info, 1, 1);
    return info;
}

const routine pftrf_routine = {"pftrf", third_of_cube, prepare_potrf, run_rfp, potrf_error, RFP};
const routine pftrs_routine = {"pftrs", potrs_flops, prepare_potrs, run_pftrs, potrs_error, RFP};
const routine pftri_routine = {"pftri", potri_flops, prepare_potri, run_rfp, potri_error, RFP};
