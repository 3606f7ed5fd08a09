#!/bin/sh
# Installs from the tarball and from a git clone, and builds a program against each from outside
# the tree: with pkg-config and with CMake, shared and static.
set -eu
unset MAKEFLAGS MAKELEVEL

project=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

assert_runs() {
    "$1" | grep -qx '  -8   5   3' || { echo "install test: $1 gave a wrong answer" >&2 && exit 1; }
}

use_install() {
    prefix=$1 program=$(mktemp -d -p "$work")
    cp "$project/docs/examples/factor.c" "$program"
    cd "$program"
    export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
    # shellcheck disable=SC2046 # the flags are several words
    cc factor.c $(pkg-config --cflags --libs tchol) -Wl,-rpath,"$prefix/lib" -o shared
    # shellcheck disable=SC2046
    cc factor.c $(pkg-config --static --cflags --libs tchol | sed 's/-ltchol/-l:libtchol.a/') -o static
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(user C)
find_package(tchol 0.1 REQUIRED)
add_executable(shared factor.c)
target_link_libraries(shared tchol::tchol)
add_executable(static factor.c)
target_link_libraries(static tchol::static)
END
    cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build cmake >/dev/null
    readelf -d shared | grep -q 'libtchol\.so\.0\]'
    for built in ./shared ./static cmake/shared cmake/static; do assert_runs $built; done
}

git clone -q . "$work/clone"
make -s -C "$work/clone" -j"$(nproc)" install PREFIX="$work/from-clone" BUILD=build >/dev/null
use_install "$work/from-clone"

make -s -C "$work/clone" dist
tar xf "$work"/clone/tchol-*.tar.gz -C "$work"
make -s -C "$work"/tchol-*/ -j"$(nproc)" install DESTDIR="$work/stage" PREFIX="$work/from-tarball" BUILD=build >/dev/null
test ! -e "$work/from-tarball"
mv "$work/stage$work/from-tarball" "$work/from-tarball"
use_install "$work/from-tarball"

make -s -C "$work"/tchol-*/ uninstall PREFIX="$work/from-tarball"
left=$(find "$work/from-tarball" ! -type d)
[ -z "$left" ] || { echo "install test: uninstall left $left" >&2 && exit 1; }
echo "install test: passed"
