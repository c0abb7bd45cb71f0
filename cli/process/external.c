#include "process/external.h"

#include "backend/cpu/cpu.h"
#include "base/trace.h"
#include "matrix/convert.h"
#include "process/child.h"
#include "process/guard.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *command_line;
    const Operation *operation;
    Settings settings; // for reading its result
    Guard guard;
    ProgramEnd end;
    Flaw duplicates;
    int64_t unsorted;
    Stages stages;
} program;

void external_begin(const char *command_line, const Operation *operation,
                    const Settings *settings) {
    program.command_line = command_line;
    program.operation = operation;
    program.settings = *settings;
    program.settings.type = TYPE_D;
}

void external_end(void) {
    guard_stop(&program.guard);
}

ExternalRun external_last_run(void) {
    return (ExternalRun){program.end.status, program.duplicates, program.unsorted};
}

// A float's shortest digits would read as another double, and not every reader takes a pattern.
static Error *widen(const void *values, ValueType *type, int64_t count, void **wide) {
    const ValueType from = *type;
    *type = from == TYPE_INTEGER ? from : type_is_complex(from) ? TYPE_Z : TYPE_D;
    TRY(memory_allocate(wide, count, type_size(*type)));
    if (from == *type)
        memory_copy(*wide, values, (size_t)count * type_size(from));
    else
        values_convert(*wide, *type, values, from, count);
    return NULL;
}

static Error *write_entries(int file, Coo entries) {
    SCOPED_MEMORY void *values = NULL;
    trace_call("writing the program's files");
    TRY(widen(entries.values, &entries.type, entries.nnz, &values));
    entries.values = values;
    return test_case_write(&(MatrixFile){.coo = entries}, program.guard.paths[file]);
}

static Error *write_rows(int file, const Csr *matrix) {
    SCOPED_MEMORY int32_t *rows = NULL;
    Coo view;
    TRY(coo_view_of_csr(matrix, &rows, &view));
    return write_entries(file, view);
}

static Error *write_block(int file, Dense block) {
    SCOPED_MEMORY void *values = NULL;
    SCOPED(writer_close) Writer writer = {0};
    TRY(widen(block.values, &block.type, dense_count(&block), &values));
    const MatrixHeader header = header_of_block(block.row_count, block.column_count, block.type);
    TRY(writer_open(program.guard.paths[file], NULL, &writer));
    TRY(writer_write_array(&writer, &header, values, block.type));
    return writer_commit(&writer);
}

static Error *start_failure(int cause) {
    SCOPED(buffer_free) Buffer words = {0};
    TRY(program_split(program.command_line, &words));
    const bool was_searched_for = cause == ENOENT && !strchr(words.bytes, '/');
    return error_new(ERROR_USAGE, "--program: cannot start %s: %s%s", words.bytes, strerror(cause),
                     was_searched_for ? "; a name without a slash is looked for in PATH" : "");
}

static Error *run(void) {
    const ProgramEnd *end = &program.end;
    unlink(program.guard.paths[FILE_OUT]);
    trace_call("the program");
    TRY(guard_run(&program.guard, &program.end));
    if (end->start_error)
        return start_failure(end->start_error);
    const char *before_line = *end->last_line ? "; the last line that it printed was: " : "";
    if (WIFSIGNALED(end->status))
        return error_new(ERROR_DIFFERENCE, "the program died: %s%s%s",
                         strsignal(WTERMSIG(end->status)), before_line, end->last_line);
    if (end->status)
        return error_new(ERROR_DIFFERENCE, "the program exited with status %d%s%s",
                         WEXITSTATUS(end->status), before_line, end->last_line);
    if (access(program.guard.paths[FILE_OUT], F_OK) != 0)
        return error_new(ERROR_DIFFERENCE, "the program wrote nothing to {out}%s%s", before_line,
                         end->last_line);
    return NULL;
}

static Error *read_entries(int64_t rows, int64_t columns, MatrixFile *file) {
    TRY(file_read(&program.settings, program.guard.paths[FILE_OUT], (Dialect){0}, file));
    MatrixHeader *header = &file->header;
    const bool lies_as_a_row = program.operation->operands[1].form == AS_DENSE && columns == 1 &&
                               header->row_count == 1 && header->column_count == rows;
    if (!lies_as_a_row && (header->row_count != rows || header->column_count != columns))
        return error_new(ERROR_INPUT,
                         "the shape is %" PRId64 "x%" PRId64 ", but should be %" PRId64 "x%" PRId64,
                         header->row_count, header->column_count, rows, columns);
    TRY(file_enumerate(file));
    if (program.operation == &spgemm_operation || program.operation == &add_operation)
        program.unsorted = header->is_array ? 0 : coo_count_unsorted(&file->coo);
    TRY(file_fold(&program.settings, file));
    return file_expand(file);
}

// Whatever is wrong with its result is the program's fault.
static Error *blame(Error *error) {
    if (!error || error->kind == ERROR_MACHINE)
        return error;
    const char *path = program.guard.paths[FILE_OUT], *message = error->message;
    const bool names_it = strncmp(message, path, strlen(path)) == 0;
    return error_first(error_new(ERROR_DIFFERENCE, "{out}%s%s", names_it ? "" : ": ",
                                 message + (names_it ? strlen(path) : 0)),
                       error);
}

