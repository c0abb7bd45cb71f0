#include "matrix/convert.h"

#include "base/memory.h"

enum { TILE = 32 };

Order coo_order(const Coo *matrix) {
    const int32_t *rows = matrix->rows, *columns = matrix->columns;
    int row_falls = 0, column_falls = 0;
#pragma omp parallel for reduction(| : row_falls, column_falls) if (matrix->nnz > PARALLEL_MINIMUM)
    for (int64_t i = 1; i < matrix->nnz; i++) {
        row_falls |= rows[i] < rows[i - 1];
        column_falls |= (rows[i] == rows[i - 1]) & (columns[i] < columns[i - 1]);
    }
    if (row_falls)
        return ORDER_NONE;
    return column_falls ? ORDER_GROUPED_BY_ROW : ORDER_SORTED;
}

int64_t coo_count_unsorted(const Coo *matrix) {
    Coo swapped = *matrix;
    coo_swap_axes(&swapped);
    if (coo_order(&swapped) == ORDER_SORTED)
        return 0;
    const int32_t *rows = matrix->rows, *columns = matrix->columns;
    int64_t count = 0;
    for (int64_t i = 1; i < matrix->nnz; i++)
        count += rows[i] != rows[i - 1] ? rows[i] < rows[i - 1] : columns[i] < columns[i - 1];
    return count;
}

Error *csr_from_grouped(Coo *from, Csr *to) {
    const int64_t entries = from->nnz;
    *to = (Csr){from->row_count, from->column_count, entries, from->type, .space = &host_space};
    TRY(ALLOCATE(to->offsets, to->row_count + 1LL));
#pragma omp parallel for if (entries > PARALLEL_MINIMUM)
    for (int64_t i = 0; i <= entries; i++) {
        const int64_t last = i < entries ? from->rows[i] : to->row_count;
        for (int64_t row = i ? from->rows[i - 1] + 1LL : 0; row <= last; row++)
            to->offsets[row] = i;
    }
    to->columns = from->columns;
    to->values = from->values;
    from->columns = from->values = NULL;
    coo_free(from);
    return NULL;
}

Error *offsets_to_indices(const int64_t *offsets, int32_t rows, int32_t **indices) {
    TRY(ALLOCATE(*indices, offsets[rows]));
    int32_t *const out = *indices;
#pragma omp parallel for if (offsets[rows] > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < rows; row++)
        for (int64_t i = offsets[row]; i < offsets[row + 1]; i++)
            out[i] = row;
    return NULL;
}

Error *coo_view_of_csr(const Csr *from, int32_t **rows, Coo *to) {
    TRY(offsets_to_indices(from->offsets, from->row_count, rows));
    *to = (Coo){from->row_count, from->column_count, from->nnz,   from->type, *rows,
                from->columns,   from->values,       &host_space, true};
    return NULL;
}

Error *coo_from_csr(Csr *from, Coo *to) {
    int32_t *rows = NULL;
    TRY(coo_view_of_csr(from, &rows, to));
    to->borrowed = false;
    from->columns = from->values = NULL;
    csr_free(from);
    return NULL;
}

void coo_swap_axes(Coo *matrix) {
    const Coo old = *matrix;
    matrix->row_count = old.column_count;
    matrix->column_count = old.row_count;
    matrix->rows = old.columns;
    matrix->columns = old.rows;
}

Error *values_retype(void **values, ValueType *type, int64_t count, ValueType wanted) {
    if (*type == wanted)
        return NULL;
    void *converted = *values;
    if (type_size(*type) != type_size(wanted))
        TRY(memory_allocate(&converted, count, type_size(wanted)));
    if (wanted != TYPE_PATTERN)
        values_convert(converted, wanted, *values, *type, count);
    if (converted != *values)
        free(*values);
    *values = converted;
    *type = wanted;
    return NULL;
}

Error *values_transposed(const void *values, ValueType type, int64_t rows, int64_t columns,
                         void **copy) {
    const size_t size = type_size(type);
    TRY(memory_allocate(copy, rows * columns, size));
    void *const transposed = *copy;
#pragma omp parallel for collapse(2) if (rows * columns > PARALLEL_MINIMUM)
    for (int64_t top = 0; top < (columns ? rows : 0); top += TILE)
        for (int64_t left = 0; left < columns; left += TILE)
            for (int64_t row = top; row < smaller(top + TILE, rows); row++)
                for (int64_t column = left; column < smaller(left + TILE, columns); column++)
                    value_copy(transposed, row * columns + column, values, column * rows + row,
                               size);
    return NULL;
}

Error *values_transpose(void **values, ValueType type, int64_t rows, int64_t columns) {
    if (rows <= 1 || columns <= 1)
        return NULL;
    void *transposed = NULL;
    TRY(values_transposed(*values, type, rows, columns, &transposed));
    free(*values);
    *values = transposed;
    return NULL;
}

Error *csr_identity(int32_t size, ValueType type, Csr *identity) {
    *identity = (Csr){size, size, size, type, .space = &host_space};
    TRY(positions_allocate(&identity->offsets, size + 1LL));
    TRY(csr_allocate_entries(identity));
    for (int32_t i = 0; i < size; i++)
        identity->columns[i] = i;
    values_convert(identity->values, type, NULL, TYPE_PATTERN, size);
    return NULL;
}

void csr_scatter(const Csr *from, void *values) {
#pragma omp parallel for if (from->nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < from->row_count; row++)
        for (int64_t i = from->offsets[row]; i < from->offsets[row + 1]; i++)
            value_copy(values, (int64_t)row * from->column_count + from->columns[i], from->values,
                       i, type_size(from->type));
}

