#include "formats/reader.h"

#include <inttypes.h>
#include <sys/stat.h>

const char *input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static Error *read_in_format(const char *path, ReadOptions options, const Format **format,
                             MatrixData *data) {
    const char *name = input_name(path);
    SCOPED(source_close) Source *source = NULL;
    *data = (MatrixData){0};
    TRY(error_prefix(source_open(path, &source), "%s: ", name));
    *format = format_of_content(source_start(source), options.dialect);
    Error *error = (*format)->read(source, name, options, data);
    return error_first(error_prefix(source_check_unchanged(source), "%s: ", name), error);
}

Error *matrix_read(const char *path, ReadOptions options, MatrixData *data) {
    TRY(read_in_format(path, options, &(const Format *){NULL}, data));
    const Dialect dialect = options.dialect;
    const int64_t rows = data->header.row_count, columns = data->header.column_count;
    if (dialect.shape == SHAPE_OF_INDICES ||
        (dialect.shape == SHAPE_SQUARE
             ? rows == columns
             : rows == dialect.extents[0] && columns == dialect.extents[1]))
        return NULL;
    return error_new(ERROR_INPUT,
                     "%s: the file's header gives the shape %" PRId64 "x%" PRId64
                     ", which is not the one asked for",
                     input_name(path), rows, columns);
}

bool matrix_glance(const char *path, Glance *glance) {
    struct stat status;
    if (source_is_stream(path) || stat(path, &status) != 0 || status.st_size <= SOURCE_BLOCK_BYTES)
        return false;
    SCOPED(matrix_data_free) MatrixData file = {0};
    const Format *format = NULL;
    Error *error = read_in_format(path, (ReadOptions){.header_only = true, .block_bytes = 4096},
                                  &format, &file);
    error_free(error);
    if (error)
        return false;
    *glance = (Glance){file.header, (double)file.header.stored * format->entry_seconds};
    glance->header.comments = (Buffer){0};
    return true;
}
