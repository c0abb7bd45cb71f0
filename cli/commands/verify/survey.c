#include "commands/verify/survey.h"

Error *survey_try(Survey *survey, const Case *tried, const char *const files[INPUT_ROLES],
                  bool is_test_case, double seconds, Outcome *outcome) {
    Check check;
    TRY(check_for(tried->contender, tried->algorithm, tried->type, files, &check));
    check.is_test_case = is_test_case;
    return worker_run(&survey->worker, check, seconds, outcome);
}

const char *survey_algorithm(const Survey *survey, const Case *tried) {
    if (tried->algorithm == ANY_ALGORITHM)
        return NULL;
    return operation_algorithms(survey->operation,
                                tried_backend(tried->contender.backend))[tried->algorithm];
}

static Error *add_variant(Survey *survey, Contender contender, int algorithm) {
    const int chosen = survey->options->settings.type, first = survey->variants * survey->types;
    TRY(RESIZE(survey->cases, first + survey->types));
    for (int type = 0; type < survey->types; type++)
        survey->cases[first + type] =
            (Case){contender, algorithm, chosen == TYPE_EACH ? type : chosen};
    survey->variants++;
    return NULL;
}

static Error *plan(Survey *survey) {
    const Settings *settings = &survey->options->settings;
    survey->types = settings->type == TYPE_EACH ? WORKING_TYPES : 1;
    Contender contenders[MOST_CONTENDERS];
    const int count = list_contenders(survey->options, contenders);
    for (int i = 0; i < count; i++) {
        const Backend *backend = tried_backend(contenders[i].backend);
        const char *const *names = operation_algorithms(survey->operation, backend);
        int algorithm = ANY_ALGORITHM;
        TRY(operation_algorithm(survey->operation, settings, backend, &algorithm));
        if (!names || algorithm != ANY_ALGORITHM)
            TRY(add_variant(survey, contenders[i], algorithm));
        for (int each = 0; names && algorithm == ANY_ALGORITHM && names[each]; each++)
            TRY(add_variant(survey, contenders[i], each));
    }
    return NULL;
}

// Which algorithms suit the operands is known only once a check has read them.
static void drop_inapt_variants(Survey *survey) {
    int kept = 0;
    for (int variant = 0; variant < survey->variants; variant++) {
        const Case *row = &survey->cases[(ptrdiff_t)variant * survey->types];
        bool is_apt = true;
        for (int type = 0; type < survey->types; type++)
            is_apt &= row[type].outcome.kind != OUTCOME_INAPT;
        if (is_apt)
            memmove(&survey->cases[(ptrdiff_t)kept++ * survey->types], row,
                    survey->types * sizeof *row);
    }
    survey->variants = kept;
}

// If one back end is right, the problem has an answer, so another that finds none has failed.
static void fault_missing_answers(const Survey *survey, int type) {
    bool answered = false;
    for (int variant = 0; variant < survey->variants; variant++)
        answered |= survey->cases[variant * survey->types + type].outcome.kind == OUTCOME_RIGHT;
    for (int variant = 0; answered && variant < survey->variants; variant++) {
        Outcome *outcome = &survey->cases[variant * survey->types + type].outcome;
        if (outcome->kind == OUTCOME_REFUSED && outcome->error_kind == ERROR_NO_ANSWER)
            outcome->kind = OUTCOME_FAILED;
    }
}

// Programs often compute in single precision without saying so.
static Error *try_in_single(Survey *survey, Case *tried) {
    Outcome *outcome = &tried->outcome;
    if (tried->contender.backend != PROGRAM_BACKEND || outcome->kind != OUTCOME_WRONG ||
        survey->types > 1 || (outcome->type != TYPE_D && outcome->type != TYPE_Z))
        return NULL;
    const Case single = {tried->contender, tried->algorithm,
                         outcome->type == TYPE_Z ? TYPE_C : TYPE_S};
    Outcome again;
    TRY(survey_try(survey, &single, survey->options->request.files, false, survey->options->timeout,
                   &again));
    outcome->verdict.passes_in_single = again.kind == OUTCOME_RIGHT;
    return NULL;
}

Error *survey_run(Survey *survey) {
    TRY(plan(survey));
    int refusals = 0;
    const Outcome *refusal = NULL;
    for (int type = 0; type < survey->types; type++) {
        bool any_ran = false, any_refused = false;
        for (int variant = 0; variant < survey->variants; variant++) {
            Case *tried = &survey->cases[variant * survey->types + type];
            TRY(survey_try(survey, tried, survey->options->request.files, false,
                           survey->options->timeout, &tried->outcome));
            TRY(try_in_single(survey, tried));
            if (tried->outcome.kind == OUTCOME_REFUSED) {
                refusal = &tried->outcome;
                any_refused = true;
            }
            any_ran |= tried->outcome.kind < OUTCOME_ABSENT;
        }
        refusals += any_refused && !any_ran;
        fault_missing_answers(survey, type);
    }
    if (refusal && refusals == survey->types)
        return outcome_error(refusal);
    drop_inapt_variants(survey);
    return NULL;
}

void survey_free(Survey *survey) {
    worker_dismiss(&survey->worker);
    free(survey->cases);
}
