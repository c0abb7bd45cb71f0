#include "commands/commands.h"
#include "commands/operations.h"
#include "commands/verify/bug_report.h"
#include "commands/verify/findings.h"
#include "ops/inspect/compare.h"
#include "output/advice.h"
#include "output/messages.h"
#include "output/page.h"
#include "output/text.h"
#include "output/verdict.h"
#include "process/child.h"
#include "process/input_copies.h"
#include "process/service.h"

#include <inttypes.h>

static void print_flaw(FILE *out, Flaw flaw, const char *what) {
    if (flaw.count)
        fprintf(out, "  %s: %" PRId64 ", the first at (%" PRId64 ", %" PRId64 ")\n", what,
                flaw.count, flaw.row + 1, flaw.column + 1);
}

static Error *verify_file(const Options *options, FILE *out) {
    const char *path = options->request.files[ROLE_A];
    Examination found = {0};
    TRY(examine_file(&options->settings, path, &found));
    const MatrixHeader *header = &found.header;
    const bool sound =
        !header->quirks && !found.duplicates.count && !found.forbidden_diagonal.count;
    if (options->json)
        return json_print_line(
            out, json_pack("{so sb sI sI sI sb sI sI}", "inputs", json_texts(&path, 1), "verified",
                           true, "rows", (json_int_t)header->row_count, "cols",
                           (json_int_t)header->column_count, "stored", (json_int_t)header->stored,
                           "sound", sound, "duplicates", (json_int_t)found.duplicates.count,
                           "forbidden_diagonal", (json_int_t)found.forbidden_diagonal.count));
    print_plain(out, input_name(path));
    fprintf(out, " %s: %" PRId64 "x%" PRId64 ", %s %s, %" PRId64 " stored %s\n",
            sound ? "is sound" : "can be read, but has flaws", header->row_count,
            header->column_count, field_name(header->field), symmetry_name(header->symmetry),
            header->stored, header->stored == 1 ? "entry" : "entries");
    for (unsigned quirk = 1; quirk <= header->quirks; quirk <<= 1)
        if (header->quirks & quirk)
            fprintf(out, "  %s\n", quirk_description(quirk));
    print_flaw(out, found.duplicates, "duplicates, which arithmetic sums");
    print_flaw(
        out, found.forbidden_diagonal,
        header->symmetry == HERMITIAN
            ? "diagonal entries that are not real, which a hermitian matrix cannot have"
            : "diagonal entries that are not zero, which a skew-symmetric matrix cannot have");
    return NULL;
}

// Takes over the error of the check. One that is a verdict too, such as a wrong shape, gets a line
// of JSON like any other.
static Error *report_on_file(const Options *options, const char *const *names, Error *error,
                             const Verdict *verdict, FILE *out) {
    const char *result = input_name(names[ROLE_RESULT]);
    if (error &&
        !(options->json && (error->kind == ERROR_DIFFERENCE || error->kind == ERROR_NO_ANSWER)))
        return error;
    if (options->json) {
        json_t *line = json_joined(json_pack("{so so sb}", "inputs", json_texts(names, INPUT_ROLES),
                                             "result", json_text(names[ROLE_RESULT]), "verified",
                                             !error && verdict_is_right(verdict)),
                                   verdict_json(verdict));
        if ((error = error_with_advice(error)))
            line = json_joined(line, json_pack("{so}", "error", json_text(error->message)));
        error = error_first(json_print_line(out, line), error);
    } else {
        print_plain(out, result);
        fputs(": ", out);
        print_verdict(out, verdict);
    }
    if (error || verdict_is_right(verdict))
        return error;
    if (!verdict->faults)
        return undecided_error();
    return error_new(ERROR_DIFFERENCE, "%s differs from %s", result,
                     options->wrapped ? "the reference" : input_name(names[ROLE_A]));
}

static Error *judge_file(const Options *options, const Settings *settings, Verdict *verdict) {
    if (!options->wrapped)
        return compare_files(settings, &options->request, OP_NONE, verdict);
    TRY(operation_judge(options->wrapped->operation, settings, &options->request, verdict));
    verdict_judge_order(verdict, options->request.tolerance);
    return NULL;
}

