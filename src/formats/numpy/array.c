#include "formats/numpy/array.h"

#include "io/zip/cursor.h"
#include "io/zip/records.h"

#include <inttypes.h>
#include <zlib.h>

// A chunk is summed and decoded while the cache still has it.
enum { CHUNK_BYTES = 256 << 10, PIECE_BYTES = 4 << 20, MOST_HEADER_BYTES = 1 << 16 };

Error *array_hold_source(Source *source, ReadOptions options) {
    if (options.header_only && !source_is_plain(source))
        return error_new(ERROR_INPUT, "its header cannot be read without the rest");
    return source_hold(source);
}

Error *array_blame(const NumpyArray *array, Error *error) {
    return *array->member.name ? error_prefix(error, "%s: ", array->member.name) : error;
}

// Appends the next bytes of the header, and a NUL that is not counted.
static Error *read_header_part(ZipCursor *cursor, size_t length, Buffer *header) {
    if (header->length + length > (size_t)cursor->member->size)
        return error_new(ERROR_INPUT, "the array ends within its header");
    if (length > MOST_HEADER_BYTES)
        return error_new(ERROR_INPUT, "the array's header is over %d bytes", MOST_HEADER_BYTES);
    TRY(buffer_reserve(header, length + 1));
    TRY(zip_cursor_read(cursor, (Span){header->bytes + header->length, length}));
    header->bytes[header->length += length] = '\0';
    return NULL;
}

static Error *read_header(NumpyArray *array) {
    SCOPED(zip_cursor_close) ZipCursor cursor = {array->source, &array->member};
    SCOPED(buffer_free) Buffer header = {0};
    TRY(read_header_part(&cursor, DESCRIPTOR_PREFIX_BYTES, &header));
    if (!header.bytes || !source_starts_npy((Span){header.bytes, header.length}))
        return error_new(ERROR_INPUT, "it is not a NumPy array");
    const size_t version_at = strlen(NPY_MAGIC), length_at = version_at + 2;
    const int version = (unsigned char)header.bytes[version_at];
    if (version < 1 || version > 3)
        return error_new(ERROR_INPUT, "the array is in version %d of NumPy's format, not in 1 to 3",
                         version);
    if (version > 1)
        TRY(read_header_part(&cursor, 2, &header));
    const size_t text_at = header.length;
    uint32_t length = 0;
    memcpy(&length, header.bytes + length_at, text_at - length_at);
    TRY(read_header_part(&cursor, le32toh(length), &header));
    array->header_bytes = (int64_t)header.length;
    return descriptor_parse(header.bytes + text_at, &array->is);
}

static Error *check_length(const NumpyArray *array) {
    const int64_t promised = array->is.count * array->is.type.size;
    const int64_t present = array->member.size - array->header_bytes;
    if (promised == present)
        return NULL;
    return error_new(ERROR_INPUT,
                     "the header promises %" PRId64 " bytes, but %" PRId64 " follow it", promised,
                     present);
}

Error *array_open(const Source *source, const ZipMember *member, NumpyArray *array) {
    const ZipMember whole = {.packed_size = source_length(source), .size = source_length(source)};
    *array = (NumpyArray){source, member ? *member : whole};
    if (member)
        TRY(array_blame(array, zip_locate(source, &array->member)));
    TRY(array_blame(array, read_header(array)));
    return array_blame(array, check_length(array));
}

// What one thread reads of an array. The first takes the header too, for the checksum.
typedef struct {
    const ArrayLoad *load;
    int64_t first, end;
    uint32_t crc;
    Error *unreadable, *nonsense;
} Piece;

static Error *read_piece(Piece *piece) {
    const NumpyArray *array = piece->load->array;
    const ElementTarget *target = &piece->load->target;
    const ElementType type = array->is.type;
    const int64_t chunk = smaller(CHUNK_BYTES / type.size, piece->end - piece->first);
    SCOPED_MEMORY char *scratch = NULL;
    TRY(ALLOCATE(scratch, larger(chunk * type.size, array->header_bytes)));
    SCOPED(zip_cursor_close) ZipCursor cursor = {array->source, &array->member};
    if (piece->first)
        cursor.position = array->header_bytes + piece->first * type.size;
    else
        TRY(zip_cursor_read(&cursor, (Span){scratch, (size_t)array->header_bytes}));
    for (int64_t at = piece->first; at < piece->end; at += chunk) {
        const int64_t count = smaller(chunk, piece->end - at);
        char *const home = element_home(type, target, at), *raw = home ? home : scratch;
        TRY(zip_cursor_read(&cursor, (Span){raw, (size_t)(count * type.size)}));
        if (!piece->nonsense)
            piece->nonsense = elements_decode(type, raw, target, at, count);
    }
    piece->crc = cursor.crc;
    return NULL;
}

