#include "io/sink.h"

#include "base/threads.h"
#include "io/compress.h"
#include "io/mapping.h"
#include "io/output.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

// Writing several pieces in one call lets the kernel use large pages, and wakes threads less often.
enum { RING_PIECES = 64, PIECES_AT_ONCE = 16, PIECES_BETWEEN_CHECKS = 256 };
enum { MANY_THREADS = 8, FOLLOWS = -1 };
// Text is compressed in blocks of one size, so the bytes do not depend on how it arrived.
enum { PACKED_BLOCK_BYTES = 1 << 20, PACKED_BLOCKS = 32 };

struct Sink {
    Output output;
    Mapping mapping;
    Buffer *kept;         // in place of the output
    Compressor *compress; // NULL for plain text
    int threads;
    Buffer unpacked, packed[PACKED_BLOCKS];

    pthread_t writer;
    bool writer_runs;
    int64_t numbered;

    pthread_mutex_t lock;
    pthread_cond_t piece_ready, room_made;
    Buffer pieces[RING_PIECES];
    int64_t offsets[RING_PIECES]; // that a piece goes to, or FOLLOWS
    bool ready[RING_PIECES];
    int64_t written;
    bool closing;
    Error *error;
};

static Error *write_packed_blocks(Sink *sink) {
    const int64_t length = (int64_t)sink->unpacked.length;
    const int64_t blocks = divide_up(length, PACKED_BLOCK_BYTES);
    struct iovec parts[PACKED_BLOCKS];
    Error *error = NULL;
#pragma omp parallel for schedule(dynamic) num_threads(sink->threads) if (blocks > 1)
    for (int64_t i = 0; i < blocks; i++) {
        const int64_t start = i * PACKED_BLOCK_BYTES;
        const Span text = {sink->unpacked.bytes + start,
                           (size_t)smaller(length - start, PACKED_BLOCK_BYTES)};
        sink->packed[i].length = 0;
        error_note(&error, sink->compress(text, &sink->packed[i]));
        parts[i] = (struct iovec){sink->packed[i].bytes, sink->packed[i].length};
    }
    sink->unpacked.length = 0;
    return error ? error : output_write(&sink->output, parts, (int)blocks);
}

static Error *pack(Sink *sink, Span text) {
    const size_t full = (size_t)PACKED_BLOCKS * PACKED_BLOCK_BYTES;
    while (text.length) {
        const size_t room = full - sink->unpacked.length;
        const size_t taken = text.length < room ? text.length : room;
        TRY(buffer_append(&sink->unpacked, text.bytes, taken));
        span_advance(&text, taken);
        if (taken == room)
            TRY(write_packed_blocks(sink));
    }
    return NULL;
}

static Error *write_next_pieces(Sink *sink, int count) {
    struct iovec parts[PIECES_AT_ONCE];
    if (sink->offsets[sink->written % RING_PIECES] != FOLLOWS)
        TRY(output_seek(&sink->output, sink->offsets[sink->written % RING_PIECES]));
    for (int i = 0; i < count; i++) {
        const Buffer *piece = &sink->pieces[(sink->written + i) % RING_PIECES];
        parts[i] = (struct iovec){piece->bytes, piece->length};
        if (sink->kept)
            TRY(buffer_append(sink->kept, piece->bytes, piece->length));
        if (sink->compress)
            TRY(pack(sink, (Span){piece->bytes, piece->length}));
    }
    return sink->compress || sink->kept ? NULL : output_write(&sink->output, parts, count);
}

// The next pieces that one call can write.
static int count_ready_run(const Sink *sink) {
    int count = 0;
    for (; count < PIECES_AT_ONCE; count++) {
        const int64_t slot = (sink->written + count) % RING_PIECES;
        if (!sink->ready[slot] || (count && sink->offsets[slot] != FOLLOWS))
            break;
    }
    return count;
}

