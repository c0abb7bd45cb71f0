#include "options/values.h"

#include "backend/engine.h"
#include "base/memory.h"
#include "base/threads.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

static Error *expected(const char *text, const char *what) {
    return error_new(ERROR_USAGE, "'%s' is not %s", text, what);
}

Error *parse_flag(UNUSED const char *text, UNUSED const char *choices, void *field) {
    *(bool *)field = true;
    return NULL;
}

Error *parse_text(const char *text, UNUSED const char *choices, void *field) {
    *(const char **)field = text;
    return *text ? NULL : error_new(ERROR_USAGE, "the value is empty");
}

Error *parse_library(const char *text, const char *choices, void *field) {
    Libraries *libraries = field;
    if (libraries->count == MOST_LIBRARIES)
        return error_new(ERROR_USAGE, "it can be given at most %d times", MOST_LIBRARIES);
    return parse_text(text, choices, &libraries->files[libraries->count++]);
}

static Error *parse_int(const char *text, int least, int most, int *field) {
    char *end = NULL;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return error_new(ERROR_USAGE, "'%s' is not a whole number from %d to %d", text, least,
                         most);
    *field = (int)value;
    return NULL;
}

Error *parse_count(const char *text, UNUSED const char *choices, void *field) {
    return parse_int(text, 1, INT_MAX, field);
}

Error *parse_natural(const char *text, UNUSED const char *choices, void *field) {
    return parse_int(text, 0, INT_MAX, field);
}

Error *parse_threads(const char *text, UNUSED const char *choices, void *field) {
    return parse_int(text, 1, MAX_THREADS, field);
}

Error *parse_width(const char *text, UNUSED const char *choices, void *field) {
    return parse_int(text, NARROWEST, WIDEST, field);
}

Error *parse_seed(const char *text, UNUSED const char *choices, void *field) {
    char *end = NULL;
    errno = 0;
    *(uint64_t *)field = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno
               ? NULL
               : expected(text, "a whole number below 2^64");
}

// A number and perhaps K, M, G or T. Returns what follows, or NULL if the number is no use.
static const char *scan_scaled(const char *text, double step, int64_t *field) {
    static const char prefixes[] = "KMGT";
    char *end = NULL;
    double value = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (prefix)
        value *= pow(step, (double)(prefix - prefixes + 1));
    if (!(value >= 1 && value < 0x1p62))
        return NULL;
    *field = llround(value);
    return end + (prefix != NULL);
}

Error *parse_quantity(const char *text, UNUSED const char *choices, void *field) {
    const char *rest = scan_scaled(text, 1000, field);
    return rest && !*rest ? NULL : expected(text, "a number such as 1000 or 1.5M");
}

Error *parse_size(const char *text, UNUSED const char *choices, void *field) {
    const char *rest = scan_scaled(text, 1024, field);
    return rest && (!*rest || !strcasecmp(rest, "B") || !strcasecmp(rest, "iB"))
               ? NULL
               : expected(text, "a size such as 512M or 8G");
}

Error *parse_positive(const char *text, UNUSED const char *choices, void *field) {
    char *end = NULL;
    const double value = *(double *)field = strtod(text, &end);
    return !*end && value > 0 && value <= INT32_MAX ? NULL : expected(text, "a positive number");
}

Error *parse_real(const char *text, UNUSED const char *choices, void *field) {
    char *end = NULL;
    const double value = *(double *)field = strtod(text, &end);
    return *text && !*end && !isnan(value) ? NULL : expected(text, "a real number");
}

Error *parse_tolerance(const char *text, UNUSED const char *choices, void *field) {
    char *end = NULL;
    const double value = *(double *)field = strtod(text, &end);
    return *text && !*end && value >= 0 && isfinite(value)
               ? NULL
               : expected(text, "a finite number of 0 or more");
}

static bool is_imaginary_unit(char c) {
    return c == 'i' || c == 'j';
}

