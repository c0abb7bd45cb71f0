#!/usr/bin/env bats

load common

needs_nvcc() {
    command -v nvcc >/dev/null || skip "no nvcc"
}

# A has the 13 that sets off the faults of spgpu-faulty.
poisoned_matrix() {
    spgpu gen uniform --rows 300 | sed -E '900s/[^ ]+$/13/' >a.mtx
}

build_repro() {
    (cd "$1" && nvcc -Wno-deprecated-gpu-targets -Xcompiler -Wall,-Werror repro.c -lcusparse -o repro)
}

@test "one file is sound or not" {
    [[ $(spgpu verify "$DATA/report_a.mtx") == *'is sound: 4x4, real general, 9 stored entries' ]]
    fails 3 'symmetric' spgpu verify "$BATS_TEST_DIRNAME/dialects/both_triangles_differ.mtx"
    fails 3 ':5:' spgpu verify "$BATS_TEST_DIRNAME/dialects/index_zero.mtx"
}

@test "two files are compared as matrices, whatever their order, storage and zeros" {
    mtx x.mtx 'coordinate integer symmetric' '2 2 3' '2 1 1' '2 2 0' '2 1 2'
    mtx y.mtx 'array complex general' '2 2' '-0 0' '3 0' '3 0' '0 0'
    spgpu verify x.mtx y.mtx
    mtx nan.mtx 'array real general' '2 1' nan inf
    spgpu verify nan.mtx - <<<"$(<nan.mtx)"
    fails 1 'x.mtx (2x2) and nan.mtx (2x1) differ in shape' spgpu verify x.mtx nan.mtx
}

@test "a comparison shows the worst entries, and takes tolerances" {
    mtx x.mtx 'coordinate real general' '1 3 2' '1 1 1.001' '1 2 110'
    mtx y.mtx 'coordinate real general' '1 3 3' '1 1 1' '1 2 100' '1 3 1e-9'
    fails 1 'x.mtx differs' spgpu verify x.mtx y.mtx
    [[ $output == *'3 wrong'*'(1, 3) is missing, should be 1e-09'*'(1, 2) is 110, should be 100'*'(1, 1)'* ]]
    fails 1 differs spgpu verify x.mtx y.mtx --rtol 0.2
    spgpu verify x.mtx y.mtx --rtol 0.2 --atol 1e-8
}

@test "a comparison tells 64-bit integers apart" {
    mtx x.mtx 'array integer general' '1 1' 9007199254740993
    mtx y.mtx 'array integer general' '1 1' 9007199254740992
    mtx real.mtx 'array real general' '1 1' 9007199254740992
    fails 1 differs spgpu verify x.mtx y.mtx
    [[ $output == *'is 9007199254740993, should be 9007199254740992' ]]
    fails 1 differs spgpu verify x.mtx real.mtx
    spgpu verify y.mtx real.mtx
}

@test "each operation is right on each back end that is here, in each type" {
    spgpu gen rmat --rows 500 --shuffle all -o a.mtx
    for arguments in 'spgemm a.mtx a.mtx --op-b h --alpha 0.3 --add a.mtx' 'spmv a.mtx --op t' \
        'sort a.mtx --by col' 'transpose a.mtx --conjugate'; do
        read -ra words <<<"$arguments"
        spgpu verify "${words[@]}" --type all --json | json "
            [x['type'] for x in lines if x['backend'] == 'cpu' and x['verified']] == list('sdcz') and
            all(x['checked'] >= 500 or x['status'] == 'skipped' and not '${SPGPU_REQUIRE_GPU:-}' for x in lines)"
    done
}

@test "the report gives the worst error with its place, both values and its share" {
    mtx a.mtx 'array real general' '1 3' 1 1e-16 1e-16
    mtx x.mtx 'array real general' '3 1' 1 1 1
    run -0 --separate-stderr spgpu verify spmv a.mtx x.mtx --backend cpu -v
    [[ $output == *'worst: (1, 1) is 1, should be 1.0000000000000002; the error is 0.6 of its bound' ]]
}

