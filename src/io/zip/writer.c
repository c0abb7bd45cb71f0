// Every record takes its 64-bit form, whatever the sizes, as NumPy's local headers do.
#include "io/zip/writer.h"

#include "io/zip/records.h"

#include <isa-l/crc.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { VERSION_64 = 45, MADE_ON_UNIX = 3 << 8 };
// Zip's first day, 1980-01-01. The true one would change the bytes from run to run.
enum { FIXED_DATE = 1 << 5 | 1 };

// A local header leaves out the offset.
typedef struct PACKED {
    ZipField head;
    uint64_t size, packed_size, offset;
} WideNumbers;

enum { LOCAL_EXTRA_BYTES = offsetof(WideNumbers, offset) };

static int64_t contents_offset(const ZipPlace *member) {
    return member->offset + (int64_t)(sizeof(ZipLocal) + strlen(member->name) + LOCAL_EXTRA_BYTES);
}

ZipPlace *zip_plan(ZipWriter *zip, const char *name, int64_t size) {
    ZipPlace *member = &zip->members[zip->count++];
    *member = (ZipPlace){name, zip->end, size};
    zip->end = contents_offset(member) + size + (int64_t)sizeof(ZipDescriptor);
    return member;
}

static ZipFacts facts_of(const ZipPlace *member, size_t extra_length) {
    return (ZipFacts){.version_needed = htole16(VERSION_64),
                      .flags = htole16(ZIP_HAS_DESCRIPTOR),
                      .date = htole16(FIXED_DATE),
                      .crc = htole32(member->crc),
                      .packed_size = UINT32_MAX,
                      .size = UINT32_MAX,
                      .name_length = htole16((uint16_t)strlen(member->name)),
                      .extra_length = htole16((uint16_t)extra_length)};
}

static Error *print_name_and_sizes(const ZipPlace *member, size_t extra_length, Buffer *bytes) {
    const WideNumbers numbers = {
        {htole16(ZIP_64_FIELD), htole16((uint16_t)(extra_length - sizeof(ZipField)))},
        htole64(member->size),
        htole64(member->size),
        htole64(member->offset)};
    TRY(buffer_append(bytes, member->name, strlen(member->name)));
    return buffer_append(bytes, &numbers, extra_length);
}

static void go_to(ZipWriter *zip, int64_t offset) {
    if (offset != zip->position)
        sink_seek(zip->sink, offset);
    zip->position = offset;
}

static Error *write_record(ZipWriter *zip, int64_t offset, const void *bytes, size_t length) {
    go_to(zip, offset);
    zip->position += (int64_t)length;
    return sink_write(zip->sink, bytes, length);
}

static Error *write_local_header(ZipWriter *zip, const ZipPlace *member) {
    SCOPED(buffer_free) Buffer bytes = {0};
    const ZipLocal local = {htole32(ZIP_LOCAL_MARK), facts_of(member, LOCAL_EXTRA_BYTES)};
    TRY(buffer_append(&bytes, &local, sizeof local));
    TRY(print_name_and_sizes(member, LOCAL_EXTRA_BYTES, &bytes));
    return write_record(zip, member->offset, bytes.bytes, bytes.length);
}

typedef struct {
    uint32_t crc;
    int64_t length;
} PieceSum;

typedef struct {
    Pieces pieces;
    PieceSum *sums;
} SummedPieces;

static Error *make_and_sum(const void *context, int64_t index, Buffer *piece) {
    const SummedPieces *summed = context;
    TRY(summed->pieces.make(summed->pieces.context, index, piece));
    summed->sums[index] = (PieceSum){
        crc32_gzip_refl(0, (unsigned char *)piece->bytes, piece->length), (int64_t)piece->length};
    return NULL;
}

Error *zip_append(ZipWriter *zip, ZipPlace *member, Pieces pieces) {
    if (!pieces.count)
        return NULL;
    SCOPED_MEMORY PieceSum *sums = NULL;
    TRY(ALLOCATE(sums, pieces.count));
    if (!member->written)
        TRY(write_local_header(zip, member));
    const int64_t start = contents_offset(member) + member->written;
    const Pieces summed = {pieces.count, make_and_sum, &(SummedPieces){pieces, sums},
                           pieces.progress, pieces.bytes_each};
    const bool is_placed = pieces.bytes_each && sink_is_mapped(zip->sink);
    if (!is_placed)
        go_to(zip, start);
    TRY(is_placed ? sink_place_pieces(zip->sink, start, summed)
                  : sink_write_pieces(zip->sink, summed));
    for (const PieceSum *sum = sums; sum < sums + pieces.count; sum++) {
        member->crc = (uint32_t)crc32_combine(member->crc, sum->crc, sum->length);
        member->written += sum->length;
        zip->position += is_placed ? 0 : sum->length;
    }
    if (member->written < member->size)
        return NULL;
    const ZipDescriptor descriptor = {htole32(ZIP_DESCRIPTOR_MARK), htole32(member->crc),
                                      htole64(member->size), htole64(member->size)};
    return write_record(zip, contents_offset(member) + member->size, &descriptor,
                        sizeof descriptor);
}

static Error *print_entry(const ZipPlace *member, Buffer *bytes) {
    if (member->written != member->size)
        return error_new(ERROR_MACHINE, "%s did not get the bytes that were planned", member->name);
    const ZipCentral entry = {htole32(ZIP_CENTRAL_MARK), htole16(MADE_ON_UNIX | VERSION_64),
                              facts_of(member, sizeof(WideNumbers)),
                              .external_attributes = htole32((S_IFREG | 0644U) << 16),
                              .local_offset = UINT32_MAX};
    TRY(buffer_append(bytes, &entry, sizeof entry));
    return print_name_and_sizes(member, sizeof(WideNumbers), bytes);
}

Error *zip_finish(ZipWriter *zip) {
    SCOPED(buffer_free) Buffer bytes = {0};
    for (int i = 0; i < zip->count; i++)
        TRY(print_entry(&zip->members[i], &bytes));
    const uint16_t count = (uint16_t)zip->count;
    const struct PACKED {
        ZipEnd64 end_64;
        ZipLocator locator;
        ZipEnd end;
    } tail = {
        {htole32(ZIP_END_64_MARK), htole64(sizeof(ZipEnd64) - offsetof(ZipEnd64, version_made_by)),
         htole16(VERSION_64), htole16(VERSION_64), .members_on_disk = htole64(count),
         htole64(count), htole64(bytes.length), htole64(zip->end)},
        {htole32(ZIP_LOCATOR_MARK), 0, htole64(zip->end + bytes.length), htole32(1)},
        {htole32(ZIP_END_MARK), .members_on_disk = htole16(count), htole16(count),
         htole32((uint32_t)bytes.length), htole32((uint32_t)smaller(zip->end, UINT32_MAX))},
    };
    TRY(buffer_append(&bytes, &tail, sizeof tail));
    return write_record(zip, zip->end, bytes.bytes, bytes.length);
}
