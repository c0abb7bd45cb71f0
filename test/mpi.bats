#!/usr/bin/env bats
# spgpu-mpi, with several ranks on this machine.

load common

export ASAN_OPTIONS=detect_leaks=0 # Open MPI leaks

# on RANKS ARGUMENT...: of standard error it keeps our lines, since mpirun adds its own to a failure.
# Rank 1 first runs the shell command in SECOND_RANK. Ranks have GRACE seconds to end after a failure.
on() {
    # shellcheck disable=SC2016 # each rank's shell expands it
    local code=0 rank='((OMPI_COMM_WORLD_RANK != 1)) || eval "${SECOND_RANK:-}"; exec spgpu-mpi "$@"'
    OMPI_MCA_odls_base_sigkill_timeout=${GRACE:-0} timeout 120 mpirun --allow-run-as-root --oversubscribe \
        --bind-to none -n "$1" bash -c "$rank" - "${@:2}" </dev/null 2>errors || code=$?
    grep ^spgpu errors >&2 || ((code == 0)) || cat errors >&2
    return $code
}

# same_on RANKS ARGUMENT...: the ranks write what one process writes.
same_on() {
    on "$1" spgemm "${@:2}" -o ranks.mtx
    spgpu spgemm "${@:2}" --backend cpu | cmp - ranks.mtx
}

@test "1, 2 and 3 ranks write the bytes of one process, in one round or many" {
    spgpu gen rmat --rows 2000 -o a.mtx
    same_on 1 a.mtx a.mtx
    same_on 2 a.mtx a.mtx --op-a t --alpha 1-2i
    same_on 3 a.mtx a.mtx --op-b t --add a.mtx --beta -1 --drop-zeros --memory 1M
    [[ $(on 3 spgemm a.mtx a.mtx --count) == "$(spgpu spgemm a.mtx a.mtx --count)" ]]
}

@test "ranks select what one process selects" {
    spgpu gen rmat --rows 2000 --per-row 20 -o a.mtx
    same_on 3 a.mtx a.mtx --op-a t --top 5 --no-diagonal --exclude a.mtx
    same_on 2 a.mtx a.mtx --mask a.mtx --lower --add a.mtx --memory 100K
    [[ $(on 3 spgemm a.mtx a.mtx --min 0.1 --count) == "$(spgpu spgemm a.mtx a.mtx --min 0.1 --count)" ]]
}

@test "ranks write the binary files of one process" {
    spgpu gen rmat --rows 2000 -o a.npz
    same_on 3 a.npz a.npz --to npz --memory 1M
    same_on 2 a.npz a.npz --to npz --top 3 --type c
    same_on 2 a.npz a.npz --to npy --type s
}

@test "there may be more ranks than rows" {
    mtx vast.mtx 'coordinate integer general' '1099511627776 1099511627776 2' '9 1099511627776 3' '1099511627776 9 2'
    mtx empty.mtx 'coordinate real general' '0 0 0'
    same_on 3 vast.mtx vast.mtx
    same_on 2 empty.mtx empty.mtx
}

@test "what ranks cannot share is refused" {
    fails 2 'one uncompressed file' on 2 spgemm "$DATA"/report_{a,b}.mtx -o out.mtx.gz
    fails 2 'none may be a pipe' on 2 spgemm - - -o out.mtx
    fails 2 'only a whole product' on 1 spgemm a.mtx a.mtx -o out.mtx --backend cusparse
    fails 2 'did you mean' on 2 spgem
}

@test "a failure on one rank is one message, and leaves the old output" {
    echo old >out.mtx
    mkdir other && cp "$DATA/report_a.mtx" a.mtx
    job=(spgemm a.mtx a.mtx -o "$PWD/out.mtx")
    SECOND_RANK='cd other' fails 3 'rank 1: a.mtx: No such file' on 3 "${job[@]}"
    old_output_is_intact
    cp "$DATA/report_b.mtx" other/a.mtx
    SECOND_RANK='cd other' fails 3 'not those that rank 0 read' on 2 "${job[@]}"
    SECOND_RANK='cd other' fails 5 'every rank must see its folder' on 2 spgemm a.mtx a.mtx -o out.mtx
    spgpu gen mesh --rows 60000 -o a.mtx
    SECOND_RANK='ulimit -f 20000' fails 5 'cannot write: File too large' on 2 "${job[@]}"
    old_output_is_intact
}

@test "a rank that is killed leaves the old output" {
    echo old >out.mtx
    spgpu gen stencil27 --rows 100000 -o a.mtx
    GRACE=1 on 2 spgemm a.mtx a.mtx --memory 1M -o out.mtx 3>&- &
    while [[ -z $(find . -name '.spgpu-*.part' -size +0) ]]; do
        kill -0 $!
        sleep 0.01
    done
    first=$(find . -name '.spgpu-*.part' | cut -d - -f 2)
    kill -KILL "$first"
    wait $! || true
    old_output_is_intact
}

@test "a batch on ranks runs each job once, with one log, and resumes" {
    mkdir c
    for seed in {1..12}; do
        spgpu gen mesh --rows 300 --seed "$seed" -o "c/$seed.mtx"
    done
    spgpu batch c -- spgemm {} {} -o 'alone/{name}'
    echo nonsense >c/bad.mtx
    for ranks in 1 2 3; do
        run -1 on $ranks batch c --log "log$ranks" -- spgemm {} {} -o "$ranks/{name}"
        [[ $output == *'1 of 13 jobs failed' ]]
        diff -r alone $ranks
        json 'len(lines) == len({x["input"] for x in lines}) == 13' <"log$ranks"
    done
    cp c/1.mtx c/bad.mtx
    run -0 on 2 batch c --log log3 --resume -- spgemm {} {} -o '3/{name}'
    [[ $output == *'12 skipped'* ]]
    fails 2 'same output' on 2 batch c -- sort {} -o one
}

@test "the output's path may hold a colon, under ROMIO too" {
    mkdir 12:30
    for io in '' ^ompio; do
        [[ -z $io ]] || ompi_info | grep 'io: romio' || skip "no ROMIO"
        OMPI_MCA_io=$io on 2 spgemm "$DATA"/report_{a,b}.mtx -o 12:30/c:d.mtx
        spgpu spgemm "$DATA"/report_{a,b}.mtx | cmp - 12:30/c:d.mtx
    done
}

@test "other commands run once" {
    on 2 sort "$DATA/report_a.mtx" | cmp - "$DATA/report_a.mtx"
}

@test "gpu: ranks that share a card write the cpu's bytes" {
    needs_gpu
    spgpu gen rmat --rows 20000 -o a.mtx
    same_on 4 a.mtx a.mtx --backend gpu --memory 16M
    same_on 3 a.mtx a.mtx --backend gpu --top 10 --upper
    mkdir c && cp "$DATA"/report_{a,b,c}.mtx c
    on 3 batch c -- verify spgemm {} {} --backend gpu
}
