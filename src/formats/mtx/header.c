#include "formats/mtx/header.h"

#include "formats/text/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

// Each gives the value that a word of the banner stands for, or -1.
typedef int Meaning(Word word);

static int object_is_vector(Word word) {
    return word_is(word, "vector") ? true : word_is(word, "matrix") ? false : -1;
}

static int layout_is_array(Word word) {
    for (int is_array = false; is_array <= true; is_array++)
        if (word_is(word, layout_name(&(MatrixHeader){.is_array = is_array})))
            return is_array;
    return -1;
}

// Other programs have names of their own for two of them.
static int field_of(Word word) {
    for (Field field = FIELD_REAL; field <= FIELD_PATTERN; field++)
        if (word_is(word, field_name(field)))
            return (int)field;
    if (word_is(word, "double") || word_is(word, "float"))
        return FIELD_REAL;
    return word_is(word, "unsigned-integer") ? FIELD_INTEGER : -1;
}

static int symmetry_of(Word word) {
    for (Symmetry symmetry = GENERAL; symmetry <= HERMITIAN; symmetry++)
        if (word_is(word, symmetry_name(symmetry)))
            return (int)symmetry;
    return -1;
}

// Quoting the word would not show these.
static Error *refuse_invisible(Word word) {
    const size_t length = (size_t)(word.end - word.start);
    if (memmem(word.start, length, "\xC2\xA0", 2))
        return error_new(ERROR_INPUT, "the banner has a no-break space; use plain spaces");
    return memchr(word.start, 0, length) ? error_new(ERROR_INPUT, "the banner has a NUL byte")
                                         : NULL;
}

static Error *choose(const char **cursor, Meaning *meaning, const char *expected, int *value) {
    const Word word = word_next(cursor);
    if ((*value = meaning(word)) >= 0)
        return NULL;
    if (word_ends_line(word))
        return error_new(ERROR_INPUT, "the banner ends before its %s", expected);
    TRY(refuse_invisible(word));
    return error_new(ERROR_INPUT, "the banner has '%.*s' in place of its %s", WORD_ARGUMENTS(word),
                     expected);
}

static Error *check_combination(const MatrixHeader *header) {
    if (header->is_vector && header->symmetry != GENERAL)
        return error_new(ERROR_INPUT, "a vector cannot be %s", symmetry_name(header->symmetry));
    if (header->field == FIELD_PATTERN && header->is_array)
        return error_new(ERROR_INPUT, "an array cannot be a pattern: it has no indices");
    return NULL;
}

static Error *parse_banner_mark(const char **cursor, MatrixHeader *header) {
    const char *const start = skip_blanks(skip_byte_order_mark(*cursor));
    const size_t marks = strspn(start, "%");
    *cursor = start + marks;
    const Word name = word_next(cursor);
    if (marks == 2)
        TRY(refuse_invisible(name));
    if (marks < 1 || marks > 2 || !word_is(name, "MatrixMarket"))
        return error_advise(ADVICE_TRIPLETS,
                            error_new(ERROR_INPUT,
                                      "the file does not start with a banner such as "
                                      "'%%%%MatrixMarket matrix coordinate real general'"));
    if (name.start != start + 2 || marks != 2)
        header->quirks |= QUIRK_BANNER_SPELLING;
    return NULL;
}

bool header_has_mark(Span start) {
    char text[256];
    snprintf(text, sizeof text, "%.*s", (int)smaller((int64_t)start.length, sizeof text),
             start.bytes);
    const char *mark = skip_byte_order_mark(text);
    mark += strspn(mark, " \t\r\n");
    return *mark == '%' &&
           strncasecmp(mark + strspn(mark, "% \t"), "MatrixMarket", strlen("MatrixMarket")) == 0;
}

// A further word that the standard knows would contradict an earlier one.
static Error *parse_banner_end(const char *cursor, MatrixHeader *header) {
    Word word = word_next(&cursor);
    for (; !word_ends_line(word); word = word_next(&cursor)) {
        if (layout_is_array(word) >= 0 || field_of(word) >= 0 || symmetry_of(word) >= 0)
            return error_new(ERROR_INPUT,
                             "the banner goes on with '%.*s', a second format, field or symmetry",
                             WORD_ARGUMENTS(word));
        header->quirks |= QUIRK_EXTRA_BANNER_WORDS;
    }
    return *word.start == '%' ? header_keep_comment(word.start, &header->comments) : NULL;
}

Error *header_parse_banner(const char *line, MatrixHeader *header) {
    int is_vector = 0, is_array = 0, field = FIELD_REAL, symmetry = 0;
    TRY(parse_banner_mark(&line, header));
    TRY(choose(&line, object_is_vector, "object (matrix or vector)", &is_vector));
    TRY(choose(&line, layout_is_array, "format (coordinate or array)", &is_array));
    if (symmetry_of(word_next(&(const char *){line})) >= 0)
        header->quirks |= QUIRK_NO_FIELD;
    else
        TRY(choose(&line, field_of, "field (real, complex, integer or pattern)", &field));
    TRY(choose(&line, symmetry_of, "symmetry (general, symmetric, skew-symmetric or hermitian)",
               &symmetry));
    header->is_vector = is_vector;
    header->is_array = is_array;
    header->field = (Field)field;
    header->symmetry = (Symmetry)symmetry;
    TRY(parse_banner_end(line, header));
    return check_combination(header);
}

