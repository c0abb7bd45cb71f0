#include "formats/numpy/npz_write.h"

#include "formats/numpy/encode.h"

static int64_t minor_extent(const Destination *to) {
    return header_extent(&to->header, !to->numbering.swapped);
}

static int64_t major_extent(const Destination *to) {
    return header_extent(&to->header, to->numbering.swapped);
}

static ArrayDescriptor list_of(ElementType type, int64_t count) {
    return (ArrayDescriptor){type, .dimensions = 1, .shape = {count}, count};
}

static ArrayDescriptor values_array(const Destination *to) {
    return list_of(element_type_of_values(&to->header), to->header.stored);
}

static ArrayDescriptor minor_array(const Destination *to) {
    return list_of(element_type_of_indices(minor_extent(to)), to->header.stored);
}

// The rows' indices, or their offsets.
static ArrayDescriptor major_array(const Destination *to) {
    if (((const NpzWriting *)to->state)->is_coo)
        return list_of(element_type_of_indices(major_extent(to)), to->header.stored);
    return list_of(element_type_of_indices(to->header.stored), major_extent(to) + 1);
}

static Error *plan_array(ZipWriter *zip, const char *name, ArrayDescriptor array,
                         ZipPlace **place) {
    SCOPED(buffer_free) Buffer header = {0};
    TRY(descriptor_print(&array, &header));
    *place = zip_plan(zip, name, (int64_t)header.length + array.count * array.type.size);
    return NULL;
}

static Error *copy_buffer(const void *context, UNUSED int64_t index, Buffer *piece) {
    const Buffer *bytes = context;
    return buffer_append(piece, bytes->bytes, bytes->length);
}

// Writes the header, if the array has not got it, and any elements that are given as bytes.
static Error *begin_array(ZipWriter *zip, ZipPlace *place, ArrayDescriptor array,
                          const void *elements) {
    if (place->written)
        return NULL;
    SCOPED(buffer_free) Buffer bytes = {0};
    TRY(descriptor_print(&array, &bytes));
    if (elements)
        TRY(buffer_append(&bytes, elements, (size_t)(array.count * array.type.size)));
    return zip_append(zip, place, (Pieces){1, copy_buffer, &bytes});
}

static Error *write_small_array(ZipWriter *zip, const char *name, ArrayDescriptor array,
                                const void *elements) {
    ZipPlace *place = NULL;
    TRY(plan_array(zip, name, array, &place));
    return begin_array(zip, place, array, elements);
}

static Error *append(const Destination *to, ZipPlace *place, ArrayDescriptor array, Elements run) {
    ZipWriter *zip = &((NpzWriting *)to->state)->zip;
    run.element = array.type;
    TRY(begin_array(zip, place, array, NULL));
    return zip_append(zip, place, elements_in_pieces(&run, to->progress));
}

// The layout is settled only by the first data, since entries in no order need coo.
static Error *begin_archive(const Destination *to, bool is_coo) {
    NpzWriting *npz = to->state;
    ZipWriter *zip = &npz->zip;
    if (npz->values)
        return NULL;
    const bool swapped = to->numbering.swapped;
    is_coo = npz->is_coo = is_coo || dimension_is_vast(major_extent(to), to->header.stored);
    const char *const axes[] = {"row.npy", "col.npy"};
    const char *layout = is_coo ? "coo" : swapped ? "csc" : "csr";
    const int64_t shape[] = {to->header.row_count, to->header.column_count};
    TRY(write_small_array(zip, "format.npy",
                          (ArrayDescriptor){{KIND_BYTES, (int)strlen(layout)}, .count = 1},
                          layout));
    TRY(write_small_array(zip, "shape.npy",
                          list_of((ElementType){KIND_SIGNED, sizeof *shape}, LENGTH(shape)),
                          shape));
    TRY(plan_array(zip, "data.npy", values_array(to), &npz->values));
    TRY(plan_array(zip, is_coo ? axes[!swapped] : "indices.npy", minor_array(to), &npz->minor));
    TRY(plan_array(zip, is_coo ? axes[swapped] : "indptr.npy", major_array(to), &npz->major));
    TRY(sink_check_room(to->sink, (double)zip->end));
    sink_expect(to->sink, zip->end);
    return begin_array(zip, npz->values, values_array(to), NULL);
}

