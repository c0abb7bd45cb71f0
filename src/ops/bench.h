// Times an operation on a back end, with its operands already there.
#pragma once

#include "ops/operation.h"

typedef struct {
    int runs, warmups;
    double budget; // in seconds, for all the repeats on one back end; it may be INFINITY
} BenchPlan;

// Of the timed runs, in seconds.
typedef struct {
    double median, least, most;
    int runs;
} Times;

typedef struct {
    int algorithm; // ANY_ALGORITHM where the back end has no choice
    Times call, setup;
    Times once;            // set-up and call together, as a command that makes one call has them
    bool is_whole_process; // of a program that did not time itself
    double peak_bytes;     // on the device, operands included; NaN on the host
    double flops, bytes;   // of one call
    int threads;
} Timing;

// Uses the back end's fastest algorithm, unless the settings name one, and leaves that as the
// trial's.
Error *bench_backend(Trial *trial, BenchPlan plan, Timing *timing);
