#!/usr/bin/env bats
# sort and transpose.

load common

awkward_values_survive() {
    mtx a.mtx 'coordinate real general' '% kept' '2 3 6' '2 1 nan' '1 3 -0' '% late' '1 3 0' \
        '1 2 5e-324' '1 3 -inf' '1 1 0.1'
    spgpu sort a.mtx "$@" | expect 'coordinate real general' '% kept' '% late' '2 3 6' \
        '1 1 0.1' '1 2 5e-324' '1 3 -0' '1 3 0' '1 3 -inf' '2 1 nan'
    spgpu sort a.mtx | spgpu transpose - "$@" | expect 'coordinate real general' '% kept' '% late' \
        '3 2 6' '1 1 0.1' '1 2 nan' '2 1 5e-324' '3 1 -0' '3 1 0' '3 1 -inf'
    mtx big.mtx 'coordinate integer general' '1 3 3' '1 3 9007199254740993' \
        '1 1 -9223372036854775808' '1 2 9223372036854775807'
    spgpu sort big.mtx "$@" | expect 'coordinate integer general' '1 3 3' \
        '1 1 -9223372036854775808' '1 2 9223372036854775807' '1 3 9007199254740993'
    spgpu transpose big.mtx "$@" | expect 'coordinate integer general' '3 1 3' \
        '1 1 -9223372036854775808' '2 1 9223372036854775807' '3 1 9007199254740993'
}

# shuffles_are_undone FIELD OPTION...
shuffles_are_undone() {
    spgpu gen rmat --rows 9000 --field "$1" -o sorted.mtx
    for shuffle in rows all; do
        spgpu gen rmat --rows 9000 --field "$1" --shuffle $shuffle -o shuffled.mtx
        spgpu sort shuffled.mtx "${@:2}" | cmp - sorted.mtx
    done
    spgpu transpose shuffled.mtx | spgpu transpose - "${@:2}" | cmp - sorted.mtx
}

@test "duplicates, zeros, -0, NaN, large integers and comments survive" {
    awkward_values_survive
}

@test "gpu: duplicates, zeros, -0, NaN, large integers and comments survive" {
    needs_gpu
    awkward_values_survive --backend gpu
    awkward_values_survive --backend cusparse
}

@test "sorting undoes a shuffle, and so does transposing twice" {
    for field in real complex integer pattern; do
        shuffles_are_undone $field
        spgpu sort sorted.mtx | cmp - sorted.mtx
    done
}

@test "gpu: sorting undoes a shuffle, and so does transposing twice" {
    needs_gpu
    shuffles_are_undone complex --backend gpu
    shuffles_are_undone pattern --backend cusparse
}

@test "--by col orders by column, and --permutation tells where each entry was" {
    mtx a.mtx 'coordinate real general' '2 2 4' '1 2 1' '2 1 2' '1 1 3' '2 1 4'
    spgpu sort a.mtx --by col --permutation p.mtx |
        expect 'coordinate real general' '2 2 4' '1 1 3' '2 1 2' '2 1 4' '1 2 1'
    expect 'array integer general' '4 1' 3 2 4 1 <p.mtx
    spgpu sort a.mtx --sum-duplicates --permutation p.mtx |
        expect 'coordinate real general' '2 2 3' '1 1 3' '1 2 1' '2 1 6'
    expect 'array integer general' '3 1' 3 1 2 <p.mtx
}

@test "the permutation cannot overwrite the result" {
    fails 2 'to the same file' spgpu sort "$DATA/report_a.mtx" -o out.mtx --permutation ./out.mtx
    [[ ! -e out.mtx ]]
}

@test "merging keeps the matrix that the file means" {
    mtx p.mtx 'coordinate pattern general' '1 2 3' '1 2' '1 1' '1 2'
    spgpu sort p.mtx --sum-duplicates -q | expect 'coordinate integer general' '1 2 2' '1 1 1' '1 2 2'
    mtx big.mtx 'coordinate integer general' '1 1 2' '1 1 9223372036854775807' '1 1 1'
    fails 4 'overflows' spgpu sort big.mtx --sum-duplicates
}

