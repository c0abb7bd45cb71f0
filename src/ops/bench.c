#include "ops/bench.h"

#include "base/machine.h"

#include <omp.h>

// An algorithm this much behind the best so far is not worth more runs.
static const double HOPELESS_RATIO = 1.5;

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

typedef struct {
    Error *(*step)(Trial *trial);
    int calls;
    double give_up; // two runs in a row over so many seconds end it
} Timed;

static Error *time_once(Timed timed, Trial *trial, double *seconds) {
    TRY(trial->engine.space->wait());
    const double start = machine_seconds();
    for (int call = 0; call < timed.calls; call++)
        TRY(timed.step(trial));
    TRY(trial->engine.space->wait());
    *seconds = (machine_seconds() - start) / timed.calls;
    if (trial->engine.backend->last_seconds)
        trial->engine.backend->last_seconds(seconds);
    return NULL;
}

// A warm-up that uses up the budget counts as the one run.
static Error *time_runs(Timed timed, Trial *trial, BenchPlan plan, Times *result) {
    const double deadline = machine_seconds() + plan.budget;
    SCOPED_MEMORY double *times = NULL;
    TRY(ALLOCATE(times, plan.runs));
    int runs = 0;
    for (int i = 0; i < plan.warmups && !runs; i++) {
        TRY(time_once(timed, trial, times));
        runs = machine_seconds() > deadline;
    }
    while (runs < plan.runs && (!runs || machine_seconds() <= deadline) &&
           (runs < 2 || fmin(times[runs - 1], times[runs - 2]) <= timed.give_up))
        TRY(time_once(timed, trial, &times[runs++]));
    qsort(times, (size_t)runs, sizeof *times, compare_doubles);
    *result =
        (Times){(times[(runs - 1) / 2] + times[runs / 2]) / 2, times[0], times[runs - 1], runs};
    return NULL;
}

static Error *prepare_and_call(Trial *trial) {
    TRY(trial->operation->prepare(trial));
    return trial->operation->repeat(trial);
}

static Error *time_algorithm(Trial *trial, BenchPlan plan, double give_up, Timing *timing) {
    const Operation *operation = trial->operation;
    const Backend *backend = trial->engine.backend;
    double (*const take_peak)(void) = trial->engine.space->take_peak_bytes;
    if (take_peak)
        take_peak();
    if (operation->prepare && backend->last_seconds) { // its set-up is within its call
        TRY(operation->prepare(trial));
    } else if (operation->prepare) {
        plan.budget /= 3;
        trial->is_repeated = false;
        TRY(time_runs((Timed){prepare_and_call, 1, INFINITY}, trial, plan, &timing->once));
        trial->is_repeated = true;
        TRY(time_runs((Timed){operation->prepare, 1, INFINITY}, trial, plan, &timing->setup));
    }
    const int calls = backend->last_seconds ? 1 : operation->calls_per_timing;
    TRY(time_runs((Timed){operation->repeat, calls, give_up}, trial, plan, &timing->call));
    if (!timing->once.runs)
        timing->once = timing->call;
    timing->is_whole_process = backend->last_seconds && !backend->last_seconds(&(double){0});
    timing->peak_bytes = take_peak ? take_peak() : NAN;
    return NULL;
}

// Fails only if every algorithm does.
static Error *time_fastest(Trial *trial, BenchPlan plan, const char *const *names, Timing *best) {
    Error *failure = NULL;
    int fastest = ANY_ALGORITHM;
    Times once = {INFINITY}; // another algorithm may be the fastest at that
    best->call.median = INFINITY;
    int count = 0;
    for (trial->algorithm = 0; names[trial->algorithm]; trial->algorithm++)
        count += trial_is_apt(trial);
    plan.budget /= count;
    for (trial->algorithm = 0; names[trial->algorithm]; trial->algorithm++) {
        const char *name = names[trial->algorithm];
        if (!trial_is_apt(trial))
            continue;
        Timing timing = {0};
        Error *error = time_algorithm(trial, plan, best->call.median * HOPELESS_RATIO, &timing);
        if (error)
            trial->settings->observer->note("algorithm %s: %s", name, error->message);
        else
            trial->settings->observer->note("algorithm %s: %.4g ms", name,
                                            1e3 * timing.call.median);
        if (!error && timing.once.median < once.median)
            once = timing.once;
        if (!error && timing.call.median < best->call.median) {
            *best = timing;
            fastest = trial->algorithm;
        }
        failure = error_first(failure, error);
    }
    trial->algorithm = fastest;
    best->once = once;
    if (fastest == ANY_ALGORITHM)
        return failure;
    error_free(failure);
    return NULL;
}

Error *bench_backend(Trial *trial, BenchPlan plan, Timing *timing) {
    const Operation *operation = trial->operation;
    const char *const *names = operation_algorithms(operation, trial->engine.backend);
    TRY(operation_algorithm(operation, trial->settings, trial->engine.backend, &trial->algorithm));
    Error *error = operation->place(trial);
    if (!error)
        error = names && trial->algorithm == ANY_ALGORITHM
                    ? time_fastest(trial, plan, names, timing)
                    : time_algorithm(trial, plan, INFINITY, timing);
    operation->displace(trial);
    if (error)
        return error;
    timing->algorithm = trial->algorithm;
    timing->flops = trial->flops;
    timing->bytes = trial->bytes;
    timing->threads = omp_get_max_threads();
    return NULL;
}
