// Two runs side by side.
#pragma once

#include "backend/settings.h"
#include "commands/summary/records.h"

#include <stdio.h>

// Counts the results that have got worse.
Error *print_comparison(FILE *out, const Records *old, const Records *records, bool as_csv,
                        int *worse);

// A job that crashed or timed out leaves no record, and so no row that would show it.
void warn_of_unpaired(const Observer *observer, const Records *old, const Records *records);
