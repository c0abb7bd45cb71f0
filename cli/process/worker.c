#include "process/worker.h"

#include "base/machine.h"
#include "base/threads.h"
#include "output/advice.h"
#include "output/messages.h"
#include "process/child.h"
#include "process/external.h"
#include "process/turns.h"

#include <errno.h>
#include <float.h>
#include <omp.h>
#include <stdio.h>
#include <sys/wait.h>

static const double TICK_SECONDS = 0.1;
// A call is hung after a minute, plus many times what its work takes on the slowest back end.
static const double LEAST_PATIENCE = 60, PATIENCE_PER_FLOP = 1e-7, PATIENCE_PER_BYTE = 1e-6;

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

// Returns 0 once there is news, or else the seconds that it waited in vain. It counts ticks, and
// not the clock, so that the time for which the whole command is suspended does not count.
static double wait_for_news(double seconds) {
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
    worker->briefed = false;
}

// Each library gets a process of its own, since two may need other versions of a third.
static void make_room_for(Worker *worker, Contender contender) {
    static int loaded;
    if (!is_vendor(contender) || contender.library == loaded)
        return;
    loaded = contender.library;
    replace_child(worker);
}

Error *worker_run(Worker *worker, Check check, double seconds, Outcome *outcome) {
    make_room_for(worker, check.contender);
    if (!worker->briefed)
        TRY(child_begin_command(worker->role, worker->arguments));
    check.has_warned = worker->has_warned;
    worker->briefed = worker->has_warned = true;
    const double start = machine_seconds();
    child_send(&check, sizeof check);
    const double in_vain = wait_for_news(seconds);
    if (in_vain > 0) {
        *outcome = (Outcome){OUTCOME_TIMED_OUT, ERROR_DIFFERENCE};
        snprintf(outcome->message, sizeof outcome->message,
                 "no answer after %.3g s; --timeout sets the limit", in_vain);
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

Error *outcome_error(const Outcome *outcome) {
    if ((outcome->kind != OUTCOME_CRASHED && outcome->kind != OUTCOME_TIMED_OUT) ||
        outcome->program_status)
        return error_new(outcome->error_kind, "%s", outcome->message);
    return error_new(outcome->error_kind, "in %s: %s", outcome->call, outcome->message);
}

void worker_dismiss(Worker *worker) {
    CommandEnd end;
    if (!worker->briefed)
        return;
    child_send("", 1); // anything but a check
    if (child_receive(&end, sizeof end) != sizeof end)
        child_stop();
    worker->briefed = false;
}

// The problem stays loaded from one check to the next of the same type.
typedef struct {
    const Operation *operation;
    Settings settings;
    Request request;
    const Options *options;
    Check check;
    Trial trial;
} Service;

static void service_free(Service *service) {
    trial_close(&service->trial);
    external_end();
}

static Error *load(Service *service, const Check *check) {
    if (service->trial.state && service->check.type == check->type && !check->is_test_case)
        return NULL;
    trace_call("reading the files");
    messages_mute_warnings(check->has_warned);
    trial_close(&service->trial);
    service->check = *check;
    service->settings.type = check->type;
    service->request.dialect.zero_based &= !check->is_test_case;
    for (int role = 0; role < INPUT_ROLES; role++)
        service->request.files[role] = *check->files[role] ? service->check.files[role] : NULL;
    Error *error =
        trial_open(service->operation, &service->settings, &service->request, &service->trial);
    if (error)
        trial_close(&service->trial);
    return error;
}

static double patience_for(const Trial *trial) {
    const double passes = trial->request->method == METHOD_JACOBI ? trial->request->most_sweeps : 0;
    return LEAST_PATIENCE + PATIENCE_PER_BYTE * trial->bytes +
           PATIENCE_PER_FLOP * trial->flops * (1 + passes);
}

static OutcomeKind kind_of_verdict(const Verdict *verdict) {
    if (verdict->faults)
        return OUTCOME_WRONG;
    return verdict->undecided ? OUTCOME_UNDECIDED : OUTCOME_RIGHT;
}

// In a batch of several lanes, it has all the cores while it has the machine.
static Error *time_alone(Service *service, Timing *timing) {
    const int threads = omp_get_max_threads();
    const MachineShare share = machine_share();
    if (turns_begin_alone() && !service->options->threads) {
        machine_set_share((MachineShare){share.place, 1, share.ranks});
        omp_set_num_threads(threads_by_default());
        machine_set_share(share);
    }
    Error *error = bench_backend(&service->trial, service->options->bench, timing);
    omp_set_num_threads(threads);
    turns_end_alone();
    return error;
}

static void describe_machine(const Service *service, const Backend *backend, Outcome *outcome) {
    if (backend->version)
        snprintf(outcome->version, sizeof outcome->version, "%s", backend->version());
    if (backend->describe)
        backend->describe(service->settings.backend_settings.device, outcome->machine,
                          sizeof outcome->machine);
    else if (child_role() == CHILD_TIMINGS)
        machine_describe_processor(outcome->machine, sizeof outcome->machine);
}

// Leaves the kind of outcome that an error means.
static Error *attempt(Service *service, const Check *check, Outcome *outcome) {
    const Backend *backend = tried_backend(check->contender.backend);
    const bool is_program = check->contender.backend == PROGRAM_BACKEND;
    Trial *trial = &service->trial;
    service->request.tolerance = is_program ? service->options->request.tolerance : (Tolerance){0};
    outcome->kind = OUTCOME_REFUSED;
    TRY(load(service, check));
    outcome->loaded = true;
    outcome->type = trial->type;
    trace_set_patience(patience_for(trial));
    outcome->kind = OUTCOME_ABSENT;
    trace_call("starting the back end");
    service->settings.backend_settings.library =
        contender_library(service->options, check->contender);
    trial->algorithm = check->algorithm;
    Error *absence = trial_start(trial, backend);
    if (!trial_is_apt(trial))
        outcome->kind = OUTCOME_INAPT;
    if (absence || outcome->kind == OUTCOME_INAPT)
        return absence;
    describe_machine(service, backend, outcome);
    trace_call("copying the operands");
    Error *error = child_role() == CHILD_TIMINGS ? time_alone(service, &outcome->timing) : NULL;
    if (!error)
        error = service->operation->check(trial, &outcome->verdict);
    service->operation->displace(trial);
    outcome->sizes = trial->sizes;
    if (is_program) {
        outcome->program_status = external_last_run().status;
        verdict_note_duplicates(&outcome->verdict, external_last_run().duplicates,
                                service->request.tolerance);
    }
    if (!error)
        outcome->kind = kind_of_verdict(&outcome->verdict);
    else if (error->advice == ADVICE_OTHER_ALGORITHM)
        outcome->kind = OUTCOME_ABSENT;
    else if (WIFSIGNALED(outcome->program_status))
        outcome->kind = OUTCOME_CRASHED;
    else if (error->kind == ERROR_MACHINE || error->kind == ERROR_DIFFERENCE)
        outcome->kind = OUTCOME_FAILED;
    else
        outcome->kind = OUTCOME_REFUSED;
    return error;
}

Error *worker_serve(const Operation *operation, const Options *options) {
    SCOPED(service_free)
    Service service = {operation, options->settings, options->request, options};
    external_begin(options->program, operation, &options->settings);
    for (Check check; child_receive(&check, sizeof check) == sizeof check;) {
        Outcome outcome = {0};
        Error *error = error_with_advice(attempt(&service, &check, &outcome));
        if (error) {
            outcome.error_kind = error->kind;
            snprintf(outcome.message, sizeof outcome.message, "%s", error->message);
        }
        error_free(error);
        trace_set_patience(0);
        options->settings.observer->phase_ended(tried_backend(check.contender.backend)->name);
        child_send(&outcome, sizeof outcome);
    }
    return NULL;
}
