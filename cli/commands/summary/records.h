// The lines of JSON that bench writes, gathered by problem and back end.
#pragma once

#include "base/memory.h"

enum { MOST_BACKENDS = 16 };

// A figure that a record lacks is NaN.
typedef struct {
    bool exists, is_right, is_whole_process;
    double time_ms, setup_ms, once_ms, spread_ms, peak_mb;
} Measure;

typedef struct {
    const char *op, *type, *input; // the last has the names of the files, each once
    const char *options;           // NULL in a record of version 1
    double rows, columns, nnz, megabytes;
    Measure by_backend[MOST_BACKENDS];
} Problem;

typedef struct {
    Buffer problems; // in the order of their first records
    const char *backends[MOST_BACKENDS];
    int backend_count;
    struct json_t *lines, *places; // which own the texts, and find a problem by them
    struct json_t *programs;       // the name of the column for each one's words
} Records;

// Of several records of one problem and back end, the last counts.
Error *records_read(const char *path, Records *records);
void records_free(Records *records);

static inline const Problem *records_begin(const Records *records) {
    return (const Problem *)records->problems.bytes;
}

static inline const Problem *records_end(const Records *records) {
    return records_begin(records) + records->problems.length / sizeof(Problem);
}

// Each finds the like of what other records have, and gives NULL or -1 if there is none.
const Problem *records_find(const Records *records, const Problem *like);
int records_backend(const Records *records, const char *name);

// The back end that ratios are to: cusparse, or else cpu, or else the first.
int records_baseline(const Records *records);

// Whether no earlier problem has this one's operation.
bool records_starts_op(const Records *records, const Problem *problem);

// How many times faster the second is, or NaN where the two cannot be compared.
double measure_ratio(const Measure *baseline, const Measure *measure, bool with_setup);
// The geometric mean of that over the problems of an operation.
double records_mean_ratio(const Records *records, const char *op, int backend, bool with_setup);
