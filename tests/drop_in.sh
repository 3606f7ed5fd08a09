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

# lapack_tests "ORDER..."; the programs' arrays end at 132.
lapack_tests() {
    count=$(echo "$1" | wc -w)
    for p in s d c z; do
        P=$(echo $p | tr sdcz SDCZ)
        printf '%s\n' tchol 1 1 "$count" "$1" 3 '1 2 15' 2 '1 20' '1 1' 3 '30 50 90' 30.0 T T T "${P}PO 9" "${P}PS 9" >input
        lapack_test xlintst$p "${p}potrf ${p}potrs ${p}posv ${p}potri ${p}pstrf" 3 3
    done
    printf '%s\n' tchol "$count" "$1" 4 '1 2 15 16' 30.0 T T 'DPO 9' >input
    lapack_test xlintstds dsposv 1 1
    sed -i s/DPO/ZPO/ input
    lapack_test xlintstzc zcposv 1 1
}

echo "LAPACK's tests, at their usual sizes:"
lapack_tests '0 1 2 3 5 10 50'
echo "larger, in tiles of 7:"
export TCHOL_TILE=7
lapack_tests '17 67 132'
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

for python in "$@"; do
    preloaded dpotrf "$python" -c 'import numpy; assert numpy.linalg.cholesky([[4., 2], [2, 5]])[1].tolist() == [1, 2]'
    preloaded 'spotrf dpotrf cpotrf zpotrf dpotrs dpstrf' "$python" -m pytest -q -s -p no:cacheprovider \
        --pyargs scipy.linalg.tests.test_decomp_cholesky scipy.linalg.tests.test_lapack scipy.linalg.tests.test_basic \
        -k 'holesky or pstrf or pos or potr'
    echo "SciPy $("$python" -c 'import scipy; print(scipy.__version__)'): $(tail -n 1 out)"
done
