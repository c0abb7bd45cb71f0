#include "formats/numpy/encode.h"

enum { PIECE_BYTES = 256 << 10, MADE_AT_ONCE = 1024 };

static const ElementType element_types[] = {
    [TYPE_S] = {KIND_REAL, sizeof(float)},
    [TYPE_D] = {KIND_REAL, sizeof(double)},
    [TYPE_C] = {KIND_COMPLEX, sizeof(ComplexFloat)},
    [TYPE_Z] = {KIND_COMPLEX, sizeof(ComplexDouble)},
    [TYPE_INTEGER] = {KIND_SIGNED, sizeof(int64_t)},
};

ElementType element_type_of_values(const MatrixHeader *header) {
    if (header->field == FIELD_REAL)
        return element_types[header->is_single ? TYPE_S : TYPE_D];
    if (header->field == FIELD_COMPLEX)
        return element_types[header->is_single ? TYPE_C : TYPE_Z];
    return element_types[TYPE_INTEGER];
}

ElementType element_type_of_indices(int64_t largest) {
    return (ElementType){KIND_SIGNED, largest > INT32_MAX ? sizeof(int64_t) : sizeof(int32_t)};
}

static void encode_values(const Elements *run, int64_t first, int64_t count, char *out) {
    ValueType type = 0;
    while (element_types[type].kind != run->element.kind ||
           element_types[type].size != run->element.size)
        type++;
    const void *values = value_at(run->values, run->type, first);
    if (type == run->type)
        memcpy(out, values, (size_t)count * type_size(type));
    else
        values_convert(out, type, values, run->type, count);
}

static void make_labelled(const Elements *run, int64_t first, int64_t count, int64_t *indices) {
    for (int64_t i = 0; i < count; i++)
        indices[i] = label_of(run->labels, run->indices[first + i]);
}

static void encode_indices(const Elements *run, int64_t first, int64_t count, char *out) {
    IndexMaker *make = run->make ? run->make : make_labelled;
    if (run->element.size == sizeof(int64_t)) {
        make(run, first, count, (int64_t *)out);
    } else if (!run->make && !run->labels) {
        memcpy(out, run->indices + first, (size_t)count * sizeof(int32_t));
    } else {
        for (int64_t done = 0, wide[MADE_AT_ONCE]; done < count; done += MADE_AT_ONCE) {
            const int64_t length = smaller(count - done, MADE_AT_ONCE);
            make(run, first + done, length, wide);
            for (int64_t i = 0; i < length; i++)
                ((int32_t *)out)[done + i] = (int32_t)wide[i];
        }
    }
}

static Error *encode_piece(const void *context, int64_t index, Buffer *piece) {
    const Elements *run = context;
    const int64_t most = PIECE_BYTES / run->element.size, first = index * most;
    const int64_t count = smaller(most, run->count - first);
    TRY(buffer_reserve(piece, (size_t)(count * run->element.size)));
    (run->indices || run->make ? encode_indices : encode_values)(run, first, count, piece->bytes);
    piece->length = (size_t)(count * run->element.size);
    return NULL;
}

Pieces elements_in_pieces(const Elements *run, Progress *progress) {
    return (Pieces){divide_up(run->count, PIECE_BYTES / run->element.size), encode_piece, run,
                    progress, PIECE_BYTES};
}
