#!/usr/bin/env bats
# One command over many files.

load common

# collection PATH...: a different small matrix in each, below the folder c.
collection() {
    local seed=0
    for path in "$@"; do
        mkdir -p "c/$(dirname -- "$path")"
        spgpu gen uniform --rows 20 --seed $((++seed)) -o "c/$path"
    done
}

outputs() {
    find out -type f | LC_ALL=C sort | xargs
}

@test "a folder gives its matrices, less companions and hidden files, and {path} tells them apart" {
    collection a.mtx b.mm s1/matrix.mtx.gz s2/matrix.mtx.zst hb/hb.mtx hb/hb_b.mtx lone/lone_1.mtx \
        notes.txt ._a.mtx .git/d.mtx
    tar czf c/t.tar.gz -C c hb
    [[ $(spgpu batch c/ -- transpose {} -o 'out/{path}.t' 2>&1) == *'7 of 7 jobs done; SuiteSparse companion files (NAME_*) left out: 1' ]]
    [[ $(outputs) == 'out/a.t out/b.t out/hb/hb.t out/lone/lone_1.t out/s1/matrix.t out/s2/matrix.t out/t.t' ]]
    spgpu transpose c/s2/matrix.mtx.zst | cmp - out/s2/matrix.t
    cmp out/t.t out/hb/hb.t
    [[ $(cd c/hb && spgpu batch . -q -- verify {} | wc -l) == 1 ]]
}

@test "files may be named or listed, as Windows saves a list too" {
    collection s1/m.mtx s2/m.mtx d/e.mtx other.txt
    printf '\xef\xbb\xbf%s\r\n\r\n%s\r\n%s' "$PWD/c/s1/m.mtx" "$PWD/c/s2/m.mtx" c/d >list
    spgpu batch c/other.txt --files-from list -- sort {} -o 'out/{path}'
    [[ $(outputs) == 'out/e out/other out/s1/m out/s2/m' ]]
    printf '%s\n' c/s1/m.mtx "../${PWD##*/}/c/s2/m.mtx" | spgpu batch --files-from - -- sort {} -o 'below/{path}'
    [[ $(find below -type f | wc -l) == 2 ]]
}

@test "names are just names" {
    # shellcheck disable=SC2016 # it must not be expanded
    names=('a b' "it's" '"q"' '$(touch hacked)' '-o' '{name}' $'new\nline' $'\xff' $'\xfe' sort)
    collection "${names[@]/%/.mtx}"
    cd c
    spgpu batch . --log ../log -- sort {} -o '{name}'
    for name in "${names[@]}"; do
        cmp "./$name.mtx" "./$name"
    done
    [[ ! -e hacked ]]
    [[ $(find . -name '*.mtx' -print0 | spgpu batch --files-from - -- verify {} | wc -l) == 10 ]]
    json 'len({x["key"] for x in lines}) == 10 and all(x["exit"] == 0 for x in lines)' <../log
    printf '%s\n' -o sort | spgpu batch --files-from - -- verify {}
}

@test "every command that reads a matrix runs as it does alone, with the batch's common options" {
    collection a.mtx b.mtx
    for command in 'spgemm {} {}' 'spmv {}' 'sort {} --by col' 'trsv {} --lower --unit-diagonal' \
        'verify {}' 'verify spmv {} --json' 'info {}' 'spy {}' 'gen kron {} {}'; do
        read -ra words <<<"$command"
        spgpu batch c --type s -- "${words[@]}" >together
        for file in c/a.mtx c/b.mtx; do
            spgpu "${words[@]/'{}'/$file}" --type s
        done | cmp - together
    done
    [[ $(spgpu batch c -- bench spmv {}) == c/a.mtx*c/b.mtx* && $(spgpu batch c -- verify spmv {}) == c/a.mtx*c/b.mtx* ]]
    spgpu batch c -- bench spmv {} --json --backend cpu | json '[x["inputs"] for x in lines] == [["c/a.mtx"], ["c/b.mtx"]]'
}

