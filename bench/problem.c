#include "problem.h"

#include "tchol.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const routine pstrf_routine, potri_routine, posv_routine, mixed_routine, whiten_routine, correlate_routine,
    pocon_routine, logdet_routine, copy_routine, jitter_routine, update_routine, downdate_routine, append_routine,
    delete_routine, insert_routine, potrf_batch_routine, potrs_batch_routine, ipotrf_routine, pbtrs_routine,
    pbsv_routine, pptrs_routine, ppsv_routine, pptri_routine, pftrs_routine, pftri_routine, trtri_routine, gram_routine,
    signed_routine, signed_solve_routine;
const routine *const routines[] = {&potrf_routine,
                                   &pstrf_routine,
                                   &potri_routine,
                                   &potrs_routine,
                                   &posv_routine,
                                   &mixed_routine,
                                   &whiten_routine,
                                   &correlate_routine,
                                   &pocon_routine,
                                   &logdet_routine,
                                   &copy_routine,
                                   &jitter_routine,
                                   &update_routine,
                                   &downdate_routine,
                                   &append_routine,
                                   &delete_routine,
                                   &insert_routine,
                                   &potrf_batch_routine,
                                   &potrs_batch_routine,
                                   &ipotrf_routine,
                                   &pbtrf_routine,
                                   &pbtrs_routine,
                                   &pbsv_routine,
                                   &pptrf_routine,
                                   &pptrs_routine,
                                   &ppsv_routine,
                                   &pptri_routine,
                                   &pftrf_routine,
                                   &pftrs_routine,
                                   &pftri_routine,
                                   &trtrs_routine,
                                   &trtri_routine,
                                   &gram_routine,
                                   &partial_routine,
                                   &signed_routine,
                                   &signed_solve_routine,
                                   NULL};

double problem_flops(const problem *p) {
    const sizes s = {(double)p->n, (double)p->k, (double)min(p->kd, p->n)};
    return routines[p->routine]->flops(s) * (is_complex(p->precision) ? 4 : 1);
}

int require_memory(int info) {
    if (info == TCHOL_ERR_MEMORY) fail_for_memory("for tchol's workspace");
    return info;
}

void *find_function(const instance *t, const char *name) {
    static const char *const peer_affixes[][2] = {
        {"", "_"}, {"scipy_", "_"}, {"blasfeo_lapack_", ""}, {"blasfeo_blas_", ""}};
    static const char letters[] = {[WHOLE] = 'o', [BATCH] = 'o', [BANDED] = 'b', [PACKED] = 'p', [RFP] = 'f'};
    char stem[32], symbol[64];
    snprintf(stem, sizeof stem, "%c%s", t->p.precision, name);
    if (strncmp(name, "po", 2) == 0) stem[2] = letters[storage_of(&t->p)];
    snprintf(symbol, sizeof symbol, "%s_%s", t->is_tchol ? "tchol" : "LAPACKE", stem);
    if (t->is_tchol || t->is_lapacke) return dlsym(t->library, symbol);
    void *function = NULL;
    for (int i = 0; i < COUNT(peer_affixes) && !function; i++) {
        snprintf(symbol, sizeof symbol, "%s%s%s", peer_affixes[i][0], stem, peer_affixes[i][1]);
        function = dlsym(t->library, symbol);
    }
    return function;
}

void allocate_operands(instance *t, int64_t bytes) {
    t->bytes = round_up(bytes, 16); /* copies follow one another at malloc's alignment */
    t->pristine = memset(resize(NULL, t->bytes), 0, (size_t)t->bytes);
}

int64_t triangle_scalars(const problem *p) {
    switch (storage_of(p)) {
    case BANDED: return band_ld(p) * (p->row_major ? p->kd + 1 : p->n);
    case PACKED:
    case RFP: return p->n * (p->n + 1) / 2;
    default: return p->n * p->ld;
    }
}

int64_t triangle_bytes(const instance *t) { return triangle_scalars(&t->p) * scalar_bytes(t->p.precision); }

dense triangle_at(const instance *t, char *address) {
    const problem *p = &t->p;
    dense a = {address,        p->precision,  p->n,  p->n,         p->ld, p->row_major == (p->uplo == 'L'),
               p->uplo == 'U', storage_of(p), p->kd, p->transposed};
    if (a.storage == BANDED) a.ld = band_ld(p);
    if (a.storage == PACKED || a.storage == RFP) a.ld = p->n;
    return a;
}

dense columns_at(const instance *t, char *address) {
    const problem *p = &t->p;
    return (dense){address, p->precision, p->n, p->k, p->row_major ? p->k : p->ld, .transposed = p->row_major};
}

int64_t columns_bytes(const instance *t) { return t->p.ld * t->p.k * scalar_bytes(t->p.precision); }

void fill_columns(const dense *b) {
    uint64_t state = 3;
    for (int64_t j = 0; j < b->cols; j++)
        for (int64_t i = 0; i < b->rows; i++) {
            const double re = uniform(&state);
            set(b, i, j, re + I * uniform(&state));
        }
}

