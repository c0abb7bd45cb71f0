#include "formats/header.h"

MatrixHeader header_of_block(int64_t rows, int64_t columns, ValueType type) {
    return (MatrixHeader){.is_array = true,
                          .by_row = true,
                          .is_single = type_is_single(type),
                          .field = field_of_type(type),
                          .row_count = rows,
                          .column_count = columns,
                          .stored = rows * columns};
}

const char *layout_name(const MatrixHeader *header) {
    return header->is_array ? "array" : "coordinate";
}

const char *field_name(Field field) {
    static const char *const names[] = {"real", "complex", "integer", "pattern"};
    return names[field];
}

const char *symmetry_name(Symmetry symmetry) {
    static const char *const names[] = {"general", "symmetric", "skew-symmetric", "hermitian"};
    return names[symmetry];
}

Field field_of_type(ValueType type) {
    if (type == TYPE_PATTERN)
        return FIELD_PATTERN;
    if (type == TYPE_INTEGER)
        return FIELD_INTEGER;
    return type_is_complex(type) ? FIELD_COMPLEX : FIELD_REAL;
}

ValueType type_of_field(Field field) {
    static const ValueType types[] = {TYPE_D, TYPE_Z, TYPE_INTEGER, TYPE_PATTERN};
    return types[field];
}

const char *quirk_description(Quirk quirk) {
    static const char *const descriptions[] = {
        "the banner does not start with exactly %%MatrixMarket; reading it as if it did",
        "the banner has more than the standard's five words; ignoring the rest",
        "the banner has no field; inferring it from the first entry",
        "the banner says pattern, but the entries have values; reading them as real",
        "the size line has only one number; reading a vector of that length",
        "the skew-symmetric array stores its diagonal of zeros; leaving that out",
        "the banner says integer, but not all values are whole; reading them as real",
        "the last line has no end, so the file may have been cut short within its last number",
        "the banner promises one triangle, but both are stored; taking each mirrored pair once",
        "a line above the table starts with a word and ends in a number; taking it for a title",
        ("the first line may be the column numbers that pandas writes unless header=False; taking "
         "it for an entry"),
        ("the first column rises on every line, like the index that pandas writes unless "
         "index=False; taking it for the row indices"),
        "the table has four columns; taking the last for the values' imaginary parts",
        "only text can hold triplets; reading this NumPy array as a dense matrix",
    };
    return descriptions[__builtin_ctz(quirk)];
}
