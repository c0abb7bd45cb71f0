// The streams that libarchive decodes: xz, bzip2, and the matrix in a tar or zip archive.
#include "io/stream.h"

#include "base/shared_library.h"
#include "base/utf8.h"
#include "io/names.h"

#include <archive.h>
#include <archive_entry.h>
#include <argz.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

enum { MOST_LISTED = 20 };

// clang-format off
#define ARCHIVE_FUNCTIONS(X)                                                                       \
    X(read_new) X(read_open) X(read_next_header) X(read_data) X(read_free) X(errno)                \
    X(error_string) X(entry_pathname) X(entry_filetype) X(read_support_filter_xz)                  \
    X(read_support_filter_bzip2) X(read_support_format_raw) X(read_support_format_empty)           \
    X(entry_hardlink) X(filter_count) X(filter_bytes) X(read_header_position)                      \
    X(read_support_format_tar) X(read_support_format_zip_streamable)
// clang-format on

static struct {
#define DECLARE(name) __typeof__(archive_##name) *archive_##name;
    ARCHIVE_FUNCTIONS(DECLARE)
} library;

typedef struct {
    struct archive *archive;
    Error *under_error;
    Buffer names;  // of the matrices so far, each ended by NUL
    size_t chosen; // where in them the name of the one that is read starts
    // A companion that comes first is kept, in case it turns out to be the only matrix.
    Buffer kept;
    Span unread; // of that
    bool holds_numpy_arrays;
} Reading;

static la_ssize_t supply(UNUSED struct archive *archive, void *context, const void **bytes) {
    Stream *stream = context;
    Reading *reading = stream->state;
    reading->under_error = error_first(reading->under_error, stream_look_ahead(stream->under));
    const Span ahead = stream->under->ahead;
    stream->under->ahead.length = 0;
    *bytes = ahead.bytes;
    return reading->under_error ? ARCHIVE_FATAL : (la_ssize_t)ahead.length;
}

static Error *failure(const Stream *stream) {
    Reading *reading = stream->state;
    if (reading->under_error)
        return error_take(&reading->under_error);
    if (library.archive_errno(reading->archive) == ENOMEM)
        return error_new(ERROR_MACHINE, "out of memory in %s", stream->kind->name);
    const char *cause = library.archive_error_string(reading->archive);
    return stream_damaged(stream, cause ? cause : "it ends early");
}

