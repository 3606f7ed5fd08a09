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
make -s BUILD="build/$other" CC="$triple-gcc" AR="$triple-ar" OBJCOPY="$triple-objcopy" WERROR=-Werror NVCC= MPICC= \
    TEST_CFLAGS="-isystem $root/usr/include" \
    TEST_LIBS="-L$root/usr/lib/$triple -l:libcheck_pic.a -l:libsubunit.a -l:libjansson.a" \
    "build/$other/tchol-test" >/dev/null

# qemu is slow, and its masked loads touch the lanes that are masked off.
export CK_EXCLUDE_TAGS='slow process mappings openblas'
"qemu-$other" -cpu max -L "/usr/$triple" "build/$other/tchol-test" $sets

old_cpu=(qemu-x86_64 -cpu Nehalem)
if [ $other = x86_64 ]; then
    "${old_cpu[@]}" -L "/usr/$triple" "build/$other/tchol-test" portable
elif [ -n "${OPENBLAS_CORETYPE:-}" ]; then
    echo "OPENBLAS_CORETYPE ties OpenBLAS to the real CPU, so only the portable set runs without AVX"
    TCHOL_KERNELS=portable "${old_cpu[@]}" build/tchol-test portable
else
    "${old_cpu[@]}" build/tchol-test openblas portable | tee build/no-avx.log
    grep -q '^Default kernels: openblas' build/no-avx.log
fi
