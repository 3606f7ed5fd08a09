#!/bin/sh
# Measures the figures of docs/performance.md, in a few minutes.   bench/figures.sh PEERS-FOLDER [PART]...
# The folder has openblas/, mkl/ and blasfeo/, as that page says. It needs libeigen3-dev, libqrupdate-dev
# and libopenblas0-openmp too.
set -eu
peers=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
make -s bench build/peer-eigen.so >/dev/null

tchol=$PWD/build/libtchol.so mkl=$peers/mkl/lib/libmkl_rt.so blasfeo=$peers/blasfeo/lib/libblasfeo.so
run() { build/tchol-bench --time 0.015 "$@" 2>/dev/null | sed -n '/^routine/,$p'; }
beside_all() {
    run --peer OpenBLAS-0.3.21=libopenblas.so.0 --peer "OpenBLAS-0.3.34=$peers/openblas/lib/libopenblas.so" \
        --peer "MKL=$mkl" --peer "BLASFEO=$blasfeo" "$@"
}

potrf() {
    beside_all -t 1,2 -n 8,9,13,16,23,32,48,64,100,128,181,256,300,512,750,1000,2000,4000 --csv docs/results/potrf.csv
    beside_all -f U -n 8,13,16,32,64,128,256,300,512,1000,2000
    beside_all -p s,c,z -n 64,300,1000,2000
}

sets() {
    run --library "avx2=$tchol,TCHOL_KERNELS=avx2" --peer "BLASFEO=$blasfeo" \
        --peer Haswell=libopenblas.so.0,OPENBLAS_CORETYPE=Haswell -n 16,64,128,256,512,1000,2000
    run --library "openblas=$tchol,TCHOL_KERNELS=openblas" --peer libopenblas.so.0 -t 1,2 -n 1000,2000,4000
}

cheap() {
    for matrix in "" --pattern=smooth --demo; do
        run --peer "classic=$tchol,TCHOL_MATH=classic" -p d,c,z -n 256,1000,2000 ${matrix:+"$matrix"}
    done
}

solvers() {
    for columns in 1 2 5 12; do beside_all -r potrs,correlate -k $columns -n 16,64,256,1000,2000; done
    beside_all -r potri,pstrf -n 16,64,256,1000
    beside_all -r potrs -k n -n 16,64,256,1000
    beside_all -r mixed -t 2 -n 1000,4000
    run --library "names=$PWD/build/libtchol_lapack.so" --peer "C=$tchol" -r potrf,potrs -n 4
}

storage() {
    set -- --peer "OpenBLAS-0.3.34=$peers/openblas/lib/libopenblas.so" --peer "MKL=$mkl" -f L,U --rounds 2
    run "$@" -r pbtrf,pbtrs -n 20000 --kd 1,2,4,8,16,32,64,128,256
    run "$@" -r pbtrf -n 20000 --kd 1000 --rounds 1
    run "$@" -r pptrf,pptri,pftrf,trtri -n 16,64,256,1000
    run "$@" --peer "BLASFEO=$blasfeo" -r trtrs,potrf_gram -k n -n 16,64,256,1000
    run --peer none -r potrf,potrf_partial,potrf_signed -n 1000
    for pattern in "" --pattern=identity; do run --peer none -r potrs -k n -n 2000 ${pattern:+"$pattern"}; done
}

changes() {
    for rank in 1 32; do
        run --peer "Eigen=$PWD/build/peer-eigen.so" --peer qrupdate=libqrupdate.so.1 -r update,downdate -f L,U -k $rank -n 16,64,256,1000
    done
    run --peer none -r append,whiten,potrf_copy,potrf -n 2000
    run --peer "compact=$mkl,MKL_COMPACT=1" --peer "MKL=$mkl" --peer "BLASFEO=$blasfeo" -r potrf_batch -k 1000 -n 3,4,6,8,12,16,32
}

sweep() {
    beside_all --sweep 400 -n 1500 --rounds 2 --time 0.004 | sed -n '/with a peer/,$p'
    beside_all --sweep 40 -n 8000 --seed 2 --rounds 1 --time 0.004 | sed -n '/with a peer/,$p'
}

# PYTHON has NumPy, SciPy and scikit-learn from PyPI's wheels. The other jobs need r-base-core, octave and
# libsuitesparse-dev.
time_jobs() { "${PYTHON:-build/python-tools/bin/python}" bench/jobs.py "$@"; }

loops() {
    system=/usr/lib/$(cc -dumpmachine)
    build/tchol-bench --loop --peer "OpenBLAS-pthread=$system/openblas-pthread/libopenblas.so.0" \
        --peer "OpenBLAS-OpenMP=$system/openblas-openmp/libopenblas.so.0" --peer "MKL=$mkl"
    time_jobs gram
}

[ $# -gt 0 ] || set -- potrf sets cheap solvers storage changes sweep loops jobs
for part in "$@"; do
    echo "== $part"
    if [ "$part" = jobs ]; then time_jobs; else "$part"; fi # the shell has a command of that name
done
