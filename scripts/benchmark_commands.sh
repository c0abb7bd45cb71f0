#!/usr/bin/env bash
# Times whole commands, from files to a file, and prints tables in seconds.
#
#   scripts/benchmark_commands.sh [TABLE...]
#
#   scripts         beside the SciPy script and, where there is a GPU, the CuPy one
#   binary          the same from .npz to .npz, and then how fast each format is read
#   blocks          dense blocks, sums and PageRank on binary files, beside the SciPy script
#   selective       top-k and masked products beside the scripts in PEERS, of those in selective.py
#   real            the same on real matrices, from the folder SPGPU_MATRICES
#   auto            `auto` beside `cpu` and `gpu`, on each number of THREADS (2 and all)
#   auto_selective  the same for the jobs of `selective`
#   ranks           two of those jobs on one rank and on eight, with a thread each
#   inputs          each command on each kind of input, at two sizes
#   batch           300 files beside a shell loop of SciPy scripts, and beside one Python process
#   lanes           200 gzip files of mixed sizes, one at a time and with --jobs for every core
#
# PYTHON has SciPy. RUNS is the number of runs to take the median of (3), and PEER_RUNS that for
# peer.py if it differs. The other variables are those of benchmark.sh.
set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=scripts/benchmark_cases.sh
source "$(dirname "$0")/benchmark_cases.sh"

peer=("${PYTHON:-python3}" "$here/peer.py")
selective=("${PYTHON:-python3}" "$here/selective.py")
output=$MATRICES/output.mtx

has_gpu() {
    "$spgpu" gen mesh --rows 4 | "$spgpu" spmv - --backend gpu &>/dev/null
}

seconds_once() {
    rm -f "$output"
    local start=$EPOCHREALTIME
    "$@" >/dev/null
    awk "BEGIN { print $EPOCHREALTIME - $start }"
}

median() {
    sort -g | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] }'
}

seconds() {
    for _ in $(seq "${RUNS:-3}"); do
        seconds_once "$@"
    done | median
}

heading() {
    printf '\n|' && printf ' %s |' "$@"
    printf '\n|' && printf -- '---|%.0s' "$@"
    echo
}

# row NAME EXPRESSION...
row() {
    printf '| %s |' "$1"
    for cell in "${@:2}"; do
        awk "function min(a, b) { return a < b ? a : b } BEGIN { printf \" %.3g |\", $cell }"
    done
    echo
}

# Sets the array `job` to an operation and its files.
job_of() {
    job=("$1" "$2")
    [[ $1 != spgemm ]] || job+=("$2")
}

