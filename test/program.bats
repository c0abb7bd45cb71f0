#!/usr/bin/env bats
# Other people's programs, in verify and bench.

load common

# planted FAULT: the words of a program that has it.
planted() {
    echo "${PYTHON:-python3} -S '$BATS_TEST_DIRNAME/planted.py' $1 {A} {B} {out}"
}

# peer OPERATION FILES
peer() {
    echo "${PYTHON:-python3} '$BATS_TEST_DIRNAME/../scripts/peer.py' ${LIBRARY:-scipy} $*"
}

# program_is_right ARGUMENT...
program_is_right() {
    spgpu verify "$@" --backend cpu --json | json 'lines[1]["backend"] == "program" and lines[1]["verified"]'
}

peer_is_right() {
    spgpu gen rmat --rows 60 --field complex -o a.mtx
    spgpu gen mesh --rows 64 --lower --shuffle all -o l.mtx
    spgpu gen dense --rows 64 --cols 3 -o x.mtx
    program_is_right spgemm a.mtx a.mtx --op-a h --alpha 2 --add a.mtx --top 3 --program "$(peer spgemm '{A} {B} {out}')"
    program_is_right add a.mtx a.mtx --op-b t --alpha 3 --beta 1-2i --program "$(peer add '{A} {B} {out}')"
    program_is_right spmv a.mtx --op t --program "$(peer spmv '{A} {B} {out}')"
    program_is_right trsv l.mtx x.mtx --op t --program "$(peer trsv '{A} {B} {out}')"
    program_is_right transpose a.mtx --conjugate --program "$(peer transpose '{A} {out}')"
    program_is_right sort l.mtx --by col --program "$(peer sort '{A} {out}')"
}

# hunt FAULT STATUS MOST: awkward matrices find the fault, and it is shrunk to so many entries.
hunt() {
    for seed in {1..200}; do
        spgpu gen awkward --seed "$seed" -o a.mtx
        run --separate-stderr spgpu verify spgemm a.mtx a.mtx --op-b t --backend cpu --json \
            --program "$(planted "$1")" --timeout 3 --repro "$1"
        ((status == 0)) || break
    done
    json "lines[1]['status'] == '$2'" <<<"$output"
    (($(sed -n 's/.*at first, \([0-9]*\) [a-z]* left.*/\1/p' "$1/report.md") <= $3))
    [[ ! -e $1/repro.c ]]
    run -1 bash -c "$(grep "^spgpu verify spgemm $1/" "$1/report.md")"
}

@test "SciPy is right in every operation" {
    peer_is_right
}

@test "so is CuPy" {
    needs_gpu
    "${PYTHON:-python3}" -c 'import cupy' || skip "no CuPy"
    LIBRARY=cupy peer_is_right
}

@test "a right answer in the fewest digits of its type is right" {
    spgpu gen mesh --rows 64 --lower --shuffle all -o a.mtx
    for type in s d c z; do
        for operation in sort transpose; do
            program_is_right $operation a.mtx --type $type --program "spgpu $operation {A} --type $type -o {out}"
        done
        for operation in spmv trsv 'spgemm a.mtx' 'add a.mtx'; do
            read -ra words <<<"$operation"
            program_is_right "${words[@]}" a.mtx --type $type --program "spgpu ${words[0]} {A} {B} --type $type -o {out}"
        done
    done
    run -1 spgpu verify transpose a.mtx --program 'spgpu transpose {A} --type s -o {out}'
    [[ $output == *'would pass in single precision'* ]]
}

@test "its files are clean, with op() applied" {
    mtx a.mtx 'coordinate pattern symmetric' '2 2 2' '2 1' '2 1'
    mtx b.mtx 'array real general' '1 2' 0.1 0
    # shellcheck disable=SC2016 # its own shell expands them
    run -1 spgpu verify spgemm a.mtx b.mtx --op-b t --type s --program 'sh -c '\''cat "$0" "$1" >both'\'' {A} {B} {out}'
    [[ $output == *'wrote nothing to {out}'* ]]
    expect 'coordinate real general' '2 2 2' '1 2 2' '2 1 2' \
        '%%MatrixMarket matrix coordinate real general' '2 1 1' '1 1 0.10000000149011612' <both
}

