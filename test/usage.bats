#!/usr/bin/env bats
# Options, back ends, gen and bench.

load common

@test "help lists the commands and each one's options" {
    [[ $(spgpu --help) == *spgemm*spmv*bench* ]]
    [[ $(spgpu spgemm --help) == Example:*--drop-zeros*--backend* ]]
}

@test "only verify's and bench's help list cuSPARSE's options, and an operation's points there" {
    for command in verify bench; do
        [[ $(spgpu "$command" --help) == *'cusparse back end:'*--cusparse*--alg\ *--index*--format* ]]
    done
    for command in help spgemm sort; do
        spgpu "$command" --help >page
        run ! grep -E -e '--(cusparse|alg|index|format|as-is) ' page
        grep 'cusparse are listed in .spgpu verify --help' page
    done
}

@test "help groups the options, and names their defaults" {
    [[ $(spgpu add --help) == *--alpha*'(default: 1)'*'select from the result'*--lower* ]]
    [[ $(spgpu trsv --help) == *--lower*'for --method jacobi:'*--max-iter*'(default: 200)'* ]]
    [[ $(spgpu trsv --help) != *'select from the result'* ]]
}

@test "bad usage is exit 2" {
    fails 2 'no command' spgpu
    fails 2 "unknown command 'multiply'" spgpu multiply
    fails 2 'usage: spgpu spgemm A B' spgpu spgemm a.mtx
    fails 2 'usage: spgpu spmv' spgpu verify spmv
    fails 2 "unknown option '--bogus'" spgpu sort a.mtx --bogus
    fails 2 '--type needs a value' spgpu sort a.mtx --type
    fails 2 '--count is not an option of sort' spgpu sort a.mtx --count
    fails 2 '--beta needs --add' spgpu spmv a.mtx --beta 2
    fails 2 '--alg needs --backend cusparse' spgpu spmv a.mtx --alg 1
    fails 2 'only csr' spgpu spgemm a.mtx a.mtx --backend cusparse --format coo
    fails 2 'no .xz files' spgpu sort a.mtx -o a.mtx.xz
    fails 2 'no .tar.gz files' spgpu sort a.tar.gz -o a.tar.gz
    fails 2 'usage: spgpu bench' spgpu bench info a.mtx
    fails 2 'usage: spgpu info' spgpu info a.mtx b.mtx
    fails 2 'usage: spgpu spy' spgpu spy
    fails 2 'usage: spgpu verify' spgpu verify
    fails 2 '--type all works only with verify' spgpu sort a.mtx --type all
    fails 2 'the one type' spgpu verify spmv a.mtx --result y.mtx --type all
    fails 2 'one algorithm for sort' spgpu sort a.mtx --backend cusparse --alg 1
    fails 2 'is over 65536 bytes' spgpu verify spmv a.mtx -o "$(printf '%070000d' 0)"
    fails 3 'File name too long' spgpu verify spmv "$(printf '%05000d' 0)"
    for option in --threads=0 --memory=lots --alpha={1+,nan,2ii} --op=x --backend=tpu --type=q; do
        fails 2 "${option%=*}" spgpu spmv a.mtx "$option"
    done
    SPGPU_BACKEND=tpu fails 2 SPGPU_BACKEND spgpu spmv a.mtx
}

@test "a back end that is asked for by name is not replaced" {
    needs_no_gpu
    fails 5 'gpu back end is unavailable' spgpu spmv "$DATA/report_a.mtx" --backend gpu
    SPGPU_BACKEND=cusparse fails 5 'cusparse back end' spgpu sort "$DATA/report_a.mtx"
    fails 5 'gpu back end' spgpu bench spmv "$DATA/report_a.mtx" --backend gpu
    SPGPU_BACKEND=gpu spgpu spmv "$DATA/report_a.mtx" --backend auto
}

@test "gpu: a device that does not exist is exit 5" {
    needs_gpu
    fails 5 'no GPU 99' spgpu spmv "$DATA/report_a.mtx" --backend gpu --device 99
}

@test "-v tells the back end, the sizes and the phases" {
    [[ $(spgpu spgemm "$DATA"/report_{a,b}.mtx -v 2>&1 >/dev/null) == *4x4*read:*'back end: cpu'*'12 entries'*write:* ]]
}

@test "gen makes grids of the known sizes" {
    [[ $(spgpu gen stencil7 --rows 1000 | sed -n 2p) == '1000 1000 6400' ]]
    [[ $(spgpu gen stencil27 --rows 1k | sed -n 2p) == '1000 1000 21952' ]]
    [[ $(spgpu gen fem --rows 3e3 | sed -n 2p) == '3000 3000 197568' ]]
    [[ $(spgpu gen mesh --rows 100 | sed -n 2p) == '100 100 622' ]]
    fails 2 "'blob' is no kind" spgpu gen blob --rows 5
    fails 2 usage spgpu gen mesh
}

@test "gen depends on the seed and not on the threads" {
    for kind in mesh uniform band circuit rmat; do
        spgpu gen $kind --rows 9000 --seed 5 --threads 1 -o a.mtx
        spgpu gen $kind --rows 9000 --seed 5 --threads 3 | cmp - a.mtx
        spgpu gen $kind --rows 9000 --seed 6 -o b.mtx
        run ! cmp -s a.mtx b.mtx
        spgpu gen $kind --rows 1 | spgpu spmv -
    done
}