@test "a bad file costs its job alone, and the summary and the log say so" {
    collection a.mtx z.mtx
    echo nonsense >c/bad.mtx
    mtx c/vast.mtx 'coordinate real general' '1000000000000 1 1' '1 1 1'
    run -1 spgpu batch c absent.mtx --log log -- spmv {} -o 'out/{name}'
    [[ $output == *'c/bad.mtx:1: '*'exit 3: c/bad.mtx'*'exit 5: c/vast.mtx'*'3 of 5 jobs failed' ]]
    [[ $(outputs) == 'out/a out/z' ]]
    json '[x["exit"] for x in lines] == [0, 3, 5, 0, 3] and "banner" in lines[1]["message"]' <log
}

@test "a crash or a device fault costs its job alone" {
    collection a.mtx c.mtx z.mtx
    mtx c/b.mtx 'coordinate real general' '1 1 1' '1 1 13'
    mtx c/d.mtx 'coordinate real general' '1 1 1' '1 1 17'
    run -1 spgpu-faulty batch c --log log -- spgemm {} {} --backend cusparse --alg 1 --type z -o 'out/{name}'
    json '[x["exit"] for x in lines] == [0, 5, 0, 0, 0] and "died" in lines[1]["message"]' <log
    [[ $(outputs) == 'out/a out/c out/d out/z' ]]
    run -1 spgpu-faulty batch c --log second -- spgemm {} {} --backend gpu -o /dev/null
    json '[x["exit"] for x in lines] == [0, 0, 0, 5, 0]' <second
    run -1 spgpu-faulty batch c --log third -- verify spgemm {} {} --type z --backend cusparse
    json '[x["exit"] for x in lines] == [0, 1, 0, 0, 0]' <third
}

@test "a job that runs out of time is ended, and leaves nothing" {
    collection z.mtx
    mkfifo stuck.mtx
    run -1 spgpu batch stuck.mtx c --timeout 1.5 --log log -- sort {} -o 'out/{name}'
    json '[x["exit"] for x in lines] == [5, 0] and "timed out" in lines[0]["message"]' <log
    [[ $(outputs) == out/z ]]
}

@test "jobs that would write over one another are refused before any starts" {
    collection a.mtx a_t.mtx s1/m.mtx s2/m.mtx
    ln -s . here
    fails 2 'same output' spgpu batch c -- sort {} -o 'out/{name}.mtx'
    fails 2 'same output' spgpu batch c -- sort {} -o 'here/out/{path}/../../one' --backend cpu
    fails 2 'same output' spgpu batch c -- sort {} -o 'out/{path}' --permutation out/p
    fails 2 'same output' spgpu batch c -- verify spmv {} --repro out
    fails 2 'would replace the input c/a_t.mtx' spgpu batch c -- transpose {} -o 'c/{path}_t.mtx'
    fails 2 'would replace the input' spgpu batch c/a.mtx c/s1 -- spgemm {} c/s2/m.mtx -o 'c/s2/{name}.mtx'
    fails 2 'would replace the input' spgpu batch c/a.mtx c/s1 -- gen kron {} c/s2/m.mtx -o 'c/s2/{name}.mtx'
    fails 2 'would read or write the log' spgpu batch c --log out/a -- sort {} -o 'out/{path}'
    fails 2 'not the log of a batch' spgpu batch c --log c/a.mtx -- verify {}
    printf '{\n  "a": 1\n}' >other.json
    fails 2 'not the log of a batch' spgpu batch c --log other.json -- verify {}
    [[ ! -e out ]]
    spgpu batch c -- sort {} -o {}
}

@test "bad usage is refused before any job starts" {
    collection a.mtx
    fails 2 'usage: spgpu batch' spgpu batch c sort {}
    fails 2 'usage: spgpu batch' spgpu batch -- sort {}
    fails 2 'has no {}' spgpu batch c -- sort c/a.mtx
    fails 2 'not an option of sort' spgpu batch c -- sort {} --count
    fails 2 'put it after --' spgpu batch c -o x -- sort {}
    fails 2 '--resume needs --log' spgpu batch c --resume -- sort {}
    mkdir empty
    fails 3 'no .mtx' spgpu batch empty -- sort {}
}

