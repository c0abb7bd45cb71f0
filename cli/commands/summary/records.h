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
    const char *commands[MOST_BACKENDS]; // a program's words; NULL for any other back end
    int backend_count;
    int replaced;                  // records that a later one took the place of
    struct json_t *lines, *places; // which own the texts, and find a problem by them
    struct json_t *programs;       // the name of the column for each one's words
} Records;

// Of several records of one problem and back end, the last counts. `paths` ends with NULL.
Error *records_read(const char *const *paths, Records *records);
void records_free(Records *records);

static inline const Problem *records_begin(const Records *records) {
    return (const Problem *)records->problems.bytes;
}

static inline const Problem *records_end(const Records *records) {
    return records_begin(records) + records->problems.length / sizeof(Problem);
}

// What `other` has for a problem and a back end of `records`, or NULL.
const Measure *records_counterpart(const Records *records, const Problem *problem, int backend,
                                   const Records *other);

// The back end that ratios are to: cusparse, or else cpu, or else the first.
int records_baseline(const Records *records);

// Whether no earlier problem has this one's operation.
bool records_starts_op(const Records *records, const Problem *problem);

typedef struct {
    double logarithms;
    int count;
} GeometricMean;

// A NaN is left out, and the mean of nothing is NaN.
void mean_add(GeometricMean *mean, double ratio);
double mean_value(GeometricMean mean);

// How many times faster the second is, or NaN where the two cannot be compared.
double measure_ratio(const Measure *baseline, const Measure *measure, bool with_setup);
// The geometric mean of that over the problems of an operation.
double records_mean_ratio(const Records *records, const char *op, int backend, bool with_setup);
