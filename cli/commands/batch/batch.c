#include "commands/batch/batch.h"

#include "base/files.h"
#include "commands/batch/clashes.h"
#include "commands/batch/intent.h"
#include "commands/batch/lanes.h"
#include "commands/commands.h"
#include "output/messages.h"

#include <argz.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool was_emptied(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0 &&
           !(fcntl(descriptor, F_GETFL) & O_APPEND);
}

Error *batch_open(const Options *options, Batch *batch) {
    batch->options = options;
    batch->output_was_emptied = was_emptied(STDOUT_FILENO);
    TRY(inputs_find(options, &batch->inputs));
    TRY(log_read(options->batch.log, &batch->log));
    TRY(history_open(options, &batch->log, &batch->history));
    if (options->batch.resume && batch->log.lines)
        TRY(clashes_drop_earlier_results(&batch->history, &batch->inputs));
    TRY(clashes_refuse(options, &batch->inputs));
    return log_open(options->batch.log, &batch->log);
}

void batch_close(Batch *batch) {
    inputs_free(&batch->inputs);
    history_close(&batch->history);
    log_close(&batch->log);
    buffer_free(&batch->failures);
}

static Error *add_to_log(const Batch *batch, const BatchJob *job, const JobResult *result) {
    TRY(log_add(&batch->log, job, result));
    if (batch->log.output.name)
        intents_remove(job);
    return NULL;
}

// Logs a job in place that replaced its input just before the batch was killed.
static Error *recover(const Batch *batch, const BatchJob *job, bool *done) {
    TRY(intent_was_fulfilled(job, OUTPUT_MAIN, done));
    if (!*done)
        return NULL;
    JobResult result = {0};
    for (int role = 0; role < OUTPUT_ROLES; role++)
        TRY(stamp_take(job->outputs[role], job->outputs[role], NULL, &result.writes[role]));
    TRY(sync_name(job->outputs[OUTPUT_MAIN]));
    return add_to_log(batch, job, &result);
}

static Error *is_done(const Batch *batch, const BatchJob *job, bool *done) {
    *done = false;
    if (!batch->options->batch.resume || !batch->log.lines)
        return NULL;
    TRY(history_shows_done(&batch->history, job, done));
    if (*done)
        intents_remove(job);
    return !*done && job->in_place ? recover(batch, job, done) : NULL;
}

Error *batch_next(Batch *batch, BatchJob *job) {
    for (bool done = true; done; batch->skipped += done) {
        job_free(job);
        if (batch->next == inputs_count(&batch->inputs))
            return NULL;
        TRY(job_make(batch->options, inputs_at(&batch->inputs, batch->next++), job));
        TRY(is_done(batch, job, &done));
        batch->unprinted += done && !job->outputs[OUTPUT_MAIN];
    }
    // Results on the terminal show how far it has come, and a progress line would run into them.
    if (!job->outputs[OUTPUT_MAIN] && isatty(STDOUT_FILENO))
        messages_hide_progress();
    return NULL;
}

Error *batch_record(Batch *batch, const BatchJob *job, const JobResult *result) {
    const CommandEnd *end = &result->end;
    const char *input = job->input;
    TRY(add_to_log(batch, job, result));
    batch->options->settings.observer->note("%s: exit %d after %.3f s", input, end->exit,
                                            result->seconds);
    if (!end->exit) {
        batch->done++;
        return NULL;
    }
    batch->failed++;
    if (strncmp(end->message, input, strlen(input)) == 0)
        message_line("%s", end->message);
    else
        message_line("%s: %s", input, end->message);
    return buffer_print(&batch->failures, "failed with exit %d: %s%c", end->exit, input, '\0');
}

void batch_show_progress(void *context) {
    const Batch *batch = context;
    const int64_t ended = batch->done + batch->skipped + batch->failed;
    char task[96];
    snprintf(task, sizeof task, "%" PRId64 " of %" PRId64 " jobs, %" PRId64 " failed,", ended,
             inputs_count(&batch->inputs), batch->failed);
    batch->options->settings.observer->progress(task, ended, inputs_count(&batch->inputs));
}

Error *batch_conclude(const Batch *batch) {
    SCOPED(buffer_free) Buffer summary = {0};
    TRY(buffer_print(&summary, "%" PRId64 " of %" PRId64 " jobs %s",
                     batch->failed ? batch->failed : batch->done, inputs_count(&batch->inputs),
                     batch->failed ? "failed" : "done"));
    if (batch->skipped)
        TRY(buffer_print(&summary, "; %" PRId64 " skipped, which the log shows as done",
                         batch->skipped));
    if (batch->inputs.companions)
        TRY(buffer_print(&summary, "; SuiteSparse companion files (NAME_*) left out: %" PRId64,
                         batch->inputs.companions));
    if (batch->unprinted && batch->output_was_emptied)
        batch->options->settings.observer->warn(
            "skipped jobs do not print their results again, so the file on standard output lacks "
            "them; resume with >> in place of >, or leave out --resume to run them again");
    const Buffer failures = batch->failures;
    for (const char *line = NULL; (line = argz_next(failures.bytes, failures.length, line));)
        message_line("%s", line);
    if (batch->failed)
        return error_new(ERROR_DIFFERENCE, "%s", summary.bytes);
    if (!batch->options->quiet)
        message_line("%s", summary.bytes);
    return NULL;
}

static Error *run_in_turn(Batch *batch) {
    SCOPED(job_free) BatchJob job = {0};
    for (;;) {
        TRY(batch_next(batch, &job));
        if (!job.input)
            return NULL;
        JobResult result;
        runner_run(batch->options, &job, (Meanwhile){batch_show_progress, batch}, &result);
        TRY(batch_record(batch, &job, &result));
    }
}

static Error *run(Options *options) {
    SCOPED(batch_close) Batch batch = {0};
    TRY(batch_open(options, &batch));
    TRY(options->batch.jobs > 1 ? lanes_run(&batch) : run_in_turn(&batch));
    return batch_conclude(&batch);
}

static Error *settle(Options *options) {
    const int first = options->words_before_dashes;
    if (first == options->word_count || first <= !options->batch.files_from)
        return command_usage_error(&batch_command);
    TRY(options_settle(options, "batch", FOR_BATCH, false));
    TRY(options_refuse(options, (const char *[]){"output", NULL}, "batch; put it after --"));
    if (options->batch.resume && !options->batch.log)
        return error_new(ERROR_USAGE, "--resume needs --log");
    for (int i = first; i < options->word_count; i++)
        if (has_placeholder(options->words[i]))
            return NULL;
    return error_new(ERROR_USAGE, "the command after -- has no {} to stand for the file");
}

const Command batch_command = {
    .name = "batch",
    .arguments = "PATH... -- COMMAND ARGS...",
    .summary = "run a command on each matrix of a collection",
    .example = "spgpu batch collection/ --log log.jsonl -- sort {} -o sorted/{path}.mtx",
    .details = "A PATH is a file, or a folder to search for .mtx, .mm, .npz and .tar files,\n"
               "compressed or not. In ARGS, these stand for each file:\n"
               "  {}                     its path\n"
               "  {name}                 its name, without folders or extensions\n"
               "  {path}                 its path below PATH, without extensions\n",
    .scope = FOR_BATCH,
    .output = WRITES_TEXT,
    .settle = settle,
    .run = run,
};
