#include "commands/operations.h"

#include "commands/commands.h"
#include "options/program_words.h"

static Error *run(Options *options) {
    return operation_run(options->command->operation, &options->settings, &options->request);
}

const Command operation_commands[] = {
    {
        .name = "spgemm",
        .arguments = "A B",
        .summary = "multiply matrices: C = alpha op(A) op(B) + beta D",
        .example = "spgpu spgemm A.mtx B.mtx -o C.mtx",
        .details = "D is the matrix that --add names.\n",
        .scope = FOR_SPGEMM,
        .operation = &spgemm_operation,
        .settle = operation_settle,
        .run = run,
    },
    {
        .name = "spmv",
        .arguments = "A [X]",
        .summary = "multiply by a vector or dense matrix: Y = alpha op(A) X + beta Y0",
        .example = "spgpu spmv A.mtx x.mtx -o y.mtx",
        .details = "X defaults to a vector of ones. Y0 is the matrix that --add names.\n",
        .scope = FOR_SPMV,
        .operation = &spmv_operation,
        .settle = operation_settle,
        .run = run,
    },
    {
        .name = "add",
        .arguments = "A B",
        .summary = "add matrices: C = alpha op(A) + beta op(B)",
        .example = "spgpu add A.mtx A.mtx --op-b t -o symmetric.mtx",
        .scope = FOR_ADD,
        .operation = &add_operation,
        .settle = operation_settle,
        .run = run,
    },
    {
        .name = "sort",
        .arguments = "A",
        .summary = "sort the entries, keeping duplicates, zeros and comments",
        .example = "spgpu sort A.mtx -o sorted.mtx",
        .scope = FOR_SORT,
        .operation = &sort_operation,
        .settle = operation_settle,
        .run = run,
    },
    {
        .name = "transpose",
        .arguments = "A",
        .summary = "transpose a matrix, keeping duplicates, zeros and comments",
        .example = "spgpu transpose A.mtx -o At.mtx",
        .scope = FOR_TRANSPOSE,
        .operation = &transpose_operation,
        .settle = operation_settle,
        .run = run,
    },
    {
        .name = "trsv",
        .arguments = "A [B]",
        .summary = "solve a triangular system: op(A) X = alpha B",
        .example = "spgpu trsv L.mtx b.mtx -o x.mtx",
        .details =
            "B defaults to a vector of ones. If A is not triangular, --lower or --upper must\n"
            "say which triangle to use.\n",
        .scope = FOR_TRSV,
        .operation = &trsv_operation,
        .settle = operation_settle,
        .run = run,
    },
};

// The words after the operation's name are its operands, in the order of its list.
static Error *take_operands(const Command *command, char *const *words, Request *request) {
    for (const OperandSpec *operand = command->operation->operands; operand->given != GIVEN_NEVER;
         operand++) {
        if (operand->given == GIVEN_ALWAYS && !*words)
            return command_usage_error(command);
        if (operand->given != GIVEN_BY_OPTION && *words)
            request->files[operand->role] = *words++;
    }
    return *words ? command_usage_error(command) : NULL;
}

static Error *check_algorithm(const Command *command, const Settings *settings) {
    if (settings->algorithm && !command->operation->algorithms)
        return error_new(ERROR_USAGE, "--alg: cuSPARSE has one algorithm for %s", command->name);
    for (int i = 0; i < BACKEND_COUNT; i++)
        TRY(error_prefix(
            operation_algorithm(command->operation, settings, all_backends[i], &(int){0}),
            "--alg: "));
    return NULL;
}

static Error *check_storage(const Command *command, const Options *options) {
    const bool takes_coo = command->operation->coo_input != COO_NEVER;
    const Storage storage = options->settings.storage;
    if (storage == STORAGE_CSR ||
        (storage == STORAGE_COO ? takes_coo : command->operation->takes_csc))
        return NULL;
    return error_new(ERROR_USAGE, "--format %s: cuSPARSE takes only csr%s for %s",
                     options_text(options, "format"), takes_coo ? " and coo" : "", command->name);
}

static Error *settle_program(const Operation *operation, const Options *options) {
    if (!options->program)
        return options->request.files[ROLE_RESULT]
                   ? NULL
                   : options_refuse(
                         options, (const char *[]){"rtol", "atol", "strict", NULL},
                         "a check of the back ends alone; it needs --result or --program");
    if (options->request.method == METHOD_JACOBI)
        return error_new(ERROR_USAGE, "--program does not go with --method jacobi");
    return error_prefix(program_check(options->program, operation->operands[1].role == ROLE_B),
                        "--program: ");
}

Error *operation_settle(Options *options) {
    const Command *wrapper = options->command->operation ? NULL : options->command;
    if (wrapper && options->word_count > 1)
        TRY(command_find(options->words[1], &options->wrapped));
    const Command *command = wrapper ? options->wrapped : options->command;
    if (!command || !command->operation)
        return command_usage_error(options->command);
    TRY(take_operands(command, options->words + (wrapper ? 2 : 1), &options->request));
    options->request.is_checked = wrapper != NULL;
    TRY(options_settle(options, command->name, command->scope | (wrapper ? wrapper->scope : 0),
                       wrapper != NULL));
    TRY(check_storage(command, options));
    TRY(settle_program(command->operation, options));
    TRY(check_algorithm(command, &options->settings));
    if (options->settings.backend && command->operation->admits)
        return command->operation->admits(options->settings.backend, &options->request);
    return NULL;
}
