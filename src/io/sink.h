// Takes pieces of a file from any threads, and writes them in order on a thread of its own,
// so that writing overlaps the making of later pieces.
#pragma once

#include "base/memory.h"

typedef struct Sink Sink;

// A path that ends in .gz or .zst is compressed.
Error *sink_open(const char *path, Sink **sink);

// Appends to a buffer, which its owner may use whenever the sink is flushed.
Error *sink_open_buffer(Buffer *text, Sink **sink);

// For a command's second output. It is an error if that would overwrite the first.
Error *sink_open_beside(const char *path, const Sink *first, Sink **sink);

// The regular file that it is making, or NULL.
const char *sink_file_path(const Sink *sink);

bool sink_is_terminal(const Sink *sink);

// An error if its file system could not hold so many bytes even when empty.
Error *sink_check_room(const Sink *sink, double bytes);

// Bytes that are made side by side.
typedef struct {
    int64_t count;
    // Fills an empty buffer.
    Error *(*make)(const void *context, int64_t index, Buffer *piece);
    const void *context;
    Progress *progress; // may be NULL
    int64_t bytes_each; // of all but the last, or 0 if they differ
} Pieces;

// All are made, though perhaps not yet written, on return.
Error *sink_write_pieces(Sink *sink, Pieces pieces);

// Writes one piece.
Error *sink_write(Sink *sink, const char *text, size_t length);

// Only an uncompressed regular file can. Later pieces then go from that offset on.
bool sink_can_seek(const Sink *sink);
void sink_seek(Sink *sink, int64_t offset);

// Tells it that the file, of which little is written, will have at least so many bytes.
void sink_expect(Sink *sink, int64_t bytes);
// Whether all threads can then put pieces of one size straight into their places.
bool sink_is_mapped(const Sink *sink);
// It does so from an offset on. The place where other pieces go stays as it is.
Error *sink_place_pieces(Sink *sink, int64_t offset, Pieces pieces);

// Leaves the writer a core of its own, where there are many, for work that keeps all threads busy
// between pieces. Returns the number of threads to give back.
int sink_borrow_core(void);
void sink_return_core(const int *threads);

// Waits until every piece is written.
Error *sink_flush(Sink *sink);

// Writes out what is queued. Committing then gives the file its name.
Error *sink_finish(Sink *sink);
Error *sink_commit(Sink *sink);

// Leaves nothing of an output that was not committed.
void sink_close(Sink **sink);
