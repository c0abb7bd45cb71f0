# The program and the matrices of the benchmarks, which source this.
# shellcheck shell=bash

spgpu=${SPGPU:-build/spgpu}
here=$(dirname "$0")
if [[ -z ${MATRICES:-} ]]; then
    MATRICES=$(mktemp -d)
    trap 'rm -rf "$MATRICES"' EXIT
fi
mkdir -p "$MATRICES"

wanted() {
    [[ $1 =~ ^(${CASES:-.*})$ ]]
}

# made NAME COMMAND...: prints the path of a file, which holds the command's output.
made() {
    local path="$MATRICES/$1-${SCALE:-1}-${SEED:-1}.mtx"
    if [[ ! -e $path ]]; then
        "${@:2}" >"$path.part"
        mv "$path.part" "$path"
    fi
    echo "$path"
}

family_names() {
    cut -d ' ' -f 1 "$here/families.txt"
}

# family NAME GEN-OPTION...
family() {
    local kind rows more options variant="$*"
    read -r _ kind rows more < <(grep "^$1 " "$here/families.txt")
    read -ra options <<<"$more"
    made "${variant// /-}" "$spgpu" gen "$kind" --seed "${SEED:-1}" "${options[@]}" "${@:2}" \
        --rows "$(awk "BEGIN { print $rows * ${SCALE:-1} }")"
}

# The rows, columns and stored entries of a file.
sizes() {
    [[ $("$spgpu" verify "$1" -q) =~ :\ ([0-9]+)x([0-9]+),.*\ ([0-9]+)\ stored ]]
    echo "${BASH_REMATCH[@]:1}"
}

# block_for MATRIX COLUMNS: prints the path of a dense block that the matrix can multiply.
block_for() {
    local rows path
    read -r _ rows _ < <(sizes "$1")
    path=$MATRICES/block-$rows-$2.npy
    [[ -e $path ]] || "$spgpu" gen dense --rows "$rows" --cols "$2" -o "$path"
    echo "$path"
}

# ones ROWS COLUMNS: a pattern with an entry in each row, in the columns on standard input.
ones() {
    printf '%%%%MatrixMarket matrix coordinate pattern general\n%s %s %s\n' "$1" "$2" "$1"
    awk '{ print NR, $1 }'
}

# Joins each 8 neighbouring rows of a matrix, and smooths that with it, as algebraic multigrid does.
prolongator() {
    local rows
    read -r rows _ < <(sizes "$1")
    seq "$rows" | awk '{ print int(($1 + 7) / 8) }' | ones "$rows" $(((rows + 7) / 8)) |
        "$spgpu" spgemm "$1" -
}

numbered_at_random() {
    local rows permutation
    read -r rows _ < <(sizes "$1")
    permutation=$(made "permutation-$rows" ones "$rows" "$rows" < <(shuf -i "1-$rows" --random-source "$1"))
    "$spgpu" spgemm "$permutation" "$1" --to npz | "$spgpu" spgemm - "$permutation" --op-b t --to npz
}

with_dense_column() {
    local rows
    read -r rows _ < <(sizes "$1")
    seq "$rows" | ones "$rows" "$rows" |
        "$spgpu" spgemm "$1" - --add <(seq "$rows" | sed 's/.*/1000/' | ones "$rows" "$rows")
}

