#include "commands/commands.h"

static Error *run_kronecker(const Options *options) {
    const char *const *files = options->request.files;
    return generate_kronecker(&options->settings, files[ROLE_A], files[ROLE_B], &options->generate);
}

// The kinds that are not families of patterns.
typedef struct {
    const char *name;
    Error *(*generate)(const Settings *settings, const GenerateRequest *request);
    const char *refused[5]; // options, ended by NULL
} Kind;

static const Kind kinds[] = {
    {"identity", generate_identity, {"per-row", "cols", "lower"}},
    {"dense", generate_dense, {"per-row", "lower", "shuffle"}},
    {"awkward", generate_awkward, {"per-row"}},
    {"kron", NULL, {"per-row", "cols"}},
};

// NULL for a family.
static const Kind *kind_of(const Options *options) {
    for (int i = 0; options->word_count > 1 && i < LENGTH(kinds); i++)
        if (strcmp(options->words[1], kinds[i].name) == 0)
            return &kinds[i];
    return NULL;
}

static Error *settle_family(const Options *options) {
    const int family = family_named(options->words[1]);
    if (family < 0)
        return error_new(ERROR_USAGE, "'%s' is no kind of matrix; see spgpu gen --help",
                         options->words[1]);
    if (options_has(options, "per-row") && !family_is_random(family))
        return error_new(ERROR_USAGE, "--per-row is for uniform, band, circuit and rmat");
    if (options_has(options, "cols") && !family_may_be_oblong(family))
        return error_new(ERROR_USAGE, "--cols is for uniform, dense and awkward");
    return NULL;
}

static Error *check_request(const Options *options, const Kind *kind) {
    const GenerateRequest *request = &options->generate;
    const int field = request->field, type = options->settings.type;
    if (field != FIELD_UNCHOSEN && type != TYPE_UNCHOSEN && (Field)field != field_of_type(type))
        return error_new(ERROR_USAGE, "--field %s and --type %s contradict each other",
                         field_name(field), type_letter(type));
    if (kind && kind->generate == generate_dense && field == FIELD_PATTERN)
        return error_new(ERROR_USAGE, "a dense matrix cannot be a pattern");
    return kind ? family_check_size(request->family.rows, request->family.columns) : NULL;
}

static Error *settle(Options *options) {
    TRY(options_settle(options, "gen", FOR_GEN, false));
    options->generate.lower = options->request.selection.lower;
    const Kind *kind = kind_of(options);
    const bool kronecker = kind && !kind->generate;
    const bool picks_size = kind && kind->generate == generate_awkward;
    if (options->word_count != (kronecker ? 4 : 2) ||
        (!picks_size && options_has(options, "rows") == kronecker))
        return command_usage_error(&gen_command);
    if (kronecker) {
        options->request.files[ROLE_A] = options->words[2];
        options->request.files[ROLE_B] = options->words[3];
    } else {
        TRY(check_request(options, kind));
    }
    if (options_has(options, "spread") && (kind || family_named(options->words[1]) < 0 ||
                                           !family_has_spread(family_named(options->words[1]))))
        return error_new(ERROR_USAGE, "--spread is for band");
    return kind ? options_refuse(options, kind->refused, kind->name) : settle_family(options);
}

static Error *run(Options *options) {
    const Kind *kind = kind_of(options);
    if (kind)
        return kind->generate ? kind->generate(&options->settings, &options->generate)
                              : run_kronecker(options);
    return generate_family(&options->settings, family_named(options->words[1]), &options->generate);
}

const Command gen_command = {
    .name = "gen",
    .arguments = "KIND --rows N | kron A B",
    .summary = "make a test matrix",
    .example = "spgpu gen mesh --rows 1.5M -o mesh.mtx",
    .details = "Kinds:\n"
               "  stencil7, stencil27    a 7-point or 27-point stencil on a 3D grid\n"
               "  fem                    the 27-point stencil with 3 unknowns at each node\n"
               "  mesh                   a planar triangulation\n"
               "  uniform                entries at random positions\n"
               "  band                   random entries in --spread columns around the diagonal\n"
               "  circuit                a narrow band, with a dozen long rows and columns\n"
               "  rmat                   a power-law graph\n"
               "  identity               the identity matrix\n"
               "  dense                  a dense array of random values\n"
               "  awkward                a small edge case for kernels, chosen by --seed\n"
               "  kron A B               the Kronecker product of two files\n"
               "With --lower, the matrix is also made diagonally dominant, which suits trsv.\n",
    .scope = FOR_GEN,
    .settle = settle,
    .run = run,
};
