#!/bin/sh
# Other people's programs, unchanged, with libtchol_lapack preloaded: LAPACK's own tests, SciPy's, and a
# program on a 64-bit LAPACK. The verbose lines prove that tchol did the work.
#   drop_in.sh BUILD [PYTHON]...   each Python has NumPy, SciPy and pytest
set -eu

library=$(realpath "$1/libtchol_lapack.so")
shift
system=/usr/lib/$(cc -dumpmachine)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    cat out
    echo "drop-in test: $1" >&2
    exit 1
}

# preloaded "ROUTINE..." COMMAND...
preloaded() {
    routines=$1
    shift
    LD_PRELOAD=$library TCHOL_VERBOSE=1 "$@" >out 2>verbose || { grep -v '^tchol: ' verbose; fail "$* failed"; }
    for routine in $routines; do grep -q "^tchol: $routine n=" verbose || fail "$* did not call tchol's $routine"; done
}

# LAPACK's programs exit with 0 whatever happens, so count what they say has passed.
# lapack_test PROGRAM "ROUTINE..." PASSES ERROR_EXITS
lapack_test() {
    preloaded "$2" "$system/lapack/$1" <input
    ! grep -qiE 'fail|\*\*\*' out || fail "$1 reports failures"
    [ "$(grep -c 'passed the threshold' out)" -eq "$3" ] || fail "$1 passed too few groups"
    [ "$(grep -c 'passed the tests of the error exits' out)" -eq "$4" ] || fail "$1 passed too few error exits"
    echo "$1: $(sed -n 's/.*( *\([0-9]*\) tests run.*/\1/p' out | awk '{ sum += $1 } END { print sum }') tests passed"
}

# named PRECISION ROUTINE...
named() {
    precision=$1
    shift
    for routine in "$@"; do printf '%s ' "$precision$routine"; done
}

# linear_input "ORDER..." PATH...
linear_input() {
    orders=$1
    shift
    printf '%s\n' tchol 1 1 "$(echo "$orders" | wc -w)" "$orders" 3 '1 2 15' 2 '1 20' '1 1' 3 '30 50 90' 30.0 T T T "$@"
}

# In single precision, the triangular and RFP tests fail over OpenBLAS 0.3.21 even without tchol.
on_reference() { export LD_LIBRARY_PATH="$system/blas:$system/lapack"; }

# The program's arrays end at 50.
rfp_tests() {
    for p in s d c z; do
        printf '%s\n' tchol 9 "$1" 3 '1 2 15' 9 '1 2 3 4 5 6 7 8 9' 30.0 T >input
        (on_reference && lapack_test xlintstrf$p "$(named $p pftrf pftrs pftri)" 4 1)
    done
}

# lapack_tests "ORDER..."; the programs' arrays end at 132.
lapack_tests() {
    count=$(echo "$1" | wc -w)
    for p in s d c z; do
        P=$(echo $p | tr sdcz SDCZ)
        linear_input "$1" "${P}PO 9" "${P}PS 9" "${P}PP 9" "${P}PB 8" >input
        lapack_test xlintst$p "$(named $p potrf potrs posv potri pstrf pocon pptrf pptrs ppsv pptri pbtrf pbtrs pbsv)" 7 7
        linear_input "$1" "${P}TR 18" >input
        (on_reference && lapack_test xlintst$p "$(named $p trtrs trtri)" 1 1)
    done
    printf '%s\n' tchol "$count" "$1" 4 '1 2 15 16' 30.0 T T 'DPO 9' >input
    lapack_test xlintstds dsposv 1 1
    sed -i s/DPO/ZPO/ input
    lapack_test xlintstzc zcposv 1 1
}

echo "LAPACK's tests, at their usual sizes:"
lapack_tests '0 1 2 3 5 10 50'
rfp_tests '0 1 2 3 5 6 10 11 50'
echo "larger, in tiles of 7:"
export TCHOL_TILE=7
lapack_tests '17 67 132'
rfp_tests '7 8 14 15 16 17 29 32 33' # with more near 50, the reference's own ctfsm fails
echo "on the openblas kernels, in tiles of 20:"
export TCHOL_KERNELS=openblas TCHOL_TILE=20
lapack_tests '1 9 70'
unset TCHOL_KERNELS TCHOL_TILE

# Debian's 64-bit LAPACK has the plain names. The high halves of these integers start as garbage.
cat >wide.c <<'END'
#include <stdint.h>
void dpstrf_(const char *, int64_t *, double *, int64_t *, int64_t *, int64_t *, double *, double *, int64_t *);
int main(void) {
    int64_t n = 2, piv[2] = {-1, -1}, rank = -1, info = -1;
    double a[4] = {1, 0, 0, 4}, tol = -1, work[4];
    dpstrf_("L", &n, a, &n, piv, &rank, &tol, work, &info);
    return !(info == 0 && rank == 2 && piv[0] == 2 && piv[1] == 1 && a[0] == 2);
}
END
cc wide.c -l:liblapack64.so.3 -o wide
preloaded dpstrf ./wide
echo "a program on a 64-bit LAPACK: passed"