wide_rows() {
    local name type a p ap x
    for name in mesh 27-point power-law; do
        a=$(family $name)
        for type in s c z; do
            compare "$name-in-$type" spgemm "$a" "$a" --type $type
        done
    done
    x=$(made tall "$spgpu" gen uniform --rows 2M --cols 200k --per-row 4)
    compare tall-AAt spgemm "$x" "$x" --op-b t
    compare tall-AtA spgemm "$x" "$x" --op-a t
    x=$(made counts "$spgpu" gen uniform --rows 10k --cols 5k --per-row 256.5)
    compare XtX-at-5-percent spgemm "$x" "$x" --op-a t
    a=$(family 27-point)
    p=$(made prolongator prolongator "$a")
    ap=$(made ap "$spgpu" spgemm "$a" "$p")
    compare multigrid-AP spgemm "$a" "$p"
    compare multigrid-R-AP spgemm "$p" "$ap" --op-a t
    x=$(made other "$spgpu" gen uniform --rows "$(sizes "$(family power-law)" | cut -d ' ' -f 1)" --cols 5M --per-row 30)
    compare power-law-by-wide spgemm "$(family power-law)" "$x"
    a=$(made scattered numbered_at_random "$(family mesh)")
    compare mesh-at-random spgemm "$a" "$a"
    a=$(made column with_dense_column "$(family mesh)")
    compare dense-column spgemm "$a" "$a"
    a=$(made row "$spgpu" transpose "$a")
    compare dense-row spgemm "$a" "$a"
}

# real_rows OPERATION real|kron. A product is A A, or the smaller Gram matrix of one that is not square.
# `kron` first scales each up to a few million entries.
real_rows() {
    local path name rows columns entries op blocks
    for path in "$SPGPU_MATRICES"/*.{mtx,mm,mtx.gz,tar.gz}; do
        name=$(basename "$path") && name=${name%%.*}
        [[ -e $path ]] || continue
        wanted "$name" || continue
        read -r rows columns entries < <(sizes "$path")
        op=--op-a=n
        ((rows <= columns)) || op=--op-a=t
        ((rows >= columns)) || op=--op-b=t
        if [[ $2 == kron ]]; then
            blocks=$(made "blocks-$name" "$spgpu" gen uniform --rows $((1000000 / entries + 2)) --per-row 2)
            path=$(made "kron-$name" "$spgpu" gen kron "$blocks" "$path")
        fi
        case $1 in
        spgemm) compare "$name" spgemm "$path" "$path" "$op" ;;
        sort) compare "$name" sort "$path" --by col ;;
        *) compare "$name" "$1" "$path" ;;
        esac
    done
}

# thinned LEAST GEN-ARGUMENT...: keeps the entries whose values, from -1 to 1, are LEAST or more.
thinned() {
    "$spgpu" gen "${@:2}" --to npz | "$spgpu" convert - --min "$1" --to npz
}

band() {
    "$spgpu" gen band --rows "$1" --per-row "$2" --spread "$3" --seed "${SEED:-1}" --to npz
}

# with_unknowns N GEN-ARGUMENT...: that matrix with N unknowns for each of its nodes.
with_unknowns() {
    "$spgpu" gen kron <("$spgpu" gen "${@:2}" --to npz) <("$spgpu" gen dense --rows "$1" --cols "$1") --to npz
}

# Structures that lie between the families. Their patterns are not symmetric, but for the last.
structure_names() {
    echo road upwind thin-band thick-band wide-band neighbours scattered blocks fem-6
}

structure() {
    case $1 in
    road) made road thinned 0.3 mesh --rows 3M ;;
    upwind) made upwind thinned -0.2 stencil27 --rows 730k ;;
    thin-band) made thin-band band 1M 12 60 ;;
    thick-band) made thick-band band 60k 260 3000 ;;
    wide-band) made wide-band band 30k 200 8000 ;;
    neighbours) made neighbours numbered_at_random "$(made near band 400k 30 200)" ;;
    scattered) made scattered-45 "$spgpu" gen uniform --rows 150k --per-row 45 --to npz ;;
    blocks) made blocks with_unknowns 40 band --rows 4k --per-row 2 --spread 9 ;;
    fem-6) made fem-6 with_unknowns 6 stencil27 --rows 18k ;;
    esac
}

# Squares bands of every row length and spread, each with about 200 million products or 12 million
# entries.
sweep_rows() {
    local length factor rows path
    for length in 4 8 16 32 64 128 256; do
        rows=$((length < 17 ? 12000000 / length : 200000000 / length / length))
        for factor in 2 8 32 128 1000; do
            wanted "$length-$factor" || continue
            path=$(made "band-$length-$factor" band $rows $length $((length * factor)))
            compare "$length-$factor" spgemm "$path" "$path"
        done
    done
}
