#!/bin/sh
# Runs a test program's GPU tests on the stand-in: tests/cuda/run.sh BUILD COMMAND...
# The program may be of another build, such as one with a sanitizer.
set -eu
build=$1
shift
export TCHOL_TEST_GPU=stand-in CK_INCLUDE_TAGS="${CK_INCLUDE_TAGS:-gpu stand-in}"
LD_LIBRARY_PATH="$build/stand-in:$build${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "$@"
