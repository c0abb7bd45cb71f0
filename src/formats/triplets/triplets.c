#include "formats/triplets/triplets.h"

#include "formats/text/numbers.h"
#include "formats/triplets/rows.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_TITLES = 4, MOST_NUMBERS = 4, LEAST_NUMBERED_ROWS = 3 };

// The lines of text above the numbers. The last may name the columns.
typedef struct {
    int count;
    unsigned doubts; // Quirks, about these and the first row
    Buffer last;
    int64_t last_number;
} Titles;

static void titles_free(Titles *titles) {
    buffer_free(&titles->last);
}

// Or what stands in a table where a number is lacking, which must not pass for a title.
static bool is_number(Word word) {
    static const char *const lacking[] = {"NA", "N/A", "null", "None", "-"};
    for (int i = 0; i < LENGTH(lacking); i++)
        if (word_is(word, lacking[i]))
            return true;
    if (cell_is_empty(word) || *word.start == '#')
        return !cell_is_empty(word);
    const char *digits = word.start;
    while (digits < word.end && ispunct((unsigned char)*digits))
        digits++;
    return (digits < word.end && isdigit((unsigned char)*digits)) ||
           number_scan_real(word.start, word.end, false, &(double){0}) == word.end;
}

static int count_leading_empty(const Cells *cells) {
    int count = 0;
    while (count < smaller(cells->count, MOST_CELLS - 1) && cell_is_empty(cells->words[count]))
        count++;
    return count;
}

// pandas numbers the columns that have no names, from 0.
static bool counts_up_from(const Cells *cells, int first) {
    bool rises = cells->count > first && cells->count <= MOST_CELLS;
    for (int i = first; rises && i < cells->count; i++)
        rises = word_is(cells->words[i], (char[]){(char)('0' + i - first), '\0'});
    return rises;
}

// Only the empty cell above pandas's own index shows for sure that such a line is no entry.
static bool numbers_columns(const Cells *cells) {
    return cell_is_empty(cells->words[0]) && counts_up_from(cells, 1);
}

// pandas and R's write.csv leave that name empty, and pandas fills it in when it reads the file.
static bool names_an_index(Word name) {
    static const char filled[] = "Unnamed: ";
    return cell_is_empty(name) || strncmp(name.start, filled, strlen(filled)) == 0;
}

static bool is_title(const Cells *cells, const Titles *titles) {
    const int first = count_leading_empty(cells);
    return !is_number(cells->words[first]) || (!titles->count && numbers_columns(cells));
}

// Stops at the first row of numbers, if there is one.
static Error *pass_titles(TextReader *reader, Titles *titles) {
    for (Buffer *line = &reader->line;;) {
        TRY(text_next_line(reader));
        if (!line->length)
            return NULL;
        memset(line->bytes, ' ', (size_t)(skip_byte_order_mark(line->bytes) - line->bytes));
        const Cells cells = cells_of_line(line->bytes, separator_of_line(line->bytes));
        if (!cells.count)
            continue;
        if (!is_title(&cells, titles))
            return NULL;
        if (++titles->count > MOST_TITLES)
            return text_at_line(
                reader, reader->lines + 1,
                error_new(ERROR_INPUT,
                          "'%.*s' is not a number; rows and columns must be "
                          "numbered, not named",
                          WORD_ARGUMENTS(cells.words[count_leading_empty(&cells)])));
        const Cells words = cells_of_line(line->bytes, BY_BLANKS);
        if (words.count > 1 && is_number(words.words[smaller(words.count, MOST_CELLS) - 1]) &&
            !numbers_columns(&cells) && !names_an_index(cells_of_line(line->bytes, ',').words[0]))
            titles->doubts |= QUIRK_NUMBER_IN_TITLE;
        titles->last.length = 0;
        titles->last_number = reader->lines + 1;
        TRY(buffer_append(&titles->last, line->bytes, line->length));
    }
}

// How many columns the names show to hold a data frame's own index. R's write.table leaves its name
// out, and between blanks an empty name shows only as the blank after it.
static int count_index_columns(const char *line, char separator, const Cells *names,
                               const Cells *row) {
    const char *start = line + (strncmp(line, "   ", 3) == 0 ? 3 : 0); // was a byte order mark
    const bool starts_empty =
        *start == '\t' || (separator == BY_BLANKS && *start == ' ' && !is_blank(start[1]));
    if (names->count == row->count - 1)
        return starts_empty || (names->quoted == names->count && row->starts_quoted);
    int count = 0;
    while (names->count == row->count && count < smaller(row->count, MOST_CELLS) - 1 &&
           names_an_index(names->words[count]))
        count++;
    return count;
}

static Error *heed_names(Titles *titles, const Cells *row, Table *table) {
    const Cells names = cells_of_line(titles->last.bytes, table->separator);
    const Word last = names.words[larger(smaller(names.count, MOST_CELLS) - 1, 0)];
    const int index_columns =
        table->skipped ? 0 : count_index_columns(titles->last.bytes, table->separator, &names, row);
    table->skipped += index_columns;
    if (row->count - table->skipped == MOST_NUMBERS && !cell_is_empty(last) &&
        strncasecmp(last.start, "im", 2) != 0)
        titles->doubts |= QUIRK_FOURTH_COLUMN;
    if (index_columns)
        return NULL;
    // Words between blanks may be a sentence, which says nothing of the columns.
    if (table->separator != BY_BLANKS && names.filled > 1 && names.count != row->count)
        return error_new(ERROR_INPUT, "%d columns have titles, but the first row has %d cells%s",
                         names.count, row->count,
                         names.count > row->count  ? "; a value is missing"
                         : table->separator == ',' ? "; a decimal comma needs quotes, or "
                                                     "semicolons between the cells"
                                                   : "");
    if (names.count == row->count && names.filled > 1 && is_number(last) && !table->skipped &&
        is_number(names.words[1]))
        return error_new(ERROR_INPUT,
                         "'%.*s' is not a number, though the rest of its line holds numbers",
                         WORD_ARGUMENTS(names.words[0]));
    return NULL;
}

