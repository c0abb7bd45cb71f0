// Builds the tiles in two passes. The first finds what the format depends on: the longest row, and
// whether the values differ. In the second, each block finds its own two cuts and writes one tile.
//
// Padded offsets and places count an empty row as one entry, its blank.
#include "spmv/tiles.cuh"

#include "primitives/collectives.cuh"
#include "primitives/device_wide.cuh"
#include "primitives/search.cuh"

namespace {

struct MatrixStats {
    int64_t padded_nnz; // first, to be the last of the padded offsets
    int longest_row, values_differ;
    Value first_value;
};

template <typename Scalar>
DEVICE bool same_bits(const Scalar &a, const Scalar &b) {
    unsigned x[sizeof a / 4], y[sizeof a / 4], difference = 0;
    memcpy(x, &a, sizeof a);
    memcpy(y, &b, sizeof b);
#pragma unroll
    for (size_t i = 0; i < sizeof a / 4; i++)
        difference |= x[i] ^ y[i];
    return !difference;
}

template <typename Scalar>
__global__ void __launch_bounds__(TILE_THREADS)
    gather_stats(Csr matrix, int64_t *padded_lengths, MatrixStats *stats) {
    const int64_t threads = int64_t(gridDim.x) * blockDim.x;
    const Scalar *values = static_cast<const Scalar *>(matrix.values);
    int longest = 0;
    for (int64_t row = thread_in_grid(); row < matrix.row_count; row += threads) {
        const int length = int(matrix.offsets[row + 1] - matrix.offsets[row]);
        padded_lengths[row] = max(length, 1);
        longest = max(longest, length);
    }
    bool differ = false;
    for (int64_t i = thread_in_grid(); i < matrix.nnz && !differ; i += threads)
        differ = !same_bits(values[i], values[0]);
    longest = warp_max(longest);
    if (lane_id() == 0 && longest)
        atomicMax(&stats->longest_row, longest);
    if (__syncthreads_or(differ) && threadIdx.x == 0)
        atomicOr(&stats->values_differ, 1);
    if (thread_in_grid() == 0 && matrix.nnz)
        *reinterpret_cast<Scalar *>(&stats->first_value) = values[0];
}

// Tile t nominally starts at t * stride, and its cut may move on by up to `slack`. The two add up
// to TILE_ENTRIES, so a tile never overflows.
struct Cutting {
    const int64_t *offsets; // padded
    int64_t nnz;
    int stride, slack;
};

struct Cut {
    int64_t entry;
    int row;
};

// A tile's first padded entry, and the row that holds it. The whole warp calls this.
DEVICE Cut find_cut(Cutting cutting, int row_count, int64_t tile) {
    const int64_t nominal = tile * cutting.stride;
    if (nominal >= cutting.nnz)
        return {cutting.nnz, row_count};
    const int row = warp_find_row(cutting.offsets, row_count, nominal);
    const int64_t next = cutting.offsets[row + 1];
    if (cutting.offsets[row] != nominal && next - nominal <= cutting.slack)
        return {next, row + 1};
    return {nominal, row};
}

// Covers the warp's columns with windows, from the lowest up, and codes each column. Lane w returns
// window w's start. If they need too many, all return BLANK, and the codes are the columns.
DEVICE int choose_windows(const int (&columns)[ITEMS], unsigned (&codes)[ITEMS]) {
    constexpr unsigned UNPLACED = WINDOWS << OFFSET_BITS, NONE = ~0U;
    int own_window = 0;
#pragma unroll
    for (unsigned &code : codes)
        code = UNPLACED;
    for (int window = 0;; window++) {
        unsigned least = NONE;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            least = codes[i] == UNPLACED ? min(least, unsigned(columns[i])) : least;
        least = warp_min(least);
        if (least == NONE)
            return own_window;
        if (window == WINDOWS)
            break;
        own_window = lane_id() == window ? int(least) : own_window;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (columns[i] != BLANK && unsigned(columns[i]) - least < 1U << OFFSET_BITS)
                codes[i] = window << OFFSET_BITS | (columns[i] - least);
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        codes[i] = columns[i];
    return BLANK;
}

DEVICE uint4 pack_halves(const unsigned (&codes)[ITEMS], int shift) {
    const auto pair = [&](int i) {
        return (codes[i] >> shift & 0xFFFF) | codes[i + 1] >> shift << 16;
    };
    return {pair(0), pair(2), pair(4), pair(6)};
}

template <typename Scalar>
__global__ void __launch_bounds__(TILE_THREADS)
    build_tiles(Csr matrix, Cutting cutting, Tiles tiles) {
    __shared__ Cut cuts[2];
    if (warp_id() < 2) {
        const Cut cut = find_cut(cutting, matrix.row_count, blockIdx.x + int64_t(warp_id()));
        if (lane_id() == 0)
            cuts[warp_id()] = cut;
    }
    __syncthreads();
    const Cut begin = cuts[0], end = cuts[1];
    if (tiles.spanning && threadIdx.x == 0) {
        const int64_t start = cutting.offsets[begin.row];
        const bool closes_row = start < begin.entry && end.row > begin.row;
        tiles.spanning[blockIdx.x] = {closes_row ? begin.row : BLANK, int(start / cutting.stride)};
    }

    const int64_t first = begin.entry + threadIdx.x * ITEMS;
    int row = lower_bound(cutting.offsets + 1, begin.row, end.row, first + 1);
    const int first_row = __shfl_sync(ALL_LANES, row, 0);
    int columns[ITEMS];
    int64_t sources[ITEMS];
    unsigned row_ends = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        sources[i] = BLANK;
        if (first + i >= end.entry)
            continue;
        const int64_t source = matrix.offsets[row] + first + i - cutting.offsets[row];
        if (source < matrix.offsets[row + 1])
            sources[i] = source;
        if (first + i + 1 == cutting.offsets[row + 1]) {
            row_ends |= 1U << i;
            row++;
        }
    }
    Scalar values[ITEMS] = {};
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        columns[i] = sources[i] == BLANK ? BLANK : matrix.columns[sources[i]];
        if (tiles.values && sources[i] != BLANK)
            values[i] = static_cast<const Scalar *>(matrix.values)[sources[i]];
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (tiles.values)
            static_cast<Scalar *>(
                tiles.values)[int64_t(blockIdx.x) * TILE_ENTRIES + striped_item(i)] = values[i];

    unsigned codes[ITEMS];
    const int window = choose_windows(columns, codes);
    tiles.row_ends[thread_in_grid()] = uint8_t(row_ends);
    tiles.low_halves[thread_in_grid()] = pack_halves(codes, 0);
    if (window == BLANK)
        tiles.high_halves[thread_in_grid()] = pack_halves(codes, 16);
    if (lane_id() <= WINDOWS)
        reinterpret_cast<int *>(&tiles.headers[thread_in_grid() / WARP])[lane_id()] =
            lane_id() < WINDOWS ? window : first_row;
}

} // namespace

