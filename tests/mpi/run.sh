#!/bin/sh
# The MPI tests, on this machine alone.   run.sh BUILD openmpi|mpich
set -eu

build=$(realpath "$1") flavour=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# launch RANKS COMMAND...: over shared memory and loopback only, with more ranks than cores allowed.
launch() {
    ranks=$1
    shift
    if [ "$flavour" = openmpi ]; then
        set -- --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader \
            --mca oob_tcp_if_include lo -n "$ranks" "$@"
    else
        set -- -launcher fork -hosts 127.0.0.1 -iface lo -genv UCX_TLS self,sm -n "$ranks" "$@"
    fi
    OPENBLAS_NUM_THREADS=1 timeout 600 "$(command -v "mpirun.$flavour" || echo mpirun)" "$@" >out 2>&1 </dev/null || fail "$*"
}

fail() {
    cat out
    echo "MPI test: failed: $1" >&2
    exit 1
}

for ranks in 1 2 3 4 5 6; do
    # MPICH's waits never yield the core, so past two ranks it runs one precision.
    only=$([ "$flavour" = openmpi ] || [ $ranks -le 2 ] || echo CK_RUN_SUITE=zranks)
    launch $ranks env CK_EXCLUDE_TAGS=traffic ${only:+"$only"} "$build/tchol-test-mpi"
    echo "$flavour, $ranks ranks: $(grep -m 1 Checks: out)"
done

launch 1 env TCHOL_TEST_SINGLE=1 CK_INCLUDE_TAGS=cores "$build/tchol-test-mpi"
launch 1 env OMP_PLACES=cores CK_INCLUDE_TAGS=cores "$build/tchol-test-mpi"

if [ "$flavour" = openmpi ]; then
    for ranks in 4 9 16; do
        launch $ranks env CK_INCLUDE_TAGS=traffic "$build/tchol-test-mpi"
        grep formula out
    done
fi

launch 4 "$build/examples/mpi/solve"
grep -q 'on a 2 x 2 grid, the largest error is below 1e-10' out || fail "the example"

# ScaLAPACK's own programs exit with 0 whatever happens, so read their counts.
programs=/usr/lib/$(cc -dumpmachine)/scalapack/$flavour-tests
if [ "$flavour" = openmpi ]; then grids='4\n1 1 2 2\n1 3 1 2' ranks=4; else grids='3\n1 1 2\n1 2 1' ranks=2; fi
for p in s d c z; do
    for uplo in L U; do
        printf "'tchol'\n'MPI'\n'LLT.out'\n6\n'%s'\n3\n1 17 131\n3\n2 5 32\n1\n3\n1\n2\n%b\n3.0\nF\n" $uplo "$grids" >LLT.dat
        launch "$ranks" env LD_PRELOAD="$build/libtchol_scalapack.so" TCHOL_VERBOSE=1 TCHOL_TILE=40 "$programs/x${p}llt"
        grep -q "^tchol: mpi_${p}potrf n=131" out || fail "x${p}llt did not call tchol"
        grep -q "^tchol: mpi_${p}potrs n=131" out || fail "x${p}llt did not solve with tchol"
        grep -Eq '^ +(27|36) tests completed and passed' out || fail "x${p}llt, $uplo"
        echo "x${p}llt, $uplo: $(grep 'tests completed and passed' out)"
    done
done
