#include "ops/operation.h"

const char *const *operation_algorithms(const Operation *operation, const Backend *backend) {
    return backend && operation->algorithms ? operation->algorithms(backend) : NULL;
}

Error *operation_algorithm(const Operation *operation, const Settings *settings,
                           const Backend *backend, int *algorithm) {
    const char *const *names = operation_algorithms(operation, backend);
    *algorithm = ANY_ALGORITHM;
    if (!settings->algorithm || !names)
        return NULL;
    SCOPED(buffer_free) Buffer known = {0};
    for (*algorithm = 0; names[*algorithm]; ++*algorithm) {
        if (strcmp(names[*algorithm], settings->algorithm) == 0)
            return NULL;
        TRY(buffer_print(&known, " %s", names[*algorithm]));
    }
    return error_new(ERROR_USAGE, "the algorithm '%s' is not one of%.*s", settings->algorithm,
                     (int)known.length, known.bytes);
}

static Error *trial_prepare(const Operation *operation, const Settings *settings,
                            const Request *request, Trial *trial) {
    *trial =
        (Trial){operation, settings, request, .engine = cpu_engine, .algorithm = ANY_ALGORITHM};
    return memory_allocate_zeroed(&trial->state, 1, operation->state_size);
}

Error *trial_open(const Operation *operation, const Settings *settings, const Request *request,
                  Trial *trial) {
    TRY(trial_prepare(operation, settings, request, trial));
    return operation->load(trial);
}

Error *trial_start(Trial *trial, const Backend *backend) {
    trial->engine = (Engine){backend};
    if (trial->operation->admits)
        TRY(trial->operation->admits(backend, trial->request));
    return engine_start(trial->settings, backend, &trial->engine);
}

void trial_close(Trial *trial) {
    if (trial->state) {
        trial->operation->displace(trial);
        trial->operation->unload(trial);
    }
    memory_release(&trial->state);
}

Error *operation_run(const Operation *operation, const Settings *settings, const Request *request) {
    const Cost foreseen = operation->foresee ? operation->foresee(request) : (Cost){0};
    SCOPED(warm_up_end) WarmUp warm_up = warm_up_begin(settings, foreseen);
    SCOPED(writer_close) Writer writer = {.to.memory = settings->memory};
    SCOPED(trial_close) Trial trial = {0};
    // The output comes first, so that a bad path fails at once.
    TRY(writer_open(settings->output, settings->format, &writer));
    TRY(trial_open(operation, settings, request, &trial));
    TRY(operation_algorithm(operation, settings, settings->backend, &trial.algorithm));
    warm_up_end(&warm_up);
    TRY(operation->deliver(&trial, &writer));
    TRY(writer_commit(&writer));
    settings->observer->phase_ended("write");
    return NULL;
}

Error *operation_judge(const Operation *operation, const Settings *settings, const Request *request,
                       Verdict *verdict) {
    SCOPED(trial_close) Trial trial = {0};
    TRY(trial_prepare(operation, settings, request, &trial));
    return operation->judge(&trial, verdict);
}
