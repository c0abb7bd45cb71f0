#!/usr/bin/env bats
# What surrounds the GPU back ends, on the stand-ins of faulty_backends.c.

load common

# ones ROWS COLUMNS
ones() {
    printf '%s\n' '%%MatrixMarket matrix array integer general' "$1 $2"
    yes 1 | head -n $(($1 * $2)) || true
}

# corner N: N x N ones in a sparse matrix ten times as wide. The CPU is too quick at dense operands.
corner() {
    ones "$1" "$1" | spgpu convert - --layout coordinate | sed "2s/.*/${1}0 ${1}0 $(($1 * $1))/"
}

@test "auto takes the GPU only for a job that repays its start, and the CPU if there is none or B does not fit" {
    spgpu gen mesh --rows 2000 -o small.mtx
    [[ $(spgpu-faulty spgemm small.mtx small.mtx --count -v 2>&1) == *'back end: cpu'* ]]
    corner 700 >a.mtx
    job=(spgemm a.mtx a.mtx --count -v --threads 1)
    [[ $(spgpu-faulty "${job[@]}" 2>&1) == *'back end: gpu'*490000* ]]
    [[ $(SPGPU_DEVICE_BYTES=1000 spgpu-faulty "${job[@]}" 2>&1) == *'B does not fit'*'back end: cpu'*490000* ]]
    has_gpu || [[ $(spgpu "${job[@]}" 2>&1) == *unavailable*'back end: cpu'*490000* ]]
}

@test "auto takes the GPU for a large product with a small answer, unless the card is slow at its type" {
    corner 1000 >a.mtx
    job=(spgemm a.mtx a.mtx -v --threads 1 --top 1 --count)
    [[ $(spgpu-faulty "${job[@]}" 2>&1) == *'back end: gpu'* ]]
    export SPGPU_DOUBLE_SECONDS=1e-8
    [[ $(spgpu-faulty "${job[@]}" 2>&1) == *'would take longer'*'back end: cpu'* ]]
    [[ $(spgpu-faulty "${job[@]}" --type s 2>&1) == *'back end: gpu'* ]]
}

@test "auto leaves to the CPU whatever that pads and multiplies as dense" {
    ones 1000 1000 >b.mtx
    spgpu gen uniform --rows 1000 --per-row 400 -o a.mtx
    job=(spgemm a.mtx b.mtx -v --threads 1 --top 1 --count)
    [[ $(spgpu-faulty "${job[@]}" 2>&1) == *'back end: cpu'* ]]
    [[ $(spgpu-faulty "${job[@]}" --type z 2>&1) == *'back end: gpu'* ]]
}

# falls_back VARIABLE ARGUMENT...: with the fault that the variable plants, auto gives the cpu's bytes.
falls_back() {
    env "$1=1" spgpu-faulty "${@:2}" --threads 1 -v --to npz 2>notes | cksum >got
    spgpu "${@:2}" --backend cpu --to npz | cksum | cmp - got
    [[ $(<notes) == *'back end: gpu'*'planted'*'; back end: cpu'* ]]
}

@test "auto fails in nothing that the CPU can do, and a back end that is named does" {
    corner 620 >a.mtx
    falls_back SPGPU_DEVICE_FAILS spgemm a.mtx a.mtx
    falls_back SPGPU_FAILS_MIDWAY spgemm a.mtx a.mtx --memory 1M
    SPGPU_DEVICE_FAILS=1 fails 5 planted spgpu-faulty spgemm a.mtx a.mtx --backend gpu
    spgpu gen mesh --rows 2.7M --shuffle all --type s -o large.npz
    falls_back SPGPU_DEVICE_FAILS sort large.npz
    spgpu sort large.npz -o sorted.npz
    falls_back SPGPU_DEVICE_FAILS transpose sorted.npz
}

@test "in a batch, jobs that are each too small for the GPU pay for its start together" {
    mkdir c && corner 400 | tee c/{1..4}.mtx >/dev/null
    [[ $(spgpu-faulty batch c --threads 1 -- spgemm {} {} --count -v 2>&1 | grep -o 'end: ...' | uniq | xargs) == 'end: cpu end: gpu' ]]
}

@test "A goes in slabs where the device is short of memory, and B must fit" {
    spgpu gen mesh --rows 2000 -o a.mtx
    export SPGPU_DEVICE_BYTES=$(((128 << 20) + 400000))
    spgpu-faulty spgemm a.mtx a.mtx --op-b t --backend gpu -v 2>notes | cmp - <(spgpu spgemm a.mtx a.mtx --op-b t)
    grep -q 'goes in slabs' notes
    SPGPU_DEVICE_BYTES=1000 fails 5 'B does not fit on the GPU' spgpu-faulty spgemm a.mtx a.mtx --backend gpu
}

