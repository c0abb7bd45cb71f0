#!/usr/bin/env bash
# Builds the benchmark matrices, times our kernels beside cuSPARSE's, and prints tables of ratios.
#
#   scripts/benchmark.sh [TABLE...]
#
# These tables are printed by default, and run on the families:
#
#   spgemm, spmv, spmv-pattern, transpose, sort-rows, sort-all, trsv, jacobi, add
#   spmv-N, trsv-N                           a block of N columns (32 by default)
#   spgemm-wide                              other shapes and types
#   spgemm-structures, transpose-structures  structures that lie between the families
#
# These are printed only if they are named:
#
#   spgemm-sweep      bands of each row length and spread
#   OP-real, OP-kron  spgemm, spmv, sort or transpose on the matrices in the folder SPGPU_MATRICES
#
# SPGPU is the program, BACKENDS what it runs on, and CUSPARSE a file of that library to load. CASES
# is a pattern that picks rows by name. SEED and SCALE vary the families. MATRICES is a folder to keep
# the generated files in (they take 20 GB), and each table's records, from which `spgpu summary` also
# gives the peak memory as CSV.
set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=scripts/benchmark_cases.sh
source "$(dirname "$0")/benchmark_cases.sh"

# compare NAME ARGUMENT...: prints a record for each back end. A wrong answer fails this script.
compare() {
    local backend record library
    wanted "$1" || return 0
    for backend in ${BACKENDS:-gpu cusparse}; do
        library=()
        [[ $backend != cusparse || -z ${CUSPARSE:-} ]] || library=(--cusparse "$CUSPARSE")
        record=$("$spgpu" bench "${@:2}" --backend "$backend" "${library[@]}" --json)
        echo "${record//"$MATRICES"\//}"
    done
}

family_row() {
    local name=$2 path
    case $1 in
    spgemm) path=$(family "$name") && compare "$name" spgemm "$path" "$path" ;;
    add) path=$(family "$name") && compare "$name" add "$path" "$path" --op-b t ;;
    spmv | transpose) compare "$name" "$1" "$(family "$name")" ;;
    spmv-pattern) compare "$name" spmv "$(family "$name" --field pattern)" ;;
    spmv-[1-9]*) path=$(family "$name") && compare "$name" spmv "$path" "$(block_for "$path" "${1#*-}")" ;;
    sort-rows | sort-all) compare "$name" sort "$(family "$name" --shuffle "${1#sort-}")" ;;
    trsv) compare "$name" trsv "$(family "$name" --lower)" --runs 3 --warmup 1 ;;
    trsv-[1-9]*)
        path=$(family "$name" --lower)
        compare "$name" trsv "$path" "$(block_for "$path" "${1#*-}")" --runs 3 --warmup 1
        ;;
    jacobi) # a sweep is a fiftieth of this, and its peer is an SpMV with the same triangle
        BACKENDS=${BACKENDS:-gpu} compare "$name" trsv "$(family "$name" --lower)" --method jacobi --sweeps 50
        BACKENDS=${BACKENDS:-cusparse} compare "$name" spmv "$(family "$name" --lower)"
        ;;
    *) echo "benchmark.sh: there is no table '$1'" >&2 && exit 2 ;;
    esac
}

family_rows() {
    local name
    for name in $(family_names); do
        # The square of the last would not fit on the device.
        [[ "$1 $name" == 'spgemm large-power-law' ]] || ! wanted "$name" || family_row "$1" "$name"
    done
}

structure_rows() {
    local name path
    for name in $(structure_names); do
        wanted "$name" || continue
        path=$(structure "$name")
        if [[ $1 == spgemm ]]; then
            compare "$name" spgemm "$path" "$path"
        else
            compare "$name" "$1" "$path"
        fi
    done
}

(($#)) || set -- spgemm{,-wide,-structures} spmv{,-pattern,-32} add transpose{,-structures} sort-{rows,all} \
    trsv{,-32} jacobi
for table in "$@"; do
    case $table in
    spgemm-wide) wide_rows ;;
    spgemm-sweep) sweep_rows ;;
    *-structures) structure_rows "${table%-*}" ;;
    *-real | *-kron) real_rows "${table%-*}" "${table#*-}" ;;
    *) family_rows "$table" ;;
    esac >"$MATRICES/$table.jsonl"
    printf '\n%s\n' "$table"
    [[ ! -s $MATRICES/$table.jsonl ]] || "$spgpu" summary "$MATRICES/$table.jsonl"
done