# A row-major call that went through LAPACKE's own code would allocate, and transpose.
cat >rows.c <<'END'
#include <lapacke.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define TRANSPOSER(kind) void LAPACKE_d##kind##_trans(void) { puts("a transposed copy"), exit(1); }
TRANSPOSER(ge) TRANSPOSER(po) TRANSPOSER(pb) TRANSPOSER(pp) TRANSPOSER(pf) TRANSPOSER(tr)
static int failures;
static void expect(int line, double got, double wanted) {
    if (!(fabs(got - wanted) < 1e-14)) printf("line %d: %g, not %g\n", line, got, wanted), failures++;
}
#define EXPECT(got, wanted) expect(__LINE__, got, wanted)
int main(void) {
    const int rows = LAPACK_ROW_MAJOR;
    double a[] = {4, NAN, 2, 5}, band[] = {4, 5, 2, NAN}, packed[] = {4, 2, 5}, rfp[] = {5, 4, 2}, rcond;
    double b[4][2] = {{8, 12}, {8, 12}, {8, 12}, {8, 12}};
    EXPECT(LAPACKE_dpotrf(rows, 'L', 2, a, 2), 0);
    EXPECT(LAPACKE_dpotrs(rows, 'L', 2, 1, a, 2, b[0], 1), 0);
    EXPECT(LAPACKE_dpbsv(rows, 'L', 2, 1, 1, band, 2, b[1], 1), 0);
    EXPECT(LAPACKE_dppsv(rows, 'L', 2, 1, packed, b[2], 1), 0);
    EXPECT(LAPACKE_dpftrf(rows, 'N', 'L', 2, rfp), 0);
    EXPECT(LAPACKE_dpftrs(rows, 'N', 'L', 2, 1, rfp, b[3], 1), 0);
    for (int i = 0; i < 4; i++) EXPECT(b[i][0], 1), EXPECT(b[i][1], 2);
    EXPECT(LAPACKE_dpocon(rows, 'L', 2, a, 2, 7, &rcond), 0), EXPECT(rcond, 16.0 / 49);
    EXPECT(LAPACKE_dtrtrs(rows, 'L', 'N', 'N', 2, 1, a, 2, b[0], 1), 0), EXPECT(b[0][1], 0.75);
    EXPECT(LAPACKE_dtrtri(rows, 'L', 'N', 2, a, 2), 0), EXPECT(a[2], -0.25);

    EXPECT(LAPACKE_dpotrf(rows, 'L', 2, (double[]){1, 0, 2, 1}, 2), 2);
    EXPECT(LAPACKE_dpotrf(rows, 'U', 2, a, 2), -4); /* LAPACKE's own check finds the NaN */
    LAPACKE_set_nancheck(0);
    EXPECT(LAPACKE_dpotrf(rows, '/', 2, a, 2), -2);
    EXPECT(LAPACKE_dpotrf(rows, 'L', 2, a, 1), -5);
    EXPECT(LAPACKE_dpotrs(rows, 'L', 2, 2, a, 2, b[0], 1), -8);
    EXPECT(LAPACKE_dpbtrf(rows, 'L', 2, 0, band, 1), -6);
    EXPECT(LAPACKE_dtrtrs(rows, 'L', 'N', '/', 2, 1, a, 2, b[0], 1), -4);
    return failures;
}
END
cc rows.c -rdynamic -llapacke -lm -o rows
! ./rows >out || fail "LAPACKE's own transposed copies go unseen"
preloaded "$(named d potrf potrs pbsv ppsv pftrf pftrs pocon trtrs trtri)" ./rows
echo "a row-major program on LAPACKE: passed"

for python in "$@"; do
    preloaded dpotrf "$python" -c 'import numpy; assert numpy.linalg.cholesky([[4., 2], [2, 5]])[1].tolist() == [1, 2]'
    preloaded 'spotrf dpotrf cpotrf zpotrf dpotrs dpstrf dpbtrf dpbtrs dpbsv dpptrf dpftrf dtrtrs' "$python" -m pytest -q -s -p no:cacheprovider \
        --pyargs scipy.linalg.tests.test_decomp_cholesky scipy.linalg.tests.test_lapack scipy.linalg.tests.test_basic \
        -k 'holesky or pstrf or pos or potr or SolveHBanded or riangular or pptr or pftr or trtr or pocon'
    echo "SciPy $("$python" -c 'import scipy; print(scipy.__version__)'): $(tail -n 1 out)"
done
