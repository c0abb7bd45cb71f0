#include "cluster/share.h"

#include "matrix/convert.h"
#include "ops/spgemm/panels.h"

// A unit of work is the writing of one entry, so a panel's work also bounds its size.
enum { MULTIPLICATIONS_PER_UNIT = 16, BYTES_PER_UNIT = 128 };

// A selection's cost is hard to foresee, so each rank gets at least so many panels from all over
// the rows, and errors even out. Nobody waits between them, since the rows go to a spool.
enum { LEAST_SIEVED_ROUNDS = 256 };

// Adds each row's intermediate products, for op(A) without transposing it.
static void count_products(const Csr *a, Op op_a, const Csr *b, int64_t *products) {
#pragma omp parallel for if (op_a == OP_NONE && a->nnz > PARALLEL_MINIMUM)
    for (int32_t row = 0; row < a->row_count; row++)
        for (int64_t i = a->offsets[row]; i < a->offsets[row + 1]; i++)
            products[op_a == OP_NONE ? row : a->columns[i]] +=
                csr_row_length(b, op_a == OP_NONE ? a->columns[i] : row);
}

static Error *work_before_each_row(const Product *whole, const Csr *b, int32_t rows,
                                   int64_t **work) {
    const Epilogue *epilogue = &whole->epilogue;
    TRY(ALLOCATE_ZEROED(*work, rows + 1LL));
    count_products(whole->a, whole->op_a, b, *work);
    for (int32_t row = 0; row < rows; row++) {
        const int64_t products = (*work)[row];
        int64_t kept = smaller(products, epilogue->mask ? csr_row_length(epilogue->mask, row)
                                                        : b->column_count) +
                       (epilogue->addend ? csr_row_length(epilogue->addend, row) : 0);
        kept = epilogue->rules.top ? smaller(kept, epilogue->rules.top) : kept;
        (*work)[row] = 1 + products / MULTIPLICATIONS_PER_UNIT + kept;
    }
    offsets_from_counts(*work, rows);
    return NULL;
}

// Each row's number among this rank's, or -1. Returns how many those are.
static int32_t number_own_rows(const Share *share, Ranks ranks, int32_t rows, int32_t *numbers) {
    int32_t count = 0;
    memset(numbers, -1, (size_t)rows * sizeof *numbers);
    for (int64_t round = 0; round < share->rounds; round++)
        for (int32_t row = share_panel(share, ranks, round)[0];
             row < share_panel(share, ranks, round)[1]; row++)
            numbers[row] = count++;
    return count;
}

// This rank's rows of op(A) are columns of A, and only those are transposed.
static Error *take_columns(const Csr *whole, Op op, const int32_t *numbers, int32_t count,
                           Csr *taken) {
    SCOPED(csr_free) Csr columns = csr_like(whole);
    columns.column_count = count;
    // One more, for the store after the last entry. Pages that are not needed stay untouched.
    columns.nnz++;
    TRY(csr_allocate(&columns, &host_space));
    const size_t size = type_size(whole->type);
    int64_t kept = columns.offsets[0] = 0;
    for (int32_t row = 0; row < whole->row_count; row++) {
        for (int64_t i = whole->offsets[row]; i < whole->offsets[row + 1]; i++) {
            value_copy(columns.values, kept, whole->values, i, size);
            columns.columns[kept] = numbers[whole->columns[i]];
            kept += numbers[whole->columns[i]] >= 0;
        }
        columns.offsets[row + 1] = kept;
    }
    columns.nnz = kept;
    return engine_apply_op(cpu_engine, &columns, op, taken);
}

