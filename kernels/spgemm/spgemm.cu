// C = A B, row by row, after Gustavson, "Two fast algorithms for sparse matrices: multiplication
// and permuted transposition" (1978).
//
// 1. Binning counts each row's intermediate products and chooses a method for it (choose_bins.cu).
// 2. The symbolic phase finds the nnz of each row of C, and a prefix sum makes them C's offsets.
// 3. The numeric phase computes a panel of rows, straight into their final places.
//
// Binning by products follows Liu and Vinter, "A framework for general sparse matrix-matrix
// multiplication on GPUs and heterogeneous processors" (2015). They allocate C from bounds and grow
// it, where we count it exactly first. Most bins use ESC (expand, sort, compress), as in Dalton,
// Olson and Bell, "Optimizing sparse matrix-matrix multiplication for the GPU" (2015), who call the
// last step contraction.
//
// The order of summation is fixed. Every method starts c(i,j) at +0 and adds its products by rising
// k, each with one multiply_add, and no two threads ever add to it at once. So there are no atomics
// on values, and the result has the cpu back end's bits whatever a row's bin is.
#include "gpu.cuh"
#include "primitives/device_wide.cuh"
#include "spgemm/huge_esc.cuh"

namespace {

// What the symbolic phase leaves for the numeric phase.
struct SpgemmPlan {
    DeviceFactors factors;
    int64_t spare_bytes;
    DeviceArray<uint8_t> bin_of;
    DeviceArray<int64_t> offsets; // of C; until the prefix sum, each row's nnz
    DeviceArray<ColumnGroup> groups;
    DeviceArray<int> group_counts;
    DeviceArray<bool> a_twins, b_twins; // the second is not allocated where B is A
    DeviceArray<ColumnGroup> saved_groups;
    DeviceArray<int> saved_places;
    DeviceArray<ColumnRange> spans;
    RowBins all_rows;
    HugeEsc huge_rows;
    // The panel that was computed last. One that has all the rows uses `offsets`.
    DeviceArray<int64_t> panel_offsets;
    DeviceArray<int> panel_columns;
    DeviceArray<char> panel_values;

