#!/bin/sh
# Checks that each folder of src includes only from itself and from the folders before it in this list.
set -eu
cd "$(dirname "$0")/.."

allowed='' status=0
for folder in base simd kernel team tile grid algo gpu driver fixed api lapack mpi python build; do
    allowed="$allowed${allowed:+|}$folder"
    if grep -rnE '^#include "[^"]*/' "$folder" | grep -vE "#include \"($allowed)/"; then
        echo "src/$folder includes from a folder above it" >&2
        status=1
    fi
done
if find . -mindepth 1 -maxdepth 1 | grep -vE "^\./($allowed)$"; then
    echo "that has no place in $0" >&2
    status=1
fi
exit $status