static Error *run_for_entries(int64_t rows, int64_t columns, MatrixFile *file) {
    TRY(run());
    trace_call("reading the program's result");
    return blame(read_entries(rows, columns, file));
}

// Gives a canonical matrix, with the shape and the type that are set in it.
static Error *run_for_sums(MatrixFile *file, Csr *sums) {
    const Csr wanted = *sums;
    TRY(run_for_entries(wanted.row_count, wanted.column_count, file));
    TRY(blame(file_retype(file, wanted.type)));
    TRY(file_take_sorted(cpu_engine, file, sums));
    program.duplicates = csr_find_duplicates(sums);
    return csr_sum_duplicates(sums);
}

static Error *run_on_pair(const Csr *a, const Csr *b, Csr *result) {
    SCOPED(file_free) MatrixFile file = {0};
    TRY(write_rows(FILE_A, a));
    TRY(write_rows(FILE_B, b));
    *result = (Csr){a->row_count, b->column_count, 0, a->type};
    return run_for_sums(&file, result);
}

static Error *multiply(const Csr *a, const Csr *b, UNUSED SpgemmOptions options, void **plan,
                       int64_t *nnz) {
    TRY(memory_allocate_zeroed(plan, 1, sizeof(Csr)));
    TRY(run_on_pair(a, b, *plan));
    *nnz = ((const Csr *)*plan)->nnz;
    return NULL;
}

static Error *give_offsets(void *plan, int64_t *offsets) {
    const Csr *product = plan;
    offsets_rebase(offsets, product->offsets, product->row_count);
    return NULL;
}

static Error *give_rows(void *plan, RowRange range, Csr *panel) {
    return csr_place_rows(plan, range.first, range.end, &host_space, panel);
}

static void forget_product(void *plan) {
    csr_free(plan);
    free(plan);
}

static Error *add(const Csr *panel, const Csr *addend, const Value *beta, Csr *sum) {
    SCOPED(csr_free) Csr scaled = {0};
    const ComplexDouble factor = value_get(beta, addend->type, 0);
    TRY(csr_copy(addend, &host_space, &scaled));
    if (is_zero_z(factor)) // its values are then not read
        memset(scaled.values, 0, (size_t)scaled.nnz * type_size(scaled.type));
    else if (factor.re != 1 || factor.im != 0)
        TRY(cpu_stages.scale(scaled.values, scaled.type, scaled.nnz, beta));
    return run_on_pair(panel, &scaled, sum);
}

static Error *run_plan(void *plan) {
    const PlanOperands *operands = plan;
    const Dense *out = operands->out;
    SCOPED(file_free) MatrixFile file = {0};
    SCOPED(csr_free) Csr sums = {out->row_count, out->column_count, 0, out->type};
    TRY(write_rows(FILE_A, operands->a));
    TRY(write_block(FILE_B, *operands->in));
    TRY(run_for_sums(&file, &sums));
    memset(out->values, 0, dense_bytes(out));
    csr_scatter(&sums, out->values);
    return NULL;
}

// The result must have every bit, but a float's digits give those only when read as a float.
static Error *run_for_reordering(int64_t rows, int64_t columns, ValueType type, MatrixFile *file) {
    TRY(run_for_entries(rows, columns, file));
    return type_is_single(type) ? blame(file_retype(file, type)) : NULL;
}

static Error *transpose(const Csr *matrix, bool conjugate, Csr *transposed) {
    if (program.operation != &transpose_operation) // then it is an op()
        return cpu_transpose(matrix, conjugate, transposed);
    SCOPED(file_free) MatrixFile file = {0};
    TRY(write_rows(FILE_A, matrix));
    TRY(run_for_reordering(matrix->column_count, matrix->row_count, matrix->type, &file));
    if (conjugate)
        values_conjugate(file.coo.values, file.coo.type, file.coo.nnz);
    return file_take_sorted(cpu_engine, &file, transposed);
}

static Error *sort_entries(const Coo *matrix, Coo *sorted) {
    SCOPED(file_free) MatrixFile file = {0};
    TRY(write_entries(FILE_A, *matrix));
    TRY(run_for_reordering(matrix->row_count, matrix->column_count, matrix->type, &file));
    *sorted = file.coo;
    file.coo = (Coo){0};
    return NULL;
}

static Error *start(UNUSED const BackendSettings *settings, const Space **space) {
    *space = &host_space;
    program.stages = cpu_stages;
    if (program.operation == &add_operation)
        program.stages.add = add;
    program.end = (ProgramEnd){0};
    program.duplicates = (Flaw){0};
    program.unsorted = 0;
    if (program.guard.process)
        return NULL;
    return guard_start(program.command_line, child_socket_to_parent(), &program.guard);
}

static bool last_seconds(double *seconds) {
    const bool was_told = !isnan(program.end.told_ms);
    *seconds = was_told ? 1e-3 * program.end.told_ms : program.end.seconds;
    return was_told;
}

static const SpgemmFunctions products = {NULL, multiply, give_offsets, give_rows, forget_product};
static const PlanFunctions plans = {NULL, cpu_prepare, run_plan, free, takes_any_block};

const Backend external_backend = {
    .name = "program",
    .features = FEATURE_EXTERNAL,
    .start = start,
    .transpose = transpose,
    .sort_entries = sort_entries,
    .spgemm = &products,
    .stages = &program.stages,
    .spmv = &plans,
    .trsv = &plans,
    .last_seconds = last_seconds,
};
