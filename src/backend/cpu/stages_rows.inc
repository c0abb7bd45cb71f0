// The stages in one working type. Those that make a row return its length, and store it if `out`
// has columns.

ALSO_FOR("fma")
static void TYPED(scale)(void *values, int64_t count, const Value *alpha) {
    Scalar *scaled = values;
    for (int64_t i = 0; i < count; i++)
        scaled[i] = TYPED(multiply)(*(const Scalar *)alpha, scaled[i]);
}

ALSO_FOR("fma")
static void TYPED(add_dense)(void *values, const void *addend, int64_t count, const Value *beta) {
    Scalar *sums = values;
    for (int64_t i = 0; i < count; i++)
        sums[i] = TYPED(multiply_add)(*(const Scalar *)beta, ((const Scalar *)addend)[i], sums[i]);
}

// Which row comes next cannot be predicted, so the merge chooses by indexing and not by branches.
ALSO_FOR("fma")
static int64_t TYPED(add_row)(const StageOperands *operands, int32_t row, RowView out) {
    const RowView own = csr_row(operands->panel, row), addend = csr_row(operands->addend, row);
    if (!out.columns)
        return count_union(own, addend);
    const Scalar beta = *(const Scalar *)operands->beta, zero = {0};
    const Scalar *own_values = own.values, *added = addend.values;
    const bool adds = !TYPED(is_zero)(beta);
    Scalar *restrict sums = out.values;
    int64_t i = 0, j = 0, count = 0;
    if (adds && out.length == own.length && out.length == addend.length) { // the same pattern
        for (; i < own.length; i++) {
            out.columns[i] = own.columns[i];
            sums[i] = TYPED(multiply_add)(beta, added[i], own_values[i]);
        }
        return out.length;
    }
    for (; i < own.length && j < addend.length; count++) {
        const int32_t own_column = own.columns[i], addend_column = addend.columns[j];
        const bool takes_own = own_column <= addend_column,
                   takes_added = addend_column <= own_column;
        const Scalar starts[] = {zero, own_values[i]};
        const Scalar values[] = {starts[takes_own],
                                 TYPED(multiply_add)(beta, added[j], starts[takes_own])};
        out.columns[count] = takes_own ? own_column : addend_column;
        sums[count] = values[takes_added & adds];
        i += takes_own;
        j += takes_added;
    }
    for (; i < own.length; i++, count++) {
        out.columns[count] = own.columns[i];
        sums[count] = own_values[i];
    }
    for (; j < addend.length; j++, count++) {
        out.columns[count] = addend.columns[j];
        sums[count] = adds ? TYPED(multiply_add)(beta, added[j], zero) : zero;
    }
    return count;
}

static int64_t TYPED(filter_row)(const StageOperands *operands, int32_t row, RowView out) {
    const RowView own = csr_row(operands->panel, row);
    const Scalar *values = own.values;
    int64_t count = 0;
    for (int64_t i = 0; i < own.length; i++) {
        const bool kept = TYPED(rules_keep_value)(&operands->selection->rules, values[i]) &&
                          selection_keeps_place(operands->selection, row, own.columns[i]);
        if (kept && out.columns) {
            out.columns[count] = own.columns[i];
            ((Scalar *)out.values)[count] = values[i];
        }
        count += kept;
    }
    return count;
}

// Of the entries that tie at the cut, the first are in the lowest columns.
ALSO_FOR("fma")
static int64_t TYPED(top_of_row)(const StageOperands *operands, int32_t row, RowView out) {
    const SelectionRules *rules = &operands->selection->rules;
    const RowView own = csr_row(operands->panel, row);
    const Scalar *values = own.values;
    const int64_t count = smaller(own.length, rules->top);
    if (!out.columns || !count)
        return count;
    uint64_t *ranks = operands->ranks + operands->panel->offsets[row];
    for (int64_t i = 0; i < own.length; i++)
        ranks[i] = rank_of(TYPED(score_of)(rules, values[i]));
    const uint64_t cut = cpu_select_largest(ranks, own.length, count);
    int64_t ties = 0;
    for (int64_t i = 0; i < count; i++)
        ties += ranks[i] == cut;
    for (int64_t i = 0, kept = 0; kept < count; i++) {
        const uint64_t rank = rank_of(TYPED(score_of)(rules, values[i]));
        out.columns[kept] = own.columns[i];
        ((Scalar *)out.values)[kept] = values[i];
        kept += rank > cut || (rank == cut && ties-- > 0);
    }
    return count;
}
