#include "commands/commands.h"
#include "commands/operations.h"
#include "output/page.h"
#include "output/text.h"
#include "output/verdict.h"
#include "process/input_copies.h"
#include "process/service.h"
#include "process/worker.h"
#include "version.h"

typedef struct {
    Contender contender;
    const Backend *backend;
    Outcome outcome;
} Row;

typedef struct {
    const Operation *operation;
    const Options *options;
    const char *const *names; // of the files, as the user gave them
    ValueType type;
    Worker worker;
    Row rows[MOST_CONTENDERS];
    int row_count;
} Bench;

static bool was_timed(const Row *row) {
    return row->outcome.kind <= OUTCOME_WRONG;
}

static const char *algorithm_of(const Bench *bench, const Row *row) {
    const char *const *names = operation_algorithms(bench->operation, row->backend);
    return names && was_timed(row) ? names[row->outcome.timing.algorithm] : NULL;
}

static ContenderName name_of(const Bench *bench, const Row *row) {
    return contender_name(bench->options, &bench->worker, row->contender);
}

static Error *measure(const Options *options, Bench *bench) {
    const Settings *settings = &options->settings;
    Contender contenders[MOST_CONTENDERS];
    bench->row_count = list_contenders(options, contenders);
    bench->type = settings->type == TYPE_UNCHOSEN ? TYPE_D : (ValueType)settings->type;
    for (int i = 0; i < bench->row_count; i++) {
        Row *row = &bench->rows[i];
        const Outcome *outcome = &row->outcome;
        row->contender = contenders[i];
        row->backend = tried_backend(row->contender.backend);
        Check check;
        TRY(check_for(row->contender, ANY_ALGORITHM, settings->type, options->request.files,
                      &check));
        TRY(worker_run(&bench->worker, check, options->timeout, &row->outcome));
        if (outcome->loaded)
            bench->type = outcome->type;
        if ((outcome->kind == OUTCOME_REFUSED && !outcome->loaded) ||
            (outcome->kind == OUTCOME_ABSENT && contender_was_named(options, row->contender)))
            return outcome_error(outcome);
    }
    return NULL;
}

// The operation's own options, without the names of files, which "inputs" has.
static json_t *options_json(const Options *options) {
    SCOPED(buffer_free) Buffer text = {0};
    Error *error = buffer_print(&text, "%s", "");
    for (const Option *option = option_table; option->name && !error; option++) {
        const char *given = options->texts[option - option_table];
        const bool has_value = option->value && option_role(option) == ROLES;
        if (given && option->scopes & options->wrapped->scope)
            error = buffer_print(&text, "%s--%s%s%s", text.length ? " " : "", option->name,
                                 has_value ? " " : "", has_value ? given : "");
    }
    json_t *string = error ? NULL : json_text(text.bytes);
    error_free(error);
    return string;
}

static json_t *count_json(bool is_known, int64_t count) {
    return is_known && count != COUNT_UNKNOWN ? json_integer(count) : json_null();
}

static json_t *problem_json(const Bench *bench, const Row *row) {
    const Outcome *outcome = &row->outcome;
    const Sizes sizes = outcome->sizes;
    const double products = outcome->timing.flops / flops_per_multiply_add(bench->type);
    return json_pack(
        "{so so so so so so}", "rows", count_json(outcome->loaded, sizes.rows), "cols",
        count_json(outcome->loaded, sizes.columns), "nnz", count_json(outcome->loaded, sizes.nnz),
        "result_nnz", count_json(was_timed(row), sizes.result_nnz), "products",
        count_json(was_timed(row), (int64_t)products), "options", options_json(bench->options));
}

static json_t *conditions_json(const Bench *bench, const Row *row, const Timing *timing) {
    const bool is_program = backend_supports(row->backend, FEATURE_EXTERNAL);
    char machine[sizeof row->outcome.machine + 32];
    snprintf(machine, sizeof machine, "%s%sspgpu " SPGPU_VERSION, row->outcome.machine,
             *row->outcome.machine ? "; " : "");
    return json_pack("{so so si so so so so sb}", "once_ms", json_figure(1e3 * timing->once.median),
                     "threads", count_json(was_timed(row) && !is_program, timing->threads), "runs",
                     timing->call.runs, "min_ms", json_figure(1e3 * timing->call.least), "max_ms",
                     json_figure(1e3 * timing->call.most), "machine", json_text(machine), "program",
                     json_text(is_program ? bench->options->program : NULL), "whole_process",
                     timing->is_whole_process);
}

static Error *print_json(FILE *out, const Bench *bench, const Row *row) {
    const Timing unknown = {0, {NAN, NAN, NAN}, {NAN}, {NAN}, .peak_bytes = NAN};
    const Timing *timing = was_timed(row) ? &row->outcome.timing : &unknown;
    const double seconds = timing->is_whole_process ? NAN : timing->call.median;
    json_t *line = json_pack(
        "{ss ss ss so ss? so so so so so sb so}", "op", bench->operation->name, "backend",
        row->backend->name, "type", type_letter(bench->type), "inputs",
        json_texts(bench->names, INPUT_ROLES), "algorithm", algorithm_of(bench, row), "time_ms",
        json_figure(1e3 * timing->call.median), "setup_ms", json_figure(1e3 * timing->setup.median),
        "gflops", json_figure(1e-9 * timing->flops / seconds), "gbytes_per_s",
        json_figure(1e-9 * timing->bytes / seconds), "peak_device_mb",
        json_figure(1e-6 * timing->peak_bytes), "verified", row->outcome.kind == OUTCOME_RIGHT,
        "error", json_text(was_timed(row) ? NULL : row->outcome.message));
    line = json_joined(line, problem_json(bench, row));
    line = json_joined(line, contender_json(bench->options, &bench->worker, row->contender));
    return json_print_line(out, json_joined(line, conditions_json(bench, row, timing)));
}

