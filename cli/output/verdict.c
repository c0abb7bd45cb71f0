#include "output/verdict.h"

#include <inttypes.h>

ValueText value_text(const Value *value, ValueType type) {
    ValueText spelled;
    char *end = spelled.text;
    const ComplexDouble parts = value_get(value, type, 0);
    end = type == TYPE_INTEGER ? number_print_integer(end, value->integer)
                               : number_print_double(end, parts.re);
    if (parts.im != 0) {
        if (!(parts.im < 0))
            *end++ = '+';
        end = number_print_double(end, parts.im);
        *end++ = 'i';
    }
    *end = '\0';
    return spelled;
}

void print_finding(FILE *stream, const Finding *finding) {
    if (finding->kind == FINDING_RESIDUAL) {
        fprintf(stream, "row %" PRId64, finding->row + 1);
        if (finding->column)
            fprintf(stream, " of column %" PRId64, finding->column + 1);
        fputs(" has a residual of ", stream);
        fputs(value_text(&finding->expected, finding->expected_type).text, stream);
        return;
    }
    fprintf(stream, "(%" PRId64 ", %" PRId64 ") is ", finding->row + 1, finding->column + 1);
    if (finding->kind == FINDING_ORDER || finding->kind == FINDING_DUPLICATE) {
        fputs(finding->kind == FINDING_ORDER ? "out of order or out of range"
                                             : "stored more than once",
              stream);
        return;
    }
    if (finding->kind == FINDING_MISSING)
        fputs("missing", stream);
    else
        fputs(value_text(&finding->got, finding->got_type).text, stream);
    if (finding->kind == FINDING_EXTRA) {
        fputs(", should be absent", stream);
        return;
    }
    if (finding->kind == FINDING_VALUE && finding->share <= 1 &&
        is_same_z(value_get(&finding->got, finding->got_type, 0),
                  value_get(&finding->expected, finding->expected_type, 0))) {
        fputs(", the exact value rounded", stream);
        return;
    }
    fputs(finding->kind == FINDING_OTHER_BITS ? ", but the cpu back end gives " : ", should be ",
          stream);
    fputs(value_text(&finding->expected, finding->expected_type).text, stream);
}

// Rounded up, so that it serves as a tolerance.
static double two_digits_above(double error) {
    const double unit = pow(10, floor(log10(error)) - 1);
    return isfinite(error) && unit > 0 ? (floor(error / unit) + 1) * unit : error;
}

static void print_remarks(FILE *out, const Verdict *verdict) {
    if (verdict->largest_relative > 0)
        fprintf(out, "  largest relative error, rounded up: %.2g\n",
                two_digits_above(verdict->largest_relative));
    if (verdict->largest_absolute > 0)
        fprintf(out, "  largest error where 0 is expected, rounded up: %.2g\n",
                two_digits_above(verdict->largest_absolute));
    if (verdict->passes_in_single)
        fputs("  the answer would pass in single precision, which --type s or c checks\n", out);
    if (verdict->unsorted)
        fprintf(out, "  entries out of order, by row and then column: %" PRId64 "\n",
                verdict->unsorted);
    if (verdict->duplicates)
        fprintf(out, "  unmerged duplicates: %" PRId64 "\n", verdict->duplicates);
    if (verdict->outside)
        fprintf(out, "  stored entries outside the result's pattern: %" PRId64 "\n",
                verdict->outside);
}

void print_verdict(FILE *out, const Verdict *verdict) {
    fprintf(out, "%" PRId64 " %s checked", verdict->checked,
            verdict->checked == 1 ? "entry" : "entries");
    if (verdict->faults)
        fprintf(out, ", %" PRId64 " wrong", verdict->faults);
    if (verdict_is_right(verdict))
        fputs(verdict->worst[0].kind == FINDING_NONE ? ", with no error"
                                                     : ", with every error within its bound",
              out);
    if (verdict->undecided)
        fprintf(out, ", %" PRId64 " undecided", verdict->undecided);
    fputc('\n', out);
    for (int i = 0; i < (verdict->faults ? WORST_KEPT : 1); i++) {
        const Finding *finding = &verdict->worst[i];
        if (finding->kind == FINDING_NONE || (verdict->faults && finding->share <= 1))
            break;
        fputs(verdict->faults ? "  " : "  worst: ", out);
        print_finding(out, finding);
        if (!verdict->exact && isfinite(finding->share))
            fprintf(out, "; the error is %.3g%s of its bound", finding->share,
                    finding->share > 1 ? " times the size" : "");
        fputc('\n', out);
    }
    print_remarks(out, verdict);
}

json_t *verdict_json(const Verdict *verdict) {
    static const char *const kinds[] = {"",      "value", "bits",     "missing",
                                        "extra", "order", "residual", "duplicate"};
    json_t *worst = json_array();
    for (int i = 0; i < WORST_KEPT && verdict->worst[i].kind != FINDING_NONE; i++) {
        const Finding *finding = &verdict->worst[i];
        worst = json_appended(
            worst, json_pack("{ss sI sI ss ss so}", "kind", kinds[finding->kind], "row",
                             (json_int_t)finding->row + 1, "col", (json_int_t)finding->column + 1,
                             "got", value_text(&finding->got, finding->got_type).text, "expected",
                             value_text(&finding->expected, finding->expected_type).text, "share",
                             json_figure(verdict->exact ? NAN : finding->share)));
    }
    return json_pack("{sI sI sI so so so sb sI sI}", "checked", (json_int_t)verdict->checked,
                     "wrong", (json_int_t)verdict->faults, "undecided",
                     (json_int_t)verdict->undecided, "worst", worst, "max_relative_error",
                     json_figure(verdict->largest_relative), "max_error_at_zero",
                     json_figure(verdict->largest_absolute), "passes_in_single",
                     verdict->passes_in_single, "duplicates", (json_int_t)verdict->duplicates,
                     "outside_pattern", (json_int_t)verdict->outside);
}
