#!/usr/bin/env bash
# Runs the unit tests and then the tests of the commands. `make test` calls this.
#
#   SPGPU_MATRICES      a folder of real matrices to compare with SciPy on (../shared/matrices)
#   SPGPU_FORMAT_FILES  a folder of public Matrix Market test files (../shared/format)
#   SPGPU_REQUIRE_GPU   if set, a missing GPU fails the tests that need one, rather than skipping them
#   SPGPU_REPEATS       how often each GPU operation must give the same bytes (5)
#   SPGPU_CUSPARSES     files of other versions of cuSPARSE to try, parted by colons
#   SPGPU_LARGE         if set, a test reads and writes .npz files of 6 and 17 GB
#   PYTHON              a Python that has SciPy
set -euo pipefail
cd "$(dirname "$0")/.."

export BUILD=${BUILD:-$PWD/build}
export SPGPU_MATRICES=${SPGPU_MATRICES:-$PWD/../shared/matrices}
export SPGPU_FORMAT_FILES=${SPGPU_FORMAT_FILES:-$PWD/../shared/format}
export PYTHON=${PYTHON:-/usr/bin/python3}

"$BUILD/unit-tests"
bats --print-output-on-failure "$@" test
