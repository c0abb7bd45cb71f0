#include "commands/summary/records.h"

#include "formats/reader.h"
#include "formats/text/words.h"

#include <jansson.h>
#include <math.h>

static Error *no_room(void) {
    return error_new(ERROR_MACHINE, "out of memory for the records");
}

static double figure_of(const json_t *line, const char *key) {
    const json_t *value = json_object_get(line, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

// The line keeps the text.
static Error *join_inputs(json_t *line, const json_t *inputs, const char **joined) {
    SCOPED(buffer_free) Buffer text = {0};
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *name = json_array_get(inputs, i);
        size_t first = 0;
        while (!json_equal(json_array_get(inputs, first), name))
            first++;
        if (first == i && json_is_string(name))
            TRY(buffer_print(&text, "%s%s", i ? ", " : "", json_string_value(name)));
    }
    json_t *string = json_string(text.bytes ? text.bytes : "");
    *joined = json_string_value(string);
    return json_object_set_new(line, "input", string) ? no_room() : NULL;
}

// A key without options finds the first problem that matches in all else.
static Error *spell_key(const Problem *problem, const char *options, Buffer *key) {
    key->length = 0;
    return buffer_print(key, "%s\n%s\n%s\n%s", problem->op, problem->type, options ? options : "?",
                        problem->input);
}

static Problem *problem_at(const Records *records, const Buffer *key) {
    const json_t *place = json_object_get(records->places, key->bytes);
    return place ? (Problem *)records->problems.bytes + json_integer_value(place) : NULL;
}

static Error *note_place(const Records *records, const Buffer *key) {
    const json_int_t place = records_end(records) - records_begin(records) - 1;
    if (problem_at(records, key))
        return NULL;
    return json_object_set_new(records->places, key->bytes, json_integer(place)) ? no_room() : NULL;
}

static Error *place_problem(Records *records, const Problem *problem, Problem **placed) {
    SCOPED(buffer_free) Buffer key = {0};
    TRY(spell_key(problem, problem->options, &key));
    if ((*placed = problem_at(records, &key)))
        return NULL;
    TRY(buffer_append(&records->problems, problem, sizeof *problem));
    *placed = (Problem *)records_end(records) - 1;
    TRY(note_place(records, &key));
    TRY(spell_key(problem, NULL, &key));
    return note_place(records, &key);
}

static const Problem *find_problem(const Records *records, const Problem *like) {
    SCOPED(buffer_free) Buffer key = {0};
    for (int exact = true; exact >= false; exact--) {
        Error *error = spell_key(like, exact ? like->options : NULL, &key);
        const Problem *found = error ? NULL : problem_at(records, &key);
        error_free(error);
        if (found && (exact || !found->options))
            return found;
    }
    return NULL;
}

static int records_backend(const Records *records, const char *name) {
    int index = records->backend_count - 1;
    while (index >= 0 && strcmp(records->backends[index], name) != 0)
        index--;
    return index;
}

static int find_program(const Records *records, const char *command) {
    for (int i = 0; command && i < records->backend_count; i++)
        if (records->commands[i] && strcmp(records->commands[i], command) == 0)
            return i;
    return -1;
}

// A program is paired with the one that has the same words. Failing that, it is paired by its
// column's name, so that two builds of it can be compared.
static int pair_backend(const Records *records, int backend, const Records *other) {
    const int same_words = find_program(other, records->commands[backend]);
    const int same_name = records_backend(other, records->backends[backend]);
    if (same_words >= 0 || same_name < 0)
        return same_words;
    return find_program(records, other->commands[same_name]) < 0 ? same_name : -1;
}

const Measure *records_counterpart(const Records *records, const Problem *problem, int backend,
                                   const Records *other) {
    const Problem *found = find_problem(other, problem);
    const int paired = pair_backend(records, backend, other);
    return found && paired >= 0 && found->by_backend[paired].exists ? &found->by_backend[paired]
                                                                    : NULL;
}

// The second program in a file is "program 2", and so on.
static Error *name_program(const Records *records, const char *words, const char **backend) {
    const size_t earlier = json_object_size(records->programs);
    if (!json_object_get(records->programs, words) &&
        json_object_set_new(records->programs, words,
                            earlier ? json_sprintf("%s %zu", *backend, earlier + 1)
                                    : json_string(*backend)))
        return no_room();
    *backend = json_string_value(json_object_get(records->programs, words));
    return NULL;
}

// Each version of a library that was named has a column of its own. The line keeps the name.
static Error *name_library(json_t *line, const char **backend) {
    const char *version = json_string_value(json_object_get(line, "library_version"));
    if (!version)
        return NULL;
    json_t *name = json_sprintf("%s %s", *backend, version);
    *backend = json_string_value(name);
    return json_object_set_new(line, "column", name) ? no_room() : NULL;
}

static Error *find_column(Records *records, json_t *line, const char *backend, int *column) {
    const char *command = json_string_value(json_object_get(line, "program"));
    if (command)
        TRY(name_program(records, command, &backend));
    TRY(name_library(line, &backend));
    if ((*column = records_backend(records, backend)) >= 0)
        return NULL;
    if (records->backend_count == MOST_BACKENDS)
        return error_new(ERROR_INPUT,
                         "the records name more than %d back ends, library versions and programs",
                         MOST_BACKENDS);
    *column = records->backend_count++;
    records->backends[*column] = backend;
    records->commands[*column] = command;
    return NULL;
}

static Error *add_record(Records *records, json_t *line) {
    Problem problem = {.options = json_string_value(json_object_get(line, "options"))};
    const char *backend = NULL;
    json_t *inputs = NULL, *time = NULL;
    int verified = false, column = 0;
    if (json_unpack(line, "{ss ss ss so so sb}", "op", &problem.op, "type", &problem.type,
                    "backend", &backend, "inputs", &inputs, "time_ms", &time, "verified",
                    &verified) != 0)
        return error_new(ERROR_INPUT, "the line is not a record from spgpu bench --json");
    TRY(find_column(records, line, backend, &column));
    problem.rows = problem.columns = problem.nnz = problem.megabytes = NAN;
    Problem *placed = NULL;
    TRY(join_inputs(line, inputs, &problem.input));
    TRY(place_problem(records, &problem, &placed));
    const double time_ms = figure_of(line, "time_ms"), setup_ms = figure_of(line, "setup_ms");
    const double once_ms = figure_of(line, "once_ms");
    placed->rows = fmax(placed->rows, figure_of(line, "rows"));
    placed->columns = fmax(placed->columns, figure_of(line, "cols"));
    placed->nnz = fmax(placed->nnz, figure_of(line, "nnz"));
    placed->megabytes = fmax(placed->megabytes, figure_of(line, "gbytes_per_s") * time_ms);
    records->replaced += placed->by_backend[column].exists;
    placed->by_backend[column] = (Measure){
        true,
        verified,
        json_is_true(json_object_get(line, "whole_process")),
        time_ms,
        setup_ms,
        isnan(once_ms) ? time_ms + setup_ms : once_ms,
        figure_of(line, "runs") > 1 ? figure_of(line, "max_ms") - figure_of(line, "min_ms") : NAN,
        figure_of(line, "peak_device_mb")};
    return NULL;
}

static Error *add_line(Records *records, const char *start, const char *end) {
    json_error_t fault;
    if (skip_blanks(start) == end)
        return NULL;
    json_t *line = json_loadb(start, (size_t)(end - start), 0, &fault);
    if (!line)
        return json_error_code(&fault) == json_error_out_of_memory
                   ? no_room()
                   : error_new(ERROR_INPUT, "the line is not JSON: %s", fault.text);
    return json_array_append_new(records->lines, line) ? no_room() : add_record(records, line);
}

static Error *add_file(Records *records, const char *path) {
    const char *name = input_name(path);
    SCOPED(buffer_free) Buffer text = {0};
    TRY(error_prefix(source_read_whole(path, &text), "%s: ", name));
    TRY(buffer_print(&text, "\n"));
    int number = 1;
    for (const char *line = skip_byte_order_mark(text.bytes); line < text.bytes + text.length;
         number++) {
        const char *end = rawmemchr(line, '\n');
        TRY(error_prefix(add_line(records, line, end), "%s:%d: ", name, number));
        line = end + 1;
    }
    return NULL;
}

Error *records_read(const char *const *paths, Records *records) {
    if (!(records->lines = json_array()) || !(records->places = json_object()) ||
        !(records->programs = json_object()))
        return no_room();
    for (const char *const *path = paths; *path; path++)
        TRY(add_file(records, *path));
    if (records->problems.length)
        return NULL;
    return paths[1] ? error_new(ERROR_INPUT, "none of the files has any records")
                    : error_new(ERROR_INPUT, "%s has no records", input_name(paths[0]));
}

void records_free(Records *records) {
    buffer_free(&records->problems);
    json_decref(records->lines);
    json_decref(records->places);
    json_decref(records->programs);
}

int records_baseline(const Records *records) {
    static const char vendor[] = "cusparse"; // a version may follow it
    for (int i = 0; i < records->backend_count; i++)
        if (strncmp(records->backends[i], vendor, strlen(vendor)) == 0)
            return i;
    return (int)larger(records_backend(records, "cpu"), 0);
}

bool records_starts_op(const Records *records, const Problem *problem) {
    const Problem *first = records_begin(records);
    while (strcmp(first->op, problem->op) != 0)
        first++;
    return first == problem;
}

double measure_ratio(const Measure *baseline, const Measure *measure, bool with_setup) {
    if (!baseline->is_right || !measure->is_right ||
        baseline->is_whole_process != measure->is_whole_process)
        return NAN;
    const double ratio =
        with_setup ? baseline->once_ms / measure->once_ms : baseline->time_ms / measure->time_ms;
    return isfinite(ratio) && ratio > 0 ? ratio : NAN;
}

void mean_add(GeometricMean *mean, double ratio) {
    if (isnan(ratio))
        return;
    mean->logarithms += log(ratio);
    mean->count++;
}

double mean_value(GeometricMean mean) {
    return mean.count ? exp(mean.logarithms / mean.count) : NAN;
}

double records_mean_ratio(const Records *records, const char *op, int backend, bool with_setup) {
    const int baseline = records_baseline(records);
    GeometricMean mean = {0};
    for (const Problem *problem = records_begin(records); problem < records_end(records); problem++)
        if (strcmp(problem->op, op) == 0)
            mean_add(&mean, measure_ratio(&problem->by_backend[baseline],
                                          &problem->by_backend[backend], with_setup));
    return mean_value(mean);
}