// Programs often compute in single precision without saying so. Type c is tried only if s cannot
// hold the files.
static void try_in_single(const Options *options, Verdict *verdict) {
    Settings settings = options->settings;
    if (!verdict->faults || (settings.type != TYPE_UNCHOSEN && type_is_single(settings.type)))
        return;
    messages_mute_warnings(true);
    for (settings.type = TYPE_S; settings.type <= TYPE_C; settings.type += TYPE_C - TYPE_S) {
        Verdict again = {0};
        Error *error = judge_file(options, &settings, &again);
        const bool is_complex = error && error->advice == ADVICE_COMPLEX_TYPE;
        verdict->passes_in_single = !error && verdict_is_right(&again);
        error_free(error);
        if (!is_complex)
            break;
    }
}

static Error *verify_result(const Options *options, const InputCopies *copies, FILE *out) {
    Verdict verdict = {0};
    Error *error = judge_file(options, &options->settings, &verdict);
    if (!error)
        try_in_single(options, &verdict);
    return report_on_file(options, copies->names, copies_rename(copies, error), &verdict, out);
}

static Error *verify_backends(const Options *options, const InputCopies *copies, FILE *out) {
    if (options->repro)
        TRY(bug_report_prepare(options));
    SCOPED(survey_free)
    Survey survey = {
        options->wrapped->operation, options, copies->names, {options->arguments, CHILD_CHECKS}};
    TRY(survey_run(&survey));
    if (options->json)
        TRY(print_survey_json(out, &survey));
    else
        print_survey(out, &survey);
    if (options->repro)
        TRY(bug_report_write(&survey));
    return survey_conclusion(&survey);
}

static Error *verify_answers(Options *options, FILE *out) {
    SCOPED(copies_close) InputCopies copies = {0};
    TRY(copies_of_pipes(&options->request, &copies));
    const bool has_result = options->request.files[ROLE_RESULT];
    return copies_rename(&copies,
                         (has_result ? verify_result : verify_backends)(options, &copies, out));
}

static Error *run(Options *options) {
    if (child_role() == CHILD_CHECKS)
        return service_run(options->wrapped->operation, options);
    SCOPED(page_close) Page page = {0};
    TRY(page_open(&page));
    const bool is_one_file = !options->wrapped && options->word_count == 2;
    Error *conclusion =
        is_one_file ? verify_file(options, page.stream) : verify_answers(options, page.stream);
    if (ftell(page.stream) == 0)
        return conclusion;
    return error_first(page_deliver(&page, options->settings.output), conclusion);
}

static Error *settle_files(Options *options) {
    TRY(options_settle(options, "verify", FOR_VERIFY, true));
    TRY(options_refuse(
        options, (const char *[]){"result", "as-is", "repro", "timeout", "program", "strict", NULL},
        "a check of files, which runs no operation"));
    if (options->settings.type == TYPE_EACH || options->word_count < 2)
        return command_usage_error(&verify_command);
    options->request.is_checked = true;
    options->request.files[ROLE_A] = options->words[options->word_count - 1];
    if (options->word_count == 2)
        return options_refuse(options, (const char *[]){"rtol", "atol", NULL},
                              "a check of one file");
    options->request.files[ROLE_RESULT] = options->words[1];
    return NULL;
}

static Error *settle(Options *options) {
    const Command *checked = options->word_count > 1 ? command_named(options->words[1]) : NULL;
    if (options->word_count <= 3 && !(checked && checked->operation))
        return settle_files(options);
    TRY(operation_settle(options));
    TRY(options_refuse(options, (const char *[]){"count", "permutation", "history", NULL},
                       "verify"));
    // CSR cannot hold an order across rows.
    if (options->request.as_is && options->wrapped->operation->coo_input == COO_IF_AS_IS &&
        !options_has(options, "format"))
        options->settings.storage = STORAGE_COO;
    if (!options->request.files[ROLE_RESULT])
        return NULL;
    if (options->settings.type == TYPE_EACH)
        return error_new(ERROR_USAGE, "--result needs the one type that it was computed in");
    return options_refuse(
        options, (const char *[]){"as-is", "repro", "backend", "timeout", "steps", "program", NULL},
        "--result");
}

const Command verify_command = {
    .name = "verify",
    .arguments = "A | X Y | OP ARGS...",
    .summary = "check a file, compare two files, or check an operation",
    .example = "spgpu verify spgemm A.mtx B.mtx --type all --repro report/",
    .details = "  verify A               check that a file is well formed\n"
               "  verify X Y             check that two files hold the same matrix\n"
               "  verify OP ARGS...      check each back end's answer against a reference\n"
               "OP is spgemm, spmv, add, sort, transpose or trsv, and takes its own options.\n"
               "--type all checks it in each type that can hold the operands.\n",
    .scope = FOR_VERIFY,
    .output = WRITES_TEXT,
    .settle = settle,
    .run = run,
};
