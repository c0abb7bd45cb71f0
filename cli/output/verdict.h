// What a check found, for people and as JSON.
#pragma once

#include "formats/text/numbers.h"
#include "output/json.h"
#include "verify/verdict.h"

typedef struct {
    char text[2 * NUMBER_ROOM];
} ValueText;

// A value as results spell it; a complex one as 1-0.5i.
ValueText value_text(const Value *value, ValueType type);

// One phrase, such as "(3, 1) is 2, should be 2.5".
void print_finding(FILE *stream, const Finding *finding);

// Counts the entries that are out of order among the faults, if the check is strict.
static inline void verdict_judge_order(Verdict *verdict, Tolerance tolerance) {
    verdict->faults += tolerance.is_strict ? verdict->unsorted : 0;
}

// A summary, and then the worst entries, a line each.
void print_verdict(FILE *out, const Verdict *verdict);
json_t *verdict_json(const Verdict *verdict);
