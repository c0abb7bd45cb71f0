#include "base/files.h"
#include "base/utf8.h"
#include "commands/commands.h"
#include "commands/summary/comparison.h"
#include "commands/summary/plot.h"
#include "commands/summary/tables.h"
#include "io/names.h"
#include "output/page.h"

static bool writes(const Options *options, const char *ending) {
    return options->settings.output && file_name_has_ending(options->settings.output, ending);
}

static Error *read_run(const Observer *observer, const char *const *paths, Records *records) {
    TRY(records_read(paths, records));
    if (records->replaced)
        observer->warn("records that are left out, since a later one has the same input, options "
                       "and back end: %d",
                       records->replaced);
    return NULL;
}

static Error *run(Options *options) {
    const Observer *observer = options->settings.observer;
    const char *against = options->request.files[ROLE_B];
    // Held throughout, or each cell of a table would load it from the disk again.
    SCOPED(locale_restore) const locale_t locale = locale_use_utf8();
    SCOPED(records_free) Records records = {0};
    SCOPED(records_free) Records old = {0};
    SCOPED(page_close) Page page = {0};
    int worse = 0;
    TRY(read_run(observer, (const char *const *)options->words + 1, &records));
    TRY(page_open(&page));
    if (against) {
        TRY(read_run(observer, (const char *[]){against, NULL}, &old));
        TRY(print_comparison(page.stream, &old, &records, writes(options, ".csv"), &worse));
    } else if (writes(options, ".svg")) {
        print_plot(page.stream, &records);
    } else {
        TRY((writes(options, ".csv") ? print_times_csv : print_times)(page.stream, &records));
    }
    TRY(page_deliver(&page, options->settings.output));
    if (against)
        warn_of_unpaired(observer, &old, &records);
    return worse ? error_new(ERROR_DIFFERENCE, "%d %s worse than in %s", worse,
                             worse == 1 ? "result is" : "results are", input_name(against))
                 : NULL;
}

static Error *settle(Options *options) {
    if (options->word_count < 2)
        return command_usage_error(&summary_command);
    // The request has room for one of the files, which is then kept from being written over.
    options->request.files[ROLE_A] = options->words[1];
    for (char **file = options->words + 1; options->settings.output && *file; file++)
        if (same_file(*file, options->settings.output))
            options->request.files[ROLE_A] = *file;
    if (writes(options, ".svg"))
        TRY(options_refuse(options, (const char *[]){"against", NULL}, "a plot"));
    return options_settle(options, "summary", FOR_SUMMARY, false);
}

const Command summary_command = {
    .name = "summary",
    .arguments = "FILE...",
    .summary = "tabulate or plot the results of bench, or compare two runs",
    .example = "spgpu summary bench.jsonl -o times.svg",
    .details = "Each FILE holds lines that bench --json prints. An output named *.csv gets the\n"
               "table as CSV, and one named *.svg gets a plot of time against size.\n",
    .scope = FOR_SUMMARY,
    .output = WRITES_TABLE,
    .settle = settle,
    .run = run,
};
