#!/usr/bin/env bats
# The build: finding the CUDA toolkit in the layouts that people have, and what make prints.

load common

ROOT=$BATS_TEST_DIRNAME/..

# toolkit TOP VERSION FILE...: makes an nvcc in TOP/bin, a wrapper of it here, and the files.
toolkit() {
    mkdir -p "$1/bin"
    printf '%s\n' '#!/bin/sh' "echo '#\$ _HERE_=$PWD/$1/bin' >&2" "echo 'tools, release $2, V$2.1'" >nvcc
    chmod +x nvcc
    for file in "${@:3}"; do
        install -D /dev/null "$file"
    done
}

@test "the HPC SDK keeps cuSPARSE apart, and CUDA_HOME has no say" {
    toolkit sdk/cuda/12.4 12.4 sdk/cuda/12.4/{include/cuda_runtime.h,lib64/libcudart_static.a} \
        sdk/math_libs/12.4/{include/cusparse.h,lib64/libcusparse.so} stray/include/{cuda_runtime,cusparse}.h
    CUDA_HOME=$PWD/stray "$ROOT/scripts/find_cuda.sh" ./nvcc >found
    here=$(realpath sdk)
    [[ $(<found) == "12.4 $here/cuda/12.4/include $here/math_libs/12.4/include $here/cuda/12.4/lib64 $here/math_libs/12.4/lib64" ]]
}

@test "a toolkit that is old or incomplete is refused by its cause" {
    toolkit old 11.8
    run -1 "$ROOT/scripts/find_cuda.sh" ./nvcc
    [[ $output == *'CUDA 11.8 is older than 12.0' ]]
    toolkit bare 13.0 bare/include/cuda_runtime.h
    run -1 "$ROOT/scripts/find_cuda.sh" ./nvcc
    [[ $output == *'its toolkit lacks cusparse.h' ]]
}

@test "installing keeps the toolkit of the last build" {
    needs_program make
    toolkit pip 13.0 pip/include/{cuda_runtime,cusparse}.h pip/lib/{libcudart_static.a,libcusparse.so.12}
    unset MAKEFLAGS NVCC CUDA_ARCHS
    make -C "$ROOT" BUILD="$PWD/build" NVCC="$PWD/nvcc" CUDA_ARCHS=89 remember-toolkit >told
    grep -Fx "Back ends: gpu, cusparse and cpu, with CUDA 13.0 from $PWD/nvcc" told
    make -n -C "$ROOT" BUILD="$PWD/build" install >steps
    grep -q "^$PWD/nvcc .*code=sm_89" steps
}

@test "the build shows the compiler's errors, and its commands only with V=1" {
    needs_program make
    unset MAKEFLAGS V
    compile() {
        make --no-print-directory -B -C "$ROOT" BUILD="$PWD/build" NVCC= "$@" "$PWD/build/objects/src/base/trace.c.o"
    }
    [[ $(compile) == 'Back ends: cpu only, because NVCC is empty' ]]
    [[ $(compile V=1) == *' -c src/base/trace.c '* ]]
    run -2 compile CFLAGS=--no-such-flag
    [[ $output == *error*--no-such-flag* ]]
}

@test "setup shows what apt-get printed only if it fails" {
    mkdir fake
    # shellcheck disable=SC2016 # the scripts expand these
    printf '%s\n' '#!/bin/sh' '[ "$1" != install ] || { echo Unpacking; exit "$APT_EXIT"; }' >fake/apt-get
    # shellcheck disable=SC2016
    printf '%s\n' '#!/bin/sh' '[ "$1" = -n ] || exec "$@"' >fake/sudo
    printf '%s\n' '#!/bin/sh' | tee fake/dpkg-query >fake/apt-cache
    chmod +x fake/*
    PATH=$PWD/fake:$PATH APT_EXIT=0 V='' run -0 "$ROOT/scripts/setup.sh"
    [[ $output == 'Installing gcc'* && $output != *Unpacking* ]]
    PATH=$PWD/fake:$PATH APT_EXIT=100 V='' run -100 "$ROOT/scripts/setup.sh"
    [[ $output == *Unpacking ]]
}
