// Products that are masked or sieved; see SievedFunctions. Threads claim rows in their order and
// append the sums that survive to buffers of their own, which are then joined into a panel.
#include "backend/cpu/cpu.h"

#include "backend/cpu/column_set.h"
#include "backend/cpu/padded.h"
#include "backend/cpu/prefetch.h"
#include "base/machine.h"
#include "matrix/convert.h"

#include <omp.h>
#include <stdatomic.h>

enum { WINDOW_BYTES = 256 << 10 }; // of sums, which then stay in a core's L2
enum { SCAN_SUMS = 32 };           // are compared with the floor at once
enum { SEARCH_RATIO = 24 }; // a list is searched and not read if it is so many times the longer
enum { ROWS_PER_CLAIM = 8, PREFETCHED_ROWS = 2 };
static const double PANEL_SECONDS = 0.5;

enum { UNTOUCHED, TOUCHED, SURVIVES }; // a sum's state

typedef struct {
    // With a mask, `sums` and `states` are for its places in the row, `columns` gives each column's
    // place, and `set` tells which columns have one. Without, they are for columns, and `columns`
    // lists some.
    void *sums;
    uint8_t *states;
    int32_t *columns;
    ColumnSet set;
    PaddedRows padded_rows;
    Buffer cursors, ranks;
    Buffer kept_columns, kept_values;
} Workspace;

typedef struct {
    const Csr *a, *b;
    Sieve sieve;
    PaddedProduct padded;
    int threads, claim_rows;
    Workspace *workspaces;
} SievedPlan;

typedef Error *RowSieve(const SievedPlan *plan, Workspace *workspace, int32_t row);

// Returns room for so many more survivors, which keep_survivors then takes.
static Error *reserve_survivors(Workspace *workspace, int64_t count, size_t value_size,
                                RowView *room) {
    Buffer *columns = &workspace->kept_columns, *values = &workspace->kept_values;
    TRY(buffer_reserve(columns, (size_t)count * sizeof(int32_t)));
    TRY(buffer_reserve(values, (size_t)count * value_size));
    *room =
        (RowView){(int32_t *)(columns->bytes + columns->length), values->bytes + values->length};
    return NULL;
}

static void keep_survivors(Workspace *workspace, int64_t count, size_t value_size) {
    workspace->kept_columns.length += (size_t)count * sizeof(int32_t);
    workspace->kept_values.length += (size_t)count * value_size;
}

// The best ranks of a row so far. Whenever there are twice `top`, the lesser half go and the floor
// rises.
typedef struct {
    const SelectionRules *rules;
    uint64_t *ranks;
    int64_t count, top;
    uint64_t floor; // the least rank that is still of interest
    double least;   // and score
    bool was_cut;   // in the present window
} Leaders;

static void leaders_set_floor(Leaders *leaders, uint64_t floor) {
    leaders->floor = floor;
    leaders->least = least_score(leaders->rules, floor);
}

static void leaders_cut(Leaders *leaders) {
    const uint64_t cut = cpu_select_largest(leaders->ranks, leaders->count, leaders->top);
    leaders->count = leaders->top;
    if (cut >= leaders->floor) {
        leaders_set_floor(leaders, cut);
        leaders->was_cut = true;
    }
}

// Returns whether the rank is still of interest.
INLINE bool leaders_offer(Leaders *leaders, uint64_t rank) {
    if (!leaders->top || rank < leaders->floor)
        return !leaders->top;
    leaders->ranks[leaders->count++] = rank;
    if (leaders->count == 2 * leaders->top)
        leaders_cut(leaders);
    return true;
}

// Gives the touched sums in a pattern's places, within a window, another state. With `listed`, it
// lists them.
static void restate(Pattern pattern, int32_t row, ColumnRange window, uint8_t *states, int state,
                    int32_t *listed, int64_t *count) {
    if (!pattern.offsets)
        return;
    const int64_t end = pattern.offsets[row + 1];
    for (int64_t i = column_search(pattern.columns, pattern.offsets[row], end, window.first);
         i < end && pattern.columns[i] < window.end; i++) {
        const int32_t slot = pattern.columns[i] - window.first;
        if (states[slot] == TOUCHED && listed)
            listed[(*count)++] = slot;
        states[slot] = states[slot] == TOUCHED ? (uint8_t)state : states[slot];
    }
}

