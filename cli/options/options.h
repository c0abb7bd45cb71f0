// The one table of options, from which parsing, help, the manual's lists and completions come.
#pragma once

#include "gen/generate.h"
#include "ops/bench.h"
#include "options/values.h"

// Each option belongs to the commands whose bits it has.
typedef enum {
    FOR_ALL = 1 << 0,
    FOR_SPGEMM = 1 << 1,
    FOR_BENCH = 1 << 2,
    FOR_GEN = 1 << 3,
    FOR_SPMV = 1 << 4,
    FOR_SORT = 1 << 5,
    FOR_TRANSPOSE = 1 << 6,
    FOR_VERIFY = 1 << 7,
    FOR_TRSV = 1 << 8,
    FOR_BATCH = 1 << 9,
    FOR_INFO = 1 << 10,
    FOR_SPY = 1 << 11,
    FOR_CONVERT = 1 << 12,
    FOR_ADD = 1 << 13,
    FOR_SUMMARY = 1 << 14,

    FOR_SELECTING = FOR_SPGEMM | FOR_ADD | FOR_CONVERT,
} Scope;

// What an option changes.
typedef enum { CHANGES_TASK, CHANGES_MEANS, CHANGES_MESSAGES } OptionEffect;

// What else the command line must have for an option to mean anything.
typedef enum {
    NEEDS_NOTHING,
    NEEDS_ADDEND,
    NEEDS_RANKING,
    NEEDS_JACOBI,
    NEEDS_VENDOR,
    NEEDS_TRIPLETS,
    NEEDS_NORMALIZING,
} OptionNeed;

typedef struct {
    const char *name;
    char letter;
    const char *value; // its name, or its choices between bars; NULL for a flag
    unsigned scopes;
    ValueParser *parse;
    size_t field;
    const char *help;
    OptionEffect effect;
    OptionNeed needs;
    const char *by_default; // for the help, or NULL
} Option;

// Ended by one with no name.
extern const Option option_table[];

enum { MOST_OPTIONS = 96 };

typedef struct {
    const char *files_from, *log;
    bool resume;
    int jobs; // at a time
} BatchOptions;

typedef struct {
    Settings settings;
    Request request;
    GenerateRequest generate;
    BenchPlan bench;
    BatchOptions batch;
    Libraries libraries;
    const char *repro, *program;
    double timeout; // INFINITY unless it is given
    int threads, width;
    bool verbose, quiet, json, help, version;

    const char *texts[MOST_OPTIONS]; // for each row of the table that was given; "" for a flag
    char **words;                    // the arguments that are not options, ended by NULL
    int word_count, words_before_dashes;
    const char *unknown;                     // the first long option that the table lacks
    char **arguments;                        // the whole command line
    const struct Command *command, *wrapped; // the second is the one that bench or verify is given
} Options;

// `arguments` ends with NULL, and starts with the program's name.
Error *options_parse(char **arguments, Options *options);
void options_free(Options *options);

// The Role of the file that an option names, or ROLES.
int option_role(const Option *option);

// NULL if it was not given.
const char *options_text(const Options *options, const char *name);

static inline bool options_has(const Options *options, const char *name) {
    return options_text(options, name) != NULL;
}

// An error if any of them was given. `names` ends with NULL.
Error *options_refuse(const Options *options, const char *const *names, const char *form);

// Refuses options outside the scopes, and those that make no sense together. A command that tries
// every back end says so; for the others, SPGPU_BACKEND gives the default.
Error *options_settle(Options *options, const char *command, unsigned scopes, bool every_backend);
