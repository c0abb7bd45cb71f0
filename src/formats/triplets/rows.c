// Most rows take the quick path, which knows only plain numbers and gives up on anything else. The
// careful path takes the rest, and finds the words for a fault.
#include "formats/triplets/rows.h"

#include "formats/text/numbers.h"

#include <fnmatch.h>

enum { MOST_NUMBER_BYTES = 128 };

typedef struct {
    Table table;
    const char *end; // of the text
    int64_t base, extents[2];
    bool single, is_integer; // the second, by the header
} Parser;

typedef struct {
    int64_t indices[2]; // from 0
    bool is_whole;
    int64_t whole;
    double parts[2];
} Row;

// Returns the start of the next cell, or NULL.
INLINE const char *pass_separator(const char *text, char separator) {
    if (separator == BY_BLANKS ? !is_blank(*text) : *text != separator)
        return NULL;
    return skip_blanks(text + 1);
}

// -0 is a real, since an integer would lose its sign.
INLINE const char *scan_whole(const char *text, int64_t *value) {
    const bool negative = *text == '-';
    const char *end = digits_scan(text + negative, value);
    *value = negative ? -*value : *value;
    return end && (*value || !negative) ? end : NULL;
}

// Returns the row's newline, or NULL.
INLINE const char *scan_row(const Parser *parser, const char *text, bool wants_whole, Row *row) {
    const Table table = parser->table;
    for (int i = 0; i < table.skipped + table.indices; i++) {
        int64_t number = 0;
        if ((i && !(text = pass_separator(text, table.separator))) ||
            !(text = digits_scan(text, &number)))
            return NULL;
        if (i >= table.skipped)
            row->indices[i - table.skipped] = number - parser->base;
    }
    if (table.indices && ((uint64_t)row->indices[0] >= (uint64_t)parser->extents[0] ||
                          (uint64_t)row->indices[1] >= (uint64_t)parser->extents[1]))
        return NULL;
    for (int i = 0; i < table.parts; i++) {
        if (table.skipped + table.indices + i && !(text = pass_separator(text, table.separator)))
            return NULL;
        text = wants_whole ? scan_whole(text, &row->whole)
                           : number_scan_real(text, parser->end, parser->single, &row->parts[i]);
        if (!text)
            return NULL;
    }
    row->is_whole = wants_whole;
    text += *text == '\r';
    return *text == '\n' ? text : NULL;
}

// NumPy's savetxt writes indices as reals.
static Error *parse_index(const Parser *parser, Word word, int axis, int64_t *index) {
    double real = 0;
    if (number_scan_real(word.start, word.end, false, &real) == word.end && real == trunc(real) &&
        real >= (double)parser->base &&
        real <= (double)smaller(parser->extents[axis] - 1, INT32_MAX))
        *index = (int64_t)real;
    else
        TRY(word_to_index(word, axis, parser->extents[axis], parser->base, index));
    *index -= parser->base;
    return NULL;
}

// Where commas are decimal, semicolons part the cells. Elsewhere one may group thousands.
static Error *parse_with_comma(const Parser *parser, Word word, double *value) {
    char text[MOST_NUMBER_BYTES];
    const size_t length = (size_t)smaller(word.end - word.start, sizeof text - 1);
    *(char *)mempcpy(text, word.start, length) = '\0';
    if (parser->table.separator != ';' &&
        fnmatch("?([-+])[1-9]?([0-9])?([0-9]),[0-9][0-9][0-9]", text, FNM_EXTMATCH) == 0)
        return error_new(ERROR_INPUT,
                         "the comma in '%s' may be a decimal comma or group thousands; write the "
                         "number with a point, or without the comma",
                         text);
    *strchrnul(text, ',') = '.';
    const char *start = text + (*text == '+');
    if (word.start + length == word.end &&
        number_scan_real(start, text + length, parser->single, value) == text + length)
        return NULL;
    return error_new(ERROR_INPUT,
                     "'%.*s' is not a number; it may have a decimal comma, but no marks between "
                     "thousands, and one kind of separator must part all cells",
                     WORD_ARGUMENTS(word));
}

static Error *parse_real(const Parser *parser, Word word, double *value, unsigned *marks) {
    if (cell_is_empty(word))
        return error_new(ERROR_INPUT, "the value is missing");
    if (memchr(word.start, ',', (size_t)(word.end - word.start))) {
        *marks |= MARK_DECIMAL_COMMA;
        return parse_with_comma(parser, word, value);
    }
    if (number_scan_real(word.start, word.end, parser->single, value) == word.end)
        return NULL;
    return word_to_real(word, parser->single, value);
}

static Error *parse_whole(Word word, Row *row) {
    const char *digits = word.start + (*word.start == '-' || *word.start == '+'), *end = digits;
    while (end < word.end && *end >= '0' && *end <= '9')
        end++;
    if (end == digits || end != word.end)
        return NULL;
    NumberKind kind = NUMBER_WHOLE;
    if (scan_whole(word.start, &row->whole) != word.end)
        TRY(word_to_integer(word, &row->whole, &kind));
    row->is_whole = kind == NUMBER_WHOLE && (row->whole || *word.start != '-');
    return NULL;
}

