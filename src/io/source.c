#include "io/source.h"

#include "io/parts.h"
#include "io/zip/records.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20, CURRENT_POSITION = -1, MOST_ENCODINGS = 4 };

struct Source {
    int descriptor;
    struct stat opened; // its status then
    Stream *stream;
    // A plain regular file is read at offsets from `start` instead, and has a length from the
    // first.
    bool at_offsets;
    int64_t start, claimed, length;
    Buffer held; // all the contents, for source_read_at
    Error *error;
};

#define MAGIC(kind, offset, bytes)                                                                 \
    { &kind##_stream, offset, bytes, sizeof(bytes) - 1 }

static const struct {
    const StreamKind *kind;
    size_t offset;
    const char *bytes;
    size_t length;
} magics[] = {
    MAGIC(tar, 257, "ustar\0"), // first, since a tar starts with any name
    MAGIC(tar, 257, "ustar  \0"),
    MAGIC(gzip, 0, "\x1F\x8B"),
    MAGIC(zstd, 0, "\x28\xB5\x2F\xFD"),
    MAGIC(zstd, 1, "\x2A\x4D\x18"), // a frame to skip, as pzstd writes
    MAGIC(xz, 0, "\3757zXZ\0"),
    MAGIC(bzip2, 0, "BZh"),
    MAGIC(zip, 0, "PK\3\4"),
    MAGIC(utf16, 0, "\xFF\xFE"),
    MAGIC(utf16, 0, "\xFE\xFF"),
    MAGIC(tar, 154, "\0 "), // the oldest form has no mark but the end of its checksum
};

bool source_starts_npy(Span start) {
    return start.length >= strlen(NPY_MAGIC) && !memcmp(start.bytes, NPY_MAGIC, strlen(NPY_MAGIC));
}

bool source_starts_npz(Span start) {
    const Span name = zip_first_name(start);
    return name.length >= strlen(".npy") &&
           !memcmp(name.bytes + name.length - strlen(".npy"), ".npy", strlen(".npy"));
}

static const StreamKind *encoding_of(Span start) {
    if (source_starts_npy(start) || source_starts_npz(start)) // its numbers may look like any mark
        return NULL;
    for (int i = 0; i < LENGTH(magics); i++)
        if (start.length >= magics[i].offset + magics[i].length &&
            memcmp(start.bytes + magics[i].offset, magics[i].bytes, magics[i].length) == 0)
            return magics[i].kind;
    for (size_t i = 1; i < start.length && start.bytes[i] != '\n'; i++)
        if (start.bytes[i - 1] == '\r' && start.bytes[i] > ' ')
            return &carriage_return_stream;
    return NULL;
}

static Error *system_error(void) {
    return error_new(ERROR_INPUT, "%s", strerror(errno));
}

// Fills the span, unless the file ends first, and advances it.
static Error *read_fully(int descriptor, int64_t offset, Span *room) {
    while (room->length) {
        const ssize_t got = offset == CURRENT_POSITION
                                ? read(descriptor, room->bytes, room->length)
                                : pread(descriptor, room->bytes, room->length, offset);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return system_error();
        if (got > 0) {
            span_advance(room, (size_t)got);
            offset += offset == CURRENT_POSITION ? 0 : got;
        }
    }
    return NULL;
}

static Error *read_descriptor(Stream *stream, Span *room) {
    return read_fully(*(const int *)stream->state, CURRENT_POSITION, room);
}

// Stacks a stream for each encoding, from a given one on.
static Error *decode_from(Source *source, const StreamKind *encoding) {
    for (int encodings = 0; encoding; encodings++) {
        if (encodings > MOST_ENCODINGS)
            return error_new(ERROR_INPUT,
                             "the file has more than %d layers of compression or archives",
                             MOST_ENCODINGS);
        TRY(stream_push(&source->stream, encoding));
        if (!source->stream->under)
            *(int *)source->stream->state = source->descriptor;
        TRY(stream_look_ahead(source->stream));
        encoding = encoding_of(source->stream->ahead);
    }
    const Stream *stream = source->stream;
    source->length = stream->ended ? (int64_t)stream->ahead.length : -1;
    source->at_offsets = S_ISREG(source->opened.st_mode) && !stream->under && !stream->ended &&
                         source->opened.st_size > source->start;
    if (source->at_offsets)
        source->length = source->opened.st_size - source->start;
    return NULL;
}

Error *source_block_allocate(SourceBlock *block, size_t room) {
    *block = (SourceBlock){.room = room};
    return ALLOCATE(block->bytes, (int64_t)room + 1);
}

void source_block_free(SourceBlock *block) {
    free(block->bytes);
    parts_free(&block->parts);
}

bool source_is_stream(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

Error *source_open(const char *path, Source **opened) {
    TRY(ALLOCATE_ZEROED(*opened, 1));
    Source *source = *opened;
    source->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0 || fstat(source->descriptor, &source->opened) != 0)
        return system_error();
    const struct stat status = source->opened;
    if (fcntl(source->descriptor, F_GETFL) & O_PATH) // it stands in for a closed one
        return error_new(ERROR_INPUT, "%s", strerror(EBADF));
    if (S_ISDIR(status.st_mode))
        return error_advise(ADVICE_BATCH, error_new(ERROR_INPUT, "%s", strerror(EISDIR)));
    if (S_ISFIFO(status.st_mode)) // a hint: fewer, larger reads
        fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    source->start = lseek(source->descriptor, 0, SEEK_CUR);
    static const StreamKind file_stream = {"file", NULL, NULL, read_descriptor, sizeof(int)};
    return decode_from(source, &file_stream);
}

Error *source_unzip(Source *source) {
    return decode_from(source, &zip_stream);
}

void source_close(Source **source) {
    if (!*source)
        return;
    stream_close(&(*source)->stream);
    if ((*source)->descriptor >= 0)
        close((*source)->descriptor);
    error_free((*source)->error);
    buffer_free(&(*source)->held);
    memory_release(source);
}

Span source_start(const Source *source) {
    return source->stream->ahead;
}

int64_t source_length(const Source *source) {
    return source->length;
}

Error *source_claim(Source *source, SourceBlock *block) {
    Span room = {block->bytes, block->room};
    if (source->at_offsets)
        span_advance(&room, (size_t)smaller(source->length - source->claimed, block->room));
    else if (!source->error)
        source->error = stream_read_with_parts(source->stream, &room, &block->parts);
    block->offset = source->claimed;
    block->length = block->room - room.length;
    source->claimed += (int64_t)block->length;
    block->last = source->at_offsets ? source->claimed == source->length
                                     : source->stream->ended && !source->stream->ahead.length;
    if (block->last && !source->error)
        source->length = source->claimed;
    return error_copy(source->error);
}

Error *source_load(const Source *source, SourceBlock *block) {
    Span room = {block->bytes, block->length};
    if (block->parts.packed.length) {
        span_advance(&room, block->length - block->parts.text_length);
        return parts_decode(source->stream->kind, &block->parts, room);
    }
    return source->at_offsets ? source_read_at(source, block->offset, room) : NULL;
}

static Error *read_to_end(Stream *stream, Buffer *text) {
    while (stream->ahead.length) {
        TRY(buffer_append(text, stream->ahead.bytes, stream->ahead.length));
        stream->ahead.length = 0;
        TRY(stream_look_ahead(stream));
    }
    return NULL;
}

bool source_is_plain(const Source *source) {
    return source->at_offsets;
}

Error *source_hold(Source *source) {
    if (source->at_offsets)
        return NULL;
    TRY(read_to_end(source->stream, &source->held));
    source->stream->ahead = (Span){source->held.bytes, source->held.length};
    source->length = (int64_t)source->held.length;
    return NULL;
}

Error *source_read_at(const Source *source, int64_t offset, Span room) {
    if (offset < 0 || offset > source->length || room.length > (size_t)(source->length - offset))
        return error_new(ERROR_INPUT, "the file ends early");
    if (!source->at_offsets) {
        memcpy(room.bytes, source->held.bytes + offset, room.length);
        return NULL;
    }
    TRY(read_fully(source->descriptor, source->start + offset, &room));
    return room.length ? error_new(ERROR_INPUT, "the file shrank while it was read") : NULL;
}

Error *source_check_unchanged(const Source *source) {
    const struct stat *then = &source->opened;
    struct stat now;
    if (fstat(source->descriptor, &now) != 0)
        return system_error();
    if (!S_ISREG(now.st_mode) ||
        (now.st_size == then->st_size && now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == then->st_mtim.tv_nsec))
        return NULL;
    return error_new(ERROR_INPUT, "the file changed while it was read");
}

Error *source_read_whole(const char *path, Buffer *text) {
    SCOPED(source_close) Source *source = NULL;
    TRY(source_open(path, &source));
    TRY(read_to_end(source->stream, text));
    return source_check_unchanged(source);
}

Error *source_find_damage(Source *source, int64_t end) {
    Stream *stream = source->stream;
    while (stream->under && !stream->ended && source->claimed < end) {
        source->claimed += (int64_t)stream->ahead.length;
        stream->ahead.length = 0;
        source->error = stream_look_ahead(stream);
    }
    return error_copy(source->error);
}