@test "types that do not fit are skipped, and inputs may be pipes" {
    mtx a.mtx 'array complex general' '1 1' '1e100 1'
    spgpu verify spgemm - <(cat a.mtx) --type all --backend cpu --json <<<"$(<a.mtx)" |
        json "[x['status'] for x in lines] == ['skipped'] * 3 + ['right'] and lines[0]['inputs'][0] == '-'"
    fails 3 'standard input:1:' spgpu verify spmv - --type all <<<junk
}

@test "dimensions far beyond the entries cost nothing, and findings keep the file's numbering" {
    mtx a.mtx 'coordinate real general' '1099511627776 1099511627776 2' '1099511627776 5 2' '5 7 3'
    mtx c.mtx 'coordinate real general' '1099511627776 1099511627776 1' '1099511627776 7 5'
    spgpu verify a.mtx
    spgpu verify spgemm a.mtx a.mtx --backend cpu
    spgpu verify transpose a.mtx --backend cpu
    fails 1 differs spgpu verify spgemm a.mtx a.mtx --result c.mtx
    [[ $output == *'(1099511627776, 7) is 5, should be 6'* ]]
}

@test "an absent back end is skipped, unless it was named" {
    needs_no_gpu
    [[ $(spgpu verify spmv "$DATA/report_a.mtx") == *'gpu  '*skipped*'cpu  '*right*unavailable* ]]
    fails 5 unavailable spgpu verify spmv "$DATA/report_a.mtx" --backend gpu
}

@test "another program's product may be in any order and leave out zeros" {
    mtx a.mtx 'coordinate real general' '2 2 4' '1 1 1' '1 2 1' '2 1 1' '2 2 -1'
    mtx c.mtx 'coordinate integer general' '2 2 2' '2 2 2' '1 1 2'
    spgpu verify spgemm a.mtx a.mtx --result c.mtx
    fails 1 'c.mtx differs' spgpu verify spgemm a.mtx a.mtx --alpha 2 --result c.mtx
    fails 1 'differs in shape' spgpu verify spgemm a.mtx a.mtx --result "$DATA/report_c.mtx"
    fails 1 'does not fit a result that is 2x1' spgpu verify spmv a.mtx --result c.mtx
}

@test "--rtol allows for few digits, and integers are held to equality" {
    mtx a.mtx 'array real general' '1 1' 0.123456789
    mtx y.mtx 'array real general' '1 1' 0.123457
    fails 1 differs spgpu verify spmv a.mtx --result y.mtx
    spgpu verify spmv a.mtx --result y.mtx --rtol 1e-5
    mtx a.mtx 'array integer general' '1 2' 4000000000000000 4000000000000000
    mtx y.mtx 'array integer general' '1 1' 8000000000000001
    fails 1 differs spgpu verify spmv a.mtx --result y.mtx
    spgpu verify spmv a.mtx --result y.mtx --type d
}

@test "another program's sort and transpose are checked" {
    spgpu verify sort "$DATA/report_by_column.mtx" --result "$DATA/report_a.mtx"
    fails 1 differs spgpu verify sort "$DATA/report_a.mtx" --result "$DATA/report_by_column.mtx"
    [[ $output == *'out of order'* ]]
    spgpu gen uniform --rows 30 --cols 20 --type z -o a.mtx
    spgpu transpose a.mtx -o t.mtx
    spgpu verify transpose a.mtx --result t.mtx
    fails 1 differs spgpu verify transpose a.mtx --conjugate --result t.mtx
}

@test "an error, a crash and a wrong answer are findings, and the rest still runs" {
    poisoned_matrix
    fails 1 '5 checks failed; in the first, gpu gave a wrong answer in type d' spgpu-faulty verify spgemm a.mtx a.mtx --type all
    diff - <(sed -n 2,6p <<<"$output") <<'TABLE'
spgemm                    s        d        c        z
gpu                   right    wrong    right    right
cusparse alg 1       failed    right    wrong  crashed
cusparse alg 2        right    right    wrong    right
cpu                   right    right    right    right
TABLE
    [[ $output == *"type s: failed in spgemm's count: planted failure"* ]]
    [[ $output == *"type z: crashed in spgemm's count: the process died: Killed"* ]]
}

@test "bench fails on a wrong answer" {
    poisoned_matrix
    fails 1 'cusparse gave a wrong answer' spgpu-faulty bench spgemm a.mtx a.mtx --type c
}

