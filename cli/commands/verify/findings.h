// Tells what a survey found, for people and as JSON.
#pragma once

#include "commands/verify/survey.h"

#include <stdio.h>

// A table of back end by type, and then the details.
void print_survey(FILE *out, const Survey *survey);
Error *print_survey_json(FILE *out, const Survey *survey);
void print_case(FILE *out, const Survey *survey, const Case *tried);

// The error that verify ends with, which names the first fault; NULL if all is right.
Error *survey_conclusion(const Survey *survey);
