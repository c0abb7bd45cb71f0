#include "io/stream.h"

Error *stream_push(Stream **stream, const StreamKind *kind) {
    Stream *top = NULL;
    TRY(ALLOCATE(top, 1));
    top->kind = kind;
    top->state = NULL;
    top->under = *stream;
    top->ahead = (Span){top->bytes, 0};
    top->ended = false;
    *stream = top;
    TRY(memory_allocate_zeroed(&top->state, 1, kind->state_size));
    return kind->open ? kind->open(top) : NULL;
}

void stream_close(Stream **stream) {
    Stream *top = *stream;
    if (!top)
        return;
    if (top->state && top->kind->close)
        top->kind->close(top);
    stream_close(&top->under);
    free(top->state);
    memory_release(stream);
}

static Error *fill(Stream *stream, Span *room) {
    if (stream->ended || !room->length)
        return NULL;
    Error *error = stream->kind->fill(stream, room);
    stream->ended = error || room->length;
    return error;
}

Error *stream_look_ahead(Stream *stream) {
    if (stream->ahead.length)
        return NULL;
    Span room = {stream->bytes, sizeof stream->bytes};
    TRY(fill(stream, &room));
    stream->ahead = (Span){stream->bytes, sizeof stream->bytes - room.length};
    return NULL;
}

Error *stream_read(Stream *stream, Span *room) {
    span_move(room, &stream->ahead);
    return fill(stream, room);
}

Error *stream_read_with_parts(Stream *stream, Span *room, Parts *parts) {
    parts->packed.length = parts->text_length = 0;
    span_move(room, &stream->ahead);
    if (!stream->kind->fill_with_parts || stream->ended)
        return fill(stream, room);
    Error *error = stream->kind->fill_with_parts(stream, room, parts);
    stream->ended |= error != NULL;
    span_advance(room, parts->text_length);
    return error;
}

Error *stream_drain(Stream *stream) {
    do {
        TRY(stream_look_ahead(stream));
        stream->ahead.length = 0;
    } while (!stream->ended);
    return NULL;
}

Error *stream_damaged(const Stream *stream, const char *cause) {
    return error_new(ERROR_INPUT, "the %s data is damaged: %s", stream->kind->name, cause);
}
