#include "commands/verify/bug_report.h"

#include "base/files.h"
#include "commands/verify/findings.h"
#include "commands/verify/report_folder.h"
#include "commands/verify/repro.h"
#include "commands/verify/shrink.h"
#include "output/messages.h"
#include "output/page.h"
#include "output/text.h"
#include "version.h"

#include <inttypes.h>
#include <libgen.h>

// Whether a check makes a vector of its own is known only later; make_test_case then asks again.
Error *bug_report_prepare(const Options *options) {
    const char *const *files = options->request.files;
    const char *names[INPUT_ROLES] = {NULL};
    for (int role = 0; role < INPUT_ROLES; role++) {
        int first = 0;
        while (files[role] && !(files[first] && same_file(files[first], files[role])))
            first++;
        names[role] = files[role] ? report_input_names[first] : NULL;
    }
    return report_folder_prepare(options, names);
}

// Unlike a back end that is absent, the library has started and told its version.
static bool lacks_algorithm(const Outcome *outcome) {
    return outcome->kind == OUTCOME_ABSENT && *outcome->version;
}

// The report is on a fault if there is one, or else on a case that ran. Among equals, the user's
// program comes first, then cuSPARSE, and then our own back ends.
static const Case *choose_case(const Survey *survey) {
    const Case *chosen = NULL;
    int best = -1;
    for (const Case *tried = survey->cases; tried < survey_end(survey); tried++) {
        const int rank =
            8 * outcome_is_fault(&tried->outcome) +
            4 * (tried->outcome.kind != OUTCOME_REFUSED && !lacks_algorithm(&tried->outcome)) +
            2 * (tried->contender.backend == PROGRAM_BACKEND) +
            backend_supports(tried_backend(tried->contender.backend), FEATURE_VENDOR);
        if (rank > best) {
            best = rank;
            chosen = tried;
        }
    }
    return chosen;
}

typedef struct {
    Survey *survey;
    Case shown; // with the outcome on the smallest inputs so far
    TestCase test_case;
    int64_t entries_at_first;
    const char *names[INPUT_ROLES]; // in the folder; NULL where there is no file
} Report;

static void report_free(Report *report) {
    test_case_free(&report->test_case);
}

static Error *write_inputs(const Report *report) {
    const TestCase *test_case = &report->test_case;
    for (int role = 0; role < INPUT_ROLES; role++)
        if (report->names[role] == report_input_names[role])
            TRY(test_case_write(&test_case->matrices[test_case->of_role[role]],
                                report_path(report->survey->options, report->names[role]).text));
    return NULL;
}

static Error *add_made_vector(const Survey *survey, const Settings *settings, TestCase *test_case) {
    SCOPED(trial_close) Trial trial = {0};
    if (!request_varies_vector(&survey->options->request))
        return NULL;
    TRY(trial_open(survey->operation, settings, &survey->options->request, &trial));
    return trial.made_vector ? test_case_add(test_case, ROLE_B, trial.made_vector, trial.integers)
                             : NULL;
}

static Error *make_test_case(Report *report) {
    const Options *options = report->survey->options;
    Settings settings = options->settings;
    settings.type = report->shown.type;
    TestCase *test_case = &report->test_case;
    messages_mute_warnings(true);
    TRY(test_case_load(&settings, options->request.files, options->request.dialect,
                       options->request.as_is ? INPUT_AS_STORED
                                              : report->survey->operation->input_order,
                       test_case));
    TRY(add_made_vector(report->survey, &settings, test_case));
    for (int role = 0; role < INPUT_ROLES; role++) {
        int first = 0;
        while (test_case->of_role[first] != test_case->of_role[role])
            first++;
        report->names[role] = test_case->of_role[role] < 0 ? NULL : report_input_names[first];
    }
    TRY(report_folder_prepare(options, report->names));
    report->entries_at_first = test_case_nnz(test_case);
    return outcome_is_fault(&report->shown.outcome)
               ? shrink_case(report->survey, &report->shown, test_case)
               : NULL;
}

static void print_fenced(FILE *out, void (*print)(FILE *, const Report *), const Report *report) {
    fputs("\n```\n", out);
    print(out, report);
    fputs("```\n\n", out);
}

static void print_command(FILE *out, const Report *report) {
    fputs("spgpu", out);
    for (char **argument = report->survey->options->arguments + 1; *argument; argument++) {
        fputc(' ', out);
        print_shell_word(out, *argument);
    }
    fputs("\n\ninputs: ", out); // a name that began a line could end the fence
    print_survey(out, report->survey);
}

// The command line, with the report's own inputs in place of the user's.
static void print_rerun(FILE *out, const Report *report) {
    const Options *options = report->survey->options;
    fprintf(out, "spgpu verify %s", report->survey->operation->name);
    for (int role = ROLE_A; role <= ROLE_B; role++) {
        if (report->names[role]) {
            fputc(' ', out);
            print_shell_word(out, report_path(options, report->names[role]).text);
        }
    }
    for (const Option *option = option_table; option->name; option++) {
        const char *text = options->texts[option - option_table];
        const int role = option_role(option);
        if (!text || text == options->repro || text == options->settings.output ||
            strcmp(option->name, "zero-based") == 0)
            continue;
        fprintf(out, " --%s%s", option->name, option->value ? " " : "");
        if (option->value)
            print_shell_word(out,
                             role < ROLES ? report_path(options, report->names[role]).text : text);
    }
    fputc('\n', out);
}

