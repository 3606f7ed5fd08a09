#!/bin/sh
# A program that is linked with the installed libtchol.a must find the installed libtchol_cuda: tests/cuda/static.sh BUILD
set -eu
unset MAKEFLAGS MAKELEVEL
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# From a copy of the objects, since the prefix is built into one of them. DESTDIR keeps ldconfig from running.
mkdir "$work/build"
cp -a "$build/obj" "$work/build"
make -s BUILD="$work/build" MPICC= install DESTDIR="$work/stage" PREFIX="$work/prefix" >/dev/null
mv "$work/stage$work/prefix" "$work/prefix"
cc docs/examples/factor.c -I"$work/prefix/include" "$work/prefix/lib/libtchol.a" -lpthread -ldl -lm -o "$work/factor"
if ! LD_LIBRARY_PATH=$build/stand-in TCHOL_DEVICE=cuda TCHOL_VERBOSE=1 "$work/factor" 2>&1 | grep -q 'info=0 device=cuda'; then
    echo "static test: libtchol.a did not find the installed libtchol_cuda" >&2
    exit 1
fi
echo "static test: passed"