// Two numbers more might be a complex value, or a weight and a time, so they stay a fault.
Error *header_settle_field(const char *first_entry, MatrixHeader *header) {
    const int indices = header->is_array ? 0 : 2 - header->is_vector;
    const int words = words_in_line(first_entry);
    if (header->quirks & QUIRK_NO_FIELD) {
        header->field = words && words == indices ? FIELD_PATTERN : FIELD_REAL;
    } else if (header->field == FIELD_PATTERN && words == indices + 1) {
        header->field = FIELD_REAL;
        header->quirks |= QUIRK_VALUES_IN_PATTERN;
    }
    if (header->field == FIELD_PATTERN && header->symmetry == SKEW_SYMMETRIC)
        return error_new(ERROR_INPUT, "a pattern cannot be skew-symmetric: it has no signs");
    return NULL;
}

static Error *parse_size(const char **cursor, const char *what, int64_t *size) {
    const Word word = word_next(cursor);
    if (word_ends_line(word))
        return error_new(ERROR_INPUT, "the size line lacks the number of %s", what);
    NumberKind kind = NUMBER_WHOLE;
    TRY(error_prefix(word_to_integer(word, size, &kind), "in the size line, "));
    if (kind != NUMBER_WHOLE || *size < 0)
        return error_new(ERROR_INPUT, "the size line has '%.*s' for the number of %s",
                         WORD_ARGUMENTS(word), what);
    return NULL;
}

static Error *count_array_entries(MatrixHeader *header) {
    if (__builtin_mul_overflow(header->row_count, header->column_count, &header->stored))
        return error_new(ERROR_INPUT, "the size line promises over 2^63 values");
    const int64_t below_diagonal = (header->stored - header->row_count) / 2;
    if (header->symmetry == SKEW_SYMMETRIC)
        header->stored = below_diagonal;
    else if (header->symmetry != GENERAL)
        header->stored = below_diagonal + header->row_count;
    return NULL;
}

int64_t header_most_entries(const MatrixHeader *header) {
    const bool may_add_diagonal = header->is_array && header->symmetry == SKEW_SYMMETRIC;
    return header->stored + (may_add_diagonal ? header->row_count : 0);
}

Error *header_miscounts(const MatrixHeader *header, Error *error) {
    return header->is_array ? error : error_advise(ADVICE_RECOUNT, error);
}

static int standard_size_count(const MatrixHeader *header) {
    return 3 - header->is_vector - header->is_array;
}

bool header_resembles_sizes(const char *comment, const MatrixHeader *header) {
    const char *numbers = comment + strspn(comment, "%");
    return numbers[strspn(numbers, "0123456789 \t\r")] == '\n' &&
           words_in_line(numbers) == standard_size_count(header);
}

Error *header_parse_sizes(const char *line, MatrixHeader *header) {
    const int count = words_in_line(line);
    const bool length_alone =
        count == 1 && standard_size_count(header) == 2 && header->symmetry == GENERAL;
    if (count == 2 && standard_size_count(header) == 3)
        return error_new(ERROR_INPUT, "the size line lacks the number of entries; if the values "
                                      "follow without indices, the banner must say array");
    header->column_count = 1;
    TRY(parse_size(&line, "rows", &header->row_count));
    if (length_alone) {
        header->stored = header->row_count;
        header->quirks |= QUIRK_LENGTH_ALONE;
    }
    if (!header->is_vector && !length_alone)
        TRY(parse_size(&line, "columns", &header->column_count));
    if (!header->is_array && !length_alone)
        TRY(parse_size(&line, "entries", &header->stored));
    const Word extra = word_next(&line);
    if (!word_ends_line(extra))
        return error_new(
            ERROR_INPUT,
            "the size line goes on with '%.*s', but the banner's '%s %s' needs no more numbers",
            WORD_ARGUMENTS(extra), header->is_vector ? "vector" : "matrix", layout_name(header));
    if (*extra.start == '%')
        TRY(header_keep_comment(extra.start, &header->comments));
    if (header->symmetry != GENERAL && header->row_count != header->column_count)
        return error_new(ERROR_INPUT, "a %s matrix must be square, not %" PRId64 "x%" PRId64,
                         symmetry_name(header->symmetry), header->row_count, header->column_count);
    return header->is_array ? count_array_entries(header) : NULL;
}

Error *header_keep_comment(const char *comment, Buffer *comments) {
    const char *end = rawmemchr(comment, '\n');
    while (end[-1] == '\r')
        end--;
    TRY(buffer_append(comments, comment, (size_t)(end - comment)));
    return buffer_append(comments, "\n", 1);
}

Error *header_print(const MatrixHeader *header, Buffer *text) {
    TRY(buffer_print(text, "%%%%MatrixMarket matrix %s %s %s\n", layout_name(header),
                     field_name(header->field), symmetry_name(header->symmetry)));
    TRY(buffer_append(text, header->comments.bytes, header->comments.length));
    TRY(buffer_print(text, "%" PRId64 " %" PRId64, header->row_count, header->column_count));
    return header->is_array ? buffer_print(text, "\n")
                            : buffer_print(text, " %" PRId64 "\n", header->stored);
}