@test "--zero-based converts" {
    mtx a.mtx 'coordinate real general' '2 2 2' '1 0 5' '0 1 6'
    fails 3 'a.mtx:3: column index 0' spgpu sort a.mtx
    spgpu sort a.mtx --zero-based | expect 'coordinate real general' '2 2 2' '1 2 6' '2 1 5'
}

@test "symmetric storage is written as the lower triangle, a mirrored pair once" {
    mtx skew.mtx 'coordinate integer skew-symmetric' '3 3 3' '1 2 -5' '2 1 5' '1 3 7'
    spgpu sort skew.mtx -q --permutation p.mtx |
        expect 'coordinate integer skew-symmetric' '3 3 2' '2 1 5' '3 1 -7'
    expect 'array integer general' '2 1' 2 3 <p.mtx
    mtx hermitian.mtx 'coordinate complex hermitian' '2 2 2' '1 2 1 2' '1 1 3 0'
    spgpu sort hermitian.mtx | expect 'coordinate complex hermitian' '2 2 2' '1 1 3 0' '2 1 1 -2'
}

@test "a transpose keeps symmetric storage" {
    mtx a.mtx 'coordinate complex symmetric' '2 2 2' '2 1 1 2' '1 1 3 4'
    spgpu transpose a.mtx | expect 'coordinate complex symmetric' '2 2 2' '1 1 3 4' '2 1 1 2'
    spgpu transpose a.mtx --conjugate | expect 'coordinate complex symmetric' '2 2 2' '1 1 3 -4' '2 1 1 -2'
    mtx a.mtx 'coordinate complex hermitian' '2 2 2' '1 1 3 0' '2 1 1 2'
    spgpu transpose a.mtx | expect 'coordinate complex hermitian' '2 2 2' '1 1 3 0' '2 1 1 -2'
    spgpu transpose a.mtx --conjugate | cmp - a.mtx
    mtx a.mtx 'coordinate real skew-symmetric' '2 2 1' '2 1 1.5'
    spgpu transpose a.mtx | expect 'coordinate real skew-symmetric' '2 2 1' '2 1 -1.5'
    mtx a.mtx 'coordinate integer skew-symmetric' '2 2 1' '2 1 -9223372036854775808'
    fails 4 '2^63' spgpu transpose a.mtx
}

@test "an array stays an array" {
    mtx a.mtx 'array real general' '% note' '2 3' 1 2 0 -0 5 6
    spgpu sort a.mtx | cmp - a.mtx
    spgpu transpose a.mtx | expect 'array real general' '% note' '3 2' 1 0 5 2 -0 6
    mtx a.mtx 'array complex hermitian' '2 2' '1 0' '2 3' '4 0'
    spgpu transpose a.mtx | expect 'array complex hermitian' '2 2' '1 0' '2 -3' '4 0'
    mtx a.mtx 'array integer skew-symmetric' '3 3' 1 2 3
    spgpu transpose a.mtx | expect 'array integer skew-symmetric' '3 3' -1 -2 -3
}

@test "dimensions far beyond the entries cost nothing" {
    mtx a.mtx 'coordinate pattern general' '1099511627776 3 2' '1099511627776 1' '4294967297 3'
    spgpu sort a.mtx | expect 'coordinate pattern general' '1099511627776 3 2' '4294967297 3' '1099511627776 1'
    spgpu sort a.mtx --by col | cmp - a.mtx
    spgpu transpose a.mtx | expect 'coordinate pattern general' '3 1099511627776 2' '1 1099511627776' '3 4294967297'
}

@test "an array has one order, and a general transpose conjugates" {
    mtx a.mtx 'array complex general' '2 1' '1 2' '3 4'
    spgpu sort a.mtx --permutation p.mtx | cmp - a.mtx
    expect 'array integer general' '2 1' 1 2 <p.mtx
    spgpu transpose a.mtx --conjugate | expect 'array complex general' '1 2' '1 -2' '3 -4'
    spgpu verify transpose a.mtx --conjugate --backend cpu
}
