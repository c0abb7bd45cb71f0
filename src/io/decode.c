// The streams that are decoded a step at a time: gzip, zstd, UTF-16 and old Mac line ends.
#include "io/parts.h"

#include <errno.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

// Every state starts with this.
typedef struct {
    // Decodes what it can, and advances both spans.
    Error *(*step)(Stream *stream, Span *input, Span *room);
    const PartFormat *format; // of its parts, or NULL
    bool midway;              // the input may not end here
} Decoder;

// After a whole gzip member or zstd frame: tar's zeros, or the newline of an editor or a download.
static bool is_padding(char c) {
    return c == '\0' || c == '\n' || c == '\r' || c == ' ';
}

// `parts` may be NULL.
static Error *decode_with_parts(Stream *stream, Span *room, Parts *parts) {
    const Decoder *decoder = stream->state;
    const size_t whole_room = room->length;
    Span *input = &stream->under->ahead;
    while (room->length) {
        TRY(stream_look_ahead(stream->under));
        if ((stream->ended = !input->length && !decoder->midway))
            break;
        if (decoder->format && !decoder->midway && is_padding(*input->bytes)) {
            span_advance(input, 1);
            continue;
        }
        const size_t bound = parts && !decoder->midway ? decoder->format->bound(*input) : 0;
        if (bound && bound <= room->length - parts->text_length) {
            TRY(decoder->format->take(stream, parts));
            continue;
        }
        if ((parts && parts->packed.length) || (bound && room->length < whole_room))
            break; // the next block takes it
        const size_t before = room->length + input->length;
        TRY(decoder->step(stream, input, room));
        if (room->length + input->length == before && decoder->midway)
            return stream_damaged(stream, "it ends early");
    }
    return NULL;
}

static Error *decode(Stream *stream, Span *room) {
    return decode_with_parts(stream, room, NULL);
}

typedef struct {
    Decoder decoder;
    bool in_header;
    struct isal_gzip_header header;
    struct inflate_state inflater;
} Gzip;

static Error *step_gzip(Stream *stream, Span *input, Span *room) {
    Gzip *gzip = stream->state;
    struct inflate_state *inflater = &gzip->inflater;
    if (!gzip->decoder.midway) {
        isal_inflate_init(inflater);
        isal_gzip_header_init(&gzip->header);
        inflater->crc_flag = ISAL_GZIP_NO_HDR_VER;
        gzip->in_header = true;
    }
    inflater->next_in = (uint8_t *)input->bytes;
    inflater->avail_in = (uint32_t)input->length;
    inflater->next_out = (uint8_t *)room->bytes;
    inflater->avail_out = (uint32_t)room->length;
    // Left to isal_inflate, a header that comes in two parts would be misread.
    const int status =
        gzip->in_header ? isal_read_gzip_header(inflater, &gzip->header) : isal_inflate(inflater);
    // After an error, ISA-L's count of the input that is left may be negative.
    if (status < 0)
        return stream_damaged(stream, status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                                                                        : "it cannot be decoded");
    span_advance(input, input->length - inflater->avail_in);
    span_advance(room, room->length - inflater->avail_out);
    gzip->in_header = status == ISAL_END_INPUT;
    gzip->decoder.midway = inflater->block_state != ISAL_BLOCK_FINISH;
    return NULL;
}

static Error *open_gzip(Stream *stream) {
    *(Decoder *)stream->state = (Decoder){step_gzip, &gzip_parts};
    return NULL;
}

const StreamKind gzip_stream = {"gzip", open_gzip, NULL, decode, sizeof(Gzip), decode_with_parts};

typedef struct {
    Decoder decoder;
    ZSTD_DStream *context;
} Zstd;

static Error *step_zstd(Stream *stream, Span *input, Span *room) {
    Zstd *zstd = stream->state;
    ZSTD_inBuffer in = {input->bytes, input->length, 0};
    ZSTD_outBuffer out = {room->bytes, room->length, 0};
    const size_t status = ZSTD_decompressStream(zstd->context, &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return error_new(ERROR_MACHINE, "out of memory in zstd");
    if (ZSTD_isError(status))
        return stream_damaged(stream, ZSTD_getErrorName(status));
    span_advance(input, in.pos);
    span_advance(room, out.pos);
    zstd->decoder.midway = status != 0;
    return NULL;
}

static Error *open_zstd(Stream *stream) {
    Zstd *zstd = stream->state;
    *zstd = (Zstd){{step_zstd, &zstd_parts}, ZSTD_createDStream()};
    if (!zstd->context)
        return error_new(ERROR_MACHINE, "out of memory in zstd");
    // For files from zstd --long.
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return NULL;
}

static void close_zstd(Stream *stream) {
    ZSTD_freeDStream(((Zstd *)stream->state)->context);
}

const StreamKind zstd_stream = {"zstd", open_zstd,    close_zstd,
                                decode, sizeof(Zstd), decode_with_parts};

// iconv takes and gives only whole characters, so each side has a buffer that holds a part of one.
typedef struct {
    Decoder decoder;
    iconv_t converter;
    char wide[4096], narrow[2 * 4096];
    size_t wide_length;
    Span converted;
} Utf16;

static Error *step_utf16(Stream *stream, Span *input, Span *room) {
    Utf16 *utf16 = stream->state;
    if (!utf16->converted.length) {
        Span free_part = {utf16->wide + utf16->wide_length,
                          sizeof utf16->wide - utf16->wide_length};
        span_move(&free_part, input);
        Span in = {utf16->wide, sizeof utf16->wide - free_part.length};
        Span out = {utf16->narrow, sizeof utf16->narrow};
        if (iconv(utf16->converter, &in.bytes, &in.length, &out.bytes, &out.length) == (size_t)-1 &&
            errno != EINVAL)
            return stream_damaged(stream, strerror(errno));
        memmove(utf16->wide, in.bytes, in.length);
        utf16->wide_length = in.length;
        utf16->converted = (Span){utf16->narrow, sizeof utf16->narrow - out.length};
    }
    span_move(room, &utf16->converted);
    utf16->decoder.midway = utf16->wide_length || utf16->converted.length;
    return NULL;
}

static Error *open_utf16(Stream *stream) {
    Utf16 *utf16 = stream->state;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return error_new(ERROR_MACHINE, "cannot convert UTF-16: %s", strerror(errno));
    utf16->decoder.step = step_utf16;
    utf16->converter = converter;
    return NULL;
}

static void close_utf16(Stream *stream) {
    const Utf16 *utf16 = stream->state;
    if (utf16->converter)
        iconv_close(utf16->converter);
}

const StreamKind utf16_stream = {"UTF-16", open_utf16, close_utf16, decode, sizeof(Utf16)};

static Error *replace_carriage_returns(Stream *stream, Span *room) {
    char *next = room->bytes;
    TRY(stream_read(stream->under, room));
    while ((next = memchr(next, '\r', (size_t)(room->bytes - next))))
        *next = '\n';
    return NULL;
}

const StreamKind carriage_return_stream = {"text", .fill = replace_carriage_returns};
