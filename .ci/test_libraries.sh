#!/usr/bin/env bash
# Builds Check and Jansson from Debian's sources, for a system that Debian has no packages for.
#   test_libraries.sh FOLDER CMAKE-OPTION...
# The headers and static libraries go to FOLDER/include and FOLDER/lib.
set -euo pipefail

root=$(realpath -m "$1") sources=$PWD/build/test-libraries
shift
[ ! -f "$root/lib/libjansson.a" ] || exit 0

# With lists of its own, so that the system's stay as they are.
if ! compgen -G "$sources/jansson-*/" >/dev/null; then
    mkdir -p "$sources/lists/partial" "$sources/parts"
    # shellcheck disable=SC2016 # apt expands those
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' 'Origin: Debian' |
        sort -u >"$sources/sources.list"
    apt=(apt-get -qq -oDir::Etc::SourceList="$sources/sources.list" -oDir::Etc::SourceParts="$sources/parts"
        -oDir::State::Lists="$sources/lists" -oDir::Cache="$sources" -oAPT::Sandbox::User=root)
    "${apt[@]}" update
    (cd "$sources" && "${apt[@]}" source check jansson >/dev/null)
fi

# build NAME CMAKE-OPTION...
build() {
    local name=$1
    shift
    cmake -S "$sources/$name"-*/ -B "$root/$name" "$@" >"$root/$name.log" 2>&1 &&
        cmake --build "$root/$name" --target "$name" >>"$root/$name.log" 2>&1 && return
    cat "$root/$name.log"
    return 1
}

mkdir -p "$root/include" "$root/lib"
build check -DBUILD_TESTING=OFF -DHAVE_SUBUNIT=0 "$@"
cp "$root/check/src/check.h" "$root/check/check_stdint.h" "$root/include"
cp "$root/check/src/libcheck.a" "$root/lib"
build jansson -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON "$@"
cp "$root"/jansson/include/*.h "$root/include"
cp "$root/jansson/lib/libjansson.a" "$root/lib"
