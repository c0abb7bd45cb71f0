#!/usr/bin/env bats
# add, and the matrices that gen makes for it.

load common

@test "the pattern is the union, and integers stay exact" {
    mtx a.mtx 'coordinate integer general' '2 3 2' '1 1 4503599627370496' '2 3 5'
    mtx b.mtx 'coordinate integer general' '3 2 3' '1 1 1' '2 1 7' '3 2 5'
    spgpu add a.mtx b.mtx --op-b t --beta -1 |
        expect 'coordinate integer general' '2 3 3' '1 1 4503599627370495' '1 2 -7' '2 3 0'
    spgpu add a.mtx b.mtx --op-a t --beta -1 --drop-zeros --no-diagonal |
        expect 'coordinate integer general' '3 2 1' '2 1 -7'
    fails 4 'cannot be exact' spgpu add a.mtx a.mtx
    fails 3 'cannot add a.mtx (2x3) and b.mtx (3x2)' spgpu add a.mtx b.mtx
    fails 3 'as the mask of a sum that is 2x3' spgpu add a.mtx a.mtx --mask b.mtx
}

@test "a matrix is shifted by the identity" {
    mtx a.mtx 'coordinate real general' '2 2 2' '1 1 3' '1 2 1'
    spgpu gen identity --rows 2 | spgpu add a.mtx - --beta -0.5 |
        expect 'coordinate real general' '2 2 3' '1 1 2.5' '1 2 1' '2 2 -0.5'
}

@test "empty and vast matrices are added" {
    mtx none.mtx 'coordinate real general' '3 0 0'
    spgpu add none.mtx none.mtx --alpha 2 | cmp - none.mtx
    mtx vast.mtx 'coordinate integer general' '1099511627776 1099511627776 1' '9 1099511627776 3'
    spgpu add vast.mtx vast.mtx --op-b t --alpha 2 | expect 'coordinate integer general' \
        '1099511627776 1099511627776 2' '9 1099511627776 6' '1099511627776 9 3'
}

@test "sums agree with SciPy" {
    spgpu gen uniform --rows 500 --cols 300 -o a.mtx
    spgpu gen rmat --rows 20k --field complex -o b.mtx
    oracle add cpu a.mtx b.mtx
}

# same_bytes PROGRAM: its gpu back end writes the cpu's bytes, and verify agrees.
same_bytes() {
    spgpu gen circuit --rows 30k -o a.npz
    for options in '--alpha 0.3' '--op-a h --type c --top 2' '--op-b t --exclude a.npz --upper'; do
        read -ra words <<<"$options"
        "$1" add a.npz a.npz "${words[@]}" --backend gpu | cmp - <(spgpu add a.npz a.npz "${words[@]}")
        "$1" verify add a.npz a.npz "${words[@]}"
    done
}

@test "a sum in a device's memory has the cpu's bytes" {
    same_bytes spgpu-faulty
}

@test "so has one on the GPU" {
    needs_gpu
    same_bytes spgpu
}

@test "verify judges another program's sum, and bench times ours" {
    spgpu gen uniform --rows 50 -o a.mtx
    spgpu add a.mtx a.mtx --op-b t -o c.mtx
    spgpu verify add a.mtx a.mtx --op-b t --result c.mtx
    run -1 spgpu verify add a.mtx a.mtx --result c.mtx
    spgpu bench add a.mtx a.mtx --json | json 'all(line["verified"] for line in lines)'
    spgpu verify add a.mtx a.mtx --repro report
    [[ -s report/report.md && -s report/repro.c ]]
}

@test "gen dense and gen awkward depend on the seed alone" {
    spgpu gen dense --rows 3 --cols 2 --field integer | spgpu info - --json |
        json 'lines[0]["format"] == "array" and lines[0]["stored"] == 6 == lines[0]["nnz"]'
    fails 2 'cannot be a pattern' spgpu gen dense --rows 3 --field pattern
    spgpu gen awkward --seed 5 --threads 1 | cmp - <(spgpu gen awkward --seed 5 --threads 3)
    for seed in {1..40}; do
        spgpu gen awkward --seed "$seed" | spgpu info - --json
    done | json 'all(any(trait(line) for line in lines) for trait in [
        lambda line: line["empty_rows"] > 0 < line["nnz"], lambda line: line["zeros"],
        lambda line: line["row_length_max"] == line["cols"] > 1000, lambda line: not line["cols"]])'
}
