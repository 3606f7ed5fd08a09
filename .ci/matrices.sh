#!/bin/sh
# Factors a folder of Matrix Market files. Its INDEX.tsv has the columns: file, n, field, and the
# info to expect or the word `unsymmetric`.
set -eu

folder=$1
if [ ! -f "$folder/INDEX.tsv" ]; then
    echo "matrices: skipped, since there is no $folder/INDEX.tsv"
    exit 0
fi

tail -n +2 "$folder/INDEX.tsv" | while IFS='	' read -r file n _ expected _; do
    for kernels in auto openblas portable; do
        status=0
        output=$(TCHOL_KERNELS=$kernels build/tchol-bench -m "$folder/$file" -f L,U -t 2 --peer none --rounds 1 --time 0 2>&1) ||
            status=$?
        if [ "$expected" = unsymmetric ]; then
            [ $status -eq 1 ] && echo "$output" | grep -q 'line [0-9]*: the matrix is unsymmetric'
        else
            [ $status -eq 0 ] && [ "$(echo "$output" | grep -cE "n = $n,| info $expected ")" -eq 4 ]
        fi || { echo "$file, $kernels: expected $expected, but: $output" && exit 1; }
    done
    echo "$file: $expected"
done

# shellcheck disable=SC2046 # one word for each file
build/tchol-accuracy $(awk -F '\t' -v folder="$folder" '$4 == "0" && $2 > 400 { print folder "/" $1 }' "$folder/INDEX.tsv")
