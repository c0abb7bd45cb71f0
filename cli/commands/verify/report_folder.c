#include "commands/verify/report_folder.h"

#include "base/files.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { LINE_BYTES = 256 };

// No operation has both an addend and a guess.
const char *const report_input_names[INPUT_ROLES] = {"A.mtx", "B.mtx", "D.mtx",
                                                     "D.mtx", "M.mtx", "E.mtx"};

Path report_path(const Options *options, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", options->repro, name);
    return path;
}

// Up to the noun's ending, which a later report need not know.
static void spell_listing(char line[LINE_BYTES], const char *name, int64_t rows, int64_t columns,
                          int64_t entries) {
    snprintf(line, LINE_BYTES, "- `%s`: %" PRId64 " x %" PRId64 ", %" PRId64 " entr", name, rows,
             columns, entries);
}

void report_list_input(FILE *out, const char *name, const Coo *entries) {
    char line[LINE_BYTES];
    spell_listing(line, name, entries->row_count, entries->column_count, entries->nnz);
    fprintf(out, "%s%s\n", line, entries->nnz == 1 ? "y" : "ies");
}

// Whether the folder holds a report with a line that begins with `start`.
static bool report_has(const Options *options, const char *start) {
    SCOPED(close_file) FILE *file = fopen(report_path(options, "report.md").text, "re");
    char line[LINE_BYTES];
    if (!file || !fgets(line, sizeof line, file) ||
        strncmp(line, REPORT_TITLE, strlen(REPORT_TITLE)) != 0)
        return false;
    while (strncmp(line, start, strlen(start)) != 0)
        if (!fgets(line, sizeof line, file))
            return false;
    return true;
}

static bool is_an_input(const Options *options, const char *path) {
    for (int role = 0; role < INPUT_ROLES; role++)
        if (options->request.files[role] && same_file(options->request.files[role], path))
            return true;
    return false;
}

// An earlier report lists the file with the sizes that it has now.
static bool is_earlier_input(const Options *options, const char *name) {
    const Path path = report_path(options, name);
    SCOPED(matrix_data_free) MatrixData file = {0};
    struct stat status;
    if (lstat(path.text, &status) != 0 || !S_ISREG(status.st_mode) ||
        is_an_input(options, path.text))
        return false;
    Error *error = matrix_read(path.text, (ReadOptions){.header_only = true}, &file);
    const bool readable = !error;
    error_free(error);
    char line[LINE_BYTES];
    spell_listing(line, name, file.header.row_count, file.header.column_count, file.header.stored);
    return readable && !file.header.comments.length && report_has(options, line);
}

static Error *check_free(const Options *options, const char *name, bool is_ours) {
    const Path path = report_path(options, name);
    struct stat status;
    if (is_ours || lstat(path.text, &status) != 0)
        return NULL;
    return error_new(ERROR_USAGE, "--repro would replace %s; name another folder", path.text);
}

Error *report_folder_prepare(const Options *options, const char *const names[INPUT_ROLES]) {
    if (strlen(options->repro) + sizeof "/report.md" > PATH_MAX)
        return error_new(ERROR_USAGE, "--repro: %s", strerror(ENAMETOOLONG));
    for (int role = 0; role < INPUT_ROLES; role++)
        if (names[role])
            TRY(check_free(options, names[role], is_earlier_input(options, names[role])));
    TRY(check_free(options, "repro.c", report_has(options, REPRO_MENTION)));
    TRY(check_free(options, "report.md", report_has(options, REPORT_TITLE)));
    return folders_make_for(report_path(options, "report.md").text);
}

void report_folder_clear(const Options *options) {
    if (report_has(options, REPRO_MENTION))
        unlink(report_path(options, "repro.c").text);
    for (int role = 0; role < INPUT_ROLES; role++)
        if (is_earlier_input(options, report_input_names[role]))
            unlink(report_path(options, report_input_names[role]).text);
}
