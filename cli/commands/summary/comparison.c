#include "commands/summary/comparison.h"

#include "commands/summary/tables.h"
#include "output/text.h"

#include <math.h>

// The part of its time that stands in for a record's spread, where it has none.
static const double ASSUMED_SPREAD = 0.1;

static double spread_of(const Measure *measure) {
    return isnan(measure->spread_ms) ? ASSUMED_SPREAD * measure->time_ms : measure->spread_ms;
}

static const char *change_of(const Measure *old, const Measure *now, int *worse) {
    if (old->is_right != now->is_right) {
        *worse += old->is_right;
        return old->is_right ? "BROKEN" : "fixed";
    }
    const double slower_by = now->time_ms - old->time_ms;
    if (isnan(measure_ratio(old, now, false)) ||
        fabs(slower_by) <= fmax(spread_of(old), spread_of(now)))
        return "";
    *worse += slower_by > 0;
    return slower_by > 0 ? "SLOWER" : "faster";
}

static void print_means(FILE *out, const Records *records, const GeometricMean *means) {
    for (int i = 0; i < records->backend_count; i++) {
        if (means[i].count) {
            fputs("geometric mean for ", out);
            print_plain(out, records->backends[i]);
            fprintf(out, ": %.3gx\n", mean_value(means[i]));
        }
    }
}

Error *print_comparison(FILE *out, const Records *old, const Records *records, bool as_csv,
                        int *worse) {
    static const char *const headings[] = {"input",  "op",    "back end", "old ms",
                                           "new ms", "speed", "change"};
    SCOPED(table_free) Table table = {0};
    for (int i = 0; i < LENGTH(headings); i++)
        table_text(&table, "%s", headings[i]);
    table_end_headings(&table);
    GeometricMean means[MOST_BACKENDS] = {0};
    bool any_pair = false;
    for (const Problem *problem = records_begin(records); problem < records_end(records);
         problem++) {
        for (int i = 0; i < records->backend_count; i++) {
            const Measure *now = &problem->by_backend[i];
            const Measure *then = records_counterpart(records, problem, i, old);
            if (!now->exists || !then)
                continue;
            const double ratio = measure_ratio(then, now, false);
            add_label(&table, problem, true, true);
            table_text(&table, "%s", problem->op);
            table_text(&table, "%s", records->backends[i]);
            add_time(&table, then);
            add_time(&table, now);
            table_number(&table, as_csv ? "%.6g" : "%.3gx", ratio);
            table_text(&table, "%s", change_of(then, now, worse));
            mean_add(&means[i], ratio);
            any_pair = true;
        }
    }
    if (!any_pair)
        return error_new(ERROR_INPUT, "the two runs have no input, options and back end in common");
    if (as_csv)
        return table_print_csv(out, &table);
    TRY(table_print_aligned(out, &table));
    print_means(out, records, means);
    print_footnotes(out, records);
    return NULL;
}

static void warn_of_lack(const Observer *observer, const Records *records, const Records *other,
                         const char *lack) {
    const Problem *first = NULL;
    const char *backend = NULL;
    int count = 0;
    for (const Problem *problem = records_begin(records); problem < records_end(records);
         problem++) {
        for (int i = 0; i < records->backend_count; i++) {
            if (problem->by_backend[i].exists && !records_counterpart(records, problem, i, other) &&
                !count++) {
                first = problem;
                backend = records->backends[i];
            }
        }
    }
    if (first)
        observer->warn("%s: %d, the first for %s of %s on %s", lack, count, first->op, first->input,
                       backend);
}

void warn_of_unpaired(const Observer *observer, const Records *old, const Records *records) {
    warn_of_lack(observer, old, records, "old records that the new run lacks");
    warn_of_lack(observer, records, old, "new records that the old run lacks");
}