static Error *take_rows(const Share *share, Ranks ranks, const Csr *whole, Csr *taken) {
    *taken = (Csr){0, whole->column_count, 0, whole->type};
    for (int64_t round = 0; round < share->rounds; round++) {
        const int32_t *panel = share_panel(share, ranks, round);
        taken->row_count += panel[1] - panel[0];
        taken->nnz += whole->offsets[panel[1]] - whole->offsets[panel[0]];
    }
    TRY(csr_allocate(taken, &host_space));
    int64_t *offset = taken->offsets;
    *offset = 0;
    for (int64_t round = 0; round < share->rounds; round++) {
        const int32_t *panel = share_panel(share, ranks, round);
        const int64_t first = whole->offsets[panel[0]];
        const size_t count = (size_t)(whole->offsets[panel[1]] - first);
        memcpy(taken->columns + *offset, whole->columns + first, count * sizeof *taken->columns);
        memcpy(value_at(taken->values, whole->type, *offset),
               value_at(whole->values, whole->type, first), count * type_size(whole->type));
        for (int32_t row = panel[0]; row < panel[1]; row++, offset++)
            offset[1] = *offset + csr_row_length(whole, row);
    }
    return NULL;
}

// Replaces *operand, which may be NULL, by this rank's rows of it.
static Error *take_operand(Share *share, Ranks ranks, const Product *whole, const Csr **operand,
                           Csr *taken) {
    const Csr *all_rows = *operand;
    if (!all_rows)
        return NULL;
    const bool is_a = all_rows == whole->a && whole->op_a == OP_NONE;
    *operand = is_a ? &share->a : taken;
    return is_a ? NULL : take_rows(share, ranks, all_rows, taken);
}

static Error *take_diagonals(Share *share, const int32_t *numbers) {
    const Dense *whole = share->product.epilogue.diagonals;
    if (!whole)
        return NULL;
    share->diagonals = (Dense){share->a.row_count, 1, whole->type};
    share->product.epilogue.diagonals = &share->diagonals;
    TRY(dense_allocate(&share->diagonals, &host_space));
    for (int32_t row = 0; row < whole->row_count; row++)
        if (numbers[row] >= 0)
            value_copy(share->diagonals.values, numbers[row], whole->values, row, sizeof(int64_t));
    return NULL;
}

static Error *cut_panels(const Product *whole, int32_t rows, Ranks ranks, int64_t memory,
                         Share *share) {
    SCOPED_MEMORY int64_t *work = NULL;
    TRY(work_before_each_row(whole, &share->b, rows, &work));
    const int64_t total = work[rows];
    const int64_t panel_work = larger(smaller(HOST_PANEL_ENTRIES, memory / BYTES_PER_UNIT), 1);
    const int64_t least = epilogue_sieves(&whole->epilogue) ? LEAST_SIEVED_ROUNDS : 0;
    share->rounds = smaller(larger(divide_up(total, panel_work * ranks.count), least), rows);
    const int64_t panels = share->rounds * ranks.count;
    TRY(ALLOCATE(share->starts, panels + 1));
    for (int64_t panel = 0; panel < panels; panel++)
        share->starts[panel] =
            (int32_t)first_at_least(work, rows, (int64_t)((__int128)total * panel / panels));
    share->starts[panels] = rows;
    return NULL;
}

Error *share_take(const Product *whole, Ranks ranks, int64_t memory, Share *share) {
    const int32_t rows = op_rows(whole->a, whole->op_a);
    SCOPED_MEMORY int32_t *numbers = NULL;
    TRY(engine_apply_op(cpu_engine, whole->b, whole->op_b, &share->b));
    TRY(cut_panels(whole, rows, ranks, memory, share));
    TRY(ALLOCATE(numbers, rows));
    const int32_t count = number_own_rows(share, ranks, rows, numbers);
    TRY(whole->op_a == OP_NONE ? take_rows(share, ranks, whole->a, &share->a)
                               : take_columns(whole->a, whole->op_a, numbers, count, &share->a));
    share->product = (Product){&share->a, &share->b, OP_NONE, OP_NONE, whole->epilogue};
    Epilogue *epilogue = &share->product.epilogue;
    TRY(take_operand(share, ranks, whole, &epilogue->addend, &share->addend));
    TRY(take_operand(share, ranks, whole, &epilogue->mask, &share->mask));
    TRY(take_operand(share, ranks, whole, &epilogue->exclude, &share->exclude));
    return take_diagonals(share, numbers);
}

void share_free(Share *share) {
    free(share->starts);
    csr_free(&share->a);
    csr_free(&share->b);
    csr_free(&share->addend);
    csr_free(&share->mask);
    csr_free(&share->exclude);
    dense_free(&share->diagonals);
}
