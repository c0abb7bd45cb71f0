#include "load/matrix_file.h"

#include "base/files.h"
#include "matrix/convert.h"

#include <inttypes.h>

Error *file_read(const Settings *settings, const char *path, Dialect dialect, MatrixFile *stored) {
    const bool typed = settings->type != TYPE_UNCHOSEN;
    const ReadOptions options = {.single = typed && type_is_single(settings->type),
                                 .rounds = typed,
                                 .dialect = dialect,
                                 .progress = settings->observer->progress};
    SCOPED(matrix_data_free) MatrixData file = {0};
    TRY(matrix_read(path, options, &file));
    const MatrixHeader header = file.header;
    *stored = (MatrixFile){
        .name = input_name(path),
        .header = header,
        .coo = {(int32_t)smaller(header.row_count, INT32_MAX),
                (int32_t)smaller(header.column_count, INT32_MAX), header.stored,
                type_of_field(header.field), file.arrays.low[0], file.arrays.low[1],
                file.arrays.values, &host_space},
        .offsets = file.offsets,
        .high_bits = {file.arrays.high[0], file.arrays.high[1]},
    };
    for (unsigned quirk = 1; quirk <= header.quirks; quirk <<= 1)
        if (header.quirks & quirk)
            settings->observer->warn("%s: %s", stored->name, quirk_description(quirk));
    file = (MatrixData){0};
    settings->observer->note("%s: %" PRId64 "x%" PRId64 ", %s %s, %" PRId64 " stored", stored->name,
                             header.row_count, header.column_count, field_name(header.field),
                             symmetry_name(header.symmetry), header.stored);
    return NULL;
}

Error *file_read_distinct(const Settings *settings, const char *const *paths, int path_count,
                          Dialect dialect, MatrixFile *files, int *count, int *index_of) {
    for (int i = 0; i < path_count; i++) {
        index_of[i] = -1;
        for (int earlier = 0; paths[i] && earlier < i; earlier++)
            if (paths[earlier] && same_file(paths[i], paths[earlier]))
                index_of[i] = index_of[earlier];
        if (paths[i] && index_of[i] < 0)
            TRY(file_read(settings, paths[i], i ? (Dialect){0} : dialect,
                          &files[index_of[i] = (*count)++]));
    }
    return NULL;
}

void file_free(MatrixFile *stored) {
    buffer_free(&stored->header.comments);
    coo_free(&stored->coo);
    for (int axis = 0; axis < 2; axis++) {
        free(stored->labels[axis]);
        free(stored->high_bits[axis]);
    }
    free(stored->offsets);
    free(stored->origins);
    *stored = (MatrixFile){0};
}

Error *file_retype(MatrixFile *stored, ValueType type) {
    Coo *entries = &stored->coo;
    if (type_is_complex(entries->type) && !type_is_complex(type) && type != TYPE_PATTERN)
        return error_advise(ADVICE_COMPLEX_TYPE,
                            error_new(ERROR_INPUT, "%s: complex values do not fit the real type %s",
                                      stored->name, type_letter(type)));
    stored->header.is_single = type_is_single(type);
    return values_retype(&entries->values, &entries->type, entries->nnz, type);
}

Error *file_reduce_to_pattern(const Settings *settings, MatrixFile *stored) {
    TRY(file_fold(settings, stored)); // first, since it compares the two triangles' values
    TRY(file_retype(stored, TYPE_PATTERN));
    return file_expand(stored);
}

Error *file_order_array(MatrixFile *stored, bool by_row) {
    MatrixHeader *header = &stored->header;
    if (header->by_row == by_row)
        return NULL;
    header->by_row = by_row;
    return values_transpose(&stored->coo.values, stored->coo.type, header_extent(header, !by_row),
                            header_extent(header, by_row));
}

Error *file_list_rows(MatrixFile *stored) {
    if (stored->offsets)
        TRY(offsets_to_indices(stored->offsets, stored->coo.row_count, &stored->coo.rows));
    memory_release(&stored->offsets);
    return NULL;
}

Error *file_compress_array(MatrixFile *stored) {
    const MatrixHeader *header = &stored->header;
    Coo *entries = &stored->coo;
    if (header->symmetry != GENERAL ||
        dimension_is_vast(larger(header->row_count, header->column_count), entries->nnz))
        return file_enumerate(stored);
    TRY(file_order_array(stored, true));
    SCOPED(dense_free)
    Dense array = {entries->row_count, entries->column_count, entries->type, entries->values,
                   &host_space};
    Csr rows = {0};
    Error *error = csr_from_dense(&array, &rows);
    stored->offsets = rows.offsets;
    entries->columns = rows.columns;
    entries->values = rows.values;
    entries->nnz = rows.nnz;
    return error;
}

Csr file_take_rows(MatrixFile *stored) {
    const Coo entries = stored->coo;
    const Csr rows = {entries.row_count, entries.column_count, entries.nnz,    entries.type,
                      stored->offsets,   entries.columns,      entries.values, &host_space};
    stored->coo = (Coo){0};
    stored->offsets = NULL;
    return rows;
}

Error *file_take_sorted(Engine engine, MatrixFile *stored, Csr *sorted) {
    if (!stored->offsets)
        return engine_sort(engine, &stored->coo, sorted);
    *sorted = file_take_rows(stored);
    return csr_is_sorted(sorted) ? NULL : engine_sort_rows(engine, sorted);
}

Error *file_enumerate(MatrixFile *stored) {
    const MatrixHeader *header = &stored->header;
    Coo *entries = &stored->coo;
    if (!header->is_array)
        return file_list_rows(stored);
    if (entries->nnz && larger(header->row_count, header->column_count) > INT32_MAX)
        return error_new(ERROR_INPUT, "%s: an array may have at most %d rows and columns",
                         stored->name, INT32_MAX);
    SCOPED_MEMORY bool *nonzero = NULL;
    TRY(ALLOCATE(nonzero, entries->nnz));
    TRY(ALLOCATE(entries->rows, entries->nnz));
    TRY(ALLOCATE(entries->columns, entries->nnz));
    // Symmetric storage starts each column at the diagonal, and skew below it.
    int32_t *const lines = header->by_row ? entries->rows : entries->columns;
    int32_t *const places = header->by_row ? entries->columns : entries->rows;
    const int64_t length = header_extent(header, header->by_row);
    int64_t at = 0;
    for (int32_t line = 0; at < entries->nnz; line++) {
        int32_t place = header->symmetry == GENERAL ? 0 : line;
        for (place += header->symmetry == SKEW_SYMMETRIC; place < length; place++, at++) {
            lines[at] = line;
            places[at] = place;
            nonzero[at] = !is_zero_z(value_get(entries->values, entries->type, at));
        }
    }
    coo_keep(entries, nonzero);
    return NULL;
}
