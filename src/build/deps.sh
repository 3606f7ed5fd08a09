#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing. Each argument is a group or a package.
set -eu

core="gcc g++ libc6-dev binutils pkg-config libopenblas-dev liblapacke-dev check libjansson-dev zlib1g-dev"
wanted=
for name in "$@"; do
    case $name in
    deps) wanted="$wanted $core" ;;
    deps-mpi) # the MPI that is there, or else Open MPI
        if mpicc -show 2>/dev/null | grep -q mpich; then mpi="mpich libmpich-dev libscalapack-mpich-dev"; else mpi="openmpi-bin libopenmpi-dev libscalapack-openmpi-dev"; fi
        wanted="$wanted $core $mpi scalapack-mpi-test"
        ;;
    *) wanted="$wanted $name" ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "deps: this is not Debian or Ubuntu. Install your system's versions of:$wanted" >&2
    exit 1
fi

set --
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || set -- "$@" "$package"
done
if [ $# -eq 0 ]; then
    echo "deps: everything is installed"
    exit 0
fi

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}
echo "deps: installing with apt-get: $*"
as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
