#!/usr/bin/env bash
# tchol as a guest in other programs: what works without it must work with it. Nothing here is timed.
#   run.sh BUILD MKL-LIB-FOLDER PYTHON [GROUP]...
# PYTHON has NumPy, SciPy and threadpoolctl. Where there is no MKL, give "" for its folder.
# shellcheck disable=SC2317 # the groups and checks are called by name
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..") build=$(realpath "$1") mkl=${2:+$(realpath "$2")} python=$(realpath -s "$3")
shift 3
tchol=$build/libtchol.so drop_in=$build/libtchol_lapack.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset "${!TCHOL_@}" "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}" "${!MKL_@}" OPENBLAS_NUM_THREADS GOTO_NUM_THREADS
make -s -j"$(nproc)" -f "$root/tests/guest/programs.mk" ROOT="$root" BUILD="$build" MKL="$mkl"

cores=$(nproc) passed=0 failed=0 skip=77
runtimes=(gomp libomp ${mkl:+iomp5})
[ -n "$mkl" ] || echo "skipped: every case with MKL or its OpenMP runtime"

# check NAME CHECK...   where a check is one of the functions below, with its arguments
check() {
    local name=$1 status=0
    shift
    "$@" >out 2>&1 || status=$?
    if [ $status -eq 0 ]; then
        passed=$((passed + 1))
    elif [ $status -eq $skip ]; then
        echo "skipped: $name: $(tail -n 1 out)"
    else
        failed=$((failed + 1))
        echo "FAILED: $name (status $status)"
        tail -n 3 out | sed 's/^/    /'
    fi
}

# Each takes [VARIABLE=VALUE]... PROGRAM STEP... last. Status 124 is a hang.
runs() { timeout -k 5 "${GUEST_TIMEOUT:-60}" env "$@"; }
preloaded() { runs LD_PRELOAD="$drop_in" "$@"; }
prints_nothing() { runs "$@" && [ ! -s out ]; }

# The last line that tchol printed matches a pattern.
reports() {
    local pattern=$1
    shift
    preloaded TCHOL_VERBOSE=1 "$@" && grep '^tchol: ' out | tail -n 1 | grep -qE "$pattern"
}
calls_tchol() { reports ' n=' "$@"; }
uses_one_thread() { on_two_cores reports ' threads=1 ' "$@"; }
uses_threads() { on_two_cores reports ' threads=([2-9]|[1-9][0-9]+) ' "$@"; }

on_two_cores() {
    [ "$cores" -ge 2 ] || { echo "it needs two cores" && return $skip; }
    "$@"
}

# needs_only LIBRARY [PATTERN]
needs_only() {
    readelf -d "$1" >dynamic && grep -q 'NEEDED.*libc\.so' dynamic &&
        ! grep NEEDED dynamic | grep -vE "\[(libc|libm|libpthread|libdl|ld-linux[^.]*${2:+|$2})\.so"
}

loading() {
    check "libtchol needs only the C library" needs_only "$tchol"
    check "the drop-in needs only that and libtchol" needs_only "$drop_in" libtchol
    local load=(./plain same_libraries use="$drop_in" same_libraries threads=1)
    check "loading starts and loads nothing" prints_nothing "${load[@]}"
    check "nor with the openblas set" prints_nothing TCHOL_KERNELS=openblas "${load[@]}"
    check "loading reads no setting" prints_nothing TCHOL_TILE=bad TCHOL_VERBOSE=1 OMP_NUM_THREADS=bad "${load[@]}"
    check "a call loads nothing" runs "${load[@]}" factor same_libraries
    for module in "$drop_in" ./plugin.so; do
        local cycle=(use="$module" factor close)
        check "dlclose of ${module##*/}" runs TCHOL_NUM_THREADS=2 ./plain "${cycle[@]}" "${cycle[@]}" idle fork=both "${cycle[@]}"
        check "dlclose of ${module##*/} beside OpenMP" runs ./gomp "${cycle[@]}" region fork "${cycle[@]}"
    done
}

workers() {
    local started=(TCHOL_NUM_THREADS=2 ./plain factor threads=2)
    check "workers block signals" preloaded "${started[@]}" only_main_takes_signals
    check "workers fall asleep" preloaded "${started[@]}" idle factor threads=2
    check "the process ends after its main thread" preloaded "${started[@]}" end_main_thread
}

