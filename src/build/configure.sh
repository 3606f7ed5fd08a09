#!/bin/sh
# Fills in a package file for `make install`, which sets the variables: configure.sh TEMPLATE FILE [LIBRARY]
# The folders in it are relative to one another, so that an install can be staged or moved.
set -eu

# relative FROM TO
relative() {
    FROM=$1 TO=$2 awk '
        function folders(path, list,    count, parts, total, i) {
            total = split(path, parts, "/")
            for (i = 1; i <= total; i++)
                if (parts[i] == "..") count -= count > 0
                else if (parts[i] != "" && parts[i] != ".") list[++count] = parts[i]
            return count + 0
        }
        BEGIN {
            up = folders(ENVIRON["FROM"], from)
            down = folders(ENVIRON["TO"], to)
            for (shared = 0; shared < up && shared < down && from[shared + 1] == to[shared + 1]; ) shared++
            for (i = shared; i < up; i++) path = path "/.."
            for (i = shared + 1; i <= down; i++) path = path "/" to[i]
            print path == "" ? "." : substr(path, 2)
        }'
}

# pkg-config leaves the system's own folders out of a command only if they are spelt plainly.
top=/usr
[ "$PREFIX" = /usr ] || top="\${pcfiledir}/$(relative "$LIBDIR/pkgconfig" "$PREFIX")"

library=${3:-libtchol} requires=tchol rpath=
case $library in
libtchol) about='Tiled Cholesky factorization' requires= ;;
*_lapack) about="tchol under LAPACK's names" ;;
*_mpi) about='tchol across MPI ranks' ;;
*_scalapack) about="tchol under ScaLAPACK's names" ;;
esac
[ "$SYSTEM" != macos ] || [ -n "$requires" ] || rpath=" -Wl,-rpath,\${libdir}"

sed -e "s|@VERSION@|$VERSION|; s|@ABI@|$ABI|; s|@PREFIX@|$top|; s|@LIBS@|$LIBS|; s|@RPATH@|$rpath|" \
    -e "s|@NAME@|${library#lib}|; s|@ABOUT@|$about|; s|@REQUIRES@|$requires|" \
    -e "s|@LIBDIR@|$(relative "$PREFIX" "$LIBDIR")|; s|@INCLUDEDIR@|$(relative "$PREFIX" "$INCLUDEDIR")|" \
    -e "s|@LIB_TO_INCLUDE@|$(relative "$LIBDIR" "$INCLUDEDIR")|; s|@LIB_TO_SHARED@|$(relative "$LIBDIR" "$SHARED_DIR")|" \
    "$1" >"$2"
chmod 644 "$2"
