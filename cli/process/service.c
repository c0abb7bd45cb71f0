#include "process/service.h"

#include "base/machine.h"
#include "base/threads.h"
#include "output/advice.h"
#include "output/messages.h"
#include "output/verdict.h"
#include "process/external.h"
#include "process/turns.h"
#include "process/worker.h"

#include <omp.h>
#include <stdio.h>
#include <sys/wait.h>

// A call is hung after a minute, plus many times what its work takes on the slowest back end.
static const double LEAST_PATIENCE = 60, PATIENCE_PER_FLOP = 1e-7, PATIENCE_PER_BYTE = 1e-6;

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

// In a batch of several lanes, the others rest meanwhile, so the timing takes all the cores.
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

// Before each step, it sets the kind of outcome that an error in that step would mean.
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
        outcome->verdict.unsorted = external_last_run().unsorted;
        verdict_judge_order(&outcome->verdict, service->request.tolerance);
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

Error *service_run(const Operation *operation, const Options *options) {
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