@test "wrong answers are found and shrunk" {
    hunt overflow wrong 17
    hunt stale wrong 2
}

@test "a crash and a failure are found and shrunk" {
    hunt crash crashed 8
    grep -q 'Segmentation fault' crash/report.md
    fails 1 '1 check failed: program crashed in type d; the report is in again' \
        spgpu verify spgemm crash/A.mtx crash/A.mtx --op-b t --program "$(planted crash)" --repro again
    hunt empty failed 0
    grep -q 'status 1; the last line that it printed was: ZeroDivisionError' empty/report.md
}

@test "a hang is found and shrunk" {
    hunt hang 'timed out' 1
}

@test "single precision is recognised, and the error gives a tolerance" {
    spgpu gen uniform --rows 30 -o a.mtx
    local check=(spgpu verify spgemm a.mtx a.mtx)
    run -1 "${check[@]}" --program "$(planted single)"
    [[ $output == *'would pass in single precision'* ]]
    "${check[@]}" --program "$(planted single)" --rtol "$(sed -n 's/.*largest relative error.*: //p' <<<"$output")"
    spgpu spgemm a.mtx a.mtx --type s -o single.mtx
    run -1 "${check[@]}" --result single.mtx
    [[ $output == *'would pass in single precision'* ]]
    spgpu spgemm a.mtx a.mtx -o double.mtx
    spgpu spgemm a.mtx a.mtx --alpha 1.25 -o large.mtx
    run -1 --separate-stderr spgpu verify large.mtx double.mtx --json
    json 'lines[0]["max_relative_error"] == 0.25 and not lines[0]["passes_in_single"]' <<<"$output"
}

@test "duplicates and entries outside the pattern are told, and fail only a strict check" {
    mtx a.mtx 'coordinate real general' '2 2 2' '1 1 3' '2 2 5'
    "${PYTHON:-python3}" "$BATS_TEST_DIRNAME/planted.py" untidy a.mtx a.mtx c.mtx
    for answer in --result=c.mtx "--program=$(planted untidy)"; do
        run -0 spgpu verify spgemm a.mtx a.mtx "$answer"
        [[ $output == *'unmerged duplicates: 2'*"outside the result's pattern: 1"* ]]
        run -1 spgpu verify spgemm a.mtx a.mtx "$answer" --strict
        [[ $output == *'5 wrong'*'(1, 1) is stored more than once'*'(1, 2) is 0, should be absent'* ]]
    done
    spgpu verify spgemm a.mtx a.mtx --strict --program "$(planted none)"
}

@test "unsorted rows are told, and a strict check fails and shrinks them" {
    spgpu gen uniform --rows 30 -o a.mtx
    "${PYTHON:-python3}" "$BATS_TEST_DIRNAME/planted.py" none a.mtx a.mtx c.mtx
    for answer in --result=c.mtx "--program=$(planted none)"; do
        spgpu verify spgemm a.mtx a.mtx "$answer" | grep 'entries out of order'
        run -1 spgpu verify spgemm a.mtx a.mtx "$answer" --strict
    done
    run -1 spgpu verify spgemm a.mtx a.mtx --program "$(planted none)" --strict --repro report
    grep -q 'entries out of order.*: 1$' report/report.md
    run ! grep 'of its bound' report/report.md
    spgpu sort c.mtx --by col -o by_column.mtx
    spgpu verify spgemm a.mtx a.mtx --result by_column.mtx --strict
}

@test "a run in which all is right prints only its table" {
    spgpu verify spgemm "$DATA"/report_{a,b}.mtx --backend cpu --type all >table
    (($(wc -l <table) == 3))
}

