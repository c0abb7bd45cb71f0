// Gustavson's product: row i of A B is the sum over k, rising, of a(i,k) times row k of B. Each
// thread gathers that sum in a dense row of its own. A row that repeats the one before (repeats.h)
// needs none, since each product's slot in the result is known. Where B's columns lie close
// together, the result's come from its packed pattern (packed.h). Dense operands go by padded.h,
// and short rows by short_rows.h.
#include "backend/cpu/cpu.h"

#include "backend/cpu/packed.h"
#include "backend/cpu/padded.h"
#include "backend/cpu/prefetch.h"
#include "backend/cpu/repeats.h"
#include "backend/cpu/short_rows.h"
#include "base/machine.h"
#include "matrix/convert.h"

#include <omp.h>

enum { PARALLEL_ENTRIES = 4096 };
enum { MOST_MAPPED_PRODUCTS = 1 << 16 }; // so that a slot fits 16 bits
enum { TWINS = 4 };                 // rows of A with the same columns that are summed side by side
enum { MOST_TWIN_SLOTS = 1 << 12 }; // so that their sums stay in the cache
enum { HOST_SHARE = 4 }; // shortcuts take at most one part in so many of the host's memory

typedef struct {
    void *cells;
    int32_t *found;
    ColumnSet set;
    uint16_t *slots; // of each product in a row that repeats
    void *twin_sums; // TWINS for each slot
    PackedUnion packed_union;
    void *dense_sums; // for each column, if B is packed
    PaddedRows padded_rows;
    RowBatch *batch;
} Workspace;

typedef struct {
    const Csr *a, *b;
    int64_t *offsets;
    int32_t *shifts; // of each row, from repeats_shift
    PackedPattern packed;
    PaddedProduct padded;
    bool has_short_rows; // then there are no shifts
    int threads, reach;  // as prefetch_ahead takes it
    Workspace *workspaces;
    Csr panel; // with room for so many rows and entries
} SpgemmPlan;

// `columns` and `values` start at the first row's entries.
typedef void RowComputer(const SpgemmPlan *plan, Workspace *workspace, int32_t first, int32_t end,
                         int32_t *columns, void *values);

typedef struct {
    size_t cell_size;
    RowComputer *compute, *compute_short;
} RowFunctions;

#define TYPED_FILE "backend/cpu/spgemm_rows.inc"
#include "matrix/each_type.h"

static const RowFunctions *const by_type[] = BY_TYPE(&row_functions);

// last_rows holds, for each column, one more than the last row that had it.
static int64_t count_row(Csr a, Csr b, int reach, int32_t row, int32_t *restrict last_rows) {
    int64_t count = 0;
    for (int64_t i = a.offsets[row]; i < a.offsets[row + 1]; i++) {
        prefetch_ahead(&a, &b, i, 0, reach);
        for (int64_t j = b.offsets[a.columns[i]]; j < b.offsets[a.columns[i] + 1]; j++) {
            count += last_rows[b.columns[j]] != row + 1;
            last_rows[b.columns[j]] = row + 1;
        }
    }
    return count;
}

// One thread's memory in the symbolic phase.
typedef struct {
    int32_t *last_rows;
    PackedUnion packed_union;
    RowBatch *batch;
} Counter;

static Error *counter_allocate(const SpgemmPlan *plan, Counter *counter) {
    if (plan->packed.offsets)
        return packed_union_allocate(&counter->packed_union, plan->b->column_count);
    TRY(ALLOCATE_ZEROED(counter->last_rows, plan->b->column_count));
    return plan->has_short_rows ? row_batch_allocate(&counter->batch, plan->a, plan->b) : NULL;
}

static void counter_free(Counter *counter) {
    free(counter->last_rows);
    packed_union_free(&counter->packed_union);
    free(counter->batch);
}

static void count_short_rows(const SpgemmPlan *plan, Counter counter, int32_t first, int32_t end) {
    for (int32_t row = first, next; row < end; row = next) {
        next = short_rows_count(counter.batch, row, end, counter.last_rows, plan->offsets);
        if (next == row)
            plan->offsets[next++] =
                count_row(*plan->a, *plan->b, plan->reach, row, counter.last_rows);
    }
}

