#include "formats/writer.h"

#include "matrix/convert.h"

static Error *adopt_format(const Format *format, Writer *writer) {
    writer->format = format;
    if (!format->is_text && sink_is_terminal(writer->to.sink))
        return error_new(ERROR_USAGE, "an %s file is binary, and not for a terminal; redirect it",
                         format->ending);
    return memory_allocate_zeroed(&writer->to.state, 1, format->state_size);
}

Error *writer_open(const char *path, const Format *format, Writer *writer) {
    TRY(sink_open(path, &writer->to.sink));
    return adopt_format(format_of_output(format, path), writer);
}

Error *writer_open_beside(const char *path, const Writer *first, Writer *writer) {
    TRY(sink_open_beside(path, first->to.sink, &writer->to.sink));
    return adopt_format(format_of_output(NULL, path), writer);
}

Error *writer_open_part(const Format *format, Buffer *bytes, Writer *writer) {
    writer->format = format;
    return sink_open_buffer(bytes, &writer->to.sink);
}

static Error *write_header(Writer *writer) {
    writer->is_open_ended = true;
    return writer->format->write_header(&writer->to);
}

Error *writer_begin(Writer *writer, const MatrixHeader *header, Numbering numbering) {
    writer->to.header = *header;
    writer->to.numbering = numbering;
    writer->densifies =
        writer_is_dense(writer) || (header->is_array && writer->format->write_values);
    if (writer->densifies)
        TRY(densifier_begin(writer->format, &writer->to, &writer->densifier));
    writer->spools = writer->to.header.stored == COUNT_UNKNOWN;
    if (!writer->spools)
        return write_header(writer);
    writer->spool = spool_begin(sink_file_path(writer->to.sink), writer->to.memory);
    return NULL;
}

Error *writer_add_rows(void *context, const Csr *panel, int32_t first_row) {
    Writer *writer = context;
    if (writer->densifies)
        return densifier_add(&writer->densifier, panel, first_row);
    return writer->spools ? spool_add(&writer->spool, panel, first_row)
                          : writer->format->write_rows(&writer->to, panel, first_row);
}

Error *writer_add_entries(Writer *writer, const Coo *entries) {
    return writer->format->write_entries(&writer->to, entries);
}

static Error *write_nonzeros(Writer *writer, MatrixHeader header, const void *values,
                             ValueType type) {
    if (!header.stored) // its dimensions may be vast
        return writer_begin(writer, &header, (Numbering){0});
    if (larger(header.row_count, header.column_count) > INT32_MAX)
        return error_new(ERROR_INPUT, "an array may have at most %d rows and columns", INT32_MAX);
    SCOPED(csr_free) Csr sparse = {0};
    TRY(csr_from_dense(&(Dense){(int32_t)header.row_count, (int32_t)header.column_count, type,
                                (void *)values, &host_space, true},
                       &sparse));
    header.stored = sparse.nnz;
    TRY(writer_begin(writer, &header, (Numbering){0}));
    return writer_add_rows(writer, &sparse, 0);
}

Error *writer_write_array(Writer *writer, const MatrixHeader *header, const void *values,
                          ValueType type) {
    const Format *format = writer->format;
    const bool by_row = !format->write_values || (header->by_row && !format->is_text);
    SCOPED_MEMORY void *reordered = NULL;
    if (by_row != header->by_row && header->row_count > 1 && header->column_count > 1) {
        TRY(values_transposed(values, type, header_extent(header, header->by_row),
                              header_extent(header, !header->by_row), &reordered));
        values = reordered;
    }
    if (!format->write_values)
        return write_nonzeros(writer, *header, values, type);
    writer->to.header = *header;
    TRY(write_header(writer));
    return format->write_values(&writer->to, values, type, header->stored);
}

Error *writer_write_column(Writer *writer, const void *values, ValueType type, int64_t count) {
    MatrixHeader header = header_of_block(count, 1, type);
    header.is_vector = true;
    return writer_write_array(writer, &header, values, type);
}

Error *writer_finish(Writer *writer) {
    if (writer->spools) {
        writer->spools = false;
        writer->to.header.stored = writer->spool.nnz;
        TRY(write_header(writer));
        SCOPED(sink_return_core) const int threads = sink_borrow_core();
        TRY(spool_replay(&writer->spool, INT32_MAX, 0, writer_add_rows, writer));
    }
    if (writer->is_open_ended && writer->densifies)
        TRY(densifier_end(&writer->densifier));
    if (writer->is_open_ended && writer->format->write_end)
        TRY(writer->format->write_end(&writer->to));
    writer->is_open_ended = false;
    return sink_finish(writer->to.sink);
}

Error *writer_commit(Writer *writer) {
    TRY(writer_finish(writer));
    return sink_commit(writer->to.sink);
}

void writer_close(Writer *writer) {
    sink_close(&writer->to.sink);
    spool_free(&writer->spool);
    densifier_free(&writer->densifier);
    if (writer->to.state && writer->format->free_state)
        writer->format->free_state(writer->to.state);
    memory_release(&writer->to.state);
}