@test "results that are misshapen, unreadable or unsorted are findings" {
    mtx a.mtx 'coordinate real general' '2 3 2' '1 2 1' '1 1 2'
    run -1 spgpu verify transpose a.mtx --program 'cp {A} {out}'
    [[ $output == *'the shape is 2x3, but should be 3x2'* ]]
    run -1 spgpu verify sort a.mtx --program 'cp {A} {out}'
    [[ $output == *'not in order'* ]]
    run -1 spgpu verify sort a.mtx --program 'touch {out}'
    [[ $output == *"the program's result: {out}: the file is empty"* ]]
}

@test "words are split as a shell would, and nothing in them is expanded" {
    cat >words.sh <<'END'
printf '[%s]' "${@:3}" "${GOMP_SPINCOUNT:-}${CUDA_LAUNCH_BLOCKING:-}${CUDA_DEVICE_MAX_CONNECTIONS:-}" >words
exec spgpu sort "$1" -o "${2#--out=}"
END
    unset GOMP_SPINCOUNT CUDA_LAUNCH_BLOCKING CUDA_DEVICE_MAX_CONNECTIONS
    mkdir "t m'p"
    # shellcheck disable=SC2016 # they are to stay as they are
    TMPDIR="$PWD/t m'p" spgpu verify sort "$DATA/report_a.mtx" \
        --program 'bash words.sh {A} --out={out} a\ b "c \"d\" \e" $HOME * ""'" '\\'"
    # shellcheck disable=SC2016
    [[ $(<words) == '[a b][c "d" \e][$HOME][*][][\][]' ]]
    rmdir "t m'p"
    fails 2 'no shell runs' spgpu verify sort a.mtx --program 'cat {A} >{out}'
    fails 2 'quote is not closed' spgpu verify sort a.mtx --program 'cp "{A} {out}'
    fails 2 'it needs {out}' spgpu verify sort a.mtx --program 'cat {A}'
    fails 2 'no second operand' spgpu bench sort a.mtx --program 'cp {B} {out}'
    fails 2 'cannot start ./absent: No such file' spgpu verify sort "$DATA/report_a.mtx" --program './absent {out}'
    fails 2 '--program cannot take {}' spgpu batch "$DATA" -- verify sort {} --program 'cp {} {out}'
}

@test "its children end and its files go, however the command ends" {
    mkdir tmp
    export TMPDIR=$PWD/tmp
    cat >stubborn.sh <<'END'
touch "$1.scratch"
setsid sleep 100 &
echo $$ $! >started.part && mv started.part started
[[ -n ${ENDS:-} ]] || sleep 100
END
    local check=(spgpu verify sort "$DATA/report_a.mtx" --backend cpu --program 'bash stubborn.sh {out}')
    all_is_gone() {
        read -r program child <started && rm started
        [[ ! -e /proc/$program && ! -e /proc/$child && -z $(ls tmp) ]]
    }
    ENDS=1 run -1 "${check[@]}"
    all_is_gone
    run -1 "${check[@]}" --timeout 1
    all_is_gone
    for signal in TERM KILL; do
        "${check[@]}" 3>&- &
        until [[ -e started ]]; do sleep 0.05; done
        kill -$signal $!
        wait $! || true
        until [[ $signal == TERM || -z $(ls tmp) ]]; do sleep 0.05; done
        all_is_gone
    done
}

@test "bench takes the time that a program tells, or else the whole process's" {
    spgpu gen mesh --rows 100 -o a.mtx
    # shellcheck disable=SC2016 # its own shell expands them
    spgpu bench sort a.mtx --runs 2 --json --program 'sh -c '\''cp "$0" "$1"; echo time_ms 7.5'\'' {A} {out}' |
        json 'lines[-1]["time_ms"] == 7.5 and lines[-1]["verified"] and not lines[-1]["whole_process"]'
    spgpu bench sort a.mtx --runs 2 --json --program 'cp {A} {out}' |
        json 'lines[-1]["whole_process"] and lines[-1]["gbytes_per_s"] is None'
    spgpu bench sort a.mtx --runs 2 --program 'cp {A} {out}' | grep -E '^program .*whole process[^x]*right$'
    spgpu batch a.mtx -- bench spmv {} --runs 1 --program 'spgpu spmv {A} {B} -o {out}'
}