typedef struct {
    int64_t next, end;
} Cursor;

// Points a cursor at the part of each row of B that is in the range, narrows the range to the
// columns that those have, and returns their products.
static int64_t open_cursors(const SievedPlan *plan, int32_t row, Cursor *cursors,
                            ColumnRange *range) {
    const Csr *a = plan->a, *b = plan->b;
    ColumnRange span = {INT32_MAX, 0};
    int64_t products = 0;
    for (int64_t i = a->offsets[row]; i < a->offsets[row + 1]; i++, cursors++) {
        prefetch_ahead(a, b, i, 0, 0);
        Cursor own = {b->offsets[a->columns[i]], b->offsets[a->columns[i] + 1]};
        if (range->first > 0)
            own.next = column_search(b->columns, own.next, own.end, range->first);
        if (range->end < b->column_count)
            own.end = column_search(b->columns, own.next, own.end, range->end);
        if (own.next < own.end)
            span = (ColumnRange){(int32_t)smaller(span.first, b->columns[own.next]),
                                 (int32_t)larger(span.end, b->columns[own.end - 1] + 1LL)};
        products += own.end - own.next;
        *cursors = own;
    }
    *range = span;
    return products;
}

static void take_padded_window(const SievedPlan *plan, const Workspace *workspace, int32_t row,
                               ColumnRange window) {
    _Static_assert(UNTOUCHED == false && TOUCHED == true, "has_terms must serve as states");
    const ValueType type = plan->b->type;
    const size_t width = (size_t)(window.end - window.first);
    const void *sums = padded_settle(&plan->padded, &workspace->padded_rows, row, window);
    memcpy(workspace->sums, value_at(sums, type, window.first), width * type_size(type));
    memcpy(workspace->states, workspace->padded_rows.has_terms + window.first, width);
}

#define TYPED_FILE "backend/cpu/sieved_rows.inc"
#include "matrix/each_type.h"
#define TYPED_FILE "backend/cpu/masked_rows.inc"
#include "matrix/each_type.h"

static Error *prepare(const Csr *a, const Csr *b, const Sieve *sieve, int64_t spare_bytes,
                      void **handle) {
    TRY(memory_allocate_zeroed(handle, 1, sizeof(SievedPlan)));
    SievedPlan *plan = *handle;
    *plan = (SievedPlan){a, b, *sieve};
    if (!sieve->selection.mask.offsets)
        TRY(padded_build(a, b, spare_bytes, &plan->padded));
    plan->claim_rows = plan->padded.strips ? PADDED_ROWS : ROWS_PER_CLAIM;
    const size_t column_bytes =
        type_size(a->type) + 1 + sizeof(int32_t) + padded_column_bytes(&plan->padded);
    const int threads = cpu_threads_for_product(a, b, column_bytes, spare_bytes);
    TRY(ALLOCATE_ZEROED(plan->workspaces, threads));
    plan->threads = threads;
    for (Workspace *workspace = plan->workspaces; workspace < plan->workspaces + threads;
         workspace++) {
        TRY(memory_allocate_zeroed(&workspace->sums, b->column_count + (int64_t)SCAN_SUMS,
                                   type_size(a->type)));
        TRY(ALLOCATE_ZEROED(workspace->states, b->column_count + (int64_t)SCAN_SUMS));
        TRY(ALLOCATE(workspace->columns, 2LL * b->column_count + 1));
        TRY(column_set_allocate(&workspace->set, b->column_count));
        TRY(padded_rows_allocate(&plan->padded, &workspace->padded_rows));
    }
    return NULL;
}

// The rows of a claim, as one thread left them.
typedef struct {
    int thread;
    int64_t start;
} Claim;

static Error *join_claims(const SievedPlan *plan, const Claim *claims, Csr *panel) {
    const size_t size = type_size(panel->type);
    panel->nnz = offsets_from_counts(panel->offsets, panel->row_count);
    TRY(csr_allocate_entries(panel));
#pragma omp parallel for schedule(guided) if (panel->nnz > PARALLEL_MINIMUM)
    for (int64_t row = 0; row < panel->row_count; row += plan->claim_rows) {
        const Claim claim = claims[row / plan->claim_rows];
        const Workspace *workspace = &plan->workspaces[claim.thread];
        const int64_t at = panel->offsets[row];
        const size_t count =
            (size_t)(panel->offsets[smaller(row + plan->claim_rows, panel->row_count)] - at);
        if (count) {
            memcpy(panel->columns + at, (int32_t *)workspace->kept_columns.bytes + claim.start,
                   count * sizeof(int32_t));
            memcpy(value_at(panel->values, panel->type, at),
                   value_at(workspace->kept_values.bytes, panel->type, claim.start), count * size);
        }
    }
    return NULL;
}

