// Someone's program as a back end. It gets its operands as Matrix Market files, after op(), and is
// asked for the bare operation: scaling, adding and selecting are done around it.
#pragma once

#include "ops/operation.h"

extern const Backend external_backend;

// This comes before it starts. The command line must last until external_end.
void external_begin(const char *command_line, const Operation *operation, const Settings *settings);
void external_end(void);

// Of its last run.
typedef struct {
    int status; // as from waitpid
    Flaw duplicates;
    int64_t unsorted; // entries of a product or a sum that are out of order
} ExternalRun;

ExternalRun external_last_run(void);
