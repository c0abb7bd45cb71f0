#include "commands/batch/job.h"

#include "base/checksum.h"
#include "commands/batch/stamp.h"
#include "commands/commands.h"
#include "io/names.h"
#include "process/child.h"

#include <endian.h>

typedef enum { WHOLE_PATH, NAME, PATH_BELOW, PLACEHOLDERS } Placeholder;

static const char *const placeholders[PLACEHOLDERS] = {"{}", "{name}", "{path}"};

bool has_placeholder(const char *word) {
    for (int i = 0; i < PLACEHOLDERS; i++)
        if (strstr(word, placeholders[i]))
            return true;
    return false;
}

static Placeholder placeholder_at(const char *text) {
    Placeholder found = 0;
    while (found < PLACEHOLDERS &&
           strncmp(text, placeholders[found], strlen(placeholders[found])) != 0)
        found++;
    return found;
}

static Error *append_value(Buffer *word, Placeholder placeholder, const Input *input) {
    if (placeholder == WHOLE_PATH)
        return buffer_print(word, "%s", input->path);
    const FileName parsed = file_name_parse(input->path);
    const char *name = basename(input->path), *end = input->path + parsed.stem_length;
    const char *dot = end > name ? memrchr(name, '.', (size_t)(end - name)) : NULL;
    if (parsed.kind == NAMED_OTHER && dot && dot != name)
        end = dot;
    // The folders never lead up or to the root, so an output stays below the one that was named.
    for (const char *folder = input->path + input->below;
         placeholder == PATH_BELOW && folder < name;) {
        const size_t length = strcspn(folder, "/");
        if (length > 2 || strspn(folder, ".") < length)
            TRY(buffer_append(word, folder, length + 1));
        folder += length + 1;
    }
    return buffer_print(word, "%.*s", (int)larger(end - name, 0), name);
}

static Error *append_word(Buffer *line, const char *pattern, const Input *input) {
    SCOPED(buffer_free) Buffer word = {0};
    for (const char *next = pattern; *next;) {
        const Placeholder found = placeholder_at(next);
        TRY(found == PLACEHOLDERS ? buffer_append(&word, next, 1)
                                  : append_value(&word, found, input));
        next += found == PLACEHOLDERS ? 1 : strlen(placeholders[found]);
    }
    TRY(buffer_append(&word, "", 1));
    // A name must not be taken for an option or a command.
    if (placeholder_at(pattern) != PLACEHOLDERS &&
        (*word.bytes == '-' || command_named(word.bytes)))
        TRY(buffer_append(line, "./", 2));
    return buffer_append(line, word.bytes, word.length);
}

Error *job_make(const Options *batch, const Input *input, BatchJob *job) {
    Buffer *line = &job->line;
    TRY(buffer_print(line, "%s%cspgpu%c", input->path, '\0', '\0'));
    for (const Option *option = option_table; option->name; option++) {
        const char *text = batch->texts[option - option_table];
        if (text && option->scopes & FOR_ALL)
            TRY(buffer_print(line, "--%s%s%s%c", option->name, *text ? "=" : "", text, '\0'));
    }
    for (char **word = batch->words + batch->words_before_dashes; *word; word++)
        TRY(append_word(line, *word, input));
    TRY(job_read(job));
    // --program is split into words later, which would break up a name with blanks or quotes.
    bool is_as_typed = !job->options.program;
    for (char **word = batch->words + batch->words_before_dashes; *word && !is_as_typed; word++)
        is_as_typed = strstr(*word, job->options.program);
    return is_as_typed ? NULL
                       : error_new(ERROR_USAGE, "--program cannot take {}, {name} or {path}; it "
                                                "gets the operands as {A} and {B}");
}

static Error *hash_place(uint64_t *hash, const char *path) {
    uint64_t place = 0;
    if (path)
        TRY(stamp_place(path, &place));
    place = htole64(place);
    *hash = checksum_add(*hash, &place, sizeof place);
    return NULL;
}

static bool names_a_file(const BatchJob *job, const char *text) {
    bool found = false;
    for (int role = 0; role < ROLES; role++)
        found |= text == job->options.request.files[role];
    for (int role = 0; role < OUTPUT_ROLES; role++)
        found |= text == job->outputs[role];
    return found;
}

// The options' hashes are added up, so that the key does not depend on the order of their table.
static Error *find_key(BatchJob *job) {
    const Options *options = &job->options;
    const OptionEffect last_counted = job->in_place ? CHANGES_TASK : CHANGES_MEANS;
    for (const Option *option = option_table; option->name; option++) {
        const char *text = options->texts[option - option_table];
        if (text && option->effect <= last_counted)
            job->key +=
                checksum_text(checksum_text(0, option->name), names_a_file(job, text) ? "" : text);
    }
    if (options->settings.backend && !job->in_place) // SPGPU_BACKEND may have chosen it
        job->key = checksum_text(job->key, options->settings.backend->name);
    for (char **word = options->words; *word; word++)
        job->key = checksum_text(job->key, names_a_file(job, *word) ? "" : *word);
    for (int role = 0; role < ROLES; role++)
        if (options->request.files[role])
            TRY(hash_place(&job->key, options->request.files[role]));
    for (int role = 0; role < OUTPUT_ROLES; role++)
        if (job->outputs[role])
            TRY(hash_place(&job->key, job->outputs[role]));
    return hash_place(&job->key, job->input);
}

Error *job_read(BatchJob *job) {
    const Options *options = &job->options;
    if (job->line.length > MOST_COMMAND_BYTES)
        return error_new(ERROR_USAGE, "a job's command line is over %d bytes", MOST_COMMAND_BYTES);
    TRY(buffer_split(&job->line, &job->strings));
    job->input = job->strings[0];
    job->arguments = job->strings + 1;
    TRY(command_read(job->arguments, &job->options));
    for (int role = 0; role < OUTPUT_ROLES; role++)
        job->outputs[role] = output_path(options, role);
    uint64_t result = 0;
    TRY(hash_place(&result, job->outputs[OUTPUT_MAIN]));
    for (int role = 0; job->outputs[OUTPUT_MAIN] && role < ROLES; role++) {
        uint64_t operand = 0;
        TRY(hash_place(&operand, options->request.files[role]));
        job->in_place |= operand == result;
    }
    job->origin = checksum_text(0, options->command ? options->command->name : "");
    TRY(hash_place(&job->origin, job->input));
    return find_key(job);
}

void job_free(BatchJob *job) {
    options_free(&job->options);
    free(job->strings);
    buffer_free(&job->line);
    *job = (BatchJob){0};
}
