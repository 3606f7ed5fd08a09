#!/bin/sh
# Gets tchol as a user does, from a git clone with make and from the tarball with CMake, and builds programs against
# it from outside the tree. The kernels do not matter here, so the builds are quick ones.
set -eu
unset MAKEFLAGS MAKELEVEL

project=$PWD jobs=-j$(nproc)
examples=$project/docs/examples
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "install test: $*" >&2 && exit 1; }
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && fail "$* failed"; }; }
assert_factors() { "$1" | grep -qx '  -8   5   3' || fail "$1 gave a wrong answer"; }
assert_solves() { [ "$("$1")" = 'x = 1.0 2.0 3.0' ] || fail "$1 gave a wrong answer"; }

assert_reaches_tchol() {
    quietly env TCHOL_VERBOSE=1 "$1"
    grep -q '^tchol: dpotrf n=' "$work/log" || fail "$1 did not call tchol"
}

# Of the precisions' names, public and internal, it has those of double alone.
assert_only_double() {
    precisions=$(nm "$1" | sed -nE 's/.* tchol_(internal_|private_)?([sdcz])(_|potr).*/\2/p' | sort -u | tr -d '\n')
    [ "$precisions" = d ] || fail "$1 has the precisions '$precisions'"
}

# shellcheck disable=SC2046 # the flags are several words
use_pkg_config() {
    export PKG_CONFIG_PATH="$1/pkgconfig"
    rpath=-Wl,-rpath,$1
    cc "$examples/factor.c" $(pkg-config --cflags --libs tchol) "$rpath" -o shared
    quietly cc "$examples/factor.c" -static $(pkg-config --static --cflags --libs tchol) -o static
    cc "$project/tests/install/direct.c" $(pkg-config --libs tchol-lapack) "$rpath" -o direct
    quietly cc "$project/tests/install/direct.c" -static $(pkg-config --static --libs tchol-lapack) -o direct-static
    gfortran "$(pkg-config --variable=fortran_source tchol)" "$examples/solve.f90" $(pkg-config --libs tchol) "$rpath" -o fortran
    readelf -d shared | grep -q 'libtchol\.so\.0\]' || fail "a program does not ask for the soname"
    assert_only_double static
    run_programs .
}

run_programs() {
    assert_factors "$1/shared"
    assert_factors "$1/static"
    assert_solves "$1/fortran"
    assert_reaches_tchol "$1/direct"
    assert_reaches_tchol "$1/direct-static"
}

# use_cmake FOLDER OPTION...
use_cmake() {
    folder=$1
    shift
    quietly cmake -S "$project/tests/install" -B "$folder" "$@"
    quietly cmake --build "$folder" "$jobs"
    run_programs "$folder"
    assert_reaches_tchol "$folder/indirect"
    [ -z "$mpi" ] || [ -x "$folder/ranks" ] || fail "$folder has no target for ScaLAPACK"
}

# finds ARGUMENT...   of find_package, in a project like one for release 0.1.0
finds() {
    mkdir -p request
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(user C)' "find_package(tchol $* REQUIRED)" \
        "add_executable(factor \"$examples/factor.c\")" 'target_link_libraries(factor tchol::tchol)' >request/CMakeLists.txt
    cmake -S request -B request/build -Utchol_DIR -DCMAKE_PREFIX_PATH="$work/moved" >log 2>&1
}

git clone -q "$project" clone
set -- CFLAGS=-O0 KERNELS=portable NVCC= PREFIX="$work/first"
quietly make -C clone "$jobs" install "$@"
(cd clone && sh "$project/tests/install/rebuild.sh" "$@")
mv first moved
mpi=
[ ! -e moved/lib/libtchol_scalapack.so ] || mpi=ON
[ -n "$mpi" ] || echo "install test: skipped MPI, since there is no ScaLAPACK"
use_pkg_config "$work/moved/lib"
use_cmake installed -DCMAKE_PREFIX_PATH="$work/moved" -DMORE="${mpi:+scalapack}"

version=$(pkg-config --modversion tchol)
for request in "$version EXACT" "0.1...$version" '0.1...<99' 'OPTIONAL_COMPONENTS none' 0.1; do
    finds "$request" || fail "find_package refuses '$request'"
done
quietly cmake --build request/build
assert_factors request/build/factor
for request in 0.99 1 '0.1 EXACT' "0.1...<$version" 0.0...0.1 0.99...99 'COMPONENTS none' 'COMPONENTS fortran'; do
    if finds "$request"; then fail "find_package accepts '$request'"; fi
done
rm -f moved/lib/libtchol_mpi.so
if finds COMPONENTS mpi; then fail "find_package accepts a component that was not installed"; fi

quietly make -C clone uninstall PREFIX="$work/moved"
[ -z "$(find moved ! -type d)" ] || fail "uninstall left $(find moved ! -type d)"

quietly make -C clone dist
set -- -DTCHOL_C_FLAGS=-O0 -DTCHOL_KERNELS=portable -DTCHOL_SCALAPACK="${mpi:-OFF}" -DCMAKE_INSTALL_LIBDIR=lib/deeper
use_cmake 'with blank' -DTARBALL="$work/clone/tchol-$version.tar.gz" "$@"
rm 'with blank/CMakeCache.txt' # the objects stay
use_cmake 'with blank' -G Ninja -DFOLDER="$work/with blank/_deps/tchol-src" "$@"
quietly env DESTDIR="$work/stage" cmake --install 'with blank' --prefix second
[ ! -e second ] || fail "DESTDIR was ignored"
use_pkg_config "$work/stage$work/second/lib/deeper"
echo "install test: passed"
