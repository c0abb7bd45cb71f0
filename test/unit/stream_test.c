#include "support.h"

#include "../fuzz.h"
#include "io/compress.h"
#include "io/names.h"
#include "io/output.h"
#include "io/source.h"
#include "io/stream.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINES = 60000 };

static const char MATRIX[] = "%%MatrixMarket matrix array real general\n1 1\n2.5\n";

static void a_file_that_shrinks_is_an_error(void **state) {
    (void)state;
    const int descriptor = memfd_create("matrix", 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_int_equal(ftruncate(descriptor, 1 << 20), 0);
    SCOPED(source_close) Source *source = NULL;
    SCOPED(source_block_free) SourceBlock block = {0};
    assert_ok(source_block_allocate(&block, 100));
    assert_ok(source_open(path, &source));
    assert_ok(source_claim(source, &block));
    assert_int_equal(ftruncate(descriptor, 50), 0);
    assert_error(source_load(source, &block), ERROR_INPUT, "shrank");
    close(descriptor);
}

// A member with a name and no text, as gzip writes for an empty file.
static const char NAMED_MEMBER[] = "\x1F\x8B\x08\x08\0\0\0\0\0\3a.mtx\0\3\0\0\0\0\0\0\0\0";

static void a_gzip_member_may_start_anywhere_in_a_read(void **state) {
    (void)state;
    SCOPED(buffer_free) Buffer member = {0};
    assert_ok(compressor_for("a.gz")((Span){(char *)MATRIX, strlen(MATRIX)}, &member));
    for (size_t before = 0; before < sizeof NAMED_MEMBER + member.length; before++) {
        SCOPED(buffer_free) Buffer packed = {0};
        assert_ok(buffer_append(&packed, NAMED_MEMBER, sizeof NAMED_MEMBER));
        while (packed.length < STREAM_AHEAD_BYTES - before)
            assert_ok(buffer_append(&packed, "", 1));
        assert_ok(buffer_append(&packed, NAMED_MEMBER, sizeof NAMED_MEMBER));
        assert_ok(buffer_append(&packed, member.bytes, member.length));
        SCOPED(matrix_data_free) MatrixData file = {0};
        assert_ok(read_bytes(packed.bytes, packed.length, 1, (ReadOptions){0}, &file));
        assert_true(*(double *)file.arrays.values == 2.5);
    }
}

// ISA-L finds the fault only once it has counted more input than there is.
static void a_gzip_fault_in_the_last_bits_is_damage(void **state) {
    (void)state;
    static const char packed[] = "\x1F\x8B\x08\0\0\xFF\xFF\x62\x10\0\x9B\x08"
                                 "Datrix\n0 \0%%Ma";
    static const StreamKind prefilled = {"bytes"};
    SCOPED(stream_close) Stream *stream = NULL;
    assert_ok(stream_push(&stream, &prefilled));
    stream->ahead = (Span){(char *)packed, sizeof packed};
    stream->ended = true;
    assert_ok(stream_push(&stream, &gzip_stream));
    assert_error(stream_look_ahead(stream), ERROR_INPUT, "cannot be decoded");
    assert_true(stream->under->ahead.length <= sizeof packed);
}

static void damage_to_compressed_data_is_never_misread(void **state) {
    (void)state;
    static const char *const names[] = {"a.gz", "a.zst"};
    for (int i = 0; i < LENGTH(names); i++) {
        SCOPED(buffer_free) Buffer packed = {0};
        assert_ok(compressor_for(names[i])((Span){(char *)MATRIX, strlen(MATRIX)}, &packed));
        for (size_t at = 0; at < packed.length; at++) {
            SCOPED(matrix_data_free) MatrixData cut = {0};
            SCOPED(matrix_data_free) MatrixData flipped = {0};
            assert_error(read_bytes(packed.bytes, at, 1, (ReadOptions){0}, &cut), ERROR_INPUT, "");
            packed.bytes[at] ^= 4;
            Error *error = read_bytes(packed.bytes, packed.length, 1, (ReadOptions){0}, &flipped);
            assert_true(error || *(double *)flipped.arrays.values == 2.5);
            error_free(error);
            packed.bytes[at] ^= 4;
        }
    }
}

static Buffer large_packed_file(const char *name, size_t spoilt_byte) {
    SCOPED(buffer_free) Buffer text = {0};
    Buffer packed = {0};
    Random random = {1};
    assert_ok(buffer_print(&text, "%%%%MatrixMarket matrix array integer general\n%d 1\n", LINES));
    for (int line = 0; line < LINES; line++)
        assert_ok(buffer_print(&text, "%d %% %d\n", line, (int)draw_below(&random, 1 << 30)));
    if (spoilt_byte)
        text.bytes[spoilt_byte] = 'x';
    assert_ok(compressor_for(name)((Span){text.bytes, text.length}, &packed));
    return packed;
}

static void damage_to_parts_gives_one_error_on_any_number_of_threads(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 16; seed++) {
        Random random = {seed};
        SCOPED(buffer_free)
        Buffer packed = large_packed_file(seed % 2 ? "a.gz" : "a.zst", seed % 3 ? 0 : 300000);
        const size_t at = (size_t)draw_below(&random, (int64_t)packed.length);
        if (seed % 4 < 2)
            packed.bytes[at] ^= 16;
        else
            packed.length = at;
        SCOPED(matrix_data_free) MatrixData alone = {0};
        SCOPED(matrix_data_free) MatrixData together = {0};
        Error *expected = read_bytes(packed.bytes, packed.length, 1, (ReadOptions){0}, &alone);
        assert_error(error_copy(expected), ERROR_INPUT, "data is damaged");
        assert_error(read_bytes(packed.bytes, packed.length, 4, (ReadOptions){0}, &together),
                     ERROR_INPUT, expected->message);
        error_free(expected);
    }
}