template <typename Scalar>
Error *TiledMatrix::build_as(const Csr &matrix) {
    // The statistics overlay the end of the offsets, so that one copy fetches both.
    static_assert(sizeof(MatrixStats) % sizeof(int64_t) == 0);
    const int64_t rows = matrix.row_count, lead = rows % 2;
    DeviceArray<int64_t> offsets_and_stats;
    TRY(offsets_and_stats.allocate(lead + rows + sizeof(MatrixStats) / sizeof(int64_t)));
    int64_t *const offsets = offsets_and_stats.get() + lead;
    MatrixStats *const device_stats = reinterpret_cast<MatrixStats *>(offsets + rows);
    MatrixStats stats;
    TRY(device_zero(device_stats, sizeof stats));
    const int64_t blocks = smaller(divide_up(larger(rows, matrix.nnz), TILE_ENTRIES),
                                   STATS_BLOCKS_PER_SM * device_limits().multiprocessors);
    TRY(launch(gather_stats<Scalar>, {blocks, TILE_THREADS}, matrix, offsets, device_stats));
    TRY(exclusive_sum(offsets, rows + 1));
    TRY(fetch(&stats, device_stats));

    const bool rows_span = stats.longest_row > MOST_SLACK;
    const int slack = rows_span ? LONG_ROWS_SLACK : stats.longest_row;
    const Cutting cutting = {offsets, stats.padded_nnz, TILE_ENTRIES - slack, slack};
    const int64_t count = divide_up(cutting.nnz, cutting.stride);
    TRY(headers.allocate(count * TILE_WARPS));
    TRY(row_ends.allocate(count * TILE_THREADS));
    TRY(low_halves.allocate(count * TILE_THREADS));
    TRY(high_halves.allocate(count * TILE_THREADS));
    if (stats.values_differ)
        TRY(values.allocate(count * TILE_ENTRIES * sizeof(Scalar)));
    if (rows_span) {
        TRY(spanning.allocate(count));
        TRY(partial_sums.allocate(2 * count * MOST_SUM_BYTES));
    }
    tiles = {count,        headers.get(),     row_ends.get(), low_halves.get(),  high_halves.get(),
             values.get(), stats.first_value, spanning.get(), partial_sums.get()};
    return launch(build_tiles<Scalar>, {count, TILE_THREADS}, matrix, cutting, tiles);
}

Error *TiledMatrix::build(const Csr &matrix) {
    return with_scalar(matrix.type,
                       [&](auto scalar) { return build_as<decltype(scalar)>(matrix); });
}