@test "past 2^31 products, cuSPARSE's count is held to the CPU's" {
    ones 1300 1300 | sed '3s/1/23/' >a.mtx
    fails 5 'gave 0 of 1690000 entries' spgpu-faulty spgemm a.mtx a.mtx --backend cusparse --count
}

@test "--as-is shows a back end that trusts the order, which is right without it" {
    job=(verify spmv "$DATA"/report_{by_column,x}.mtx --backend cusparse)
    run -1 spgpu-faulty "${job[@]}" --as-is
    [[ $output == *'should be 51'* ]]
    spgpu-faulty "${job[@]}" --format coo
    spgpu-faulty "${job[@]}" --as-is --format csr
    spgpu-faulty "${job[@]}" --as-is --op h --type z
    spgpu-faulty verify spgemm "$DATA"/report_{by_column,b}.mtx --as-is --backend cusparse
}

@test "verify sees a sort that is wrong, and bits that are not the cpu's" {
    spgpu-faulty sort "$DATA/report_by_column.mtx" --backend gpu | cmp - <(spgpu sort "$DATA/report_by_column.mtx")
    run -1 spgpu-faulty verify sort "$DATA/report_by_column.mtx" --json
    [[ $output == *'"call": "sort", "error": "the rows of the result are not in order"'* ]]
    mtx a.mtx 'coordinate real general' '2 2 2' '1 2 13' '2 1 1'
    run -1 spgpu-faulty verify sort a.mtx
    [[ $output == *'(1, 1) is 13, should be absent'* ]]
    mtx b.mtx 'coordinate real general' '1 2 2' '1 1 13' '1 2 0.1'
    run -1 spgpu-faulty verify spgemm b.mtx b.mtx --op-b t --backend gpu
    [[ $output == *'the cpu back end gives 169.01'* ]]
}

@test "a back end that exits is a crash" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 29'
    run -1 spgpu-faulty verify spgemm a.mtx a.mtx
    [[ $output == *'exited with status 29'* ]]
}

@test "bench passes over an algorithm that fails, and fails with a back end that does" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 13'
    spgpu-faulty bench spgemm a.mtx a.mtx --type s --backend cusparse --json | json 'lines[0]["algorithm"] == "2"'
    fails 5 "cusparse: failed in spgemm's count: planted failure" spgpu-faulty bench spgemm a.mtx a.mtx --type s --backend cusparse --alg 1
    fails 1 'cusparse gave a wrong answer' spgpu-faulty bench spgemm a.mtx a.mtx --type c
    fails 2 "'9' is not one of 1 2" spgpu-faulty bench spgemm a.mtx a.mtx --alg 9
    [[ $(spgpu-faulty info) == *'gpu       device 0: a stand-in'* ]]
}

@test "a product is computed once, and waits for its count in memory or in a file" {
    spgpu gen rmat --rows 3000 --field integer -o a.mtx
    job=(spgemm a.mtx a.mtx --add a.mtx --drop-zeros)
    spgpu "${job[@]}" -o expected.mtx
    mkdir spool
    for memory in 1G 8M 100K; do
        TMPDIR=spool SPGPU_NOTE_ROWS=1 spgpu-faulty "${job[@]}" --backend gpu --memory $memory 2>notes | cmp - expected.mtx
        [[ $(awk '{ rows += $2 } END { print rows }' notes) == 3000 && -z $(ls -A spool) ]]
    done
    TMPDIR=absent fails 5 'cannot keep the result' spgpu "${job[@]}" --memory 100K
    TMPDIR=absent spgpu "${job[@]}" --memory 100K -o out.mtx
    cmp out.mtx expected.mtx
}

@test "large operands and results pass through the pinned ring unchanged" {
    spgpu gen mesh --rows 200000 -o a.mtx
    mtx one.mtx 'array real general' '1 1' 2
    spgpu gen uniform --rows 1 --cols 1.5M --per-row 1.5e6 -o row.mtx
    for job in 'spgemm a.mtx a.mtx' 'spgemm a.mtx a.mtx --memory 30M' 'spgemm one.mtx row.mtx' 'transpose a.mtx'; do
        read -ra words <<<"$job"
        spgpu-faulty "${words[@]}" --backend gpu | cmp - <(spgpu "${words[@]}" --backend cpu)
        ! has_gpu || spgpu "${words[@]}" --backend gpu | cmp - <(spgpu "${words[@]}" --backend cpu)
    done
}
