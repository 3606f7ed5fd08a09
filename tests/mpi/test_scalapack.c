/* What ScaLAPACK's own programs do not try: offsets, subgrids, bad pivots and bad arguments. */
#include "watch.h"

#include <dlfcn.h>
#include <math.h>

void Cblacs_get(int, int, int *), Cblacs_gridmap(int *, int *, int, int, int), Cblacs_gridexit(int);
void Cblacs_gridinfo(int, int *, int *, int *, int *);
void pdelset_(double *, const int *, const int *, const int *, const double *);
void pdelget_(const char *, const char *, double *, const double *, const int *, const int *, const int *, size_t,
              size_t);
void pdpotrf_(const char *, const int *, double *, const int *, const int *, const int *, int *);

enum { SIDE = 40, NB = 3, N = 22, IA = 2 * NB + 1, JA = 5 * NB + 1 };

static int complaint;
static const char *routine = "PDPOTRF";

void pxerbla_(const int *context, const char *name, const int *number, size_t length) {
    (void)context;
    complaint = length == strlen(routine) && memcmp(name, routine, length) == 0 ? *number : -1;
}

/* The last ranks, in reverse, leaving out rank 0 if there are others. */
static int make_grid(int *rows, int *cols) {
    const int members = rank_count > 2 ? rank_count - 1 : rank_count;
    int context, map[64];
    *rows = members > 3 ? 2 : 1, *cols = members / *rows;
    for (int i = 0; i < *rows * *cols; i++) map[i] = rank_count - 1 - i;
    Cblacs_get(-1, 0, &context);
    Cblacs_gridmap(&context, map, *rows, *rows, *cols);
    return context;
}

static int call(const char *uplo, int n, double *a, int ia, int ja, const int *descriptor) {
    int info = 99;
    complaint = 0;
    pdpotrf_(uplo, &n, a, &ia, &ja, descriptor, &info);
    return complaint == (info < 0 ? -info : 0) ? info : 99;
}

static bool factors_min_matrix(const char *uplo, int bad_pivot, bool memory, double *a, const int *descriptor) {
    for (int cell = 0; cell < SIDE * SIDE; cell++) a[cell] = -7;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (*uplo == 'L' ? i >= j : i <= j)
                pdelset_(a, &(int){IA + i}, &(int){JA + j}, descriptor,
                         &(double){(double)min(i, j) + (i != j || i + 1 != bad_pivot)});
    tchol_release();
    allocations_fail = !memory && my_rank == rank_count - 1;
    bool right = call(uplo, N, a, IA, JA, descriptor) == bad_pivot;
    allocations_fail = false;
    double changed = 0, corner;
    for (int cell = 0; cell < SIDE * SIDE; cell++) changed += a[cell] != -7 && a[cell] != 1;
    pdelget_("A", " ", &corner, a, &(int){IA + N - 1}, &(int){JA + N - 1}, descriptor, 1, 1);
    return right && (bad_pivot || (changed == 0 && corner == 1));
}

typedef void solver(const char *, const int *, const int *, double *, const int *, const int *, const int *, double *,
                    const int *, const int *, const int *, int *);
solver pdposv_, pdpotrs_;

/* Column j of B is column j of min(i, j), so X is the first columns of I. */
static bool solves_min_matrix(const char *uplo, bool memory, double *a, const int *descriptor) {
    enum { K = 5, JB = 2 };
    static double b[SIDE * SIDE];
    int info = 99;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            pdelset_(a, &(int){IA + i}, &(int){JA + j}, descriptor, &(double){(double)min(i, j) + 1});
            pdelset_(b, &(int){IA + i}, &(int){JB + j}, descriptor, &(double){(double)min(i, j) + 1});
        }
    tchol_release();
    allocations_fail = !memory;
    pdposv_(uplo, &(int){N}, &(int){K}, a, &(int){IA}, &(int){JA}, descriptor, b, &(int){IA}, &(int){JB}, descriptor,
            &info);
    allocations_fail = false;
    double error = 0, x;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= K; j++) {
            pdelget_("A", " ", &x, b, &(int){IA + i}, &(int){JB + j}, descriptor, 1, 1);
            error += fabs(x - (j < K ? i == j : (double)min(i, j) + 1));
        }
    return info == 0 && error == 0;
}

