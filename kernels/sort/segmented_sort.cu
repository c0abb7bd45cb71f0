// The segmented sort has a method for each length of row.
//
// - Short rows are sorted by counting, in one nnz-split pass over all entries.
// - Long rows are binned by that pass, and a block ranks each in a bitmap.
// - Huge rows, which no block can hold, share one radix sort (segmented_huge.cu).
//
// Hou and others, "Fast segmented sort on GPUs" (2017), also give segments of different lengths
// different kernels. Theirs are sorting networks, which are not stable. Each of ours orders a row
// by (column, place in the input), so duplicates keep their order.
#include "sort/segmented_sort.cuh"

#include "gpu.cuh"
#include "primitives/bitmap_rank.cuh"
#include "primitives/nnz_split.cuh"
#include "primitives/shared_memory.cuh"
#include "sort/tuning.cuh"

namespace {

// Rows too long for the last bin of blocks.
constexpr int HUGE_BIN = SORT_BINS;

HOST_DEVICE constexpr int longest_of(int bin) {
    return bin < 0 ? SORT_SHORT_NNZ : (WARP * ITEMS) << bin;
}

// Bin 0 has the short rows, which are not counted, and so not listed.
constexpr int FIRST_LONG = 1;

struct LongRowCounts {
    unsigned long long huge_nnz;
    BinCounts bins;
};

struct LongRows {
    LongRowCounts *counts;
    uint8_t *bin_of;
    int longest; // that a block can hold on this card
};

DEVICE void bin_long_row(LongRows found, int row, int64_t length) {
    int bin = 0;
#pragma unroll
    for (int next = 1; next < HUGE_BIN; next++)
        bin += length > longest_of(next - 1);
    bin = length > found.longest ? HUGE_BIN : bin;
    found.bin_of[row] = FIRST_LONG + bin;
    atomicAdd(&found.counts->bins.totals[FIRST_LONG + bin], 1);
    if (bin == HUGE_BIN)
        atomicAdd(&found.counts->huge_nnz, static_cast<unsigned long long>(length));
}

// An entry's place in its row is the number of entries there that go before it. The tile's columns
// are in shared memory with a margin on each side, so they include the whole of every short row
// that reaches into the tile. An entry's extent is its row's start above its length, or 0 in a long
// row.
template <typename Opaque>
__global__ void __launch_bounds__(TILE_THREADS)
    sort_short_rows(Csr matrix, SortedEntries sorted, LongRows found) {
    constexpr int LENGTH_BITS = 8;
    __shared__ int with_margins[TILE_ENTRIES + 2 * SORT_SHORT_NNZ], extents[TILE_ENTRIES];
    int *const columns = with_margins + SORT_SHORT_NNZ;
    const Tile tile(matrix.nnz);
    Opaque values[ITEMS];
    int own_columns[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        own_columns[i] = matrix.columns[tile.entry(i)];
        values[i] = load_opaque<Opaque>(matrix.values, tile.entry(i));
    }
    static_assert(TILE_THREADS == 2 * SORT_SHORT_NNZ, "a thread loads one column of the margins");
    const int margin =
        int(threadIdx.x) - SORT_SHORT_NNZ + (threadIdx.x < SORT_SHORT_NNZ ? 0 : TILE_ENTRIES);
    const int beyond = matrix.columns[min(max(tile.origin + margin, int64_t(0)), matrix.nnz - 1)];
    const auto extent_of = [&](int row, int64_t start, int64_t length, bool leads) {
        // Of the tiles that a long row spans, the one where it starts bins it.
        if (length > SORT_SHORT_NNZ && start >= 0 && leads)
            bin_long_row(found, row, length);
        return length > SORT_SHORT_NNZ ? 0 : int(start) * (1 << LENGTH_BITS) + int(length);
    };
    tile.for_each_entry(matrix, extent_of, [&](int at, int extent) { extents[at] = extent; });
    columns[margin] = beyond;
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        columns[striped_item(i)] = own_columns[i];
    __syncthreads();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int own = striped_item(i), extent = tile.holds(i) ? extents[own] : 0;
        const int first = extent >> LENGTH_BITS, end = first + (extent & ((1 << LENGTH_BITS) - 1));
        int place = first;
#pragma unroll 4
        for (int other = first; other < end; other++) // the sign bits are the two comparisons
            place += unsigned(columns[other] - own_columns[i] + ((other - own) >> 31)) >> 31;
        if (extent)
            store_entry(sorted, tile.origin + place, own_columns[i], values[i]);
    }
}

