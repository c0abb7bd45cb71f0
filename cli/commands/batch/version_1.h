// Reads the lines that have no "version". They list no files, and compute their key differently.
#pragma once

#include "commands/batch/job.h"

#include <jansson.h>

Error *version_1_key(const Options *batch, const BatchJob *job, uint64_t *key);

// That key leaves out the batch's --threads, --device and --memory, which the line's command has.
bool version_1_had_same_means(const Options *batch, json_t *line);
