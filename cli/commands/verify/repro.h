// Writes a C program that repeats an operation's cuSPARSE calls, from the back end's own source and
// the harness in repro/.
#pragma once

#include "options/options.h"

#include <stdio.h>

typedef struct {
    const Operation *operation;
    const Options *options;
    ValueType type;
    const char *algorithm; // NULL for the default
    const TestCase *test_case;
    const char *const *names; // of the test case's files, by role
} Repro;

// No text of the user's goes into the program: only numbers, and names of our own.
void repro_print(FILE *out, const Repro *repro);

// Only an operation that is one call of cuSPARSE's can be repeated so.
bool repro_is_possible(const Operation *operation, const Request *request);
