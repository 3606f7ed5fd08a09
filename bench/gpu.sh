#!/bin/sh
# Builds, checks and measures the GPU back end in one run, most important first. It needs CUDA, a C compiler and make.
#   bench/gpu.sh FOLDER              on a GPU, in under eight minutes
#   bench/gpu.sh --rehearse FOLDER   at small sizes on the tests' stand-in for CUDA, which needs OpenBLAS
# CPU_PEER names a LAPACK library to compare with, SANITIZER compute-sanitizer, and BUILD the build folder.
# The status is 1 if any step failed.
set -u

rehearsal=
if [ "${1:-}" = --rehearse ]; then
    rehearsal="REHEARSAL on a stand-in for CUDA: no figure here is a measurement."
    shift
fi
if [ $# -ne 1 ] || [ "${1#-}" != "$1" ]; then
    echo "usage: bench/gpu.sh [--rehearse] FOLDER" >&2
    exit 2
fi
mkdir -p -- "$1" && results=$(CDPATH='' cd -- "$1" && pwd) && cd "$(dirname "$0")/.." || exit 2

started=$(date +%s) deadline=460 cores=$(nproc) failures=0
if [ -n "$rehearsal" ]; then
    build=${BUILD:-build} arch='' goals=stand-in
    checked=1,150 sanitized=70 small=200,300 large=400 on_cpu=300 modelled=400 tabled=1100 crossing=100,600 formed=200
else
    build=${BUILD:-build/gpu-node} arch=CUDA_ARCH=${CUDA_ARCH:--arch=native} goals=''
    checked=1,97,1501 sanitized=200 small=4096,8192,16384 large=32768 on_cpu=2000,4096,8192 modelled=2000,4096
    tabled=4096,8192,16384 crossing=300,700,1500,2500,4000,6000 formed=8192
fi
bench=$build/tchol-gpu-bench

say() { echo "$*" && echo "$*" >>"$results/summary.txt"; }

# begin NAME: the steps that follow write to NAME.txt.
begin() {
    file=$results/$1.txt
    echo "${rehearsal:-tchol on $(uname -n), $(date -u +%F)}" >"$file"
}

# step TITLE SECONDS COMMAND...: no step outlasts its own limit or the run's, and none fails unseen.
step() {
    title=$1 limit=$2 left=$((started + deadline - $(date +%s)))
    shift 2
    [ "$limit" -le "$left" ] || limit=$left
    printf '\n== %s\n' "$title" >>"$file"
    status=124
    if [ "$limit" -gt 0 ]; then
        timeout -k 5 "$limit" "$@" >>"$file" 2>&1
        status=$?
    fi
    case $status in
    0) verdict=ok ;;
    124) verdict="FAILED: out of time" ;;
    129 | 1[3-9]?) verdict="FAILED: ended by signal $((status - 128))" ;;
    *) verdict="FAILED with status $status" ;;
    esac
    [ "$status" -eq 0 ] || { failures=$((failures + 1)) && echo "$verdict" >>"$file"; }
    say "[$(($(date +%s) - started)) s] $title: $verdict"
    return "$status"
}

finish() {
    [ ! -f "$results/cusolver.txt" ] || grep '; target ' "$results/cusolver.txt" | while read -r line; do say "$line"; done
    say "Steps that failed: $failures. The results are in $results. $rehearsal"
    exit $((failures > 0))
}

# Prints the path of a LAPACK, if there is one: that of NumPy's wheel, or else the system's.
find_lapack() {
    numpy=$(python3 -c 'import importlib.util as u; print(u.find_spec("numpy").submodule_search_locations[0])' 2>/dev/null)
    for library in "$numpy".libs/lib*openblas*.so*; do
        [ -f "$library" ] && echo "$library" && return
    done
    for name in libmkl_rt libopenblas liblapack; do
        PATH=$PATH:/sbin ldconfig -p 2>/dev/null | sed -n "s/^.$name\\.so\\.[0-9].* => //p" | grep -m 1 . && return
    done
}