// After a failure it still takes pieces, so that no thread waits for room for ever.
static void *write_pieces(void *argument) {
    Sink *sink = argument;
    pthread_mutex_lock(&sink->lock);
    for (;;) {
        while (!sink->ready[sink->written % RING_PIECES] && !sink->closing)
            pthread_cond_wait(&sink->piece_ready, &sink->lock);
        int count = count_ready_run(sink);
        if (!count)
            break;
        const bool failed = sink->error;
        pthread_mutex_unlock(&sink->lock);
        Error *error = failed ? NULL : write_next_pieces(sink, count);
        pthread_mutex_lock(&sink->lock);
        sink->error = error_first(sink->error, error);
        while (count--)
            sink->ready[sink->written++ % RING_PIECES] = false;
        pthread_cond_broadcast(&sink->room_made);
    }
    pthread_mutex_unlock(&sink->lock);
    return NULL;
}

static Error *start(Compressor *compress, Buffer *kept, Sink **opened) {
    TRY(ALLOCATE(*opened, 1));
    Sink *sink = *opened;
    *sink = (Sink){
        .kept = kept,
        .compress = compress,
        .threads = omp_get_max_threads(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .piece_ready = PTHREAD_COND_INITIALIZER,
        .room_made = PTHREAD_COND_INITIALIZER,
    };
    TRY(thread_start(&sink->writer, write_pieces, sink));
    sink->writer_runs = true;
    return NULL;
}

Error *sink_open(const char *path, Sink **sink) {
    TRY(start(compressor_for(path), NULL, sink));
    return output_open(path, &(*sink)->output);
}

Error *sink_open_buffer(Buffer *text, Sink **sink) {
    return start(NULL, text, sink);
}

Error *sink_open_beside(const char *path, const Sink *first, Sink **sink) {
    TRY(sink_open(path, sink));
    if (output_collides(&first->output, &(*sink)->output))
        return error_new(ERROR_USAGE, "%s: two results cannot be written to the same file",
                         first->output.name);
    return NULL;
}

const char *sink_file_path(const Sink *sink) {
    return sink->output.final_path;
}

bool sink_is_terminal(const Sink *sink) {
    return isatty(sink->output.descriptor);
}

bool sink_can_seek(const Sink *sink) {
    return sink->output.temporary_path && !sink->compress;
}

Error *sink_check_room(const Sink *sink, double bytes) {
    return sink_can_seek(sink) ? output_check_room(&sink->output, bytes) : NULL;
}

// The first failure so far.
static Error *sink_check(Sink *sink) {
    pthread_mutex_lock(&sink->lock);
    Error *copy = error_copy(sink->error);
    pthread_mutex_unlock(&sink->lock);
    return copy;
}

static void wait_until_written(Sink *sink, int64_t pieces) {
    pthread_mutex_lock(&sink->lock);
    while (sink->written < pieces)
        pthread_cond_wait(&sink->room_made, &sink->lock);
    pthread_mutex_unlock(&sink->lock);
}

// Waits until there is room for the piece, and gives its empty buffer.
static Buffer *begin_piece(Sink *sink, int64_t number, int64_t offset) {
    wait_until_written(sink, number + 1 - RING_PIECES);
    Buffer *piece = &sink->pieces[number % RING_PIECES];
    piece->length = 0;
    sink->offsets[number % RING_PIECES] = offset;
    return piece;
}

// Takes over the error, if making the piece failed.
static void end_piece(Sink *sink, int64_t number, Error *error) {
    pthread_mutex_lock(&sink->lock);
    sink->error = error_first(sink->error, error);
    sink->ready[number % RING_PIECES] = true;
    if (number == sink->written)
        pthread_cond_signal(&sink->piece_ready);
    pthread_mutex_unlock(&sink->lock);
}

Error *sink_write_pieces(Sink *sink, Pieces pieces) {
    const int64_t first_number = sink->numbered;
    for (int64_t done = 0; done < pieces.count; done = sink->numbered - first_number) {
        const int64_t end = smaller(done + PIECES_BETWEEN_CHECKS, pieces.count);
        sink->numbered = first_number + end;
        // Pieces must be begun in rising order, which no OpenMP schedule promises across threads.
        atomic_int_fast64_t next = done;
#pragma omp parallel if (end - done > 1)
        for (int64_t i = next++; i < end; i = next++) {
            Buffer *piece = begin_piece(sink, first_number + i, FOLLOWS);
            end_piece(sink, first_number + i, pieces.make(pieces.context, i, piece));
        }
        TRY(sink_check(sink));
        if (pieces.progress)
            pieces.progress("writing", end, pieces.count);
    }
    return NULL;
}

Error *sink_write(Sink *sink, const char *text, size_t length) {
    const int64_t number = sink->numbered++;
    end_piece(sink, number, buffer_append(begin_piece(sink, number, FOLLOWS), text, length));
    return sink_check(sink);
}

void sink_seek(Sink *sink, int64_t offset) {
    const int64_t number = sink->numbered++;
    begin_piece(sink, number, offset);
    end_piece(sink, number, NULL);
}

// A file that replaces another goes to the disk as it is written, which bounds it anyway.
void sink_expect(Sink *sink, int64_t bytes) {
    if (sink_can_seek(sink) && !sink->output.replaces && sink->threads >= MANY_THREADS)
        sink->mapping = mapping_open(sink->output.descriptor, bytes);
}

bool sink_is_mapped(const Sink *sink) {
    return sink->mapping.bytes;
}

static Error *place_piece(char *start, Pieces pieces, int64_t index, Buffer *piece) {
    piece->length = 0;
    TRY(pieces.make(pieces.context, index, piece));
    memcpy(start + index * pieces.bytes_each, piece->bytes, piece->length);
    return NULL;
}

// A thread takes a run of pieces, so that few wait for one another's huge pages.
Error *sink_place_pieces(Sink *sink, int64_t offset, Pieces pieces) {
    enum { RUN = 8, PIECES_AT_A_TIME = 1024 };
    Error *error = NULL;
    for (int64_t done = 0; done < pieces.count && !error; done += PIECES_AT_A_TIME) {
        const int64_t end = smaller(done + PIECES_AT_A_TIME, pieces.count);
#pragma omp parallel if (end - done > RUN)
        {
            SCOPED(buffer_free) Buffer piece = {0};
#pragma omp for schedule(dynamic, RUN)
            for (int64_t i = done; i < end; i++)
                error_note(&error, place_piece(sink->mapping.bytes + offset, pieces, i, &piece));
        }
        mapping_forget(&sink->mapping, offset + done * pieces.bytes_each,
                       (end - 1 - done) * pieces.bytes_each);
        if (pieces.progress)
            pieces.progress("writing", end, pieces.count);
    }
    return error;
}

int sink_borrow_core(void) {
    const int threads = omp_get_max_threads();
    omp_set_num_threads(threads - (threads >= MANY_THREADS));
    return threads;
}

void sink_return_core(const int *threads) {
    omp_set_num_threads(*threads);
}

Error *sink_flush(Sink *sink) {
    wait_until_written(sink, sink->numbered);
    return sink_check(sink);
}

static void stop_writer(Sink *sink) {
    if (!sink->writer_runs)
        return;
    pthread_mutex_lock(&sink->lock);
    sink->closing = true;
    pthread_cond_signal(&sink->piece_ready);
    pthread_mutex_unlock(&sink->lock);
    pthread_join(sink->writer, NULL);
    sink->writer_runs = false;
}

Error *sink_finish(Sink *sink) {
    mapping_close(&sink->mapping);
    TRY(sink_flush(sink));
    return write_packed_blocks(sink);
}

Error *sink_commit(Sink *sink) {
    TRY(sink_finish(sink));
    return output_commit(&sink->output);
}

void sink_close(Sink **closed) {
    Sink *sink = *closed;
    if (!sink)
        return;
    stop_writer(sink);
    mapping_close(&sink->mapping);
    output_close(&sink->output);
    buffer_free(&sink->unpacked);
    for (int i = 0; i < PACKED_BLOCKS; i++)
        buffer_free(&sink->packed[i]);
    for (int i = 0; i < RING_PIECES; i++)
        buffer_free(&sink->pieces[i]);
    error_free(sink->error);
    memory_release(closed);
}