static void count_each_row(const SpgemmPlan *plan, Counter counter, const int32_t *shapes,
                           int32_t first, int32_t end) {
    const Csr *a = plan->a, *b = plan->b;
    for (int32_t row = first; row < end; row++) {
        plan->shifts[row] = row > first ? repeats_shift(a, b, shapes, row) : NO_REPEAT;
        if (plan->shifts[row] != NO_REPEAT)
            plan->offsets[row] = plan->offsets[row - 1];
        else if (counter.last_rows)
            plan->offsets[row] = count_row(*a, *b, plan->reach, row, counter.last_rows);
        else
            plan->offsets[row] =
                packed_count_columns(csr_row(a, row), &plan->packed, counter.packed_union);
    }
}

static Error *count_rows(SpgemmPlan *plan) {
    const int32_t rows = plan->a->row_count;
    const int step = cpu_rows_per_task(rows);
    SCOPED_MEMORY int32_t *shapes = NULL;
    if (!plan->has_short_rows) {
        TRY(ALLOCATE(plan->shifts, rows));
        TRY(repeats_find_shapes(plan->b, &shapes));
    }
    Error *error = NULL;
#pragma omp parallel num_threads(plan->threads)
    {
        SCOPED(counter_free) Counter counter = {0};
        Error *own_error = counter_allocate(plan, &counter);
        const bool is_ready = !own_error;
        error_note(&error, own_error);
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < rows; first += step) {
            const int32_t end = is_ready ? (int32_t)smaller(first + step, rows) : 0;
            if (plan->has_short_rows)
                count_short_rows(plan, counter, (int32_t)first, end);
            else
                count_each_row(plan, counter, shapes, (int32_t)first, end);
        }
    }
    return error;
}

static Error *allocate_workspace(const SpgemmPlan *plan, Workspace *workspace) {
    const int64_t column_count = plan->b->column_count;
    const ValueType type = plan->a->type;
    TRY(memory_allocate_zeroed(&workspace->cells, column_count, by_type[type]->cell_size));
    TRY(ALLOCATE_ZEROED(workspace->found, column_count + 1));
    TRY(column_set_allocate(&workspace->set, column_count));
    TRY(ALLOCATE(workspace->slots, MOST_MAPPED_PRODUCTS));
    TRY(memory_allocate(&workspace->twin_sums, MOST_TWIN_SLOTS, TWINS * type_size(type)));
    TRY(padded_rows_allocate(&plan->padded, &workspace->padded_rows));
    if (plan->has_short_rows)
        TRY(row_batch_allocate(&workspace->batch, plan->a, plan->b));
    if (!plan->packed.offsets)
        return NULL;
    TRY(packed_union_allocate(&workspace->packed_union, column_count));
    return memory_allocate_zeroed(&workspace->dense_sums, column_count, type_size(type));
}

static void free_workspace(Workspace *workspace) {
    free(workspace->cells);
    free(workspace->found);
    column_set_free(&workspace->set);
    free(workspace->slots);
    free(workspace->twin_sums);
    packed_union_free(&workspace->packed_union);
    free(workspace->dense_sums);
    padded_rows_free(&workspace->padded_rows);
    free(workspace->batch);
}

int64_t cpu_spare_bytes(int64_t allowed) {
    return smaller(allowed, machine_memory() / HOST_SHARE);
}

int cpu_threads_for_product(const Csr *a, const Csr *b, size_t column_bytes, int64_t spare_bytes) {
    const int64_t entries = a->nnz + b->nnz;
    const int64_t operand_bytes = entries * csr_entry_bytes(a->type);
    const int64_t row_bytes = (b->column_count + 1LL) * (int64_t)column_bytes;
    if (entries <= PARALLEL_ENTRIES)
        return 1;
    const int64_t room = operand_bytes + cpu_spare_bytes(spare_bytes);
    return (int)larger(smaller(omp_get_max_threads(), room / row_bytes), 1);
}

