#include "ops/inspect/info.h"
#include "base/machine.h"
#include "base/threads.h"
#include "commands/commands.h"
#include "output/json.h"
#include "output/page.h"
#include "output/text.h"
#include "output/verdict.h"
#include "version.h"

#include <inttypes.h>

static const char *const order_names[] = {"by row", "by column", "grouped by row",
                                          "grouped by column", "none"};

static double mean_row(const MatrixFacts *facts) {
    return (double)facts->nnz / fmax((double)facts->header.row_count, 1);
}

static ValueText whole_text(__int128 value) {
    static const int64_t group = 1000000000000000000;
    ValueText spelled;
    if (value > -group && value < group) {
        snprintf(spelled.text, sizeof spelled.text, "%" PRId64, (int64_t)value);
        return spelled;
    }
    spelled = whole_text(value / group);
    sprintf(spelled.text + strlen(spelled.text), "%018" PRId64,
            (int64_t)imaxabs((int64_t)(value % group)));
    return spelled;
}

typedef struct {
    ValueText min, max, sum;
} SummaryTexts;

static SummaryTexts summary_texts(const ValueSummary *values) {
    if (values->is_whole)
        return (SummaryTexts){whole_text(values->whole_min), whole_text(values->whole_max),
                              whole_text(values->whole_sum)};
    return (SummaryTexts){value_text(&(Value){.d = values->min}, TYPE_D),
                          value_text(&(Value){.d = values->max}, TYPE_D),
                          value_text(&(Value){values->sum}, TYPE_Z)};
}

// JSON has no numbers for inf, nan or 1-2i, so those are strings.
static json_t *value_json(ValueText value) {
    return strpbrk(value.text, "in") ? json_string(value.text) : json_number_as(value.text);
}

static json_t *summary_json(const ValueSummary *values) {
    const SummaryTexts texts = summary_texts(values);
    return json_pack("{so so so}", "min", values->count ? value_json(texts.min) : json_null(),
                     "max", values->count ? value_json(texts.max) : json_null(), "sum",
                     value_json(texts.sum));
}

static json_t *facts_json(const char *path, const MatrixFacts *facts) {
    const MatrixHeader *header = &facts->header;
    const struct {
        const char *key;
        int64_t value;
    } numbers[] = {
        {"rows", header->row_count},
        {"cols", header->column_count},
        {"stored", header->stored},
        {"nnz", facts->nnz},
        {"duplicates", facts->duplicates},
        {"zeros", facts->zeros},
        {"missing_diagonal", facts->missing_diagonal},
        {"lower_bandwidth", facts->lower_bandwidth},
        {"upper_bandwidth", facts->upper_bandwidth},
        {"empty_rows", facts->empty_rows},
        {"row_length_min", facts->shortest_row},
        {"row_length_max", facts->longest_row},
    };
    json_t *line = json_pack("{so}", "input", json_text(path));
    for (int i = 0; i < LENGTH(numbers); i++)
        line = json_joined(line, json_pack("{sI}", numbers[i].key, (json_int_t)numbers[i].value));
    line = json_joined(line, json_pack("{so ss ss ss ss}", "row_length_mean",
                                       json_figure(mean_row(facts)), "format", layout_name(header),
                                       "field", field_name(header->field), "symmetry",
                                       symmetry_name(header->symmetry), "order",
                                       order_names[facts->order]));
    return json_joined(line, summary_json(&facts->values));
}

