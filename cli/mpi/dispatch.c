// A rank sends a result, which at first is about no job. The answer is the next job's command line,
// or an empty one when there are no more.
#include "mpi/dispatch.h"

#include "cluster/ranks.h"
#include "commands/batch/batch.h"

typedef struct {
    Batch batch;
    BatchJob *jobs; // for each rank; with no input while it has none
    int working;    // ranks, but for the first
    Error *error;   // after which no job is handed out
} Dispatcher;

static void dispatcher_free(Dispatcher *dispatcher) {
    for (int rank = 0; dispatcher->jobs && rank < ranks().count; rank++)
        job_free(&dispatcher->jobs[rank]);
    free(dispatcher->jobs);
    batch_close(&dispatcher->batch);
}

// Records the rank's result, and returns its next job, or NULL.
static const BatchJob *reassign(Dispatcher *dispatcher, int rank, const JobResult *result) {
    BatchJob *held = &dispatcher->jobs[rank];
    if (held->input)
        dispatcher->error =
            error_first(dispatcher->error, batch_record(&dispatcher->batch, held, result));
    if (!dispatcher->error)
        dispatcher->error = batch_next(&dispatcher->batch, held);
    return held->input && !dispatcher->error ? held : NULL;
}

static void answer_ranks(void *context) {
    Dispatcher *dispatcher = context;
    for (int rank = 0; (rank = ranks_sender()) >= 0;) {
        JobResult result;
        ranks_receive(rank, &result, sizeof result);
        const BatchJob *job = reassign(dispatcher, rank, &result);
        ranks_send(rank, job ? job->line.bytes : "", job ? job->line.length : 0);
        dispatcher->working -= !job;
    }
    batch_show_progress(&dispatcher->batch);
}

static Error *open_dispatcher(const Options *options, Dispatcher *dispatcher) {
    dispatcher->working = ranks().count - 1;
    TRY(ALLOCATE_ZEROED(dispatcher->jobs, ranks().count));
    return batch_open(options, &dispatcher->batch);
}

static Error *lead(const Options *options) {
    SCOPED(dispatcher_free) Dispatcher dispatcher = {0};
    TRY(ranks_agree(open_dispatcher(options, &dispatcher)));
    JobResult result = {0};
    for (const BatchJob *job = NULL; (job = reassign(&dispatcher, 0, &result));)
        runner_run(options, job, (Meanwhile){answer_ranks, &dispatcher}, &result);
    for (; dispatcher.working; ranks_pause())
        answer_ranks(&dispatcher);
    return ranks_agree(dispatcher.error ? dispatcher.error : batch_conclude(&dispatcher.batch));
}

static Error *follow(const Options *options) {
    static char line[MOST_COMMAND_BYTES];
    TRY(ranks_agree(NULL));
    for (JobResult result = {0};;) {
        ranks_send(0, &result, sizeof result);
        const size_t length = ranks_receive(0, line, sizeof line);
        if (!length)
            return ranks_agree(NULL);
        runner_run_line(options, (Span){line, length}, &result);
    }
}

Error *dispatch_batch(const Options *options) {
    TRY(options_refuse(options, (const char *[]){"jobs", NULL},
                       "spgpu-mpi, where each rank runs one job; start more ranks"));
    return ranks().own == 0 ? lead(options) : follow(options);
}
