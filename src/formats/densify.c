#include "formats/densify.h"

#include "matrix/convert.h"

#include <inttypes.h>

enum { WINDOW_VALUES = 1 << 19 };

Error *densifier_begin(const Format *format, Destination *to, Densifier *densifier) {
    MatrixHeader *header = &to->header;
    header->is_array = true;
    header->field = header->field == FIELD_PATTERN ? FIELD_INTEGER : header->field;
    header->by_row = !to->numbering.swapped;
    to->progress = NULL; // each window would run through it
    *densifier = (Densifier){format, to, .type = type_of_field(header->field)};
    if (__builtin_mul_overflow(header->row_count, header->column_count, &header->stored))
        return error_new(ERROR_MACHINE, "an array of %" PRId64 "x%" PRId64 " has over 2^63 values",
                         header->row_count, header->column_count);
    return memory_allocate_zeroed(&densifier->window, smaller(header->stored, WINDOW_VALUES),
                                  sizeof(Value));
}

static Error *move_window(Densifier *densifier) {
    const int64_t count = smaller(densifier->to->header.stored - densifier->start, WINDOW_VALUES);
    TRY(densifier->format->write_values(densifier->to, densifier->window, densifier->type, count));
    memset(densifier->window, 0, (size_t)count * type_size(densifier->type));
    densifier->start += count;
    return NULL;
}

Error *densifier_add(Densifier *densifier, const Csr *panel, int32_t first_row) {
    const Numbering numbering = densifier->to->numbering;
    const int64_t width = header_extent(&densifier->to->header, !numbering.swapped);
    const ValueType type = panel->type;
    densifier->type = type == TYPE_PATTERN ? TYPE_INTEGER : type;
    for (int32_t row = 0; row < panel->row_count; row++) {
        const RowView view = csr_row(panel, row);
        const int64_t row_start = label_of(numbering.row_labels, first_row + row) * width;
        for (int64_t i = 0, count = 0; i < view.length; i += count) {
            const int64_t at = row_start + label_of(numbering.column_labels, view.columns[i]);
            while (at - densifier->start >= WINDOW_VALUES)
                TRY(move_window(densifier));
            void *value = value_at(densifier->window, densifier->type, at - densifier->start);
            count = row_run_length(view, i);
            if (type == TYPE_PATTERN)
                *(int64_t *)value = count;
            else if (count == 1)
                value_copy(value, 0, view.values, i, type_size(type));
            else if (!values_sum(value, value_at(view.values, type, i), type, count))
                return duplicates_overflow();
        }
    }
    return NULL;
}

Error *densifier_end(Densifier *densifier) {
    while (densifier->start < densifier->to->header.stored)
        TRY(move_window(densifier));
    return NULL;
}

void densifier_free(Densifier *densifier) {
    memory_release(&densifier->window);
}
