#!/bin/sh
# Builds, tests and measures the GPU back end in one short run, most important first.
#   bench/gpu.sh [RESULTS-FOLDER] [SIZES]
# CPU_PEER names the fastest CPU LAPACK here, as for tchol-bench --peer.
set -eu
cd "$(dirname "$0")/.."

results=${1:-build/gpu-results} sizes=${2:-4096,8192,16384,32768} threads=$(nproc)
mkdir -p "$results"
make -s -j"$threads" bench build/peer-cusolver.so test-cuda 2>&1 | tee "$results/tests.txt" | tail -n 5
grep -q 'Failures: 0, Errors: 0' "$results/tests.txt"

tchol=$PWD/build/libtchol.so cusolver=$PWD/build/peer-cusolver.so
cuda=$tchol,TCHOL_DEVICE=cuda

# measure NAME OPTION...
measure() {
    name=$1
    shift
    echo "== $name"
    build/tchol-bench --threads "$threads" --all-threads --rounds 2 --time 0.05 --csv "$results/$name.csv" "$@" | tee "$results/$name.txt"
}

measure pageable -n "$sizes" --library "tchol=$cuda" --peer "cuSOLVER=$cusolver"
measure pinned -n "$sizes" --pinned --library "tchol=$cuda" --peer "cuSOLVER=$cusolver"
measure cusolver -n "$sizes" --pinned --library "triangle=$cusolver,CUSOLVER_PEER=triangle" --peer "on-device=$cusolver,CUSOLVER_PEER=device"

# The paper's table. Its slowest columns would take minutes at the largest size.
smaller=${sizes%,*}
measure schedules -n "$smaller" --library "default=$cuda" --peer "plain=$cuda,TCHOL_SCHEDULE=plain" \
    --peer "Volkov=$cuda,TCHOL_SCHEDULE=volkov,TCHOL_DEVICE_BLOCK=512" --peer "paper=$cuda,TCHOL_SCHEDULE=paper" --peer "CPU=$tchol"
measure lapack -n "$smaller" --library "tchol=$cuda" --peer "${CPU_PEER:-LAPACK=libopenblas.so.0}"
measure auto -n 300,700,1500,2500,4000,6000 -p s,d,z --library "auto=$tchol,TCHOL_DEVICE=auto" --peer "cpu=$tchol"
measure forms -n 8192 -p s,d,c,z -f L,U --library "tchol=$cuda" --peer none

build/tchol-bench -n 8192 -t "$threads" --rounds 2 --time 0 --peer none \
    --library "$cuda,TCHOL_VERBOSE=1,TCHOL_TRACE=$results/trace.json" 2>&1 | grep '^tchol:' | tee "$results/verbose.txt"
echo "The results are in $results."