static Error *begin(Stream *stream) {
#define FIND(name)                                                                                 \
    TRY(shared_library_find("libarchive.so.13", "archive_" #name, &library.archive_##name));
    ARCHIVE_FUNCTIONS(FIND)
    struct archive *archive = ((Reading *)stream->state)->archive = library.archive_read_new();
    if (!archive)
        return error_new(ERROR_MACHINE, "out of memory in %s", stream->kind->name);
    if (stream->kind == &tar_stream) {
        library.archive_read_support_format_tar(archive);
    } else if (stream->kind == &zip_stream) {
        library.archive_read_support_format_zip_streamable(archive);
    } else {
        (stream->kind == &xz_stream ? library.archive_read_support_filter_xz
                                    : library.archive_read_support_filter_bzip2)(archive);
        library.archive_read_support_format_raw(archive);
        library.archive_read_support_format_empty(archive);
    }
    return library.archive_read_open(archive, stream, NULL, supply, NULL) ? failure(stream) : NULL;
}

static void end(Stream *stream) {
    Reading *reading = stream->state;
    if (reading->archive)
        library.archive_read_free(reading->archive);
    error_free(reading->under_error);
    buffer_free(&reading->names);
    buffer_free(&reading->kept);
}

// *entry is NULL at the end. A warning is only about a name's character set.
static Error *next_entry(Stream *stream, struct archive_entry **entry) {
    struct archive *archive = ((Reading *)stream->state)->archive;
    const int status = library.archive_read_next_header(archive, entry);
    if (status != ARCHIVE_EOF)
        return status >= ARCHIVE_WARN ? NULL : failure(stream);
    *entry = NULL;
    // libarchive takes a tar that is cut between two members to be whole.
    const bool has_end_mark =
        library.archive_filter_bytes(archive, 0) > library.archive_read_header_position(archive);
    return stream->kind == &tar_stream && !has_end_mark ? stream_damaged(stream, "it ends early")
                                                        : NULL;
}

static Error *read_entry(Stream *stream, Span *room) {
    struct archive *archive = ((Reading *)stream->state)->archive;
    for (la_ssize_t got = 1; got && room->length; span_advance(room, (size_t)got))
        if ((got = library.archive_read_data(archive, room->bytes, room->length)) < 0)
            return failure(stream);
    return NULL;
}

static Error *open_compressed(Stream *stream) {
    struct archive_entry *entry = NULL;
    TRY(begin(stream));
    if (library.archive_filter_count(((Reading *)stream->state)->archive) < 2)
        return stream_damaged(stream, "its header is cut short"); // it would pass as it is
    TRY(next_entry(stream, &entry));
    stream->ended = !entry;
    return NULL;
}

const StreamKind xz_stream = {"xz", open_compressed, end, read_entry, sizeof(Reading)};
const StreamKind bzip2_stream = {"bzip2", open_compressed, end, read_entry, sizeof(Reading)};

// Goes to the next matrix and notes its name, which is NULL at the end.
static Error *next_matrix(Stream *stream, const char **name) {
    // In the C locale, libarchive gives a zip member no name unless that is ASCII.
    SCOPED(locale_restore) const locale_t old = locale_use_utf8();
    for (struct archive_entry *entry = NULL;;) {
        TRY(next_entry(stream, &entry));
        *name = entry ? library.archive_entry_pathname(entry) : NULL;
        if (!entry)
            return stream_drain(stream->under);
        ((Reading *)stream->state)->holds_numpy_arrays |= *name && fnmatch("*.npy", *name, 0) == 0;
        const mode_t type = library.archive_entry_filetype(entry);
        if (!*name || type == AE_IFDIR || file_name_parse(*name).kind != NAMED_MATRIX)
            continue;
        if ((type != AE_IFREG || library.archive_entry_hardlink(entry)) &&
            !file_name_parse(*name).companion)
            return error_new(ERROR_INPUT, "in the archive, %s is a link; unpack it", *name);
        return buffer_append(&((Reading *)stream->state)->names, *name, strlen(*name) + 1);
    }
}

static Error *check_only_matrix(const Reading *reading) {
    const Buffer names = reading->names;
    if (!names.length && reading->holds_numpy_arrays)
        return error_new(
            ERROR_INPUT,
            "the archive holds .npy files, but is not an .npz file as NumPy writes it");
    if (!names.length)
        return error_new(ERROR_INPUT,
                         "the archive holds no .mtx or .mm file; unpack any other file first");
    const char *chosen = names.bytes + reading->chosen;
    SCOPED(buffer_free) Buffer list = {0};
    int count = 0, rivals = 0;
    for (const char *name = NULL; (name = argz_next(names.bytes, names.length, name)); count++) {
        rivals += name != chosen && !file_name_accompanies(chosen, name);
        if (count <= MOST_LISTED)
            TRY(buffer_print(&list, "%s%s", count ? ", " : "", count < MOST_LISTED ? name : "..."));
    }
    if (!rivals)
        return NULL;
    return error_new(ERROR_INPUT, "the archive holds %d matrices: %s; unpack the one that is meant",
                     count, list.bytes);
}

static Error *keep_entry(Stream *stream) {
    Buffer *kept = &((Reading *)stream->state)->kept;
    for (Span room = {0}; !room.length; kept->length += STREAM_AHEAD_BYTES - room.length) {
        TRY(buffer_reserve(kept, STREAM_AHEAD_BYTES));
        room = (Span){kept->bytes + kept->length, STREAM_AHEAD_BYTES};
        TRY(read_entry(stream, &room));
    }
    return NULL;
}

static Error *open_archive(Stream *stream) {
    Reading *reading = stream->state;
    TRY(begin(stream));
    for (const char *name = NULL;;) {
        const size_t place = reading->names.length;
        TRY(next_matrix(stream, &name));
        if (!name)
            break;
        if (!file_name_parse(name).companion) {
            reading->chosen = place;
            buffer_free(&reading->kept);
            return NULL;
        }
        if (place == 0)
            TRY(keep_entry(stream));
    }
    reading->unread = (Span){reading->kept.bytes, reading->kept.length};
    return check_only_matrix(reading);
}

// An archive is read but once, so other matrices may come to light only after this one.
static Error *read_matrix(Stream *stream, Span *room) {
    Reading *reading = stream->state;
    if (reading->kept.bytes) {
        span_move(room, &reading->unread);
        return NULL;
    }
    TRY(read_entry(stream, room));
    if (!room->length)
        return NULL;
    for (const char *name = ""; name;)
        TRY(next_matrix(stream, &name));
    return check_only_matrix(reading);
}

const StreamKind tar_stream = {"tar", open_archive, end, read_matrix, sizeof(Reading)};
const StreamKind zip_stream = {"zip", open_archive, end, read_matrix, sizeof(Reading)};
