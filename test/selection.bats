#!/usr/bin/env bats
# spgemm's selection options through the command. test/unit/selection_test.c tries the methods.

load common

# The product of eye.mtx and a matrix is that matrix, so these tests select from known values.
make_operands() {
    mtx eye.mtx 'coordinate pattern general' '3 3 3' '1 1' '2 2' '3 3'
    mtx a.mtx 'coordinate real general' '3 3 8' \
        '1 1 2' '1 2 -5' '1 3 2' '2 1 0' '2 2 -1' '3 1 1' '3 2 nan' '3 3 3'
}

# kept OPTION...: the places of a.mtx that the options keep, such as "11 23".
kept() {
    spgpu spgemm eye.mtx a.mtx "$@" | awk 'NR > 2 { print $1 $2 }' | xargs
}

@test "each rule keeps what the manual says" {
    make_operands
    [[ $(kept --top 1) == '11 21 32' && $(kept --top 2) == '11 13 21 22 32 33' ]]
    [[ $(kept --top 1 --abs) == '12 22 32' ]]
    [[ $(kept --min 2) == '11 13 32 33' && $(kept --min 3 --abs) == '12 32 33' ]]
    [[ $(kept --min -1) == '11 13 21 22 31 32 33' ]]
    [[ $(kept --lower) == '11 21 22 31 32 33' && $(kept --upper) == '11 12 13 22 33' ]]
    [[ $(kept --upper --no-diagonal) == '12 13' && $(kept --lower --upper) == '11 22 33' ]]
    [[ $(kept --mask eye.mtx) == '11 22 33' && $(kept --exclude eye.mtx) == '12 13 21 31 32' ]]
    [[ $(spgpu spgemm eye.mtx a.mtx --top 2 --upper --count) == 4 ]]
}

@test "the rules act on finished values, and --top acts last" {
    make_operands
    [[ $(kept --top 1 --alpha -1) == '12 22 32' ]]
    [[ $(kept --top 1 --add eye.mtx --beta -1) == '13 21 32' ]]
    [[ $(kept --top 1 --no-diagonal --drop-zeros) == '13 32' ]]
    [[ $(kept --top 1 --alpha 1i) == '12 22 32' ]]
    [[ $(kept --top 1 --op-b t) == '11 23 33' ]]
}

@test "a mask's stored zeros count, an array's do not, and its values play no part" {
    make_operands
    mtx zeros.mtx 'coordinate complex symmetric' '3 3 2' '2 1 0 0' '3 2 0 1'
    mtx array.mtx 'array real general' '3 3' 0 0 7 0 0 0 1 1 0
    [[ $(kept --mask zeros.mtx) == '12 21 32' && $(kept --mask array.mtx) == '13 31' ]]
    spgpu spgemm eye.mtx eye.mtx --exclude zeros.mtx | sed -n 1p | grep integer
}

@test "a threshold is rounded as the values are" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 0.7'
    mtx one.mtx 'coordinate real general' '1 1 1' '1 1 1'
    [[ $(spgpu spgemm a.mtx one.mtx --type s --min 0.7 --count) == 1 ]]
}

@test "a mask of the wrong shape, and rules that make no sense, are refused" {
    make_operands
    mtx small.mtx 'coordinate pattern general' '2 3 0'
    fails 3 '(2x3) as the mask of a product that is 3x3' spgpu spgemm a.mtx a.mtx --mask small.mtx
    fails 3 '(2x3) from a product that is 3x3' spgpu spgemm a.mtx a.mtx --exclude small.mtx
    fails 2 --top spgpu spgemm a.mtx a.mtx --top 0
    fails 2 --min spgpu spgemm a.mtx a.mtx --min nan
    fails 2 --abs spgpu spgemm a.mtx a.mtx --abs
}

@test "triangles and masks hold where vast dimensions are renumbered" {
    local vast=1099511627776
    mtx a.mtx 'coordinate integer general' "$vast 1 3" '5 1 1' '9 1 2' "$vast 1 3"
    mtx b.mtx 'coordinate integer general' "1 $((vast + 1)) 3" '1 7 1' '1 9 10' "1 $((vast + 1)) 100"
    mtx m.mtx 'coordinate pattern general' "$vast $((vast + 1)) 3" '5 8' '6 7' "$vast 9"
    local shape="$vast $((vast + 1))" banner='coordinate integer general'
    spgpu spgemm a.mtx b.mtx --lower --no-diagonal |
        expect "$banner" "$shape 3" '9 7 2' "$vast 7 3" "$vast 9 30"
    spgpu spgemm a.mtx b.mtx --upper --top 1 --alpha -1 |
        expect "$banner" "$shape 3" '5 7 -1' '9 9 -20' "$vast $((vast + 1)) -300"
    spgpu spgemm a.mtx b.mtx --mask m.mtx | expect "$banner" "$shape 1" "$vast 9 30"
}

# for_each_selection COMMAND...: runs it with a.mtx squared and each of several sets of options.
for_each_selection() {
    local options words
    spgpu gen rmat --rows 3000 --per-row 30 -o a.mtx
    for options in '--top 5' '--top 700 --abs --op-b t --upper --type s' '--mask a.mtx --type z' \
        '--min 0.5 --exclude a.mtx --add a.mtx' '--lower --op-a t --type c --alpha 2i'; do
        read -ra words <<<"$options"
        "$@" spgemm a.mtx a.mtx "${words[@]}"
    done
}