# scripts_table [npz]
scripts_table() {
    local libraries=(scipy) name operation path ours times output=$output
    ! has_gpu || libraries+=(cupy)
    heading job spgpu "${libraries[@]}" ratio
    for name in spgemm:{small-fem,small-mesh,mesh,27-point} spmv:27-point transpose:large-power-law; do
        wanted "$name" || continue
        operation=${name%:*} path=$(family "${name#*:}") times=()
        if (($#)); then
            path=$(as_npz "$path") output=$MATRICES/output.npz
            [[ $operation != spmv ]] || output=$MATRICES/output.npy
        fi
        job_of "$operation" "$path"
        [[ $output != *.npy ]] || job+=("$(block_for "$path" 1)")
        ours=$(seconds "$spgpu" "${job[@]}" -o "$output")
        [[ $operation != spmv ]] || job[2]=${job[2]:-ones}
        for library in "${libraries[@]}"; do
            times+=("$(RUNS=${PEER_RUNS:-${RUNS:-}} seconds "${peer[@]}" "$library" "${job[@]}" "$output")")
        done
        row "${name/:/, }" "$ours" "${times[@]}" "min(${times[0]}, ${times[-1]}) / $ours"
    done
}

as_npz() {
    [[ -e ${1%.*}.npz ]] || { "$spgpu" convert "$1" -o "${1%.*}.npz" && sync; }
    echo "${1%.*}.npz"
}

# reading_row NAME PATH OPTION...
reading_row() {
    row "$1" "$(stat -c %s "$2") / 1e6" "$(for _ in $(seq "${RUNS:-3}"); do
        "$spgpu" convert "${@:2}" --top 1 -v 2>&1 >/dev/null | awk '$2 == "read:" { print $3 }'
    done | median)"
}

binary_table() {
    local path compressed=$MATRICES/compressed.npz
    scripts_table npz
    path=$(family mesh)
    [[ -e $compressed ]] || "${PYTHON:-python3}" -c 'import sys, scipy.sparse as sp
sp.save_npz(sys.argv[2], sp.load_npz(sys.argv[1]))' "$(as_npz "$path")" "$compressed"
    heading 'the mesh as' MB 'seconds to read'
    reading_row 'Matrix Market' "$path"
    reading_row triplets "$(made triplets tail -n +3 "$path")" --triplets
    reading_row CSV "$(made csv sed '1,2d; s/ /,/g' "$path")" --triplets
    reading_row 'CSV in quotes' "$(made quoted sed '1,2d; s/ /","/g; s/.*/"&"/' "$path")" --triplets
    reading_row .npz "$(as_npz "$path")"
    reading_row 'compressed .npz' "$compressed"
}

# blocks_row NAME OUR-OPTIONS ARGUMENT...: the last argument is the output.
blocks_row() {
    local output=${*: -1} options ours theirs
    read -ra options <<<"$2"
    ours=$(seconds "$spgpu" "${@:3:3}" "${options[@]}" -o "$output")
    theirs=$(RUNS=${PEER_RUNS:-${RUNS:-}} seconds "${peer[@]}" scipy "${@:3}")
    row "$1" "$ours" "$theirs" "$theirs / $ours"
}

blocks_table() {
    local name path x
    heading job spgpu scipy ratio
    for name in mesh fem uniform power-law; do
        wanted $name || continue
        path=$(as_npz "$(family $name)")
        x=$(block_for "$path" 1)
        "$spgpu" transpose "$path" -o "$MATRICES/transposed.npz"
        blocks_row "32 columns, $name" '' spmv "$path" "$(block_for "$path" 32)" "$MATRICES/output.npy"
        blocks_row "A + Aᵀ, $name" '' add "$path" "$MATRICES/transposed.npz" "$MATRICES/output.npz"
        PEER_STEPS=30 blocks_row "30 steps, $name" "--steps 30 --alpha 0.85 --beta 0.15 --add $x" \
            spmv "$path" "$x" "$MATRICES/output.npy"
    done
}

selective_input() {
    made "$1" "${selective[@]}" make "$1" "${SCALE:-1}" /dev/stdout
}

# selective_job KIND PATH: sets the array `job` to the command of one of selective.py's jobs.
selective_job() {
    job=(spgemm "$2" "$2")
    case $1 in
    names) job+=(--op-b t --top 10) ;;
    ratings) job+=(--op-a t --top 100) ;;
    proteins) job+=(--top 200) ;;
    *) job+=(--mask "$2") ;;
    esac
}

# selective_rows NAME KIND PATH
selective_rows() {
    local library option ours time
    selective_job "$2" "$3"
    ours=$(seconds "$spgpu" "${job[@]}" -o "$output")
    for library in ${PEERS:-topn similaripy graphblas}; do
        [[ $library == graphblas ]] && option=--mask || option=--top
        [[ ${job[-2]} == "$option" ]] || continue
        time=$(seconds_once "${selective[@]}" "$library" "$2" "$3" "$output")
        row "$1, $library" "$ours" "$time" "$time / $ours"
    done
}

selective_table() {
    local name
    heading job spgpu script ratio
    for name in names ratings proteins social links; do
        wanted $name || continue
        selective_rows $name $name "$(selective_input $name)"
    done
}