static int64_t survivor_count(const Workspace *workspace) {
    return (int64_t)(workspace->kept_columns.length / sizeof(int32_t));
}

// Both ends of a triangle's columns rise with the row.
static void multiply_padded(const SievedPlan *plan, Workspace *workspace, int32_t first,
                            int32_t end) {
    const Selection *selection = &plan->sieve.selection;
    const ColumnRange columns = {selection_columns(selection, first, plan->b->column_count).first,
                                 selection_columns(selection, end - 1, plan->b->column_count).end};
    padded_multiply(&plan->padded, first, end, columns, &workspace->padded_rows);
}

// Every row that is claimed is finished, so the rows that are done are always the first.
static Error *compute_rows(void *handle, int32_t first, int32_t end, int64_t most_nnz, Csr *panel) {
    static RowSieve *const sieved[] = BY_TYPE(sieve_row), *const masked[] = BY_TYPE(mask_row);
    const SievedPlan *plan = handle;
    RowSieve *const sieve_row =
        (plan->sieve.selection.mask.offsets ? masked : sieved)[plan->a->type];
    const int64_t rows = smaller(end - first, larger(most_nnz, 1));
    const double deadline = most_nnz == INT64_MAX ? INFINITY : machine_seconds() + PANEL_SECONDS;
    SCOPED_MEMORY Claim *claims = NULL;
    *panel = (Csr){0, plan->b->column_count, 0, plan->a->type, .space = &host_space};
    TRY(ALLOCATE(claims, divide_up(rows, plan->claim_rows)));
    TRY(ALLOCATE(panel->offsets, rows + 1));
    atomic_int_fast64_t next = 0, survivors = 0;
    Error *error = NULL;
#pragma omp parallel num_threads(smaller(plan->threads, omp_get_max_threads()))
    {
        Workspace workspace = plan->workspaces[omp_get_thread_num()];
        workspace.kept_columns.length = workspace.kept_values.length = 0;
        for (int64_t claimed = 0;
             (!next || (survivors < most_nnz && machine_seconds() < deadline)) &&
             (claimed = atomic_fetch_add(&next, plan->claim_rows)) < rows;) {
            const Claim claim = claims[claimed / plan->claim_rows] =
                (Claim){omp_get_thread_num(), survivor_count(&workspace)};
            const int64_t claim_end = smaller(claimed + plan->claim_rows, rows);
            if (plan->padded.strips)
                multiply_padded(plan, &workspace, (int32_t)(first + claimed),
                                (int32_t)(first + claim_end));
            for (int64_t row = claimed; row < claim_end; row++) {
                const int64_t before = survivor_count(&workspace);
                error_note(&error, sieve_row(plan, &workspace, (int32_t)(first + row)));
                panel->offsets[row] = survivor_count(&workspace) - before;
            }
            survivors += survivor_count(&workspace) - claim.start;
        }
        plan->workspaces[omp_get_thread_num()] = workspace;
    }
    TRY(error);
    panel->row_count = (int32_t)smaller(next, rows);
    return join_claims(plan, claims, panel);
}

static void end(void *handle) {
    SievedPlan *plan = handle;
    for (int thread = 0; thread < plan->threads; thread++) {
        Workspace *workspace = &plan->workspaces[thread];
        free(workspace->sums);
        free(workspace->states);
        free(workspace->columns);
        column_set_free(&workspace->set);
        padded_rows_free(&workspace->padded_rows);
        buffer_free(&workspace->cursors);
        buffer_free(&workspace->ranks);
        buffer_free(&workspace->kept_columns);
        buffer_free(&workspace->kept_values);
    }
    free(plan->padded.strips);
    free(plan->workspaces);
    free(plan);
}

const SievedFunctions cpu_sieved = {prepare, compute_rows, end};
