#!/usr/bin/env bats
# cuSPARSE's storages and algorithms, and other versions of it. SPGPU_CUSPARSES may list files of
# such versions, parted by colons.

load common

make_operands() {
    spgpu gen uniform --rows 300 --cols 200 --shuffle rows -o a.mtx
    spgpu gen mesh --rows 400 --lower -o l.mtx
    for rows in 200 300 400; do
        spgpu gen dense --rows $rows --cols 5 -o x$rows.npy
    done
}

# tried CONDITION ARGUMENT...: no answer of cuSPARSE's is wrong, and Python's condition holds for
# `right`, the algorithms that ran.
tried() {
    spgpu verify "${@:2}" --backend cusparse --json |
        json "(right := {x['algorithm'] for x in lines if x['verified']}) and ($1)"
}

# stub_library FILE C-TEXT
stub_library() {
    cc -shared -fPIC -xc - -o "$1" <<<"$2"
}

@test "each storage reaches the library, with op() applied or left to it" {
    make_operands
    for format in csr coo csc; do
        spgpu-faulty verify spmv a.mtx x200.npy --backend cusparse --format $format
        spgpu-faulty verify spmv a.mtx x300.npy --backend cusparse --format $format --op h --type z
        spgpu-faulty verify spmv a.mtx x300.npy --backend cusparse --format $format --op h --type z --as-is
    done
    fails 2 'takes only csr for add' spgpu verify add a.mtx a.mtx --format csc
    fails 2 'takes only csr and coo for sort' spgpu verify sort a.mtx --format csc
}

@test "only verify and bench take several libraries, and each gets its own row and column" {
    make_operands
    fails 2 '--cusparse needs --backend cusparse' spgpu spmv a.mtx --cusparse one.so
    fails 2 'only verify and bench' spgpu spmv a.mtx --backend cusparse --cusparse one.so --cusparse two.so
    fails 5 unavailable spgpu verify spmv a.mtx --cusparse missing.so
    [[ $(spgpu-faulty verify spmv a.mtx --cusparse one.so --cusparse two.so) == \
        *'cusparse one.so '*right*'cusparse two.so '*right*cpu* ]]
    spgpu-faulty bench spmv a.mtx --cusparse one.so --cusparse two.so --runs 1 --json >records
    json "[x.get('library') for x in lines] == [None, 'one.so', 'two.so', None]" <records
    [[ $(spgpu summary records) == *'relative to cusparse one.so'*'cusparse two.so'* ]]
}

@test "gpu: every algorithm of SpMV, SpMM, SpSV, SpSM and the sum is tried" {
    needs_gpu
    make_operands
    tried "right == {'1', '2'}" spmv a.mtx --format csc --type all
    tried "right >= {'row1', 'row2', 'row3', 'col1', 'col2'}" spmv a.mtx x200.npy --type all
    tried "right >= {'row1', 'row4', 'col2', 'col3'}" spmv a.mtx x200.npy --format coo --index 64
    tried "right >= {'row1', 'col1'}" spmv a.mtx x300.npy --format csc --op t
    tried "right >= {'row1', 'col1'}" spmv a.mtx x300.npy --format csr --op h --as-is --type all
    tried "right == {'col1'}" spmv a.mtx --alg col1
    tried "'default' in right" trsv l.mtx --op h --as-is --type all
    tried "right == {'row', 'col'}" trsv l.mtx x400.npy --format coo --op t --type all
    tried "'csrgeam2' in right" add l.mtx l.mtx --op-b t --alpha 0.3 --beta -2 --top 2 --type all
    fails 5 'does not have this algorithm for this storage' spgpu spmv a.mtx --backend cusparse --alg row4
    spgpu add l.mtx l.mtx --op-b t --backend cusparse | cmp - <(spgpu add l.mtx l.mtx --op-b t)
}

@test "gpu: a function that the library lacks costs one algorithm, and another library is refused" {
    needs_gpu
    needs_program cc
    make_operands
    stub_library other.so 'int other;'
    fails 5 'is no cuSPARSE' spgpu verify spmv a.mtx --cusparse other.so
    stub_library bare.so 'void cusparseCreateCsr(void) {} void cusparseGetErrorString(void) {}
        int cusparseCreate(void) { return 0; }
        int cusparseGetVersion(void *handle, int *version) { *version = 11100; return 0; }'
    [[ $(spgpu info --cusparse bare.so) == *'cuSPARSE 11.1.0 on '* ]]
    fails 5 'cuSPARSE 11.1.0 does not have cusparseXcsrsort_bufferSizeExt' \
        spgpu verify sort a.mtx --cusparse bare.so

    real=$(LD_DEBUG=libs spgpu info 2>&1 | sed -n 's/.*calling init: \(.*libcusparse.so.*\)/\1/p')
    sed 's/cusparseSpGEMMreuse_nnz/cusparseSpGEMMreuse_xxx/g' "$real" >no_reuse.so
    LD_LIBRARY_PATH=$(dirname "$real"):${LD_LIBRARY_PATH:-} \
        tried "right == {'1', '2', '3'}" spgemm l.mtx l.mtx --cusparse no_reuse.so
}

@test "gpu: other versions are right, or lack what is asked of them" {
    needs_gpu
    [[ -n ${SPGPU_CUSPARSES:-} ]] || skip "SPGPU_CUSPARSES names no file"
    IFS=: read -ra files <<<"$SPGPU_CUSPARSES"
    make_operands
    for arguments in 'spgemm l.mtx l.mtx' 'spmv a.mtx' 'spmv a.mtx x200.npy' 'trsv l.mtx' \
        'trsv l.mtx x400.npy' 'add l.mtx l.mtx --op-b t' 'sort a.mtx' 'transpose a.mtx'; do
        read -ra words <<<"$arguments"
        tried "len({x['library_version'] for x in lines if x['verified']}) == ${#files[@]}" \
            "${words[@]}" "${files[@]/#/--cusparse=}"
    done
}
