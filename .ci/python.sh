#!/usr/bin/env bash
# Builds the Python package as users do, installs it outside the checkout, and tests it there.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_COMPILE=0 PYTHONPYCACHEPREFIX=$scratch/bytecode
unset PYTHONPATH PYTHONDONTWRITEBYTECODE

say() { echo "-- $1 (at $SECONDS s)"; }

# Runs a command, and shows its output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && return 1; }; }

# $1: the name of a new environment. The rest go to pip install.
environment() {
    python3 -m venv --without-pip "$scratch/$1"
    quietly pip --python "$scratch/$1/bin/python" install "${@:2}"
}

say tools
sh src/build/deps.sh make gcc clang python3-dev python3-venv
[ -x build/python-tools/bin/pip ] || python3 -m venv build/python-tools
PATH=$root/build/python-tools/bin:$PATH
quietly pip install 'pip>=22.3' build auditwheel patchelf numpy

say warnings
for compiler in gcc clang; do
    quietly make BUILD="build/$compiler" CC="$compiler" WERROR=-Werror python-objects
done

say wheel # from the objects in build/, if they are there
quietly python -m build --wheel --outdir "$scratch/plain"
quietly auditwheel repair --wheel-dir "$scratch/wheel" "$scratch"/plain/*.whl
wheel=$(echo "$scratch"/wheel/tchol-*-abi3-manylinux*.whl)
basename "$wheel"
if python -m zipfile -l "$wheel" | grep tchol.libs/.; then
    echo "the wheel needs those libraries from outside" && exit 1
fi

say tests
environment newest "$wheel" scipy threadpoolctl joblib pytest hypothesis mypy
cd "$scratch"
newest/bin/python -m pytest -q -p no:cacheprovider "$root/tests/python"

say types
newest/bin/python -m mypy --strict "$root/docs/examples/solve.py"
newest/bin/python -m mypy.stubtest tchol._core

say "sdist, with the oldest NumPy and nothing else"
quietly python -m build --sdist --outdir sdist "$root"
oldest=$(python -c 'import sys; print({10: "1.23", 11: "1.23", 12: "1.26"}.get(sys.version_info.minor, "2"))')
CFLAGS=-O0 KERNELS=portable environment oldest sdist/tchol-*.tar.gz "numpy==$oldest.*"
oldest/bin/python "$root/docs/examples/solve.py" | grep 'within 0.001'
oldest/bin/python -m doctest "$root/docs/python.md"
oldest/bin/python -m tchol
say "done"
