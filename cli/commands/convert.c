#include "ops/convert/convert.h"
#include "commands/commands.h"

static Error *settle(Options *options) {
    const Settings *settings = &options->settings;
    if (options->word_count != 2)
        return command_usage_error(&convert_command);
    options->request.files[ROLE_A] = options->words[1];
    TRY(options_settle(options, "convert", FOR_CONVERT, false));
    const Format *format = format_of_output(settings->format, settings->output);
    return format->is_text
               ? NULL
               : options_refuse(options, (const char *[]){"layout", NULL}, format->ending);
}

static Error *run(Options *options) {
    return convert_run(&options->settings, &options->request);
}

const Command convert_command = {
    .name = "convert",
    .arguments = "A",
    .summary = "change a matrix's format, read an edge list, scale or filter",
    .example = "spgpu convert --triplets --zero-based --shape square edges.txt -o graph.npz",
    .details = "The result has general storage, sorted entries and no duplicates.\n"
               "--ones acts first, then --normalize, then the selection options.\n",
    .scope = FOR_CONVERT,
    .settle = settle,
    .run = run,
};
