#include "commands/verify/findings.h"

#include "output/text.h"
#include "output/verdict.h"

static const char *const outcome_names[] = {"right",   "undecided", "wrong",   "failed",
                                            "crashed", "timed out", "skipped", "skipped"};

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
    fprintf(out, "%s, type %s: ", variant_name(survey, tried).text, type_of(survey, tried));
    if (outcome->kind <= OUTCOME_WRONG) {
        print_verdict(out, &outcome->verdict);
        return;
    }
    if (!outcome_is_fault(outcome))
        fprintf(out, "%s: ", outcome_names[outcome->kind]);
    else if (!strstr(outcome->message, outcome->call))
        fprintf(out, "%s in %s: ", outcome_names[outcome->kind], outcome->call);
    print_plain(out, outcome->message);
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
    return survey->options->verbose || outcome->verdict.duplicates || outcome->verdict.outside;
}

void print_survey(FILE *out, const Survey *survey) {
    enum { LEAST_NAME_WIDTH = 18, CELL_WIDTH = 9 };
    const Case *const end = survey->cases + (ptrdiff_t)survey->variants * survey->types;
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
            fprintf(out, " %*s", CELL_WIDTH - 1, outcome_names[row[type].outcome.kind]);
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
    for (int i = 0; i < survey->variants * survey->types; i++) {
        const Case *tried = &survey->cases[i];
        const Outcome *outcome = &tried->outcome;
        const char *message = *outcome->message ? outcome->message : NULL;
        json_t *line = json_pack(
            "{ss ss ss so ss? ss sb ss? so}", "op", survey->operation->name, "backend",
            tried_backend(tried->contender.backend)->name, "type", type_of(survey, tried), "inputs",
            json_texts(survey->names, INPUT_ROLES), "algorithm", survey_algorithm(survey, tried),
            "status", outcome_names[outcome->kind], "verified", outcome->kind == OUTCOME_RIGHT,
            "call", message && outcome_is_fault(outcome) ? outcome->call : NULL, "error",
            json_text(message));
        line =
            json_joined(line, contender_json(survey->options, &survey->worker, tried->contender));
        TRY(json_print_line(out, json_joined(line, verdict_json(&outcome->verdict))));
    }
    return NULL;
}
