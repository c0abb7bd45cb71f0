#include "formats/numpy/descriptor.h"

#include "io/source.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { ALIGNMENT = 64, UNICODE_BYTES = 4, MOST_TEXT_BYTES = 1024 };

static const char OWN_ORDER = BYTE_ORDER == LITTLE_ENDIAN ? '<' : '>';

static Error *malformed(void) {
    return error_new(ERROR_INPUT, "the array's header is malformed");
}

// Passes over spaces, and then over the word if that comes next.
static bool accept(const char **cursor, const char *word) {
    *cursor += strspn(*cursor, " \t\r\n");
    const bool found = strncmp(*cursor, word, strlen(word)) == 0;
    *cursor += found ? strlen(word) : 0;
    return found;
}

static bool accept_string(const char **cursor, char *text, size_t room) {
    if (!accept(cursor, "'") && !accept(cursor, "\""))
        return false;
    const char *end = strchr(*cursor, (*cursor)[-1]);
    if (!end || (size_t)(end - *cursor) >= room)
        return false;
    *(char *)mempcpy(text, *cursor, (size_t)(end - *cursor)) = '\0';
    *cursor = end + 1;
    return true;
}

static bool is_readable(char kind, long size) {
    const bool is_word = size == 1 || size == 2 || size == 4 || size == 8;
    switch (kind) {
    case KIND_BOOLEAN:
        return size == 1;
    case KIND_SIGNED:
    case KIND_UNSIGNED:
        return is_word;
    case KIND_REAL:
        return is_word && size > 1;
    case KIND_COMPLEX:
        return size == 8 || size == 16;
    default:
        return (kind == KIND_BYTES || kind == KIND_UNICODE) && size > 0 && size <= MOST_TEXT_BYTES;
    }
}

static Error *parse_type(const char **cursor, ElementType *type) {
    char name[32], *end = NULL;
    if (accept(cursor, "["))
        return error_new(ERROR_INPUT, "the array holds records with named fields, not numbers");
    if (!accept_string(cursor, name, sizeof name))
        return malformed();
    const char *kind = name + (*name && strchr("<>|=", *name));
    if (*kind == 'O')
        return error_new(ERROR_INPUT, "the array holds pickled Python objects, which are never "
                                      "read; save a sparse matrix with scipy.sparse.save_npz");
    const long size = *kind ? strtol(kind + 1, &end, 10) : 0;
    if (!is_readable(*kind, size) || (end && *end))
        return error_new(ERROR_INPUT,
                         "the array's type is '%s', but only booleans, integers, and real or "
                         "complex numbers up to double precision can be read",
                         name);
    *type =
        (ElementType){(ElementKind)*kind, (int)size * (*kind == KIND_UNICODE ? UNICODE_BYTES : 1),
                      (*name == '<' || *name == '>') && *name != OWN_ORDER};
    return NULL;
}

static Error *parse_shape(const char **cursor, ArrayDescriptor *array) {
    if (!accept(cursor, "("))
        return malformed();
    for (array->dimensions = 0; !accept(cursor, ")"); accept(cursor, ",")) {
        char *end = NULL;
        errno = 0;
        const int64_t extent = strtoll(*cursor, &end, 10);
        if (!isdigit((unsigned char)**cursor) || errno)
            return malformed();
        if (array->dimensions == MOST_DIMENSIONS)
            return error_new(ERROR_INPUT, "the array has over %d dimensions", MOST_DIMENSIONS);
        array->shape[array->dimensions++] = extent;
        *cursor = end + (*end == 'L'); // Python 2 marked its long integers
    }
    return NULL;
}

static Error *count_elements(ArrayDescriptor *array) {
    bool overflows = false, is_empty = false;
    int64_t bytes = array->type.size;
    for (int axis = 0; axis < array->dimensions; axis++) {
        overflows |= __builtin_mul_overflow(bytes, array->shape[axis], &bytes);
        is_empty |= !array->shape[axis];
    }
    array->count = bytes / array->type.size;
    return overflows && !is_empty ? error_new(ERROR_INPUT, "the header promises over 2^63 bytes")
                                  : NULL;
}

Error *descriptor_parse(const char *text, ArrayDescriptor *array) {
    *array = (ArrayDescriptor){.dimensions = -1};
    bool has_order = false;
    if (!accept(&text, "{"))
        return malformed();
    for (char key[16]; !accept(&text, "}"); accept(&text, ",")) {
        if (!accept_string(&text, key, sizeof key) || !accept(&text, ":"))
            return malformed();
        if (strcmp(key, "descr") == 0)
            TRY(parse_type(&text, &array->type));
        else if (strcmp(key, "shape") == 0)
            TRY(parse_shape(&text, array));
        else if (strcmp(key, "fortran_order") == 0 &&
                 ((array->fortran_order = accept(&text, "True")) || accept(&text, "False")))
            has_order = true;
        else
            return malformed();
    }
    return has_order && array->type.size && array->dimensions >= 0 ? count_elements(array)
                                                                   : malformed();
}

Error *descriptor_print(const ArrayDescriptor *array, Buffer *bytes) {
    SCOPED(buffer_free) Buffer text = {0};
    TRY(buffer_print(&text, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                     array->type.kind == KIND_BYTES ? '|' : OWN_ORDER, array->type.kind,
                     array->type.size, array->fortran_order ? "True" : "False"));
    for (int axis = 0; axis < array->dimensions; axis++)
        TRY(buffer_print(&text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]));
    TRY(buffer_print(&text, "%s), }", array->dimensions == 1 ? "," : ""));
    const int length =
        (int)divide_up(DESCRIPTOR_PREFIX_BYTES + (int64_t)text.length + 1, ALIGNMENT) * ALIGNMENT -
        DESCRIPTOR_PREFIX_BYTES;
    return buffer_print(bytes, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, length % 256, length / 256,
                        length - 1, text.bytes);
}
