#include "ops/convert/convert.h"

#include "formats/writer.h"
#include "matrix/convert.h"
#include "ops/convert/normalize.h"
#include "ops/epilogue.h"

static Error *retype(Csr *matrix, ValueType type) {
    return values_retype(&matrix->values, &matrix->type, matrix->nnz, type);
}

static Error *change_values(const Settings *settings, const Request *request, Csr *matrix) {
    const ValueType of_ones = settings->type == TYPE_UNCHOSEN ? TYPE_INTEGER : matrix->type;
    if (request->ones) {
        TRY(retype(matrix, TYPE_PATTERN));
        TRY(retype(matrix, of_ones));
    }
    if (request->normalization == NORMALIZE_NOTHING)
        return NULL;
    if (matrix->type == TYPE_INTEGER)
        TRY(retype(matrix, TYPE_D));
    if (request->normalization == NORMALIZE_COLUMNS)
        TRY(engine_transpose(cpu_engine, matrix));
    normalize_rows(matrix, request->norm);
    return request->normalization == NORMALIZE_COLUMNS ? engine_transpose(cpu_engine, matrix)
                                                       : NULL;
}

static void find_range(const Csr *integers, int64_t *least, int64_t *most) {
    const int64_t *values = integers->values;
    int64_t low = INT64_MAX, high = INT64_MIN;
#pragma omp parallel for reduction(min                                                             \
                                   : low) reduction(max                                            \
                                                    : high) if (integers->nnz > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < integers->nnz; i++) {
        low = smaller(low, values[i]);
        high = larger(high, values[i]);
    }
    *least = low;
    *most = high;
}

// The stages choose by doubles, and the entries that they keep then get their integers back.
static Error *select_integers(const Epilogue *epilogue, const Csr *matrix, Csr *kept) {
    int64_t least = 0, most = 0;
    find_range(matrix, &least, &most);
    if ((epilogue->rules.has_min || epilogue->rules.top) &&
        fmax(-(double)least, (double)most) >= EXACT_BELOW)
        return error_advise(
            ADVICE_ROUNDED_RESULT,
            error_new(ERROR_NO_ANSWER, "integers of 2^53 or more cannot be compared exactly"));
    SCOPED_MEMORY double *reals = NULL;
    TRY(ALLOCATE(reals, matrix->nnz));
    values_convert(reals, TYPE_D, matrix->values, TYPE_INTEGER, matrix->nnz);
    kept->values = reals;
    kept->type = TYPE_D;
    TRY(epilogue_apply(epilogue, cpu_backend.stages, 0, kept));
    kept->type = TYPE_INTEGER;
#pragma omp parallel for schedule(guided) if (matrix->nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < kept->row_count; row++) {
        for (int64_t i = kept->offsets[row], at = matrix->offsets[row]; i < kept->offsets[row + 1];
             i++) {
            while (matrix->columns[at] != kept->columns[i])
                at++;
            value_copy(kept->values, i, matrix->values, at, sizeof(int64_t));
        }
    }
    return NULL;
}

static Error *select_entries(const Request *request, const Operands *operands, Csr *kept) {
    const Operand a = operands->by_role[ROLE_A];
    const Outline outline = {
        "a matrix",          operand_rows(a, OP_NONE), operand_columns(a, OP_NONE),
        a.matrix->row_count, a.matrix->column_count,   a.matrix->type};
    SCOPED(dense_free) Dense diagonals = {0};
    Epilogue epilogue;
    TRY(epilogue_make(request, operands, outline, &diagonals, &epilogue));
    TRY(csr_place(a.matrix, &host_space, kept));
    if (kept->type == TYPE_INTEGER && epilogue_selects(&epilogue))
        return select_integers(&epilogue, a.matrix, kept);
    return epilogue_apply(&epilogue, cpu_backend.stages, 0, kept);
}

// A pattern stays one, unless its duplicates have left sums.
static Field field_of_result(const Request *request, const MatrixFile *file, const Csr *matrix) {
    int64_t least = 0, most = 0;
    if (matrix->type != TYPE_INTEGER || (file->header.field != FIELD_PATTERN && !request->ones))
        return field_of_type(matrix->type);
    find_range(matrix, &least, &most);
    return most <= 1 ? FIELD_PATTERN : FIELD_INTEGER;
}

static bool selects(const Request *request) {
    const SelectionRules *rules = &request->selection;
    return request->files[ROLE_MASK] || request->files[ROLE_EXCLUDE] ||
           rules_need_diagonals(rules) || rules->drop_zeros || rules->has_min || rules->top;
}

static Error *write_result(const Request *request, const MatrixFile *file, const Csr *matrix,
                           Writer *writer) {
    MatrixHeader header = file->header;
    header.is_array = request->layout == LAYOUT_UNCHOSEN ? header.is_array && !selects(request)
                                                         : request->layout == LAYOUT_ARRAY;
    header.is_single = type_is_single(matrix->type);
    header.field = field_of_result(request, file, matrix);
    header.symmetry = GENERAL;
    header.stored = matrix->nnz;
    const bool by_column = header.is_array && writer->format->is_text;
    SCOPED(csr_free) Csr oriented = {0};
    TRY(engine_apply_op(cpu_engine, matrix, by_column ? OP_TRANSPOSE : OP_NONE, &oriented));
    TRY(writer_begin(writer, &header,
                     (Numbering){file->labels[by_column], file->labels[!by_column], by_column}));
    return writer_add_rows(writer, &oriented, 0);
}

static Error *convert_operands(const Settings *settings, const Request *request, Operands *operands,
                               Writer *writer) {
    const Operand a = operands->by_role[ROLE_A];
    if (a.dense) {
        MatrixHeader header = a.file->header;
        header.field = field_of_type(a.dense->type);
        return writer_write_array(writer, &header, a.dense->values, a.dense->type);
    }
    SCOPED(csr_free) Csr kept = {0};
    TRY(change_values(settings, request, &operands->loaded[0].matrix));
    TRY(select_entries(request, operands, &kept));
    settings->observer->phase_ended("convert");
    return write_result(request, a.file, &kept, writer);
}

Error *convert_run(const Settings *settings, const Request *request) {
    const bool changes = request->ones || request->normalization || selects(request) ||
                         request->layout == LAYOUT_COORDINATE;
    const OperandSpec specs[] = {{ROLE_A, changes ? AS_SPARSE : AS_STORED, GIVEN_ALWAYS},
                                 {ROLE_MASK, AS_PATTERN, GIVEN_BY_OPTION},
                                 {ROLE_EXCLUDE, AS_PATTERN, GIVEN_BY_OPTION},
                                 {0}};
    SCOPED(writer_close)
    Writer writer = {.to = {.progress = settings->observer->progress, .memory = settings->memory}};
    SCOPED(operands_free) Operands operands = {0};
    TRY(writer_open(settings->output, settings->format, &writer));
    TRY(request_load(settings, request, specs, WHOLE_UNCONVERTED, &operands));
    TRY(convert_operands(settings, request, &operands, &writer));
    TRY(writer_commit(&writer));
    settings->observer->phase_ended("write");
    return NULL;
}
