// A file's entries as stored, with 32-bit indices.
#pragma once

#include "backend/engine.h"
#include "formats/reader.h"

typedef struct {
    const char *name;
    MatrixHeader header;
    // Until file_enumerate, an array has no indices, and compressed rows have only these offsets.
    Coo coo;
    int64_t *offsets;
    // Set where the rows or the columns are renumbered: the file's index for each one here.
    int64_t *labels[2];
    uint32_t *high_bits[2]; // of indices, until they are renumbered
    // Set if entries were dropped: the position in the file of each one that is left.
    int64_t *origins;
} MatrixFile;

// The file's index, from 0, of a row (axis 0) or a column (axis 1).
static inline int64_t file_label(const MatrixFile *stored, int axis, int32_t index) {
    return label_of(stored->labels[axis], index);
}

// With a chosen single-precision type, reals are rounded to it, though still held as double.
Error *file_read(const Settings *settings, const char *path, Dialect dialect, MatrixFile *stored);
void file_free(MatrixFile *stored);

// Reads each of the paths that are not NULL, and each file only once, however often it is named.
// index_of gets each path's index in `files`, or -1. The dialect is that of the first.
Error *file_read_distinct(const Settings *settings, const char *const *paths, int path_count,
                          Dialect dialect, MatrixFile *files, int *count, int *index_of);

// Converts the values. Complex values in a real type are an error.
Error *file_retype(MatrixFile *stored, ValueType type);

// Puts the values of a general array in one of the two orders.
Error *file_order_array(MatrixFile *stored, bool by_row);

// Gives every entry both its indices. The zeros of an array are no entries.
Error *file_enumerate(MatrixFile *stored);
// The same for compressed rows alone.
Error *file_list_rows(MatrixFile *stored);

// Turns an array into entries by the quickest way, which may give compressed rows and so lose the
// file's order.
Error *file_compress_array(MatrixFile *stored);

// Each takes the entries away: as rows in the file's order, for a file that has offsets; or sorted,
// stably, by the quickest way that their order allows.
Csr file_take_rows(MatrixFile *stored);
Error *file_take_sorted(Engine engine, MatrixFile *stored, Csr *sorted);

typedef enum {
    RENUMBER_VAST, // each dimension that dwarfs the entries, so that memory follows the entries
    RENUMBER_ALL,  // each dimension over 1
} Renumbering;

// Numbers anew, in the same order, the rows and columns that are in use. Equal dimensions, in any
// of the matrices, get the same numbering, and so still fit each other.
Error *file_renumber(MatrixFile *matrices, int count, Renumbering which);

// Moves symmetric storage into the lower triangle, keeping a mirrored pair once.
Error *file_fold(const Settings *settings, MatrixFile *stored);

// Adds the upper triangle to folded symmetric storage, which makes it general.
Error *file_expand(MatrixFile *stored);

// Leaves the places of all the entries, mirrors included, and no values.
Error *file_reduce_to_pattern(const Settings *settings, MatrixFile *stored);

// Turns the value at (i, j) into that at (j, i).
Error *file_mirror_value(const MatrixFile *stored, void *value);