# for_each_real_job FUNCTION: calls it with NAME KIND PATH, for real matrices as they are, and as
# their Kronecker products with a random matrix of a few rows.
for_each_real_job() {
    local name kind file rows path blocks
    while read -r name kind file rows; do
        path=$(made "plain-${file%%.*}" "$spgpu" sort "$SPGPU_MATRICES/$file" -q)
        ! wanted "$name" || "$1" "$name" "$kind" "$path"
        wanted "kron-$name" || continue
        blocks=$(made "blocks-$rows" "$spgpu" gen uniform --rows "$rows" --per-row 2 --field pattern)
        "$1" "kron-$name" "$kind" "$(made "kron-$rows-${file%%.*}" "$spgpu" gen kron "$blocks" "$path")"
    done <<'END'
cells ratings tenx_coexpress.mtx.gz 6
genes names tenx_coexpress.mtx.gz 6
compounds names chembl-IC50-346targets.mm 30
dblp-top proteins dblp.mtx.gz 6
dblp-triangles social dblp.mtx.gz 6
net25-triangles social Andrianov_net25.tar.gz 30
END
}

real_table() {
    heading job spgpu script ratio
    for_each_real_job selective_rows
}

# auto_rows NAME ARGUMENT...
auto_rows() {
    local threads backend times
    wanted "$1" || return 0
    for threads in ${THREADS:-2 $(nproc)}; do
        times=()
        for backend in auto cpu gpu; do
            times+=("$(seconds "$spgpu" "${@:2}" --backend $backend --threads "$threads" -o "$output")")
        done
        row "$1" "$threads" "${times[@]}" "${times[0]} / min(${times[1]}, ${times[2]})"
    done
}

auto_table() {
    local name path shape
    has_gpu || return 0
    heading job threads auto cpu gpu 'auto over the better'
    for name in small-mesh mesh fem power-law; do
        path=$(family $name)
        auto_rows "spgemm, $name" spgemm "$path" "$path"
    done
    for shape in 5k:2k 20k:5k 100k:2k; do
        path=$(made "counts-$shape" "$spgpu" gen uniform --rows "${shape%:*}" --cols "${shape#*:}" --per-row 256)
        auto_rows "XᵀX, ${shape/:/ × }" spgemm "$path" "$path" --op-a t
    done
    path=$(made embeddings "$spgpu" gen dense --rows 12k --cols 128 --to npy)
    auto_rows 'top 10, dense 12k × 128' spgemm "$path" "$path" --op-b t --top 10
    auto_rows 'sort, uniform' sort "$(family uniform --shuffle all)"
    auto_rows 'transpose, uniform' transpose "$(family uniform)"
}

auto_selective_rows() {
    selective_job "$2" "$3"
    auto_rows "$1" "${job[@]}"
}

auto_selective_table() {
    local name path
    has_gpu || return 0
    heading job threads auto cpu gpu 'auto over the better'
    for name in names ratings proteins social links; do
        auto_selective_rows $name $name "$(selective_input $name)"
    done
    path=$(selective_input names)
    auto_rows 'names, --count' spgemm "$path" "$path" --op-b t --count
    auto_rows 'names, --min --upper' spgemm "$path" "$path" --op-b t --min 0.5 --upper
}

# Seconds of the first rank, less its reading.
on_ranks() {
    rm -f "$output"
    mpirun -n "$1" --bind-to none "$spgpu-mpi" "${job[@]}" --backend cpu --threads 1 -v -o "$output" 2>&1 </dev/null |
        awk '$NF == "s" && $2 !~ /^(read|arrange):/ { sum += $3 } END { print sum }'
}

ranks_table() {
    local name one eight
    heading job 'one rank' 'eight ranks' ratio
    for name in ratings social; do
        wanted $name || continue
        selective_job $name "$(selective_input $name)"
        one=$(on_ranks 1) eight=$(on_ranks 8)
        row $name "$one" "$eight" "$one / $eight"
    done
}

as_symmetric() {
    "$spgpu" gen "$@" --lower | "$spgpu" sort - --by col | sed '1s/general/symmetric/'
}