static void an_output_that_cannot_take_its_name_leaves_nothing(void **state) {
    (void)state;
    char folder[] = "/tmp/spgpu-test-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/out", mkdtemp(folder));
    Output output;
    assert_ok(output_open(path, &output));
    assert_int_equal(mkdir(path, 0700), 0);
    assert_error(output_commit(&output), ERROR_MACHINE, "Is a directory");
    output_remove_unfinished();
    assert_int_equal(rmdir(path), 0);
    assert_int_equal(rmdir(folder), 0);
    output_close(&output);
}

static void names_tell_matrices_archives_and_companions(void **state) {
    (void)state;
    static const struct {
        const char *path, *stem;
        NamedKind kind;
    } cases[] = {
        {"a/b.c.MTX.gz", "a/b.c", NAMED_MATRIX}, {"b.mm", "b", NAMED_MATRIX},
        {"b.tar.xz", "b", NAMED_ARCHIVE},        {"b.tgz", "b", NAMED_ARCHIVE},
        {"b.tsv.gz", "b.tsv", NAMED_OTHER},      {"a/._b.mtx", "a/._b.mtx", NAMED_OTHER},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(file_name_parse(cases[i].path).kind, cases[i].kind);
        assert_int_equal(file_name_parse(cases[i].path).stem_length, strlen(cases[i].stem));
    }
    assert_true(file_name_accompanies("HB/a_1/a_1.mtx.gz", "HB/a_1/a_1_b.mtx"));
    assert_false(file_name_accompanies("HB/a/a.mtx", "HC/a/a_b.mtx"));
    assert_false(file_name_accompanies("a/a.mtx", "a/ab.mtx"));
    assert_false(file_name_accompanies("a/b.mtx", "a/b_x.mtx"));
}

SUITE(stream, cmocka_unit_test(a_file_that_shrinks_is_an_error),
      cmocka_unit_test(a_gzip_member_may_start_anywhere_in_a_read),
      cmocka_unit_test(a_gzip_fault_in_the_last_bits_is_damage),
      cmocka_unit_test(damage_to_compressed_data_is_never_misread),
      cmocka_unit_test(damage_to_parts_gives_one_error_on_any_number_of_threads),
      cmocka_unit_test(an_output_that_cannot_take_its_name_leaves_nothing),
      cmocka_unit_test(names_tell_matrices_archives_and_companions));
