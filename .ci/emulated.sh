#!/usr/bin/env bash
# Under qemu: the other architecture's kernels, and an x86 CPU without AVX.
set -euo pipefail

if [ "$(uname -m)" = x86_64 ]; then
    other=aarch64 debian=arm64 sets=neon compiler=gcc-aarch64-linux-gnu
else
    other=x86_64 debian=amd64 sets=avx2 compiler=gcc-x86-64-linux-gnu
fi
triple=$other-linux-gnu
sh src/build/deps.sh $compiler libc6-dev-$debian-cross

# The tests' libraries for that architecture, unpacked here so that the system's own stay as they are.
root=$PWD/build/$other/root
if [ ! -d "$root/usr" ]; then
    mkdir -p "$root/lists/partial"
    apt=(apt-get -qq -oAPT::Architecture="$debian" -oAPT::Architectures="$debian" -oDir::State::Lists="$root/lists"
        -oDir::Cache="$root" -oAPT::Sandbox::User=root)
    "${apt[@]}" update
    (cd "$root" && "${apt[@]}" download check libsubunit-dev libjansson-dev)
    for package in "$root"/*.deb; do dpkg -x "$package" "$root"; done
fi
make -s BUILD="build/$other" CC="$triple-gcc" AR="$triple-ar" OBJCOPY="$triple-objcopy" WERROR=-Werror \
    TEST_CFLAGS="-isystem $root/usr/include" \
    TEST_LIBS="-L$root/usr/lib/$triple -l:libcheck_pic.a -l:libsubunit.a -l:libjansson.a" \
    "build/$other/tchol-test" >/dev/null

# qemu is slow, and its masked loads touch the lanes that are masked off.
export CK_EXCLUDE_TAGS='slow process mappings'
"qemu-$other" -cpu max -L "/usr/$triple" "build/$other/tchol-test" $sets

if [ $other = aarch64 ]; then
    # OpenBLAS must choose for the emulated CPU, whatever this machine's setting for the real one is.
    old_cpu=(qemu-x86_64 -cpu Nehalem -E OPENBLAS_CORETYPE=Nehalem build/tchol-test openblas portable)
else
    old_cpu=(qemu-x86_64 -cpu Nehalem -L "/usr/$triple" "build/$other/tchol-test" portable)
fi
"${old_cpu[@]}" | tee build/no-avx.log
grep -qE '^Default kernels: (openblas|portable)\.' build/no-avx.log
