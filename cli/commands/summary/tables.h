// The times of one run, as tables.
#pragma once

#include "commands/summary/records.h"
#include "output/table.h"

#include <stdio.h>

// A table for each operation, or one of CSV for all.
Error *print_times(FILE *out, const Records *records);
Error *print_times_csv(FILE *out, const Records *records);

// The parts that a comparison shares.
void add_label(Table *table, const Problem *problem, bool with_options, bool with_type);
void add_time(Table *table, const Measure *measure);
void print_footnotes(FILE *out, const Records *records);
