#!/bin/sh
# bench/gpu.sh must build on a bare node, and must report what goes wrong: tests/cuda/bare_node.sh BUILD
set -eu
unset MAKEFLAGS MAKELEVEL
export BUILD="$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() { echo "bare node test: $*" >&2 && exit 1; }

# Every command of that build, with headers that refuse to be included. Preprocessing is enough to meet them.
mkdir "$work/include"
for header in cblas lapacke check jansson zlib; do echo "#error a bare node lacks this" >"$work/include/$header.h"; done
make -n BUILD="$work/build" V=1 MPICC= PKG_CONFIG=no-pkg-config CPPFLAGS="-I$work/include -E" \
    bench-gpu "$work/build/peer-cusolver.so" "$work/build/tchol-model" >"$work/commands" 2>&1
if grep -E 'no-pkg-config|-l(z|openblas|lapacke?|check|jansson)\b' "$work/commands"; then fail "it needs a library"; fi
grep -e "-I$work/include -E" "$work/commands" >"$work/preprocess"
sh -e "$work/preprocess" >/dev/null || fail "it needs a header"

# This one drops its options and runs the program.
cat >"$work/sanitizer" <<'END'
#!/bin/sh
while [ "${1#--}" != "$1" ]; do shift 2; done
exec "$@"
END
chmod +x "$work/sanitizer"
SANITIZER=$work/sanitizer bench/gpu.sh --rehearse "$work/sound" >/dev/null || fail "a sound rehearsal failed"
grep -q 'synccheck: ok' "$work/sound/summary.txt" || fail "the sanitizer did not run"
[ "$(find "$work/sound" -type f | wc -l)" -le 8 ] || fail "it left more than eight files"
for file in "$work"/sound/*; do head -n 1 "$file" | grep -q REHEARSAL || fail "$file passes for a measurement"; done

# assert_reported DEFECT WORDS
assert_reported() {
    if STAND_IN_DEFECT=$1 bench/gpu.sh --rehearse "$work/$1" >/dev/null 2>&1; then fail "'$1' passed"; fi
    grep -q "FAILED: $2" "$work/$1/check.txt" || fail "'$1' is not in the checks"
    grep -q "FAILED: $2" "$work/$1/schedules.txt" || fail "'$1' is not beside the times"
    grep -q "form and schedule: FAILED" "$work/$1/summary.txt" || fail "'$1' is not in the summary"
    grep -q "threads: 1: ok" "$work/$1/summary.txt" || fail "'$1' stopped the steps after it"
}
assert_reported wrong "the factor is wrong"
assert_reported fault "the CPU had to take over"
assert_reported crash "ended by signal 6"
echo "bare node test: passed"