@test "a band's rows keep within their spread" {
    spgpu gen band --rows 2000 --per-row 6 --spread 30 | spgpu convert - --ones | awk '
        NR > 2 { if (!($1 in first)) first[$1] = $2; if ($2 - first[$1] > widest) widest = $2 - first[$1] }
        END { exit widest != 29 || length(first) != 2000 }'
    fails 2 '--spread is for band' spgpu gen uniform --rows 5 --spread 2
}

@test "gen kron multiplies out" {
    mtx a.mtx 'coordinate integer symmetric' '2 2 1' '2 1 3'
    mtx b.mtx 'coordinate integer general' '1 2 2' '1 1 5' '1 2 -1'
    spgpu gen kron a.mtx b.mtx |
        expect 'coordinate integer general' '2 4 4' '1 3 15' '1 4 -3' '2 1 15' '2 2 -3'
}

@test "gen refuses what it cannot make" {
    fails 2 '--per-row is for' spgpu gen mesh --rows 5 --per-row 2
    fails 2 '--cols is for' spgpu gen mesh --rows 5 --cols 2
    fails 2 'at most 2147483647' spgpu gen uniform --rows 3G
    fails 2 'needs a square' spgpu gen uniform --rows 5 --cols 2 --lower
    fails 2 contradict spgpu gen mesh --rows 5 --field complex --type CUDA_R_32F
    mtx wide.mtx 'coordinate pattern general' '1 70000 1' '1 1'
    mtx vast.mtx 'coordinate pattern general' '1 7000000000 1' '1 1'
    mtx large.mtx 'coordinate integer general' '1 1 1' '1 1 100000000'
    fails 3 'at most 2147483647' spgpu gen kron wide.mtx wide.mtx
    fails 3 dwarf spgpu gen kron vast.mtx wide.mtx
    fails 4 'cannot be exact' spgpu gen kron large.mtx large.mtx
    spgpu gen kron large.mtx wide.mtx --field pattern | expect 'coordinate pattern general' '1 70000 1' '1 1'
}

@test "bench times and checks each operation on each back end that is here" {
    spgpu gen rmat --rows 500 --shuffle all -o a.mtx
    for arguments in 'spgemm a.mtx a.mtx --op-a t' 'spmv a.mtx' 'sort a.mtx' 'transpose a.mtx'; do
        read -ra words <<<"$arguments"
        spgpu bench "${words[@]}" --json --runs 2 --type c | json "all(
            x['op'] == '${words[0]}' and x['type'] == 'c' and x['verified'] is True and
            x['time_ms'] > 0 and x['gbytes_per_s'] > 0 and min(x['setup_ms'], x['gflops']) >= 0
            for x in lines)"
    done
    [[ $(spgpu bench spmv a.mtx) == *gpu*cusparse*cpu*right ]]
}

@test "file names stay text in JSON" {
    cp "$DATA/report_a.mtx" $'a "b\\\n\xff\xc3\xa9.mtx'
    spgpu bench sort ./*.mtx --json --backend cpu | json 'lines[0]["inputs"] == ["./a \"b\\\n\ufffd\xe9.mtx"]'
}

@test "a name that promises another format is refused" {
    for ending in mat h5ad parquet rds csv CSV.gz png json; do
        fails 2 "no .$ending files" spgpu sort "$DATA/report_a.mtx" -o "out.$ending"
    done
    fails 2 'no .png files' spgpu info "$DATA/report_a.mtx" -o out.png
    fails 2 'no .jpg files, only text or a .png' spgpu spy "$DATA/report_a.mtx" -o out.jpg
    fails 2 'no .csv files' spgpu sort "$DATA/report_a.mtx" --permutation p.csv
    spgpu info "$DATA/report_a.mtx" --json -o out.json
    spgpu sort "$DATA/report_a.mtx" -o from.csv.mtx
}

@test "a mistyped option gets a suggestion that the command takes" {
    fails 2 'did you mean --op?' spgpu verify spmv a.mtx --opp
    fails 2 'did you mean --count?' spgpu --cuont spgemm a.mtx a.mtx
    fails 2 "unknown option '--cuont'; see" spgpu sort a.mtx --cuont
}

@test "gen gives the mean that is asked for, up to a full matrix" {
    [[ $(spgpu gen uniform --rows 600 --cols 600 --per-row 600 | sed -n 2p) == '600 600 360000' ]]
    [[ $(spgpu gen uniform --rows 600 --per-row 150 | sed -n 2p) == '600 600 90000' ]]
    [[ $(spgpu gen rmat --rows 300 --per-row 200 | sed -n 2p) == '300 300 60000' ]]
    [[ $(spgpu gen circuit --rows 40 --per-row 99 | sed -n 2p) == '40 40 1600' ]]
}

@test "OMP_NUM_THREADS is the default for --threads" {
    [[ $(OMP_NUM_THREADS=37 spgpu info) == *'37 threads'* ]]
}

@test "threads wait briefly before they sleep, unless the environment says how" {
    [[ $(OMP_DISPLAY_ENV=verbose spgpu --version 2>&1) == *"GOMP_SPINCOUNT = '1000'"* ]]
    [[ $(OMP_WAIT_POLICY=passive OMP_DISPLAY_ENV=verbose spgpu --version 2>&1) == *"GOMP_SPINCOUNT = '0'"* ]]
}

@test "under OMP_PROC_BIND the second process has every core" {
    touch a.mtx
    OMP_PROC_BIND=true spgpu batch a.mtx -- info --json -o '{name}.json'
    spgpu info --json | cmp - a.json
}
