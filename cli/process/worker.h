// Runs checks, or timings with their checks, in the child process. It is given this command line,
// and then one check at a time.
#pragma once

#include "options/options.h"
#include "output/json.h"
#include "process/child.h"

#include <limits.h>

// The back ends that a check can name: the built-in ones, and then the user's program.
enum { PROGRAM_BACKEND = BACKEND_COUNT, TRIED_BACKENDS };

const Backend *tried_backend(int index);

// One of those and, for cuSPARSE, its place among the libraries that were named.
typedef struct {
    int backend, library;
} Contender;

enum { MOST_CONTENDERS = TRIED_BACKENDS + MOST_LIBRARIES };

// Lists those that the command line asks for, and returns their number.
int list_contenders(const Options *options, Contender contenders[MOST_CONTENDERS]);

// Whether it was asked for by name, so that its absence is an error.
bool contender_was_named(const Options *options, Contender contender);

// The file that --cusparse gave for it, or NULL.
const char *contender_library(const Options *options, Contender contender);

typedef struct {
    Contender contender;
    int algorithm, type;
    char files[INPUT_ROLES][PATH_MAX];
    // The files are a test case: written anew for this check, and with indices from 1.
    bool is_test_case;
    bool has_warned; // about the inputs
} Check;

typedef enum {
    OUTCOME_RIGHT,
    OUTCOME_UNDECIDED,
    OUTCOME_WRONG,
    OUTCOME_FAILED,  // the back end returned an error
    OUTCOME_CRASHED, // the process died
    OUTCOME_TIMED_OUT,
    OUTCOME_ABSENT,  // this machine lacks the back end, or the library lacks the algorithm
    OUTCOME_REFUSED, // the problem is unsound, or has no answer, in this type
    OUTCOME_INAPT,   // the algorithm is for other operands
} OutcomeKind;

enum { VERSION_BYTES = 16 };

typedef struct {
    OutcomeKind kind;
    ErrorKind error_kind; // of `message`
    bool loaded;
    ValueType type;
    Sizes sizes;
    double seconds;     // that the check took
    int program_status; // as from waitpid
    Verdict verdict;
    Timing timing;
    char message[2 * PATH_MAX], call[TRACE_NAME_BYTES], machine[512];
    char version[VERSION_BYTES]; // of cuSPARSE
} Outcome;

static inline bool outcome_is_fault(const Outcome *outcome) {
    return outcome->kind >= OUTCOME_WRONG && outcome->kind <= OUTCOME_TIMED_OUT;
}

typedef struct {
    char **arguments;
    ChildRole role;   // CHILD_CHECKS or CHILD_TIMINGS
    bool has_command; // the child is running this command line, and waits for checks
    bool has_warned;
    char versions[MOST_LIBRARIES][VERSION_BYTES]; // as far as checks have told them
} Worker;

// The back end's name and, for a library that was named, its version or else its place.
typedef struct {
    char text[64];
} ContenderName;

ContenderName contender_name(const Options *options, const Worker *worker, Contender contender);

// The file and the version of a library that was named. For other back ends the object is empty.
json_t *contender_json(const Options *options, const Worker *worker, Contender contender);

// A path that is too long is an error.
Error *check_for(Contender contender, int algorithm, int type, const char *const files[INPUT_ROLES],
                 Check *check);

// The check times out after `seconds` or, if that is INFINITY, when one call takes far longer than
// its work could. The error is this process's own, never the check's.
Error *worker_run(Worker *worker, Check check, double seconds, Outcome *outcome);
// Leaves the child, and its CUDA, ready for another command line.
void worker_dismiss(Worker *worker);

// Its kind, as tables and JSON spell that.
const char *outcome_name(const Outcome *outcome);

typedef struct {
    char text[sizeof((Outcome){0}.message) + TRACE_NAME_BYTES + 16];
} OutcomeText;

// Each gives the message, after the call that a fault happened in unless the message names that.
OutcomeText outcome_text(const Outcome *outcome);
Error *outcome_error(const Outcome *outcome);
