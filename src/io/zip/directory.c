#include "io/zip/directory.h"

#include "io/zip/records.h"

#include <string.h>

// Two bits of deflate stand for at most 258 bytes.
enum { MOST_DEFLATE_RATIO = 258 * 4 };
enum { MOST_DIRECTORY_BYTES = 4 << 20 };

#define READ_RECORD(source, offset, record)                                                        \
    source_read_at(source, offset, (Span){(char *)&(record), sizeof(record)})

Error *zip_damaged(const char *cause) {
    return error_new(ERROR_INPUT, "the zip data is damaged: %s", cause);
}

static Error *find_end(const Source *source, int64_t *offset, ZipEnd *end) {
    char tail[sizeof *end + UINT16_MAX];
    const int64_t length = smaller(source_length(source), sizeof tail);
    const int64_t start = source_length(source) - length;
    TRY(source_read_at(source, start, (Span){tail, (size_t)length}));
    for (int64_t at = length - (int64_t)sizeof *end; at >= 0; at--) {
        memcpy(end, tail + at, sizeof *end);
        *offset = start + at;
        if (le32toh(end->mark) == ZIP_END_MARK)
            return NULL;
    }
    return zip_damaged("it ends early");
}

static Error *read_directory(const Source *source, Buffer *directory) {
    ZipEnd end = {0};
    ZipLocator locator = {0};
    int64_t end_offset = 0;
    TRY(find_end(source, &end_offset, &end));
    uint64_t offset = le32toh(end.directory_offset), size = le32toh(end.directory_size);
    if (end_offset >= (int64_t)sizeof locator)
        TRY(READ_RECORD(source, end_offset - (int64_t)sizeof locator, locator));
    if (le32toh(locator.mark) == ZIP_LOCATOR_MARK) {
        ZipEnd64 end_64;
        TRY(READ_RECORD(source, (int64_t)le64toh(locator.end_64_offset), end_64));
        if (le32toh(end_64.mark) != ZIP_END_64_MARK)
            return zip_damaged("its directory cannot be found");
        offset = le64toh(end_64.directory_offset);
        size = le64toh(end_64.directory_size);
    }
    if (size > MOST_DIRECTORY_BYTES)
        return error_new(ERROR_INPUT, "the archive's directory is over %d MiB",
                         MOST_DIRECTORY_BYTES >> 20);
    TRY(buffer_reserve(directory, size));
    directory->length = size;
    return source_read_at(source, (int64_t)offset, (Span){directory->bytes, size});
}

// Takes so many bytes off the front. It gives none, and takes all, if there are fewer.
static Span take(Span *from, size_t length) {
    const Span taken = {from->bytes, length <= from->length ? length : 0};
    span_advance(from, length <= from->length ? length : from->length);
    return taken;
}

static Span find_wide_numbers(Span extra) {
    for (Span head; (head = take(&extra, sizeof(ZipField))).length;) {
        const ZipField *field = (const ZipField *)head.bytes;
        const Span contents = take(&extra, le16toh(field->length));
        if (le16toh(field->kind) == ZIP_64_FIELD)
            return contents;
    }
    return extra;
}

static int64_t widen(uint32_t narrow, Span *wide_numbers) {
    uint64_t wide = 0;
    if (narrow != UINT32_MAX || wide_numbers->length < sizeof wide)
        return le32toh(narrow);
    memcpy(&wide, take(wide_numbers, sizeof wide).bytes, sizeof wide);
    return (int64_t)le64toh(wide);
}

static Error *take_member(Span *directory, ZipMember *member) {
    const Span head = take(directory, sizeof(ZipCentral));
    const ZipCentral *entry = (const ZipCentral *)head.bytes;
    if (!head.length || le32toh(entry->mark) != ZIP_CENTRAL_MARK)
        return zip_damaged("its directory cannot be read");
    const ZipFacts facts = entry->facts;
    Span name = take(directory, le16toh(facts.name_length));
    Span wide_numbers = find_wide_numbers(take(directory, le16toh(facts.extra_length)));
    take(directory, le16toh(entry->comment_length));
    *member = (ZipMember){
        .method = le16toh(facts.method), .flags = le16toh(facts.flags), .crc = le32toh(facts.crc)};
    span_advance(&name, (size_t)larger((int64_t)name.length - (ZIP_NAME_BYTES - 1), 0));
    memcpy(member->name, name.bytes, name.length);
    member->size = widen(facts.size, &wide_numbers);
    member->packed_size = widen(facts.packed_size, &wide_numbers);
    member->offset = widen(entry->local_offset, &wide_numbers);
    return NULL;
}

Error *zip_list(const Source *source, Buffer *members) {
    SCOPED(buffer_free) Buffer directory = {0};
    TRY(read_directory(source, &directory));
    for (Span rest = {directory.bytes, directory.length}; rest.length;) {
        ZipMember member;
        TRY(take_member(&rest, &member));
        TRY(buffer_append(members, &member, sizeof member));
    }
    return NULL;
}

Error *zip_locate(const Source *source, ZipMember *member) {
    if (member->flags & ZIP_ENCRYPTED)
        return error_new(ERROR_INPUT, "it is encrypted");
    if (member->method != ZIP_STORED && member->method != ZIP_DEFLATED)
        return error_new(ERROR_INPUT, "it is packed by zip's method %d, which NumPy never uses",
                         member->method);
    ZipLocal local;
    TRY(READ_RECORD(source, member->offset, local));
    if (le32toh(local.mark) != ZIP_LOCAL_MARK)
        return zip_damaged("a member is not where the directory says");
    member->offset += (int64_t)sizeof local + le16toh(local.facts.name_length) +
                      le16toh(local.facts.extra_length);
    const int64_t packed = member->packed_size, size = member->size;
    if (packed < 0 || size < 0 || packed > source_length(source) - member->offset ||
        (member->method == ZIP_STORED ? size != packed : size / MOST_DEFLATE_RATIO > packed))
        return zip_damaged("a member's size is more than the file can hold");
    return NULL;
}