# input_of KIND ROWS
input_of() {
    local mesh=(mesh --rows "$2") name=$1-$2
    case $1 in
    integer | pattern | complex) made "$name" "$spgpu" gen "${mesh[@]}" --field "$1" ;;
    symmetric) made "$name" as_symmetric "${mesh[@]}" ;;
    by-column) made "$name" "$spgpu" sort "$(input_of real "$2")" --by col ;;
    gzip) made "$name" gzip -1 -c "$(input_of real "$2")" ;;
    our-*)
        name=$MATRICES/$name.${1#our-}
        "$spgpu" gen "${mesh[@]}" -o "$name" && echo "$name"
        ;;
    *) made "real-$2" "$spgpu" gen "${mesh[@]}" ;;
    esac
}

# run_on KIND PATH COMMAND
run_on() {
    local more=()
    [[ $3 != trsv ]] || more=(--lower --unit-diagonal --alpha 0)
    job_of "$3" "$([[ $1 == piped ]] && echo - || echo "$2")"
    "$spgpu" "${job[@]}" "${more[@]}" -v -o "$output" 2>"$MATRICES/log" < <([[ $1 != piped ]] || cat "$2")
}

# A cell has the time and the peak memory on the large input, each with its growth from the small.
inputs_table() {
    local commands=(spgemm spmv sort transpose trsv verify info) kind paths command path
    heading input "${commands[@]}"
    for kind in real integer pattern complex symmetric by-column our-gz our-zst gzip piped; do
        wanted $kind || continue
        paths=("$(input_of $kind 300k)" "$(input_of $kind 3M)")
        printf '| %s |' $kind
        for command in "${commands[@]}"; do
            for path in "${paths[@]}"; do
                seconds run_on $kind "$path" "$command"
                awk '/peak memory/ { print $4 }' "$MATRICES/log"
            done | xargs | awk '{ printf " %.2f (%.0f×), %d (%.0f×) |", $3, $3 / $1, $4, $4 / $2 }'
        done
        echo
    done
}

shell_loop() {
    while (($#)); do
        "${peer[@]}" scipy spgemm "${@:1:3}"
        shift 3
    done
}

batch_table() {
    local kinds=(mesh stencil7 uniform circuit rmat) fields=(real integer pattern) pairs=() ours loop one
    local folder=$MATRICES/collection results=$MATRICES/results
    mkdir -p "$folder" "$results"
    for i in $(seq 300); do
        "$spgpu" gen "${kinds[i % 5]}" --field "${fields[i % 3]}" --rows $((50 << i % 7)) --seed "$i" -o "$folder/$i.mtx"
        pairs+=("$folder/$i.mtx" "$folder/$i.mtx" "$results/$i.mtx")
    done
    ours=$(seconds "$spgpu" batch "$folder" -q -- spgemm {} {} -o "$results/{name}.mtx")
    loop=$(seconds_once shell_loop "${pairs[@]}")
    one=$(seconds_once "${peer[@]}" scipy spgemm "${pairs[@]}")
    heading job spgpu 'shell loop' ratio 'one Python process' ratio
    row 'spgemm, 300 files' "$ours" "$loop" "$loop / $ours" "$one" "$one / $ours"
}

lanes_table() {
    local kinds=(mesh stencil7 uniform circuit rmat) folder=$MATRICES/gzipped one many
    mkdir -p "$folder"
    for i in $(seq 200); do
        [[ -e $folder/$i.mtx.gz ]] ||
            "$spgpu" gen "${kinds[i % 5]}" --rows $((1000 << i % 8)) --seed "$i" | gzip -1 >"$folder/$i.mtx.gz" &
        ((i % $(nproc))) || wait
    done
    wait
    one=$(seconds "$spgpu" batch "$folder" -q -- info {} --json)
    many=$(seconds "$spgpu" batch "$folder" -q --jobs "$(nproc)" -- info {} --json)
    heading job 'one at a time' "--jobs $(nproc)" ratio
    row 'info, 200 files' "$one" "$many" "$one / $many"
}

(($#)) || set -- scripts binary blocks auto inputs batch lanes
for table in "$@"; do
    "${table}_table"
done
