#include "commands/batch/clashes.h"

#include "base/files.h"

#include <sys/stat.h>

enum { THE_LOG = -1, THE_LIST = -2 };

typedef enum { WRITTEN, FOUND_INPUT, OTHER_INPUT } Use;

typedef struct {
    char *place;
    int64_t job; // or THE_LOG or THE_LIST
    Use use;
    int output; // its role, if it is written
} Claim;

static int64_t count_of(const Buffer *claims) {
    return (int64_t)(claims->length / sizeof(Claim));
}

static void claims_free(Buffer *claims) {
    for (int64_t i = 0; i < count_of(claims); i++)
        free(((Claim *)claims->bytes)[i].place);
    buffer_free(claims);
}

// Any number of jobs may write to a device or a pipe.
static Error *claim(Buffer *claims, const char *path, int64_t job, Use use, int output) {
    struct stat status;
    if (!path || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
        return NULL;
    SCOPED(buffer_free) Buffer place = {0};
    TRY(path_resolve(path, &place));
    TRY(buffer_append(claims, &(Claim){place.bytes, job, use, output}, sizeof(Claim)));
    place.bytes = NULL;
    return NULL;
}

// Within a place, those that write come first.
static int by_place(const void *left, const void *right) {
    const Claim *a = left, *b = right;
    const int order = strcmp(a->place, b->place);
    if (order)
        return order;
    return a->use != b->use ? (int)a->use - (int)b->use : (a->job > b->job) - (a->job < b->job);
}

static Error *gather(const Options *options, const Inputs *inputs, Buffer *claims) {
    TRY(claim(claims, options->batch.log, THE_LOG, WRITTEN, 0));
    TRY(claim(claims, options->batch.files_from, THE_LIST, OTHER_INPUT, 0));
    for (int64_t i = 0; i < inputs_count(inputs); i++) {
        SCOPED(job_free) BatchJob job = {0};
        TRY(job_make(options, inputs_at(inputs, i), &job));
        const char *found = inputs_at(inputs, i)->path;
        TRY(claim(claims, found, i, FOUND_INPUT, 0));
        for (int role = 0; role < ROLES; role++) {
            const char *operand = job.options.request.files[role];
            if (operand && !same_file(operand, found))
                TRY(claim(claims, operand, i, OTHER_INPUT, 0));
        }
        for (int output = 0; output < OUTPUT_ROLES; output++)
            TRY(claim(claims, job.outputs[output], i, WRITTEN, output));
    }
    if (claims->length)
        qsort(claims->bytes, (size_t)count_of(claims), sizeof(Claim), by_place);
    return NULL;
}

static Error *refuse(void *context, const Claim *writer, const Claim *other) {
    const Inputs *inputs = context;
    if (other->job == THE_LIST)
        return error_new(ERROR_USAGE, "the batch would write over its list of files, %s",
                         other->place);
    const char *second = inputs_at(inputs, other->job)->path;
    if (writer->job == THE_LOG)
        return error_new(ERROR_USAGE,
                         "the job for %s would read or write the log; give the log another name",
                         second);
    const char *first = inputs_at(inputs, writer->job)->path;
    if (other->use == WRITTEN)
        return error_new(ERROR_USAGE,
                         "the jobs for %s and %s would both write the same output, %s; {path} in "
                         "its name tells them apart",
                         first, second, writer->place);
    return error_new(ERROR_USAGE,
                     "the job for %s would replace the input %s; write to another folder", first,
                     other->use == FOUND_INPUT ? second : other->place);
}

// Calls `visit` for each claim on a place that the log or another job writes.
static Error *each_clash(const Options *options, const Inputs *inputs,
                         Error *(*visit)(void *context, const Claim *writer, const Claim *other),
                         void *context) {
    SCOPED(claims_free) Buffer claims = {0};
    TRY(gather(options, inputs, &claims));
    const Claim *all = (const Claim *)claims.bytes;
    for (int64_t i = 0, first = 0; i < count_of(&claims); i++) {
        if (strcmp(all[i].place, all[first].place) != 0)
            first = i;
        if (all[first].use == WRITTEN && all[i].job != all[first].job)
            TRY(visit(context, &all[first], &all[i]));
    }
    return NULL;
}

Error *clashes_refuse(const Options *options, Inputs *inputs) {
    return each_clash(options, inputs, refuse, inputs);
}

typedef struct {
    const History *history;
    const Inputs *inputs;
    bool *is_result; // for each input
} Search;

static Error *mark_if_result(void *context, const Claim *writer, const Claim *other) {
    const Search *search = context;
    if (other->use != FOUND_INPUT || writer->job == THE_LOG)
        return NULL;
    SCOPED(job_free) BatchJob job = {0};
    TRY(job_make(search->history->batch, inputs_at(search->inputs, writer->job), &job));
    return history_shows_written(search->history, &job, writer->output,
                                 &search->is_result[other->job]);
}

Error *clashes_drop_earlier_results(const History *history, Inputs *inputs) {
    SCOPED_MEMORY bool *is_result = NULL;
    TRY(ALLOCATE_ZEROED(is_result, inputs_count(inputs)));
    TRY(each_clash(history->batch, inputs, mark_if_result, &(Search){history, inputs, is_result}));
    int64_t kept = 0;
    for (int64_t i = 0; i < inputs_count(inputs); i++) {
        if (is_result[i])
            free(inputs_at(inputs, i)->path);
        else
            *inputs_at(inputs, kept++) = *inputs_at(inputs, i);
    }
    inputs->list.length = (size_t)kept * sizeof(Input);
    return NULL;
}
