#!/usr/bin/env bats
# Reading files as people write them, and writing files that others read.

load common

@test "each dialect gets its outcome" {
    cd "$BATS_TEST_DIRNAME/dialects"
    while IFS=$'\t' read -r file outcome detail; do
        if [[ $outcome == 'exit 0' ]]; then
            spgpu spmv "$file" -q | cmp - <(spgpu spmv "$detail")
        else
            for word in $detail; do
                fails 3 "$word" spgpu spmv "$file"
            done
        fi
    done < <(tail -n +2 cases.tsv)
}

@test "reading past a wrong banner gives one warning" {
    for file in fraction_under_integer_banner both_triangles_alike one_percent_banner space_in_banner \
        extra_banner_word banner_without_field values_under_pattern_banner skew_array_with_diagonal \
        {array,vector}_with_length_alone ../faults/cut_short; do
        [[ $(spgpu spmv "$BATS_TEST_DIRNAME/dialects/$file.mtx" 2>&1 >/dev/null | grep -c warning) == 1 ]]
    done
}

@test "files that cannot be read name the cause" {
    fails 3 'absent.mtx: No such file' spgpu sort absent.mtx
    fails 3 'Is a directory' spgpu sort .
    fails 3 'Input/output error' spgpu sort /proc/self/mem
    fails 3 '/dev/zero:1: the line is over' spgpu sort /dev/zero
}

@test "an invisible byte in the banner is named" {
    while IFS='|' read -r banner words; do
        printf '%b\n1 1 0\n' "$banner" >a.mtx
        fails 3 "$words" spgpu sort a.mtx
    done <<'END'
%%MatrixMarket\xC2\xA0matrix coordinate real general|no-break space
%%MatrixMarket matrix coordinate real\xC2\xA0general|no-break space
%%MatrixMarket matrix coordinate real general\0|NUL byte
END
}

@test "headers that make no sense name the cause" {
    while IFS='|' read -r banner sizes words; do
        mtx a.mtx "$banner" "$sizes"
        fails 3 "$words" spgpu spmv a.mtx
    done <<'END'
array pattern general|1 1|an array cannot be a pattern
coordinate pattern skew-symmetric|1 1 0|no signs
coordinate real general symmetric|1 1 0|the banner goes on with 'symmetric'
array real general|1 1 1|the size line goes on with '1'
array real general|9999999999 9999999999|over 2^63 values
END
    mtx a.mtx 'coordinate real symmetric' '2 2 3' '2 1 1' '2 1 1' '1 2 2'
    fails 3 'do not match' spgpu spmv a.mtx
    printf '\xff\xfe\x00\xdc\x00\xdc' >a.mtx
    fails 3 'UTF-16 data is damaged' spgpu spmv a.mtx
}

@test "a large file reads the same from a pipe" {
    spgpu gen uniform --rows 9000 -o a.mtx
    sed 's/$/\r/' a.mtx | spgpu sort - | cmp - a.mtx
}

@test "reals are written in the fewest digits" {
    mtx a.mtx 'array real general' '6 1' 0.10000000000000001 100000 1E-4 123456789012345678 -NaN 16777217
    spgpu sort a.mtx | expect 'array real general' '6 1' 0.1 1e+05 1e-04 123456789012345680 nan 16777217
    spgpu sort a.mtx --type s | expect 'array real general' '6 1' 0.1 1e+05 1e-04 1.2345679e+17 nan 16777216
}

@test "files read the same as Windows and editors save them" {
    { head -n 1 "$DATA/report_a.mtx" && echo '% größe 𝛼' && spgpu gen mesh --rows 900 | tail -n +2; } >a.mtx
    printf '\xef\xbb\xbf' | cat - a.mtx | sed 's/$/\r/' >windows.mtx
    spgpu sort windows.mtx | cmp - a.mtx
    tr '\n' '\r' <a.mtx >mac.mtx
    spgpu sort mac.mtx | cmp - a.mtx
    for order in LE BE; do
        iconv -f UTF-8 -t UTF-16$order windows.mtx >wide.mtx
        spgpu sort wide.mtx | cmp - a.mtx
    done
    truncate -s -1 wide.mtx
    fails 3 'UTF-16 data is damaged' spgpu sort wide.mtx
}

