#!/bin/sh
# tchol.f90 has all the names of tchol.h, with the same values and prototypes, and calls through it work: run.sh BUILD
set -eu

root=$PWD build=$(realpath "$1")
header=$root/include/tchol.h module=$root/include/tchol.f90
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "Fortran test: $*" >&2 && exit 1; }
fortran() { gfortran -std=f2008 -pedantic -Wall -Wextra -Werror -fcheck=all "$@"; }
names() { grep -oE "\\b$1" "$header" | grep -vxE 'TCHOL_(H|API|VERSION)' | sort -u; }

fortran -c "$module"

{ names 'tchol_\w+' | sed 's/^/use tchol, only: /' && echo end; } >names.f90
gfortran -fsyntax-only names.f90 || fail "the module misses a name"

# The header's comments name variables of the environment too, so the constants come from its code.
gcc -E -dD -P -ffreestanding "$header" >header.i
header=header.i
names 'TCHOL_\w+' >constants
{ echo 'use tchol; implicit none' && sed "s/.*/print '(a, 1x, i0)', '&', &/" constants && echo end; } >values.f90
{
    printf '#include <stdio.h>\n#include <tchol.h>\nint main(void) {\n'
    sed 's/.*/printf("& %d\\n", &);/' constants
    echo '}'
} >values.c
fortran values.f90 -o in-fortran || fail "the module misses a constant"
gcc -I"$root/include" values.c -o in-c
./in-fortran >fortran.txt
./in-c | diff - fortran.txt || fail "a constant differs"

# gfortran writes the interfaces in C, and those must not conflict with the header's. It knows no enums and no strings.
gfortran -fsyntax-only -fc-prototypes "$module" | grep -v strlen >prototypes.h
sed -E '/^TCHOL_API/ { s/\btchol_(kernels|math|device|schedule) /int /g; s/const char \*/void */g }' \
    "$root/include/tchol.h" >plain.h
gcc -fsyntax-only -Werror -include plain.h prototypes.h || fail "an interface differs from its prototype"

# Those with letters are bound to functions that pass the call on.
grep -E 'tchol_fortran_|^#' prototypes.h >passing.h
for precision in s d c z; do
    set -- -DPRECISION_$precision -I"$root/include" -I"$root/src" "$root/src/api/fortran.c" "$root/src/api/mixed.c"
    gcc -fsyntax-only -Werror -include passing.h "$@" || fail "an interface differs from its function"
    gcc -E -P "$@" >>passing.i
done

# C does not compare the names of arguments, so two of one type could be swapped.
arguments() {
    tr -d '\n' <"$1" | grep -oE '\btchol_\w+ ?\([^)]*\)' |
        sed -E 's/_fortran_/_/; s/ \(/(/; s/\(void\)/()/; s/[^(,]*[ *](\w+[,)])/\1/g' | sort -u
}
arguments header.i >c.txt
arguments prototypes.h | diff c.txt - || fail "an interface has other arguments"
arguments passing.i | diff c.txt - || fail "a call is passed on with other arguments"

nm -D --defined-only "$build/libtchol.so" | grep -oE 'tchol_\w+' >exported
if grep -oE 'tchol_\w+' prototypes.h | grep -vxFf exported; then fail "the library lacks a name"; fi

for program in tests/fortran/calls docs/examples/solve; do
    fortran "$root/$program.f90" tchol.o -L"$build" -Wl,-rpath,"$build" -ltchol -o "${program##*/}"
done
./calls
[ "$(./solve)" = 'x = 1.0 2.0 3.0' ] || fail "the example gave a wrong answer"
echo "Fortran test: passed"