other_blas() {
    for program in openblas-pthread openblas-openmp ${mkl:+mkl mkl-rt}; do
        check "a loop with $program" uses_threads "./$program" multiply factor multiply factor
    done
    [ -n "$mkl" ] || return 0
    check "a private MKL multiplies" preloaded ./plain use=./mkl.so multiply
    check "and after a call" calls_tchol ./plain factor use=./mkl.so multiply
}

openmp() {
    for runtime in "${runtimes[@]}"; do
        local two=(OMP_NUM_THREADS=2 "./$runtime")
        check "$runtime: its team is borrowed" uses_threads "${two[@]}" region threads=2 factor threads=2
        check "$runtime: even before its first region" uses_threads "${two[@]}" factor region threads=2
        check "$runtime: omp_set_num_threads is followed" uses_one_thread "${two[@]}" factor one=omp_set_num_threads factor region
        check "$runtime: threadprivate data survives" calls_tchol "${two[@]}" region factor marks_remain
        check "$runtime: also in a team larger than tchol's" calls_tchol OMP_NUM_THREADS=5 TCHOL_NUM_THREADS=2 "./$runtime" region factor marks_remain
        check "$runtime: calls inside a region" calls_tchol "${two[@]}" factor_in_region factor_in_single
        check "$runtime: a bound team is borrowed" uses_threads OMP_PROC_BIND=true "${two[@]}" region factor threads=2
    done
    # Each `threads` also waits for those that have ended to go.
    local gomp=(OMP_NUM_THREADS=2 ./gomp) twice=(factor threads=1 factor)
    check "gomp: with no team, the pool works" uses_threads "${gomp[@]}" "${twice[@]}" pool=1 factor threads=2
    check "gomp: a team that starts later keeps its data" uses_threads "${gomp[@]}" "${twice[@]}" region factor factor threads=3 marks_remain
    check "gomp: and is borrowed" uses_threads "${gomp[@]}" "${twice[@]}" region spawn threads=2 factor factor pool=0
    check "gomp: a team stays borrowed" uses_threads "${gomp[@]}" region factor factor factor factor factor pool=0 marks_remain
    check "gomp: a bound team is borrowed before it starts" uses_threads OMP_PROC_BIND=true "${gomp[@]}" factor factor pool=0
    local smaller=(region_of=2 threads=2 factor)
    check "gomp: a team of another size is left alone" calls_tchol OMP_NUM_THREADS=3 TCHOL_NUM_THREADS=2 ./gomp "${smaller[@]}" "${smaller[@]}" pool=1 threads=3
    # Its first region adds a thread only if the call had not started that team.
    check "a private runtime is not started" uses_threads OMP_NUM_THREADS=2 ./plain use=./gomp.so factor threads=2 region threads=3
    check "OMP_PROC_BIND pins nothing" on_two_cores calls_tchol OMP_PROC_BIND=true ./plain cores="$cores" factor cores="$cores"
}

forks() {
    check "factor, fork, factor" uses_threads ./plain factor fork=both factor
    check "forks during calls" calls_tchol TCHOL_NUM_THREADS=2 ./plain fork_during_calls
    check "factor, fork, a module's region" calls_tchol OMP_NUM_THREADS=2 ./plain factor fork use=./gomp.so region
    for runtime in "${runtimes[@]}"; do
        local two=(OMP_NUM_THREADS=2 "./$runtime")
        check "$runtime: factor, fork, region" calls_tchol "${two[@]}" factor fork=both region factor
        check "$runtime: region, fork, factor" calls_tchol "${two[@]}" region fork=both factor
        check "$runtime: threadprivate data survives a fork" calls_tchol "${two[@]}" region factor spawn marks_remain
        # A libgomp team that tchol started must end at a fork, or the child could not start one.
        [ "$runtime" = gomp ] || check "$runtime: also if the call came first" calls_tchol "${two[@]}" factor region spawn marks_remain
        check "$runtime: region, fork, load, factor" runs "${two[@]}" region fork use="$drop_in" factor
    done
}

resources() {
    check "a large workspace is not kept in the program's heap" calls_tchol TCHOL_TILE=200 ./plain same_heap factor same_heap
    for program in plain "${runtimes[@]}"; do
        local two=(OMP_NUM_THREADS=2 "./$program")
        for spare in 0 8; do check "$program: RLIMIT_AS with $spare MiB to spare" calls_tchol "${two[@]}" factor_within=$spare; done
        check "$program: RLIMIT_NPROC" calls_tchol "${two[@]}" forbid_threads factor
        check "$program: RLIMIT_NPROC in a child" calls_tchol "${two[@]}" factor fork forbid_threads factor
    done
}