static Error *cut_into_pieces(const ArrayLoad *load, Buffer *pieces) {
    const ArrayDescriptor *array = &load->array->is;
    const int64_t step =
        load->array->member.method == ZIP_STORED ? PIECE_BYTES / array->type.size : array->count;
    Piece piece = {load};
    do {
        piece.end = smaller(piece.first + step, array->count);
        TRY(buffer_append(pieces, &piece, sizeof piece));
    } while ((piece.first = piece.end) < array->count);
    return NULL;
}

static Error *check_crc(const NumpyArray *array, uint32_t crc) {
    return *array->member.name && crc != array->member.crc ? zip_damaged("its checksum is wrong")
                                                           : NULL;
}

static Error *first_fault(Piece *pieces, int64_t count) {
    Error *damage = NULL, *nonsense = NULL;
    uint32_t crc = 0;
    for (Piece *piece = pieces; piece < pieces + count; piece++) {
        const NumpyArray *array = piece->load->array;
        const int64_t bytes = (piece->end - piece->first) * array->is.type.size;
        crc = piece->first ? (uint32_t)crc32_combine(crc, piece->crc, bytes) : piece->crc;
        if (piece->end == array->is.count && !piece->unreadable)
            piece->unreadable = check_crc(array, crc);
        damage = error_first(damage, array_blame(array, piece->unreadable));
        nonsense = error_first(nonsense, array_blame(array, piece->nonsense));
    }
    return error_first(damage, nonsense);
}

Error *arrays_load(const ArrayLoad *loads, int count) {
    SCOPED(buffer_free) Buffer list = {0};
    int64_t elements = 0;
    for (const ArrayLoad *load = loads; load < loads + count; load++) {
        TRY(cut_into_pieces(load, &list));
        elements += load->array->is.count;
    }
    Piece *pieces = (Piece *)list.bytes;
    const int64_t piece_count = (int64_t)(list.length / sizeof *pieces);
#pragma omp parallel for schedule(dynamic) if (elements > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < piece_count; i++)
        pieces[i].unreadable = read_piece(&pieces[i]);
    return first_fault(pieces, piece_count);
}

Error *array_load_text(const NumpyArray *array, char *text, size_t room) {
    if (array->is.count != 1)
        return array_blame(array, error_new(ERROR_INPUT, "it does not hold a single string"));
    SCOPED(zip_cursor_close) ZipCursor cursor = {array->source, &array->member};
    SCOPED(buffer_free) Buffer bytes = {0};
    TRY(array_blame(array, read_header_part(&cursor, (size_t)array->member.size, &bytes)));
    size_t length = 0;
    for (size_t i = (size_t)array->header_bytes; i < bytes.length && length + 1 < room; i++)
        if (bytes.bytes[i])
            text[length++] = bytes.bytes[i];
    text[length] = '\0';
    return array_blame(array, check_crc(array, cursor.crc));
}

Error *array_describe_values(const NumpyArray *array, ReadOptions options, MatrixHeader *header) {
    const ElementType type = array->is.type;
    header->is_single = (type.kind == KIND_REAL && type.size <= (int)sizeof(float)) ||
                        (type.kind == KIND_COMPLEX && type.size == sizeof(ComplexFloat));
    header->stored = array->is.count;
    return array_blame(array, element_field(type, options, &header->field));
}

Error *array_plan_values(const NumpyArray *array, ReadOptions options, const MatrixHeader *header,
                         void **values, ArrayLoad *load) {
    const ValueType type = type_of_field(header->field);
    TRY(memory_allocate(values, array->is.count, type_size(type)));
    *load = (ArrayLoad){array, {*values, type, options.single}};
    return NULL;
}

Error *array_read_dense(const NumpyArray *array, ReadOptions options, MatrixData *data) {
    const ArrayDescriptor *is = &array->is;
    MatrixHeader *header = &data->header;
    if (is->dimensions != 1 && is->dimensions != 2)
        return error_new(ERROR_INPUT, "the array has %d dimensions, and a matrix has one or two",
                         is->dimensions);
    *header = (MatrixHeader){.is_vector = is->dimensions == 1,
                             .is_block = is->dimensions == 2,
                             .is_array = true,
                             .by_row = is->dimensions == 2 && !is->fortran_order,
                             .row_count = is->shape[0],
                             .column_count = is->dimensions == 1 ? 1 : is->shape[1]};
    if (options.dialect.triplets && header->column_count > 1)
        header->quirks = QUIRK_ARRAY_FOR_TRIPLETS;
    TRY(array_describe_values(array, options, header));
    if (options.header_only)
        return NULL;
    ArrayLoad load;
    TRY(array_plan_values(array, options, header, &data->arrays.values, &load));
    return arrays_load(&load, 1);
}
