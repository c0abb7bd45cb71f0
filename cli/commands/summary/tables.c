#include "commands/summary/tables.h"

#include "output/text.h"

#include <math.h>
#include <string.h>

// A set-up under this part of the time, such as the cpu's, is not worth columns of its own.
static const double NEGLIGIBLE_SETUP = 0.1;

static const char *options_of(const Problem *problem) {
    return problem->options ? problem->options : "";
}

// What all the problems of an operation have in common goes in its title.
typedef struct {
    bool types_differ, options_differ, has_setup;
} Variety;

static Variety variety_of(const Records *records, const Problem *first) {
    Variety variety = {0};
    for (const Problem *problem = first; problem < records_end(records); problem++) {
        if (strcmp(problem->op, first->op) != 0)
            continue;
        variety.types_differ |= strcmp(problem->type, first->type) != 0;
        variety.options_differ |= strcmp(options_of(problem), options_of(first)) != 0;
        for (const Measure *measure = problem->by_backend;
             measure < problem->by_backend + MOST_BACKENDS; measure++)
            variety.has_setup |= measure->setup_ms > NEGLIGIBLE_SETUP * measure->time_ms;
    }
    return variety;
}

void add_label(Table *table, const Problem *problem, bool with_options, bool with_type) {
    const bool has_options = with_options && *options_of(problem);
    const bool has_type = with_type && strcmp(problem->type, "d") != 0;
    table_text(table, "%s%s%s%s%s", problem->input, has_options ? " " : "",
               has_options ? problem->options : "", has_type ? " --type " : "",
               has_type ? problem->type : "");
}

static const char *fault_of(const Measure *measure) {
    return !measure->exists ? "" : isnan(measure->time_ms) ? "failed" : "unverified";
}

void add_time(Table *table, const Measure *measure) {
    if (measure->is_right)
        table_number(table, measure->is_whole_process ? "%.4g*" : "%.4g", measure->time_ms);
    else
        table_text(table, "%s", fault_of(measure));
}

// A row holds a problem, or else the means for an operation, or else the headings.
typedef struct {
    const Problem *problem;
    const char *op;
} RowKind;

static void add_ratios(Table *table, const Records *records, RowKind row, bool with_setup,
                       const char *heading, const char *format) {
    const int baseline = records_baseline(records);
    for (int i = 0; i < records->backend_count; i++) {
        if (i == baseline)
            continue;
        if (row.problem)
            table_number(table, format,
                         measure_ratio(&row.problem->by_backend[baseline],
                                       &row.problem->by_backend[i], with_setup));
        else if (row.op)
            table_number(table, format, records_mean_ratio(records, row.op, i, with_setup));
        else
            table_text(table, "%s%s", records->backends[i], heading);
    }
}

static void add_row(Table *table, const Records *records, RowKind row, Variety variety) {
    if (row.problem)
        add_label(table, row.problem, variety.options_differ, variety.types_differ);
    else
        table_text(table, "%s", row.op ? "geometric mean" : "input");
    for (int i = 0; i < records->backend_count; i++) {
        if (row.problem)
            add_time(table, &row.problem->by_backend[i]);
        else
            table_text(table, "%s%s", row.op ? "" : records->backends[i], row.op ? "" : " ms");
    }
    add_ratios(table, records, row, false, " speed", "%.3gx");
    if (variety.has_setup)
        add_ratios(table, records, row, true, " with set-up", "%.3gx");
}

static Error *print_operation(FILE *out, const Records *records, const Problem *first) {
    const Variety variety = variety_of(records, first);
    SCOPED(table_free) Table title = {.columns = 1};
    SCOPED(table_free) Table table = {0};
    const bool has_options = !variety.options_differ && *options_of(first);
    table_text(&title, "%s%s%s%s%s; speed is relative to %s", first->op, has_options ? " " : "",
               has_options ? first->options : "", variety.types_differ ? "" : " in type ",
               variety.types_differ ? "" : first->type,
               records->backends[records_baseline(records)]);
    add_row(&table, records, (RowKind){0}, variety);
    table_end_headings(&table);
    for (const Problem *problem = first; problem < records_end(records); problem++)
        if (strcmp(problem->op, first->op) == 0)
            add_row(&table, records, (RowKind){problem}, variety);
    if (records->backend_count > 1)
        add_row(&table, records, (RowKind){NULL, first->op}, variety);
    TRY(table_print_aligned(out, &title));
    return table_print_aligned(out, &table);
}

