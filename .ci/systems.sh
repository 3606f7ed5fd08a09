#!/usr/bin/env bash
# Builds for another system, and tests what can run here: systems.sh musl|windows|macos
# To compile sooner, the builds are at -O1, and have only the kernels that the system could affect.
set -euo pipefail

system=$1 build=build/$1
root=$build/root prefix=$PWD/$build/prefix exe='' test_flags=''
strict=(-std=gnu11 -Wall -Wextra -Werror -Iinclude)
need_glibc='tests/cuda/% %/host_device.c %/test_device.c %/test_bench.c %/test_oracle.c'

make_goals() {
    make -s BUILD="$build" CFLAGS=-O1 KERNELS="$kernels" WERROR=-Werror NVCC= MPICC= PREFIX="$prefix" \
        TEST_CFLAGS="-isystem $root/include $test_flags" TESTS_LEFT_OUT="$need_glibc" "$@" >/dev/null
}

# The first example, by the installed package's own flags, shared and static: link_examples COMPILER...
link_examples() {
    local flags
    read -ra flags < <(PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config --cflags --libs tchol)
    "$@" docs/examples/factor.c "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o "$build/shared$exe"
    read -ra flags < <(PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config --static --cflags --libs tchol)
    if [ "$system" = macos ]; then flags=("${flags[@]/-ltchol/$prefix/lib/libtchol.a}"); else flags+=(-static); fi
    "$@" docs/examples/factor.c "${flags[@]}" -o "$build/static$exe"
}

# run_examples [RUNNER]
run_examples() {
    for example in shared static; do "$@" "$build/$example$exe" | grep -- '  -8   5   3' >/dev/null; done
}

# run_loaded COMMAND...
run_loaded() {
    TCHOL_VERBOSE=1 "$@" 2>"$build/loaded.log" || { cat "$build/loaded.log" && return 1; }
    [ "$(grep -c 'n=600 .* threads=2 ' "$build/loaded.log")" -eq 4 ]
}

musl() {
    kernels=portable
    sh src/build/deps.sh musl-tools dpkg-dev cmake
    bash .ci/test_libraries.sh "$root" -DCMAKE_C_COMPILER=musl-gcc
    make_goals CC=musl-gcc TEST_LIBS="-L$root/lib -lcheck -ljansson" install "$build/tchol-test"
    link_examples musl-gcc
    run_examples
    musl-gcc "${strict[@]}" -rdynamic tests/system/loaded.c -o "$build/loaded"
    run_loaded "$build/loaded" "$prefix"/lib/libtchol{,_lapack}.so
    CK_EXCLUDE_TAGS='process openblas' "$build/tchol-test"
    CK_RUN_CASE=forked_child_has_threads_too "$build/tchol-test"
}

windows() {
    exe=.exe kernels=avx2 test_flags=-Wno-format # the tests' messages print an int64_t as a long
    local cc=x86_64-w64-mingw32-gcc-posix
    sh src/build/deps.sh gcc-mingw-w64-x86-64-posix dpkg-dev cmake clang clang-tidy
    clang --target=x86_64-pc-windows-msvc -ffreestanding -std=c11 -pedantic -Wall -Wextra -Werror -Iinclude \
        -fsyntax-only tests/system/msvc.c
    bash .ci/test_libraries.sh "$root" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$cc
    # Check has a clock_gettime of its own, which always gives 0.
    local libraries="-static -lpthread -L$root/lib -lcheck -ljansson"
    make_goals CC=$cc TEST_LIBS="$libraries" install "$build/tchol-test"
    link_examples $cc
    # `make lint` sees only what is built for Linux.
    clang-tidy --quiet {src/base,tests}/system/windows.c -- --target=x86_64-w64-mingw32 -std=gnu11 -D_GNU_SOURCE \
        -Iinclude -Isrc -Itests -Itests/system/windows -isystem "$root/include" \
        -isystem /usr/x86_64-w64-mingw32/include -fno-caret-diagnostics
    $cc "${strict[@]}" -static tests/system/loaded.c -o "$build/loaded.exe"
    $cc "${strict[@]}" -fopenmp tests/system/loaded.c -o "$build/loaded-openmp.exe"
    [ "$(uname -m)" = x86_64 ] || { echo "windows: built only, since Wine needs an x86 machine" && return; }

    sh src/build/deps.sh wine wine64
    export WINEPREFIX=$PWD/$build/wine WINEPATH=$prefix/bin WINEDEBUG=-all
    export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' # under the debugger, a crash would end with status 0
    trap 'wineserver --kill || true' EXIT # of that prefix alone
    wine wineboot --init >/dev/null 2>&1
    run_examples wine
    run_loaded wine "$build/loaded.exe" libtchol{,_lapack}-0.dll
    for dll in libgomp-1 libwinpthread-1; do WINEPATH+=";$(dirname "$($cc -print-file-name=$dll.dll)")"; done
    run_loaded wine "$build/loaded-openmp.exe" libtchol{,_lapack}-0.dll
    CK_EXCLUDE_TAGS='large process stack openblas' wine "$build/tchol-test.exe"
}

# Built only: nothing here can run it.
macos() {
    kernels=neon
    sh src/build/deps.sh python3-venv llvm
    python3 -m venv "$root"
    "$root/bin/pip" install -q 'ziglang==0.17.*'
    local zig=("$PWD/$root"/lib/*/site-packages/ziglang/zig)
    local cc=("${zig[0]}" cc -target aarch64-macos -g0)
    export ZIG_GLOBAL_CACHE_DIR=$PWD/$build/cache ZIG_LOCAL_CACHE_DIR=$PWD/$build/cache
    make_goals CC="${cc[*]}" AR=llvm-ar install
    link_examples "${cc[@]}"
    "${cc[@]}" "${strict[@]}" tests/system/loaded.c -o "$build/loaded"
    llvm-nm -gU "$prefix/lib/libtchol_lapack.dylib" | grep ' _dpotrf_$' >/dev/null
    if llvm-nm -gU "$prefix"/lib/libtchol.{a,dylib} | grep -E ' [A-Z] ' | grep -vE ' (_?tchol_|__)'; then return 1; fi
    echo "macos: built"
}

"$system"