@test "a size line that promises too much is refused at once" {
    spgpu gen mesh --rows 3000 | sed '2s/[0-9]*$/900000000000000/' >a.mtx
    fails 3 'a.mtx:2: the size line promises 900000000000000 entries, but the file has only' spgpu sort a.mtx
    fails 3 'promises 900000000000000 entries, but the file ends after' spgpu sort - < <(cat a.mtx)
}

@test "NIST's mmio reads what we write, and we read what it writes" {
    for field in real complex integer pattern; do
        spgpu gen rmat --rows 300 --field $field -o "$field.mtx"
        spgpu gen rmat --rows 300 --field $field --lower | sed '1s/general/symmetric/' |
            spgpu sort - -o "$field-symmetric.mtx"
        spgpu spmv "$field.mtx" -o "$field-array.mtx"
    done
    spgpu sort "$BATS_TEST_DIRNAME/dialects/comment_among_entries.mtx" -o comments.mtx
    for file in *.mtx; do
        ASAN_OPTIONS=detect_leaks=0 mmio-copy <"$file" >copy # mmio leaks
        spgpu verify copy "$file" --rtol 1e-15 # mmio writes 16 digits
    done
}

@test "what could be read in two ways is refused" {
    mtx a.mtx 'array real skew-symmetric' '2 2' 0 5 1
    fails 3 'which must be zero' spgpu spmv a.mtx
    mtx a.mtx 'coordinate pattern general' '2 2 2' '1 1' '2 2 5'
    fails 3 "'5' follows a whole pattern entry" spgpu spmv a.mtx
    mtx a.mtx 'coordinate pattern general' '2 2 1' '1 1 5 1700000000'
    fails 3 "'5' follows" spgpu spmv a.mtx
    mtx a.mtx 'coordinate real general' '2 2 1' '1 1 1.5-2'
    fails 3 'not a number' spgpu spmv a.mtx
}

@test "a refusal names another format" {
    while IFS='|' read -r start name; do
        printf '%b' "$start" >a.mtx
        fails 3 "$name" spgpu info a.mtx
        fails 3 "$name" spgpu info - < <(gzip <a.mtx)
    done <<'END'
\x89HDF\r\n\x1a\n\0\0|HDF5
MATLAB 5.0 MAT-file, Platform: GLNXA64|MATLAB
\0\x12\x7b\x50\0\0\0\x03|PETSc
END
}

@test "a last line without its end is read with a warning, however large the file is" {
    run -0 spgpu spmv "$FAULTS/cut_short.mtx"
    [[ $output == *'last line has no end'*0.125 ]]
    spgpu gen mesh --rows 9000 | head -c -3 >a.mtx
    [[ $(spgpu info a.mtx 2>&1) == *'last line has no end'* ]]
    printf ' %% note' >>a.mtx
    [[ $(spgpu info a.mtx 2>&1) != *warning* ]]
}

@test "comments are kept wherever they stand" {
    spgpu sort "$FAULTS/comments.mtx" |
        expect 'coordinate real general' '% banner note' '% size note' '% entry note' '2 2 1' '1 1 1'
}

@test "integers past 64 bits are read where a type is chosen" {
    spgpu spmv "$FAULTS/unsigned_64.mtx" --type d 2>&1 | expect 'array real general' '2 1' 18446744073709551616 3
    fails 3 '--type d rounds it' spgpu spmv "$FAULTS/unsigned_64.mtx"
}

@test "a newline after a whole compressed stream is no damage" {
    needs_program zstd bzip2
    for packer in gzip zstd bzip2; do
        { $packer <"$DATA/report_a.mtx" && printf '\r\n'; } | spgpu sort - | cmp - "$DATA/report_a.mtx"
    done
    spgpu gen mesh --rows 9000 -o a.mtx.gz
    spgpu sort <(cat a.mtx.gz && echo) | cmp - <(spgpu sort a.mtx.gz)
    fails 3 damaged spgpu sort <(cat a.mtx.gz && echo junk)
}