/* Each bad argument gets the code that ScaLAPACK's own routine gives it. */
static int count_other_codes(const char *name, solver *ours, solver *theirs, double *a, const int *descriptor) {
    int wrong = 0;
    routine = name;
    for (int fault = 0; fault < 9; fault++) {
        int desca[9], descb[9], codes[2];
        memcpy(desca, descriptor, sizeof desca), memcpy(descb, descriptor, sizeof descb);
        const int n = fault == 1 ? -1 : N, k = fault == 2 ? -1 : 2, ia = 1 + (fault == 3), ja = 1 + (fault == 4),
                  ib = 1 + (fault == 5);
        desca[5] += fault == 6, descb[4] += fault == 7, desca[8] -= fault == 8 ? SIDE : 0;
        for (int side = 0; side < 2; side++) {
            complaint = 0;
            (side ? ours : theirs)(fault ? "L" : "?", &n, &k, a, &ia, &ja, desca, a, &ib, &(int){1}, descb,
                                   &codes[side]);
        }
        if (fault == 2) codes[0] = -3; /* its pdposv finds that only after it has factored */
        wrong += codes[1] >= 0 || codes[0] != codes[1] || complaint != -codes[1];
    }
    routine = "PDPOTRF";
    return wrong;
}

START_TEST(keeps_scalapacks_contract) {
    int rows, cols, p, q, context = make_grid(&rows, &cols),
                          descriptor[] = {1, context, SIDE, SIDE, NB, NB, rows - 1, cols - 1, SIDE};
    static double a[SIDE * SIDE];
    int wrong = 0;
    Cblacs_gridinfo(context, &rows, &cols, &p, &q);
    tchol_set_tile(8);
    if (rows < 0) {
        wrong += call("L", N, a, 1, 1, descriptor) != -602;
    } else {
        wrong += !factors_min_matrix("L", 0, true, a, descriptor) + !factors_min_matrix("U", 0, true, a, descriptor);
        wrong += !factors_min_matrix("U", 13, true, a, descriptor) + !factors_min_matrix("L", 0, false, a, descriptor);
        wrong += (call("?", N, a, 1, 1, descriptor) != -1) + (call("L", -1, a, 1, 1, descriptor) != -2) +
                 (call("L", 0, a, 1, 1, descriptor) != 0);
        wrong += (call("L", N, a, 2, 1, descriptor) != -4) + (call("L", N, a, 1, 2, descriptor) != -5);
        wrong += !solves_min_matrix("L", true, a, descriptor) + !solves_min_matrix("U", true, a, descriptor);
        wrong += !solves_min_matrix("U", false, a, descriptor);
        wrong += count_other_codes("PDPOTRS", pdpotrs_, dlsym(RTLD_NEXT, "pdpotrs_"), a, descriptor);
        wrong += count_other_codes("PDPOSV", pdposv_, dlsym(RTLD_NEXT, "pdposv_"), a, descriptor);
        descriptor[8] = my_rank == rank_count - 1 ? 1 : SIDE;
        wrong += call("L", N, a, 1, 1, descriptor) != -609;
        descriptor[8] = SIDE, descriptor[5] = NB + 1;
        wrong += call("L", N, a, 1, 1, descriptor) != -606;
        Cblacs_gridexit(context);
    }
    assert_everywhere(wrong == 0);
    watched.pending = 0; /* BLACS completes its own requests in other ways */
}
END_TEST

REGISTER { add_test("scalapack", keeps_scalapacks_contract, "", false); }
