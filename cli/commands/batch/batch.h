// A batch's bookkeeping, whether one process runs its jobs or several ranks do.
#pragma once

#include "commands/batch/history.h"

typedef struct {
    const Options *options;
    Inputs inputs;
    Log log;
    History history;
    int64_t next, done, skipped, failed;
    int64_t unprinted;       // skipped jobs whose results go to standard output
    bool output_was_emptied; // standard output is a file that the shell's > has just emptied
    Buffer failures;         // a line for each, ended by NUL
} Batch;

// Finds the files, and refuses what is wrong before any job starts.
Error *batch_open(const Options *options, Batch *batch);
void batch_close(Batch *batch);

// Gives the next job that is not done yet. Its input is NULL if there is none.
Error *batch_next(Batch *batch, BatchJob *job);
Error *batch_record(Batch *batch, const BatchJob *job, const JobResult *result);
void batch_show_progress(void *batch);

// Prints the summary. It is an error if any job failed.
Error *batch_conclude(const Batch *batch);
