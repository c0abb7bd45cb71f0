// Binning is a counting sort of the rows by bin, in two launches of one kernel. The first counts
// each bin's rows, and the second lists them. A block that has all the rows does both at once.
#include "primitives/binning.cuh"

#include "primitives/collectives.cuh"

namespace {

static_assert(MOST_BINS == WARP, "a lane takes a bin");

struct BinningPass {
    const int *totals; // of an earlier pass, if there was one
    int *claimed;      // each bin's rows that blocks have come to so far; NULL for a lone block
    int *rows;         // NULL if this pass only counts
    int *posted;       // where the host reads the totals, if it does
};

// A warp makes one atomic addition for each bin that it meets, in shared memory, and a block one
// for each in global memory.
__global__ void __launch_bounds__(LONE_BLOCK_THREADS)
    bin_rows(const uint8_t *bin_of, int first, int end, BinningPass pass) {
    __shared__ int counts[MOST_BINS];
    const int64_t block_first = first + int64_t(blockIdx.x) * blockDim.x * ITEMS;
    int bin[ITEMS], place[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int64_t row = block_first + i * blockDim.x + threadIdx.x;
        bin[i] = row < end ? bin_of[row] % MOST_BINS : MOST_BINS;
    }
    if (threadIdx.x < MOST_BINS)
        counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const unsigned peers = __match_any_sync(ALL_LANES, bin[i]);
        const int leader = __ffs(peers) - 1;
        place[i] = 0;
        if (lane_id() == leader && bin[i] < MOST_BINS)
            place[i] = atomicAdd(&counts[bin[i]], __popc(peers));
        place[i] = __shfl_sync(ALL_LANES, place[i], leader) + __popc(peers & lower_lanes());
    }
    __syncthreads();
    // Now counts[bin] is the block's number of rows in the bin, and place[i] is a row's place among
    // them. The first warp turns each count into the start of the block's share of the list, or
    // into -1 for a bin that is not listed.
    if (warp_id() == 0) {
        const int own = counts[lane_id()];
        const int total = pass.totals ? pass.totals[lane_id()] : own;
        const int start = team_inclusive_sum(total) - total;
        const int before = pass.claimed && own ? atomicAdd(&pass.claimed[lane_id()], own) : 0;
        counts[lane_id()] = pass.rows && total ? start + before : -1;
        if (pass.posted && blockIdx.x == 0)
            pass.posted[lane_id()] = total;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (bin[i] < MOST_BINS && counts[bin[i]] >= 0)
            pass.rows[counts[bin[i]] + place[i]] = int(block_first + i * blockDim.x + threadIdx.x);
}

} // namespace

static Grid binning_grid(int rows) {
    return {divide_up(rows, BINNING_THREADS * ITEMS), BINNING_THREADS};
}

void RowBins::set_starts(const BinCounts &counts) {
    for (int bin = 0; bin < MOST_BINS; bin++)
        starts[bin + 1] = starts[bin] + counts.totals[bin];
}

Error *RowBins::build(const uint8_t *bin_of, int first, int end) {
    DeviceArray<BinCounts> device_counts;
    TRY(rows.allocate(end - first));
    BinningPass listing = {nullptr, nullptr, rows.get(), mailbox<BinCounts>()->totals};
    Grid grid = {1, int(larger(divide_up(end - first, WARP * ITEMS), 1)) * WARP};
    if (end - first > LONE_BLOCK_THREADS * ITEMS) {
        TRY(device_counts.allocate_zeroed(1));
        BinCounts *const on_device = device_counts.get();
        grid = binning_grid(end - first);
        TRY(launch(bin_rows, grid, bin_of, first, end, BinningPass{nullptr, on_device->totals}));
        listing.totals = on_device->totals;
        listing.claimed = on_device->claimed;
    }
    TRY(launch(bin_rows, grid, bin_of, first, end, listing));
    BinCounts counts;
    TRY(read_mailbox(counts.totals, sizeof counts.totals));
    set_starts(counts);
    return nullptr;
}

Error *RowBins::build_counted(const uint8_t *bin_of, int row_count, BinCounts *device_counts,
                              const BinCounts &counts) {
    set_starts(counts);
    if (!starts[MOST_BINS])
        return nullptr;
    TRY(rows.allocate(starts[MOST_BINS]));
    return launch(bin_rows, binning_grid(row_count), bin_of, 0, row_count,
                  BinningPass{device_counts->totals, device_counts->claimed, rows.get()});
}