static Error *symbolic(const Csr *a, const Csr *b, SpgemmOptions options, void **handle,
                       int64_t *nnz) {
    TRY(memory_allocate_zeroed(handle, 1, sizeof(SpgemmPlan)));
    SpgemmPlan *plan = *handle;
    plan->a = a;
    plan->b = b;
    plan->reach = prefetch_reach(b);
    TRY(packed_build(a, b, &plan->packed));
    TRY(padded_build(a, b, options.spare_bytes, &plan->padded));
    plan->has_short_rows = !plan->packed.offsets && !plan->padded.strips && short_rows_suit(a, b);
    const size_t column_bytes = by_type[a->type]->cell_size + sizeof(int32_t) +
                                (plan->has_short_rows ? ROW_BATCH_COLUMN_BYTES : 0) +
                                (plan->packed.offsets ? type_size(a->type) : 0) +
                                padded_column_bytes(&plan->padded);
    const int threads = cpu_threads_for_product(a, b, column_bytes, options.spare_bytes);
    TRY(ALLOCATE_ZEROED(plan->workspaces, threads));
    plan->threads = threads;
    TRY(ALLOCATE(plan->offsets, a->row_count + 1LL));
    TRY(count_rows(plan));
    *nnz = offsets_from_counts(plan->offsets, a->row_count);
    return NULL;
}

static Error *copy_offsets(void *handle, int64_t *offsets) {
    const SpgemmPlan *plan = handle;
    memcpy(offsets, plan->offsets, ((size_t)plan->a->row_count + 1) * sizeof *offsets);
    return NULL;
}

// Panels are of much the same size, so with a little to spare one's arrays mostly serve the rest.
static Error *make_room(SpgemmPlan *plan, RowRange range) {
    Csr *room = &plan->panel;
    const int32_t rows = range.end - range.first;
    if (room->space && rows <= room->row_count && range.nnz <= room->nnz)
        return NULL;
    const int64_t all_nnz = plan->offsets[plan->a->row_count], nnz = larger(room->nnz, range.nnz);
    const Csr wanted = {(int32_t)smaller(2 * larger(room->row_count, rows), plan->a->row_count),
                        plan->b->column_count, smaller(nnz + nnz / 16, all_nnz), plan->a->type};
    csr_free(room);
    *room = wanted;
    return csr_allocate(room, plan->b->space);
}

static void compute_padded(const SpgemmPlan *plan, Workspace *workspace, int32_t first, int32_t end,
                           int32_t *columns, void *values) {
    const ColumnRange all = {0, plan->b->column_count};
    const size_t size = type_size(plan->b->type);
    PaddedRows *rows = &workspace->padded_rows;
    padded_multiply(&plan->padded, first, end, all, rows);
    int64_t at = 0;
    for (int32_t row = first; row < end; row++) {
        const void *sums = padded_settle(&plan->padded, rows, row, all);
        for (int32_t column = 0; column < all.end; column++) {
            if (rows->has_terms[column]) {
                columns[at] = column;
                value_copy(values, at++, sums, column, size);
            }
        }
    }
}

static Error *numeric(void *handle, RowRange range, Csr *panel) {
    SpgemmPlan *plan = handle;
    const ValueType type = plan->a->type;
    TRY(make_room(plan, range));
    TRY(csr_place(&plan->panel, plan->panel.space, panel));
    panel->row_count = range.end - range.first;
    panel->nnz = range.nnz;
    offsets_rebase(panel->offsets, plan->offsets + range.first, panel->row_count);
    for (int thread = 0; thread < plan->threads; thread++)
        if (!plan->workspaces[thread].cells)
            TRY(allocate_workspace(plan, &plan->workspaces[thread]));
    const int step = plan->padded.strips ? PADDED_ROWS : cpu_rows_per_task(range.end - range.first);
    RowComputer *const compute = plan->padded.strips    ? compute_padded
                                 : plan->has_short_rows ? by_type[type]->compute_short
                                                        : by_type[type]->compute;
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(smaller(plan->threads, omp_get_max_threads()))
    for (int64_t row = range.first; row < range.end; row += step) {
        const int64_t at = panel->offsets[row - range.first];
        compute(plan, &plan->workspaces[omp_get_thread_num()], (int32_t)row,
                (int32_t)smaller(row + step, range.end), panel->columns + at,
                value_at(panel->values, type, at));
    }
    return NULL;
}

static void end(void *handle) {
    SpgemmPlan *plan = handle;
    for (int thread = 0; thread < plan->threads; thread++)
        free_workspace(&plan->workspaces[thread]);
    packed_free(&plan->packed);
    free(plan->padded.strips);
    free(plan->workspaces);
    free(plan->offsets);
    free(plan->shifts);
    csr_free(&plan->panel);
    free(plan);
}

const SpgemmFunctions cpu_spgemm = {NULL, symbolic, copy_offsets, numeric, end};