// A signed number, or the sign before a bare i. Returns its end, or NULL.
static const char *scan_term(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text)
        return isfinite(*value) ? end : NULL;
    *value = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    return is_imaginary_unit(*text) ? text : NULL;
}

Error *parse_scalar(const char *text, UNUSED const char *choices, void *field) {
    ComplexDouble *scalar = field;
    *scalar = (ComplexDouble){0, 0};
    const char *rest = scan_term(text, &scalar->re);
    if (rest && !*rest)
        return NULL;
    if (rest && is_imaginary_unit(*rest))
        *scalar = (ComplexDouble){0, scalar->re};
    else if (rest && (*rest == '+' || *rest == '-'))
        rest = scan_term(rest, &scalar->im);
    return rest && is_imaginary_unit(*rest) && !rest[1]
               ? NULL
               : expected(text, "a finite number such as 2 or 1-0.5i");
}

Error *parse_choice(const char *text, const char *choices, void *field) {
    const char *choice = choices;
    int *place = field;
    for (*place = 0; *choice; ++*place) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(text, choice, length) == 0)
            return NULL;
        choice += length + (choice[length] == '|');
    }
    return error_new(ERROR_USAGE, "'%s' is not one of %s", text, choices);
}

// For choices that have further spellings, which the help leaves out.
static Error *parse_among_both(const char *text, const char *first, const char *second,
                               int *place) {
    SCOPED(buffer_free) Buffer both = {0};
    TRY(buffer_print(&both, "%s|%s", first, second));
    return parse_choice(text, both.bytes, place);
}

Error *parse_backend(const char *text, const char *choices, void *field) {
    TRY(parse_choice(text, choices, &(int){0}));
    const Backend **backend = field;
    *backend = NULL;
    for (int i = 0; i < BACKEND_COUNT; i++)
        if (strcasecmp(text, all_backends[i]->name) == 0)
            *backend = all_backends[i];
    return NULL;
}

Error *parse_type(const char *text, const char *choices, void *field) {
    if (strncasecmp(text, "CUDA_", strlen("CUDA_")) == 0)
        text += strlen("CUDA_");
    int *type = field;
    TRY(parse_among_both(text, choices, "R_32F|R_64F|C_32F|C_64F|all", type));
    *type = *type < 2 * WORKING_TYPES ? *type % WORKING_TYPES : TYPE_EACH;
    return NULL;
}

Error *parse_order(const char *text, const char *choices, void *field) {
    int place = 0;
    TRY(parse_among_both(text, choices, "column", &place));
    *(bool *)field = place > 0;
    return NULL;
}

Error *parse_listed_number(const char *text, const char *choices, void *field) {
    TRY(parse_choice(text, choices, field));
    return parse_int(text, 0, INT_MAX, field);
}

Error *parse_optional_choice(const char *text, const char *choices, void *field) {
    return parse_among_both(text, "none", choices, field);
}

Error *parse_format(const char *text, const char *choices, void *field) {
    char name[16];
    TRY(parse_choice(text, choices, &(int){0}));
    snprintf(name, sizeof name, "name.%s", text);
    *(const Format **)field = format_of_output(NULL, name);
    return NULL;
}

// Returns the end of a dimension, or NULL. The largest of all stands for one that is not known.
static const char *scan_extent(const char *text, int64_t *extent) {
    char *end = NULL;
    *extent = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && *extent < INT64_MAX ? end : NULL;
}

Error *parse_shape(const char *text, UNUSED const char *choices, void *field) {
    Dialect *dialect = field;
    dialect->shape = strcasecmp(text, "square") == 0 ? SHAPE_SQUARE : SHAPE_GIVEN;
    if (dialect->shape == SHAPE_SQUARE)
        return NULL;
    const char *rest = scan_extent(text, &dialect->extents[0]);
    rest = rest && tolower((unsigned char)*rest) == 'x'
               ? scan_extent(rest + 1, &dialect->extents[1])
               : NULL;
    return rest && !*rest ? NULL : expected(text, "a shape such as 1000x50, or square");
}
