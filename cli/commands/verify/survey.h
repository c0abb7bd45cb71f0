// One operation checked on every back end, algorithm and type that was asked for.
#pragma once

#include "process/worker.h"

typedef struct {
    Contender contender;
    int algorithm, type; // as in a Check
    Outcome outcome;
} Case;

typedef struct {
    const Operation *operation;
    const Options *options;
    const char *const *names; // of the files, as the user gave them
    Worker worker;
    // For each variant (a back end with one algorithm), a case for each type.
    Case *cases;
    int variants, types;
} Survey;

// An error means that the problem itself is unsound, in every type.
Error *survey_run(Survey *survey);
void survey_free(Survey *survey);

static inline const Case *survey_end(const Survey *survey) {
    return survey->cases + (ptrdiff_t)survey->variants * survey->types;
}

// Runs a case on these files. See worker_run for `seconds`.
Error *survey_try(Survey *survey, const Case *tried, const char *const files[INPUT_ROLES],
                  bool is_test_case, double seconds, Outcome *outcome);

// NULL where the back end has no choice.
const char *survey_algorithm(const Survey *survey, const Case *tried);