    GroupedRows grouped() const {
        return {groups.get(),       group_counts.get(),
                a_twins.get(),      b_twins.get() ? b_twins.get() : a_twins.get(),
                saved_groups.get(), saved_places.get()};
    }
};

// Whether a bin's rows join the launch for the bins above it. A kernel takes the smaller sizes of
// its own method too, which saves a launch where they are few.
bool joins(RowList rows, int bin, const BinLaunch &work) {
    return bin == VERY_LONG || (has_larger_size(bin) && work.list.count &&
                                rows.count <= std::max(FEW_ROWS, work.list.count / FEW_ROWS_RATIO));
}

// Calls run(work) for those of the bins that have rows, on the fork's streams. They write to
// different rows. The slowest go first.
template <typename Run>
Error *for_each_launch(const SpgemmPlan &plan, const RowBins &bins, int first_bin, int last_bin,
                       Fork &fork, Run run) {
    for (int bin = last_bin; bin >= first_bin; bin--) {
        BinLaunch work = {plan.factors, bins.of(bin), bin};
        while (bin > first_bin && joins(bins.of(bin - 1), bin - 1, work))
            work.list = bins.of(--bin, work.bin);
        if (!work.list.count)
            continue;
        TRY(fork.next(&work.stream));
        TRY(run(work));
    }
    return nullptr;
}

bool take_spare(SpgemmPlan &plan, int64_t bytes) {
    const bool has_room = bytes <= plan.spare_bytes;
    plan.spare_bytes -= has_room ? bytes : 0;
    return has_room;
}

// What clustered rows need, where it is likely to be repaid and there is room for it.
Error *find_groups(SpgemmPlan &plan, int64_t candidates) {
    const Csr &a = plan.factors.a, &b = plan.factors.b;
    const int64_t group_count = b.nnz + b.row_count + 1;
    if (candidates < MANY_ROWS || candidates < b.nnz / B_NNZ_PER_CANDIDATE ||
        !take_spare(plan, group_count * sizeof(ColumnGroup) + b.row_count * sizeof(int)))
        return nullptr;
    TRY(plan.group_counts.allocate(b.row_count));
    TRY(plan.groups.allocate(group_count));
    TRY(group_columns(b, plan.grouped()));
    TRY(plan.a_twins.allocate(a.row_count));
    TRY(find_twins(a, plan.a_twins.get()));
    if (b.offsets != a.offsets || b.columns != a.columns || b.row_count != a.row_count) {
        TRY(plan.b_twins.allocate(b.row_count));
        TRY(find_twins(b, plan.b_twins.get()));
    }
    if (!take_spare(plan, candidates * SAVED_GROUPS * sizeof(ColumnGroup)))
        return nullptr;
    TRY(plan.saved_places.allocate(a.row_count));
    return plan.saved_groups.allocate(candidates * SAVED_GROUPS);
}

Error *launch_symbolic(const SpgemmPlan &plan, int first_bin, int last_bin, Fork &fork) {
    int64_t *const row_nnz = plan.offsets.get();
    return for_each_launch(plan, plan.all_rows, first_bin, last_bin, fork,
                           [&](const BinLaunch &work) {
                               if (work.bin <= SHORT_LAST)
                                   return symbolic_short_rows(work, row_nnz);
                               if (work.bin <= MEDIUM_LAST)
                                   return symbolic_medium_rows(work, row_nnz);
                               // A long row's block is larger, and ends sooner where the rows do
                               // not fill the device.
                               const bool suits_dense = work.list.count >= MANY_ROWS ||
                                                        long_rows_take_windows(plan.factors.b);
                               return work.bin <= DENSE_LAST && suits_dense
                                          ? symbolic_dense_rows(work, plan.spans.get(), row_nnz)
                                          : symbolic_long_rows(work, row_nnz);
                           });
}

// Afterwards no row is a candidate. A few candidates take much longer than the rest, so the short
// rows, whose bins are final, have their symbolic phase meanwhile.
Error *settle_candidates(SpgemmPlan &plan) {
    BinLaunch work = {plan.factors, plan.all_rows.of(CANDIDATE, HUGE_CANDIDATE)};
    const bool few_are_huge =
        plan.all_rows.of(HUGE_ROW).count + plan.all_rows.of(HUGE_CANDIDATE).count <= HUGE_MOST_ROWS;
    Fork fork;
    TRY(fork.begin());
    TRY(fork.next(&work.stream));
    TRY(find_groups(plan, work.list.count));
    TRY(plan.spans.allocate(plan.factors.a.row_count));
    TRY(settle_candidate_rows(work, plan.grouped(), few_are_huge, plan.bin_of.get(),
                              plan.offsets.get(), plan.spans.get()));
    return launch_symbolic(plan, SHORT_FIRST, SHORT_LAST, fork);
}

// The rows that a warp takes have their nnz by now.
Error *count_other_rows(SpgemmPlan &plan, int first_bin) {
    TRY(plan.huge_rows.symbolic(plan.factors, plan.all_rows.of(HUGE_ROW), plan.spare_bytes,
                                plan.offsets.get()));
    Fork fork;
    TRY(fork.begin());
    return launch_symbolic(plan, first_bin, plan.huge_rows.taken() ? LONG : HUGE_ROW, fork);
}

Error *symbolic(const Csr *a, const Csr *b, SpgemmOptions options, void **handle, int64_t *nnz) {
    SpgemmPlan *plan = nullptr;
    TRY(create(handle, &plan, DeviceFactors{*a, *b}, options.spare_bytes));
    const int rows = a->row_count;
    TRY(plan->bin_of.allocate(rows));
    TRY(plan->offsets.allocate(rows + 1LL));
    int64_t *const row_nnz = plan->offsets.get();
    TRY(choose_bins(plan->factors, plan->bin_of.get(), row_nnz));
    TRY(plan->all_rows.build(plan->bin_of.get(), 0, rows));
    const bool has_candidates = plan->all_rows.of(CANDIDATE, HUGE_CANDIDATE).count;
    if (has_candidates) {
        TRY(settle_candidates(*plan));
        TRY(plan->all_rows.build(plan->bin_of.get(), 0, rows));
    }
    TRY(count_other_rows(*plan, has_candidates ? MEDIUM_FIRST : SHORT_FIRST));
    return exclusive_sum(row_nnz, rows + 1LL, nnz);
}

Error *copy_offsets(void *handle, int64_t *offsets) {
    const SpgemmPlan &plan = *static_cast<SpgemmPlan *>(handle);
    return fetch(offsets, plan.offsets.get(), plan.factors.a.row_count + 1LL);
}

Error *launch_numeric(const SpgemmPlan &plan, const RowBins &bins, PanelView panel) {
    Fork fork;
    TRY(fork.begin());
    return for_each_launch(plan, bins, SHORT_FIRST, TWINS_LAST, fork, [&](const BinLaunch &work) {
        if (work.bin <= SHORT_LAST)
            return numeric_short_rows(work, panel);
        if (work.bin <= MEDIUM_LAST)
            return numeric_medium_rows(work, panel);
        if (work.bin <= DENSE_LAST)
            return numeric_dense_rows(work, plan.spans.get(), panel);
        if (work.bin == HUGE_ROW && plan.huge_rows.taken())
            return plan.huge_rows.numeric(work, panel);
        if (work.bin <= HUGE_ROW)
            return numeric_long_rows(work, panel);
        if (work.bin <= HASHED_LAST)
            return numeric_hashed_rows(work, panel);
        return work.bin <= CLUSTERED_LAST ? numeric_clustered_rows(work, plan.grouped(), panel)
                                          : numeric_twin_rows(work, plan.grouped(), panel);
    });
}

Error *numeric(void *handle, RowRange range, Csr *panel) {
    SpgemmPlan &plan = *static_cast<SpgemmPlan *>(handle);
    const Csr &a = plan.factors.a;
    const int rows = range.end - range.first;
    const bool whole = rows == a.row_count;
    RowBins some_rows;
    if (!whole) {
        TRY(some_rows.build(plan.bin_of.get(), range.first, range.end));
        TRY(plan.panel_offsets.allocate(rows + 1LL));
        TRY(device_convert_indices(
            {&device_space, plan.panel_offsets.get(), sizeof(int64_t)},
            {&device_space, plan.offsets.get() + range.first, sizeof(int64_t)}, rows + 1LL, true));
    }
    plan.panel_values.release();
    TRY(plan.panel_columns.allocate(range.nnz));
    TRY(plan.panel_values.allocate(range.nnz * int64_t(type_size(a.type))));
    *panel = {rows,
              plan.factors.b.column_count,
              range.nnz,
              a.type,
              (whole ? plan.offsets : plan.panel_offsets).get(),
              plan.panel_columns.get(),
              plan.panel_values.get(),
              &device_space,
              true};
    return launch_numeric(
        plan, whole ? plan.all_rows : some_rows,
        {plan.offsets.get(), range.first, range.end, panel->columns, panel->values});
}

} // namespace

const SpgemmFunctions gpu_spgemm = {nullptr, symbolic, copy_offsets, numeric, destroy<SpgemmPlan>};
