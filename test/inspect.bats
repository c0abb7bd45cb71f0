#!/usr/bin/env bats
# info and spy.

load common

@test "info counts what is stored and what arithmetic sees" {
    mtx a.mtx 'coordinate real symmetric' '5 5 5' '1 1 0' '3 1 2' '4 1 2' '4 1 3' '4 4 1'
    spgpu info a.mtx --json | json 'lines == [dict(
        input="a.mtx", rows=5, cols=5, stored=5, nnz=6, duplicates=1, zeros=1, missing_diagonal=3,
        lower_bandwidth=3, upper_bandwidth=3, empty_rows=2, row_length_min=0, row_length_max=3,
        row_length_mean=1.2, min=0, max=5, sum=15,
        format="coordinate", field="real", symmetry="symmetric", order="by row")]'
    [[ $(spgpu info a.mtx) == *'5 x 5'*'real symmetric'*'5 stored, 6 expanded'*'0 to 3'* ]]
}

@test "info sums integers exactly, and tells of values that JSON cannot hold" {
    mtx a.mtx 'coordinate integer general' '2 2 3' '1 1 9223372036854775807' '1 2 9223372036854775807' '2 2 -1'
    [[ $(spgpu info a.mtx) == *min*' -1'*max*' 9223372036854775807'*sum*' 18446744073709551613' ]]
    mtx a.mtx 'coordinate real skew-symmetric' '2 2 1' '2 1 inf'
    spgpu info a.mtx --json | json '(lines[0]["min"], lines[0]["max"], lines[0]["sum"]) == ("-inf", "inf", "nan")'
    mtx a.mtx 'array real general' '2 1' 0 0.5
    spgpu info a.mtx --json | json '(lines[0]["min"], lines[0]["max"], lines[0]["sum"]) == (0, 0.5, 0.5)'
}

@test "info tells the order" {
    spgpu gen uniform --rows 50 -o a.mtx
    [[ $(spgpu sort a.mtx --by col | spgpu info -) == *'by column'* ]]
    [[ $(spgpu gen uniform --rows 50 --shuffle rows | spgpu info -) == *'grouped by row'* ]]
    [[ $(spgpu gen uniform --rows 50 --shuffle all | spgpu info -) == *order*none* ]]
}

@test "info and spy take arrays, empty matrices and vast ones" {
    mtx array.mtx 'array complex general' '1 3' '1 0' '0 0' '0 2'
    mtx empty.mtx 'coordinate pattern general' '0 0 0'
    mtx vast.mtx 'coordinate pattern general' '1099511627776 1099511627777 2' '1099511627776 1' '7 7'
    spgpu batch . -- info {} --json | json '[
        (x["stored"], x["nnz"], x["zeros"], x["lower_bandwidth"], x["missing_diagonal"]) for x in lines
        ] == [(3, 2, 1, 0, 0), (0, 0, 0, 0, 0), (2, 2, 0, 2**40 - 1, 2**40 - 1)]'
    spgpu batch . -- spy {} -o '{name}.png'
    LC_ALL=C spgpu spy vast.mtx --width 8 | sed -n 1,5p | diff - <(printf '%s\n' +------+ '|@     |' '|      |' '|@     |' +------+)
}

@test "info with no file tells the version and the back ends" {
    [[ $(spgpu info) == "spgpu     $(spgpu --version | cut -d ' ' -f 2)"*gpu*cusparse*cpu*threads* ]]
    spgpu-faulty info --json | json '[(x["backend"], x["available"]) for x in lines[0]["backends"]] == [
        ("gpu", True), ("cusparse", True), ("cpu", True)]'
}

@test "spy draws each entry of a small matrix, mirrors included" {
    mtx a.mtx 'coordinate real symmetric' '3 3 2' '3 1 1' '2 2 0'
    LC_ALL=C spgpu spy a.mtx --width 10 |
        diff - <(printf '%s\n' +------+ '|    @@|' '|  @@  |' '|@@    |' +------+ '3 x 3, 3' entries)
}

@test "spy shades by density" {
    { for row in {1..40}; do seq -f "$row %g" 40; done && seq 41 80 | sed 's/.*/& &/' && echo 120 120; } >lines
    mtx a.mtx 'coordinate pattern general' '120 120 1641' "$(<lines)"
    LC_ALL=C spgpu spy a.mtx --width 8 | sed -n 2,4p | diff - <(printf '%s\n' '|@@    |' '|  **  |' '|     .|')
}

@test "spy fits the terminal, and honours NO_COLOR" {
    spgpu gen rmat --rows 4096 -o a.mtx
    export LC_ALL=C.UTF-8 TERM=xterm
    [[ $(NO_COLOR='' in_terminal 40 50 spgpu spy a.mtx) == *$'\e[38;5;'* ]]
    NO_COLOR=1 in_terminal 40 50 spgpu spy a.mtx >picture
    [[ $(<picture) != *$'\e'* && $(wc -L <picture) == 40 ]]
    (($(NO_COLOR=1 in_terminal 200 24 spgpu spy a.mtx | wc -l) < 24))
    [[ $(COLUMNS=30 spgpu spy a.mtx | wc -L) == 30 ]]
}

@test "spy writes a PNG with the matrix's proportions" {
    spgpu gen uniform --rows 3000 --cols 6000 | spgpu spy - -o a.png --width 202
    [[ $(head -c 4 a.png | tail -c 3) == PNG && $(od -An -tu4 --endian=big -j16 -N8 a.png | xargs) == '202 102' ]]
}