@test "a folder that cannot be made fails its job, and a log that cannot be written the batch" {
    collection a.mtx
    touch file
    run -1 spgpu batch c -- sort {} -o 'file/below/{name}'
    [[ $output == *'file/below: cannot write: Not a directory'* ]]
    fails 5 'c: cannot write' spgpu batch c --log c -- sort {}
    fails 5 'No space left' spgpu batch c --log /dev/full -- sort {} -o /dev/null
    fails 2 'is over 65536 bytes' spgpu batch c -- sort {} -o "$(printf '%070000d' 0)"
    spgpu batch c --log - -- sort {} -o /dev/null | json 'lines[0]["command"] == ["sort", "c/a.mtx", "-o", "/dev/null"]'
}

@test "a batch that was killed resumes, after half a line too" {
    collection a.mtx b.mtx
    mkfifo stuck.mtx
    spgpu batch c stuck.mtx --log log -- sort {} -o 'out/{name}' 3>&- &
    exec 5>stuck.mtx # returns once the third job has begun
    kill -KILL $!
    wait $! || true
    rm stuck.mtx out/b && cp c/a.mtx stuck.mtx
    truncate -s -9 log
    run -0 spgpu batch c stuck.mtx --log log --resume -- sort {} -o 'out/{name}'
    [[ $output == *'2 of 3 jobs done; 1 skipped'* && -e out/b && -e out/stuck ]]
    json '[x["input"] for x in lines] == ["c/a.mtx", "c/b.mtx", "stuck.mtx"]' <log
}

@test "a job counts as done only if the same command last exited 0" {
    collection a.mtx
    echo nonsense >c/b.mtx
    run -1 spgpu batch c --log log --resume -- sort {} -o 'c/{name}_s.mtx'
    cp c/a.mtx c/b.mtx
    run -0 spgpu batch ./c/ --log log --resume -- sort {} -o 'c/{name}_s.mtx'
    [[ $output == *'1 of 2 jobs done; 1 skipped'* ]]
    run -0 spgpu batch c --log log --resume -- sort {} -o 'c/{name}_s.mtx' --by col
    [[ $output == *'2 of 2 jobs done' ]]
    run -0 spgpu batch c --log log --resume --type s -- sort {} -o 'c/{name}_s.mtx' --by col
    [[ $output == *'2 of 2 jobs done' ]]
}

@test "ending a batch ends its job, which leaves nothing" {
    mkfifo stuck.mtx
    spgpu batch stuck.mtx -- sort {} -o out.mtx 3>&- &
    exec 5>stuck.mtx
    kill -TERM $!
    wait $! || true
    no_temporary_file
}

@test "a closed pipe ends a batch quietly" {
    mkdir c && spgpu gen mesh --rows 20000 | tee c/{1,2}.mtx >/dev/null
    { spgpu batch c -- sort {} 2>errors || true; } | head -n 1
    [[ ! -s errors ]]
}

@test "progress shows on a terminal" {
    mkfifo stuck.mtx
    run in_terminal 80 24 spgpu batch stuck.mtx --timeout 1.3 -- sort {} -o out.mtx
    [[ $output == *'0 of 1 jobs, 0 failed'*'timed out'* ]]
    run in_terminal 80 24 spgpu batch stuck.mtx --timeout 1.3 -- info {}
    [[ $output != *'0 of 1 jobs, 0 failed'* ]]
}

@test "gpu: jobs share one CUDA, and give the cpu's bytes" {
    needs_gpu
    collection {a,b,c}.mtx
    spgpu batch c -- spgemm {} {} --backend gpu -o 'gpu/{name}'
    spgpu batch c -- spgemm {} {} --backend cpu -o 'cpu/{name}'
    diff -r gpu cpu
    spgpu batch c -- verify spgemm {} {} --json | json 'len(lines) == 18 and all(x["verified"] for x in lines)'
}

@test "a path that is too long is a job that fails" {
    collection a.mtx
    long=$(printf '%0200d' 0)
    (cd c && for _ in {1..22}; do mkdir "$long" && cd "$long"; done && cp "$DATA/report_a.mtx" .)
    run -1 spgpu batch c -- info {}
    [[ $output == *'File name too long'*'1 of 2 jobs failed' ]]
}

@test "a batch does not write over its list" {
    collection a.mtx
    echo c/a.mtx >a.txt
    fails 2 'its list of files' spgpu batch --files-from a.txt -- info {} -o '{name}.txt'
}
