#include "output/table.h"

#include "output/text.h"

#include <argz.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { TEXT = 't', NUMBER = 'n', GAP = 2 };

static void add_cell(Table *table, char kind, const char *text) {
    table->error =
        error_first(table->error, buffer_print(&table->cells, "%c%s%c", kind, text, '\0'));
}

void table_text(Table *table, const char *format, ...) {
    SCOPED_MEMORY char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0) {
        text = NULL;
        table->error =
            error_first(table->error, error_new(ERROR_MACHINE, "out of memory for the table"));
    } else {
        make_printable(text);
        add_cell(table, TEXT, text);
    }
    va_end(arguments);
}

void table_end_headings(Table *table) {
    table->columns = (int)argz_count(table->cells.bytes, table->cells.length);
}

void table_number(Table *table, const char *format, double value) {
    char text[64] = "";
    if (!isnan(value))
        snprintf(text, sizeof text, format, value);
    add_cell(table, NUMBER, text);
}

static const char *next_cell(const Table *table, const char *cell) {
    return argz_next(table->cells.bytes, table->cells.length, cell);
}

// The first column is aligned to the left, and the others to the right.
Error *table_print_aligned(FILE *out, Table *table) {
    SCOPED_MEMORY int *widths = NULL;
    TRY(error_take(&table->error));
    TRY(ALLOCATE_ZEROED(widths, table->columns));
    int column = 0, owed = 0; // spaces wait for a text, so that no line ends in them
    for (const char *cell = NULL; (cell = next_cell(table, cell));
         column = (column + 1) % table->columns)
        widths[column] = (int)larger(widths[column], text_width(cell + 1));
    for (const char *cell = NULL; (cell = next_cell(table, cell));
         column = (column + 1) % table->columns) {
        const int padding = widths[column] - text_width(cell + 1);
        owed = column ? owed + GAP + padding : 0;
        if (cell[1]) {
            fprintf(out, "%*s%s", owed, "", cell + 1);
            owed = 0;
        }
        owed += column ? 0 : padding;
        if (column == table->columns - 1)
            fputc('\n', out);
    }
    return NULL;
}

static void print_csv_text(FILE *out, const char *text) {
    const char first = text[strspn(text, " ")];
    const bool is_formula = first && strchr("=+-@", first), needs_quotes = strpbrk(text, ",;\"");
    fprintf(out, "%s%s", needs_quotes ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs(needs_quotes ? "\"" : "", out);
}

Error *table_print_csv(FILE *out, Table *table) {
    TRY(error_take(&table->error));
    int count = 0;
    for (const char *cell = NULL; (cell = next_cell(table, cell));) {
        if (*cell == NUMBER)
            fputs(cell + 1, out);
        else
            print_csv_text(out, cell + 1);
        fputc(++count % table->columns ? ',' : '\n', out);
    }
    return NULL;
}

void table_free(Table *table) {
    buffer_free(&table->cells);
    error_free(table->error);
}