static void print_shown(FILE *out, const Report *report) {
    print_case(out, report->survey, &report->shown);
}

static void print_versions(FILE *out, const Report *report) {
    const Survey *survey = report->survey;
    const char *fullest = "";
    for (const Case *tried = survey->cases; tried < survey_end(survey); tried++)
        if (tried->contender.library == report->shown.contender.library &&
            strlen(tried->outcome.machine) > strlen(fullest))
            fullest = tried->outcome.machine;
    fputs("## Versions\n\n- spgpu " SPGPU_VERSION "\n", out);
    if (*fullest)
        fprintf(out, "- %s\n", fullest);
    else if (report->shown.contender.backend != PROGRAM_BACKEND) // which may have used one
        fputs("- No GPU was used, so nothing was run on cuSPARSE.\n", out);
    fputc('\n', out);
}

// A library that was named takes the place of the toolkit's, when linking and when running.
static void print_compilation(FILE *out, const Report *report) {
    const char *file = contender_library(report->survey->options, report->shown.contender);
    char path[PATH_MAX];
    if (!file || !realpath(file, path)) {
        fputs("nvcc repro.c -lcusparse -o repro && ./repro\n", out);
        return;
    }
    fputs("ln -sf ", out);
    print_shell_word(out, path);
    fputs(" libcusparse.so && nvcc repro.c -L. -lcusparse -o repro &&\n    LD_LIBRARY_PATH=", out);
    print_shell_word(out, dirname(path));
    fputs(" ./repro\n", out);
}

static bool has_repro(const Report *report) {
    return report->shown.contender.backend != PROGRAM_BACKEND &&
           repro_is_possible(report->survey->operation, &report->survey->options->request);
}

static void print_report(FILE *out, const Report *report) {
    const Survey *survey = report->survey;
    const Outcome *outcome = &report->shown.outcome;
    const char *backend = tried_backend(report->shown.contender.backend)->name;
    fprintf(out, REPORT_TITLE "%s on %s\n\n", survey->operation->name, backend);
    if (outcome_is_fault(outcome))
        fputs("The check failed.\n\n", out);
    else if (outcome->kind == OUTCOME_RIGHT)
        fputs("The check passed.\n\n", out);
    else if (outcome->kind == OUTCOME_UNDECIDED)
        fputs("The check was undecided.\n\n", out);
    else
        fprintf(out, "Nothing was run on %s, which this machine lacks.\n\n", backend);
    print_versions(out, report);
    fputs("## What happened\n", out);
    print_fenced(out, print_command, report);

    fputs("## Inputs\n\n", out);
    for (int role = 0; role < INPUT_ROLES; role++)
        if (report->names[role] == report_input_names[role])
            report_list_input(out, report->names[role],
                              &report->test_case.matrices[report->test_case.of_role[role]].coo);
    fputs("\nThe entries are in the order in which the back end gets them.", out);
    if (outcome_is_fault(outcome)) {
        const int64_t left = test_case_nnz(&report->test_case);
        fprintf(out,
                " Of the %" PRId64 " at first, %" PRId64
                " %s left\nafter shrinking. On these inputs, the check gives:\n",
                report->entries_at_first, left, left == 1 ? "is" : "are");
        print_fenced(out, print_shown, report);
    } else {
        fputs("\n\n", out);
    }
    if (!has_repro(report)) {
        fputs("## To reproduce\n\nTo check these inputs again, run this in the same folder as "
              "the command above:\n",
              out);
        print_fenced(out, print_rerun, report);
        return;
    }
    fputs("## To reproduce\n\n" REPRO_MENTION
          " the same cuSPARSE calls and checks their answer. It needs only the CUDA\n"
          "toolkit, and exits with 0 if the answer is right, 1 if it is wrong or a call fails, and "
          "2\n"
          "if it cannot start. In this folder:\n",
          out);
    print_fenced(out, print_compilation, report);
}

static ValueType type_for_program(const Report *report) {
    if (report->shown.type != TYPE_UNCHOSEN)
        return report->shown.type;
    const Scalars scalars = report->survey->options->request.scalars;
    bool complex = scalars.alpha.im != 0 || scalars.beta.im != 0;
    for (const int *index = report->test_case.of_role;
         index < report->test_case.of_role + TYPED_ROLES; index++)
        complex |= *index >= 0 && type_is_complex(report->test_case.matrices[*index].coo.type);
    return complex ? TYPE_Z : TYPE_D;
}

Error *bug_report_write(Survey *survey) {
    const Options *options = survey->options;
    SCOPED(report_free) Report report = {survey, *choose_case(survey)};
    SCOPED(page_close) Page program = {0};
    SCOPED(page_close) Page text = {0};
    TRY(make_test_case(&report));
    TRY(page_open(&program));
    TRY(page_open(&text));
    const bool on_cusparse =
        backend_supports(tried_backend(report.shown.contender.backend), FEATURE_VENDOR);
    repro_print(program.stream,
                &(Repro){survey->operation, options, type_for_program(&report),
                         on_cusparse ? survey_algorithm(survey, &report.shown) : NULL,
                         &report.test_case, report.names});
    print_report(text.stream, &report);
    report_folder_clear(options);
    TRY(write_inputs(&report));
    if (has_repro(&report))
        TRY(page_deliver(&program, report_path(options, "repro.c").text));
    return page_deliver(&text, report_path(options, "report.md").text);
}
