// What a check found.
#pragma once

#include "base/error.h"
#include "matrix/sparse.h"

// What is allowed of another program's answer.
typedef struct {
    double relative, absolute;
    bool is_strict; // about duplicates, and entries outside the pattern
} Tolerance;

typedef enum {
    FINDING_NONE,
    FINDING_VALUE,
    FINDING_OTHER_BITS, // than the cpu back end's, which were promised
    FINDING_MISSING,
    FINDING_EXTRA,
    FINDING_ORDER,
    FINDING_RESIDUAL, // which `expected` holds
    FINDING_DUPLICATE,
} FindingKind;

typedef struct {
    FindingKind kind;
    int64_t row, column; // from 0
    ValueType got_type, expected_type;
    Value got, expected;
    double share; // the error over its bound: over 1 is a fault
} Finding;

enum { WORST_KEPT = 5 };

typedef struct {
    int64_t checked, faults;
    int64_t undecided;         // no fault was seen in these, but no bound could show them right
    bool exact;                // there was no bound, so shares only rank the faults
    Finding worst[WORST_KEPT]; // worst first
    // The largest errors among the faults: relative ones, and those where 0 is expected.
    double largest_relative, largest_absolute;
    // Faults only in a strict check: entries that repeat a place, and those outside the pattern.
    int64_t duplicates, outside;
    int64_t unsorted;      // entries out of order, which the caller may hold to be faults
    bool passes_in_single; // though it fails in double precision
} Verdict;

// Whether an entry with this share is worth recording.
static inline bool verdict_wants(const Verdict *verdict, double share) {
    return share > 1 || (share > 0 && share >= verdict->worst[WORST_KEPT - 1].share);
}

static inline bool verdict_is_right(const Verdict *verdict) {
    return !verdict->faults && !verdict->undecided;
}

// What a check ends with that found no fault, but left entries undecided.
Error *undecided_error(void);

void verdict_record(Verdict *verdict, Finding finding);

void verdict_note_duplicates(Verdict *verdict, Flaw duplicates, Tolerance tolerance);

// The outcome does not depend on the order of merging.
void verdict_merge(Verdict *total, const Verdict *part);

// Maps the places back to a file's numbering. Either may be NULL.
void verdict_relabel(Verdict *verdict, const int64_t *row_labels, const int64_t *column_labels);
