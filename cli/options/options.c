#include "options/options.h"

#include <getopt.h>

enum { FIRST_LONG_CODE = 256 };

static const Options defaults = {
    .settings = {.backend_settings = {.device = ANY_DEVICE, .index_bits = 32},
                 .type = TYPE_UNCHOSEN,
                 .memory = INT64_MAX},
    .request = {.scalars = {.alpha = {1, 0}, .beta = {1, 0}}, .norm = 2, .most_sweeps = 200},
    .generate = {.family = {.seed = 1}, .field = FIELD_UNCHOSEN},
    .bench = {.runs = 9, .warmups = 2, .budget = INFINITY},
    .batch = {.jobs = 1},
    .timeout = INFINITY,
};

static int code_of(const Option *option) {
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - option_table);
}

static Error *refuse(int code, const char *argument) {
    if (code == ':')
        return error_new(ERROR_USAGE, "%s needs a value", argument);
    if (optopt >= FIRST_LONG_CODE || (optopt && strncmp(argument, "--", 2) == 0))
        return error_new(ERROR_USAGE, "%.*s takes no value", (int)strcspn(argument, "="), argument);
    return error_new(ERROR_USAGE, "unknown option '-%c'; see spgpu --help", optopt);
}

Error *options_parse(char **arguments, Options *options) {
    struct option long_options[MOST_OPTIONS] = {{0}};
    // "-" keeps words in place whatever POSIXLY_CORRECT says; ":" tells a missing value apart.
    char letters[2 * MOST_OPTIONS + 3] = "-:", *letter = letters + 2;
    for (const Option *option = option_table; option->name; option++) {
        long_options[option - option_table] =
            (struct option){option->name, option->value != NULL, NULL, code_of(option)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value)
            *letter++ = ':';
    }
    int count = 0;
    while (arguments[count])
        count++;
    *options = defaults;
    options->arguments = arguments;
    TRY(ALLOCATE_ZEROED(options->words, count));
    optind = 0;
    for (int code = 0; (code = getopt_long(count, arguments, letters, long_options, NULL)) != -1;) {
        if (code == 1) {
            options->words[options->word_count++] = optarg;
            continue;
        }
        if (code == '?' && !optopt) { // the command, which says what to suggest, may come later
            options->unknown = options->unknown ? options->unknown : arguments[optind - 1];
            continue;
        }
        const Option *option = option_table;
        while (option->name && code_of(option) != code)
            option++;
        if (!option->name)
            return refuse(code, arguments[optind - 1]);
        options->texts[option - option_table] = option->value ? optarg : "";
        TRY(error_prefix(option->parse(optarg, option->value, (char *)options + option->field),
                         "--%s: ", option->name));
    }
    options->words_before_dashes = options->word_count;
    while (optind < count)
        options->words[options->word_count++] = arguments[optind++];
    return NULL;
}

void options_free(Options *options) {
    free(options->words);
}

static const Option *option_named(const char *name) {
    const Option *option = option_table;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option;
}

int option_role(const Option *option) {
    const size_t role = (option->field - offsetof(Options, request.files)) / sizeof(const char *);
    return role < ROLES ? (int)role : ROLES;
}

const char *options_text(const Options *options, const char *name) {
    return options->texts[option_named(name) - option_table];
}

static Error *check_need(const Options *options, OptionNeed need, bool is_met, const char *what) {
    for (const Option *option = option_table; option->name && !is_met; option++)
        if (option->needs == need && options->texts[option - option_table])
            return error_new(ERROR_USAGE, "--%s needs %s", option->name, what);
    return NULL;
}

Error *options_refuse(const Options *options, const char *const *names, const char *form) {
    for (; *names; names++)
        if (options_has(options, *names))
            return error_new(ERROR_USAGE, "--%s does not go with %s", *names, form);
    return NULL;
}

static Error *check_scalar(const Options *options, const char *name, ComplexDouble scalar) {
    if (options->settings.type < 0) // it is not chosen, or each is tried
        return NULL;
    const ValueType type = options->settings.type;
    if (scalar.im != 0 && !type_is_complex(type))
        return error_new(ERROR_USAGE, "a complex --%s does not fit the real type %s; use c or z",
                         name, type_letter(type));
    if (!type_holds(type, scalar))
        return error_new(ERROR_USAGE, "--%s is too large for type %s", name, type_letter(type));
    return NULL;
}

static Error *settle_solver(Options *options) {
    Request *request = &options->request;
    TRY(check_need(options, NEEDS_JACOBI, request->method == METHOD_JACOBI, "--method jacobi"));
    if (request->selection.lower && request->selection.upper)
        return error_new(ERROR_USAGE, "--lower and --upper exclude each other");
    if (options_has(options, "sweeps") &&
        (options_has(options, "tol") || options_has(options, "max-iter")))
        return error_new(
            ERROR_USAGE,
            "--sweeps fixes the number of sweeps, so it cannot be used with --tol or --max-iter");
    if (options_has(options, "sweeps"))
        request->stopping.test = STOP_NEVER;
    if (options_has(options, "tol"))
        request->stopping.test = STOP_AT_TOLERANCE;
    return NULL;
}

Error *options_settle(Options *options, const char *command, unsigned scopes, bool every_backend) {
    for (const Option *option = option_table; option->name; option++)
        if (options->texts[option - option_table] && !(option->scopes & (scopes | FOR_ALL)))
            return error_new(ERROR_USAGE, "--%s is not an option of %s", option->name, command);
    if (scopes & FOR_BATCH) // the rest are for its jobs to judge
        return NULL;
    TRY(check_need(options, NEEDS_ADDEND, options->request.files[ROLE_ADDEND] || scopes & FOR_ADD,
                   "--add"));
    TRY(check_need(options, NEEDS_TRIPLETS, options->request.dialect.triplets, "--triplets"));
    TRY(check_need(options, NEEDS_NORMALIZING, options->request.normalization, "--normalize"));
    if (options->settings.type == TYPE_EACH && !(scopes & FOR_VERIFY))
        return error_new(ERROR_USAGE, "--type all works only with verify");

    TRY(check_scalar(options, "alpha", options->request.scalars.alpha));
    TRY(check_scalar(options, "beta", options->request.scalars.beta));
    SelectionRules *rules = &options->request.selection;
    rules->has_min = options_has(options, "min");
    TRY(check_need(options, NEEDS_RANKING, rules->has_min || rules->top, "--min or --top"));
    if (scopes & FOR_TRSV)
        TRY(settle_solver(options));

    const Backend **backend = &options->settings.backend;
    const char *preferred = getenv("SPGPU_BACKEND");
    if (preferred && *preferred && !every_backend && !options_has(options, "backend"))
        TRY(error_prefix(parse_backend(preferred, option_named("backend")->value, backend),
                         "SPGPU_BACKEND: "));
    TRY(check_need(options, NEEDS_VENDOR,
                   *backend ? backend_supports(*backend, FEATURE_VENDOR) : every_backend,
                   "--backend cusparse"));
    if (options->libraries.count > 1 && !(scopes & (FOR_VERIFY | FOR_BENCH)))
        return error_new(ERROR_USAGE, "only verify and bench take --cusparse several times");
    options->settings.backend_settings.library = options->libraries.files[0];
    return NULL;
}