void print_footnotes(FILE *out, const Records *records) {
    bool any_whole_process = false;
    int programs = 0;
    for (int i = 0; i < records->backend_count; i++) {
        programs += records->commands[i] != NULL;
        for (const Problem *problem = records_begin(records); problem < records_end(records);
             problem++)
            any_whole_process |= problem->by_backend[i].is_whole_process;
    }
    fputs(any_whole_process || programs > 1 ? "\n" : "", out);
    if (any_whole_process)
        fputs("* the time of the whole process, reading and writing included\n", out);
    for (int i = 0; programs > 1 && i < records->backend_count; i++) {
        if (records->commands[i]) {
            print_plain(out, records->backends[i]);
            fputs(" is ", out);
            print_shell_word(out, records->commands[i]);
            fputc('\n', out);
        }
    }
}

Error *print_times(FILE *out, const Records *records) {
    for (const Problem *problem = records_begin(records); problem < records_end(records);
         problem++) {
        if (!records_starts_op(records, problem))
            continue;
        fputs(problem == records_begin(records) ? "" : "\n", out);
        TRY(print_operation(out, records, problem));
    }
    print_footnotes(out, records);
    return NULL;
}

static void add_csv_measure(Table *table, const char *backend, RowKind row,
                            const Measure *measure) {
    static const char *const headings[] = {"ms", "setup_ms", "peak_mb", "note"};
    if (!row.problem) {
        for (int i = 0; i < LENGTH(headings); i++)
            table_text(table, "%s%s%s", row.op ? "" : backend, row.op ? "" : "_",
                       row.op ? "" : headings[i]);
        return;
    }
    const double figures[] = {measure->time_ms, measure->setup_ms, measure->peak_mb};
    for (int i = 0; i < LENGTH(figures); i++)
        table_number(table, "%.6g", measure->is_right ? figures[i] : NAN);
    table_text(table, "%s",
               !measure->is_right          ? fault_of(measure)
               : measure->is_whole_process ? "whole process"
                                           : "");
}

static void add_csv_row(Table *table, const Records *records, RowKind row) {
    static const Problem headings = {"op", "type", "input", "options"};
    static const char *const size_headings[] = {"rows", "cols", "nnz"};
    const Problem mean = {row.op, "", "geometric mean", "", NAN, NAN, NAN};
    const Problem *problem = row.problem ? row.problem : row.op ? &mean : &headings;
    const char *const texts[] = {problem->input, problem->op, problem->type, options_of(problem)};
    const double sizes[] = {problem->rows, problem->columns, problem->nnz};
    for (int i = 0; i < LENGTH(texts); i++)
        table_text(table, "%s", texts[i]);
    for (int i = 0; i < LENGTH(sizes); i++) {
        if (problem == &headings)
            table_text(table, "%s", size_headings[i]);
        else
            table_number(table, "%.0f", sizes[i]);
    }
    for (int i = 0; i < records->backend_count; i++)
        add_csv_measure(table, records->backends[i], row, &problem->by_backend[i]);
    add_ratios(table, records, row, false, "_speed", "%.6g");
    add_ratios(table, records, row, true, "_speed_with_setup", "%.6g");
}

Error *print_times_csv(FILE *out, const Records *records) {
    SCOPED(table_free) Table table = {0};
    add_csv_row(&table, records, (RowKind){0});
    table_end_headings(&table);
    for (const Problem *problem = records_begin(records); problem < records_end(records); problem++)
        add_csv_row(&table, records, (RowKind){problem});
    for (const Problem *problem = records_begin(records); problem < records_end(records); problem++)
        if (records->backend_count > 1 && records_starts_op(records, problem))
            add_csv_row(&table, records, (RowKind){NULL, problem->op});
    return table_print_csv(out, &table);
}
