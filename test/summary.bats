#!/usr/bin/env bats
# bench's records, and the tables and plots that summary makes of them.

load common

# record INPUT BACKEND TIME [MORE]: as version 1 has it, but for what is added.
record() {
    printf '{"op": "spgemm", "backend": "%s", "type": "d", "inputs": ["%s", "%s"], "algorithm": null, ' "$2" "$1" "$1"
    printf '"time_ms": %s, "setup_ms": 0, "gflops": 1, "gbytes_per_s": 2, "peak_device_mb": null, ' "$3"
    printf '"verified": true, "error": null%s}\n' "${4:+, $4}"
}

@test "a record tells the problem and how it was timed" {
    spgpu bench spgemm "$DATA"/report_{a,b}.mtx --backend cpu --op-a n --exclude "$DATA/report_b.mtx" \
        --threads 2 --runs 5 --json >record
    kept=$(spgpu spgemm "$DATA"/report_{a,b}.mtx --exclude "$DATA/report_b.mtx" --count)
    json "[lines[0][key] for key in 'rows cols nnz result_nnz products options threads runs'.split()] ==
        [4, 4, 9, $kept, 17, '--op-a n --exclude', 2, 5]" <record
    json 'lines[0]["min_ms"] <= lines[0]["time_ms"] <= lines[0]["max_ms"] and "spgpu" in lines[0]["machine"]' <record
    spgpu bench spmv "$DATA/report_a.mtx" --runs 1000 --budget 1e-9 --json |
        json 'all(line["runs"] == 1 and line["result_nnz"] == 4 for line in lines)'
}

@test "the table has ratios and their geometric mean, of right answers alone" {
    {
        record a.mtx gpu 9 && record a.mtx gpu 1 && record a.mtx cusparse 2
        record größer.mtx gpu 0.5 && record größer.mtx cusparse 4
        record c.mtx gpu 1 | sed s/true/false/ && record c.mtx cusparse 100
        record a.mtx program 300 '"whole_process": true'
    } | gzip >records.gz
    spgpu summary records.gz | diff - <(
        cat <<'END'
spgemm in type d; speed is relative to cusparse
input               gpu ms  cusparse ms  program ms  gpu speed  program speed
a.mtx                    1            2        300*         2x
größer.mtx             0.5            4                     8x
c.mtx           unverified          100
geometric mean                                              4x

* the time of the whole process, reading and writing included
END
    )
}

@test "speed with set-up is that of a single call, or else the sum of both times" {
    {
        record a.mtx gpu 1 '"once_ms": 2' && record a.mtx cusparse 3
    } | sed 's/"setup_ms": 0/"setup_ms": 9/' | spgpu summary - | grep -E '^a.mtx .* 3x +6x$'
    spgpu bench trsv "$DATA/report_a.mtx" --lower --backend cpu --json | json 'lines[0]["once_ms"] > 0'
}

@test "each program has a column of its own" {
    for words in x y x; do
        record a.mtx program 1 "\"program\": \"$words\""
    done | spgpu summary - >table 2>warnings
    grep -E '^input +program ms +program 2 ms +program 2 speed$' table
    [[ $(<table) == *$'program is x\nprogram 2 is y' && $(<warnings) == *'left out'*': 1' ]]
}

@test "several files are one run, and none may be written over" {
    record a.mtx cpu 1 >a && record b.mtx cpu 2 >b && touch empty
    diff <(spgpu summary a empty b) <(cat a b | spgpu summary -)
    fails 2 'would be lost' spgpu summary a b -o b
    fails 3 'none of the files has any records' spgpu summary empty empty
}

@test "--against pairs programs by their words, and has a mean for each back end" {
    timed() {
        record a.mtx program "$2" "\"program\": \"$1\""
    }
    { timed x 1 && timed y 8; } >old
    { timed y 2 && timed x 1; } | spgpu summary - --against old >table
    [[ $(<table) == *$'mean for program: 4x\ngeometric mean for program 2: 1x'* ]]
    timed rebuilt 0.5 | spgpu summary - --against old | grep '2x  faster'
    { timed z 9 && timed x 1; } | spgpu summary - --against old >table
    (($(grep -c ^a.mtx table) == 1))
}

@test "--against tells of the records that only one run has" {
    { record a.mtx cpu 1 && record b.mtx cpu 1 && record b.mtx gpu 1; } >old
    { record a.mtx cpu 1 && record c.mtx cpu 1; } >new
    run -0 spgpu summary new --against old -o table.csv
    [[ $output == *'the new run lacks: 2, the first for spgemm of b.mtx on cpu'*'the old run lacks: 1'* ]]
}

@test "names stay text in CSV and SVG" {
    { record '=1+1,\"<b>&\u0001\uFFFF' gpu 1 && record -x cpu 3 && record -x gpu 2; } >records
    spgpu summary records -o table.csv
    spgpu summary records -o plot.svg
    "${PYTHON:-python3}" - <<'END'
import csv, xml.etree.ElementTree as tree
rows = list(csv.DictReader(open("table.csv", encoding="utf-8")))
assert [row["input"] for row in rows] == ["'=1+1,\"<b>&?\uffff", "'-x", "geometric mean"], rows
assert rows[1]["gpu_ms"] == "2" and rows[1]["gpu_speed"] == rows[2]["gpu_speed"] == "1.5"
titles = [title.text for title in tree.parse("plot.svg").findall(".//{*}title")]
assert titles == ['=1+1,"<b>&??: 1 ms', "-x: 2 ms", "-x: 3 ms"], titles
END
}

@test "--against fails for what is slower by more than the spreads, or no longer right" {
    timed() {
        record a.mtx cpu "$1" "\"options\": \"--top 3\", \"runs\": 9, \"min_ms\": $2, \"max_ms\": $3"
    }
    timed 10 9 12 >old
    timed 12.5 12 13 | spgpu summary - --against old
    timed 20 10 30 | spgpu summary - --against old
    timed 5 5 5 | spgpu summary - --against old | grep '2x  faster'
    timed 14 13 15 >slower
    fails 1 '1 result is worse than in old' spgpu summary slower --against old
    [[ $output == *'a.mtx --top 3'*SLOWER* ]]
    record a.mtx cpu 10 >version_1
    fails 1 'worse' spgpu summary slower --against version_1
    sed s/true/false/ old >broken
    fails 1 'worse' spgpu summary broken --against old
    sed 's/top 3/top 4/' old >other
    fails 3 'no input, options and back end in common' spgpu summary other --against old
}

@test "other files are refused at their line" {
    { record a.mtx cpu 1 && echo '{"exit": 0}'; } >records
    fails 3 'records:2: the line is not a record' spgpu summary records
    head -c 50 <(record a.mtx cpu 1) >records
    fails 3 'records:1: the line is not JSON' spgpu summary records
    fails 3 'has no records' spgpu summary /dev/null
    fails 2 'would be lost' spgpu summary records -o records
}