# make_goals TITLE SECONDS GOAL...
make_goals() {
    title=$1 limit=$2
    shift 2
    step "$title" "$limit" env MAKEFLAGS= make -s -j"$cores" BUILD="$build" MPICC= ${arch:+"$arch"} "$@"
}

for name in summary build check sanitizer cusolver cpu schedules; do rm -f "$results/$name.txt"; done
rm -f "$results/trace.json"
begin summary
[ -z "$rehearsal" ] || echo "$rehearsal"
begin build
make_goals "build" 240 needs-cuda bench-gpu $goals || finish
[ -z "$rehearsal" ] || export LD_LIBRARY_PATH="$build/stand-in${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
step "find the GPU" 40 "$bench" name || finish
gpu=$(tail -n 1 "$file")
say "GPU: $gpu. CPU: $cores cores of$(sed -n 's/^model name[^:]*://p' /proc/cpuinfo | head -n 1)."
case $rehearsal:$gpu in
:stand-in*) step "a measurement needs a real GPU" 1 false || finish ;;
esac
[ -n "$rehearsal" ] || nvidia-smi >>"$file" 2>&1
export TCHOL_NUM_THREADS="$cores"

begin check
step "every precision, form and schedule" 70 "$bench" check "$checked"

begin sanitizer
sanitizer=${SANITIZER:-}
[ -n "$sanitizer$rehearsal" ] || sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer)
if [ -n "$sanitizer" ]; then
    step "memcheck" 45 "$sanitizer" --error-exitcode 1 --tool memcheck "$bench" check "$sanitized"
    for tool in racecheck synccheck; do # of tchol's one kernel, in each precision
        step "$tool" 15 "$sanitizer" --error-exitcode 1 --tool "$tool" --kernel-name kns=leaf_kernel \
            "$bench" time sdcz "$sanitized" pageable gpu
    done
else
    say "compute-sanitizer is missing, or has no GPU to watch."
    step "the sanitizer's cases, without it" 45 "$bench" check "$sanitized"
fi

file=$results/build.txt
make_goals "build the cuSOLVER peer and the model" 60 -k "$build/peer-cusolver.so" "$build/tchol-model"

begin cusolver
step "pageable, against cuSOLVER and the CPU" 45 "$bench" time d "$small" pageable cuda cusolver cpu
step "pinned, against cuSOLVER" 40 "$bench" time d "$small" pinned cuda cusolver cusolver-triangle cusolver-device
step "the largest, pageable" 70 "$bench" time d "$large" pageable cuda cusolver cpu
step "the largest, pinned" 50 "$bench" time d "$large" pinned cuda cusolver cusolver-device

begin cpu
lapack=${CPU_PEER:-$(find_lapack)}
say "LAPACK: ${lapack:-none was found}"
counts=
for threads in 1 2 4 8; do
    [ "$threads" -ge "$cores" ] || counts="$counts$threads "
done
for threads in $counts "$cores"; do
    step "the CPU alone, threads: $threads" 35 env TCHOL_NUM_THREADS="$threads" OMP_NUM_THREADS="$threads" \
        OPENBLAS_NUM_THREADS="$threads" MKL_NUM_THREADS="$threads" "$bench" time d "$on_cpu" pageable cpu ${lapack:+"$lapack"}
done
step "the model of those cores" 45 env -u TCHOL_NUM_THREADS "$build/tchol-model" --model -n "$modelled" \
    -t "$(echo "$counts$cores" | tr ' ' ,)"

begin schedules
step "the paper's schedules" 70 env TCHOL_DEVICE_BLOCK=512 "$bench" time d "$tabled" pageable \
    paper plain volkov strategy1 strategy2 phase3 gpu
step "auto against the CPU" 50 "$bench" time sdz "$crossing" pageable cpu auto cuda
step "each precision" 25 "$bench" time sdcz "$formed" pageable cuda
# A trace cannot say that it is no measurement, so a rehearsal's is not kept.
step "a trace" 15 env TCHOL_TRACE="$results/trace.json" "$bench" time d "$formed" pageable cuda
[ -z "$rehearsal" ] || rm -f "$results/trace.json"
finish