static Error *check_count(const Table *table, const Cells *cells) {
    const int wanted = table->skipped + table->indices + table->parts;
    if (cells->count == wanted)
        return NULL;
    const char *plural = cells->count == 1 ? "" : "s";
    if (cells->count == wanted - 1 && table->parts)
        return error_new(
            ERROR_INPUT, "the value is missing: this row has %d cell%s, and the first has %d%s",
            cells->count, plural, wanted,
            table->separator == ',' ? "; if that has a decimal comma, it needs quotes" : "");
    return error_new(ERROR_INPUT, "this row has %d cell%s, and the first has %d%s", cells->count,
                     plural, wanted,
                     table->separator == ',' && cells->count > wanted
                         ? "; a decimal comma needs quotes, or semicolons between the cells"
                         : "");
}

// In a vector, a missing value would shift all the rest. pandas writes a NaN so.
static bool is_empty_row(const Table *table, const char *line, const Cells *cells) {
    if (cells->count)
        return cells_of_line(line, ',').count == 0 || cells_of_line(line, ';').count == 0;
    return table->indices || !cells->quoted;
}

static Error *parse_row(const Parser *parser, const char *line, bool *is_empty, Row *row,
                        unsigned *marks) {
    const Table *table = &parser->table;
    const Cells cells = cells_of_line(line, table->separator);
    if ((*is_empty = cells.count <= 1 && is_empty_row(table, line, &cells)))
        return NULL;
    TRY(check_count(table, &cells));
    const Word *words = cells.words + table->skipped;
    for (int axis = 0; axis < table->indices; axis++)
        TRY(parse_index(parser, words[axis], axis, &row->indices[axis]));
    row->is_whole = false;
    if (parser->is_integer)
        TRY(parse_whole(words[table->indices], row));
    for (int i = 0; i < table->parts; i++)
        TRY(parse_real(parser, words[table->indices + i], &row->parts[i], marks));
    return NULL;
}

INLINE void store_row(const Parser *parser, const Row *row, ParsedLines *parsed) {
    const int64_t at = parsed->entries++;
    double *reals = parsed->arrays.values;
    for (int axis = 0; axis < parser->table.indices; axis++) {
        entry_arrays_set(&parsed->arrays, axis, at, row->indices[axis]);
        parsed->extents[axis] = larger(parsed->extents[axis], row->indices[axis] + 1);
    }
    if (parser->is_integer && !parsed->as_reals) {
        if (row->is_whole) {
            ((int64_t *)parsed->arrays.values)[at] = row->whole;
            return;
        }
        integers_make_real(reals, at, parser->single);
        parsed->as_reals = true;
    }
    for (int i = 0; i < parser->table.parts; i++)
        reals[at * parser->table.parts + i] = row->parts[i];
}

INLINE Error *parse_rows_of(Parser parser, int skipped, int indices, int parts, const char *text,
                            ParsedLines *parsed) {
    parser.table = (Table){parser.table.reader, parser.table.separator, skipped, indices, parts};
    for (; text < parser.end; parsed->lines++) {
        Row row = {0};
        const char *newline = scan_row(&parser, text, parser.is_integer && !parsed->as_reals, &row);
        if (newline) {
            store_row(&parser, &row, parsed);
        } else {
            // Copies keep the quick path's variables in registers.
            const Parser copy = parser;
            Row unusual = {0};
            bool is_empty = false;
            TRY(parse_row(&copy, text, &is_empty, &unusual, &parsed->marks));
            if (!is_empty)
                store_row(&parser, &unusual, parsed);
            newline = rawmemchr(text, '\n');
        }
        text = newline + 1;
    }
    return NULL;
}

// Whether a row has a point before any comment.
static bool has_point(const char *text, const char *end) {
    for (const char *point = text; (point = memchr(point, '.', (size_t)(end - point))); point++) {
        const char *before = point;
        while (before > text && !strchr("\n#%", before[-1]))
            before--;
        if (before == text || before[-1] == '\n')
            return true;
    }
    return false;
}

Error *rows_parse(const void *context, const char *text, const char *end, UNUSED int64_t limit,
                  ParsedLines *parsed) {
    const Table *table = context;
    const ReadOptions *options = &table->reader->options;
    const MatrixHeader *header = &table->reader->file->header;
    const Parser parser = {*table,
                           end,
                           !options->dialect.zero_based,
                           {header->row_count, header->column_count},
                           options->single,
                           header->field == FIELD_INTEGER};
    *parsed = (ParsedLines){parsed->arrays, .marks = has_point(text, end) ? MARK_DECIMAL_POINT : 0};
    // The common tables get loops of their own.
    if (!table->skipped && table->indices && table->parts == 0)
        return parse_rows_of(parser, 0, 2, 0, text, parsed);
    if (!table->skipped && table->indices && table->parts == 1)
        return parse_rows_of(parser, 0, 2, 1, text, parsed);
    return parse_rows_of(parser, table->skipped, table->indices, table->parts, text, parsed);
}
