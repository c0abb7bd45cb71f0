// Rows of A B in one working type.

// Between rows, every cell is zeroed.
typedef struct {
    Scalar sum;
    int32_t mark; // that it has a sum or, while slots are mapped, its slot
} TYPED(Cell);

// Other products may still give the columns of the row before, moved along; then they need no sort.
INLINE bool TYPED(follows)(const TYPED(Cell) * cells, int64_t column_count, const int32_t *before,
                           int64_t count, int64_t shift) {
    if (before[0] + shift < 0 || before[count - 1] + shift >= column_count)
        return false;
    for (int64_t i = 0; i < count; i++)
        if (!cells[before[i] + shift].mark)
            return false;
    return true;
}

// `columns` follows so many of the row before.
ALSO_FOR("fma")
static void TYPED(accumulate_row)(const SpgemmPlan *plan, const Workspace *workspace, int32_t row,
                                  int64_t count_before, int32_t *columns, Scalar *sums) {
    const Csr a = *plan->a, b = *plan->b;
    const Scalar *a_values = a.values, *b_values = b.values;
    TYPED(Cell) *cells = workspace->cells;
    int32_t *found = workspace->found;
    const int64_t first_found_before = found[0];
    int64_t count = 0;
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++) {
        prefetch_ahead(&a, &b, i, sizeof(Scalar), plan->reach);
        const Scalar factor = a_values[i];
        for (int64_t j = b.offsets[a.columns[i]], end = b.offsets[a.columns[i] + 1]; j < end; j++) {
            TYPED(Cell) *cell = &cells[b.columns[j]];
            found[count] = b.columns[j];
            count += !cell->mark;
            cell->mark = true;
            cell->sum = TYPED(multiply_add)(factor, b_values[j], cell->sum);
        }
    }
    const int32_t *sorted = columns - count_before;
    int64_t shift = found[0] - first_found_before;
    const int32_t first_found = found[0];
    if (count != count_before || !TYPED(follows)(cells, b.column_count, sorted, count, shift)) {
        column_set_sort(workspace->set, found, count);
        sorted = found;
        shift = 0;
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t column = sorted[i] + shift;
        columns[i] = (int32_t)column;
        sums[i] = cells[column].sum;
        cells[column] = (TYPED(Cell)){0};
    }
    found[0] = first_found;
}

// For a row whose result has these columns. Returns false if it has too many products.
INLINE bool TYPED(map_slots)(Csr a, Csr b, const Workspace *workspace, int32_t row,
                             const int32_t *columns, int64_t count) {
    int64_t products = 0;
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++)
        products += csr_row_length(&b, a.columns[i]);
    if (products > MOST_MAPPED_PRODUCTS)
        return false;
    TYPED(Cell) *cells = workspace->cells;
    uint16_t *slot = workspace->slots;
    for (int32_t i = 0; i < count; i++)
        cells[columns[i]].mark = i;
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++)
        for (int64_t j = b.offsets[a.columns[i]], end = b.offsets[a.columns[i] + 1]; j < end; j++)
            *slot++ = (uint16_t)cells[b.columns[j]].mark;
    for (int32_t i = 0; i < count; i++)
        cells[columns[i]].mark = 0;
    return true;
}

INLINE void TYPED(sum_into_slots)(Csr a, Csr b, const uint16_t *slots, int32_t row,
                                  Scalar *restrict sums, int64_t count) {
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++) {
        const Scalar factor = ((const Scalar *)a.values)[i];
        const RowView terms = csr_row(&b, a.columns[i]);
#pragma GCC unroll 4
        for (int64_t j = 0; j < terms.length; j++)
            sums[slots[j]] =
                TYPED(multiply_add)(factor, ((const Scalar *)terms.values)[j], sums[slots[j]]);
        slots += terms.length;
    }
}

