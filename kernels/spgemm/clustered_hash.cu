// Clustered rows, whose many products fall on few groups of 32 columns. A warp takes a row. Its
// table (group_table.cuh) gives each column a slot, and Gustavson's loop (gustavson.cuh) then runs
// on an accumulator for each slot.
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/group_table.cuh"
#include "spgemm/gustavson.cuh"

namespace {

template <typename Scalar>
struct NumericShared {
    GroupTable table;
    union {
        Ranking ranking;
        ScaledRow<Scalar> scaled_rows[WARP + 1];
    };
};

template <typename Scalar>
__global__ void __launch_bounds__(WARP_ROW_THREADS)
    numeric_clustered(DeviceFactors factors, GroupedRows grouped, RowList list, int most_columns,
                      PanelView panel) {
    const int64_t listed = thread_in_grid() / WARP;
    if (listed >= list.count)
        return;
    SharedAllocator allocator = {dynamic_shared()};
    const int warps = blockDim.x / WARP;
    NumericShared<Scalar> &shared = allocator.take<NumericShared<Scalar>>(warps)[warp_id()];
    Scalar *sums = allocator.take<Scalar>(warps * most_columns) + warp_id() * most_columns;
    const int row = list.rows[listed];
    const auto out = panel.row<Scalar>(row);

    shared.table.restore(factors, grouped, row);
    int *columns = reinterpret_cast<int *>(sums);
    const int count = rank_groups(shared.table, shared.ranking, columns);
    for (int slot = lane_id(); slot < count; slot += WARP)
        store_once(&out.columns[slot], columns[slot]);
    __syncwarp(); // the sums now take the place of the columns
    for (int slot = lane_id(); slot < count; slot += WARP)
        sums[slot] = {};

    const auto add = [&](int column, Scalar a_value, Scalar b_value) {
        if (column < 0)
            return;
        Scalar &sum = sums[shared.table.slot_of(column)];
        sum = multiply_add(a_value, b_value, sum);
    };
    warp_for_each_product<WARP_STEPS>(factors, row, shared.scaled_rows, add, [] { return true; });
    for (int slot = lane_id(); slot < count; slot += WARP)
        store_once(&out.values[slot], sums[slot]);
}

} // namespace

Error *numeric_clustered_rows(const BinLaunch &work, GroupedRows grouped, PanelView panel) {
    return with_scalar(work.factors.a.type, [&](auto scalar) {
        using Scalar = decltype(scalar);
        const int columns = clustered_columns(work.bin - CLUSTERED_FIRST);
        const size_t bytes = sizeof(NumericShared<Scalar>) + columns * sizeof(Scalar);
        return launch(numeric_clustered<Scalar>, warp_grid(work, bytes), work.factors, grouped,
                      work.list, columns, panel);
    });
}
