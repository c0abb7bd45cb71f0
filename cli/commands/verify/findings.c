#include "commands/verify/findings.h"

#include "output/text.h"
#include "output/verdict.h"

// A worker that crashed cannot say which type it chose, but another may have.
static const char *type_of(const Survey *survey, const Case *tried) {
    if (tried->type != TYPE_UNCHOSEN)
        return type_letter(tried->type);
    for (int i = 0; i < survey->variants; i++)
        if (survey->cases[i].outcome.loaded)
            return type_letter(survey->cases[i].outcome.type);
    return "default";
}

typedef struct {
    char text[96];
} VariantName;

static VariantName variant_name(const Survey *survey, const Case *tried) {
    VariantName name;
    const char *algorithm = survey_algorithm(survey, tried);
    snprintf(name.text, sizeof name.text, "%s%s%s",
             contender_name(survey->options, &survey->worker, tried->contender).text,
             algorithm ? " alg " : "", algorithm ? algorithm : "");
    return name;
}

void print_case(FILE *out, const Survey *survey, const Case *tried) {
    const Outcome *outcome = &tried->outcome;
    fputs(variant_name(survey, tried).text, out);
    if (outcome->kind == OUTCOME_ABSENT)
        fputs(" was skipped: ", out);
    else
        fprintf(out, "%s type %s: ", outcome->kind == OUTCOME_REFUSED ? " was skipped in" : ",",
                type_of(survey, tried));
    if (outcome->kind <= OUTCOME_WRONG) {
        print_verdict(out, &outcome->verdict);
        return;
    }
    print_plain(out, outcome_text(outcome).text);
    fputc('\n', out);
}

static bool repeats_a_skip(const Survey *survey, const Case *tried) {
    for (const Case *earlier = survey->cases; earlier < tried; earlier++)
        if (tried->outcome.kind >= OUTCOME_ABSENT &&
            strcmp(earlier->outcome.message, tried->outcome.message) == 0)
            return true;
    return false;
}

static bool is_worth_telling(const Survey *survey, const Case *tried) {
    const Outcome *outcome = &tried->outcome;
    if (outcome->kind != OUTCOME_RIGHT)
        return !repeats_a_skip(survey, tried);
    return survey->options->verbose || outcome->verdict.unsorted || outcome->verdict.duplicates ||
           outcome->verdict.outside;
}

void print_survey(FILE *out, const Survey *survey) {
    enum { LEAST_NAME_WIDTH = 18, CELL_WIDTH = 9 };
    const Case *const end = survey_end(survey);
    int width = LEAST_NAME_WIDTH;
    for (const Case *row = survey->cases; row < end; row += survey->types)
        width = (int)larger(width, (int64_t)strlen(variant_name(survey, row).text));
    print_names(out, survey->names, INPUT_ROLES);
    fprintf(out, "\n%-*s", width, survey->operation->name);
    for (int type = 0; type < survey->types; type++)
        fprintf(out, "%*s", CELL_WIDTH, type_of(survey, &survey->cases[type]));
    for (const Case *row = survey->cases; row < end; row += survey->types) {
        fprintf(out, "\n%-*s", width, variant_name(survey, row).text);
        for (int type = 0; type < survey->types; type++)
            fprintf(out, " %*s", CELL_WIDTH - 1, outcome_name(&row[type].outcome));
    }
    fputc('\n', out);
    const char *gap = "\n";
    for (const Case *tried = survey->cases; tried < end; tried++) {
        if (!is_worth_telling(survey, tried))
            continue;
        fputs(gap, out);
        gap = "";
        print_case(out, survey, tried);
    }
}

Error *print_survey_json(FILE *out, const Survey *survey) {
    for (const Case *tried = survey->cases; tried < survey_end(survey); tried++) {
        const Outcome *outcome = &tried->outcome;
        const char *message = *outcome->message ? outcome->message : NULL;
        json_t *line = json_pack(
            "{ss ss ss so ss? ss sb ss? so}", "op", survey->operation->name, "backend",
            tried_backend(tried->contender.backend)->name, "type", type_of(survey, tried), "inputs",
            json_texts(survey->names, INPUT_ROLES), "algorithm", survey_algorithm(survey, tried),
            "status", outcome_name(outcome), "verified", outcome->kind == OUTCOME_RIGHT, "call",
            message && outcome_is_fault(outcome) ? outcome->call : NULL, "error",
            json_text(message));
        line =
            json_joined(line, contender_json(survey->options, &survey->worker, tried->contender));
        TRY(json_print_line(out, json_joined(line, verdict_json(&outcome->verdict))));
    }
    return NULL;
}

static bool ever_ran(const Survey *survey, Contender contender) {
    for (const Case *tried = survey->cases; tried < survey_end(survey); tried++)
        if (!memcmp(&tried->contender, &contender, sizeof contender) &&
            tried->outcome.kind < OUTCOME_ABSENT)
            return true;
    return false;
}

// In a batch, this line is all that the user sees of a job.
static Error *faults_error(const Survey *survey, const Case *first, int faults) {
    const char *folder = survey->options->repro;
    const char *event = first->outcome.kind == OUTCOME_WRONG    ? "gave a wrong answer"
                        : first->outcome.kind == OUTCOME_FAILED ? "gave no answer"
                                                                : outcome_name(&first->outcome);
    return error_new(ERROR_DIFFERENCE, "%d %s %s %s in type %s%s%s", faults,
                     faults == 1 ? "check failed:" : "checks failed; in the first,",
                     variant_name(survey, first).text, event, type_of(survey, first),
                     folder ? "; the report is in " : "", folder ? folder : "");
}

Error *survey_conclusion(const Survey *survey) {
    const Case *first_fault = NULL;
    int faults = 0;
    bool undecided = false;
    for (const Case *tried = survey->cases; tried < survey_end(survey); tried++) {
        const Outcome *outcome = &tried->outcome;
        if (outcome->kind == OUTCOME_ABSENT &&
            contender_was_named(survey->options, tried->contender) &&
            !ever_ran(survey, tried->contender))
            return outcome_error(outcome);
        if (outcome_is_fault(outcome) && !faults++)
            first_fault = tried;
        undecided |= outcome->kind == OUTCOME_UNDECIDED;
    }
    if (first_fault)
        return faults_error(survey, first_fault, faults);
    return undecided ? undecided_error() : NULL;
}
