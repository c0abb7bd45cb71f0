#include "options/outputs.h"

#include "base/files.h"
#include "options/command.h"

#include <fnmatch.h>

const char *output_path(const Options *options, int role) {
    const char *const paths[OUTPUT_ROLES] = {options->settings.output, options->request.permutation,
                                             options->request.history, options->repro};
    return paths[role] && strcmp(paths[role], "-") != 0 ? paths[role] : NULL;
}

static bool writes_matrix(const Options *options) {
    return options->command->output == WRITES_MATRIX && !options->request.count_only;
}

// The ending, compressed or not, that is one of those between the bars; or NULL.
static const char *ending_among(const char *path, const char *endings) {
    for (const char *dot = basename(path); (dot = strchr(dot, '.')); dot++) {
        char pattern[512];
        snprintf(pattern, sizeof pattern, ".@(%s)?(.gz|.zst)", endings);
        if (fnmatch(pattern, dot, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return dot;
    }
    return NULL;
}

static const char *misleading_ending(const Options *options, int role) {
    static const char never_written[] =
        "xz|bz2|lz4|zstd|zip|7z|tar|tgz|mat|h5|hdf5|h5ad|loom|parquet|feather|arrow|rds|"
        "rda|rdata|pkl|pickle|pt|jld2|rb|rua|rsa|hb|petsc|tsv|xls|xlsx|jpg|jpeg|gif|pdf|"
        "png.gz|png.zst";
    const char *path = output_path(options, role), *ending = ending_among(path, never_written);
    if (!ending && options->command->output != WRITES_PICTURE)
        ending = ending_among(path, "png");
    if (!ending && options->command->output != WRITES_TABLE)
        ending = ending_among(path, "csv|svg");
    return ending ? ending : ending_among(path, writes_matrix(options) ? "json|jsonl" : "npz|npy");
}

static const char *what_it_writes(const Options *options) {
    if (options->command->output == WRITES_PICTURE)
        return "text or a .png picture";
    if (options->command->output == WRITES_TABLE)
        return "text, .csv or .svg";
    return writes_matrix(options) ? "Matrix Market, .npz or .npy, plain or as .gz or .zst"
                                  : "text, plain or as .gz or .zst";
}

Error *outputs_check_names(const Options *options) {
    const bool has_format = options->settings.format;
    if (has_format && !writes_matrix(options) && !(options->command->scope & FOR_BATCH))
        return error_new(ERROR_USAGE, "--to is for a matrix, and this command writes none");
    for (int role = has_format ? OUTPUT_MAIN + 1 : OUTPUT_MAIN; role < OUTPUT_REPRO; role++) {
        const char *ending = output_path(options, role) ? misleading_ending(options, role) : NULL;
        if (ending)
            return error_new(ERROR_USAGE, "%s: %s writes no %s files, only %s",
                             output_path(options, role), options->command->name, ending,
                             what_it_writes(options));
    }
    return NULL;
}

Error *outputs_check_places(const Options *options) {
    for (int role = writes_matrix(options) ? OUTPUT_MAIN + 1 : OUTPUT_MAIN; role < OUTPUT_REPRO;
         role++) {
        const char *path = output_path(options, role);
        struct stat status;
        if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        for (int input = 0; input < ROLES; input++)
            if (options->request.files[input] && same_file(options->request.files[input], path))
                return error_new(ERROR_USAGE,
                                 "%s is an input, and would be lost; write to another file", path);
    }
    return NULL;
}
