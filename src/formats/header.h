// What a file of any format says about its matrix, apart from the entries.
#pragma once

#include "base/memory.h"
#include "matrix/values.h"

enum { COUNT_UNKNOWN = -1 };

typedef enum { FIELD_REAL, FIELD_COMPLEX, FIELD_INTEGER, FIELD_PATTERN } Field;

typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN } Symmetry;

typedef struct {
    bool is_vector; // it has one column, and the file no column indices
    bool is_block;  // the file tells it from a vector, even if it has one column
    bool is_array;  // values alone, by column
    bool by_row;    // or, in a binary file, by row
    bool is_single; // every value is a float, as which a binary format may store it
    Field field;
    Symmetry symmetry;
    int64_t row_count, column_count;
    int64_t stored;  // entries or values, as the file has them; a writer may be told COUNT_UNKNOWN
    Buffer comments; // whole lines, each ended by a newline
    unsigned quirks;
} MatrixHeader;

// The number of rows (axis 0) or of columns (axis 1).
static inline int64_t header_extent(const MatrixHeader *header, int axis) {
    return axis ? header->column_count : header->row_count;
}

// For the values of a Dense.
MatrixHeader header_of_block(int64_t rows, int64_t columns, ValueType type);

// The ways in which a file may depart from the standard, or leave a doubt, and still be read.
typedef enum {
    QUIRK_BANNER_SPELLING = 1 << 0,
    QUIRK_EXTRA_BANNER_WORDS = 1 << 1,
    QUIRK_NO_FIELD = 1 << 2,
    QUIRK_VALUES_IN_PATTERN = 1 << 3,
    QUIRK_LENGTH_ALONE = 1 << 4,
    QUIRK_SKEW_DIAGONAL = 1 << 5,
    QUIRK_FRACTIONS = 1 << 6,
    QUIRK_UNENDED_LINE = 1 << 7,
    QUIRK_BOTH_TRIANGLES = 1 << 8,
    QUIRK_NUMBER_IN_TITLE = 1 << 9,
    QUIRK_COLUMN_NUMBERS = 1 << 10,
    QUIRK_ROW_NUMBERS = 1 << 11,
    QUIRK_FOURTH_COLUMN = 1 << 12,
    QUIRK_ARRAY_FOR_TRIPLETS = 1 << 13,
} Quirk;

// What the file has, and how it is read.
const char *quirk_description(Quirk quirk);

const char *layout_name(const MatrixHeader *header);
const char *field_name(Field field);
const char *symmetry_name(Symmetry symmetry);

Field field_of_type(ValueType type);
// The type that holds a field's values without loss.
ValueType type_of_field(Field field);