// Counts a row's nonzeros and, if the matrix has its arrays, stores them.
INLINE int64_t compress_row_of(Dense dense, ValueType type, int32_t row, Csr sparse) {
    const int64_t first = sparse.columns ? sparse.offsets[row] : 0;
    const void *values = value_at(dense.values, type, (int64_t)row * dense.column_count);
    const bool moves = sparse.values != dense.values;
    int64_t count = 0;
    for (int32_t column = 0; column < dense.column_count; column++) {
        if (is_zero_z(value_get(values, type, column)))
            continue;
        if (sparse.columns)
            sparse.columns[first + count] = column;
        if (sparse.columns && moves)
            value_copy(sparse.values, first + count, values, column, type_size(type));
        count++;
    }
    return count;
}

static int64_t compress_row(const Dense *dense, int32_t row, const Csr *sparse) {
    if (dense->type == TYPE_D) // the common type gets a loop of its own
        return compress_row_of(*dense, TYPE_D, row, *sparse);
    return compress_row_of(*dense, dense->type, row, *sparse);
}

Error *csr_from_dense(Dense *from, Csr *to) {
    const Dense dense = *from;
    *to = (Csr){dense.row_count, dense.column_count, 0, dense.type, .space = &host_space};
    TRY(ALLOCATE(to->offsets, to->row_count + 1LL));
#pragma omp parallel for if (dense_count(&dense) > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < to->row_count; row++)
        to->offsets[row] = compress_row(&dense, row, to);
    to->nnz = offsets_from_counts(to->offsets, to->row_count);
    if (to->nnz == dense_count(&dense) && !dense.borrowed) {
        to->values = dense.values;
        from->values = NULL;
        TRY(ALLOCATE(to->columns, to->nnz));
    } else {
        TRY(csr_allocate_entries(to));
    }
#pragma omp parallel for if (dense_count(&dense) > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < to->row_count; row++)
        compress_row(&dense, row, to);
    return NULL;
}

void coo_keep(Coo *matrix, const bool *keep) {
    const size_t size = type_size(matrix->type);
    int64_t kept = 0;
    for (int64_t i = 0; i < matrix->nnz; i++) {
        if (keep[i] && kept != i) {
            matrix->rows[kept] = matrix->rows[i];
            matrix->columns[kept] = matrix->columns[i];
            value_copy(matrix->values, kept, matrix->values, i, size);
        }
        kept += keep[i];
    }
    matrix->nnz = kept;
}

bool csr_is_sorted(const Csr *matrix) {
    int falls = 0;
#pragma omp parallel for reduction(| : falls) if (matrix->nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < matrix->row_count; row++)
        for (int64_t i = matrix->offsets[row] + 1; i < matrix->offsets[row + 1]; i++)
            falls |= matrix->columns[i] < matrix->columns[i - 1];
    return !falls;
}

bool csr_has_duplicates(const Csr *sorted) {
    int found = 0;
#pragma omp parallel for reduction(| : found) if (sorted->nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < sorted->row_count; row++)
        for (int64_t i = sorted->offsets[row] + 1; i < sorted->offsets[row + 1]; i++)
            found |= sorted->columns[i] == sorted->columns[i - 1];
    return found;
}

Flaw csr_find_duplicates(const Csr *sorted) {
    Flaw flaw = {0};
    if (!csr_has_duplicates(sorted))
        return flaw;
    for (int32_t row = 0; row < sorted->row_count; row++)
        for (int64_t i = sorted->offsets[row] + 1; i < sorted->offsets[row + 1]; i++)
            if (sorted->columns[i] == sorted->columns[i - 1] && !flaw.count++)
                flaw = (Flaw){1, row, sorted->columns[i]};
    return flaw;
}

Error *duplicates_overflow(void) {
    return error_new(ERROR_NO_ANSWER, "a sum of duplicates overflows 64-bit integers");
}

Error *csr_sum_duplicates(Csr *sorted) {
    if (!csr_has_duplicates(sorted))
        return NULL;
    const ValueType type = sorted->type;
    int64_t kept = 0;
    for (int32_t row = 0; row < sorted->row_count; row++) {
        const RowView view = csr_row(sorted, row);
        sorted->offsets[row] = kept;
        for (int64_t i = 0, count = 0; i < view.length; i += count, kept++) {
            count = row_run_length(view, i);
            sorted->columns[kept] = view.columns[i];
            if (!values_sum(value_at(sorted->values, type, kept), value_at(view.values, type, i),
                            type, count))
                return duplicates_overflow();
        }
    }
    sorted->nnz = sorted->offsets[sorted->row_count] = kept;
    return NULL;
}

int64_t offsets_from_counts(int64_t *counts, int64_t length) {
    int64_t total = 0;
    for (int64_t i = 0; i < length; i++) {
        const int64_t count = counts[i];
        counts[i] = total;
        total += count;
    }
    counts[length] = total;
    return total;
}

void offsets_rebase(int64_t *to, const int64_t *from, int64_t rows) {
    for (int64_t row = 0; row <= rows; row++)
        to[row] = from[row] - from[0];
}

bool offsets_are_sound(const int64_t *offsets, int64_t rows, int64_t entries) {
    bool sound = offsets[0] == 0 && offsets[rows] == entries;
    for (int64_t row = 0; row < rows; row++)
        sound &= offsets[row] <= offsets[row + 1];
    return sound;
}

Error *positions_allocate(void *pointer, int64_t count) {
    int64_t *positions = NULL;
    TRY(ALLOCATE(positions, count));
#pragma omp parallel for if (count > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < count; i++)
        positions[i] = i;
    memcpy(pointer, &positions, sizeof positions);
    return NULL;
}
