#!/usr/bin/env bats
# Compressed files and archives.

load common

COMPRESSORS=(gzip zstd xz bzip2)

flip_byte() {
    printf '\125\252' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "each compression is known by its content, on a pipe too, and in several parts" {
    needs_program "${COMPRESSORS[@]}"
    spgpu gen mesh --rows 4000 -o a.mtx
    for compressor in "${COMPRESSORS[@]}"; do
        "$compressor" -1 <a.mtx >packed
        spgpu sort packed | cmp - a.mtx
        { head -c 70001 a.mtx | "$compressor" -1 && tail -c +70002 a.mtx | "$compressor" -1; } |
            spgpu sort - | cmp - a.mtx
        "$compressor" </dev/null >nothing
        fails 3 'empty' spgpu sort nothing
    done
}

@test "damage is an error that names the compression" {
    needs_program "${COMPRESSORS[@]}"
    spgpu gen mesh --rows 4000 -o a.mtx
    for compressor in "${COMPRESSORS[@]}"; do
        "$compressor" -1 <a.mtx >sound
        length=$(stat -c %s sound)
        head -c 8 sound >packed
        fails 3 "packed: the $compressor data is damaged" spgpu sort packed
        for at in 200 $((length / 2)) $((length - 4)); do
            cp sound packed && flip_byte packed "$at"
            fails 3 "packed: the $compressor data is damaged" spgpu sort packed
            head -c "$at" sound >packed
            fails 3 "packed: the $compressor data is damaged" spgpu sort packed
        done
    done
}

@test "compressed output does not depend on threads or panels, and other programs read it" {
    needs_program gzip zstd
    spgpu gen mesh --rows 8000 -o a.mtx
    spgpu spgemm a.mtx a.mtx -o c.mtx
    for pair in gz:gzip zst:zstd; do
        spgpu spgemm a.mtx a.mtx --threads 1 -o "one.${pair%:*}"
        spgpu spgemm a.mtx a.mtx --threads 9 --memory 100K -o "many.${pair%:*}"
        cmp {one,many}."${pair%:*}"
        "${pair#*:}" -dc "one.${pair%:*}" | cmp - c.mtx
    done
}

@test "compressed output of many blocks is whole" {
    needs_program zstd
    spgpu gen stencil7 --rows 170000 -o a.zst
    spgpu gen stencil7 --rows 170000 | cmp - <(zstd -dc a.zst)
}

@test "our own compressed files read back, mixed with other programs' members too" {
    needs_program gzip zstd
    spgpu gen mesh --rows 12000 -o a.mtx
    for pair in gz:gzip zst:zstd; do
        spgpu sort a.mtx -o "a.${pair%:*}"
        spgpu sort - --threads 3 <"a.${pair%:*}" | cmp - a.mtx
        { echo | "${pair#*:}" && cat "a.${pair%:*}" && echo '% end' | "${pair#*:}"; } >mixed
        spgpu sort mixed | diff - <(sed '1a % end' a.mtx)
        spgpu verify spmv - --backend cpu <mixed
    done
}

@test "a part that misstates its size is damage" {
    spgpu gen mesh --rows 3000 -o a.gz
    spgpu gen mesh --rows 3000 -o a.zst
    flip_byte a.gz $(($(stat -c %s a.gz) - 2))
    fails 3 'gzip data is damaged: a length is wrong' spgpu sort a.gz
    # A frame of one byte, in a block of the reserved kind.
    printf '\x28\xb5\x2f\xfd\x20\x01\x07\x00\x00\x00' >>a.zst
    fails 3 'zstd data is damaged' spgpu sort a.zst
}

@test "a SuiteSparse archive stands for its matrix, wherever that comes" {
    mkdir m && cp "$DATA/report_a.mtx" m/m.mtx && cp "$DATA/report_x.mtx" m/m_b.mtx
    echo notes >m/README && echo resource fork >m/._m.mtx
    spgpu sort m/m.mtx -o expected
    for order in 'm/m.mtx m/m_b.mtx' 'm/README m/._m.mtx m/m_b.mtx ./m/../m/README m/m.mtx'; do
        read -ra members <<<"$order"
        for flags in cf czf cJf cjf; do
            tar "$flags" packed "${members[@]}" 2>/dev/null
            spgpu sort - <packed | cmp - expected
        done
    done
}

@test "an archive's only matrix may have any name, and be compressed" {
    needs_program zip
    mkdir -p sample
    spgpu gen mesh --rows 900 -o a.mtx
    for name in matrix.mtx.gz sample_2.mtx; do
        spgpu sort a.mtx -o "sample/$name"
        tar czf a.tar.gz sample && zip -qr - sample >a.zip
        spgpu sort a.tar.gz | cmp - a.mtx
        spgpu sort a.zip | cmp - a.mtx
        rm "sample/$name"
    done
}

@test "a member's name need not be ASCII" {
    cp "$DATA/report_a.mtx" größe.mtx
    "${PYTHON:-python3}" -m zipfile -c a.zip größe.mtx
    tar cf a.tar --format=pax größe.mtx
    spgpu sort a.zip | cmp - größe.mtx
    spgpu sort a.tar | cmp - größe.mtx
}

@test "an archive with several matrices lists them, and one with none says so" {
    mkdir d && echo notes >d/README
    tar cf none.tar d
    fails 3 'none.tar: the archive holds no .mtx' spgpu sort none.tar
    cp "$DATA/report_a.mtx" d/d_1.mtx && cp "$DATA/report_b.mtx" d/d_2.mtx && echo nonsense >d/e.mm
    for pair in d/d_1.mtx,d/d_2.mtx d/d_1.mtx,d/e.mm d/e.mm,d/d_2.mtx; do
        tar czf two.tgz "${pair%,*}" "${pair#*,}"
        fails 3 "2 matrices: ${pair/,/, }" spgpu sort two.tgz
    done
}

@test "damage in an archive after its matrix is an error" {
    mkdir m && cp "$DATA/report_a.mtx" m/m.mtx && spgpu gen mesh --rows 3000 -o m/m_x.mtx
    tar czf m.tar.gz m/m.mtx m/m_x.mtx
    flip_byte m.tar.gz $(($(stat -c %s m.tar.gz) - 7))
    fails 3 'gzip data is damaged' spgpu sort m.tar.gz
    tar cf - m/m.mtx m/m_x.mtx | head -c 9000 >cut.tar || true
    fails 3 'tar data is damaged' spgpu sort cut.tar
}

@test "a companion is not taken for the matrix that is a link, or was cut off" {
    mkdir m && cp "$DATA/report_a.mtx" m/first && cp "$DATA/report_x.mtx" m/m_b.mtx
    for how in -f -fs; do
        ln "$how" "$PWD/m/first" m/m.mtx
        tar cf m.tar m/first m/m.mtx m/m_b.mtx
        fails 3 'm/m.mtx is a link' spgpu sort m.tar
    done
    for format in v7 ustar gnu; do
        tar cf m.tar --format=$format --transform=s/first/m.mtx/ m/m_b.mtx m/first
        spgpu sort m.tar | cmp - m/first
        truncate -s 1024 m.tar
        fails 3 'tar data is damaged: it ends early' spgpu sort m.tar
    done
}

@test "packing without end is refused" {
    gzip <"$DATA/report_a.mtx" | gzip | gzip | gzip | gzip >deep
    fails 3 'more than 4 layers' spgpu sort deep
}

@test "the real archives read as their matrices do" {
    needs_folder SPGPU_MATRICES
    for archive in "$SPGPU_MATRICES"/*.tar.gz; do
        folder=$(tar xvzf "$archive" --no-same-owner | sed -n '1s|/.*||p')
        spgpu sort "$archive" | cmp - <(spgpu sort "$folder/$folder.mtx")
    done
}