static Error *lay_out(const TextReader *reader, Titles *titles, Table *table) {
    const char *line = reader->line.bytes;
    *table = (Table){reader, separator_of_line(line)};
    const Cells row = cells_of_line(line, table->separator);
    table->skipped = count_leading_empty(&row);
    if (titles->count)
        TRY(text_at_line(reader, titles->last_number, heed_names(titles, &row, table)));
    if (!reader->lines && (table->separator != BY_BLANKS || row.count == 1) &&
        counts_up_from(&row, 0))
        titles->doubts |= QUIRK_COLUMN_NUMBERS;
    const int numbers = row.count - table->skipped;
    if (numbers > MOST_NUMBERS || row.count > MOST_CELLS)
        return text_at_line(
            reader, reader->lines + 1,
            error_new(
                ERROR_INPUT,
                "the row has %d cells, but must be 'value', 'i j', 'i j value' or 'i j re im'",
                row.count));
    table->indices = numbers > 1 ? 2 : 0;
    table->parts = numbers - table->indices;
    return NULL;
}

static void settle_shape(const TextReader *reader) {
    MatrixHeader *header = &reader->file->header;
    const int64_t side = larger(reader->extents[0], reader->extents[1]);
    const bool is_square = reader->options.dialect.shape == SHAPE_SQUARE;
    header->stored = reader->entries;
    if (header->is_array) {
        header->row_count = reader->entries;
        header->column_count = 1;
    } else if (reader->options.dialect.shape != SHAPE_GIVEN) {
        header->row_count = is_square ? side : reader->extents[0];
        header->column_count = is_square ? side : reader->extents[1];
    }
}

// Whether the first column could be a data frame's index, and the next two the true i and j. A
// diagonal matrix and one whose values are all alike have one entry in a row by their nature.
static bool may_have_row_numbers(const TextReader *reader, const Table *table) {
    const EntryArrays *arrays = &reader->file->arrays;
    const Field field = reader->file->header.field;
    if (table->skipped || !table->indices || reader->entries < LEAST_NUMBERED_ROWS ||
        (field != FIELD_INTEGER && field != FIELD_COMPLEX))
        return false;
    bool leaves_diagonal = false, varies = false;
    for (int64_t i = 0; i < reader->entries; i++) {
        const int64_t row = entry_arrays_get(arrays, 0, i);
        const double third = value_get(arrays->values, type_of_field(field), i).re;
        if ((i && row <= entry_arrays_get(arrays, 0, i - 1)) || third < 0 || third != trunc(third))
            return false;
        leaves_diagonal |= row != entry_arrays_get(arrays, 1, i);
        varies |= third != value_get(arrays->values, type_of_field(field), 0).re;
    }
    return leaves_diagonal && varies;
}

static Error *read_table(TextReader *reader) {
    static const Field fields[] = {FIELD_PATTERN, FIELD_INTEGER, FIELD_COMPLEX};
    const Dialect dialect = reader->options.dialect;
    const bool has_shape = dialect.shape == SHAPE_GIVEN;
    SCOPED(titles_free) Titles titles = {0};
    Table table = {reader, BY_BLANKS, .indices = 2};
    TRY(pass_titles(reader, &titles));
    if (reader->line.length)
        TRY(lay_out(reader, &titles, &table));
    else if (!has_shape || titles.count > 1)
        return text_in_file(reader, error_new(ERROR_INPUT, "the file has no row of numbers"));
    reader->file->header = (MatrixHeader){
        .is_vector = !table.indices,
        .is_array = !table.indices,
        .field = fields[table.parts],
        .row_count = has_shape ? dialect.extents[0] : INT64_MAX,
        .column_count = has_shape ? dialect.extents[1] : INT64_MAX,
    };
    TRY(text_read_entries(reader, (LineParser){rows_parse, &table, COUNT_UNKNOWN}));
    if (reader->marks == (MARK_DECIMAL_POINT | MARK_DECIMAL_COMMA))
        return text_in_file(reader, error_new(ERROR_INPUT,
                                              "some numbers have a decimal comma and some a point, "
                                              "so one of the two may group thousands"));
    if (!table.indices && reader->file->header.field == FIELD_INTEGER) // they often start with 0
        titles.doubts &= ~(unsigned)QUIRK_COLUMN_NUMBERS;
    // Spreadsheets leave the last line without an end, so that is no quirk here.
    reader->file->header.quirks =
        titles.doubts | (may_have_row_numbers(reader, &table) ? QUIRK_ROW_NUMBERS : 0);
    settle_shape(reader);
    return NULL;
}

static Error *read_triplets(Source *source, const char *name, ReadOptions options,
                            MatrixData *data) {
    SCOPED(text_close) TextReader reader = {0};
    TRY(text_open(source, name, options, data, &reader));
    Error *error = read_table(&reader);
    return error && error->kind == ERROR_INPUT ? error_first(text_find_damage(&reader), error)
                                               : error;
}

const Format triplets_format = {.read = read_triplets, .is_text = true};