static void print_facts(FILE *out, const char *path, const MatrixFacts *facts) {
    const MatrixHeader *header = &facts->header;
    print_plain(out, input_name(path));
    fprintf(out, "\n  shape             %" PRId64 " x %" PRId64 "\n", header->row_count,
            header->column_count);
    fprintf(out, "  storage           %s %s %s\n", layout_name(header), field_name(header->field),
            symmetry_name(header->symmetry));
    fprintf(out, "  entries           %" PRId64 " stored, %" PRId64 " expanded%s\n", header->stored,
            facts->nnz, facts->duplicates ? " and merged" : "");
    fprintf(out, "  row lengths       %" PRId64 " to %" PRId64 ", mean %.4g, %" PRId64 " empty\n",
            facts->shortest_row, facts->longest_row, mean_row(facts), facts->empty_rows);
    fprintf(out, "  bandwidth         %" PRId64 " below, %" PRId64 " above\n",
            facts->lower_bandwidth, facts->upper_bandwidth);
    fprintf(out, "  order             %s\n", order_names[facts->order]);
    fprintf(out, "  duplicates        %" PRId64 "\n", facts->duplicates);
    fprintf(out, "  stored zeros      %" PRId64 "\n", facts->zeros);
    fprintf(out, "  missing diagonal  %" PRId64 "\n", facts->missing_diagonal);
    const SummaryTexts texts = summary_texts(&facts->values);
    const char *unit = header->field == FIELD_COMPLEX ? " in magnitude" : "";
    if (facts->values.count)
        fprintf(out, "  min               %s%s\n  max               %s%s\n", texts.min.text, unit,
                texts.max.text, unit);
    fprintf(out, "  sum               %s\n", texts.sum.text);
}

// A line for each device, or one that says why there is none. With `list`, they go there instead.
static void describe_backend(const Options *options, const Backend *backend, FILE *out,
                             json_t **list) {
    Engine engine;
    Error *absence = engine_start(&options->settings, backend, &engine);
    char text[512];
    snprintf(text, sizeof text, "%d threads, %" PRId64 " MiB of memory", threads_by_default(),
             machine_memory() >> 20);
    const bool has_devices = !absence && backend->describe;
    for (int device = 0; has_devices ? backend->describe(device, text, sizeof text) : !device;
         device++) {
        const char *description = absence ? absence->message : text;
        if (list)
            *list =
                json_appended(*list, json_pack("{ss sb so}", "backend", backend->name, "available",
                                               !absence, "description", json_text(description)));
        else if (has_devices)
            fprintf(out, "%-9s device %d: %s\n", backend->name, device, description);
        else
            fprintf(out, "%-9s %s\n", backend->name, description);
    }
    error_free(absence);
}

static Error *describe_machine(const Options *options, FILE *out) {
    json_t *list = options->json ? json_array() : NULL;
    if (!options->json)
        fputs("spgpu     " SPGPU_VERSION "\n", out);
    for (int i = 0; i < BACKEND_COUNT; i++)
        describe_backend(options, all_backends[i], out, options->json ? &list : NULL);
    return options->json ? json_print_line(out, json_pack("{ss so}", "version", SPGPU_VERSION,
                                                          "backends", list))
                         : NULL;
}

static Error *describe_file(const Options *options, const char *path, FILE *out) {
    MatrixFacts facts;
    TRY(facts_of_file(&options->settings, path, &facts));
    if (options->json)
        return json_print_line(out, facts_json(path, &facts));
    print_facts(out, path, &facts);
    return NULL;
}

static Error *run(Options *options) {
    SCOPED(page_close) Page page = {0};
    TRY(page_open(&page));
    const char *path = options->request.files[ROLE_A];
    TRY(path ? describe_file(options, path, page.stream) : describe_machine(options, page.stream));
    return page_deliver(&page, options->settings.output);
}

static Error *settle(Options *options) {
    if (options->word_count > 2)
        return command_usage_error(&info_command);
    options->request.files[ROLE_A] = options->words[1];
    return options_settle(options, "info", FOR_INFO, !options->request.files[ROLE_A]);
}

const Command info_command = {
    .name = "info",
    .arguments = "[A]",
    .summary = "describe a matrix, or this machine's back ends",
    .example = "spgpu info A.mtx --json",
    .scope = FOR_INFO,
    .output = WRITES_TEXT,
    .settle = settle,
    .run = run,
};
