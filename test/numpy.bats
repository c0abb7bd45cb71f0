#!/usr/bin/env bats
# SciPy's .npz and NumPy's .npy, in and out.

load common

numpy_files() {
    "${PYTHON:-python3}" "$BATS_TEST_DIRNAME/numpy_files.py" "$1"
}

@test "every layout and type that SciPy saves is read" {
    numpy_files layouts
}

@test "unsorted entries, duplicates, any index type and sparse vectors are read" {
    numpy_files disorder
}

@test "every type, order and version of array that NumPy saves is read" {
    numpy_files arrays
}

@test "large integers, NaN, -0 and stored zeros come back" {
    numpy_files bits
}

@test "vast dimensions are read, and written as coo" {
    numpy_files vast
}

@test "each command writes what SciPy and NumPy open" {
    numpy_files commands
}

@test "symmetric storage is expanded, and a pattern becomes ones" {
    numpy_files symmetric
}

@test "convert scales and selects as NumPy does" {
    numpy_files convert
}

@test "dense arrays multiply to the bits that their nonzeros give" {
    numpy_files dense_products
}

@test "a damaged or lying file is refused by its cause, in little memory" {
    numpy_files refusals
}

@test "files of over 4 GiB and 2^31 entries go both ways" {
    [[ -n ${SPGPU_LARGE:-} ]] || skip "SPGPU_LARGE is not set"
    numpy_files large
}

@test "the bytes do not depend on threads, panels, pipes or compression" {
    spgpu gen rmat --rows 8k -o a.npz
    for options in '' '--top 3'; do
        # shellcheck disable=SC2206 # the options are words
        local product=(spgpu spgemm a.npz a.npz $options)
        "${product[@]}" -o c.npz
        "${product[@]}" --threads 3 --memory 100K -o panels.npz
        "${product[@]}" --threads 1 --memory 100K --to npz | cmp - c.npz
        "${product[@]}" -o c.npz.gz
        cmp c.npz panels.npz
        gzip -dc c.npz.gz | cmp - c.npz
        "${product[@]}" | cmp - <(spgpu convert - <c.npz.gz)
    done
    no_temporary_file
}

@test "--to goes before the name, and is only for a matrix that no terminal gets" {
    spgpu sort "$DATA/report_a.mtx" --to npz -o a.csv
    spgpu sort a.csv --to mtx -o a.npy
    spgpu sort "$DATA/report_a.mtx" | without_comments | cmp - a.npy
    fails 2 "--to is for a matrix" spgpu info a.csv --to npz
    fails 2 "--to is for a matrix" spgpu spgemm a.csv a.csv --count --to npz
    fails 2 "writes no .npz files" spgpu info a.csv -o report.npz
    run in_terminal 80 24 spgpu sort a.csv --to npy
    [[ $output == *"not for a terminal"* ]]
}

@test "a dense file that no disk could hold is refused at once" {
    mtx a.mtx 'coordinate real general' '1000000000 1000000000 1' '1 1 1'
    fails 5 "more than its disk holds" spgpu convert a.mtx -o a.npy
    no_temporary_file
}

@test "info, spy, verify, bench and batch take them" {
    mkdir in
    spgpu gen mesh --rows 100 -o in/a.npz
    spgpu convert in/a.npz -o a.mtx
    spgpu spmv a.mtx -o y.npy
    diff <(spgpu info in/a.npz | tail -n +2) <(spgpu info a.mtx | tail -n +2)
    diff <(spgpu spy - <in/a.npz) <(spgpu spy - <a.mtx)
    spgpu verify in/a.npz
    spgpu verify in/a.npz a.mtx
    spgpu verify spmv in/a.npz --result y.npy
    spgpu verify sort a.mtx --result in/a.npz
    # shellcheck disable=SC2002 # it must be a pipe
    cat in/a.npz | spgpu verify spgemm - - --as-is
    spgpu bench transpose in/a.npz --runs 1
    spgpu batch in --to npy -- transpose {} -o 'out/{name}.bin'
    spgpu verify transpose a.mtx --result out/a.bin
}

@test "a zip archive that starts with an array still stands for its Matrix Market file" {
    needs_program zip
    spgpu gen mesh --rows 10k -o a.mtx
    spgpu spmv a.mtx -o y.npy
    zip -q both.zip y.npy a.mtx
    spgpu sort both.zip | cmp - a.mtx
    spgpu sort <(cat both.zip) | cmp - a.mtx
}

@test "a large file that many threads fill has the bytes that one thread writes" {
    spgpu gen mesh --rows 150k -o a.npz
    spgpu spgemm a.npz a.npz --threads 8 --memory 20M -o many.npz
    spgpu spgemm a.npz a.npz --threads 1 --to npz | cmp - many.npz
}
