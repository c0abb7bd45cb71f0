#include "ops/trsv/system.h"

#include "backend/engine.h"
#include "load/block.h"
#include "matrix/triangle.h"
#include "ops/epilogue.h"
#include "ops/operation.h"
#include "verify/residual.h"

#include <inttypes.h>

const OperandSpec system_operands[] = {{ROLE_A, AS_SPARSE, GIVEN_ALWAYS},
                                       {ROLE_B, AS_DENSE, GIVEN_OPTIONALLY},
                                       {ROLE_GUESS, AS_DENSE, GIVEN_BY_OPTION},
                                       {ROLE_RESULT, AS_DENSE, GIVEN_BY_OPTION},
                                       {0}};

static int64_t file_row(const TriangularSystem *system, int64_t row) {
    return 1 + label_of(system->size.labels, row);
}

static bool stored_upper(const TriangularSystem *system) {
    return system->upper == (system->request->op_a == OP_NONE);
}

static ComplexDouble pivot_of(const TriangularSystem *system, int32_t row) {
    const Csr *triangle = &system->triangle;
    return value_get(triangle->values, triangle->type,
                     triangle_diagonal(triangle, stored_upper(system), row));
}

// A row that renumbering left out has no entries, and so no pivot.
static Error *check_pivots(const TriangularSystem *system, const char *name) {
    int32_t row = 0;
    while (row < system->triangle.row_count && file_row(system, row) == row + 1LL &&
           !is_zero_z(pivot_of(system, row)))
        row++;
    if (row == system->size.extent)
        return NULL;
    return error_advise(ADVICE_UNIT_DIAGONAL,
                        error_new(ERROR_NO_ANSWER,
                                  "%s: the diagonal entry of row %" PRId64 " is zero or missing",
                                  name, row + (int64_t)1));
}

static Error *take_triangle(TriangularSystem *system, Operand a) {
    const Request *request = system->request;
    if (!operand_has_shape(a, system->size, system->size))
        return error_new(ERROR_INPUT, "%s is not square", operand_describe(a, OP_NONE).text);
    bool upper = request->selection.upper;
    if (!request->selection.lower && !request->selection.upper) {
        const Sides sides = csr_sides(a.matrix);
        if (sides.below && sides.above)
            return error_advise(ADVICE_CHOOSE_TRIANGLE,
                                error_new(ERROR_INPUT, "%s is not triangular", a.file->name));
        upper = sides.above;
    }
    system->upper = upper == (request->op_a == OP_NONE);
    return csr_triangle(a.matrix, upper, request->unit_diagonal, &system->triangle);
}

static bool all_finite(const void *values, ValueType type, int64_t count) {
    return values_first_not_finite(values, type, count) == count;
}

static Error *load_b(const TriangularSystem *system, Dense *vector) {
    const Operand a = system->operands.by_role[ROLE_A], b = system->operands.by_role[ROLE_B];
    if (b.file)
        return block_of_operand(b, a, OP_NONE, system->size, "row", vector);
    TRY(vector_filled(a.matrix->row_count, system->operands.type, 1, vector));
    if (request_varies_vector(system->request))
        vector_vary(vector, 0);
    return NULL;
}

Error *system_load(const Settings *settings, const Request *request, TriangularSystem *system) {
    system->request = request;
    TRY(request_load(settings, request, system_operands, WHOLE_AS_REAL, &system->operands));
    const Operand a = system->operands.by_role[ROLE_A],
                  guess = system->operands.by_role[ROLE_GUESS];
    system->size = operand_rows(a, OP_NONE);
    TRY(take_triangle(system, a));
    TRY(load_b(system, &system->b));
    system->columns = block_columns(system->operands.by_role[ROLE_B], system->size);
    TRY((epilogue_scales(request->scalars) ? dense_copy : dense_place)(&system->b, &host_space,
                                                                       &system->scaled_b));
    TRY(epilogue_apply_dense(request->scalars, cpu_backend.stages, NULL, &system->scaled_b));
    if (guess.file)
        TRY(block_of_width(guess, a, OP_NONE, system->size, system->columns, &system->guess));
    system->finite = all_finite(system->triangle.values, system->b.type, system->triangle.nnz) &&
                     all_finite(system->b.values, system->b.type, dense_count(&system->b));
    return request->unit_diagonal ? NULL : check_pivots(system, a.file->name);
}

void system_free(TriangularSystem *system) {
    operands_free(&system->operands);
    csr_free(&system->triangle);
    dense_free(&system->b);
    dense_free(&system->scaled_b);
    dense_free(&system->guess);
}

Error *system_check_finite(const TriangularSystem *system, const Dense *x) {
    const int64_t at = values_first_not_finite(x->values, x->type, dense_count(x));
    if (!system->finite || at == dense_count(x))
        return NULL;
    return error_new(ERROR_NO_ANSWER,
                     "the solution overflows type %s: row %" PRId64 " of x is not finite",
                     type_letter(x->type), file_row(system, at / x->column_count));
}

Error *system_check_residual(const TriangularSystem *system, const Dense *x, Tolerance tolerance,
                             Verdict *verdict) {
    const Request *request = system->request;
    SCOPED(csr_free) Csr matrix = {0};
    SCOPED(csr_free) Csr b = {0};
    TRY(engine_apply_op(cpu_engine, system->operands.by_role[ROLE_A].terms, request->op_a,
                        &matrix));
    TRY(block_terms(&system->b, system->operands.by_role[ROLE_B], &b));
    check_solution(&(SolveClaim){&matrix, &b, system->upper, request->unit_diagonal,
                                 request->scalars.alpha, tolerance},
                   x->values, verdict);
    verdict_relabel(verdict, system->size.labels, system->columns.labels);
    return NULL;
}
