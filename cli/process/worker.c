#include "process/worker.h"

#include "base/machine.h"
#include "process/child.h"
#include "process/external.h"
#include "process/turns.h"

#include <errno.h>
#include <float.h>
#include <stdio.h>

static const double TICK_SECONDS = 0.1;

const Backend *tried_backend(int index) {
    return index == PROGRAM_BACKEND ? &external_backend : all_backends[index];
}

static bool is_vendor(Contender contender) {
    return backend_supports(tried_backend(contender.backend), FEATURE_VENDOR);
}

const char *contender_library(const Options *options, Contender contender) {
    return is_vendor(contender) ? options->libraries.files[contender.library] : NULL;
}

bool contender_was_named(const Options *options, Contender contender) {
    return options->settings.backend || contender_library(options, contender);
}

int list_contenders(const Options *options, Contender contenders[MOST_CONTENDERS]) {
    int count = 0;
    for (Contender next = {0}; next.backend < BACKEND_COUNT; next.backend++) {
        if (options->settings.backend && options->settings.backend != all_backends[next.backend])
            continue;
        const int64_t versions = is_vendor(next) ? larger(options->libraries.count, 1) : 1;
        for (int library = 0; library < versions; library++)
            contenders[count++] = (Contender){next.backend, library};
    }
    if (options->program)
        contenders[count++] = (Contender){PROGRAM_BACKEND};
    return count;
}

ContenderName contender_name(const Options *options, const Worker *worker, Contender contender) {
    ContenderName name;
    const char *backend = tried_backend(contender.backend)->name;
    const char *version = worker->versions[contender.library];
    if (!contender_library(options, contender))
        snprintf(name.text, sizeof name.text, "%s", backend);
    else if (*version)
        snprintf(name.text, sizeof name.text, "%s %s", backend, version);
    else
        snprintf(name.text, sizeof name.text, "%s #%d", backend, contender.library + 1);
    return name;
}

json_t *contender_json(const Options *options, const Worker *worker, Contender contender) {
    const char *file = contender_library(options, contender);
    const char *version = worker->versions[contender.library];
    return file ? json_pack("{so ss?}", "library", json_text(file), "library_version",
                            *version ? version : NULL)
                : json_object();
}

Error *check_for(Contender contender, int algorithm, int type, const char *const files[INPUT_ROLES],
                 Check *check) {
    *check = (Check){contender, algorithm, type};
    for (int role = 0; role < INPUT_ROLES; role++)
        if (files[role] && snprintf(check->files[role], PATH_MAX, "%s", files[role]) >= PATH_MAX)
            return error_new(ERROR_INPUT, "%s: %s", files[role], strerror(ENAMETOOLONG));
    return NULL;
}

// Returns 0 once the child answers or dies, or else the limit that ran out, in seconds. It counts
// ticks and not the clock, so that the time for which the command is suspended does not count.
static double wait_for_child(double seconds) {
    const Trace *trace = child_trace();
    uint64_t calls = trace->calls;
    for (double in_all = 0, in_call = 0; !child_has_news(fmin(TICK_SECONDS, seconds - in_all));) {
        if (turns_is_waiting())
            continue;
        in_all += TICK_SECONDS;
        in_call = trace->calls == calls ? in_call + TICK_SECONDS : 0;
        calls = trace->calls;
        if (in_all >= seconds)
            return fmax(seconds, DBL_MIN);
        if (isinf(seconds) && trace->patience > 0 && in_call > trace->patience)
            return trace->patience;
    }
    return 0;
}

static void replace_child(Worker *worker) {
    child_stop();
    worker->has_command = false;
}

// Each library gets a process of its own, since two may need other versions of a third.
static void switch_library(Worker *worker, Contender contender) {
    static int loaded;
    if (!is_vendor(contender) || contender.library == loaded)
        return;
    loaded = contender.library;
    replace_child(worker);
}

Error *worker_run(Worker *worker, Check check, double seconds, Outcome *outcome) {
    switch_library(worker, check.contender);
    if (!worker->has_command)
        TRY(child_begin_command(worker->role, worker->arguments));
    check.has_warned = worker->has_warned;
    worker->has_command = worker->has_warned = true;
    const double start = machine_seconds();
    child_send(&check, sizeof check);
    const double timed_out_after = wait_for_child(seconds);
    if (timed_out_after > 0) {
        *outcome = (Outcome){OUTCOME_TIMED_OUT, ERROR_DIFFERENCE};
        snprintf(outcome->message, sizeof outcome->message,
                 "no answer after %.3g s; --timeout sets the limit", timed_out_after);
    } else if (child_receive(outcome, sizeof *outcome) != sizeof *outcome) {
        *outcome = (Outcome){OUTCOME_CRASHED, ERROR_MACHINE};
        child_describe_death(outcome->message, sizeof outcome->message);
    }
    outcome->seconds = machine_seconds() - start;
    snprintf(outcome->call, sizeof outcome->call, "%s", child_trace()->call);
    if (outcome->kind >= OUTCOME_FAILED && outcome->kind <= OUTCOME_TIMED_OUT)
        replace_child(worker);
    if (*outcome->version)
        memcpy(worker->versions[check.contender.library], outcome->version, VERSION_BYTES);
    if (check.contender.backend == PROGRAM_BACKEND &&
        (outcome->kind == OUTCOME_ABSENT || outcome->error_kind == ERROR_USAGE))
        return outcome_error(outcome); // it was asked for by name, and could not be started
    return NULL;
}

const char *outcome_name(const Outcome *outcome) {
    static const char *const names[] = {"right",     "undecided", "wrong",   "failed", "crashed",
                                        "timed out", "skipped",   "skipped", "skipped"};
    return names[outcome->kind];
}

OutcomeText outcome_text(const Outcome *outcome) {
    OutcomeText told;
    if (outcome_is_fault(outcome) && !strstr(outcome->message, outcome->call))
        snprintf(told.text, sizeof told.text, "%s in %s: %s", outcome_name(outcome), outcome->call,
                 outcome->message);
    else
        snprintf(told.text, sizeof told.text, "%s", outcome->message);
    return told;
}

Error *outcome_error(const Outcome *outcome) {
    return error_new(outcome->error_kind, "%s", outcome_text(outcome).text);
}

void worker_dismiss(Worker *worker) {
    CommandEnd end;
    if (!worker->has_command)
        return;
    child_send("", 1); // anything but a check
    if (child_receive(&end, sizeof end) != sizeof end)
        child_stop();
    worker->has_command = false;
}