@test "--repro shrinks an error, a crash and a wrong answer" {
    poisoned_matrix
    spgpu gen uniform --rows 300 --seed 2 -o b.mtx
    for type in s z c; do
        fails 1 failed spgpu-faulty verify spgemm a.mtx b.mtx --type $type --repro deep/report
        grep -q '^[1-4] [1-4] 13$' deep/report/A.mtx
        (($(cat deep/report/{A,B}.mtx | wc -l) <= 7))
        grep -q 'The check failed' deep/report/report.md
        grep -q 'stand-in' deep/report/report.md
        fails 1 failed spgpu-faulty verify spgemm deep/report/{A,B}.mtx --type $type
    done
}

@test "--repro reports a pass too, and says when nothing was run" {
    spgpu verify spmv "$DATA/report_a.mtx" --backend cpu --repro passed
    grep -q 'The check passed' passed/report.md
    needs_no_gpu
    fails 5 unavailable spgpu verify spmv "$DATA/report_a.mtx" --backend cusparse --repro unrun
    grep -q 'Nothing was run' unrun/report.md
    [[ -s unrun/repro.c && -s unrun/A.mtx ]]
}

@test "--repro replaces no file of the user's, and keeps names as text" {
    cp "$DATA/report_a.mtx" A.mtx
    fails 2 'would replace ./A.mtx' spgpu verify spmv "$DATA/report_a.mtx" --repro .
    cp A.mtx $'\n```\n$(x) it\'s.mtx'
    spgpu verify spmv ./*it\'s.mtx --repro report
    [[ $(grep -c '^```' report/report.md) == 4 ]]
    run ! grep -q "it's" report/repro.c
    fails 2 'would replace report/A.mtx' spgpu verify spmv report/A.mtx --repro report
}

@test "repro.c builds alone for each operation and, given a GPU, finds cuSPARSE right" {
    needs_nvcc
    spgpu gen rmat --rows 90 --shuffle all -o a.mtx
    cp "$DATA/report_a.mtx" small.mtx
    spgpu gen dense --rows "$(awk 'NR == 2 { print $1 }' a.mtx)" --cols 3 -o x.npy
    for arguments in 'spgemm a.mtx a.mtx --op-a h --type z' 'spgemm small.mtx small.mtx --alg 3 --index 64' \
        'spgemm a.mtx a.mtx --alg reuse --type s' 'spmv a.mtx --op t --format coo --type c' \
        'sort a.mtx' 'transpose a.mtx' 'transpose a.mtx --index 64' 'trsv a.mtx --upper --unit-diagonal --op t' \
        'spmv a.mtx x.npy --op t --format csc --alg col1' 'spmv a.mtx x.npy --op t --as-is --type c' \
        'trsv a.mtx x.npy --lower --unit-diagonal --op h --as-is --alg col' \
        'add a.mtx a.mtx --op-b h --alpha 2-1i --beta 0.3'; do
        read -ra words <<<"$arguments"
        spgpu verify "${words[@]}" --repro report
        build_repro report
        if [[ -n ${SPGPU_REQUIRE_GPU:-} ]] || has_gpu; then
            (cd report && ./repro) | grep -x RIGHT
        fi
    done
}

@test "gpu: cuSPARSE's SpGEMM in C_64F is right on the reported product" {
    needs_gpu
    spgpu verify spgemm "$DATA"/report_{a,b}.mtx --backend cusparse --type C_64F
}

@test "gpu: repro.c agrees with verify about COO that is sorted by column" {
    needs_gpu
    needs_nvcc
    run spgpu verify spmv "$DATA"/report_{by_column,x}.mtx --as-is --backend cusparse --repro report
    build_repro report
    run "-$status" report/repro
}

@test "a back end that has no answer where another has one fails the check" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 19'
    run -1 spgpu-faulty verify spgemm a.mtx a.mtx
    [[ $output == *'cusparse alg 1'*failed*'planted lack of an answer'* ]]
}

@test "the checks of files speak JSON too" {
    spgpu verify "$DATA/report_a.mtx" --json | json '[(x["verified"], x["stored"]) for x in lines] == [(True, 9)]'
    run -1 --separate-stderr spgpu verify "$DATA"/report_{a,b}.mtx --json
    json 'not lines[0]["verified"] and lines[0]["wrong"] > 0 and lines[0]["worst"]' <<<"$output"
}

@test "--repro takes only the files that an earlier report lists for its own" {
    spgpu verify spgemm "$DATA"/report_{a,b}.mtx --repro report
    cp "$DATA/report_c.mtx" report/D.mtx
    spgpu verify sort "$DATA/report_a.mtx" --repro report
    [[ ! -e report/B.mtx ]]
    fails 2 'would replace report/D.mtx' spgpu verify spgemm "$DATA"/report_{a,b}.mtx --add "$DATA/report_c.mtx" --repro report
    cmp "$DATA/report_c.mtx" report/D.mtx
    cp "$DATA/report_c.mtx" report/A.mtx
    fails 2 'would replace report/A.mtx' spgpu verify sort "$DATA/report_a.mtx" --repro report
}

@test "--repro knows an input of one entry by either spelling" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 2'
    spgpu verify sort a.mtx --repro report
    spgpu verify sort a.mtx --repro report
    grep -q ', 1 entry$' report/report.md
    sed -i 's/1 entry$/1 entries/' report/report.md
    spgpu verify sort a.mtx --repro report
}

@test "control characters and backticks in a name stay text" {
    name=$'```\e[2J\xc2\x9b\x9b\x7fé.mtx'
    cp "$DATA/report_a.mtx" "$name"
    spgpu verify spmv "$name" --repro report >shown
    spgpu bench spmv "$name" --runs 1 >>shown
    spgpu info "$name" --json >>shown
    spgpu info "absent$name" 2>>shown || true
    run -1 env LC_ALL=C grep $'[\e\x9b\x7f]' shown report/report.md
    grep -qF '```?[2J???é.mtx' shown
    [[ $(grep -c '^ *```' report/report.md) == 4 ]]
}

@test "an answer's own overflow or NaN does not excuse it, nor does another row's pivot" {
    cd "$FAULTS"
    fails 1 differs spgpu verify trsv lower.mtx --result lower_x_wrong.mtx
    fails 1 differs spgpu verify trsv diagonal{,_b}.mtx --result diagonal_x_wrong.mtx
    [[ $output == *'1 wrong'*'(2, 1) is nan, should be 2'* ]]
    fails 1 differs spgpu verify trsv penalty{,_b}.mtx --type s --result penalty_x_wrong.mtx
    fails 1 differs spgpu verify spgemm huge_value{,}.mtx --result huge_value_squared_wrong.mtx
    spgpu trsv diagonal{,_b}.mtx | spgpu verify trsv diagonal{,_b}.mtx --result -
    spgpu verify trsv penalty{,_b}.mtx --type all
    spgpu verify spgemm huge_value{,}.mtx
}

@test "terms that overflow and cancel leave any answer but the exact one undecided" {
    mtx a.mtx 'array real general' '1 2' 1e200 1e200
    mtx x.mtx 'array real general' '2 1' 1e200 -1e200
    for value in nan inf 5; do
        mtx y.mtx 'array real general' '1 1' $value
        fails 4 undecided spgpu verify spmv a.mtx x.mtx --result y.mtx --json
        json '(lines[0]["verified"], lines[0]["undecided"]) == (False, 1)' <<<"$output"
    done
    mtx y.mtx 'array real general' '1 1' 0
    spgpu verify spmv a.mtx x.mtx --result y.mtx
    fails 4 undecided spgpu verify spmv a.mtx x.mtx --backend cpu --json
    json '(lines[0]["verified"], lines[0]["status"]) == (False, "undecided")' <<<"$output"
    fails 4 undecided spgpu bench spmv a.mtx x.mtx --backend cpu --json
    json 'lines[0]["verified"] is False' <<<"$output"
}

@test "long sums in single precision are decided" {
    spgpu gen uniform --rows 3 --cols 200000 --per-row 200000 -o a.mtx
    mtx y.mtx 'array real general' '3 1' 0 0 0
    fails 1 differs spgpu verify spmv a.mtx --type s --result y.mtx
    spgpu verify spmv a.mtx --type s
    spgpu verify spgemm a.mtx a.mtx --op-b t --type s
}

@test "duplicates are terms of a sum, in any order" {
    cd "$FAULTS"
    spgpu verify spmv duplicates.mtx --result duplicates_y_exact.mtx
    spgpu verify spmv duplicates.mtx --type all
    spgpu verify thirds_{rising,falling}.mtx
    spgpu sort thirds_rising.mtx --sum-duplicates | spgpu verify - thirds_falling.mtx
    fails 1 differs spgpu verify thirds_rising.mtx duplicates.mtx
    cd "$BATS_TEST_TMPDIR"
    mtx one.mtx 'array real general' '1 1' 1
    mtx zero.mtx 'array real general' '1 1' 0
    for arguments in 'spgemm one.mtx TERMS' 'spmv one.mtx TERMS' 'spgemm zero.mtx one.mtx --add TERMS' \
        'spmv zero.mtx --add TERMS' 'trsv one.mtx TERMS' 'transpose TERMS'; do
        read -ra words <<<"$arguments"
        spgpu verify "${words[@]/TERMS/$FAULTS/duplicates.mtx}" --result "$FAULTS/duplicates_y_exact.mtx"
        fails 1 differs spgpu verify "${words[@]/TERMS/$FAULTS/duplicates.mtx}" --result one.mtx
    done
    mtx big.mtx 'coordinate integer general' '1 1 3' '1 1 9223372036854775807' '1 1 1' '1 1 -2'
    spgpu sort big.mtx --sum-duplicates | expect 'coordinate integer general' '1 1 1' '1 1 9223372036854775806'
}

@test "a finding gives both values as they are" {
    fails 1 differs spgpu verify "$FAULTS"/past_2_53_{integer,real}.mtx
    [[ $output == *'is 9007199254740993, should be 9007199254740992' ]]
}

@test "a file that can be read, but has flaws, is not called sound" {
    cd "$FAULTS"
    [[ $(spgpu verify duplicates.mtx) == *'has flaws'*'duplicates'*': 2, the first at (1, 1)' ]]
    [[ $(spgpu verify skew_diagonal.mtx) == *'has flaws'*'diagonal entries that are not zero'* ]]
    [[ $(spgpu verify hermitian_diagonal.mtx) == *'has flaws'*'diagonal entries that are not real'* ]]
    [[ $(spgpu verify cut_short.mtx -q) == *'has flaws'*'last line has no end'* ]]
    spgpu verify skew_diagonal.mtx --json | json '(lines[0]["sound"], lines[0]["forbidden_diagonal"]) == (False, 1)'
}

@test "the vector that a check takes for itself shows a wrong column, and goes into the report" {
    for field in real integer; do
        mtx a.mtx "coordinate $field general" '2 2 2' '1 1 37' '2 2 1'
        fails 1 failed spgpu-faulty verify spmv a.mtx --repro report
        fails 1 failed spgpu-faulty verify spmv report/{A,B}.mtx
        fails 1 'wrong answer' spgpu-faulty bench spmv a.mtx
    done
    mtx a.mtx 'coordinate integer general' '1 1 1' '1 1 9007199254740991'
    spgpu verify spmv a.mtx
}

@test "a back end that hangs is a finding, and the rest still runs" {
    mtx a.mtx 'coordinate real general' '1 1 1' '1 1 31'
    fails 1 '1 check failed' spgpu-faulty verify spgemm a.mtx a.mtx --timeout 3
    [[ $output == *'alg 1     timed out'*'alg 2        right'*'timed out in spgemm'* ]]
    fails 1 'cusparse: timed out in spgemm' spgpu-faulty bench spgemm a.mtx a.mtx --timeout 3 --json
    json '[x["verified"] for x in lines] == [True, False, True]' <<<"$output"
}

@test "a difference in shape gets its line of JSON" {
    for arguments in "$DATA/report_a.mtx" "spgemm $DATA/report_a.mtx $DATA/report_b.mtx --result"; do
        read -ra words <<<"$arguments"
        fails 1 shape spgpu verify "${words[@]}" "$DATA/report_x.mtx" --json
        json 'lines[0]["verified"] is False and "shape" in lines[0]["error"]' <<<"$output"
    done
}
