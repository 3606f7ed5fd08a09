#!/bin/sh
# A change of flags rebuilds what it affects, and no more. Run it in a tree that `make SETTING...` has just built:
#   rebuild.sh SETTING...
set -eu

# assert_steps "STEP..." SETTING...   The kinds of step that make would take, with CC1 if it compiles just one file.
assert_steps() {
    expected=$1
    shift
    steps=$(make -n "$@" | sed -nE "s/.*echo '  (AR|CC|LD) .*/\1/p" | sort | uniq -c |
        awk '{ printf "%s%s%s", (NR > 1 ? " " : ""), $2, ($2 == "CC" && $1 == 1 ? 1 : "") }')
    [ "$steps" = "$expected" ] || { echo "rebuild test: 'make $*' takes '$steps', not '$expected'" >&2 && exit 1; }
}

assert_steps '' "$@"
assert_steps 'AR CC LD' "$@" CFLAGS=-Og
assert_steps 'AR CC LD' "$@" "CPPFLAGS=-DQUOTED='a b'"
assert_steps 'AR CC1 LD' "$@" LIBDIR=/elsewhere
assert_steps 'LD' "$@" LDFLAGS=-s

# And back again.
make -s "$@" LDFLAGS=-s >/dev/null
assert_steps '' "$@" LDFLAGS=-s
assert_steps 'LD' "$@"