# same_bytes BACKEND JOB...
same_bytes() {
    spgpu "${@:2}" --backend cpu --threads 1 -o expected.mtx
    spgpu "${@:2}" --backend "$1" --threads 3 | cmp - expected.mtx
    spgpu "${@:2}" --backend "$1" --memory 1M | cmp - expected.mtx
    [[ $(spgpu "${@:2}" --backend "$1" --count) == "$(awk 'NR == 2 { print $3 }' expected.mtx)" ]]
}

@test "cpu: threads and memory change no byte" {
    for_each_selection same_bytes cpu
}

@test "gpu: it writes the cpu's bytes, whatever the memory" {
    needs_gpu
    for_each_selection same_bytes gpu
}

@test "verify and bench take the rules, on every back end here" {
    for_each_selection spgpu verify
    spgpu bench spgemm a.mtx a.mtx --top 5 --runs 1 --json | json 'all(x["time_ms"] > 0 for x in lines)'
}

@test "batch takes the rules, and a job's mask may be its own file" {
    mkdir c && spgpu gen mesh --rows 100 -o c/m.mtx
    spgpu batch c -- spgemm {} {} --mask {} --top 2 -o 'out/{name}.mtx'
    spgpu spgemm c/m.mtx c/m.mtx --mask c/m.mtx --top 2 | cmp - out/m.mtx
}

@test "verify accepts another program's choice at a tie or a threshold, and no other" {
    mtx a.mtx 'coordinate real general' '1 2 2' '1 1 1' '1 2 1'
    mtx b.mtx 'coordinate real general' '2 3 4' '1 1 0.1' '2 1 0.2' '1 2 0.3' '1 3 0.25'
    answer() {
        mtx theirs.mtx 'coordinate real general' "1 3 $#" "$@"
    }
    job=(spgpu verify spgemm a.mtx b.mtx --result theirs.mtx)
    answer '1 1 0.30000000000000004' && "${job[@]}" --top 1
    "${job[@]}" --min 0.30000000000000004
    answer '1 2 0.3' && "${job[@]}" --top 1
    run -1 "${job[@]}" --top 2
    run -1 "${job[@]}" --min 0.2
    answer '1 3 0.25' && run -1 "${job[@]}" --top 1
    answer '1 1 0.3' '1 2 0.3' && run -1 "${job[@]}" --top 1
    run -1 "${job[@]}" --top 2 --no-diagonal
}

@test "-v tells the time of multiplying apart from that of writing" {
    spgpu gen mesh --rows 100 -o a.mtx
    [[ $(spgpu spgemm a.mtx a.mtx --top 2 -v 2>&1 >/dev/null) == *multiply*write* ]]
}

@test "a long product shows its progress and the time left on a terminal" {
    spgpu gen mesh --rows 200000 -o a.mtx
    mkfifo slow
    { sleep 1.5 && cat; } <slow >/dev/null 3>&- &
    run -0 in_terminal 80 24 spgpu spgemm a.mtx a.mtx --memory 1M -o slow
    [[ $output == *'multiplying '*'%, about '*' left'* ]]
}

@test "a bug report holds the mask, shrunk with the operands" {
    mtx a.mtx 'coordinate real general' '2 2 3' '1 1 13' '1 2 1' '2 2 1'
    mtx m.mtx 'coordinate pattern general' '2 2 2' '1 1' '2 2'
    run -1 spgpu-faulty verify spgemm a.mtx a.mtx --mask m.mtx --top 1 --type c --repro report
    run -1 spgpu-faulty verify spgemm report/A.mtx report/A.mtx --mask report/M.mtx --top 1 --type c
    [[ $(spgpu info report/M.mtx) == *' 1 stored'* ]]
}

# recipe TITLE: runs the manual's commands under that title.
recipe() {
    awk -v title=".Ss $1" '/^\.S/ { within = $0 == title } /^\.Ed/ { shown = 0 }
        within && shown; /^\.Bd/ { shown = 1 }' "$BATS_TEST_DIRNAME/../man/spgpu.1" |
        sed 's/\\e/\\/g' | bash -euo pipefail
}

@test "the manual's recipes give the right answers" {
    # Two triangles share the edge 2-3, and a tail 4-5 hangs from the second.
    mtx G.mtx 'coordinate pattern symmetric' '5 5 6' '2 1' '3 1' '3 2' '4 2' '4 3' '5 4'
    printf '%s\n' '0 1' '1 0' '2 0' '1 2' '3 1' '3 2' '3 4' '4 4' >edges.txt
    [[ $(recipe 'Counting triangles' | awk '$1 == "sum" { print $2 }' | xargs) == '6 2' ]]
    recipe 'Friends of friends'
    expect 'coordinate integer general' '5 5 6' '1 4 2' '2 5 1' '3 5 1' '4 1 2' '5 2 1' '5 3 1' <suggested.mtx
    mtx X.mtx 'coordinate real general' '3 2 4' '1 1 2' '2 1 3' '2 2 4' '3 2 7'
    recipe 'Nearest neighbours'
    spgpu convert neighbours.npz |
        expect 'coordinate real general' '3 3 4' '1 2 0.6' '2 1 0.6' '2 3 0.8' '3 2 0.8'
}