// Each value of B is loaded once for all the twins. Spare lanes repeat the last of them.
INLINE void TYPED(sum_twins)(Csr a, Csr b, const Workspace *workspace, int32_t row, int twins,
                             Scalar *restrict sums, int64_t count) {
    Scalar(*restrict lanes)[TWINS] = workspace->twin_sums;
    memset(lanes, 0, (size_t)count * sizeof *lanes);
    const uint16_t *slots = workspace->slots;
    const RowView first = csr_row(&a, row);
    for (int64_t i = 0; i < first.length; i++) {
        Scalar factors[TWINS];
        for (int lane = 0; lane < TWINS; lane++)
            factors[lane] =
                ((const Scalar *)first.values)[smaller(lane, twins - 1) * first.length + i];
        const RowView terms = csr_row(&b, first.columns[i]);
#pragma GCC unroll 4
        for (int64_t j = 0; j < terms.length; j++) {
            const Scalar term = ((const Scalar *)terms.values)[j];
            Scalar *slot = lanes[slots[j]];
#pragma omp simd
            for (int lane = 0; lane < TWINS; lane++)
                slot[lane] = TYPED(multiply_add)(factors[lane], term, slot[lane]);
        }
        slots += terms.length;
    }
    for (int lane = 0; lane < twins; lane++)
        for (int64_t i = 0; i < count; i++)
            *sums++ = lanes[i][lane];
}

// For a row whose columns are known. `dense` is zero before and after.
INLINE void TYPED(sum_densely)(Csr a, Csr b, int reach, Scalar *restrict dense, int32_t row,
                               const int32_t *columns, Scalar *restrict sums, int64_t count) {
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++) {
        prefetch_ahead(&a, &b, i, sizeof(Scalar), reach);
        const Scalar factor = ((const Scalar *)a.values)[i];
        const RowView terms = csr_row(&b, a.columns[i]);
#pragma GCC unroll 4
        for (int64_t j = 0; j < terms.length; j++)
            dense[terms.columns[j]] = TYPED(multiply_add)(factor, ((const Scalar *)terms.values)[j],
                                                          dense[terms.columns[j]]);
    }
    for (int64_t i = 0; i < count; i++) {
        sums[i] = dense[columns[i]];
        dense[columns[i]] = (Scalar){0};
    }
}

ALSO_FOR("fma")
static void TYPED(compute_rows)(const SpgemmPlan *plan, Workspace *workspace, int32_t first,
                                int32_t end, int32_t *columns, void *values) {
    const Csr a = *plan->a, b = *plan->b;
    const bool is_packed = plan->packed.offsets != NULL;
    Scalar *sums = values;
    bool is_mapped = false;
    int64_t count_before = 0;
    for (int32_t row = first, rows; row < end; row += rows) {
        const int64_t count = plan->offsets[row + 1] - plan->offsets[row];
        const bool repeats = row > first && plan->shifts[row] != NO_REPEAT;
        if (repeats)
            repeats_copy_columns(columns, count, plan->shifts[row]);
        else if (is_packed)
            packed_list_columns(csr_row(&a, row), &plan->packed, workspace->packed_union,
                                workspace->set, columns);
        // A map needs the row's columns, and does not repay a single row.
        if (!repeats || !is_mapped)
            is_mapped = (repeats || is_packed) && row + 1 < end &&
                        plan->shifts[row + 1] != NO_REPEAT &&
                        TYPED(map_slots)(a, b, workspace, row, columns, count);
        rows = is_mapped && count <= MOST_TWIN_SLOTS
                   ? repeats_count_twins(&a, plan->shifts, row, (int)smaller(TWINS, end - row))
                   : 1;
        if (rows > 1)
            TYPED(sum_twins)(a, b, workspace, row, rows, sums, count);
        else if (is_mapped)
            TYPED(sum_into_slots)(a, b, workspace->slots, row, sums, count);
        else if (is_packed)
            TYPED(sum_densely)(a, b, plan->reach, workspace->dense_sums, row, columns, sums, count);
        else if (count)
            TYPED(accumulate_row)(plan, workspace, row, count_before, columns, sums);
        for (int twin = 1; twin < rows; twin++)
            repeats_copy_columns(columns + twin * count, count, 0);
        count_before = count;
        columns += rows * count;
        sums += rows * count;
    }
}

static void TYPED(compute_short_rows)(const SpgemmPlan *plan, Workspace *workspace, int32_t first,
                                      int32_t end, int32_t *columns, void *values) {
    for (int32_t row = first, next; row < end; row = next) {
        const int64_t at = plan->offsets[row] - plan->offsets[first];
        Scalar *sums = (Scalar *)values + at;
        next = short_rows_compute(workspace->batch, row, end, plan->offsets, columns + at, sums);
        if (next == row && plan->offsets[++next] > plan->offsets[row])
            TYPED(accumulate_row)(plan, workspace, row, 0, columns + at, sums);
    }
}

static const RowFunctions TYPED(row_functions) = {sizeof(TYPED(Cell)), TYPED(compute_rows),
                                                  TYPED(compute_short_rows)};
