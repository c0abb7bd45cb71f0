#include "ops/epilogue.h"

#include <inttypes.h>

// Multiplying by a complex 1 would turn the other part of an infinity into NaN.
bool epilogue_scales(Scalars scalars) {
    return scalars.alpha.re != 1 || scalars.alpha.im != 0;
}

Selection epilogue_selection(const Epilogue *epilogue) {
    return (Selection){epilogue->rules, csr_pattern(epilogue->mask), csr_pattern(epilogue->exclude),
                       epilogue->diagonals ? epilogue->diagonals->values : NULL};
}

Sieve epilogue_sieve(const Epilogue *epilogue, ValueType type) {
    return (Sieve){epilogue_selection(epilogue), csr_pattern(epilogue->addend),
                   epilogue_scales(epilogue->scalars), value_of(type, epilogue->scalars.alpha)};
}

bool epilogue_selects(const Epilogue *epilogue) {
    const Selection selection = epilogue_selection(epilogue);
    return selection_filters(&selection) || selection.rules.top;
}

bool epilogue_sieves(const Epilogue *epilogue) {
    const SelectionRules *rules = &epilogue->rules;
    return epilogue->mask || rules->top || rules->has_min || rules->lower || rules->upper;
}

Error *epilogue_find_diagonals(Outline result, Dense *diagonals) {
    const Dimension columns = result.columns;
    const int32_t row_count = result.row_count, column_count = result.column_count;
    *diagonals = (Dense){row_count, 1, TYPE_INTEGER};
    TRY(dense_allocate(diagonals, &host_space));
#pragma omp parallel for if (row_count > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < row_count; row++) {
        const int64_t label = label_of(result.rows.labels, row);
        const int64_t column = columns.labels ? first_at_least(columns.labels, column_count, label)
                                              : smaller(label, column_count);
        const bool exists =
            column < column_count && (!columns.labels || columns.labels[column] == label);
        ((int64_t *)diagonals->values)[row] = 2 * column - !exists;
    }
    return NULL;
}

static Error *check_shape(Operand operand, Outline result, const char *verb,
                          const char *preposition) {
    if (!operand.file || operand_has_shape(operand, result.rows, result.columns))
        return NULL;
    return error_new(ERROR_INPUT, "cannot %s %s %s %s that is %" PRId64 "x%" PRId64, verb,
                     operand_describe(operand, OP_NONE).text, preposition, result.noun,
                     result.rows.extent, result.columns.extent);
}

Error *epilogue_make(const Request *request, const Operands *operands, Outline result,
                     Dense *diagonals, Epilogue *epilogue) {
    const Operand *by_role = operands->by_role;
    TRY(check_shape(by_role[ROLE_ADDEND], result, "add", "to"));
    TRY(check_shape(by_role[ROLE_MASK], result, "take", "as the mask of"));
    TRY(check_shape(by_role[ROLE_EXCLUDE], result, "exclude", "from"));
    *epilogue = (Epilogue){request->scalars, by_role[ROLE_ADDEND].matrix, request->selection,
                           by_role[ROLE_MASK].matrix, by_role[ROLE_EXCLUDE].matrix};
    // It is rounded like any input, so that a value that is printed as T passes.
    if (type_is_single(result.type))
        epilogue->rules.min = (float)request->selection.min;
    if (!rules_need_diagonals(&request->selection))
        return NULL;
    epilogue->diagonals = diagonals;
    return epilogue_find_diagonals(result, diagonals);
}

bool epilogue_has_work(const Epilogue *epilogue) {
    return epilogue_scales(epilogue->scalars) || epilogue_changes_pattern(epilogue);
}

// The rows of an operand that lie beside a panel, in the panel's space.
static Error *rows_beside(const Csr *operand, const Csr *panel, int32_t first_row, Csr *rows) {
    if (panel->row_count == operand->row_count)
        return csr_place(operand, panel->space, rows);
    return csr_place_rows(operand, first_row, first_row + panel->row_count, panel->space, rows);
}

static Csr take(Csr *panel) {
    const Csr taken = *panel;
    *panel = (Csr){0};
    return taken;
}

Error *epilogue_apply(const Epilogue *epilogue, const Stages *stages, int32_t first_row,
                      Csr *panel) {
    const Value alpha = value_of(panel->type, epilogue->scalars.alpha);
    const Value beta = value_of(panel->type, epilogue->scalars.beta);
    if (epilogue_scales(epilogue->scalars))
        TRY(stages->scale(panel->values, panel->type, panel->nnz, &alpha));
    if (epilogue->addend) {
        SCOPED(csr_free) Csr scaled = take(panel);
        SCOPED(csr_free) Csr addend = {0};
        TRY(rows_beside(epilogue->addend, &scaled, first_row, &addend));
        TRY(stages->add(&scaled, &addend, &beta, panel));
    }
    const Selection selection = selection_from_row(epilogue_selection(epilogue), first_row);
    if (selection_filters(&selection)) {
        SCOPED(csr_free) Csr whole = take(panel);
        TRY(stages->filter(&whole, &selection, panel));
    }
    if (!selection.rules.top)
        return NULL;
    SCOPED(csr_free) Csr filtered = take(panel);
    return stages->keep_top(&filtered, &selection.rules, panel);
}

Error *epilogue_apply_dense(Scalars scalars, const Stages *stages, const Dense *addend,
                            const Dense *y) {
    const Value alpha = value_of(y->type, scalars.alpha), beta = value_of(y->type, scalars.beta);
    if (epilogue_scales(scalars))
        TRY(stages->scale(y->values, y->type, dense_count(y), &alpha));
    return addend && !is_zero_z(value_get(&beta, y->type, 0)) ? stages->add_dense(y, addend, &beta)
                                                              : NULL;
}
