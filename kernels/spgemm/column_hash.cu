// Hashed rows, whose products fall on few columns that may lie anywhere. A warp takes a row.
//
// This is the usual hash accumulator, as in Nagasaka, Nukada and Matsuoka, "High-performance and
// memory-saving sparse general matrix-matrix multiplication for NVIDIA Pascal GPU" (2017), but
// Gustavson's loop (gustavson.cuh) keeps the order of summation, so only keys need atomics. The
// row's columns are then sorted in registers, and each fetches its sum.
#include "primitives/accumulator.cuh"
#include "primitives/bitonic_sort.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/shared_memory.cuh"
#include "spgemm/gustavson.cuh"

namespace {

template <typename Scalar, int Columns>
struct HashedShared {
    KeyTable<2 * Columns> table;
    Scalar sums[2 * Columns];
    union {
        ScaledRow<Scalar> scaled_rows[WARP + 1];
        int columns[Columns + Columns / WARP];
    };
};

// Leaves a gap in each 32, so that lanes that are Columns / 32 apart use different banks.
DEVICE int padded(int place) {
    return place + place / WARP;
}

template <typename Scalar, int Columns>
__global__ void __launch_bounds__(WARP_ROW_THREADS)
    numeric_hashed(DeviceFactors factors, RowList list, PanelView panel) {
    constexpr int KEYS = Columns <= 256 ? Columns / WARP : 512 / WARP; // a power of two
    const int64_t listed = thread_in_grid() / WARP;
    if (listed >= list.count)
        return;
    auto &shared = reinterpret_cast<HashedShared<Scalar, Columns> *>(dynamic_shared())[warp_id()];
    const int row = list.rows[listed];
    const auto out = panel.row<Scalar>(row);
    shared.table.clear();
    const auto add = [&](int column, Scalar a_value, Scalar b_value) {
        int is_new = 0;
        Scalar &sum = shared.sums[shared.table.claim(column, is_new)];
        if (column >= 0)
            sum = multiply_add(a_value, b_value, is_new ? Scalar{} : sum);
    };
    warp_for_each_product<2 * WARP_STEPS>(factors, row, shared.scaled_rows, add,
                                          [] { return true; });

    int count = 0;
#pragma unroll 8
    for (int place = lane_id(); place < 2 * Columns; place += WARP) {
        const int column = shared.table.keys[place];
        const unsigned taken = __ballot_sync(ALL_LANES, column >= 0);
        if (column >= 0)
            shared.columns[count + __popc(taken & lower_lanes())] = column;
        count += __popc(taken);
    }
    __syncwarp();
    int keys[KEYS];
#pragma unroll
    for (int i = 0; i < KEYS; i++)
        keys[i] = i * WARP + lane_id() < count ? shared.columns[i * WARP + lane_id()] : INT_MAX;
    bitonic_sort<WARP>(keys);
    __syncwarp();
#pragma unroll
    for (int i = 0; i < KEYS; i++)
        if (lane_id() * KEYS + i < count)
            shared.columns[padded(lane_id() * KEYS + i)] = keys[i];
    __syncwarp();
    for (int slot = lane_id(); slot < count; slot += WARP) {
        const int column = shared.columns[padded(slot)];
        store_once(&out.columns[slot], column);
        store_once(&out.values[slot], shared.sums[shared.table.place_of(column)]);
    }
}

} // namespace

Error *numeric_hashed_rows(const BinLaunch &work, PanelView panel) {
    return with_constant<HASHED_FIRST, HASHED_LAST>(work.bin, [&](auto bin) {
        return with_scalar(work.factors.a.type, [&](auto scalar) {
            using Scalar = decltype(scalar);
            constexpr int COLUMNS = hashed_columns(decltype(bin)::value);
            return launch(numeric_hashed<Scalar, COLUMNS>,
                          warp_grid(work, sizeof(HashedShared<Scalar, COLUMNS>)), work.factors,
                          work.list, panel);
        });
    });
}