static bool may_be_baseline(const Backend *backend) {
    return backend_supports(backend, FEATURE_VENDOR) ||
           !backend_supports(backend, FEATURE_DEVICE | FEATURE_EXTERNAL);
}

// cuSPARSE if it ran, or else the CPU.
static const Row *baseline_of(const Bench *bench) {
    for (int i = 0; i < bench->row_count; i++)
        if (was_timed(&bench->rows[i]) && may_be_baseline(bench->rows[i].backend))
            return &bench->rows[i];
    return &bench->rows[0];
}

static void print_answer(FILE *out, const Verdict *verdict) {
    fputs(verdict->faults ? "WRONG: " : verdict->undecided ? "undecided" : "right", out);
    if (verdict->faults)
        print_finding(out, &verdict->worst[0]);
}

static void print_table(FILE *out, const Bench *bench) {
    const Row *baseline = baseline_of(bench);
    print_names(out, bench->names, INPUT_ROLES);
    fprintf(out, ": %s in type %s; speed is relative to %s\n", bench->operation->name,
            type_letter(bench->type), name_of(bench, baseline).text);
    int width = (int)strlen("back end ");
    for (int i = 0; i < bench->row_count; i++)
        width = (int)larger(width, (int64_t)strlen(name_of(bench, &bench->rows[i]).text));
    fprintf(out, "%-*s %-8s %10s %10s %9s %8s %9s  %s\n", width, "back end", "alg", "time ms",
            "set-up ms", "GFLOP/s", "GB/s", "speed", "answer");
    for (const Row *row = bench->rows; row < bench->rows + bench->row_count; row++) {
        const Timing *timing = &row->outcome.timing;
        const char *algorithm = algorithm_of(bench, row);
        fprintf(out, "%-*s ", width, name_of(bench, row).text);
        if (was_timed(row)) {
            const double seconds = timing->call.median;
            fprintf(out, "%-8s %10.4f ", algorithm ? algorithm : "-", 1e3 * seconds);
            if (timing->is_whole_process)
                fprintf(out, "%-39s  ", "(the whole process: it gave no time_ms)");
            else
                fprintf(out, "%10.4f %9.2f %8.1f %8.3gx  ", 1e3 * timing->setup.median,
                        1e-9 * timing->flops / seconds, 1e-9 * timing->bytes / seconds,
                        baseline->outcome.timing.call.median / seconds);
            print_answer(out, &row->outcome.verdict);
        } else {
            fputs(row->outcome.kind == OUTCOME_ABSENT ? "skipped: " : "NO ANSWER: ", out);
            print_plain(out, outcome_text(&row->outcome).text);
        }
        fputc('\n', out);
    }
}

static Error *conclusion(const Bench *bench) {
    bool undecided = false;
    for (const Row *row = bench->rows; row < bench->rows + bench->row_count; row++) {
        if (!was_timed(row) && row->outcome.kind != OUTCOME_ABSENT)
            return error_prefix(outcome_error(&row->outcome), "%s: ", name_of(bench, row).text);
        if (row->outcome.kind == OUTCOME_WRONG)
            return error_new(ERROR_DIFFERENCE, "%s gave a wrong answer", name_of(bench, row).text);
        undecided |= row->outcome.kind == OUTCOME_UNDECIDED;
    }
    return undecided ? undecided_error() : NULL;
}

static Error *run(Options *options) {
    if (child_role() == CHILD_TIMINGS)
        return service_run(options->wrapped->operation, options);
    SCOPED(copies_close) InputCopies copies = {0};
    Bench bench = {options->wrapped->operation, options, copies.names,
                   .worker = {options->arguments, CHILD_TIMINGS}};
    TRY(copies_of_pipes(&options->request, &copies));
    Error *error = measure(options, &bench);
    worker_dismiss(&bench.worker);
    TRY(copies_rename(&copies, error));

    SCOPED(page_close) Page page = {0};
    TRY(page_open(&page));
    for (int i = 0; options->json && i < bench.row_count; i++)
        if (bench.rows[i].outcome.kind != OUTCOME_ABSENT)
            TRY(print_json(page.stream, &bench, &bench.rows[i]));
    if (!options->json)
        print_table(page.stream, &bench);
    TRY(page_deliver(&page, options->settings.output));
    return conclusion(&bench);
}

const Command bench_command = {
    .name = "bench",
    .arguments = "OP ARGS...",
    .summary = "time an operation on each back end, and check each answer",
    .example = "spgpu bench spgemm A.mtx A.mtx",
    .details = "OP is spgemm, spmv, add, sort, transpose or trsv, and takes its own options.\n"
               "The times leave out reading, writing and copying to or from the GPU.\n"
               "A product's time includes --alpha, --add and the selection options.\n"
               "A --program gives its own time by printing a line such as 'time_ms 1.5'.\n",
    .scope = FOR_BENCH,
    .output = WRITES_TEXT,
    .settle = operation_settle,
    .run = run,
};