void fill_right_side(const instance *t, char *address) {
    const dense b = columns_at(t, address);
    if (t->p.source != IDENTITY) fill_columns(&b);
    for (int64_t j = 0; t->p.source == IDENTITY && j < b.cols; j++) set(&b, j % b.rows, j, 1);
}

bool prepare_factor(instance *t) {
    static const routine *const for_storage[] = {[WHOLE] = &potrf_routine,
                                                 [BATCH] = &potrf_routine,
                                                 [BANDED] = &pbtrf_routine,
                                                 [PACKED] = &pptrf_routine,
                                                 [RFP] = &pftrf_routine};
    const routine *potrf = for_storage[storage_of(&t->p)];
    instance factoring = *t;
    const size_t bytes = (size_t)triangle_bytes(t);
    const bool found = potrf->prepare(&factoring);
    t->fixed = resize(factoring.pristine, 2 * (int64_t)bytes);
    return found && require_memory(potrf->run(&factoring, memcpy(fixed_factor(t), t->fixed, bytes))) == 0;
}

/* Its eigenvalues lie between 0.3 and 4 times sqrt(n), so a wrong update shows in the residual. */
static void fill_random(const dense *a, uint64_t state) {
    const int64_t in_a_row = a->storage == BANDED ? min(a->rows, 2 * a->kd + 1) : a->rows;
    for (int64_t j = 0; j < a->rows; j++) {
        set(a, j, j, 2 * sqrt((double)in_a_row) + 1 + uniform(&state));
        for (int64_t i = j + 1; i < column_end(a, j); i++) {
            const double re = uniform(&state);
            set(a, i, j, re + I * uniform(&state));
        }
    }
}

/* A Gaussian process at random points of a cube: the Matern 3/2 kernel, plus noise. */
static void fill_covariance(const dense *a, uint64_t state, int dimensions, double reach) {
    double *points = resize(NULL, a->rows * dimensions * (int64_t)sizeof *points);
    for (int64_t i = 0; i < a->rows; i++) {
        double *x = points + i * dimensions;
        for (int d = 0; d < dimensions; d++) x[d] = uniform(&state);
        for (int64_t j = 0; j <= i; j++) {
            double squares = 0;
            for (int d = 0; d < dimensions; d++) squares += pow(x[d] - points[j * dimensions + d], 2);
            const double r = sqrt(squares) / reach;
            set(a, i, j, (1 + r) * exp(-r) + (i == j ? 0.01 : 0));
        }
    }
    free(points);
}

void fill_matrix(const instance *t, const dense *a, uint64_t seed) {
    if (t->p.source == RANDOM || t->p.source == BAND || t->p.source == IDENTITY) fill_random(a, seed);
    for (int64_t j = 0; (t->p.source == BAND || t->p.source == DECAY) && j < a->rows; j++)
        for (int64_t i = t->p.source == BAND ? j + 101 : j; i < column_end(a, j); i++)
            set(a, i, j, t->p.source == BAND ? 0 : ldexp(1, (int)(j - i)));
    if (t->p.source == COVARIANCE) fill_covariance(a, seed, 2, 0.25);
    if (t->p.source == SMOOTH) fill_covariance(a, seed, 8, 2);
    for (int64_t i = 0; t->p.source == FROM_FILE && i < t->file->count; i++) {
        const market_entry *e = &t->file->entries[i];
        set(a, e->row, e->col, e->re + I * e->im);
    }
}

double relative_gap(wide *x, wide *y, int64_t n, long double scale) {
    for (int64_t i = 0; i < n; i++) x[i] -= y[i];
    const long double gap = length(x, n);
    free(x);
    free(y);
    return gap == 0 ? 0 : (double)(gap / scale);
}

double factor_error(const dense *a, const dense *l) {
    wide *x = probe(a->rows), *y = probe(a->rows);
    apply(a, HERMITIAN, x);
    apply(l, LOWER_ADJOINT, y);
    apply(l, LOWER, y);
    return relative_gap(x, y, a->rows, norm(a, HERMITIAN));
}

const void *constant(const instance *t, int sign) {
    static const float singles[2][2] = {{1}, {-1}};
    static const double doubles[2][2] = {{1}, {-1}};
    return is_single(t->p.precision) ? (const void *)singles[sign < 0] : doubles[sign < 0];
}

double solution_error(const instance *t, char *matrix, shape as, char *solution, char *right_side) {
    const dense m = triangle_at(t, matrix), x = columns_at(t, solution), b = columns_at(t, right_side);
    wide *xp = probe(max(t->n, t->k)), *bp = probe(max(t->n, t->k));
    apply(&x, FULL, xp);
    apply(&b, FULL, bp);
    apply(&m, as, xp);
    return relative_gap(xp, bp, t->n, norm(&m, as) / sqrtl(t->n) * norm(&x, FULL));
}