counts() {
    check "no limit" uses_threads ./plain factor
    check "TCHOL_NUM_THREADS" uses_one_thread TCHOL_NUM_THREADS=1 ./plain factor
    check "TCHOL_NUM_THREADS overrides" uses_threads TCHOL_NUM_THREADS=2 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 ./openblas-pthread factor
    check "OMP_NUM_THREADS" uses_one_thread OMP_NUM_THREADS=1 ./plain factor
    check "OMP_NUM_THREADS, set after the start" uses_one_thread ./plain setenv=OMP_NUM_THREADS=1 factor
    check "pinning after the start" uses_one_thread ./plain pin factor
    check "pinning after a call" uses_one_thread ./plain factor pin factor
    check "OPENBLAS_NUM_THREADS" uses_one_thread OPENBLAS_NUM_THREADS=1 ./openblas-pthread factor
    for program in openblas-pthread openblas-openmp; do
        check "$program: openblas_set_num_threads" uses_one_thread "./$program" factor one=openblas_set_num_threads factor
    done
    for program in ${mkl:+mkl mkl-rt}; do
        check "$program: MKL_NUM_THREADS" uses_one_thread MKL_NUM_THREADS=1 "./$program" factor
        check "$program: mkl_set_num_threads" uses_one_thread "./$program" factor one=MKL_Set_Num_Threads factor
    done
    for package in numpy scipy; do
        local import="import numpy, threadpoolctl, $package.linalg" call="$package.linalg.cholesky(numpy.eye(600) + 1)"
        check "$package: no limit" uses_threads "$python" -c "$import; $call"
        check "$package: OPENBLAS_NUM_THREADS" uses_one_thread OPENBLAS_NUM_THREADS=1 "$python" -c "$import; $call"
        check "$package: OMP_NUM_THREADS, set by the script" uses_one_thread "$python" -c "import os; os.environ['OMP_NUM_THREADS'] = '1'; $import; $call"
        local limit="$import; $call; limit = threadpoolctl.threadpool_limits(1, 'blas'); $call"
        check "$package: threadpoolctl" uses_one_thread "$python" -c "$limit"
        check "$package: threadpoolctl, lifted" uses_threads "$python" -c "$limit; limit.restore_original_limits(); $call"
    done
}

integers() {
    for kind in call tail; do
        for widths in '32 64' '64 32'; do
            local a=${widths% *} b=${widths#* }
            check "$kind: $a bits alone" calls_tchol ./plain use="./$kind$a.so" integers="$a"
            # Beside the other width, a tail call that passes nothing of its own is known only by its integers.
            local first=(use="./$kind$a.so" "integers=$a,$kind") second=(use="./$kind$b.so" "integers=$b,$kind")
            check "$kind: $a bits, then $b beside it" calls_tchol ./plain "${first[@]}" "${second[@]}" "${first[@]}"
            check "$kind: both loaded, $a bits first" calls_tchol ./plain "${first[0]}" "${second[@]}" "${first[@]}"
            check "$kind: $a bits closed, then $b" calls_tchol ./plain "${first[@]}" close "${second[@]}"
            check "$kind: $b bits closed beside $a" calls_tchol ./plain "${first[@]}" "${second[@]}" close "${first[@]}"
        done
    done
}

kernels() {
    check "pocon in a static program" runs ./pocon-static
    check "pocon beside a 64-bit BLAS" runs ./pocon-64
    check "a whole OpenBLAS is used" reports 'kernels=openblas' TCHOL_KERNELS=openblas ./plain factor
    for folder in wide no-lapack; do
        check "a $folder OpenBLAS is not" reports 'kernels=(avx|neon|portable)' LD_LIBRARY_PATH="$work/$folder" TCHOL_KERNELS=openblas ./plain factor
    done
    [ "$(uname -m)" = x86_64 ] || return 0
    check "a Hygon CPU has AVX2" reports 'kernels=avx2' LD_PRELOAD= qemu-x86_64 -cpu Dhyana ./plain use="$drop_in" factor
}

[ $# -gt 0 ] || set -- loading workers other_blas openmp forks resources counts integers kernels
for group in "$@"; do "$group"; done
echo "guest: $passed passed, $failed failed"
[ $failed -eq 0 ]
