// Scaling, adding and selecting on a panel. A stage that changes the pattern goes over the rows
// twice: to count them, and to store them.
#include "backend/cpu/cpu.h"

#include "base/memory.h"
#include "matrix/convert.h"

typedef struct {
    const Csr *panel, *addend;
    const Value *beta;
    const Selection *selection;
    uint64_t *ranks; // room for one beside each entry
} StageOperands;

typedef int64_t RowMaker(const StageOperands *operands, int32_t row, RowView out);

static int64_t count_union(RowView a, RowView b) {
    if (a.length == b.length && !memcmp(a.columns, b.columns, (size_t)a.length * sizeof *a.columns))
        return a.length;
    int32_t shared = 0;
    for (int64_t i = 0, j = 0; i < a.length && j < b.length;) {
        const int32_t own = a.columns[i], other = b.columns[j];
        shared += own == other;
        i += own <= other;
        j += other <= own;
    }
    return a.length + b.length - shared;
}

#define TYPED_FILE "backend/cpu/stages_rows.inc"
#include "matrix/each_type.h"

static Error *scale(void *values, ValueType type, int64_t count, const Value *alpha) {
    static __typeof__(scale_d) *const by_type[] = BY_TYPE(scale);
#pragma omp parallel for if (count > PARALLEL_MINIMUM)
    for (int64_t first = 0; first < count; first += PARALLEL_MINIMUM)
        by_type[type](value_at(values, type, first), smaller(count - first, PARALLEL_MINIMUM),
                      alpha);
    return NULL;
}

static Error *add_dense(const Dense *y, const Dense *addend, const Value *beta) {
    static __typeof__(add_dense_d) *const by_type[] = BY_TYPE(add_dense);
    const int64_t count = dense_count(y);
#pragma omp parallel for if (count > PARALLEL_MINIMUM)
    for (int64_t first = 0; first < count; first += PARALLEL_MINIMUM)
        by_type[y->type](value_at(y->values, y->type, first),
                         value_at(addend->values, y->type, first),
                         smaller(count - first, PARALLEL_MINIMUM), beta);
    return NULL;
}

static Error *copy_column(const Dense *to, int32_t to_column, const Dense *from,
                          int32_t from_column) {
#pragma omp parallel for if (to->row_count > PARALLEL_MINIMUM)
    for (int64_t row = 0; row < to->row_count; row++)
        value_copy(to->values, row * to->column_count + to_column, from->values,
                   row * from->column_count + from_column, type_size(to->type));
    return NULL;
}

static Error *make_rows(RowMaker *make_row, const StageOperands *operands, Csr *out) {
    const Csr *panel = operands->panel;
    const bool in_parallel = panel->nnz + panel->row_count > PARALLEL_MINIMUM;
    *out = csr_like(panel);
    out->space = panel->space;
    TRY(out->space->allocate(&out->offsets, panel->row_count + 1LL, sizeof *out->offsets));
#pragma omp parallel for schedule(dynamic, cpu_rows_per_task(panel->row_count)) if (in_parallel)
    for (int32_t row = 0; row < panel->row_count; row++)
        out->offsets[row] = make_row(operands, row, (RowView){0});
    out->nnz = offsets_from_counts(out->offsets, panel->row_count);
    TRY(csr_allocate_entries(out));
#pragma omp parallel for schedule(dynamic, cpu_rows_per_task(panel->row_count)) if (in_parallel)
    for (int32_t row = 0; row < panel->row_count; row++)
        make_row(operands, row, csr_row(out, row));
    return NULL;
}

static Error *add(const Csr *panel, const Csr *addend, const Value *beta, Csr *sum) {
    static RowMaker *const by_type[] = BY_TYPE(add_row);
    return make_rows(by_type[panel->type], &(StageOperands){panel, addend, beta}, sum);
}

static Error *filter(const Csr *panel, const Selection *selection, Csr *kept) {
    static RowMaker *const by_type[] = BY_TYPE(filter_row);
    return make_rows(by_type[panel->type], &(StageOperands){panel, .selection = selection}, kept);
}

static Error *keep_top(const Csr *panel, const SelectionRules *rules, Csr *kept) {
    static RowMaker *const by_type[] = BY_TYPE(top_of_row);
    SCOPED_MEMORY uint64_t *ranks = NULL;
    TRY(ALLOCATE(ranks, panel->nnz));
    return make_rows(by_type[panel->type],
                     &(StageOperands){panel, .selection = &(Selection){*rules}, ranks}, kept);
}

const Stages cpu_stages = {scale, add, filter, keep_top, add_dense, copy_column};