Error *npz_write_header(const Destination *to) {
    NpzWriting *npz = to->state;
    npz->zip.sink = to->sink;
    npz->pattern = spool_begin(sink_file_path(to->sink), to->memory);
    return buffer_append(&npz->offsets, &(int64_t){0}, sizeof(int64_t));
}

static Error *append_values(const Destination *to, const void *values, ValueType type,
                            int64_t count) {
    return append(to, ((NpzWriting *)to->state)->values, values_array(to),
                  (Elements){.count = count, values, type});
}

static Error *append_minor(const Destination *to, const int32_t *columns, int64_t count) {
    return append(to, ((NpzWriting *)to->state)->minor, minor_array(to),
                  (Elements){.count = count, .indices = columns, to->numbering.column_labels});
}

static Error *append_pattern(void *destination, const Csr *panel, UNUSED int32_t first_row) {
    return append_minor(destination, panel->columns, panel->nnz);
}

Error *npz_write_rows(const Destination *to, const Csr *panel, int32_t first_row) {
    NpzWriting *npz = to->state;
    TRY(begin_archive(to, false));
    TRY(buffer_reserve(&npz->offsets, panel->row_count * sizeof(int64_t)));
    int64_t *offsets = (int64_t *)npz->offsets.bytes + first_row;
    for (int64_t row = 1; row <= panel->row_count; row++)
        offsets[row] = offsets[0] + panel->offsets[row];
    npz->offsets.length += panel->row_count * sizeof *offsets;
    TRY(append_values(to, panel->values, panel->type, panel->nnz));
    if (sink_can_seek(to->sink) || npz->minor->written || panel->nnz == to->header.stored)
        return append_minor(to, panel->columns, panel->nnz);
    Csr pattern = *panel;
    pattern.type = TYPE_PATTERN;
    return spool_add(&npz->pattern, &pattern, first_row);
}

// They must all come in one call.
Error *npz_write_entries(const Destination *to, const Coo *entries) {
    TRY(begin_archive(to, true));
    TRY(append_values(to, entries->values, entries->type, entries->nnz));
    TRY(append_minor(to, entries->columns, entries->nnz));
    return append(
        to, ((NpzWriting *)to->state)->major, major_array(to),
        (Elements){.count = entries->nnz, .indices = entries->rows, to->numbering.row_labels});
}

// The context of both is a matrix that has only its offsets.
static void make_row_indices(const Elements *run, int64_t first, int64_t count, int64_t *indices) {
    const Csr *rows = run->context;
    for (int64_t i = 0, row = csr_row_of(rows, first); i < count; i++) {
        while (rows->offsets[row + 1] <= first + i)
            row++;
        indices[i] = label_of(run->labels, row);
    }
}

static void make_offsets(const Elements *run, int64_t first, int64_t count, int64_t *offsets) {
    const Csr *rows = run->context;
    for (int64_t i = 0; i < count; i++)
        offsets[i] =
            rows->offsets[run->labels ? first_at_least(run->labels, rows->row_count, first + i)
                                      : first + i];
}

Error *npz_write_end(const Destination *to) {
    NpzWriting *npz = to->state;
    TRY(begin_archive(to, false));
    TRY(append_minor(to, NULL, 0));
    TRY(spool_replay(&npz->pattern, INT32_MAX, 0, append_pattern, (void *)to));
    const Csr rows = {(int32_t)(npz->offsets.length / sizeof(int64_t) - 1),
                      .offsets = (int64_t *)npz->offsets.bytes};
    if (!npz->major->written)
        TRY(append(to, npz->major, major_array(to),
                   (Elements){.count = major_array(to).count,
                              .labels = to->numbering.row_labels,
                              npz->is_coo ? make_row_indices : make_offsets,
                              &rows}));
    return zip_finish(&npz->zip);
}

void npz_writing_free(void *state) {
    NpzWriting *npz = state;
    buffer_free(&npz->offsets);
    spool_free(&npz->pattern);
}