// A block ranks a row's entries by column, and splits ties by place. The ranks are then a
// permutation.
template <typename Opaque>
__global__ void __launch_bounds__(WARP << (SORT_BINS - 1))
    sort_long_rows(Csr matrix, RowList list, SortedEntries sorted) {
    __shared__ int scratch[WARP];
    SharedAllocator allocator = {dynamic_shared()};
    RankedBitmap bitmap(allocator, blockDim.x, scratch);
    const int row = list.rows[blockIdx.x];
    const int64_t start = matrix.offsets[row];
    KeyRanks ranks = {int(matrix.offsets[row + 1] - start)};
    int columns[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        columns[i] = ranks.holds(i) ? matrix.columns[start + striped_item(i)] : 0;
    ranks.refine(bitmap, width_of(matrix.column_count), [&](int i) { return columns[i]; });
    ranks.refine(bitmap, width_of(ranks.count), [&](int i) { return striped_item(i); });

    // The permutation overlays the bitmap, once the first barrier has waited for its readers.
    // Through it, entries leave in order.
    int2 *const sources = reinterpret_cast<int2 *>(dynamic_shared());
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (ranks.holds(i))
            sources[ranks.of[i]] = {columns[i], striped_item(i)};
    __syncthreads();
    Opaque values[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (ranks.holds(i))
            values[i] = load_opaque<Opaque>(matrix.values, start + sources[striped_item(i)].y);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (ranks.holds(i))
            store_entry(sorted, start + striped_item(i), sources[striped_item(i)].x, values[i]);
}

size_t bitmap_bytes(int threads) {
    return shared_bytes_of<RankedBitmap>(threads, nullptr);
}

template <typename Opaque>
Error *sort_binned_rows(const Csr &matrix, SortedEntries sorted, const RowBins &bins,
                        int64_t huge_nnz) {
    Fork fork;
    TRY(fork.begin());
    for (int bin = SORT_BINS - 1; bin >= 0; bin--) {
        const RowList list = bins.of(FIRST_LONG + bin);
        if (!list.count)
            continue;
        Grid grid = {list.count, WARP << bin, bitmap_bytes(WARP << bin)};
        TRY(fork.next(&grid.stream));
        TRY(launch(sort_long_rows<Opaque>, grid, matrix, list, sorted));
    }
    return sort_huge_rows(matrix, bins.of(FIRST_LONG + HUGE_BIN), huge_nnz, sorted);
}

} // namespace

Error *segmented_sort(const Csr &matrix, SortedEntries sorted) {
    DeviceArray<uint8_t> scratch; // one array, so that one call clears it
    TRY(scratch.allocate_zeroed(sizeof(LongRowCounts) + matrix.row_count));
    const LongRows found = {reinterpret_cast<LongRowCounts *>(scratch.get()),
                            scratch.get() + sizeof(LongRowCounts),
                            threads_that_fit(WARP << (SORT_BINS - 1), bitmap_bytes) * ITEMS};
    return with_opaque(matrix.type, [&](auto opaque) {
        using Opaque = decltype(opaque);
        LongRowCounts counts;
        RowBins bins;
        TRY(launch(sort_short_rows<Opaque>, tile_grid(matrix.nnz), matrix, sorted, found));
        TRY(fetch_bytes(&counts, found.counts, offsetof(LongRowCounts, bins.claimed)));
        TRY(bins.build_counted(found.bin_of, matrix.row_count, &found.counts->bins, counts.bins));
        return sort_binned_rows<Opaque>(matrix, sorted, bins, int64_t(counts.huge_nnz));
    });
}

Error *gpu_sort_rows(const Csr *matrix, Csr *sorted) {
    *sorted = csr_like(matrix);
    TRY(csr_allocate(sorted, &device_space));
    TRY(copy_on_device(sorted->offsets, matrix->offsets, matrix->row_count + 1LL));
    return segmented_sort(*matrix, {sorted->columns, sorted->values});
}
