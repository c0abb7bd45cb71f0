#!/usr/bin/env bats
# batch --resume: each job takes effect once, and no file of the user's is taken for a result.

load common

# resumed DONE SKIPPED ARGUMENT...
resumed() {
    run -0 spgpu batch d --log log --resume "${@:3}"
    local summary="$1 of $(($1 + $2)) jobs done"
    (($2 == 0)) || summary+="; $2 skipped"
    [[ $output == *"$summary"* ]] || { echo "expected $summary" && false; }
}

two_matrices() {
    rm -rf d log && mkdir d
    cp "$DATA/report_a.mtx" d/a.mtx
    cp "$DATA/report_b.mtx" d/b.mtx
}

each_is_transposed_once() {
    spgpu transpose "$DATA/report_a.mtx" | cmp - "d/a${1:-}.mtx"
    spgpu transpose "$DATA/report_b.mtx" | cmp - "d/b${1:-}.mtx"
}

# killed_at NUMBER VICTIMS ARGUMENT...: runs a batch, and kills those processes just before its write,
# sync or rename of that number. It fails if there were not so many.
killed_at() {
    rm -f calls
    SPGPU_HOOK="[ \$0 = read ] || { echo >>calls; [ \$(wc -l <calls) != $1 ] || kill -KILL $2; }" \
        bash -c 'echo $$ >batch; exec spgpu-faulty batch d --log log "$@"' - "${@:3}" 2>/dev/null || true
    (($(wc -l <calls) >= $1))
}

@test "a job in place takes effect once, wherever the batch or its second process is killed" {
    # shellcheck disable=SC2016 # the hook's shell expands them
    for victims in '$PPID $(cat batch)' '$PPID'; do
        for ((call = 1; ; call++)); do
            two_matrices
            killed_at $call "$victims" -- transpose {} -o {} || break
            spgpu batch d --log log --resume -- transpose {} -o {} --threads 1
            each_is_transposed_once
            resumed 0 2 -- transpose {} -o {}
            [[ -z $(find d -name '*.intent') ]]
        done
        ((call > 10))
    done
}

@test "results beside their inputs are known as such, wherever the batch is killed" {
    for ((call = 1; ; call++)); do
        two_matrices
        # shellcheck disable=SC2016 # the hook's shell expands them
        killed_at $call '$PPID $(cat batch)' -- transpose {} -o 'd/{name}_t.mtx' || break
        spgpu batch d --log log --resume -- transpose {} -o 'd/{name}_t.mtx'
        each_is_transposed_once _t
        [[ $(ls d) == $'a.mtx\na_t.mtx\nb.mtx\nb_t.mtx' ]]
    done
    ((call > 6))
}

@test "a file that the log does not show the job to have written is not replaced" {
    two_matrices
    job=(spgpu batch d --log log --resume -- transpose {} -o 'd/{name}_t.mtx')
    cp "$DATA/report_c.mtx" d/a_t.mtx
    spgpu batch d --log log -- sort {} -o {}
    fails 2 'would replace the input d/a_t.mtx' "${job[@]}"
    rm d/a_t.mtx
    "${job[@]}"
    cp "$DATA/report_c.mtx" d/a_t.mtx
    fails 2 'would replace the input d/a_t.mtx' "${job[@]}"
    cmp "$DATA/report_c.mtx" d/a_t.mtx
}

@test "a job runs again if an operand has changed, its output has, or its means differ" {
    two_matrices
    cp "$DATA/report_c.mtx" shared.mtx
    job=(-- spgemm {} shared.mtx -o 'out/{name}')
    resumed 2 0 "${job[@]}"
    touch d/* out/*
    resumed 0 2 -v "${job[@]}"
    sed '$s/.$/7/' "$DATA/report_a.mtx" >edited && touch -r d/a.mtx edited && cp -p edited d/a.mtx
    resumed 1 1 "${job[@]}"
    rm out/b
    resumed 1 1 "${job[@]}"
    truncate -s 9 out/a
    resumed 1 1 "${job[@]}"
    cp d/b.mtx shared.mtx
    resumed 2 0 "${job[@]}"
    for means in --threads=1 --memory=1M --device=0; do
        resumed 2 0 $means "${job[@]}"
    done
    resumed 0 2 --threads 1 "${job[@]}"
}

@test "stages in place that share a log are not applied again, but a file that is put back is" {
    two_matrices
    resumed 2 0 -- transpose {} -o {}
    resumed 2 0 -- sort {} --by col -o {}
    resumed 0 2 -- transpose {} -o {}
    resumed 0 2 -- sort {} --by col -o {}
    cp "$DATA/report_a.mtx" d/a.mtx
    resumed 1 1 -- transpose {} -o {}
}

# Adds the line that version 1 wrote for a job, whose key is a CRC-64 of its words and places.
version_1_line() {
    "${PYTHON:-python3}" - "$@" >>log <<'END'
import json, os, sys
means, path, output, *pattern = sys.argv[1:]
crc = 2**64 - 1
for byte in "".join(x + "\0" for x in [*pattern, os.path.realpath(output), os.path.realpath(path)]).encode():
    crc ^= byte
    for _ in range(8):
        crc = crc >> 1 ^ (0xC96C5795D7870F42 if crc & 1 else 0)
command = [*means.split(), pattern[0], path, "-o", output]
print(json.dumps(dict(input=path, exit=0, message="", seconds=0.001, command=command, key=f"{crc ^ 2**64 - 1:016x}")))
END
}

@test "the finished jobs of a version 1 log are not applied again" {
    two_matrices
    spgpu transpose d/a.mtx -o d/a.mtx
    version_1_line --threads=2 d/a.mtx d/a.mtx transpose {} -o {}
    resumed 1 1 -- transpose {} -o {}
    each_is_transposed_once

    two_matrices
    job=(transpose {} -o 'd/{name}_t.mtx')
    spgpu transpose d/a.mtx -o d/a_t.mtx
    version_1_line --threads=2 d/a.mtx d/a_t.mtx "${job[@]}"
    resumed 1 1 --threads 2 -- "${job[@]}"
    resumed 2 0 -- "${job[@]}"
    each_is_transposed_once _t
}

@test "it warns where > has emptied the file that held the results of skipped jobs" {
    two_matrices
    local batch=(spgpu batch d --log log --resume -- info {} --json)
    "${batch[@]}" >results 2>first
    "${batch[@]}" >>results 2>appended
    (($(wc -l <results) == 2))
    run ! grep warning first appended
    "${batch[@]}" >results 2>emptied
    grep -q 'warning: .*resume with >>' emptied
}
